"""Where games are played: local processes, or a Dask cluster."""
