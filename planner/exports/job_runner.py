"""What a job of an exported workflow runs: one step, from the values that earlier jobs wrote.

A job's file is Parquet with one row: a list for its step, named as `1.4`, and one for each step before it.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...catalog.files import whole_file
from ...catalog.files.access import admit
from ...catalog.files.datafile import reading
from ...catalog.refusal import Refusal
from ...catalog.targets.forms import buffer_parts, is_derived
from ...operations.framework.findings import Findings
from ..plans import Plan
from ..running.output import refuse_input
from ..running.partial import Progress
from ..workflows.format import Workflow, read_workflow
from ..workflows.loading import replay

_KEY = b"tensity-steps"


def addresses(workflow: Workflow) -> list[str]:
    """The files that a workflow reads: its sources, and then its target."""
    on = parts[0] if (parts := buffer_parts(workflow.on)) else None if is_derived(workflow.on) else workflow.on
    return [*workflow.sources.values(), *([] if on is None or on in workflow.sources else [on])]


def _moved(workflow: Workflow, files: Sequence[str]) -> Workflow:
    """The workflow on other copies of its files."""
    old = addresses(workflow)
    if len(files) != len(old):
        cause = f"The workflow reads {len(old)} layers, and --layer names {len(files)}."
        raise Refusal("bad-step", cause, ["Name each source in the workflow's order, and then the target."])
    new = [str(Path(file).absolute()) for file in files]
    on = workflow.on
    if len(old) > len(workflow.sources):
        on = f"buffer:{new[-1]}:{parts[1]}" if (parts := buffer_parts(on)) else new[-1]
    return workflow.model_copy(update={"sources": dict(zip(workflow.sources, new, strict=False)), "on": on})


class JobRunner:
    """A workflow, on the files `layers` if any are given, with the steps that the files `inputs` hold."""

    def __init__(self, path: Path, layers: Sequence[str], inputs: Sequence[str]) -> None:
        workflow = read_workflow(path)
        self._plan = replay(_moved(workflow, layers) if layers else workflow, path.parent)
        self._steps = {
            f"{answer}.{number}": (route, step)
            for answer, route in enumerate(self._plan.routes, 1)
            for number, step in enumerate(route.step.walk(), 1)
        }
        transfers = [each for route in self._plan.routes for each in route.reading.setting.ground.transfers.values()]
        sizes = [(len(each.layer), len(each.table), len(each.target)) for each in transfers]
        self._stamp = hashlib.sha256(f"{workflow.model_dump_json()}{sizes}".encode()).hexdigest()
        self._progress = Progress()
        for file in inputs:
            self._read(Path(file))

    def plan(self) -> Plan:
        for route in self._plan.routes:
            self._progress.run(route.step, route.reading.setting)
        return Plan(self._plan.situation, [self._progress.resumed(route) for route in self._plan.routes])

    def run(self, address: str, path: str | Path, *, overwrite: bool) -> None:
        if address not in self._steps:
            fixes = ["Write ANSWER.STEP, both counted from 1, such as 1.4; or write result."]
            raise Refusal("bad-step", f"The workflow has no step {address}.", fixes)
        refuse_input(self._plan, path)
        route, last = self._steps[address]
        self._progress.run(last, route.reading.setting)
        arrays, found, before = {}, {}, set(last.walk())
        for name, step in ((name, step) for name, (_, step) in self._steps.items() if step in before):
            findings = self._progress.findings[step]
            arrays |= {name: self._progress.values[step]}
            arrays |= {f"{name} {suffix}": column for suffix, column in findings.columns.items()}
            found[name] = vars(findings) | {"columns": list(findings.columns)}
        forms = {name: (array.shape, array.dtype.str) for name, array in arrays.items()}
        record = json.dumps({"stamp": self._stamp, "forms": forms, "found": found})
        lists = {
            name: pa.LargeListArray.from_arrays([0, each.size], pa.array(each.ravel())) for name, each in arrays.items()
        }
        with whole_file(path, overwrite) as temporary:
            pq.write_table(pa.table(lists, metadata={_KEY: record}), temporary)

    def _read(self, file: Path) -> None:
        admit(file)
        with reading(file), file.open("rb") as stream:
            table = pq.read_table(stream)
            record = json.loads((table.schema.metadata or {}).get(_KEY, "{}"))
        if record.get("stamp") != self._stamp:
            cause = f"{file} was not written by a step of this workflow on these regions."
            raise Refusal("bad-step", cause, ["Run the step that makes it again."])
        arrays = {name: _array(table[name][0].values, *form) for name, form in record["forms"].items()}
        for name, found in record["found"].items():
            step, columns = self._steps[name][1], {suffix: arrays[f"{name} {suffix}"] for suffix in found["columns"]}
            self._progress.values[step] = arrays[name]
            self._progress.findings[step] = Findings(**found | {"columns": columns})


def _array(values: Any, shape: list[int], dtype: str) -> np.ndarray:
    cells = values.to_pylist() if np.dtype(dtype).hasobject else values.to_numpy(zero_copy_only=False)
    return np.array(cells, dtype).reshape(shape)
