"""What the catalog holds that can inform a spread: a layer's amounts, and more detailed layers.

None of it depends on the question or the target. A column's best guess counts here, since a back-test judges it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property

import numpy as np

from ...catalog.catalog import Catalog
from ...catalog.datasets import Dataset
from ...catalog.labelling.sample import rounding_step
from ...catalog.labels import Kind, Label
from ...catalog.layers import Layer
from ...catalog.quantities import Column
from ...catalog.refusal import Refusal
from ..spreading import BAND, Ancillary

MOST_ANCILLARIES = 8


class Lazy(Mapping[str, np.ndarray]):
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


class Stock:
    """The amounts on one layer, those of its tables too. A rate adds the amount behind it, unless a column is that."""

    def __init__(self, catalog: Catalog, layer: Layer) -> None:
        self.catalog, self.layer = catalog, layer
        self.amounts = Lazy(lambda: self.counts | dict(self._behind.values()))

    @cached_property
    def labels(self) -> dict[Column, Label]:
        datasets = [dataset for dataset in self.catalog.datasets.values() if self._holds(dataset)]
        return {Column(each.name, name): each.label(name) for each in datasets for name in each.columns}

    def _holds(self, dataset: Dataset) -> bool:
        with suppress(Refusal):
            return dataset.layer is self.layer
        return False

    def values(self, column: Column) -> np.ndarray | None:
        with suppress(Refusal):
            return self.catalog.values(column)

    @cached_property
    def counts(self) -> dict[str, np.ndarray]:
        bases = {base for rate in self.labels if (base := self._base(rate))}
        columns = [column for column, label in self.labels.items() if label.kind is Kind.EXTENSIVE or column in bases]
        return {str(each): values * self.layer.kept for each in columns if (values := self.values(each)) is not None}

    def behind(self, rate: Column) -> str | None:
        """The name of the amount that a rate is the share or density of, if it can be spread on its own."""
        return self._behind[rate][0] if rate in self._behind else None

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


def ancillaries(catalog: Catalog, source: Layer) -> list[Ancillary]:
    """The other layers among the sources, or the most detailed of many."""
    others = [each.rows for each in catalog.datasets.values() if each.rows.has_geometry and each.rows is not source]
    others.sort(key=lambda layer: (-len(layer), layer.name))
    return [ancillary(catalog, layer) for layer in others[:MOST_ANCILLARIES] if len(layer) and layer.is_at_hand]


def ancillary(catalog: Catalog, layer: Layer, only: Column | None = None) -> Ancillary:
    """A layer with all its amounts and classes or, if a column was named, with that one."""
    stock, own = Stock(catalog, layer), catalog.datasets[layer.name]
    if raster := getattr(layer.file, "raster", None):
        has_classes = own.label(own.columns[0]).kind is Kind.NOMINAL
        return Ancillary(layer.name, raster.path, classes=[BAND] if has_classes else [])
    if only is None:
        classes = [name for name in own.columns if own.label(name).kind is Kind.NOMINAL]
        return Ancillary(
            layer.name, layer, Lazy(lambda: {_local(n, layer): v for n, v in stock.counts.items()}), classes
        )
    label = catalog.label(only)
    if label.settled and label.kind is Kind.INTENSIVE and label.per == "area" and label.per_settled:
        return Ancillary(layer.name, layer, {only.name: catalog.values(only) * layer.area})
    if label.settled and label.kind in (Kind.INTENSIVE, Kind.ORDER_STATISTIC):
        cause = f"Weights are amounts, densities or classes, and {only} is {label.kind}."
        raise Refusal(
            "bad-weights", cause, [f"Name an amount, or leave the choice to the data: --weights {layer.name}"]
        )
    if only.dataset == layer.name and (label.kind is Kind.NOMINAL or stock.values(only) is None):
        return Ancillary(layer.name, layer, classes=[only.name])
    return Ancillary(layer.name, layer, {_local(str(only), layer): catalog.values(only)})


def _local(name: str, layer: Layer) -> str:
    return name.removeprefix(str(Column(layer.name, "x"))[:-1])
