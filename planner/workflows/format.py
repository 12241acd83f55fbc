"""The workflow file. It is data: loading one runs no code."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from ...catalog.files.access import admit
from ...catalog.labels import Kind
from ...catalog.refusal import Refusal
from ...catalog.types import Pieces, Support
from ..question.options import Options
from ..search.steps import Step

VERSION = 1
MOST_BYTES = 20_000_000


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class SavedStep(_Record):
    operation: str
    inputs: list[int] = Field(default=[], description="Earlier steps of the same answer, numbered from 1.")
    quantity: str
    kind: Kind
    on: str = Field(
        description="`target`, `regions of LAYER`, `pieces of LAYER`, `points of LAYER` or `field of LAYER`."
    )


class SavedAnswer(_Record):
    want: str
    steps: list[SavedStep] = Field(min_length=1, description="The last one gives the answer.")


class Workflow(_Record):
    format: Literal["tensity-workflow"]
    version: Literal[1]
    sources: dict[str, str] = Field(description="Each layer's name and its path, from the workflow's folder.")
    on: str | None = None
    options: Options = Options.model_construct()
    labels: dict[str, str] = Field(
        default={}, description="Every label that the plan acts on, in the words of `--declare`."
    )
    pinned: dict[str, JsonValue] = Field(
        default={},
        description="The parameters of the methods that were chosen from the data, so that a rerun chooses nothing.",
    )
    answers: list[SavedAnswer] = Field(min_length=1)


def support_text(support: Support) -> str:
    is_target = not isinstance(support, Pieces) and support.is_target
    return "target" if is_target else f"{type(support).__name__.lower()} of {support.name}"


def saved_steps(last: Step) -> list[SavedStep]:
    numbers = {step: number for number, step in enumerate(last.walk(), 1)}
    return [
        SavedStep(
            operation=step.operation.name,
            inputs=[numbers[each] for each in step.inputs],
            quantity=str(step.type.quantity),
            kind=step.type.kind,
            on=support_text(step.type.support),
        )
        for step in numbers
    ]


def read_workflow(path: Path) -> Workflow:
    admit(path)
    try:
        if path.stat().st_size > MOST_BYTES:
            raise Refusal("too-large", f"{path} is over {MOST_BYTES // 10**6} MB, the limit for a workflow.")
        return Workflow.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except ValidationError as error:
        first = min(error.errors(), key=lambda each: each["loc"] != ("version",))
        if first["loc"] == ("version",) and isinstance(first["input"], int) and first["input"] > VERSION:
            cause = f"{path} is a workflow of version {first['input']}, and this Tensity reads up to {VERSION}."
            raise Refusal("newer-workflow", cause, ["Upgrade Tensity."]) from None
        place = f"at {'.'.join(map(str, first['loc']))}: " if first["loc"] else ""
        fixes = ["Write one with: tensity plan WANT --from FILE --on TARGET -o workflow.json"]
        raise Refusal("bad-workflow", f"{path} is not a workflow: {place}{first['msg']}.", fixes) from None
    except (OSError, ValueError) as error:
        raise Refusal("bad-workflow", f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from None
