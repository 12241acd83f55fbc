"""t and F tests of two surfaces, or of one surface between the classes of another map."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from ....catalog.labels import Kind
from ....catalog.refusal import Refusal
from ...classes import text_of
from ..declaring import Given, statistic
from ..parameters import Classes, Rate
from ..study import Study, is_rounding
from ..terms import statistics_in
from .classes import coded, members_of, require_few
from .p_values import Outcome, tested
from .summaries import SUMMARY, box_plot, summary

_MOST_INDICATED = 8


def pearson(a: np.ndarray, b: np.ndarray) -> Outcome:
    r = float(np.clip(np.corrcoef(a, b)[0, 1], -1, 1))
    return Outcome(r, (len(a) - 2) * r**2 / max(1 - r**2, 1e-300), 1, len(a) - 2, (a - a.mean()) * (b - b.mean()))


def _paired(a: np.ndarray, b: np.ndarray) -> Outcome:
    from scipy import stats

    test: Any = stats.ttest_rel(a, b)
    return Outcome(test.statistic, test.statistic**2, 1, test.df, a - b)


def _welch(a: np.ndarray, by: np.ndarray) -> Outcome | None:
    from scipy import stats

    groups, terms = _grouped(a, by)
    if len(groups) != 2 or min(map(len, groups)) < 2:
        return None
    test: Any = stats.ttest_ind(*groups, equal_var=False)
    return Outcome(test.statistic, test.statistic**2, 1, test.df, terms)


def _one_way(a: np.ndarray, by: np.ndarray) -> Outcome | None:
    from scipy import stats

    groups, terms = _grouped(a, by)
    if len(groups) < 2:
        return None
    f = stats.f_oneway(*groups).statistic
    return Outcome(f, f, len(groups) - 1, len(a) - len(groups), terms)


def _grouped(a: np.ndarray, by: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """The values in each class, and the terms of the differences between classes."""
    codes = coded(by)[0]
    groups = members_of(a, codes)
    own_mean = np.array([group.mean() for group in groups])[codes]
    members = codes[:, None] == np.argsort(-np.bincount(codes), kind="stable")[:_MOST_INDICATED]
    return groups, (a - own_mean)[:, None] * (members - members.mean(axis=0))


def _paired_or_partitioned(given: Given) -> None:
    if ("b" in given) == ("by" in given):
        fixes = ["For two maps: t_test(a, b) or f_test(a, b)", "For one map's classes: t_test(a, by=CLASSES)"]
        raise Refusal("bad-question", "A test takes either a second map or `by`.", fixes)


_test = partial(statistic, gives=Kind.OTHER, extent="map-wide", prepare=_paired_or_partitioned, compares=("a", "b"))


def _show_pair(at: Study, a: np.ndarray, b: np.ndarray) -> None:
    _show_samples(at, "map", f"{at.name('a')} and {at.name('b')}", {at.name("a"): a, at.name("b"): b})


def _partition(at: Study, a: np.ndarray, by: np.ndarray) -> list[np.ndarray]:
    """The values in each class, which are checked and shown."""
    (codes, labels), name = coded(by), at.name("by")
    require_few(at, len(labels), name)
    if len(labels) < 2:
        raise Refusal("no-variation", f"{name} has only one class, so there is nothing to compare.")
    at.require(len(labels) + 1)
    groups = members_of(a, codes)
    if is_rounding(max(map(np.ptp, groups)), a):
        raise Refusal("no-variation", f"{at.name('a')} does not vary within the classes of {name}.")
    if is_drawn_from(at, "by", "a"):
        at.note(f"The classes of {name} were made from {at.name('a')}, so they differ in it whatever p says.")
    _show_samples(at, "class", f"{at.name('a')} by {name}", dict(zip(map(text_of, labels), groups, strict=True)))
    return groups


def is_drawn_from(at: Study, classes: str, values: str) -> bool:
    """Whether one argument is a statistic of another."""
    source = at.call.given(values)[0]
    return any(source in call.arguments for call in statistics_in(at.call.given(classes)[0]))


def _show_samples(at: Study, heading: str, title: str, samples: dict[str, np.ndarray]) -> None:
    at.table(title, [heading, *SUMMARY], [(name, *summary(values)) for name, values in samples.items()])
    box_plot(at, title, heading, at.name("a") if heading == "class" else "value", samples)


def report_test(at: Study, title: str, symbol: str, value: float, columns: dict[str, float]) -> float:
    at.columns |= columns
    at.table(title, [symbol, *(name.replace("_", " ") for name in columns)], [[value, *columns.values()]])
    return value


@_test("t_test", formula="difference / its standard error")
def t_test(at: Study, a: Rate, b: Rate | None = None, by: Classes | None = None) -> float:
    """Whether means differ: the paired t of `a` minus `b`, or Welch's t of `a` between the two classes of `by`.

    `<name>_p` allows for near regions being alike. `<name>_p_independent` is the textbook's, which does not.
    """
    if b is not None:
        _show_pair(at, a, b)
        if is_rounding(np.ptp(a - b), a):
            cause = f"{at.name('a')} and {at.name('b')} differ by the same everywhere, so t_test is undefined."
            raise Refusal("no-variation", cause)
        (t, columns), difference = tested(at, _paired, a=a, b=b), (a - b).mean()
    else:
        assert by is not None
        groups = _partition(at, a, by)
        if len(groups) != 2 or min(map(len, groups)) < 2:
            cause = f"t_test takes two classes, of two or more regions each; {at.name('by')} has {len(groups)} classes."
            raise Refusal("meaningless", cause, ["For any other classes: f_test(a, by=CLASSES)"])
        (t, columns), difference = tested(at, _welch, a=a, by=by), groups[0].mean() - groups[1].mean()
    columns = {"difference": difference, **columns}
    return report_test(at, "Welch's t test" if b is None else "Paired t test", "t", t, columns)


@_test("f_test", formula="a ratio of variances")
def f_test(at: Study, a: Rate, b: Rate | None = None, by: Classes | None = None) -> float:
    """The variance of `a` over that of `b`, or the one-way analysis of variance of `a` between the classes of `by`.

    Two maps are of the same places, so their p is Pitman and Morgan's, for pairs. The p-values are as in `t_test`.
    """
    if by is not None:
        _partition(at, a, by)
        return report_test(at, "Analysis of variance", "F", *tested(at, _one_way, a=a, by=by))
    assert b is not None
    _show_pair(at, a, b)
    at.require_spread(a, at.name("a"))
    at.require_spread(b, at.name("b"))
    if is_rounding(min(np.ptp(a + b), np.ptp(a - b)), a):
        cause = f"{at.name('a')} and {at.name('b')} vary by exactly as much in every region, so f_test is undefined."
        raise Refusal("no-variation", cause)
    at.require(3)
    columns = tested(at, lambda a, b: pearson(a + b, a - b), a=a, b=b)[1]
    return report_test(at, "F test of variances", "F", a.var() / b.var(), columns)
