"""A fitted recipe over Parquet data that is larger than memory, with Dask."""

from .applying import apply_partitioned

__all__ = ["apply_partitioned"]
