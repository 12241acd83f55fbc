"""The options that a confined process accepts. Any other is refused, so a new option is closed until it is listed."""

from __future__ import annotations

import re

from ...catalog.files.access import is_confined
from ...catalog.refusal import Refusal
from ..question.options import Options

_SETTINGS = {"same_extent", "missing", "overlap", "crs", "method", "interval", "use", "avoid", "decimal"}
_COLUMNS = {"declare", "key", "covariates", "via_ids", "weight"}
_FILES = {"model", "weights", "via"}
SERVED = frozenset(_SETTINGS | _COLUMNS | _FILES)
"""Each of these names nothing outside the request, or a file that is opened through `admit`."""

_CRS_CODE = re.compile(r"([^=+\[]+=)?([A-Za-z]\w*:\w+|\d+)")


def check_options(options: Options) -> None:
    if not is_confined():
        return
    for name in options.model_dump(exclude_defaults=True).keys() - SERVED:
        fixes = ["Leave it out, or use the command line."]
        raise Refusal("not-served", f"A server does not take the option {name}.", fixes)
    for spec in options.crs:
        if not _CRS_CODE.fullmatch(spec):
            cause = "A server takes a CRS only by its code, since a PROJ string or WKT can name files."
            raise Refusal("not-served", cause, ["Give one such as: --crs EPSG:4326"])
