"""The steps that the public functions share."""

import logging
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, cast

lazy import pandas as pd

from netrobust.api.calls import InputInfo, check_parts, current_call
from netrobust.api.files import open_input
from netrobust.api.shared_options import Input, Inputs
from netrobust.core.reading import Reading
from netrobust.core.results import UNSPLIT_KEY, Provenance, Result, Tabular
from netrobust.exceptions import InputError, InsufficientDataError, Parameter
from netrobust.formatting import format_file_name
from netrobust.io.writers.atomic import delete_on_commit
from netrobust.options import Role
from netrobust.seeds import resolve_seed
lazy from netrobust.classification.structure import Structure
lazy from netrobust.community.matching import match_parts, restore_numbers
lazy from netrobust.core.partition import Partition
lazy from netrobust.core.replicates import Replicates
lazy from netrobust.io.files import derive_reading
lazy from netrobust.io.load import Kind, LoadedInput, check_unused_options, load_input
lazy from netrobust.io.source import InputStream
lazy from netrobust.parallel.checkpoint import CheckpointedRun
lazy from netrobust.resampling.robustness import Robustness

log = logging.getLogger("netrobust")


def read_input(
    source: Inputs | InputStream,
    reading: Reading,
    command: str,
    *accept: Kind,
    by: str | None = None,
    resampling: bool = False,
) -> LoadedInput:
    """The caller checks the options, as `read_source` does."""
    if isinstance(source, LoadedInput):
        return source
    call = current_call.get(None)
    index = call.get_value("index") if call else None
    with open_input(source) as stream:
        return load_input(
            stream,
            reading,
            accept=accept,
            command=command,
            by=by,
            resampling=resampling,
            index=index,
        )


def read_source(
    source: Inputs | InputStream,
    reading: Reading,
    command: str,
    *accept: Kind,
    by: str | None = None,
    resampling: bool = False,
) -> LoadedInput:
    """Read a command's main input, and refuse the options and outputs that do not fit it."""
    loaded = read_input(source, reading, command, *accept, by=by, resampling=resampling)
    if loaded is not source:
        check_unused_options([loaded])
    check_options(loaded)
    check_parts(loaded.by, count_parts(loaded))
    return loaded


def read_communities(
    source: Input, reading: Reading, command: str, by: str | None = None
) -> LoadedInput:
    """Read a second input, to which only some of `reading` applies."""
    if isinstance(source, LoadedInput):
        return source
    with open_input(source) as stream:
        return read_input(stream, derive_reading(stream, reading), command, "communities", by=by)


def check_options(*inputs: LoadedInput) -> None:
    """Raise InputError if the caller specified an option that applies to none of `inputs`."""

    def describe_input(loaded: LoadedInput) -> InputInfo:
        methods = {getattr(part, "method", None) for part in loaded.parts.values()}
        settings = {"method": methods.pop()} if len(methods) == 1 else {}
        return InputInfo(loaded.name, loaded.kind, settings)

    current_call.get().check_inputs([describe_input(loaded) for loaded in inputs])


def count_parts(loaded: LoadedInput) -> int:
    return sum(len(part.individuals) > 0 for part in loaded.parts.values())


def select_part(loaded: LoadedInput, key: str) -> LoadedInput:
    """Return one part, as if it were a separate file."""
    return replace(loaded, parts={UNSPLIT_KEY: loaded.parts[key]}, by=None)


def build_provenance(
    command: str, loaded: LoadedInput, reading: Reading, seed: int | None = None, **settings: object
) -> Provenance:
    """Record `reading` and the settings that had an effect. A file is its name and its digest."""
    specified = reading.get_specified()
    for name, declaration in reading.get_fields().items():
        if name in specified and declaration.option.role is Role.INPUT:
            with open_input(specified[name]) as stream:
                specified |= {name: format_file_name(stream.name), f"{name}_digest": stream.digest}
    used = current_call.get().select_used({"by": loaded.by, **settings})
    return Provenance(command, specified | used, seed, loaded.digest)


def analyse_parts[T: Tabular](
    loaded: LoadedInput,
    analyse_part: Callable[[Any], T],
    provenance: Provenance,
    arguments: Mapping[str, Any] | None = None,
) -> Result[T]:
    """Call `analyse_part` on each part, or on its entry in `arguments`.

    With `by`, a part that has too little data is skipped.
    """
    parts: dict[str, T] = {}
    skipped: dict[str, str] = {}
    for key, argument in (arguments or loaded.parts).items():
        try:
            if not len(loaded.parts[key].individuals):
                raise InsufficientDataError("no sightings are left")
            parts[key] = analyse_part(argument)
        except InsufficientDataError as error:
            if loaded.by is None:
                error.add_source(loaded.name)
                raise
            skipped[key] = error.reason
            log.warning("%s %s: %s.", loaded.by, key, error.reason)
    if not parts:
        by = Parameter("by", loaded.by)
        raise InputError(t"{loaded.name}: no {loaded.by} has enough data. Omit {by}.")
    return Result(parts, provenance, loaded.by, skipped, tuple(loaded.parts), sources=loaded.parts)


def read_references(
    match: Input | None, reading: Reading, command: str, by: str | None
) -> LoadedInput | None:
    """Read the communities that `match` names. They must be numbered."""
    if match is None:
        return None
    loaded = read_communities(match, reading, command, by)
    partitions: Any = loaded.parts
    references = {key: restore_numbers(partition) for key, partition in partitions.items()}
    if any(partition.names for partition in references.values()):
        raise InputError(
            t"{Parameter('match', loaded.name)} requires numbered communities, as detect writes "
            t"them, but those in {loaded.name} have names."
        )
    return replace(loaded, parts=references)


def match_result[T: (Partition, Replicates, Robustness, Structure)](
    result: Result[T], references: LoadedInput | None = None
) -> Result[T]:
    """Give a lasting community one number in every part, and the one it has in `references`."""
    observed = {k: p if isinstance(p, Partition) else p.observed for k, p in result.parts.items()}
    matched: dict[str, Any] = match_parts(
        observed, cast(Any, references.parts) if references else {}
    )
    parts = {
        key: matched[key] if isinstance(part, Partition) else replace(part, observed=matched[key])
        for key, part in result.parts.items()
    }
    settings = {
        **result.provenance.settings,
        **({"match": references.digest} if references else {}),
    }
    return replace(result, parts=parts, provenance=replace(result.provenance, settings=settings))


def resolve_and_log_seed(seed: int | None) -> int:
    """Resolve the seed of a table that has no column for it."""
    resolved = resolve_seed(seed)
    if seed is None:
        log.info("Seed %d: repeat this run with --seed %d.", resolved, resolved)
    return resolved


def release_checkpoint(run: CheckpointedRun) -> None:
    """Delete the checkpoint of a finished run, once its outputs are in place."""
    if run.path:
        delete_on_commit(run.path)


def stream_matrices(result: Result[Any]) -> Iterator[pd.DataFrame]:
    """Yield each part's square matrix. With `by`, all have a column for every individual."""
    parts = (getattr(part, "observed", part) for part in result.parts.values())
    names = sorted({name for part in parts for name in part.individuals})
    return result.stream_tables(
        lambda part: (
            rows.reindex(columns=names).reset_index(names="individual", allow_duplicates=True)
            for rows in part.iter_matrix_tables()
        )
    )
