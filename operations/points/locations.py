"""The distinct places at which a column was sampled."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ...catalog.data.layers import Layer
from ...catalog.refusal import Refusal
from ..prediction.samples import Samples

_ONE_PLACE = 1e-3
"""Metres."""


class Locations:
    """The rows that have a place and a value, with those at one place taken together."""

    def __init__(self, name: str, layer: Layer, xy: np.ndarray, values: np.ndarray) -> None:
        placed = np.isfinite(xy).all(axis=1)
        self.rows = np.flatnonzero(placed & ~np.isnan(values))
        _, first, self._location = np.unique(
            np.round(xy[self.rows] / _ONE_PLACE), axis=0, return_index=True, return_inverse=True
        )
        self.xy = xy[self.rows[first]]
        if len(first) < 3:
            raise Refusal("few-samples", f"{name} is known at {len(first)} places, and a field needs 3 or more.")
        repeated = self.rows[np.bincount(self._location)[self._location] > 1]
        cases = {
            "Rows with no place are left out": np.flatnonzero(~placed),
            "Rows with no value are left out": np.flatnonzero(placed & np.isnan(values)),
            "Samples at one place count as one, with their mean": repeated,
        }
        self.notes = [f"{name}: {what}: {layer.name_rows(rows)}." for what, rows in cases.items() if len(rows)]

    def merged(self, values: np.ndarray) -> np.ndarray:
        """One for each place: the mean of the numbers there, or the first class."""
        groups = pd.Series(values[self.rows]).groupby(self._location)
        return np.asarray(groups.first() if values.dtype == object else groups.mean())

    def samples(self, values: np.ndarray) -> Samples:
        return Samples(self.xy, values=self.merged(values))
