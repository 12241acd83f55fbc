"""What a column's name and description say about it. All of it is evidence; none of it is a verdict."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from .vocabulary import vocabulary, word_list, words_of

_SHORT_NAME = 4
_YEAR = re.compile(r"(19|20)\d\d")
_MARGIN_WORDS = {"moe", "se", "error", "err", "stderr", "margin", "of", "mp"}
_ESTIMATE_WORDS = {"e", "est", "estimate"}


@dataclass(frozen=True)
class Per:
    """A phrase such as "per 1,000 inhabitants". It is `plain` unless further words narrow or adjust the base."""

    base: str | None
    scale: float
    plain: bool


@dataclass(frozen=True)
class Reading:
    """A name, read. `cues` maps each cue to a sentence; `total_of` is set where the name is a thing and no more."""

    words: tuple[str, ...] = ()
    cues: dict[str, str] = field(default_factory=dict)
    things: tuple[str, ...] = ()
    total_of: str | None = None
    years: frozenset[str] = frozenset()
    per: Per | None = None
    unit: str | None = None


@lru_cache(maxsize=4096)
def read_name(name: str, description: str = "") -> Reading:
    words, described = words_of(name), words_of(description)
    texts = {"name": words, "description": described}
    things = tuple(dict.fromkeys(key for text in texts.values() for key, _, _ in word_list("things").find(text)))
    per = _conventional_base(name) or _per(words) or _per(described)
    found: dict[str, str] = {}
    for source, text in texts.items():
        for cue, phrase in _cues(text):
            found.setdefault(cue, f'"{phrase}" in its {source} suggests {vocabulary()["cues"][cue]["says"]}')
    cues = _convention(name) or _prevailing(found)
    return Reading(
        words=words,
        cues=cues,
        things=things,
        total_of=_total_of(described or words),
        years=frozenset(word for word in words + described if _YEAR.fullmatch(word)),
        per=per,
        unit="%" if "percent" in cues else None if per else _unit(words) or _unit(described),
    )


def _cues(words: tuple[str, ...]) -> Iterable[tuple[str, str]]:
    for cue, start, stop in word_list("cues").find(words):
        if len(words) <= _SHORT_NAME or not vocabulary()["cues"][cue].get("short"):
            yield cue, " ".join(words[start:stop])
    for _, start, stop in word_list("things").find(words):
        yield "countable", " ".join(words[start:stop])
    if _per(words):
        yield "per", next(words[start] for key, start, _ in word_list("grammar").find(words) if key == "per")
    elif "per" in words[1:-1]:
        yield "per", "per"


def _prevailing(found: dict[str, str]) -> dict[str, str]:
    groups, cues = vocabulary()["groups"], vocabulary()["cues"]

    def outranked(cue: str) -> bool:
        return any(other in found for entry in cues[cue].get("yields_to", ()) for other in groups.get(entry, [entry]))

    return {cue: sentence for cue, sentence in found.items() if not outranked(cue)}


def _convention(name: str) -> dict[str, str]:
    for convention in vocabulary()["conventions"]:
        for pattern, cue in convention["cues"]:
            if re.fullmatch(pattern, name, re.IGNORECASE):
                says = vocabulary()["cues"][cue]["says"]
                return {cue: f"its name has the form of the {convention['publisher']} code for {says}"}
    return {}


def _conventional_base(name: str) -> Per | None:
    for convention in vocabulary()["conventions"]:
        for pattern, base, scale in convention.get("bases", ()):
            if re.fullmatch(pattern, name, re.IGNORECASE):
                return Per(base, float(scale), plain=True)
    return None


def _without_filler(words: tuple[str, ...]) -> tuple[str, ...]:
    filler = {start for key, start, _ in word_list("grammar").find(words) if key == "filler"}
    return tuple(word for at, word in enumerate(words) if at not in filler and not _YEAR.fullmatch(word))


def _total_of(words: tuple[str, ...]) -> str | None:
    rest = _without_filler(words) or words
    return next((key for key, start, stop in word_list("totals").find(rest) if stop - start == len(rest)), None)


def _per(words: tuple[str, ...]) -> Per | None:
    grammar = list(word_list("grammar").find(words))
    adjusted = any(key == "adjusted" for key, _, _ in grammar)
    for key, _, stop in grammar:
        if key != "per":
            continue
        scale, rest = _multiple(words[stop:])
        for unit, start, end in word_list("areas").find(rest):
            if start == 0:
                plain = not adjusted and unit != "m²" and not _without_filler(rest[end:])  # m² is mostly floor space
                return Per("area", scale * vocabulary()["areas"][unit]["size"], plain)
        for thing, start, _ in word_list("things").find(rest):
            if start == 0:
                return Per(thing, scale, not adjusted and _total_of(rest) == thing)
        if scale > 1 and words[stop - 1] != "/":
            return Per(None, scale, plain=False)
    return None


def _multiple(words: tuple[str, ...]) -> tuple[float, tuple[str, ...]]:
    """Split "100 k people" into 100,000 and "people"."""
    scale = 1.0
    if words and re.fullmatch("10{0,6}", words[0]):
        scale, words = float(words[0]), words[1:]
        if words[:1] == ("k",):
            scale, words = scale * 1000, words[1:]
    for multiple, _, _ in word_list("multiples").find(words[:1]):
        return scale * float(multiple), words[1:]
    return scale, words


def _unit(words: tuple[str, ...]) -> str | None:
    """A unit, unless there are several or a multiplier may apply to it."""
    units = {key for section in ("areas", "units") for key, _, _ in word_list(section).find(words)}
    multiplied = any(word_list("multiples").find(words)) or {"1000", "000", "k", "mio", "mln", "per", "/"} & set(words)
    return units.pop() if len(units) == 1 and not multiplied else None


def margins(readings: dict[str, Reading]) -> dict[str, str]:
    """The column that each margin of error belongs to, going by their names."""
    by_words = {reading.words: name for name, reading in readings.items()}
    pairs = {}
    for name, reading in readings.items():
        if estimate := next((by_words[words] for words in _estimates(reading.words) if words in by_words), None):
            pairs[name] = estimate
    return pairs


def _estimates(words: tuple[str, ...]) -> Iterable[tuple[str, ...]]:
    """Names that a margin's estimate might have. A bare M needs an E beside it, since it also stands for men."""
    swaps = {"m": ["e"], "pm": ["pe"], "mp": ["ep"], **{word: sorted(_ESTIMATE_WORDS) for word in ("moe", "se", "err")}}
    for at, word in enumerate(words):
        for swap in swaps.get(word, ()) if len(words) > 1 else ():
            yield (*words[:at], swap, *words[at + 1 :])
    if {"moe", "error", "err", "stderr"} & set(words) or words[-1:] == ("se",):
        bare = tuple(word for word in words if word not in _MARGIN_WORDS)
        if bare:
            yield from [bare, *((*bare, word) for word in sorted(_ESTIMATE_WORDS))]
    if words and words[-1].endswith("moe") and words[-1] != "moe":
        yield (*words[:-1], words[-1].removesuffix("moe"))
