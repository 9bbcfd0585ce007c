"""A variational mixture of Gaussians over the times of reads (Psorakis et al. 2012)."""

import math

import numpy as np

from netrobust._jit import compile_kernel, inline_kernel, link_kernel
from netrobust.core.arrays import Bools, Floats, Ints
from netrobust.preprocessing.reads import SortedReads

MAX_SEGMENT_READS = 25_000  # bounds the memory for a stream that never pauses
READS_PER_COMPONENT = 10
ROUND_COUNT = 50
PRIOR_SHAPE = 2.0  # of the Gamma prior on each precision
MIN_COMPONENT_READS = 0.1  # a component with fewer expected reads is empty
# A component competes for the reads within both limits, which makes the time linear.
MAX_NEIGHBOURS = 12  # other means between it and the read
MAX_DEVIATIONS = 6.0  # but it always reaches the next mean

_CHUNK_READS = 100_000  # between returns to Python, which handles signals


def find_mixture_starts(reads: SortedReads, time_scale: float, gap: float) -> Bools:
    """Return the mask of the reads whose likeliest component is not that of the previous read.

    Each segment between pauses of more than `gap` has its own mixture. The rate of the prior on
    each precision is the range of the segment's first day, times the square of `time_scale`.
    """
    is_start = reads.find_pauses(gap)
    begins = np.flatnonzero(is_start)
    lengths = np.diff(begins, append=len(is_start))
    for k in np.flatnonzero(lengths > 2 * MAX_SEGMENT_READS):  # at the longest pause of each block
        blocks = range(begins[k], begins[k] + lengths[k] - MAX_SEGMENT_READS, MAX_SEGMENT_READS)
        for low in blocks:
            cut = low + 1 + reads.pauses[low + 1 : low + MAX_SEGMENT_READS].argmax()
            is_start[cut] = reads.pauses[cut] > 0
    begins = np.flatnonzero(is_start)
    ends = np.append(begins[1:], len(is_start))[: len(begins)]
    rates = np.maximum(reads.get_day_ranges(begins), 1) * time_scale**2
    segments = np.flatnonzero(ends - begins > READS_PER_COMPONENT)
    bounds = np.flatnonzero(np.diff(begins[segments] // _CHUNK_READS)) + 1
    for chunk in np.split(segments, bounds) if len(segments) else ():
        _fit_segments(reads.seconds, begins[chunk], ends[chunk], rates[chunk], is_start)
    return is_start


@inline_kernel
def _compute_digamma(x: float) -> float:
    total = 0.0
    while x < 6:
        total, x = total - 1 / x, x + 1
    square = 1 / (x * x)
    return total + math.log(x) - 0.5 / x - square * (1 / 12 - square * (1 / 120 - square / 252))


@inline_kernel
def _compute_decay(x: float) -> float:
    """Return exp(-x), within 0.1% up to 6 deviations and never 0. Unlike `exp`, it vectorises."""
    y = min(x * (1 / 64), 1.0)
    value = 1 - y * (1 - y * (1 / 2 - y * (1 / 6 - y * (1 / 24))))
    for _ in range(6):
        value *= value
    return value


@inline_kernel
def _count_earlier(times: Floats, limit: float, low: int, high: int) -> int:
    """`np.searchsorted` between two indices, which Numba is slow to compile."""
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if times[middle] < limit else (low, middle)
    return low


@link_kernel
def _find_spans(times: Floats, components: Floats, count: int, spans: Ints) -> None:
    """Fill `spans[k]` with the range of component k's reads, and the first read after its mean."""
    read = 0
    for k in range(count):
        while read < len(times) and times[read] < components[k, 0]:
            read += 1
        spans[k, 2] = read
    for k in range(count):
        mean, reach = components[k, 0], MAX_DEVIATIONS / math.sqrt(components[k, 1])
        low = spans[k - MAX_NEIGHBOURS, 2] if k >= MAX_NEIGHBOURS else 0
        high = spans[k + MAX_NEIGHBOURS, 2] if k + MAX_NEIGHBOURS < count else len(times)
        previous = spans[k - 1, 2] if k else 0
        following = spans[k + 1, 2] if k + 1 < count else len(times)
        spans[k, 0] = _count_earlier(times, mean - reach, low, previous)
        spans[k, 1] = _count_earlier(times, mean + reach, following, high)


@link_kernel
def _update_components(
    times: Floats, rate: float, components: Floats, count: int, spans: Ints, scratch: Floats
) -> int:
    """Run one round, and return how many components remain. They stay sorted by mean."""
    totals, densities = scratch[: len(times)], scratch[len(times) :]
    for i in range(len(times)):
        totals[i] = 0
    cursor = np.uint64(0)
    for k in range(count):
        mean, factor, peak = components[k, 0], components[k, 1] / 2, math.exp(components[k, 2])
        first, length = np.uint64(spans[k, 0]), np.uint64(spans[k, 1] - spans[k, 0])
        for i in range(length):
            deviation = times[first + i] - mean
            densities[cursor + i] = density = peak * _compute_decay(factor * deviation * deviation)
            totals[first + i] += density
        cursor += length
    for i in range(len(times)):
        totals[i] = 1 / totals[i]
    cursor, kept = np.uint64(0), 0
    for k in range(count):
        mean, size, shift, squares = components[k, 0], 0.0, 0.0, 0.0
        for i in range(np.uint64(spans[k, 0]), np.uint64(spans[k, 1])):
            share, deviation = densities[cursor] * totals[i], times[i] - mean
            size += share
            shift += share * deviation
            squares += share * deviation * deviation
            cursor += np.uint64(1)
        if size < MIN_COMPONENT_READS:
            continue
        mean, shape = mean + shift / size, PRIOR_SHAPE + size / 2
        posterior_rate = rate + max(squares - shift * shift / size, 0.0) / 2
        row = kept
        while row and components[row - 1, 0] > mean:
            for field in range(3):
                components[row, field] = components[row - 1, field]
            row -= 1
        log_precision = _compute_digamma(shape) - math.log(posterior_rate)
        components[row, 0], components[row, 1] = mean, shape / posterior_rate
        components[row, 2] = _compute_digamma(1 + size) + 0.5 * log_precision - 0.5 / size
        kept += 1
    return kept


@compile_kernel
def _fit_segments(seconds: Floats, begins: Ints, ends: Ints, rates: Floats, starts: Bools) -> None:
    for s in range(len(begins)):
        times = seconds[begins[s] : ends[s]]
        n = len(times)
        count = (n + READS_PER_COMPONENT - 1) // READS_PER_COMPONENT
        # Columns: the mean, the expected precision, and the expected log density at the mean.
        components, spans = np.empty((count, 3)), np.empty((count, 3), np.int64)
        for k in range(count):
            components[k, 0] = times[(2 * k + 1) * n // (2 * count)]
            components[k, 1], components[k, 2] = PRIOR_SHAPE / rates[s], 0.0
        scratch = np.empty(n * (1 + min(count, 2 * MAX_NEIGHBOURS)))
        for _ in range(ROUND_COUNT):
            _find_spans(times, components, count, spans)
            count = _update_components(times, rates[s], components, count, spans, scratch)
        _find_spans(times, components, count, spans)
        for i in range(n):
            scratch[i] = -np.inf
        for k in range(count):
            for i in range(spans[k, 0], spans[k, 1]):
                deviation = times[i] - components[k, 0]
                log_density = components[k, 2] - 0.5 * components[k, 1] * deviation**2
                if log_density > scratch[i]:
                    scratch[i], scratch[n + i] = log_density, k
        for i in range(1, n):
            starts[begins[s] + i] = scratch[n + i] != scratch[n + i - 1]
