"""Labels that outlive a run: in a sidecar file that users edit, or inside a result.

Both hold declarations in the language of `--declare`.
"""

from __future__ import annotations

import json
import tomllib
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.layers import Layer
from ..declarations import as_declaration, parse_declaration
from ..files import whole_file
from ..labels import Kind, Label
from ..refusal import Refusal, suggestion
from ..values.numbers import numbers

VERSION = 1
_HEADER = f"""# What each column is, in the words of --declare. Tensity reads this with the data beside it.
# A line that starts with # is a guess that is not acted on: correct it if need be, then remove the #.
version = {VERSION}

[labels]
"""


def sidecar_path(data: Path, layer: str | None = None) -> Path:
    """`tracts.gpkg.labels.toml`, or `city.gpkg.wards.labels.toml` for one layer of several."""
    part = "" if layer in (None, data.stem) else "." + "".join(c if c.isalnum() else "_" for c in layer or "")
    return data.with_name(f"{data.name}{part}.labels.toml")


def write_sidecar(path: Path, labels: Iterable[Label], *, overwrite: bool) -> None:
    lines = []
    for label in labels:
        guess = label if label.settled else replace(label, per_settled=label.per is not None)
        name, text = _quoted(label.name), _quoted(as_declaration(guess))
        hint = f"  # perhaps per {_quoted(guess.per)}" if guess.per and not guess.per_settled else ""
        lines.append(f"{'' if label.settled else '# '}{name} = {text}{hint}\n")
    with whole_file(path, overwrite) as temporary:
        temporary.write_text(_HEADER + "".join(lines), encoding="utf-8")


def _quoted(text: str) -> str:
    """A TOML string. It is JSON's, but for DEL."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _carried_path(data: Path) -> Path:
    return data.with_name(f"{data.name}.tensity")


def carry_beside(data: Path, record: dict[str, Any]) -> None:
    """Keep a run's record beside a result whose format has no room for it."""
    with whole_file(_carried_path(data), overwrite=True) as temporary:
        temporary.write_text(json.dumps(record, indent=2), encoding="utf-8")


def embedded(labels: Iterable[Label], frame: pd.DataFrame) -> dict[str, Any]:
    """What a result carries of its columns' types. The sum tells later whether a column has since been changed."""
    columns = dict(pd.DataFrame(frame).items())
    entries = {label.name: {"is": as_declaration(label), "sum": _sum(columns[label.name])} for label in labels}
    return {"version": VERSION, "labels": entries}


def _sum(column: pd.Series) -> float:
    values = column.to_numpy()
    if values.dtype != float:
        values = parsed.values if (parsed := numbers(column, ".")) else np.zeros(0)
    return float(values.sum(where=np.isfinite(values)))


class SavedLabels:
    """The saved labels of one layer."""

    def __init__(self, layer: Layer) -> None:
        self.layer = layer

    def label(self, name: str) -> Label | None:
        if name in self._sidecar:
            return self._sidecar[name]
        entry = self._embedded.get(name)
        if not isinstance(entry, dict) or not isinstance(entry.get("sum"), int | float):
            return None
        label = _label(name, entry.get("is"), "stored with the result of an earlier run")
        numeric = label.kind in (Kind.EXTENSIVE, Kind.INTENSIVE)
        return None if numeric and not np.isclose(_sum(self.layer.column(name)), entry["sum"], 1e-7, 0) else label

    def is_estimate(self, name: str) -> bool:
        """Whether an earlier run estimated this column."""
        entry = self._embedded.get(name)
        return isinstance(entry, dict) and entry.get("estimate") is True

    @property
    def margins(self) -> list[str]:
        carried = [name for name, entry in self._embedded.items() if "margin of" in str(entry)]
        return [name for name in [*self._sidecar, *carried] if name in self.layer.columns]

    @cached_property
    def _embedded(self) -> dict[str, Any]:
        origin = self.layer.origin
        try:
            if isinstance(origin, pd.DataFrame):
                return dict(origin.attrs["tensity"]["labels"])
            held = origin.metadata.get("tensity") or _carried_path(origin.path).read_text(encoding="utf-8")
            return dict(json.loads(held)["labels"])
        except (KeyError, OSError, TypeError, ValueError):
            return {}

    @cached_property
    def _sidecar(self) -> dict[str, Label]:
        file = self.layer.file
        if file is None or not (path := sidecar_path(file.path, file.name)).is_file():
            return {}
        try:
            saved = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            fix = 'Each line under [labels] reads like: pop = "extensive"'
            raise Refusal("bad-labels", f"{path.name} cannot be read: {error}", [fix]) from error
        if saved.get("version", VERSION) != VERSION or not isinstance(saved.get("labels"), dict):
            cause = f"{path.name} must have version = {VERSION} and a [labels] section."
            raise Refusal("bad-labels", cause, ["If a newer Tensity wrote it, upgrade."])
        for name in saved["labels"].keys() - set(self.layer.columns):
            cause = f"{path.name} labels {name}, and {self.layer.name} has no such column."
            raise Refusal("bad-labels", cause, [suggestion(name, self.layer.columns)])
        return {name: _label(name, text, f"saved in {path.name}") for name, text in saved["labels"].items()}


def _label(name: str, text: object, origin: str) -> Label:
    label = parse_declaration(name, str(text))
    if not isinstance(label, Label):
        cause = f"The label of {name}, {origin}, relates two layers."
        raise Refusal("bad-labels", cause, [f"Give it with the question: --declare '{name}={text}'"])
    return replace(label, evidence=(origin,))
