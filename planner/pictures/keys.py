"""The key of a map: which colour or size stands for which value. Figures and the report both draw from it."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import shapely

from ...catalog.refusal import optional
from ...operations.statistics.colours import MUTED
from .breaks import SCHEMES, breaks
from .projection import Projected
from .words import number_text, number_texts

DEFAULT_CLASSES = 6
SHADES = (0, 0.2, 0.4, 0.6, 1)
NO_VALUE = "No value"
GAIN, LOSS = "#2171b5", "#d95f02"
_RAMPS = (
    ("#adedff", "#65b3c9", "#338ba2", "#006276"),
    ("#f5df4d", "#c9b306", "#938200", "#635700"),
    ("#fbb9c5", "#d98e9c", "#b16675", "#813f4e"),
    ("#cdefb8", "#a0c787", "#7ba162", "#55753f"),
    ("#cbc3ff", "#a998fb", "#8168db", "#5b39b1"),
    ("#a5f2d9", "#5cc9a8", "#14a07d", "#006b4d"),
    ("#ffc2ea", "#ee85c6", "#c74697", "#8f1560"),
    ("#e0dfd7", "#b4b3a6", "#858475", "#555446"),
    ("#f0cbff", "#d78ff5", "#b350da", "#8319a8"),
)
"""For each colour of `MUTED`, a shade for each band between the `SHADES`."""
MOST_RAMPS, SAFE_RAMPS = len(_RAMPS), 5
"""The first five were chosen so that no shade looks like one of another ramp under any kind of dichromacy."""
_REST = "#bbbbbb"


@dataclass(frozen=True, eq=False)
class Ranges:
    """Class `i` holds the values from `edges[i]` up to, but without, `edges[i + 1]`. The last holds its top too."""

    edges: np.ndarray
    colours: list[str]
    scheme: str

    def classes_of(self, values: np.ndarray) -> np.ndarray:
        """The class of each value, and -1 for none."""
        values = denoised(values)
        return np.where(np.isnan(values), -1, np.searchsorted(self.edges[1:-1], values, side="right"))


@dataclass(frozen=True, eq=False)
class Swatches:
    labels: list[str]
    colours: list[str]
    places: Mapping[Any, int]

    def classes_of(self, values: np.ndarray) -> np.ndarray:
        return np.array([-1 if pd.isna(value) else self.places[value] for value in values], dtype=int)


@dataclass(frozen=True, eq=False)
class Shades(Swatches):
    """A run of swatches for each class, from light to dark, with one for each band between the `SHADES`."""

    ramps: Mapping[str, Sequence[str]]


@dataclass(frozen=True, eq=False)
class Circles:
    smallest: float
    largest: float
    radius: float
    """That of the largest, in the units of the map."""
    signed: bool

    def radii(self, values: np.ndarray) -> np.ndarray:
        return self.radius * np.sqrt(np.abs(denoised(values)) / self.largest)

    @property
    def samples(self) -> np.ndarray:
        """Round amounts for the legend, rising. Counts get no fraction."""
        if self.smallest == self.largest:
            return np.array([self.largest])
        power = np.floor(np.log10(self.largest))
        rounds = np.outer(10 ** np.arange(power - 2, power + 1), [1, 2, 5]).ravel()
        rounds = rounds[(rounds >= float(self.smallest >= 1)) & (rounds <= self.largest * (1 + 1e-9))]
        return rounds[::-2][:3][::-1]


Key = Ranges | Swatches | Circles


def denoised(values: np.ndarray) -> np.ndarray:
    """Numbers without the rounding noise that would part equal values. What is not finite is NaN."""
    numbers = pd.Series(values).to_numpy(dtype=float, na_value=np.nan)
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    numbers[np.abs(numbers) < 1e-14 * np.nanmax(np.abs(numbers), initial=0)] = 0
    return np.char.mod("%.12g", numbers).astype(float)


def ranges(values: np.ndarray, classes: int | Sequence[float] = DEFAULT_CLASSES, scheme: str | None = None) -> Key:
    """`classes` is their number, or the breaks between them. Values of both signs get a diverging ramp about 0."""
    known = denoised(values)
    known = known[~np.isnan(known)]
    if not len(known):
        return Swatches([], [], {})
    low, high = known.min(), known.max()
    if isinstance(classes, int):
        inner, used = breaks(known, classes, scheme)
        if used != "equal" and (known % 1 == 0).all():  # Whole numbers fall in the same classes with whole breaks.
            inner = np.unique(np.ceil(inner))
    else:
        inner, used = np.unique(np.array(classes, float)), ""
    edges = np.concatenate([[min([low, *inner])], inner, [max([high, *inner])]])
    if low < 0 < high and 0 in inner:
        below, above = int((inner <= 0).sum()), int((inner >= 0).sum())
        depth = np.linspace(0.1, 0.43, max(below, above, 2))
        colours = _ramp("BrBG", np.concatenate([0.5 - depth[:below][::-1], 0.5 + depth[:above]]))
    elif low < 0 and high <= 0:
        colours = sequence(len(inner) + 1, "YlOrBr")[::-1]
    else:
        colours = sequence(len(inner) + 1)
    return Ranges(edges, colours, SCHEMES.get(used, "") if len(inner) else "")


def values_or_ranges(values: np.ndarray, classes: int) -> Key:
    """Values that repeat, and are no more than the classes, each get a swatch: a range would claim those between."""
    key, known = ranges(values, classes), denoised(values)
    distinct = np.unique(known[~np.isnan(known)])
    if not (isinstance(key, Ranges) and 1 < len(distinct) <= min(classes, np.isfinite(known).sum() / 2)):
        return key
    colours = [key.colours[at] for at in np.unique(key.classes_of(distinct))]
    places = dict(zip(values, np.where(np.isnan(known), -1, np.searchsorted(distinct, known)), strict=True))
    return Swatches(
        number_texts(distinct), colours if len(colours) == len(distinct) else sequence(len(distinct)), places
    )


def worded(values: np.ndarray, legend: Mapping[str, str], *, ranked: bool) -> Key:
    """The key of codes, with the words that `legend` has for each."""
    if ranked:
        places = {float(code): at for at, code in enumerate(legend)}
        return Swatches(list(legend.values()), sequence(len(legend)), places)
    key = swatches(values)
    return replace(key, labels=[legend.get(each, each) for each in key.labels]) if isinstance(key, Swatches) else key


def swatches(values: np.ndarray, *, ranked: bool = False, fixed: Mapping[str, str] | None = None) -> Key:
    """A colour for each class; the rarest share one if there are too many. Ranks that are numbers get a ramp."""
    counts = pd.Series(values).dropna().infer_objects().value_counts()
    numeric = pd.api.types.is_numeric_dtype(counts.index) and not pd.api.types.is_bool_dtype(counts.index)
    names = {value: f"{value:.15g}" if numeric else str(value) for value in counts.index}
    if fixed and set(names.values()) <= set(fixed):
        return Swatches(list(fixed), list(fixed.values()), {key: list(fixed).index(names[key]) for key in names})
    if ranked and numeric and len(names) > len(MUTED) + 1:
        return ranges(values)
    room = len(names) if ranked and numeric else len(MUTED)
    shown = sorted(list(names)[:room], key=float if numeric else str)
    labels = [names[value] for value in shown]
    colours = sequence(len(shown)) if ranked and numeric else list(MUTED[: len(shown)])
    if rest := list(names)[room:]:
        labels, colours = [*labels, f"{len(rest):,} others" if rest[1:] else names[rest[0]]], [*colours, _REST]
    return Swatches(labels, colours, dict.fromkeys(rest, room) | {value: at for at, value in enumerate(shown)})


def shades(classes: np.ndarray, typicality: np.ndarray, names: Sequence[str]) -> tuple[np.ndarray, Shades]:
    """A hue for each class and a lightness for its typicality: the texts that stand for both, and their key."""
    bands = list(pairwise(SHADES))
    labels = [f"{name}, {low:g} to {high:g}" for name in names for low, high in bands]
    texts, places = np.full(len(classes), None), {}
    for row in np.flatnonzero(~pd.isna(classes)):
        texts[row] = text = f"{classes[row]}, {typicality[row]:.2f}"
        places[text] = names.index(classes[row]) * len(bands) + bisect(SHADES[1:-1], round(typicality[row], 2))
    ramps = dict(zip(names, _RAMPS, strict=False))
    return texts, Shades(labels, [colour for ramp in ramps.values() for colour in ramp], places, ramps)


def circles(layers: Sequence[tuple[np.ndarray, Projected]], frame: np.ndarray) -> Circles:
    """One scale for all these layers, on which no circle is huge and together they cover a fifth of the ground."""
    amounts = [np.nan_to_num(denoised(values)) for values, _ in layers]
    sizes = np.abs(np.concatenate(amounts))
    smallest, largest = (sizes[sizes > 0].min(), sizes.max()) if sizes.any() else (1.0, 1.0)
    width, height = frame[2:] - frame[:2]
    ground = max(np.nansum(shapely.area(projected.shapes)) for _, projected in layers) or width * height / 2
    units = max(1, *(np.abs(each).sum() / largest for each in amounts))
    radius = min(np.sqrt(ground / 5 / np.pi / units), 0.055 * max(width, height))
    return Circles(smallest, largest, radius, any((each < 0).any() for each in amounts))


def edge_texts(key: Ranges) -> list[str]:
    """Breaks are printed in full, and the least and greatest value rounded."""
    ends, inner = number_texts(key.edges), key.edges[1:-1]
    whole = [
        text if float(f"{edge:.3g}") == edge else number_text(edge, 12)
        for edge, text in zip(inner, ends[1:], strict=False)
    ]
    return [ends[0], *whole, ends[-1]]


def sequence(count: int, ramp: str = "YlGnBu") -> list[str]:
    """Colours from light to dark. ColorBrewer's ramps can be read with the common kinds of colour blindness."""
    return _ramp(ramp, np.linspace(0.1, 0.9, count) if count != 1 else np.array([0.45]))


def _ramp(name: str, places: np.ndarray) -> list[str]:
    matplotlib = optional("matplotlib", "maps")
    return [matplotlib.colors.to_hex(colour) for colour in matplotlib.colormaps[name](places)]
