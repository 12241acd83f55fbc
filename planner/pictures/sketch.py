"""A diagram as boxes and arrows, and its three spellings: SVG, Mermaid and DOT."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import tostring

from ...catalog.files import whole_file
from ...catalog.refusal import Refusal, listed
from .markup import printable

FORMATS = {".svg": "svg", ".mmd": "mermaid", ".mermaid": "mermaid", ".dot": "dot", ".gv": "dot"}
INK, FAINT, MARK = "#1f2933", "#6b7785", "#b4235a"

Point = tuple[float, float]


class Tone(NamedTuple):
    fill: str
    line: str


FINE, COARSE = Tone("#fde9d2", "#c9741a"), Tone("#dcebf9", "#2b6cb0")
PLAIN, QUIET, DOUBTED = Tone("#ffffff", INK), Tone("#f3f5f7", "#aab3bd"), Tone("#fff6d9", "#b7860b")


@dataclass(frozen=True, eq=False)
class Box:
    lines: tuple[str, ...]
    """The first is its heading."""
    tone: Tone
    place: Point | None = None
    """Its centre. Boxes without one are laid out in layers."""


@dataclass(frozen=True, eq=False)
class Arrow:
    start: Box
    end: Box
    label: str = ""
    marked: bool = False


@dataclass(frozen=True, repr=False)
class Sketch:
    title: str
    boxes: list[Box]
    arrows: list[Arrow]
    caption: list[str] = field(default_factory=list)

    def svg(self) -> str:
        from .svg import drawn

        return tostring(drawn(self), encoding="unicode") + "\n"

    def mermaid(self) -> str:
        names = self._names()
        lines = ["flowchart TB"]
        for box, name in names.items():
            lines.append(f'{name}["{"<br/>".join(map(_for_mermaid, box.lines))}"]')
            lines.append(f"style {name} fill:{box.tone.fill},stroke:{box.tone.line},color:{INK}")
        for number, arrow in enumerate(self.arrows):
            label = f'|"{_for_mermaid(arrow.label)}"|' if arrow.label else ""
            lines.append(f"{names[arrow.start]} -->{label} {names[arrow.end]}")
            lines += [f"linkStyle {number} stroke:{MARK},stroke-width:3px"] if arrow.marked else []
        return "\n    ".join(lines) + "\n"

    def dot(self) -> str:
        names = self._names()
        lines = [
            "digraph tensity {",
            f"graph [fontname=Helvetica, fontsize=11, label={_for_dot(*self.caption)}];",
            'node [fontname=Helvetica, fontsize=11, shape=box, style="rounded,filled"];',
            f'edge [fontname=Helvetica, fontsize=10, color="{FAINT}"];',
        ]
        for box, name in names.items():
            lines.append(
                f'{name} [label={_for_dot(*box.lines)}, fillcolor="{box.tone.fill}", color="{box.tone.line}"];'
            )
        for arrow in self.arrows:
            mark = f', color="{MARK}", fontcolor="{MARK}", penwidth=2.2' if arrow.marked else ""
            lines.append(f"{names[arrow.start]} -> {names[arrow.end]} [label={_for_dot(arrow.label)}{mark}];")
        return "\n    ".join(lines) + "\n}\n"

    def text(self, to: str) -> str:
        spellings = {"svg": self.svg, "mermaid": self.mermaid, "dot": self.dot}
        if to not in spellings:
            raise Refusal("unknown-format", f"A diagram cannot be written as {to}.", [f"Use {listed(spellings)}."])
        return spellings[to]()

    def save(self, path: str | os.PathLike[str], *, to: str | None = None, overwrite: bool = False) -> None:
        """The extension picks the format, unless `to` names it."""
        if not (to := to or FORMATS.get(Path(path).suffix.lower())):
            cause = f"The extension of {path} names no format of diagram."
            raise Refusal("unknown-format", cause, [f"End it in one of {listed(FORMATS)}."])
        with whole_file(Path(path), overwrite) as scratch:
            scratch.write_text(self.text(to), encoding="utf-8")

    def _names(self) -> dict[Box, str]:
        return {box: f"n{number}" for number, box in enumerate(self.boxes)}

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return self.mermaid()


def _for_mermaid(text: str) -> str:
    """Mermaid reads HTML, Markdown and TeX in labels, so every ASCII sign that they use becomes an entity code."""
    return re.sub(r"[!-'*+:-@\[-`{-~]|(?<=\d)[.)](?= )|^-", lambda found: f"#{ord(found[0])};", printable(text))


def _for_dot(*lines: str) -> str:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(printable(line).translate(escapes) for line in lines) + '"'
