"""The options of a question. Keywords in Python and flags on the command line have the same names."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, WrapValidator

from ...catalog.declarations import split_specs
from ...catalog.refusal import Refusal, suggestion


def _texts(given: Any) -> Any:
    """One value or several, as a list of texts. A mapping becomes `KEY=VALUE`."""
    if isinstance(given, Mapping):
        return [f"{key}={value}" for key, value in given.items()]
    return [str(each) for each in (given if isinstance(given, Iterable) and not isinstance(given, str) else [given])]


def _path(given: Any) -> Any:
    return os.fspath(given) if isinstance(given, os.PathLike) else given


def _level(given: Any) -> Any:
    """True stands for 0.9, and so does 90."""
    if isinstance(given, bool):
        return 0.9 if given else None
    return given / 100 if isinstance(given, int | float) and given > 1 else given


def _path_or_frame(given: Any, as_text: Any) -> Any:
    return given if hasattr(given, "columns") else as_text(_path(given))


Texts = Annotated[tuple[str, ...], BeforeValidator(_texts)]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    declare: Annotated[dict[str, str], BeforeValidator(split_specs)] = Field(
        default={}, description='What columns are, such as {"pop": "extensive", "pct": "intensive per 100 pop"}.'
    )
    same_extent: bool = Field(
        default=False, description="Sources and target cover the same ground, so totals are conserved."
    )
    missing: Literal["keep", "skip"] = Field(
        default="keep",
        description="With `skip`, a target that draws on a missing value gets the answer of its known parts.",
    )
    overlap: Literal["add", "first"] | None = Field(
        default=None, description="What source regions that lie on top of each other mean."
    )
    crs: Texts = Field(default=(), description="The CRS of layers that have none, or LAYER=CRS for one layer.")
    method: str | None = Field(
        default=None,
        description="How amounts are spread inside a source region, such as `area`. By default a back-test chooses.",
    )
    weights: Annotated[str | None, WrapValidator(_path_or_frame)] = Field(
        default=None, description="The layer, LAYER.COLUMN or file that amounts follow inside a source region."
    )
    interval: Annotated[float | None, BeforeValidator(_level), Field(gt=0, lt=1)] = Field(
        default=None,
        description="Add an interval with this level, such as 0.9, as the columns <name>_low and <name>_high.",
    )
    covariates: Texts = Field(
        default=(), description="The covariates that may predict a field from point samples; `none` for none."
    )
    use: Texts = Field(default=(), description="Operations that the chain must have.")
    avoid: Texts = Field(default=(), description="Operations that the plan must not have.")
    key: Texts = Field(
        default=(), description="The columns that join tables to boundaries, each as [TABLE.]COLUMN[=[LAYER.]COLUMN]."
    )
    via: Annotated[str | None, WrapValidator(_path_or_frame)] = Field(
        default=None, description="A crosswalk to use in place of geometry: a file, or the name of a source."
    )
    via_ids: str | None = Field(
        default=None, description="The crosswalk's SOURCE_COLUMN,TARGET_COLUMN, where they are not evident."
    )
    weight: Texts = Field(default=(), description="The crosswalk's weights, each as [AMOUNT=]COLUMN[ in UNIT].")
    decimal: Texts = Field(
        default=(),
        description="The decimal mark, `.` or `,`, of tables whose cells show none, or TABLE=MARK for one table.",
    )
    model: Annotated[str | None, BeforeValidator(_path)] = Field(
        default=None, description="A labelling model written by `tensity train`."
    )


def read_options(given: Mapping[str, Any]) -> Options:
    try:
        return Options(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        if first["type"] == "extra_forbidden":
            raise Refusal(
                "bad-option", f"There is no option {name}.", [suggestion(name, Options.model_fields)]
            ) from None
        raise Refusal("bad-option", f"The option {name} cannot be {first['input']!r}. {first['msg']}.") from None
