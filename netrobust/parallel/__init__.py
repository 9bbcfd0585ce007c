"""One map over seeded chunks: threads, processes or Dask."""
