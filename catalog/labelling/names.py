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
_HEADS = ("capita", "capite", "kopf")
_SPREAD_OUT = ("population", "households", "dwellings", "population_density")
_ESTIMATE_WORDS = {"e", "est", "estimate"}


@dataclass(frozen=True)
class Per:
    """A phrase such as "per 1,000 inhabitants". It is `plain` unless further words narrow or adjust the base."""

    base: str | None
    scale: float | None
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

    @property
    def variable(self) -> tuple[str, ...]:
        """The words without their numbers, which are mostly years."""
        return tuple(word for word in self.words if not word.isdigit())

    @property
    def is_density(self) -> bool:
        return "density" in self.cues or (self.per is not None and self.per.base == "area")


@lru_cache(maxsize=4096)
def read_name(name: str, description: str = "") -> Reading:
    words, described = words_of(name), words_of(description)
    texts = {"name": words, "description": described}
    things = tuple(dict.fromkeys(key for text in texts.values() for key, _, _ in word_list("things").find(text)))
    per = _conventional_base(name) or _per(words) or _per(described) or _implied(words) or _implied(described)
    found: dict[str, str] = {}
    for source, text in texts.items():
        for cue, phrase in _cues(text):
            found.setdefault(cue, f'"{phrase}" in its {source} suggests {vocabulary()["cues"][cue]["says"]}')
    coded = _convention(name)
    cues = coded or _prevailing(found)
    return Reading(
        words=words,
        cues=cues,
        things=things,
        total_of=_total_of(described or words) or ("counted" if "count" in coded else None),
        years=frozenset(word for word in words + described if _YEAR.fullmatch(word)),
        per=per,
        unit=None if per or "percent" in cues else _unit(words + described, counts="countable" in found),
    )


def _cues(words: tuple[str, ...]) -> Iterable[tuple[str, str]]:
    for cue, start, stop in word_list("cues").find(words):
        if len(words) <= _SHORT_NAME or not vocabulary()["cues"][cue].get("short"):
            yield cue, " ".join(words[start:stop])
    for _, start, stop in word_list("things").find(words):
        yield "countable", " ".join(words[start:stop])
    if _per(words):
        signs = (words[start] for key, start, _ in word_list("grammar").find(words) if key == "per")
        yield "per", next(signs, " ".join(words))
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
    rest = _without_filler(words)
    if not rest:  # "total" and no more
        return "counted" if "total" in words else None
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
                # A yield per hectare or a price per m² is relative to the fields or floors, not to the whole region.
                regional = unit in ("km²", "mi²") or _total_of(words[: stop - 1]) in _SPREAD_OUT
                plain = not adjusted and regional and not _without_filler(rest[end:])
                return Per("area", scale * vocabulary()["areas"][unit]["size"], plain)
        for thing, start, _ in word_list("things").find(rest):
            if start == 0:
                whole = _total_of(rest) == thing or rest[0] in _HEADS  # "per capita income" narrows nothing
                return Per(thing, scale, whole and not adjusted)
        if scale > 1 and words[stop - 1] != "/":
            return Per(None, scale, plain=False)
    for unit, start, end in word_list("areas").find(words):
        spread_out = unit != "m²" and _total_of(words[:start]) in _SPREAD_OUT
        if end == len(words) and (spread_out or _is_measure(words[:start])):  # `pop_km2`, `price_m2`
            return Per("area", vocabulary()["areas"][unit]["size"], plain=spread_out)
    return None


def _implied(words: tuple[str, ...]) -> Per | None:
    """A base stated without "per": `gdppc`, `household size`, or a name that ends in "% of total population"."""
    if any(key == "adjusted" for key, _, _ in word_list("grammar").find(words)):
        return None
    for thing, start, stop in word_list("implied").find(words):
        rest = _without_filler(words[:start] + words[stop:])
        only_mean = all(any(cue == "mean" for cue, _ in _cues((word,))) for word in rest)
        scale = None if any(word.isdigit() for word in rest) else 1.0  # as in `cases_percap_100k`
        return Per(thing, scale, plain=thing == "population" or only_mean)  # "renter household size" is narrower
    for cue, start, stop in word_list("cues").find(words):
        is_share_of = cue in ("percent", "share") and start > 0 and words[stop : stop + 1] == ("of",)
        if is_share_of and (thing := _total_of(words[stop:])) in vocabulary()["things"]:
            return Per(thing, None, plain=True)
    return None


def _is_measure(words: tuple[str, ...]) -> bool:
    """Whether the words end in a price or a unit."""
    last = words[-1:]
    return any(word_list("units").find(last)) or any(cue == "money" for cue, _, _ in word_list("cues").find(last))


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


def _unit(words: tuple[str, ...], *, counts: bool) -> str | None:
    """The one unit named, unless a multiplier may apply or it belongs to a limit, as in "within 5 km".

    Where the name `counts` something, a short unit is more likely a class: `pop_eur`, `pupils_kg`, `men_m2`.
    """
    found = [match for section in ("areas", "units") for match in word_list(section).find(words)]
    inside = {at for _, start, stop in found for at in range(start, stop)}
    rest = tuple(word for at, word in enumerate(words) if at not in inside)
    if len({unit for unit, _, _ in found}) != 1 or any(word_list("multiples").find(rest)):
        return None
    unit, start, stop = found[0]
    before = words[start - 1] if start else ""
    limit = before.isdigit() and not _YEAR.fullmatch(before) and words[max(start - 2, 0)] != "co"
    qualified = any(key in ("per", "multiplier") for key, _, _ in word_list("grammar").find(rest))
    ambiguous = len("".join(words[start:stop])) <= 3 and not unit.endswith("Wh") and (counts or not rest)
    return None if limit or qualified or ambiguous else unit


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
