"""A CWL 1.2 workflow with a tool for each job. A value's kind is its `format`, so the runner checks the types."""

from __future__ import annotations

import json
import shlex
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...catalog.files.datafile import stem
from .bundle import Bundle
from .jobs import COLLECTS, SHAPEFILE_PARTS, Job, LayerFile, add_workflow, jobs
from .naming import described
from .vocabulary import kind_iri

_NOT_YAML = {code: f"\\u{code:04x}" for code in [*range(0x7F, 0xA0), 0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF]}


def fill(bundle: Bundle) -> None:
    """It is written as JSON, which is YAML too. Users' text stands only in fields that CWL does not evaluate."""
    workflow, files = add_workflow(bundle)
    every, last = jobs(bundle.plan)
    folder = bundle.path.parent
    inputs = {"workflow": _input(LayerFile("workflow", Path(workflow.name), ""), folder)}
    inputs |= {file.name: _input(file, folder) for file in files}
    inputs |= {f"{file.name}_layer": {"type": "string", "default": file.inner} for file in files if file.inner}
    steps = {}
    for job in every:
        gives = {"format": kind_iri(job.step.type.kind)}
        tool = _tool(job.address, f"{job.name}.parquet", gives, inputs, files, job.inputs)
        steps[job.name] = {"label": job.step.operation.name, "doc": " ".join(described(job.step))} | tool
    steps["collect"] = {"doc": COLLECTS}
    steps["collect"] |= _tool("result", bundle.result_name(), {}, inputs, files, last)
    document = {
        "cwlVersion": "v1.2",
        "class": "Workflow",
        "doc": f"Tensity's plan for: {'; '.join(answer.want for answer in bundle.workflow.answers)}",
        "inputs": inputs,
        "outputs": {"result": {"type": "File", "outputSource": "collect/value"}},
        "steps": steps,
    }
    bundle.texts[bundle.path] = json.dumps(document, indent=2, ensure_ascii=False).translate(_NOT_YAML) + "\n"
    bundle.usage = f"Run it with: cwltool {shlex.quote(str(bundle.path))}"


def _input(file: LayerFile, folder: Path) -> dict[str, Any]:
    """Runners refuse names with spaces and the like, so each file is staged under a plain one."""

    def staged(path: Path) -> dict[str, Any]:
        ending = "".join(path.suffixes[-2:] if stem(path) != path.stem else path.suffixes[-1:])
        kind = "Directory" if (folder / path).is_dir() else "File"
        return {"class": kind, "location": quote(path.as_posix()), "basename": file.name + ending.lower()}

    default = staged(file.path)
    if not file.parts:
        return {"type": default["class"], "default": default}
    default["secondaryFiles"] = [staged(part) for part in file.parts]
    return {"type": "File", "secondaryFiles": [f"^{part}?" for part in SHAPEFILE_PARTS], "default": default}


def _tool(
    address: str, output: str, gives: dict[str, str], shared: dict[str, Any], files: list[LayerFile], takes: list[Job]
) -> dict[str, Any]:
    inputs = {name: {key: each[key] for key in each if key != "default"} for name, each in shared.items()}
    inputs |= {job.name: {"type": "File", "format": kind_iri(job.step.type.kind)} for job in takes}
    arguments = ["$(inputs.workflow.path)", address]
    for file in files:
        arguments += ["--layer", f"$(inputs.{file.name}.path)" + (f"$(inputs.{file.name}_layer)" if file.inner else "")]
    for job in takes:
        arguments += ["--input", f"$(inputs.{job.name}.path)"]
    return {
        "in": {name: name for name in shared} | {job.name: f"{job.name}/value" for job in takes},
        "out": ["value"],
        "run": {
            "class": "CommandLineTool",
            "baseCommand": ["tensity", "step"],
            "arguments": [*arguments, "-o", output],
            "inputs": inputs,
            "outputs": {"value": {"type": "File", **gives, "outputBinding": {"glob": output}}},
        },
    }
