"""Targets that merge the source's regions: `by:COLUMN` and `whole`."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from ..data.layers import Layer
from ..files import key_text
from ..geometry.batches import in_batches
from ..overlap.effort import in_threads
from ..progress import stage

_GROUPS_A_JOB = 2
_PATCH = 128


class Grouping(Layer):
    """One region for each value of a key, or one in all. The outlines are merged only if someone asks for them."""

    def __init__(
        self,
        name: str,
        members: Layer,
        key: pd.Series | None,
        others: dict[Layer, pd.Series] | None = None,
        parts: Collection[Layer] = (),
    ) -> None:
        self.members, self._key, self._parts = members, key, parts
        self.others = others or {}
        """Further layers that have the key, and so are grouped by their own."""
        if key is None:
            self._parent, rows = np.zeros(len(members), np.int64), pd.DataFrame(index=pd.RangeIndex(1))
        else:
            is_numeric = pd.api.types.is_numeric_dtype(key)
            self._parent, values = pd.factorize(key if is_numeric else key_text(key), sort=True)
            rows = pd.DataFrame({key.name: values if is_numeric else values.astype(str)})
        super().__init__(name, rows)
        self.has_geometry = self.is_regions = True

    def parents_of(self, layer: Layer) -> tuple[np.ndarray, str | None] | None:
        """The group of each of a layer's rows and the key that tells it, if that takes no measuring."""
        if self._key is None:
            return np.zeros(len(layer), np.int64), None
        if layer in self.others and self.key is not None:
            return pd.Index(key_text(self.key)).get_indexer(pd.Index(key_text(self.others[layer]))), str(self._key.name)
        return (self._parent, str(self._key.name)) if layer is self.members else None

    def share_under(self, layer: Layer) -> float:
        """How much of the groups a layer's rows fill. One of the `parts`, such as a county's city, fills only some."""
        return min(1, layer.extent.sum() / self.members.extent.sum()) if layer in self._parts else 1

    @cached_property
    def crs(self) -> CRS | None:
        return self.members.crs

    @cached_property
    def key(self) -> pd.Series | None:
        return self.column(self.columns[0]) if self.columns else None

    def require_crs(self) -> CRS:
        return self.members.require_crs()

    @cached_property
    def geometry(self) -> gpd.GeoSeries:
        rows = np.flatnonzero(self._parent >= 0)
        batches = [found for _, found in in_batches(self.members.polygons, _merged, [rows], self._parent[rows])]
        shapes, groups = _merged(*map(np.concatenate, zip(*batches, strict=True))) if batches[1:] else batches[0]
        outlines = np.full(len(self), shapely.GeometryCollection())
        outlines[groups] = shapes
        return gpd.GeoSeries(outlines, crs=self.crs)

    def frame(self) -> gpd.GeoDataFrame:
        return gpd.GeoDataFrame(self.table(), geometry=self.geometry)


def _merged(shapes: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One shape for each group that occurs, and those groups."""
    order = np.argsort(group, kind="stable")
    groups, starts = np.unique(group[order], return_index=True)
    members = np.split(shapes[order], starts)[1:]
    jobs = [members[first : first + _GROUPS_A_JOB] for first in range(0, len(members), _GROUPS_A_JOB)]
    with stage("Merging outlines") as progress:
        merged = in_threads(lambda job: [_merge(some) for some in job], jobs, progress)
    return np.array([shape for job in merged for shape in job], dtype=object), groups


def _merge(shapes: np.ndarray) -> shapely.Geometry:
    """Dropping shared edges is several times faster than a union, and right if what remains is valid.

    A few careless borders spoil that for a whole country, so it is then tried on patches of neighbours.
    """
    shapes = shapes[~shapely.is_missing(shapes)]
    with suppress(shapely.errors.GEOSException):
        merged = shapely.coverage_union_all(shapes)
        if merged.is_valid and np.isclose(merged.area, shapely.area(shapes).sum(), rtol=1e-9, atol=0):
            return merged
    shapes = shapes[~shapely.is_empty(shapes)]
    if len(shapes) > _PATCH:
        nearby = shapes[np.argsort(gpd.GeoSeries(shapes).hilbert_distance().to_numpy(), kind="stable")]
        shapes = np.array([_merge(nearby[first : first + _PATCH]) for first in range(0, len(nearby), _PATCH)])
    return shapely.union_all(shapes)
