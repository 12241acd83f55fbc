"""A plan as jobs for a workflow engine.

Every step is a job, except that a size such as area is worked out in the job that weighs by it.
"""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ..plans import Plan
from ..search.steps import Step
from .bundle import Bundle
from .job_runner import addresses
from .naming import Names

SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg")
COLLECTS = "Mask what is missing, and add the answers and `coverage` to the target."


@dataclass(frozen=True, eq=False)
class Job:
    name: str
    address: str
    """`2.5` is the fifth step of the second answer."""
    step: Step
    inputs: list[Job]


@dataclass(frozen=True)
class LayerFile:
    name: str
    path: Path
    """From the export's folder."""
    inner: str
    """`:LAYER` where the file holds several."""
    parts: tuple[Path, ...] = ()
    """The other files of a shapefile."""


def jobs(plan: Plan) -> tuple[list[Job], list[Job]]:
    """All jobs, each after its inputs, and those among them that give the answers."""
    names, made = Names(), []
    for answer, (name, route) in enumerate(zip(plan.names, plan.routes, strict=True), 1):
        own: dict[Step, Job] = {}
        needs: dict[Step, list[Job]] = {}
        for number, step in enumerate(route.step.walk(), 1):
            needs[step] = list(dict.fromkeys(job for each in step.inputs for job in needs[each]))
            if step is route.step or not step.operation.size:
                wish = f"{name[:24]} {number} {step.operation.name}"
                own[step] = Job(names.new(wish), f"{answer}.{number}", step, needs[step])
                needs[step] = [own[step]]
        made.append(list(own.values()))
    return [job for own in made for job in own], [own[-1] for own in made]


def add_workflow(bundle: Bundle) -> tuple[Path, list[LayerFile]]:
    """Put the workflow that the jobs read beside the export. Gives its path, and the files of its layers."""
    path, names, files = bundle.path.with_name(f"{bundle.path.name}.json"), Names(), []
    bundle.texts[path] = bundle.workflow.model_dump_json(indent=2, exclude_defaults=True) + "\n"
    for layer, address in zip(bundle.layers, addresses(bundle.workflow), strict=True):
        inner = f":{layer.file.layer}" if layer.file and layer.file.layer else ""
        file = Path(address.removesuffix(inner))
        files.append(LayerFile(names.new(f"{layer.name[:32]} file"), file, inner, _parts(file, path.parent)))
    return path, files


def _parts(file: Path, folder: Path) -> tuple[Path, ...]:
    beside = sorted((folder / file.parent).iterdir()) if file.suffix.lower() == ".shp" else []
    same_stem = (part for part in beside if part.stem.lower() == file.stem.lower())
    return tuple(file.with_name(part.name) for part in same_stem if part.suffix.lower() in SHAPEFILE_PARTS)
