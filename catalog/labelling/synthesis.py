"""More training examples from labelled layers: the same columns as other publishers might have presented them.

Real layers are mostly large, wide and well named. These variants teach the model what to believe where names are
codes or mislead, where rows or partners are few, and about kinds that real layers seldom hold.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ..labels import Kind
from .examples import Example
from .sample import floats, is_number
from .vocabulary import vocabulary

_MISLEADING = 0.015


def variants(example: Example, random: np.random.Generator) -> Iterator[Example]:
    if len(example.table) < 2:
        return
    example = _rows(example, 400, random)
    derived = _derived(example, random)
    seldom_coded = (Kind.COORDINATE, Kind.ORDER_STATISTIC, Kind.OTHER)  # publishers mostly mark these in the name
    kinds = {name: kind for name, kind in example.kinds.items() if kind not in seldom_coded or random.random() < 0.4}
    yield coded(_columns(replace(example, kinds=kinds or example.kinds), 40, random))
    yield _columns(example, 6, random)
    yield _rows(_columns(example, 8, random), int(random.integers(2, 7)), random)
    yield _rows(_columns(example, 20, random), int(random.integers(7, 30)), random)
    if derived:
        yield derived
        yield coded(_columns(_derived(example, random, telling=True) or derived, 14, random))
        yield _columns(derived, 8, random)
        yield _rows(_columns(derived, 16, random), int(random.integers(2, 10)), random)


def _rows(example: Example, most: int, random: np.random.Generator) -> Example:
    rows = random.permutation(len(example.table))[:most]
    area = None if example.area is None else example.area[rows]
    return replace(example, table=example.table.iloc[rows], area=area)


def _columns(example: Example, most: int, random: np.random.Generator) -> Example:
    names = [name for name in example.table.columns if name in example.kinds]
    kept = [names[at] for at in sorted(random.permutation(len(names))[:most])]
    return replace(example, table=example.table[kept], kinds={name: example.kinds[name] for name in kept})


def _code(number: int) -> str:
    return "zq" + "".join("bcdfghjkvw"[int(digit)] for digit in f"{number:03}")


def coded(example: Example) -> Example:
    """Names that say nothing. Columns that only a name could tell from a rate stay, so that the doubt is learned."""
    codes = {name: _code(at) for at, name in enumerate(example.table.columns)}
    kinds = {codes[name]: kind for name, kind in example.kinds.items()}
    return replace(example, table=example.table.rename(columns=codes), kinds=kinds, descriptions={})


def misnamed(example: Example, share: float, random: np.random.Generator) -> Example:
    """A `share` of the columns mislead: amounts have swapped names with rates."""
    amounts, rates = (
        random.permutation([name for name, kind in example.kinds.items() if kind is side]).tolist()
        for side in (Kind.EXTENSIVE, Kind.INTENSIVE)
    )
    pairs = list(zip(amounts, rates, strict=False))[: random.binomial(len(amounts + rates), share / 2)]
    names = dict(pairs) | {rate: amount for amount, rate in pairs}
    kinds = {names.get(name, name): kind for name, kind in example.kinds.items()}
    return replace(example, table=example.table.rename(columns=names), kinds=kinds, descriptions={})


def _word(cue: str, random: np.random.Generator) -> str:
    """One of the cue's first, commonest spellings."""
    entries = vocabulary()["totals"].get(cue) or vocabulary()["cues"][cue]["words"]
    words = [word.strip("*") for word in entries.split() if not {"^", "$"} & set(word)]
    return words[random.integers(min(len(words), 12))]


