"""The report of a run: one page that holds all it needs, and may load nothing."""

from __future__ import annotations

import base64
import hashlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import geopandas as gpd

from ...catalog.files.whole import check_target, whole_file
from ...catalog.refusal import Refusal, listed, optional
from ..pictures.diagrams import paper_diagram
from ..pictures.goals import is_one_value, mapped
from ..pictures.markup import Content, as_html, tag
from ..pictures.panels import Panels
from ..running.summary import account_table
from ..search.steps import arrows
from .live_maps import LiveMaps
from .parts import MOST_ANSWERS, MOST_DRAWN, only_first, picture, rankings, steps_picture, table

if TYPE_CHECKING:
    from ..plans import Plan

MOST_REGIONS, _ROWS, _TABLE_ROWS = 200_000, 15, 500


def check_report(path: str | os.PathLike[str], overwrite: bool) -> None:
    """Refuse, before any work is done, a report that could not be written."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise Refusal("unknown-format", f"A report is a web page, and {path} is not named as one.", ["End it in .html"])
    check_target(Path(path), overwrite)
    optional("matplotlib", "maps")


def write_report(
    plan: Plan, result: gpd.GeoDataFrame, path: str | os.PathLike[str], *, overwrite: bool = False
) -> None:
    """`result` is what `plan.run()` gave."""
    check_report(path, overwrite)
    page = report_html(plan, result)
    with whole_file(Path(path), overwrite) as scratch:
        scratch.write_text(page, encoding="utf-8", newline="\n")


def report_html(plan: Plan, result: gpd.GeoDataFrame) -> str:
    optional("matplotlib", "maps")
    record, live = result.attrs["tensity"], LiveMaps(result)
    title = f"{listed(plan.names, 3)} on {plan.situation.target.name}"
    sections = {
        "Question": _question(plan),
        "Maps": _maps(plan, result, live),
        "Result": _result(plan, result),
        "Assumptions": _bullets(plan.assumptions) or tag("p", "None: every step is exact."),
        "Account of amounts": _account(record["account"]),
        "Notes on the data": _bullets(record["notes"]),
        "Tables and figures": _extras(record),
        "Plan": (picture(paper_diagram(plan)), steps_picture(plan)),
        "Alternatives": (tag("p", "The first chain ran. Any below it would give other numbers."), rankings(plan)),
    }
    body = [tag("section", tag("h2", name), content) for name, content in sections.items() if content is not None]
    style, script = tag("style"), tag("script")
    style.text, script.text = (
        Path(__file__).with_name(name).read_text("utf-8") for name in ("report.css", "report.js")
    )
    digest = base64.b64encode(hashlib.sha256(script.text.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        style,
    )
    main = tag("main", tag("p", "Tensity report", class_="quiet"), tag("h1", title), body)
    page = tag("html", head, tag("body", main, tag("div", id="tip", hidden=""), live.data(), script), lang="en")
    return f"<!doctype html>\n{as_html(page)}\n"


def _bullets(lines: list[str]) -> Content:
    return tag("ul", (tag("li", line) for line in lines)) if lines else None


def _question(plan: Plan) -> Content:
    answers = plan.routes[:MOST_ANSWERS]
    rows = [
        [tag("code", route.reading.want.text), arrows(route.step.chain), "exact" if route.step.exact else "estimate"]
        for route in answers
    ]
    layers = dict.fromkeys(layer for route in answers for layer in route.reading.setting.origins())
    where = tag("p", f"From {listed(layers, 20)}, on {plan.situation.target.name}.")
    return where, table(["Asked", "Chain", "Answer"], rows), only_first(MOST_ANSWERS, plan.routes)


def _maps(plan: Plan, result: gpd.GeoDataFrame, live: LiveMaps) -> Content:
    if len(result) > MOST_REGIONS:
        return tag("p", f"A page maps up to {MOST_REGIONS:,} regions. For more, use `tensity map`.")
    maker, parts, titles = Panels(plan.situation, result), [], set()
    for route in (route for route in plan.routes[:MOST_DRAWN] if not is_one_value(route)):
        operands = route.reading.setting.operands
        sources = all(len(operands.catalog.layer(column)) <= MOST_REGIONS for column in operands.named)
        try:
            panels = maker.of(mapped(route, plan.situation), sources=sources)
        except Refusal as refusal:
            parts.append(tag("p", refusal.cause))
            continue
        # A source is shown again only beside an answer that shares its key.
        panels = [each for each in panels if each.title not in titles or each.key is panels[-1].key]
        titles.update(each.title for each in panels)
        maps = [live.add(each, is_result=each.layer is plan.situation.target) for each in panels]
        parts.append(tag("div", maps, class_="row"))
    if not parts:
        return None
    hint = "Point at a region for its value. Double-click or Ctrl + scroll to zoom in, drag to move, Esc to go back."
    return tag("p", hint, class_="quiet"), parts, only_first(MOST_DRAWN, plan.routes)


def _result(plan: Plan, result: gpd.GeoDataFrame) -> Content:
    """Of the target's own columns, only the one that names its rows goes on the page."""
    answers = list(result.attrs["tensity"]["answers"].items())[:MOST_ANSWERS]
    added = [column for name, answer in answers for column in [name, *answer["more_columns"]]]
    head = result.head(_ROWS)
    columns = {"row": list(range(1, len(head) + 1))}
    if (key := plan.situation.target.naming_column) in head and key not in added:
        columns = {key: [str(name) for name in head[key]]}
    names = [*columns, *added, "coverage"]
    rows = zip(*columns.values(), *(head[name].tolist() for name in names[1:]), strict=True)
    return table(names, rows), only_first(_ROWS, range(len(result)), "rows")


def _account(lines: list[dict[str, Any]]) -> Content:
    if not lines:
        return None
    texts = account_table(lines)
    return table(list(texts.columns), texts.to_numpy().tolist(), numeric=range(1, texts.shape[1]))


def _extras(record: dict[str, Any]) -> Content:
    """What operations have added to the record of the run."""
    parts: list[Content] = [
        (
            tag("h4", each["title"]),
            table(each["columns"], each["rows"][:_TABLE_ROWS]),
            only_first(_TABLE_ROWS, each["rows"], "rows"),
        )
        for each in record.get("tables", [])
    ]
    if figures := record.get("figures"):
        from .charts import chart

        parts.append(tag("div", map(chart, figures), class_="row"))
    return parts or None
