"""Layers to learn from, labelled by a labels.csv or by their sidecar files."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from ..catalog import Catalog
from ..data.layers import Layer
from ..data.sources import open_sources
from ..geometry.atlas import Atlas
from ..labels import Kind
from ..refusal import Refusal, listed, suggestion
from .saved_labels import SavedLabels

_FORMAT = "Put a labels.csv beside the layers, with the columns layer, column and kind"
_LAYER_SUFFIXES = (".parquet", ".gpkg", ".shp", ".geojson", ".fgb", ".json", ".csv", ".tsv", ".xlsx")


@dataclass(frozen=True)
class Example:
    """A table as `label_columns` takes it, with the true kind of some of its columns."""

    name: str
    table: pd.DataFrame
    area: np.ndarray | None
    kinds: dict[str, Kind]
    descriptions: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, layer: Layer, kinds: dict[str, Kind]) -> Example:
        for name in sorted(kinds.keys() - set(layer.columns)):
            raise Refusal("unknown-column", f"{layer.name} has no column {name}.", [suggestion(name, layer.columns)])
        table = Catalog([layer], Atlas()).datasets[layer.name].decoded(layer.columns)
        area = layer.extent if layer.has_geometry and layer.is_regions else None
        return cls(layer.name, table, area, kinds, dict(layer.file.descriptions) if layer.file else {})


def read_labels(folder: Path) -> pd.DataFrame:
    """The folder's labels.csv, checked, with every cell as text."""
    path = folder / "labels.csv"
    labels = Layer.open(path).table().astype("string").fillna("").rename(columns=lambda name: name.strip().lower())
    if lacking := [name for name in ("layer", "column", "kind") if name not in labels]:
        raise Refusal("bad-labels", f"{path} lacks {listed(lacking)}.", [_FORMAT])
    labels["layer"], labels["kind"] = labels["layer"].str.strip(), labels["kind"].str.strip().str.lower()
    labels = labels.loc[labels["kind"] != ""].drop_duplicates(["layer", "column", "kind"])
    if labels.empty:
        raise Refusal("no-labels", f"{path} labels no column.", [_FORMAT])
    for kind in sorted(set(labels["kind"]) - set(Kind)):
        raise Refusal("bad-labels", f"{path} names a kind that does not exist: {kind}.", [suggestion(kind, Kind)])
    for layer, column in labels.loc[labels.duplicated(["layer", "column"]), ["layer", "column"]].to_numpy():
        raise Refusal("bad-labels", f"{path} gives {column} of {layer} two kinds.", ["Delete one of the rows."])
    return labels


def layer_file(folder: Path, name: str) -> Path:
    for path in (folder / f"{name}{suffix}" for suffix in ("", *_LAYER_SUFFIXES)):
        if path.is_file():
            return path
    known = [path.stem for path in folder.iterdir() if path.suffix in _LAYER_SUFFIXES]
    raise Refusal(
        "unknown-layer", f"labels.csv names the layer {name}, which {folder} lacks.", [suggestion(name, known)]
    )


def read_examples(path: Path) -> Iterator[Example]:
    """The layers that a folder's labels.csv names or else every layer there, with the labels saved beside it."""
    if not (path / "labels.csv").is_file():
        for layer in open_sources(path):
            saved = SavedLabels(layer)
            yield Example.of(layer, {name: label.kind for name in layer.columns if (label := saved.label(name))})
        return
    for name, rows in read_labels(path).groupby("layer"):
        layer = Layer.open(layer_file(path, str(name)))
        columns = [column if column in layer.columns else column.strip() for column in rows["column"]]
        yield Example.of(layer, dict(zip(columns, map(Kind, rows["kind"]), strict=True)))
