"""Each command that a program can give: its request, its reply, and the call that leads from one to the other."""

from __future__ import annotations

import base64
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import geopandas as gpd
import pandas as pd
import shapely
from pydantic_core import from_json

from ...catalog.description import describe
from ...catalog.files import check_output, find_files
from ...catalog.files.access import inside
from ...catalog.inputs import check_not_input
from ..checking import check_chain, check_workflow
from ..explaining.reasons import explanation
from ..explaining.text import explanation_text
from ..pictures.maps import check_picture, map_of
from ..running.output import run_record, write
from . import models, replies
from .guard import check_options
from .plan_cache import PlanCache

Data = dict[str, Any]
Handler = Callable[[Any, PlanCache], Data]


@dataclass(frozen=True)
class Action:
    name: str
    request: type[models.Request]
    reply: type[replies.Reply]
    handle: Handler

    @property
    def description(self) -> str:
        """Written for a caller who has read nothing else, such as a language model."""
        return " ".join((inspect.getdoc(self.handle) or "").split())

    @property
    def writes(self) -> bool:
        return issubclass(self.request, models.Writing)


ACTIONS: dict[str, Action] = {}


def _action(name: str, request: type[models.Request], reply: type[replies.Reply]) -> Callable[[Handler], Handler]:
    def register(handle: Handler) -> Handler:
        ACTIONS[name] = Action(name, request, reply, handle)
        return handle

    return register


def _spare_workflow(request: models.PlanRequest | models.RunRequest) -> None:
    if request.output and isinstance(request.workflow, str):
        inside(request.output)  # First, or the refusal would tell what exists outside the root.
        check_not_input([request.workflow], request.output)


@_action("files", models.FilesRequest, replies.FilesReply)
def _files(request: models.FilesRequest, cache: PlanCache) -> Data:
    """List the layers and tables in a folder, with the address by which other requests name each."""
    notes: list[str] = []
    files = [
        {"address": file.address, "rows": file.rows, "columns": len(file.columns), "has_geometry": file.has_geometry}
        for file in find_files(request.folder, notes)
    ]
    return {"files": files, "notes": notes}


@_action("inspect", models.InspectRequest, replies.InspectReply)
def _inspect(request: models.InspectRequest, cache: PlanCache) -> Data:
    """List a file's columns and what each is: an amount that adds up (extensive), a rate (intensive) with its base
    (`per`), a median, a class or a code. A column that is not `settled` must be named in `declare` before it is used.
    """
    check_options(request.options)
    reply = describe(request.file, request.beside, **request.model_dump(include=set(models.READING))).as_dict()
    return reply | {"attributes": [each for each in reply["attributes"] if request.match.lower() in each.name.lower()]}


@_action("plan", models.PlanRequest, replies.PlanReply)
def _plan(request: models.PlanRequest, cache: PlanCache) -> Data:
    """Rank the valid ways to get attributes onto other regions, without computing them. The first plan is the one that
    `run` follows. Each says whether it is exact or an estimate, and what it assumes.
    """
    _spare_workflow(request)
    plan = cache.plan(request)
    if request.output:
        plan.save(request.output, overwrite=request.overwrite)
    return plan.as_dict() | {"output": request.output}


@_action("explain", models.ExplainRequest, replies.ExplainReply)
def _explain(request: models.ExplainRequest, cache: PlanCache) -> Data:
    """Show the best plan step by step, with formulas, why it ranks first, and whether another chain of operations
    gives the same numbers. Use it to justify an answer, or with `trace` to see where one region's value came from.
    """
    plan = cache.plan(request)
    with cache.watching():
        reply = explanation(plan, request.chains, verify=request.verify, trace=request.trace)
    return reply | {"text": explanation_text(reply)}


@_action("check", models.CheckRequest, replies.CheckReply)
def _check(request: models.CheckRequest, cache: PlanCache) -> Data:
    """Test whether a chain of operations that you or the user propose, or a saved workflow, is meaningful for its
    data, such as that no rate is summed. `ok` is false if not; each fault has a fix, and `repaired` is the sound chain.
    """
    if request.workflow:
        return check_workflow(request.workflow, request.declare)
    options = request.options.model_dump(exclude_defaults=True)
    return check_chain(request.chain or "", request.sources or None, request.on, **options)


@_action("run", models.RunRequest, replies.RunReply)
def _run(request: models.RunRequest, cache: PlanCache) -> Data:
    """Compute attributes on the regions `on` by the best plan, or repeat a workflow. Counts are split and summed, and
    rates are weighted by their own base. The reply gives the assumptions and accounts for every amount. `coverage` is
    the share of each region that the sources cover.
    """
    if request.output:
        check_output(request.output, request.overwrite)
    _spare_workflow(request)
    plan = cache.plan(request)
    with cache.watching():
        result = plan.run()
    if request.output:
        write(plan, result, request.output, overwrite=request.overwrite)
    reply = run_record(result, written=request.output or "")
    reply |= {"output": request.output, "name_column": plan.situation.target.naming_column}
    if request.rows is None and request.output:
        return reply
    shown: Any = result.iloc[: request.rows]
    if request.form == "table":
        return reply | {"table": run_record(shown, None)["table"]}
    return reply | {"geojson": _feature_collection(shown)}


def _feature_collection(rows: pd.DataFrame) -> Data:
    """GEOS writes the shapes, several times as fast as `GeoDataFrame.to_json`. A crosswalk's targets have none."""
    shapes = [None] * len(rows)
    if isinstance(rows, gpd.GeoDataFrame):
        shapes = shapely.to_geojson((rows.geometry.to_crs(4326) if rows.crs else rows.geometry).to_numpy())
    table = pd.DataFrame(rows.select_dtypes(exclude="geometry")).astype(object)
    features = [
        {"type": "Feature", "properties": properties, "geometry": shape and from_json(shape)}
        for properties, shape in zip(table.where(table.notna(), None).to_dict("records"), shapes, strict=True)
    ]
    return {"type": "FeatureCollection", "features": features}


@_action("map", models.MapRequest, replies.MapReply)
def _map(request: models.MapRequest, cache: PlanCache) -> Data:
    """Compute attributes as `run` does, and draw each on the map that suits its type: a rate as a choropleth, an amount
    as circles.
    """
    if request.output:
        check_picture(request.output, request.overwrite)
    plan = cache.plan(request)
    with cache.watching():
        looks = request.model_dump(include={"classes", "title", "cells"}, exclude_none=True)
        drawn = map_of(plan, request.style, **looks)
    if request.output:
        drawn.save(request.output, overwrite=request.overwrite)
    png = None if request.output else base64.b64encode(drawn._repr_png_()).decode()
    return {"caption": str(drawn), "output": request.output, "png": png}
