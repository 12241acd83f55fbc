"""Layers whose geometry stays in GeoParquet, and is read and measured part by part on a Dask cluster."""

from .layers import scatter

__all__ = ["scatter"]
