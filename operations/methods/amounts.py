"""The amounts that the catalog holds for one layer's regions.

None of it depends on the question or the target. A column's best guess counts here, since a back-test judges it.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import cached_property

import numpy as np

from ...catalog.caching import remembered
from ...catalog.catalog import Catalog
from ...catalog.data.datasets import Dataset
from ...catalog.data.grids import RasterLayer
from ...catalog.data.layers import Layer
from ...catalog.labelling.sample import rounding_step
from ...catalog.labels import Kind, Label
from ...catalog.quantities import Column
from ...catalog.refusal import Refusal
from ...catalog.types import Relation


class LazyColumns(Mapping[str, np.ndarray]):
    """Columns that are found, and labelled, only if someone looks."""

    def __init__(self, find: Callable[[], dict[str, np.ndarray]]) -> None:
        self._find = find

    @cached_property
    def _found(self) -> dict[str, np.ndarray]:
        return self._find()

    def __getitem__(self, name: str) -> np.ndarray:
        return self._found[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)


class LayerAmounts:
    """Files with the same regions count as one. A rate adds the amount behind it, unless a column is that."""

    def __init__(self, catalog: Catalog, layer: Layer, pinned: Collection[str] = ()) -> None:
        """The `pinned` columns are amounts whatever their labels."""
        self.catalog, self.layer, self.pinned = catalog, layer, pinned
        self.amounts = LazyColumns(lambda: self.counts | dict(self._behind.values()))
        self.means = LazyColumns(self._means)

    @cached_property
    def labels(self) -> dict[Column, Label]:
        datasets = [dataset for dataset in self.catalog.datasets.values() if self.rows_in(dataset) is not None]
        return {Column(each.name, name): each.label(name) for each in datasets for name in each.columns}

    @remembered
    def rows_in(self, dataset: Dataset) -> np.ndarray | slice | None:
        """Where a data set has each of these regions, if it has just these."""
        with suppress(Refusal):
            other, layer = dataset.layer, self.layer
            if other is layer:
                return slice(None)
            if (
                isinstance(other, RasterLayer)
                or not other.is_at_hand
                or len(other) != len(layer)
                or not other.is_regions
            ):
                return None
            if np.allclose(np.sort(other.extent), np.sort(layer.extent), rtol=0.01, atol=0):
                pieces = self.catalog.atlas.pieces(other, layer)
                if pieces.relation is Relation.SAME and len(pieces) == np.count_nonzero(layer.has_area):
                    rows = np.full(len(layer), -1)
                    rows[pieces.target] = pieces.source
                    return rows
        return None

    def values(self, column: Column) -> np.ndarray | None:
        with suppress(Refusal):
            values, rows = self.catalog.values(column), self.rows_in(self.catalog.datasets[column.dataset])
            return np.append(values, np.nan)[rows] if isinstance(rows, np.ndarray) else values

    @cached_property
    def counts(self) -> dict[str, np.ndarray]:
        bases = {base for rate in self.labels if (base := self._base(rate))}
        also = bases | {column for column in self.labels if str(column) in self.pinned}
        columns = [column for column, label in self.labels.items() if label.kind is Kind.EXTENSIVE or column in also]
        return {str(each): values * self.layer.kept for each in columns if (values := self.values(each)) is not None}

    def behind(self, rate: Column) -> str | None:
        """The name of the amount that a rate is the share or density of, if it can be spread on its own."""
        return self._behind[rate][0] if rate in self._behind else None

    def _means(self) -> dict[str, np.ndarray]:
        over_land = (rate for rate in self._behind if self.labels[rate].per == "area")
        found = dict(self._behind[rate] for rate in over_land if not self.labels[rate].is_density)
        return {name: amount for name, amount in found.items() if name not in self.counts}

    def _base(self, rate: Column) -> Column | None:
        label = self.labels[rate]
        if label.kind is not Kind.INTENSIVE or not label.per_settled or label.per in (None, "area"):
            return None
        found = [column for column in self.catalog.matches(label.per or "") if column in self.labels]
        return min(found, key=lambda column: column.dataset != rate.dataset, default=None)

    @cached_property
    def _behind(self) -> dict[Column, tuple[str, np.ndarray]]:
        found = {}
        for rate, label in self.labels.items():
            by_area = label.kind is Kind.INTENSIVE and label.per_settled and label.per == "area"
            base = self.layer.area if by_area else self.counts.get(str(self._base(rate)))
            if base is None or not (label.scale or by_area) or (values := self.values(rate)) is None:
                continue
            per_unit = base / (label.scale or 1)
            amount = np.where(base == 0, 0, values * per_unit)
            slack = 0.51 * rounding_step(values) * per_unit + (0.02 if by_area else 1e-6) * np.abs(amount)
            twin = next((name for name, count in self.counts.items() if _agree(count, amount, slack)), None)
            if twin or by_area or not ((amount > base) | (amount < 0)).any():
                found[rate] = (twin, self.counts[twin]) if twin else (f"amount({rate})", amount)
        return found


def _agree(one: np.ndarray, other: np.ndarray, slack: np.ndarray) -> bool:
    apart = np.abs(one - other)
    return bool((apart <= slack).sum() > 19 * (apart > slack).sum())