def _derived(example: Example, random: np.random.Generator, *, telling: bool = False) -> Example | None:
    """New columns of every kind, computed from a layer's counts, or a made-up one, and named from the vocabulary.

    `telling` keeps only amounts and rates, as in a table that has nothing else.
    """
    counts = [
        values
        for name, kind in example.kinds.items()
        if kind is Kind.EXTENSIVE and is_number(example.table.loc[:, name])
        if ((values := floats(example.table.loc[:, name])) > 0).mean() > 0.8 and not np.nansum(values % 1)
    ]
    rows = len(example.table)
    if not counts and example.kinds:
        return None
    made_up = np.ceil(10 ** random.uniform(2.5, 5) * random.lognormal(0, 1, rows))
    size = max(counts, key=lambda values: float(np.nansum(values)), default=made_up)
    size = np.where(size > 0, np.minimum(size, 1e12), np.nan)
    if random.random() < 0.3:  # regions drawn to hold equal numbers, as constituencies and census tracts are
        size = np.round(10 ** random.uniform(3, 5.5) * random.lognormal(0, random.uniform(0.08, 0.3), rows))

    def level(typical: float, spread: float) -> np.ndarray:
        return typical * random.lognormal(0, spread, rows)

    def part() -> np.ndarray:
        chance = np.minimum(level(10 ** random.uniform(-2.5, -0.3), random.uniform(0.1, 0.8)), 0.98)
        return random.binomial(np.nan_to_num(size).astype(np.int64), chance) + 0 * size

    def rounded(values: np.ndarray) -> np.ndarray:
        return values.round(random.choice([0, 1, 1, 2, 2, 9]))

    def money() -> np.ndarray:
        return rounded(level(10 ** random.uniform(1.5, 5.3), random.uniform(0.1, 0.5)))

    def classes() -> np.ndarray:
        return random.integers(1, random.integers(4, 11), rows).astype(float)

    shown = part()
    wealth = level(10 ** random.uniform(2.5, 4.7), random.uniform(0.2, 0.7))  # over the years, in whole units
    area = level(10 ** random.uniform(-1, 2), 1) if example.area is None else np.maximum(example.area, 1e-9)
    codes = random.permutation(rows * random.choice([1, 30]))[:rows] + random.choice([1.0, 1e4])
    score = rounded(level(10 ** random.uniform(0.5, 2), 0.3))
    recipes: list[tuple[Kind, list[str], np.ndarray]] = [
        (Kind.EXTENSIVE, ["population"], size * random.choice([1, 1, 1, 1.0137])),
        (Kind.EXTENSIVE, ["countable"], shown),
        (Kind.EXTENSIVE, ["countable"], part()),
        (Kind.EXTENSIVE, ["count"], part()),
        (Kind.EXTENSIVE, ["countable"], size - shown if random.random() < 0.3 else part()),
        (Kind.EXTENSIVE, ["counted"], (part() * level(1, random.uniform(0, 1.2))).round()),
        (Kind.EXTENSIVE, ["topic"], part()),
        (Kind.INTENSIVE, ["topic"], (100 * part() / size).round(1)),
        (Kind.EXTENSIVE, ["count", "countable"], part() * level(1, 0.05)),
        (Kind.EXTENSIVE, ["amount"], rounded(size * level(10 ** random.uniform(-2, 4), 0.5))),
        (Kind.EXTENSIVE, ["count", "money"], rounded(size * money())),
        (Kind.EXTENSIVE, ["area"], rounded(area * 100)),
        (Kind.EXTENSIVE, ["amount"], rounded(area / np.nanmedian(area) * level(10 ** random.uniform(0, 3), 0.5))),
        (Kind.INTENSIVE, ["percent"], rounded(100 * shown / size)),
        (Kind.INTENSIVE, ["percent"], rounded(100 * part() / size)),
        (Kind.INTENSIVE, ["percent"], (100 * part() / size).round()),
        (Kind.INTENSIVE, ["share"], (part() / size).round(random.choice([2, 3, 9]))),
        (Kind.INTENSIVE, ["rate"], rounded(random.choice([100, 1e3, 1e5]) * part() / size)),
        (Kind.INTENSIVE, ["rate"], (part() / size).round(3)),
        (Kind.INTENSIVE, ["per"], money()),
        (Kind.INTENSIVE, ["mean"], money()),
        *((Kind.INTENSIVE, ["per", "amount"], (wealth * level(growth, 0.1)).round()) for growth in (1, 1.3, 1.6)),
        (Kind.INTENSIVE, ["density"], rounded(size / area)),
        (Kind.INTENSIVE, ["field"], rounded(level(10 ** random.uniform(0.5, 3), random.uniform(0.1, 0.8)))),
        (Kind.INTENSIVE if random.random() < 0.6 else Kind.ORDER_STATISTIC, ["money"], money()),
        (Kind.INTENSIVE if random.random() < 0.7 else Kind.OTHER, ["score"], score),
        (Kind.ORDER_STATISTIC, ["median"], money()),
        (Kind.ORDER_STATISTIC, ["median", "money"], level(10 ** random.uniform(3, 5.5), 0.2).round()),
        (Kind.ORDER_STATISTIC, ["median"], rounded(level(40, 0.15))),
        (Kind.ORDER_STATISTIC, ["extreme"], money()),
        (Kind.ORDINAL, ["rank"], random.permutation(rows) + 1.0 if random.random() < 0.5 else classes()),
        (Kind.ORDINAL, ["level"], classes()),
        (Kind.NOMINAL, ["category"], classes()),
        (Kind.NOMINAL, [], (random.random(rows) < random.uniform(0.1, 0.7)).astype(float)),
        (Kind.NOMINAL, ["category"], np.array(["forest", "urban", "water", "farmland"])[random.integers(0, 4, rows)]),
        (Kind.IDENTIFIER, ["identifier"], codes),
        (Kind.COORDINATE, ["coordinate"], random.uniform(-60, 60) + random.normal(0, 1, rows)),
        (Kind.OTHER, ["margin"], rounded(np.sqrt(size) * level(3, 0.3))),
        (Kind.OTHER, ["log"], np.log(money() + 1)),
        (Kind.OTHER, ["inequality"], level(0.4, 0.12).round(3)),
        (Kind.OTHER, ["date"], np.full(rows, float(random.integers(1990, 2030)))),
    ]  # fmt: skip
    columns, kinds = {}, {}
    for at, (kind, cues, values) in enumerate(recipes):
        if telling and (kind not in (Kind.EXTENSIVE, Kind.INTENSIVE) or cues in (["money"], ["mean"], ["per"])):
            continue
        if random.random() < _MISLEADING:
            cues = [str(random.choice(["count", "countable", "percent", "rate"]))]
        words = [_word(cue, random) for cue in cues]
        name = "_".join(words if cues in (["population"], ["counted"]) else [_code(at), *words])
        columns[name], kinds[name] = values, kind
    return replace(example, table=pd.DataFrame(columns), kinds=kinds, descriptions={})
