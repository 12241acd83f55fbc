"""The `--declare` language: `pct=intensive per 100 pop`, `b.pop=same as a.pop`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .labels import Kind, Label
from .quantities import quoted
from .refusal import Refusal, suggestion
from .units import km2_in

EXAMPLES = "Write, for example: pop=extensive, kwh=extensive in kWh, pct=intensive per 100 pop, b.pop=same as a.pop"
MOST_CHARACTERS = 1000

_SPEC = re.compile(r"((?:`[^`]*`|[^=`])+)=(.*)", re.DOTALL)
_WORD = re.compile(r"(?:`[^`]*`|[^\s`])+")
_SCALE = re.compile(r"\d{1,3}([,_]\d{3})+|\d+(\.\d+)?(e[-+]?\d{1,2})?", re.IGNORECASE)


@dataclass(frozen=True)
class SameAs:
    """The declared column measures the same thing as `other`."""

    other: str


def split_specs(specs: Mapping[str, str] | Iterable[str] | str | None) -> dict[str, str]:
    """Declarations as a mapping from column to text, however they were given."""
    if isinstance(specs, Mapping):
        return {str(name): str(text) for name, text in specs.items()}
    split: dict[str, str] = {}
    for spec in [specs] if isinstance(specs, str) else specs or ():
        if not (found := _SPEC.fullmatch(_short_enough(str(spec)))):
            raise Refusal("bad-declaration", f"The declaration {spec!r} is not of the form COLUMN=KIND.", [EXAMPLES])
        name, text = found[1].strip(), found[2].strip()
        if split.setdefault(name, text) != text:
            raise Refusal(
                "bad-declaration", f"{name} is declared twice: as {split[name]} and as {text}.", ["Drop one."]
            )
    return split


def _short_enough(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise Refusal("too-large", f"A declaration may have {MOST_CHARACTERS:,} characters, not {len(text):,}.")
    return text


def per_number(text: str) -> float:
    """The number after `per`. Half the world would read 1.000 as a thousand, so that spelling is refused."""
    if re.fullmatch(r"[1-9]\d{0,2}(\.000)+", text):
        cause = f"In `per {text}`, the point may be a decimal mark or may group thousands."
        raise Refusal("ambiguous-number", cause, [f"Write: per {text.replace('.', '')}"])
    return float(text.replace(",", ""))


def parse_declaration(name: str, text: str) -> Label | SameAs:
    """What `name=text` says."""

    def refuse(cause: str, fix: str = EXAMPLES) -> Refusal:
        return Refusal("bad-declaration", f"In the declaration of {name}, {cause}.", [fix])

    if _short_enough(text).count("`") % 2:
        raise refuse("a backtick is not closed")
    words = _WORD.findall(text)
    match [word.lower() for word in words[:2]]:
        case ["same", "as"] if words[2:]:
            return SameAs(" ".join(words[2:]))
        case ["margin", "of"] if words[2:]:
            return Label(name, Kind.OTHER, margin_of=" ".join(words[2:]), evidence=("declared",))
        case [first, *_] if first in list(Kind):
            kind = Kind(first)
        case _:
            raise refuse(f"{text!r} is not a kind", suggestion(words[0] if words else "", list(Kind)))

    clauses: dict[str, list[str]] = {}
    for word in words[1:]:
        if word.lower() in ("per", "in") and word.lower() not in clauses:
            clauses[word.lower()] = []
        elif clauses:
            clauses[next(reversed(clauses))].append(word)
        else:
            raise refuse(f"`per BASE` or `in UNIT` is expected where {word!r} stands")
    if not all(clauses.values()):
        raise refuse("`per` needs a base after it, and `in` a unit")
    if "per" in clauses and kind is not Kind.INTENSIVE:
        raise refuse("only an intensive column has a base", f"--declare '{name}=intensive per {clauses['per'][-1]}'")

    per, scale = _base(clauses["per"]) if "per" in clauses else (None, None)
    if scale == 0:
        raise refuse("a rate cannot be per 0 of anything")
    unit = unquoted(" ".join(clauses["in"])) if "in" in clauses else None
    dense = per == "area" and clauses["per"][-1] != "area"
    return Label(name, kind, per, scale, unit, per_settled=per is not None, evidence=("declared",), is_density=dense)


def _base(words: list[str]) -> tuple[str, float | None]:
    """`per ? pop` names the base and leaves the scale open."""
    scale: float | None = 1.0
    if words[1:] and (words[0] == "?" or _SCALE.fullmatch(words[0])):
        scale, words = None if words[0] == "?" else per_number(words[0]), words[1:]
    per = " ".join(words)
    if area := km2_in(per):
        return "area", scale and scale * area
    return per, scale


def unquoted(name: str) -> str:
    return name[1:-1].replace("``", "`") if re.fullmatch(r"`([^`]|``)*`", name) else name


def as_declaration(label: Label) -> str:
    """The text that declares what is settled of a label."""
    if label.margin_of:
        return f"margin of {_name(label.margin_of)}"
    words = [str(label.kind)]
    if label.per and label.per_settled:
        scale = ["?"] if label.scale is None else [] if label.scale == 1 else [f"{label.scale:.12g}"]
        words += ["per", *scale, "km2" if label.is_density else _name(label.per)]
    return " ".join([*words, "in", _name(label.unit)] if label.unit else words)


def _name(text: str) -> str:
    return text if _WORD.fullmatch(text) and text not in ("per", "in") else quoted(text)
