"""How well a class describes its regions, and what that does to a profile (Slingsby, Tate and Fisher, 2014)."""

from __future__ import annotations

from typing import Annotated

import numpy as np
from pydantic import Field

from ...catalog.labels import Kind
from ...catalog.refusal import Refusal
from .class_space import ClassSpace, Scale, classes_or_distances
from .colours import class_colours
from .declaring import statistic
from .parameters import Amount, Probability, RateOrClasses, Seed
from .study import Study, series

Fuzziness = Annotated[float, Field(gt=1, le=100)]
DEFAULT_SCALE: Scale = "possibilistic"
DEFAULT_M = 2.0
_MOST_DRAWS = 2_000_000_000


def people_of(at: Study, of: np.ndarray | None) -> np.ndarray:
    """The population or, where none is named, 1 for each region."""
    if of is not None and ((of < 0).any() or not of.any()):
        raise Refusal("meaningless", f"{at.name('of')} is negative in places or 0 everywhere, so it is no population.")
    return np.ones(len(at)) if of is None else of


def _space(at: Study, inputs: tuple[np.ndarray, ...], of: np.ndarray | None = None) -> ClassSpace:
    people_of(at, of)  # refuses an amount that is no population
    space = ClassSpace.of(at, inputs)
    at.findings.colours = class_colours(space.names)
    if strays := int((space.distances.min(axis=1) < space.to_own * (1 - 1e-9)).sum()):
        at.note(f"In {strays:,} of the regions, the centre of another class is nearer than that of their own.")
    return space


@statistic("distances", formula="‖z − mean z of the class‖", prepare=classes_or_distances, moves_by="of")
def distances(at: Study, *inputs: RateOrClasses, of: Amount | None = None) -> np.ndarray:
    """The distance to a region's own class, in standard deviations, and to every class as `<name>_<class>`."""
    space = _space(at, inputs, of)
    at.columns |= zip(space.names, space.distances.T, strict=True)
    return space.to_own


@statistic("typicality", formula="1 − d(own) / d(next)", extent="both", prepare=classes_or_distances, moves_by="of")
def typicality(at: Study, *inputs: RateOrClasses, of: Amount | None = None) -> np.ndarray:
    """How well its class describes a region: 1 at the class's centre, and 0 where another class is as near."""
    space, people = _space(at, inputs, of), people_of(at, of)
    at.columns |= {"class": space.named(space.own), "next": space.named(space.rival)}
    rows = []
    for code, name in enumerate(space.names):
        if (weights := people * (space.own == code)).any():
            rival = space.names[np.bincount(space.rival, weights).argmax()]
            rows.append([name, (space.own == code).sum(), np.average(space.typicality, weights=weights), rival])
    over = "regions" if of is None else at.name("of")
    at.table(f"Typicality, as a mean over {over}", ["class", "regions", "typicality", "most often next"], rows)
    at.summary = np.average(space.typicality, weights=people), {row[0]: row[2] for row in rows}
    return space.typicality


@statistic(
    "memberships",
    formula="1 / (1 + (d² / η)^(1 / (m − 1))), or as `scale` says",
    gives=Kind.NOMINAL,
    extent="both",
    prepare=classes_or_distances,
    moves_by="of",
)
def memberships(
    at: Study, *inputs: RateOrClasses, of: Amount | None = None, scale: Scale = DEFAULT_SCALE, m: Fuzziness = DEFAULT_M
) -> np.ndarray:
    """The class with the highest membership, and the membership of every class as `<name>_<class>`."""
    space = _space(at, inputs, of)
    grades = space.memberships(scale, m)
    at.columns |= zip(space.names, grades.T, strict=True)
    means = np.average(grades, axis=0, weights=people_of(at, of))
    at.summary = space.names[means.argmax()], dict(zip(space.names, means, strict=True))
    return space.named(space.chances(scale, m).argmax(axis=1))


def _drawn(bounds: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A class for each region. `bounds` has the running sums of the chances, with a row for each class."""
    return (bounds[:-1] <= random.random(bounds.shape[1])).sum(axis=0)


@statistic("simulated", formula="P(class) ∝ membership", gives=Kind.NOMINAL, prepare=classes_or_distances)
def simulated(
    at: Study, *inputs: RateOrClasses, scale: Scale = DEFAULT_SCALE, m: Fuzziness = DEFAULT_M, seed: Seed = 0
) -> np.ndarray:
    """One of the maps that the memberships allow: each region draws its class by lot."""
    space = _space(at, inputs)
    return space.named(drawn_map(space, scale, m, seed))


def drawn_map(space: ClassSpace, scale: Scale, m: float, seed: int) -> np.ndarray:
    return _drawn(space.chances(scale, m).T.cumsum(axis=0), np.random.default_rng(seed))


@statistic(
    "profile",
    formula="Σ people by class, where P(class) ∝ membership",
    gives=Kind.NOMINAL,
    extent="map-wide",
    assumes=["a class that each region draws for all its people at once, independently of other regions"],
    prepare=classes_or_distances,
)
def profile(
    at: Study,
    *inputs: RateOrClasses,
    of: Amount,
    scale: Scale = DEFAULT_SCALE,
    m: Fuzziness = DEFAULT_M,
    runs: Annotated[int, Field(ge=20, le=100_000)] = 1000,
    level: Probability = 0.9,
    seed: Seed = 0,
) -> str:
    """The population of each class over many simulated maps, beside the crisp one. The answer is the largest class."""
    space, random = _space(at, inputs, of), np.random.default_rng(seed)
    if runs * space.distances.size > _MOST_DRAWS:
        cause = f"{runs:,} runs are too many for {len(at):,} regions and {len(space.names)} classes."
        raise Refusal("too-large", cause, [f"Ask for runs={_MOST_DRAWS // space.distances.size} or fewer."])
    bounds, count = np.ascontiguousarray(space.chances(scale, m).T).cumsum(axis=0), len(space.names)
    totals = np.array([np.bincount(_drawn(bounds, random), of, count) for _ in range(runs)])
    crisp = np.bincount(space.own, of, count)
    low, median, high = spread = np.quantile(totals, [(1 - level) / 2, 0.5, (1 + level) / 2], axis=0)
    for name, *figures in zip(space.names, median, low, high, crisp, strict=True):
        at.columns |= zip((name, f"{name}_low", f"{name}_high", f"{name}_crisp"), figures, strict=True)
    largest, interval = np.bincount(totals.argmax(axis=1), minlength=count) / runs, f"{100 * level:g}% interval"
    title = f"{at.name('of')} by class"
    at.table(
        f"{title}: crisp, and over {runs:,} runs with a {interval} ({in_words(scale, m)})",
        ["class", "crisp", "median", "low", "high", "share of runs as largest"],
        zip(space.names, crisp, median, low, high, largest, strict=True),
    )
    simulation = {"label": f"simulated: median and {interval}", "x": space.names, "y": spread.T.tolist(), "as": "spans"}
    at.figure(
        title, "class", at.name("of"), series("crisp", space.names, crisp, "bars") | {"colour": "#c5cad0"}, simulation
    )
    return space.names[median.argmax()]


def in_words(scale: Scale, m: float) -> str:
    return f"{scale} memberships" + (f", m = {m:g}" if scale in ("possibilistic", "fuzzy") else "")
