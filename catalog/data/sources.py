"""From what users pass as sources to named layers."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from ..files import DataFile, find_files
from ..refusal import Refusal, suggestion
from .layers import Layer
from .points import located

Source = pd.DataFrame | str | os.PathLike[str]
Sources = Source | Sequence[Source] | Mapping[str, Source]


def open_sources(sources: Sources) -> list[Layer]:
    """A file is named by its stem and a frame `source`, unless a mapping names them. A folder gives all its layers."""
    if isinstance(sources, Mapping):
        given = [(str(name), source) for name, source in sources.items()]
    elif isinstance(sources, list | tuple):
        given = [(None, source) for source in sources]
    else:
        given = [(None, sources)]

    layers: list[Layer] = []
    for number, (name, source) in enumerate(given, 1):
        if isinstance(source, pd.DataFrame):
            layers.append(Layer(name or (f"source{number}" if given[1:] else "source"), source))
        elif isinstance(source, str | os.PathLike):
            files = find_files(os.fspath(source))
            if name is None:
                files = [file for file in files if not any(is_same_file(file, layer) for layer in layers)]
            layers += [Layer(name if name and not files[1:] else file.name, file) for file in files]
        else:
            cause = f"A source is a GeoDataFrame, a DataFrame or a path, not {type(source).__name__}."
            raise Refusal("bad-source", cause)
    if not layers:
        raise Refusal("no-source", "There is no layer to answer from.", ["Name one: --from FILE"])
    _tell_apart(layers)
    return [located(layer) for layer in layers]


def crosswalk_among(layers: list[Layer], via: Source) -> Layer:
    """The crosswalk that `via` gives, added to the layers. It may also be the name of one of them."""
    if isinstance(via, str) and (named := next((layer for layer in layers if layer.name == via), None)) is not None:
        return named
    crosswalk = Layer("crosswalk", via) if isinstance(via, pd.DataFrame) else Layer.open(os.fspath(via))
    while any(layer.name == crosswalk.name for layer in layers):
        crosswalk.name += "_via"
    layers.append(crosswalk)
    return crosswalk


def assume_decimal(layers: Mapping[str, Layer], specs: Iterable[str]) -> None:
    """Apply `--decimal`. `TABLE=MARK` is for that table, and a bare mark for those whose cells show none.

    Among several tables, a bare comma is as likely meant for another as for a comma-separated one, which is then
    refused if it needs a mark.
    """
    tables = {layer for layer in layers.values() if not (layer.file.has_geometry if layer.file else layer.has_geometry)}
    marks: dict[str, str] = {}
    for spec in specs:
        name, _, mark = spec.rpartition("=")
        if mark not in (".", ","):
            raise Refusal("bad-decimal", f"`{mark}` is not a decimal mark.", ["Use --decimal . or --decimal ,"])
        if marks.setdefault(name, mark) != mark:
            raise Refusal("bad-decimal", "--decimal gives both marks.", ["Give each table one: --decimal TABLE=,"])
        if name in layers:
            layers[name].stated_decimal = mark
        elif name:
            cause = f"--decimal names a table {name}, and there is none."
            raise Refusal("bad-decimal", cause, [suggestion(name, layers)])
        else:
            for layer in layers.values():
                is_doubtful = mark == "," and layer.is_comma_separated and len(tables) > 1
                layer.default_decimal = None if is_doubtful else mark


def is_same_file(file: DataFile, layer: Layer) -> bool:
    return layer.file is not None and file.name == layer.file.name and Path.samefile(file.path, layer.file.path)


def _tell_apart(layers: list[Layer]) -> None:
    """Files with one stem get their extension as a suffix or, if that is the same too, their folder or a number."""
    for suffix in (lambda path: path.suffix.lstrip("."), lambda path: path.resolve().parent.name, lambda path: ""):
        for name in [name for name, count in Counter(layer.name for layer in layers).items() if count > 1]:
            twins = [layer for layer in layers if layer.name == name]
            marks = [suffix(layer.file.path) if layer.file else "" for layer in twins]
            if not any(marks):
                marks = [str(number) for number in range(1, len(twins) + 1)]
            if len(set(marks)) == len(twins):
                for layer, mark in zip(twins, marks, strict=True):
                    layer.name = f"{name}_{mark}"
