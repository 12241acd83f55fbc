"""What a program may ask. The fields are named as the flags of the command line are."""

from __future__ import annotations

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from ..question.options import Options
from ..workflows.format import Workflow

Text = Annotated[str, Field(min_length=1)]
Texts = Annotated[list[Text], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]
"""As in Python, one text stands for a list of one."""
READING = ("declare", "key", "decimal", "model")
"""The options that bear on how one file is read and labelled."""


class Request(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)

    leaves_out: ClassVar[frozenset[str]] = frozenset()
    """Inherited fields that this request does not take."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return {name: value for name, value in given.items() if value is not None} if isinstance(given, dict) else given

    @classmethod
    def takes(cls) -> list[str]:
        """The request's own fields, and then its options."""
        names = (name for name in cls.model_fields if name not in cls.leaves_out)
        return sorted(names, key=lambda name: name in Options.model_fields)


class WithOptions(Request, Options):
    @field_validator("declare", mode="before")
    @classmethod
    def _is_declarations(cls, given: Any) -> Any:
        if not isinstance(given, dict | list | str):
            raise ValueError('it must be an object, such as {"pop": "extensive"}')
        return given

    @property
    def options(self) -> Options:
        return Options(**{name: getattr(self, name) for name in self.model_fields_set & Options.model_fields.keys()})


class FilesRequest(Request):
    folder: Text = "."
    """A folder, or a file that holds several layers."""


class InspectRequest(WithOptions):
    leaves_out = frozenset(Options.model_fields.keys() - READING)

    file: Text
    """A layer or table: FILE, or FILE:LAYER."""
    beside: Texts = []
    """More evidence: a table's boundaries, or a nested layer with the same columns."""
    match: str = ""
    """List only the columns whose names hold this text, in any letter case."""


class Question(WithOptions):
    """Either `wants` and `sources`, or a `workflow`."""

    wants: Texts = []
    """What to compute, one column each: "pop", "pop per km2", "share = 100 * poor / pop", "mean(pop)".
    Put odd names in backticks; "tracts.pop" picks one layer's column."""
    sources: Texts | dict[Text, Text] = []
    """The files that hold those columns, or an object from layer names to files. A table needs its boundaries too."""
    on: Text | None = None
    """Where the answer is wanted: a file, "whole", "by:COLUMN", "grid:5km", "hex:5km", "h3:8" or "buffer:FILE:500m".
    Left out, it is the source's own regions."""
    workflow: Text | Workflow | None = None
    """Instead of a question and its options: the path of a saved workflow, or the workflow itself."""

    @model_validator(mode="after")
    def _asks_one_way(self) -> Self:
        if self.workflow is None and not (self.wants and self.sources):
            raise ValueError("give `wants` and `sources`, or a `workflow`")
        if self.workflow is not None:
            _alone(self.model_dump(include=Question.model_fields.keys() - {"workflow"}, exclude_defaults=True))
        return self


def _alone(others: dict[str, Any]) -> None:
    if others:
        raise ValueError(f"a workflow holds its own question and options, so `{next(iter(others))}` has no place")


class ExplainRequest(Question):
    chains: Annotated[Texts, Field(max_length=2)] = []
    """One chain to compare with the plan, or two to compare with each other: "interpolate -> weightedAverage(area)"."""
    verify: bool = False
    """Run both sides of each comparison, and give the largest difference."""
    trace: Text | None = None
    """A target region, to list which sources gave how much to it: its name, "COLUMN=VALUE" or "row:3"."""


class CheckRequest(WithOptions):
    """Either a `chain` or a `workflow`."""

    chain: Text | None = None
    """A column and the operations on it: "rate -> mereoSum -> choropleth". Among them are intensify(SIZE),
    extensify(SIZE), mereoSum, mereoDiv, weightedAverage(SIZE), interpolate, average and proportionalSymbols."""
    sources: Texts | dict[Text, Text] = []
    """The files that hold the chain's columns. Without any, `declare` says what the columns are."""
    on: Text | None = None
    """The target, as for `run`, to check each move against the regions too."""
    workflow: Text | None = None
    """The path of a workflow. Of the options, only `declare` can overrule it."""

    @model_validator(mode="after")
    def _checks_one_thing(self) -> Self:
        if (self.chain is None) == (self.workflow is None):
            raise ValueError("give a `chain` or a `workflow`")
        if self.workflow is not None:
            _alone(self.model_dump(exclude={"workflow", "declare"}, exclude_defaults=True))
        return self


class Writing(Request):
    overwrite: bool = False
    """Replace `output` if it exists."""


class PlanRequest(Writing, Question):
    output: Annotated[str, Field(pattern=r"\.json$")] | None = None
    """Save the best plan as a workflow, in this .json file."""


class RunRequest(Writing, Question):
    output: Text | None = None
    """Write the result to this file: .gpkg, .parquet, .geojson, .fgb, .shp, .zip, .csv or, for a grid, .tif."""
    rows: Annotated[int, Field(ge=0)] | None = None
    """Put only so many of the first rows in the reply. Left out: all of them, or none if there is an `output`."""
    form: Literal["table", "geojson"] = "table"
    """How the reply holds those rows: as `table`, without geometry, or as `geojson`, in longitude and latitude."""


class MapRequest(Writing, Question):
    output: Text | None = None
    """Write the picture to this file: .png, .svg or .pdf. Left out, the reply holds it."""
    style: Text | None = None
    """choropleth, isopleth, symbols or categorical; for memberships also charts, cartogram, sweep or alternatives.
    Left out, it is chosen by type.
    """
    cells: int | None = None
    """The width of a grid of membership charts."""
    classes: int | list[float] | None = None
    """The number of classes of a rate, or the breaks between them."""
    title: Annotated[str, Field(max_length=200)] | None = None
    """The title of the first map."""
