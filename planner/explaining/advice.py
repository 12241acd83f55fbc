"""Which operations and maps suit which columns of a data set."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...catalog.catalog import Catalog
from ...catalog.data.points import holds_points
from ...catalog.data.sources import Sources, assume_decimal, open_sources
from ...catalog.declarations import as_declaration
from ...catalog.geometry.atlas import Atlas
from ...catalog.labels import Kind
from ...catalog.quantities import Absent, Column, Count, Quantity, Ratio
from ...catalog.refusal import Refusal
from ...operations import FINE, REGISTRY, Operation, S
from ...operations.maps import Drawn
from ...operations.points.analyses import OF_LAYERS
from ...operations.statistics.declaring import DECLARED
from ..checking.fields import Places, takes_field
from ..checking.rules import can_take
from ..checking.syntax import function_of, is_on_points, takes
from ..question.meaning import Meaning
from ..question.options import read_options
from ..question.references import References
from .layout import headed
from .reference import named

Record = dict[str, Any]


def advice(sources: Sources, operation: str | None = None, **options: Any) -> Record:
    """Each column with its `operations` and `maps`, or only those that suit one operation.

    `per_area` lists the statistics that take an amount as its density.
    A column whose label is unsettled, or a rate that lacks its base, has a `note` that says what would open more.
    """
    name, settings = operation and named(operation)[0].name, read_options(options)
    model = Path(settings.model) if settings.model else None
    layers = open_sources(sources)
    assume_decimal({layer.name: layer for layer in layers}, settings.decimal)
    catalog = Catalog(layers, Atlas(), key=settings.key, model=model)
    catalog.declare(settings.declare)
    columns = list(_columns(catalog))
    suited = [each for each in columns if name is None or name in each["operations"] + each["per_area"] + each["maps"]]
    return {
        "operation": name,
        "columns": suited,
        "unsettled": [each["column"] for each in columns if not each["settled"]],
    }


def _columns(catalog: Catalog) -> Iterator[Record]:
    meaning = Meaning(References(catalog))
    for column in (column for dataset in catalog.datasets.values() for column in _own_columns(dataset.name, catalog)):
        label, short = catalog.label(column), catalog.short(column)
        record = {"column": short, "is": as_declaration(label), "settled": label.settled, "note": None}
        try:
            value = (
                meaning.references.features(short)
                if isinstance(column, Count)
                else meaning.references.quantity(str(column))
            )
        except Refusal as refusal:
            yield record | {
                "operations": [],
                "per_area": [],
                "maps": [],
                "note": " ".join([refusal.cause, *refusal.fixes[:1]]),
            }
            continue
        places = Places(catalog.layer(column))
        suiting = [
            operation for operation in REGISTRY if operation.listed and _suits(operation, value, places, meaning)
        ]
        per_area = [
            operation.name
            for operation in REGISTRY
            if operation not in suiting and _is_put_per_area(operation, value, places)
        ]
        if isinstance(value, Ratio) and isinstance(value.per, Absent) and not places.from_points:
            suiting = [operation for operation in suiting if not takes(operation.name, S)]
            record["note"] = "To weight it, its base must be known and among the sources."
        maps = [operation.name for operation in suiting if isinstance(operation.gives.quantity, Drawn)]
        others = dict.fromkeys(operation.name for operation in suiting if operation.name not in maps)
        yield record | {"operations": list(others), "per_area": per_area, "maps": maps}


def _own_columns(name: str, catalog: Catalog) -> list[Column]:
    """Points are events to count, too."""
    count = [Count(name)] if holds_points(catalog.layer(Count(name))) else []
    return [*count, *(Column(name, column) for column in catalog.datasets[name].columns)]


def _suits(operation: Operation, value: Quantity, places: Places, meaning: Meaning) -> bool:
    """Whether a chain from this column may start with the operation."""
    if is_on_points(operation.name):
        counts_only = function_of(operation) in OF_LAYERS and not isinstance(value, Count)
        return not counts_only and places.fault(operation, value) is None
    if places.from_points and operation.moves and (operation.gives.on is FINE or places.is_sample(value)):
        return False
    return can_take(operation, value, meaning)


def _is_put_per_area(operation: Operation, value: Quantity, places: Places) -> bool:
    """A statistic of rates takes an amount of regions as its density."""
    of_rates = function_of(operation) in DECLARED and Kind.INTENSIVE in operation.takes[0].kinds
    return of_rates and value.kind is Kind.EXTENSIVE and not places.from_points


def advice_text(record: Record) -> str:
    """Columns that suit the same operations are listed together."""
    if name := record["operation"]:
        lines = [
            f"  {each['column']} ({each['is']}){', per km²' * (name in each['per_area'])}" for each in record["columns"]
        ]
        none = "a field, which another operation makes first" if takes_field(named(name)[0]) else "none of the columns"
        unsure = [f"Too unsure to say: {', '.join(record['unsettled'])}"] if record["unsettled"] else []
        return "\n".join([f"Columns that {name} takes" if lines else f"{name} takes {none}.", *lines, *unsure])
    groups: dict[tuple, list[str]] = {}
    for each in record["columns"]:
        rows = [("per km²", ", ".join(each["per_area"])), ("maps", ", ".join(each["maps"])), ("note", each["note"])]
        if each["settled"]:
            rows[:0] = [("is", each["is"]), ("takes", ", ".join(each["operations"]) or "no operation")]
        groups.setdefault(tuple(row for row in rows if row[1]), []).append(each["column"])
    return "\n".join(line for rows, names in groups.items() for line in [", ".join(names), *headed(rows)])
