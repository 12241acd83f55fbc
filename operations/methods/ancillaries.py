"""The more detailed layers that an amount might follow, and what in them may serve as weights."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
import pandas as pd

from ...catalog.catalog import Catalog
from ...catalog.data.datasets import Dataset
from ...catalog.data.grids import RasterLayer
from ...catalog.data.layers import Layer
from ...catalog.labels import Kind
from ...catalog.quantities import Column, quoted
from ...catalog.refusal import Refusal
from ..spreading import BAND, Ancillary
from ..spreading.candidates import MOST_CLASSES
from .amounts import LayerAmounts, LazyColumns

MOST_ANCILLARIES = 8
_SAMPLE_SIDE = 256


def ancillaries(held: LayerAmounts) -> list[Ancillary]:
    """The other layers among the sources, or the most detailed of many. Our own estimates say nothing new."""
    catalog = held.catalog
    others = [
        each.rows
        for each in catalog.datasets.values()
        if each.rows.has_geometry and each.rows.is_at_hand and each.rows is not held.layer and not _is_estimate(each)
    ]
    others = [layer for layer in others if _detail(layer) and held.rows_in(catalog.datasets[layer.name]) is None]
    others.sort(key=lambda layer: (-_detail(layer), layer.name))
    return [ancillary(catalog, layer, pinned=held.pinned) for layer in others[:MOST_ANCILLARIES]]


def _is_estimate(dataset: Dataset) -> bool:
    return any(map(dataset.saved.is_estimate, dataset.columns))


def _detail(layer: Layer) -> int:
    return int(np.prod(layer.raster.shape)) if isinstance(layer, RasterLayer) else len(layer)


def ancillary(catalog: Catalog, layer: Layer, only: Column | None = None, pinned: Collection[str] = ()) -> Ancillary:
    """A layer with all its amounts and classes or, if a column was named, with that one."""
    held, own = LayerAmounts(catalog, layer, pinned), catalog.datasets[layer.name]
    if isinstance(layer, RasterLayer):
        return _band(layer, own, only.name if only else own.columns[0])
    if only is None:
        classes = [name for name in own.columns if own.label(name).kind is Kind.NOMINAL]
        return Ancillary(layer.name, layer, LazyColumns(lambda: _amounts(held, classes)), classes)
    label, name = catalog.label(only), local_name(str(only), layer)
    if label.settled and label.kind is Kind.INTENSIVE and label.per == "area" and label.per_settled:
        return Ancillary(layer.name, layer, {name: catalog.values(only) * layer.area})
    if label.settled and label.kind in (Kind.INTENSIVE, Kind.ORDER_STATISTIC):
        cause = f"Weights are amounts, densities or classes, and {only} is {label.kind}."
        raise Refusal(
            "bad-weights", cause, [f"Name an amount, or leave the choice to the data: --weights {layer.name}"]
        )
    if not (label.settled and label.kind is Kind.EXTENSIVE) and (mask := _mask(held, only)) is not None:
        return Ancillary(layer.name, layer, {name: mask})
    classes = [only.name] if only.dataset == layer.name and label.kind is Kind.NOMINAL else []
    if only.dataset == layer.name and ((classes and label.settled) or held.values(only) is None):
        return Ancillary(layer.name, layer, classes=[only.name])
    return Ancillary(layer.name, layer, {name: catalog.values(only)}, classes)


def _amounts(held: LayerAmounts, classes: list[str]) -> dict[str, np.ndarray]:
    masks = {name: _mask(held, Column(held.layer.name, name)) for name in classes}
    counts = {local_name(name, held.layer): values for name, values in held.counts.items()}
    return counts | {name: mask for name, mask in masks.items() if mask is not None}


def _mask(held: LayerAmounts, column: Column) -> np.ndarray | None:
    """The weights of a column of 0 and 1: a polygon's area, or one for each point or line."""
    flags = held.catalog.datasets[column.dataset].classes(column.name)
    if not set(flags) - {None} or not set(flags) <= {0, 1, None}:
        return None
    return flags.astype(float) * (held.layer.area if held.layer.is_regions else 1)


def _band(layer: RasterLayer, dataset: Dataset, band: str) -> Ancillary:
    """Judged by a sample of its pixels, so that it may have any size. Few whole numbers may be amounts or classes."""
    raster, number = layer.raster, layer.raster.number(band)
    with raster.opened() as file:
        sample = file.read(number, out_shape=tuple(min(side, _SAMPLE_SIDE) for side in raster.shape), masked=True)
    sample = np.ma.masked_invalid(sample).compressed()
    values = np.unique(sample)
    are_whole = np.issubdtype(sample.dtype, np.integer) or bool((values == np.round(values)).all() and len(values) > 2)
    if stated := dataset.stated(band):
        may_be_classes = are_classes = stated.kind is Kind.NOMINAL
    elif may_be_classes := are_whole and 0 < len(values) <= MOST_CLASSES:
        from ...catalog.labelling.labeller import label_columns

        label = label_columns(pd.DataFrame({band: sample.astype(float)}), None)[band]
        are_classes = band in raster.paletted or values[0] < 0 or (label.settled and label.kind is Kind.NOMINAL)
    else:
        are_classes = False
    may_be_amounts = may_be_classes and (not are_classes or set(values) <= {0, 1})
    return Ancillary(layer.name, raster.path, {}, [BAND] if may_be_classes else [], number, may_be_amounts)


def local_name(name: str, layer: Layer) -> str:
    """A column's name without that of its layer, which may be quoted."""
    return name.removeprefix(f"{quoted(layer.name)}.")
