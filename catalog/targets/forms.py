"""The `--on` language."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

import geopandas as gpd
import pandas as pd

from ..catalog import Catalog
from ..data.layers import Layer
from ..data.points import located
from ..data.sources import is_same_file
from ..files import open_file
from ..refusal import Refusal
from .buffers import buffers
from .cells import h3_cells, lattice
from .groups import Grouping

Target = gpd.GeoDataFrame | gpd.GeoSeries | str | os.PathLike[str] | None
FORMS = "a file, whole, by:COLUMN, grid:5km, hex:5km, h3:8 or buffer:FILE:500m"

_DERIVED = re.compile(r"whole|(by|grid|hex|h3|buffer):(.*)", re.DOTALL)
_DISTANCE = re.compile(r"(\d+\.?\d*|\.\d+)\s*(m|km|mi|ft)", re.IGNORECASE)
_SAME_GROUND = 0.999
_METRES = {"m": 1, "km": 1000, "mi": 1609.344, "ft": 0.3048}


def is_derived(on: Target) -> bool:
    """Whether the target is made from the sources, and so is no file."""
    return isinstance(on, str) and _DERIVED.fullmatch(on) is not None


def buffer_parts(on: Target) -> tuple[str, str] | None:
    """The file and the distance of `buffer:FILE:500m`."""
    if not (isinstance(on, str) and on.startswith("buffer:")):
        return None
    file, _, distance = on.removeprefix("buffer:").rpartition(":")
    if not file:
        raise Refusal("bad-target", f"{on} lacks a file or a distance.", ["Write: --on buffer:FILE:500m"])
    return file, distance


def given_layer(on: Target, catalog: Catalog, *, may_be_table: bool = False) -> Layer | None:
    """The layer that a target is, or is drawn around. A source that is named again is not read again."""
    if parts := buffer_parts(on):
        on = parts[0]
    elif on is None or is_derived(on):
        return None
    layers = [dataset.rows for dataset in catalog.datasets.values()]
    if isinstance(on, gpd.GeoSeries):
        on = gpd.GeoDataFrame(geometry=on)
    if isinstance(on, pd.DataFrame):
        layer = next((layer for layer in layers if layer.origin is on), None) or Layer("target", on)
    elif isinstance(on, str) and on in catalog.datasets:
        layer = catalog.datasets[on].rows if may_be_table else catalog.datasets[on].layer
    elif isinstance(on, str | os.PathLike):
        file = open_file(os.fspath(on))
        layer = next((layer for layer in layers if is_same_file(file, layer)), None) or Layer(file.name, file)
    else:
        raise Refusal("bad-target", f"A target is a GeoDataFrame, {FORMS}; not {type(on).__name__}.")
    layer = layer if layer in layers or may_be_table else located(layer)
    if not (layer.has_geometry or may_be_table):
        raise Refusal("bad-target", f"The target {layer.name} has no geometry.", [f"--on takes {FORMS}"])
    while layer not in layers and layer.name in catalog.datasets:
        layer.name += "_target"
    return layer


def derive(on: str, given: Layer | None, catalog: Catalog, holders: list[tuple[Layer, ...]]) -> Layer:
    """Build a derived target over the sources. `holders` has the layers that hold each quantity in the question."""
    form, _, rest = on.partition(":")
    name = on
    while name in catalog.datasets:
        name += "_target"
    if given is not None:
        distance = rest.rpartition(":")[2]
        return buffers(f"buffer:{given.name}:{distance}", given, metres(distance))
    sources = list(dict.fromkeys(map(_widest, holders)))
    if form == "whole":
        parts = [layer for layers in holders for layer in layers if _widest([layer, _widest(layers)]) is not layer]
        return Grouping(name, _widest(sources) if parts else sources[0], None, parts=parts)
    if form == "by":
        return _grouping(name, rest, catalog, sources)
    if form == "h3":
        return h3_cells(name, _resolution(rest), sources)
    return lattice(name, metres(rest), sources, hexagons=form == "hex")


def _widest(layers: Sequence[Layer]) -> Layer:
    """The first layer that covers as much ground as any, such as a county and not its city."""
    first = layers[0]
    alike = [each for each in layers if each is not first and each.is_regions]
    alike = [each for each in alike if first.is_regions and each.is_measurable == first.is_measurable]
    if not alike:
        return first
    areas = {layer: layer.extent.sum() for layer in [first, *alike]}
    return next(layer for layer, area in areas.items() if area >= _SAME_GROUND * max(areas.values()))


def _grouping(name: str, reference: str, catalog: Catalog, sources: list[Layer]) -> Grouping:
    found = catalog.find(reference)
    keys: dict[Layer, pd.Series] = {}
    for column in [column for column in found if catalog.layer(column) in sources] or found[:1]:
        classes = catalog.datasets[column.dataset].classes(column.name)
        keys[catalog.layer(column)] = pd.Series(classes, name=column.name).infer_objects()
    members = next(iter(keys))
    return Grouping(name, members, keys.pop(members), others=keys)


def metres(text: str) -> float:
    if not (found := _DISTANCE.fullmatch(text.strip())) or not 1e-3 <= float(found[1]) < 1e9:
        raise Refusal("bad-target", f"{text!r} is not a distance.", ["Give a number and m, km, mi or ft: 500m, 2.5km"])
    return float(found[1]) * _METRES[found[2].lower()]


def _resolution(text: str) -> int:
    if text not in map(str, range(16)):
        raise Refusal("bad-target", f"{text!r} is not an H3 resolution.", ["Give a whole number from 0 to 15: h3:8"])
    return int(text)
