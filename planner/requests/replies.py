"""What a program gets back, from a server or from `--json`. A reply may hold more fields than these."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from ...catalog.labels import Kind


class Reply(BaseModel):
    model_config = ConfigDict(extra="allow", use_attribute_docstrings=True, defer_build=True)


class Cause(Reply):
    code: str
    """A stable slug, such as `unsettled-label`."""
    cause: str
    fixes: list[str]
    """What would open a path. A flag in a fix is the request's field of that name; `--from` is `sources`."""


class Refused(Reply):
    refusal: Cause


class FileEntry(Reply):
    address: str
    """What to give as `file`, in `sources` or as `on`."""
    rows: int
    columns: int
    has_geometry: bool


class FilesReply(Reply):
    files: list[FileEntry]
    notes: list[str]


class Attribute(Reply):
    name: str
    kind: Kind
    """The best guess. It is acted on unasked only if `settled`."""
    per: str | None
    """A rate's base: `area`, a column, or a word for a base that the layer lacks."""
    confidence: float
    settled: bool
    per_settled: bool
    evidence: list[str]


class InspectReply(Reply):
    name: str
    rows: int
    crs: str | None
    attributes: list[Attribute]
    notes: list[str]


class Chain(Reply):
    chain: list[str]
    """The operations on the asked attribute's own path."""
    exact: bool
    assumptions: list[str]


class PlannedAnswer(Chain):
    name: str
    """The result's column."""


class RankedPlan(Chain):
    equivalents: list[list[str]]
    """Other chains that compute the same numbers."""
    answers: list[PlannedAnswer]
    """One for each question. `chain` and `equivalents` above are those of the first."""


class PlanReply(Reply):
    target: str
    plans: list[RankedPlan]
    """Best first."""
    output: str | None = None


class ExplainedAnswer(Reply):
    name: str
    chain: list[str]
    exact: bool


class ExplainReply(Reply):
    target: str
    answers: list[ExplainedAnswer]
    methods: str
    """A paragraph for the methods section of a report."""
    text: str | None = None
    """The explanation as `tensity explain` prints it."""


class Fault(Reply):
    step: int | None
    severity: Literal["error", "warning"]
    code: str
    cause: str
    fix: str


class CheckedStep(Reply):
    step: int
    operation: str
    type: str


class CheckedAnswer(Reply):
    name: str
    steps: list[CheckedStep]
    faults: list[Fault]
    repaired: str | None
    """The chain without its faults, if it has any and they can be mended."""


class CheckReply(Reply):
    ok: bool
    """Whether no fault is an error."""
    answers: list[CheckedAnswer]
    notes: list[str]


class Answer(Chain):
    question: str
    missing_targets: int
    more_columns: list[str]
    """The answer's further columns, such as its margin of error."""


class Amount(Reply):
    """Where one amount went."""

    column: str
    total: float
    allocated: float
    outside: float
    missing: float


class RunReply(Reply):
    rows: int
    """How many the whole result has."""
    output: str | None
    name_column: str | None = None
    """The target's column that names its regions."""
    answers: dict[str, Answer]
    account: list[Amount]
    notes: list[str]
    table: list[dict[str, Any]] | None = None
    """Rows without geometry. A missing value is null."""
    geojson: dict[str, Any] | None = None


class MapReply(Reply):
    caption: str
    """What each map shows, and what it assumes."""
    output: str | None
    png: str | None = None
    """The picture in base64, unless it was written to `output`."""
