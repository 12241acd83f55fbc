"""`plan` and `ask`, and the `Plan` that they make."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import geopandas as gpd
import pandas as pd

from ..catalog.data.sources import Sources
from ..catalog.targets.forms import Target
from ..operations.framework.assumptions import sentences
from .question.options import read_options
from .question.situation import Situation
from .running import result
from .search.routes import Route, routes

if TYPE_CHECKING:
    from .pictures import Map, Sketch


class Plan:
    """One route for each question. `chain` and `equivalents` are those of the first."""

    def __init__(self, situation: Situation, chosen: list[Route], ranked: list[list[Route]] | None = None) -> None:
        self.situation, self.routes = situation, chosen
        self.ranked = ranked or [[route] for route in chosen]
        """For each question, all its routes, best first."""
        result.check_names(chosen, situation)

    @property
    def names(self) -> list[str]:
        """The result's column for each question."""
        return [self.situation.name_of(route.reading.want) for route in self.routes]

    @property
    def chain(self) -> list[str]:
        return list(self.routes[0].step.chain)

    @property
    def equivalents(self) -> list[list[str]]:
        """Other chains that compute the same numbers."""
        return [list(route.step.chain) for route in self.routes[0].equivalents]

    @property
    def exact(self) -> bool:
        return all(route.step.exact for route in self.routes)

    @property
    def assumptions(self) -> list[str]:
        return sentences(assumption for route in self.routes for assumption in route.step.assumed)

    @cached_property
    def alternatives(self) -> list[Plan]:
        """Plans that compute something else for one of the questions, best first."""
        rivals = zip(self.routes, self.ranked, strict=True)
        others = [pair for mine, ranked in rivals for pair in enumerate(ranked) if not pair[1].computes_as(mine)]
        return [self.by(route) for _, route in sorted(others, key=lambda pair: pair[0])]

    def by(self, route: Route) -> Plan:
        """This plan with one question answered by another route: a rival, or one of a route's `equivalents`."""
        chosen = [route if mine.reading.want is route.reading.want else mine for mine in self.routes]
        return Plan(self.situation, chosen, self.ranked)

    def run(self) -> gpd.GeoDataFrame:
        """The target with a column for each answer, and `coverage`. The account is in `.attrs["tensity"]`."""
        return result.run(self.routes, self.situation)

    def crosswalk(self, path: str | os.PathLike[str] | None = None, *, overwrite: bool = False) -> pd.DataFrame:
        """The pieces as a table of source id, target id and weights, which `via=` takes. A `path` is also written."""
        from .running.crosswalk import crosswalk_of, write_crosswalk

        table = crosswalk_of(self.routes)
        if path is not None:
            write_crosswalk(self, table, path, overwrite=overwrite)
        return table

    def explain(self) -> str:
        from .explaining.text import explain

        return explain(self)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write a workflow that `load` and `tensity run` repeat. Frames are saved beside it as GeoParquet."""
        from .workflows.saving import save

        save(self, path, overwrite=overwrite)

    def map(self, style: str | None = None, **options: Any) -> Map:
        """Run the plan and draw each answer on the map that suits its type. The options are those of `map_of`."""
        from .pictures import map_of

        return map_of(self, style, **options)

    def diagram(self, *, steps: bool = False) -> Sketch:
        """The computational diagram with this plan's path marked or, with `steps`, the plan's own steps."""
        from .pictures import paper_diagram, steps_diagram

        return steps_diagram(self) if steps else paper_diagram(self)

    def report(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> gpd.GeoDataFrame:
        """Run the plan, write a page that shows the run, and return the result."""
        from .pages import check_report, write_report

        check_report(path, overwrite)
        write_report(self, frame := self.run(), path, overwrite=overwrite)
        return frame

    def as_dict(self) -> dict[str, Any]:
        """This plan and its alternatives, as `tensity plan --json` prints them."""
        from .explaining.records import plan_record

        return {
            "target": self.situation.target.name,
            "plans": [plan_record(each) for each in [self, *self.alternatives]],
        }

    def _repr_html_(self) -> str:
        from .pages import plan_html

        return plan_html(self)

    def __repr__(self) -> str:
        from .explaining.text import summary

        return summary(self)


def plan(
    wants: str | Sequence[str], sources: Sources, on: Target = None, *, scheduler: Any = None, **options: Any
) -> Plan:
    """Find the best way to answer `wants` from `sources` on the regions `on`, or raise `Refusal`.

    `sources` is a GeoDataFrame or a path, a list of them, or a mapping from names. `on` is a layer, "whole",
    "by:COLUMN", "grid:5km", "hex:5km", "h3:8" or "buffer:FILE:500m"; left out, it is the source's own regions.
    The options are named as the flags of `tensity plan` are, such as `declare={"rate": "intensive per pop"}`.
    `scheduler` is a Dask scheduler's address, a `Client` or "local". It is no part of a saved workflow.
    """
    return best_plan(Situation(wants, sources, on, read_options(options), scheduler=scheduler))


def best_plan(situation: Situation) -> Plan:
    models = {} if situation.wants[1:] else None
    ranked = [routes(want, situation, models) for want in situation.wants]
    return Plan(situation, [found[0] for found in ranked], ranked)


def ask(wants: str | Sequence[str], sources: Sources, on: Target = None, **options: Any) -> gpd.GeoDataFrame:
    """Plan and run: the target with a column for each of `wants`. The arguments are those of `plan`."""
    return plan(wants, sources, on, **options).run()
