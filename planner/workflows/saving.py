"""From a plan to a workflow file."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ...catalog.data.layers import Layer
from ...catalog.data.named_keys import calling_target
from ...catalog.declarations import SameAs, as_declaration, parse_declaration
from ...catalog.files import check_output, whole_file, write_result
from ...catalog.files.whole import check_target
from ...catalog.quantities import Column
from ...catalog.targets.forms import buffer_parts, is_derived
from ..running.output import refuse_input
from .format import VERSION, SavedAnswer, Workflow, saved_steps

if TYPE_CHECKING:
    from ..plans import Plan


def save(plan: Plan, path: str | os.PathLike[str], *, overwrite: bool) -> None:
    path = Path(path)
    check_target(path, overwrite)
    refuse_input(plan, path)
    workflow, frames = as_workflow(plan, path)
    for beside in frames:
        check_output(beside, overwrite)
        refuse_input(plan, beside)
    with whole_file(path, overwrite) as temporary:
        temporary.write_text(workflow.model_dump_json(indent=2, exclude_defaults=True) + "\n", encoding="utf-8")
        for beside, frame in frames.items():
            write_result(frame, beside, overwrite=overwrite)


def as_workflow(plan: Plan, path: Path) -> tuple[Workflow, dict[Path, Any]]:
    """The workflow for a file at `path`, and the frames that must be written beside it."""
    situation, folder = plan.situation, path.parent.resolve()
    frames: dict[Path, Any] = {}

    def address(layer: Layer) -> str:
        if isinstance(layer.origin, pd.DataFrame):
            name = re.sub(r"\W", "_", layer.name)
            while (beside := path.with_name(f"{path.stem}.{name}.parquet")) in frames:
                name += "_"
            frames[beside] = layer.origin
            return beside.name
        file = layer.origin
        relative = Path(os.path.relpath(file.path.parent.resolve() / file.path.name, folder)).as_posix()
        return f"{relative}:{file.layer}" if file.layer else relative

    sources = {layer.name: address(layer) for layer in situation.layers}
    on = str(situation.on) if is_derived(situation.on) else None
    crs, decimal, key = situation.options.crs, situation.options.decimal, situation.options.key
    if given := situation.given:
        place = given.name if given in situation.layers else _not_a_name(address(given))
        on = f"buffer:{place}:{parts[1]}" if (parts := buffer_parts(situation.on)) else place
        if given not in situation.layers:
            crs, decimal = (
                tuple(re.sub(rf"^{re.escape(given.name)}=", "target=", spec) for spec in specs)
                for specs in (crs, decimal)
            )
            key = tuple(calling_target(spec, given, situation.catalog.layers) for spec in key)
    via = situation.crosswalk and situation.crosswalk.rows.name
    declared = situation.options.declare
    same = {name: text for name, text in declared.items() if isinstance(parse_declaration(name, text), SameAs)}
    return Workflow(
        format="tensity-workflow",
        version=VERSION,
        sources=sources,
        on=on,
        options=situation.options.model_copy(
            update={
                "declare": same,
                "crs": crs,
                "decimal": decimal,
                "key": key,
                "use": (),
                "avoid": (),
                "model": None,
                "weights": situation.weights,
                "via": via,
            }
        ),
        labels=_labels(plan),
        pinned={key: value for route in plan.routes for key, value in route.reading.setting.pinned(route.does).items()},
        answers=[SavedAnswer(want=route.reading.want.text, steps=saved_steps(route.step)) for route in plan.routes],
    ), frames


def _not_a_name(address: str) -> str:
    """A target's path must not read as a source's name, or as `whole`."""
    return address if address.startswith("../") else f"./{address}"


def _labels(plan: Plan) -> dict[str, str]:
    """The labels acted on or declared, so that a later labeller cannot change the result."""
    catalog = plan.situation.catalog
    labels = {
        Column(each.name, name): label for each in catalog.datasets.values() for name, label in each.declared.items()
    }
    for route in plan.routes:
        rivals = [other for others in route.reading.setting.others.values() for other in others]
        labels |= {other: label for other in rivals if (label := catalog.label(other)).settled}
    labels |= {column: label for route in plan.routes for column, label in route.reading.labels.items()}
    return {str(column): as_declaration(label) for column, label in labels.items() if column.name}
