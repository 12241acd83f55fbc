"""A Snakefile with a rule for each job."""

from __future__ import annotations

import shlex

from .bundle import Bundle
from .jobs import COLLECTS, Job, add_workflow, jobs
from .naming import comment, described
from .python import literal

_HEAD = '''"""A Tensity plan, with a rule for each step. Run it with: snakemake --cores 1 --snakefile THIS_FILE"""

workdir: workflow.basedir


PLAN = {plan}

# Each source, and then the target.
LAYERS = {layers}

# A change in one of these runs the rules again.
WATCHED = {watched}


def plan_and_layers(wildcards):
    return [PLAN] + ["--layer=" + layer for layer in LAYERS]
'''


def fill(bundle: Bundle) -> None:
    """Users' text reaches the shell only as parameters, which Snakemake quotes. In an input, braces are a wildcard."""
    workflow, files = add_workflow(bundle)
    every, last = jobs(bundle.plan)
    paths = [workflow.name, *(path.as_posix() for file in files for path in [file.path, *file.parts])]
    head = _HEAD.format(
        plan=literal(f"./{workflow.name}"),
        layers=literal([file.path.as_posix() + file.inner for file in files]),
        watched=literal([path for path in dict.fromkeys(paths) if "{" not in path]),
    )
    steps = f"{bundle.plain_name}.steps"
    rules = [
        _rule(job.name, described(job.step), job.address, f"{steps}/{job.name}.parquet", job.inputs) for job in every
    ]
    rules.append(_rule("result", [COLLECTS], "result", bundle.result_name(), last))
    bundle.texts[bundle.path] = "\n\n".join([head, *rules])
    bundle.usage = f"Run it with: snakemake --cores 1 --snakefile {shlex.quote(str(bundle.path))}"


def _rule(name: str, notes: list[str], address: str, output: str, takes: list[Job]) -> str:
    inputs = "".join(f"\n        {job.name}=rules.{job.name}.output," for job in takes)
    flags = "".join(f'\n        " --input {{input.{job.name}:q}}"' for job in takes)
    default = "\n    default_target: True" if address == "result" else ""
    return f"""{comment("#", *notes)}
rule {name}:{default}
    input:
        WATCHED,{inputs}
    output:
        "{output}",
    params:
        plan_and_layers,
    shell:
        "tensity step {{params[0]:q}} {address} -o {{output:q}}"{flags}
"""
