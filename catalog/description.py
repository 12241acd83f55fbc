"""`describe`: what each column of a layer or table is, and why we think so."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from .catalog import Catalog
from .data.layers import Layer
from .data.sources import Source, Sources, assume_decimal, open_sources
from .declarations import as_declaration, split_specs
from .geometry.atlas import Atlas
from .labelling.saved_labels import sidecar_path, write_sidecar
from .labels import Kind, Label
from .quantities import Column
from .refusal import Refusal, listed

_HEADS = ("column", "is", "sure", "evidence")
_TINT = ' style="background-color: rgba(240, 180, 40, 0.22)"'


class Attribute(dict[str, Any]):
    """One column as `inspect --json` lists it. Its fields can also be read as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


@dataclass(frozen=True, eq=False, repr=False)
class Description:
    layer: Layer
    labels: list[Label]

    @property
    def attributes(self) -> list[Attribute]:
        return [Attribute(vars(label), kind=str(label.kind), evidence=list(label.evidence)) for label in self.labels]

    @property
    def notes(self) -> list[str]:
        return list(self.layer.file.notes) if self.layer.file else []

    @property
    def _crs_name(self) -> str | None:
        return self.layer.crs.name if self.layer.has_geometry and self.layer.crs else None

    def as_dict(self) -> dict[str, Any]:
        head = {"name": self.layer.name, "rows": len(self.layer), "crs": self._crs_name}
        return head | {"attributes": self.attributes, "notes": self.notes}

    def save(self, *, overwrite: bool = False) -> Path:
        """Write the labels beside the data file, where users can edit them and later runs read them."""
        if (file := self.layer.file) is None:
            raise Refusal("no-file", "Labels are saved beside a file, and this is a frame in memory.")
        write_sidecar(path := sidecar_path(file.path, file.name), self.labels, overwrite=overwrite)
        return path

    def rows(self) -> list[tuple[str, str, str, str]]:
        """For each column its name, its type, how sure that is, and the evidence."""
        return [(label.name, _type(label), _sureness(label), "; ".join(label.evidence[:2])) for label in self.labels]

    @property
    def _heading(self) -> str:
        where = self._crs_name or ("no usable CRS" if self.layer.has_geometry else "no geometry")
        return f"{self.layer.name}: {len(self.layer):,} rows, {where}"

    def __repr__(self) -> str:
        # Names may hold line breaks.
        rows = [_HEADS, *([" ".join(cell.split()) for cell in row] for row in self.rows())]
        widths = [min(max(map(len, column)), 40) for column in list(zip(*rows, strict=True))[:3]]
        table = ["  ".join([*map(str.ljust, row, widths), row[3]]).rstrip() for row in rows]
        return "\n".join([self._heading, *self.notes, "", *table])

    def _repr_html_(self) -> str:
        """For Jupyter. The labels that are not settled are tinted."""
        rows = [
            f"<tr{'' if label.settled else _TINT}>{_cells('td', row)}</tr>"
            for label, row in zip(self.labels, self.rows(), strict=True)
        ]
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        table = f"<table><thead><tr>{_cells('th', _HEADS)}</tr></thead><tbody>{''.join(rows)}</tbody></table>"
        return f'<div class="tex2jax_ignore mathjax_ignore"><h4>{escape(self._heading)}</h4>{notes}{table}</div>'


def _cells(name: str, texts: Iterable[str]) -> str:
    return "".join(f'<{name} style="text-align: left">{escape(text)}</{name}>' for text in texts)


def _type(label: Label) -> str:
    text = as_declaration(label).replace("per ? ", "per ")
    base_is_guessed = label.kind is Kind.INTENSIVE and label.per and not label.per_settled
    return f"{text} (per {label.per}?)" if base_is_guessed else text


def _sureness(label: Label) -> str:
    if label.confidence == 1:
        return "given"
    return f"{min(label.confidence, 0.99):.0%}" + ("" if label.settled else " unsettled")


def describe(
    source: Source,
    beside: Sources = (),
    *,
    declare: Mapping[str, str] | Iterable[str] | None = None,
    key: str | Iterable[str] | None = None,
    decimal: str | Iterable[str] | None = None,
    model: str | os.PathLike[str] | None = None,
) -> Description:
    """Label the columns of a GeoDataFrame, a table or a file.

    Layers `beside` it add evidence: a table's boundaries, or a layer that it nests in and shares columns with.
    """
    if len(own := open_sources(source)) > 1:
        first = own[0].file.address if own[0].file else own[0].name
        cause = f"{source} holds {len(own)} layers: {listed(layer.name for layer in own)}."
        raise Refusal("several-layers", cause, [f"Name one, such as: {first}"])
    others = open_sources(beside) if not isinstance(beside, list | tuple) or beside else []
    for other in others:
        other.name += "_beside" * (other.name == own[0].name)
    marks = [decimal] if isinstance(decimal, str) else decimal or ()
    assume_decimal({layer.name: layer for layer in [*own, *others]}, marks)
    catalog = Catalog([*own, *others], Atlas(), key=key, model=Path(model) if model else None)
    catalog.declare(split_specs(declare))
    return Description(own[0], [catalog.label(Column(own[0].name, name)) for name in own[0].columns])
