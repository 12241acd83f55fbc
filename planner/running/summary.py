"""What `tensity run` prints: the first rows, each answer's chain, the account and the notes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import geopandas as gpd
import numpy as np
import pandas as pd

from ...catalog.refusal import listed
from ...catalog.wording import spoken
from ..explaining.layout import counted
from ..search.steps import arrows
from .output import without_geometry

if TYPE_CHECKING:
    from ..plans import Plan
    from ..search.routes import Route

_ROWS = 10
_COLUMNS = 8
_WIDTH = 120
_TABLE_ROWS = 30
_OVERLAP = 1.005
_FIGURES = {
    "total": "in",
    "allocated": "allocated",
    "outside": "outside",
    "missing": "missing",
    "no_area": "no area",
    "unmatched": "unmatched",
    "overlapped": "overlapped",
    "missing_values": "blank rows",
}


def run_text(plan: Plan, result: gpd.GeoDataFrame, written: str | None) -> str:
    record = result.attrs["tensity"]
    routes = dict(zip(plan.names, plan.routes, strict=True))
    answers = [_answer(name, route, result) for name, route in routes.items()]
    blocks = [_preview(plan, result), "\n".join(answers)]
    blocks += [_table_text(table) for table in record["tables"]]
    blocks += [account_table(record["account"]).to_string(index=False)] if record["account"] else []
    blocks += ["\n".join(record["notes"]), f"Wrote {counted(len(result), 'row')} to {written}" if written else ""]
    return "\n\n".join(block for block in blocks if block)


def number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def account_table(lines: list[dict[str, Any]]) -> pd.DataFrame:
    """The account as texts. Its rarer columns are shown only where they hold something."""
    shown = [key for at, key in enumerate(_FIGURES) if at < 4 or any(line[key] for line in lines)]
    names = [line["column"] for line in lines]
    heads = [
        name + (f" (for {line['wants'][0]})" if names.count(name) > 1 else "")
        for name, line in zip(names, lines, strict=True)
    ]
    return pd.DataFrame({"amount": heads} | {_FIGURES[key]: [_figure(line, key) for line in lines] for key in shown})


def _figure(line: dict[str, Any], key: str) -> str:
    """A part that is too small to show in its total, such as the noise of an overlay, reads as 0."""
    is_noise = key != "missing_values" and abs(line[key]) < min(0.5, 1e-5 * abs(line["total"]))
    return "0" if is_noise else number(line[key])


def _preview(plan: Plan, result: gpd.GeoDataFrame) -> str:
    answers = result.attrs["tensity"]["answers"]
    added = [column for name, answer in answers.items() for column in [name, *answer["more_columns"]]]
    key = plan.situation.target.naming_column or next(iter(plan.situation.target.columns), None)
    table = without_geometry(result.head(_ROWS))
    formats: dict[Any, Any] = {key: _key}

    def first(count: int) -> str:
        shown = [name for name in dict.fromkeys([key, *added[:count], "coverage"]) if name in table.columns]
        return table.loc[:, shown].to_string(index=False, na_rep="missing", float_format=number, formatters=formats)

    fitting = (count for count in range(_COLUMNS, 1, -1) if len(first(count).partition("\n")[0]) <= _WIDTH)
    count = next(fitting, 1)
    if len(result) == 1 and added[count:]:
        cells = {name: _cell(table[name].iloc[0]) for name in [*added[:_TABLE_ROWS], "coverage"]}
        return pd.Series(cells).to_string() + _not_shown(added[_TABLE_ROWS:])
    return first(count) + _more(len(result) - _ROWS) + _not_shown(added[count:])


def _cell(value: Any) -> str:
    return "missing" if pd.isna(value) else number(value) if isinstance(value, float) else str(value)


def _not_shown(columns: list[str]) -> str:
    return f"\nNot shown: {listed(columns)}" if columns else ""


def _table_text(table: dict[str, Any]) -> str:
    rows = pd.DataFrame(table["rows"][:_TABLE_ROWS], columns=table["columns"])
    more = _more(len(table["rows"]) - _TABLE_ROWS)
    return f"{table['title']}\n{rows.to_string(index=False, na_rep='', float_format=number)}{more}"


def _key(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _more(rows: int) -> str:
    return f"\n… and {counted(rows, 'more row')}" if rows > 0 else ""


def _answer(name: str, route: Route, result: gpd.GeoDataFrame) -> str:
    answer = result.attrs["tensity"]["answers"][name]
    lines = [f"{name}: {arrows(answer['chain'])} ({'exact' if answer['exact'] else 'estimate'})"]
    lines += [f"  assumes {sentence}" for sentence in answer["assumptions"]]
    if answer["missing_targets"]:
        lines.append(
            f"  missing in {answer['missing_targets']:,} of {counted(len(result), 'row')}{_why_missing(route)}"
        )
    return "\n".join(lines + _counted_twice(name, route, result))


def _why_missing(route: Route) -> str:
    setting = route.reading.setting
    ground = setting.ground
    if spoilt := int((setting.on_rows((ground.reached & ~ground.answered).astype(float)) > 0).sum()):
        has_known_parts = (ground.known_share[~ground.answered] > 0).any()
        way_out = "; --missing skip answers from the known parts" if has_known_parts else ""
        return f", {spoilt:,} for drawing on a missing value{way_out}"
    return ""


def _counted_twice(name: str, route: Route, result: gpd.GeoDataFrame) -> list[str]:
    """Rows of overlapping targets, such as the buffers of a road's stretches, must not be added up."""
    amount = spoken(route.reading.goal.quantity)
    for line in result.attrs["tensity"]["account"]:
        if line["column"] == amount and name in line["wants"]:
            rows, once = float(np.nansum(np.asarray(result[name]))), line["allocated"]
            if 0 < once * _OVERLAP < rows:
                return [
                    f"  the targets overlap: their rows add up to {number(rows)}, but together they hold {number(once)}"
                ]
    return []
