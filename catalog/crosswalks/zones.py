"""Regions that a crosswalk names, and has no shapes for."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

import geopandas as gpd
import numpy as np
import pandas as pd
from pyproj import CRS

from ..data.layers import Layer
from ..files import DataFile
from ..refusal import Refusal


class ShapelessLayer(Layer):
    """Rows that stand for regions. Whatever needs their shapes is refused."""

    is_at_hand = False

    def __init__(self, name: str, origin: DataFile | pd.DataFrame) -> None:
        super().__init__(name, origin)
        self.has_geometry, self.is_regions, self.crs = False, True, None

    @cached_property
    def geometry(self) -> gpd.GeoSeries:
        cause = f"This needs the shapes of {self.name}, and a crosswalk has none."
        raise Refusal("needs-geometry", cause, ["Give the boundaries with --from, and leave out --via."])

    def require_crs(self) -> CRS:
        fixes = ["If a column has each piece's area: --weight 'COLUMN in m2' (or km2, ha, mi2, acres)"]
        cause = f"This needs areas, and the crosswalk gives none for {self.name}."
        raise Refusal("no-area", cause, [*fixes, "Or give the boundaries with --from, and leave out --via."])

    def frame(self) -> gpd.GeoDataFrame:
        """A plain table."""
        return self.read_all()  # pyright: ignore[reportReturnType]


class Zones(ShapelessLayer):
    """A crosswalk's sources.

    `shares` has each weight's share of its source for every piece, and `chosen` the weight of each amount, with
    None for all others. An amount that has no weight is spread by area.
    """

    def __init__(
        self,
        crosswalk: str,
        ids: pd.DataFrame,
        placed: np.ndarray,
        km2: np.ndarray | None,
        shares: Mapping[str, np.ndarray],
        chosen: Mapping[str | None, str | None],
    ) -> None:
        super().__init__(f"{crosswalk}'s {ids.columns[0]}", ids)
        self.crosswalk = crosswalk
        self._placed, self._km2, self.shares, self._chosen = placed, km2, shares, chosen

    @cached_property
    def key(self) -> pd.Series | None:
        return self.column(self.columns[0])

    def weight_of(self, amount: str) -> str | None:
        return self._chosen.get(amount.lower(), self._chosen.get(None))

    @property
    def has_area(self) -> np.ndarray:
        return self._placed

    @property
    def is_measurable(self) -> bool:
        return self._km2 is not None

    @cached_property
    def area(self) -> np.ndarray:
        if self._km2 is None:
            self.require_crs()
        return np.asarray(self._km2)

    @property
    def extent(self) -> np.ndarray:
        return self.area
