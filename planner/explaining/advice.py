"""Which operations and maps suit which columns of a data set."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...catalog.catalog import Catalog
from ...catalog.data.sources import Sources, assume_decimal, open_sources
from ...catalog.declarations import as_declaration
from ...catalog.geometry.atlas import Atlas
from ...catalog.quantities import Absent, Column, Ratio
from ...catalog.refusal import Refusal
from ...operations import REGISTRY, S
from ...operations.maps import Drawn
from ..checking.rules import can_take
from ..checking.syntax import takes
from ..question.meaning import Meaning
from ..question.options import read_options
from ..question.references import References
from .layout import headed
from .reference import named

Record = dict[str, Any]


def advice(sources: Sources, operation: str | None = None, **options: Any) -> Record:
    """Each column with its `operations` and `maps`, or only those that suit one operation.

    A column whose label is unsettled, or a rate that lacks its base, has a `note` that says what would open more.
    """
    name, settings = operation and named(operation)[0].name, read_options(options)
    model = Path(settings.model) if settings.model else None
    layers = open_sources(sources)
    assume_decimal({layer.name: layer for layer in layers}, settings.decimal)
    catalog = Catalog(layers, Atlas(), key=settings.key, model=model)
    catalog.declare(settings.declare)
    columns = list(_columns(catalog))
    suited = [each for each in columns if name is None or name in each["operations"] + each["maps"]]
    return {
        "operation": name,
        "columns": suited,
        "unsettled": [each["column"] for each in columns if not each["settled"]],
    }


def _columns(catalog: Catalog) -> Iterator[Record]:
    meaning = Meaning(References(catalog))
    for column in (Column(dataset.name, name) for dataset in catalog.datasets.values() for name in dataset.columns):
        label, short = catalog.label(column), catalog.short(column)
        record = {"column": short, "is": as_declaration(label), "settled": label.settled, "note": None}
        try:
            value = meaning.references.quantity(str(column))
        except Refusal as refusal:
            yield record | {"operations": [], "maps": [], "note": " ".join([refusal.cause, *refusal.fixes[:1]])}
            continue
        suiting = [operation for operation in REGISTRY if operation.listed and can_take(operation, value, meaning)]
        if isinstance(value, Ratio) and isinstance(value.per, Absent):
            suiting = [operation for operation in suiting if not takes(operation.name, S)]
            record["note"] = "To weight it, its base must be known and among the sources."
        maps = [operation.name for operation in suiting if isinstance(operation.gives.quantity, Drawn)]
        others = dict.fromkeys(operation.name for operation in suiting if operation.name not in maps)
        yield record | {"operations": list(others), "maps": maps}


def advice_text(record: Record) -> str:
    """Columns that suit the same operations are listed together."""
    if name := record["operation"]:
        lines = [f"  {each['column']} ({each['is']})" for each in record["columns"]]
        unsure = [f"Too unsure to say: {', '.join(record['unsettled'])}"] if record["unsettled"] else []
        return "\n".join(
            [f"Columns that {name} takes" if lines else f"{name} takes none of the columns.", *lines, *unsure]
        )
    groups: dict[tuple, list[str]] = {}
    for each in record["columns"]:
        rows = [("maps", ", ".join(each["maps"])), ("note", each["note"])]
        if each["settled"]:
            rows[:0] = [("is", each["is"]), ("takes", ", ".join(each["operations"]) or "no operation")]
        groups.setdefault(tuple(row for row in rows if row[1]), []).append(each["column"])
    return "\n".join(line for rows, names in groups.items() for line in [", ".join(names), *headed(rows)])
