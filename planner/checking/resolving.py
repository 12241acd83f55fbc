"""From the text of chains to followed chains: their names are looked up in the data or, without any, in `--declare`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from ...catalog.catalog import Catalog
from ...catalog.data.points import holds_points
from ...catalog.declarations import SameAs, parse_declaration, unquoted
from ...catalog.labelling.unsettled import declare_flag
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Absent, Column, Constant, Count, Quantity, Ratio, Scaled, Weights, quoted
from ...catalog.refusal import Refusal
from ...catalog.types import Type
from ...operations import R, S
from ...operations.points.analyses import OF_HEIGHTS
from ...operations.weights import METHODS
from ..question.meaning import Meaning
from ..question.references import References, area_unit
from ..question.situation import Situation
from ..question.syntax import Name, names_in, parse
from .chains import CheckedChain
from .fields import Places, given_by
from .rules import Flow, Link, advance
from .scopes import DataScope, NamedScope, PointsScope, catalog_of
from .syntax import EXAMPLE, Typed, TypedChain, declared, function_of, is_function, is_number, is_on_points, takes

_STOCK = {"ERA": "extensive", "IRA": "intensive per area"}
_REGIONS = "regions"
_WEIGHTS = re.compile(r"(\w+)\((`[^`]*`|\w+), (.+)\)")


def follow_on_data(
    chains: Sequence[TypedChain], situation: Situation, goal: Quantity | None = None
) -> list[CheckedChain]:
    """A chain that names no column starts from the first one of `goal`. With no target, only types are followed."""
    meaning = Meaning(References(situation.catalog))
    unnamed = str(goal.columns()[0]) if goal else None
    read = [_read(chain._replace(start=chain.start or unnamed), meaning) for chain in chains]
    target = None if situation.on is None and goal is None else situation.target
    is_whole = isinstance(situation.on, str) and situation.on == "whole"
    named = [each for start, links in read for each in (start, *_operands(links))]
    on_regions = [each for each in named if not any(map(holds_points, map(situation.catalog.layer, each.columns())))]

    @cache
    def regions_of(column: Column) -> DataScope:
        return DataScope(column, on_regions, meaning.references, situation)

    def followed(start: Quantity, links: list[Link]) -> CheckedChain:
        column = _first_column(start, links)
        places = Places(layer := situation.catalog.layer(column), target, is_whole)
        if places.from_points or any(is_on_points(link.operation) for link in links):
            scope = PointsScope(layer, target)
        else:
            scope = NamedScope("source") if target is None else regions_of(column)
        here = scope.target if isinstance(start, Constant) else scope.start
        return CheckedChain(Type(start, here), links, scope, meaning, places)

    return [followed(start, links) for start, links in read]


def _first_column(start: Quantity, links: list[Link]) -> Column:
    if columns := [column for each in (start, *_operands(links)) for column in each.columns()]:
        return columns[0]
    raise Refusal("bad-chain", "The chain names no column.", [EXAMPLE])


def follow_without_data(
    chains: Sequence[TypedChain], declare: Mapping[str, str], level: str = "source"
) -> list[CheckedChain]:
    """A chain that names no column starts from `ERA`, an amount, or from `IRA`, a rate per area."""
    chains = [chain._replace(start=chain.start or _stock_start(chain)) for chain in chains]
    meaning = Meaning(References(_declared_catalog(chains, declare)))
    return [_without_regions(*_read(chain, meaning), meaning, level) for chain in chains]


def _without_regions(start: Quantity, links: list[Link], meaning: Meaning, level: str) -> CheckedChain:
    scope = NamedScope(level)
    return CheckedChain(Type(start, scope.start), links, scope, meaning)


def _operands(links: list[Link]) -> list[Quantity]:
    return [link.other for link in links if link.other is not None and not isinstance(link.other, Absent | Weights)]


def _stock_start(chain: TypedChain) -> str:
    kinds = declared(chain.links[0].operation)[0].takes[0].kinds
    return "IRA" if kinds and Kind.EXTENSIVE not in kinds else "ERA"


def _declared_catalog(chains: Sequence[TypedChain], declare: Mapping[str, str]) -> Catalog:
    """To be named as a size or a base is to be an amount. Any other column must be declared."""
    labels = {unquoted(name): text for name, text in declare.items()}
    said = [parse_declaration(name, text) for name, text in labels.items()]
    sizes = [unquoted(label.per) for label in said if not isinstance(label, SameAs) and label.per]
    needed = [unquoted(chain.start or "") for chain in chains if not is_number(chain.start or "")]
    for typed in (typed for chain in chains for typed in chain.links if typed.argument and not _weights(typed)):
        names = names_in(parse(typed.argument or "").expression)
        is_operand = not takes(typed.operation, S) and (takes(typed.operation, R) or is_function(typed.operation))
        (needed if is_operand else sizes).extend(unquoted(name.text) for name in names)
    nothing = catalog_of([], {})
    columns = [name for name in sizes if name != _REGIONS and not area_unit(Name(name), nothing)]
    labels = dict.fromkeys(columns, "extensive") | {name: _STOCK[name] for name in needed if name in _STOCK} | labels
    if unknown := [name for name in needed if name not in labels]:
        fixes = [declare_flag(unknown[0], text) for text in ("extensive", "intensive per BASE", "order_statistic")]
        cause = f"Without data, nothing says what {unknown[0]} is."
        raise Refusal("unsettled-label", cause, [f"Declare it: {', or '.join(fixes)}", "Or add its layer: --from FILE"])
    return catalog_of([("", name) for name in labels], {quoted(name): text for name, text in labels.items()})


def _read(chain: TypedChain, meaning: Meaning) -> tuple[Quantity, list[Link]]:
    if chain.start is None:
        raise Refusal("bad-chain", "The chain does not say which column it starts from.", [EXAMPLE])
    start = _start(chain.start, chain.links, meaning)
    flow, links = Flow(start), []
    for typed in chain.links:
        links.append(link := Link(typed.operation, _other(typed, flow.quantity, meaning), typed.on))
        on_points = is_on_points(link.operation)
        flow = Flow(given_by(link, flow.quantity)) if on_points else advance(flow, link, meaning)[0]
    return start, links


def _start(text: str, links: list[Typed], meaning: Meaning) -> Quantity:
    if not meaning.catalog.matches(text) and (is_number(text) or text.startswith("count(")):
        return meaning.of(parse(text).expression)
    is_height = any(function_of(declared(link.operation)[0]) in OF_HEIGHTS for link in links[:1])
    return meaning.references.quantity(text, is_height=is_height)


def _weights(typed: Typed) -> Weights | None:
    """A method's weights, as a plan spells them. They are taken on trust."""
    found = _WEIGHTS.fullmatch(typed.argument or "")
    return Weights(found[1], unquoted(found[2]), found[3]) if found and found[1] in METHODS else None


def _other(typed: Typed, value: Quantity, meaning: Meaning) -> Quantity | None:
    """Left out, a size is the rate's base, the number of regions for `average`, and otherwise area."""
    name, argument, catalog = typed.operation, typed.argument, meaning.catalog
    value = value.inner if isinstance(value, Scaled) else value
    base = value.per if isinstance(value, Ratio) else None
    if weights := _weights(typed):
        return weights
    if is_function(name) or is_on_points(name):
        return _further_input(name, argument, meaning) if argument else None
    if not takes(name, S):
        if takes(name, R) != (argument is not None):
            cause = f"{name} takes no size." if argument else f"{name} needs a second operand: {name}(COLUMN)."
            raise Refusal("bad-chain", cause, [f"See: tensity operations {name}"])
        other = meaning.of(parse(argument).expression) if argument else None
        if name == "scale" and not isinstance(other, Constant):
            raise Refusal("bad-chain", "scale takes a number, as in scale(100).")
        return other
    regions = Count("".join(column.dataset for column in value.columns()[:1]))
    counts = argument in (_REGIONS, str(regions)) and not catalog.matches(argument or "")
    if counts or (argument is None and name == "average"):
        return regions
    if argument is None:
        return base if base and name in ("extensify", "weightedAverage") else AREA
    if isinstance(base, Column) and set(catalog.matches(argument)) & set(catalog.same_as(base)):
        return base
    size = meaning.of(parse(argument, lambda text: bool(catalog.matches(text))).expression)
    return AREA if isinstance(size, Scaled) and replace(size, inner=AREA) == size else size


def _further_input(name: str, argument: str, meaning: Meaning) -> Quantity:
    want = parse(argument, lambda text: bool(meaning.catalog.matches(text)))
    if want.name or not names_in(want.expression):
        cause = f"In a chain {name} is written without its settings, which only a question can give it."
        raise Refusal("bad-chain", cause, [f"Write: {name}, or {name}(COLUMN) for its second input."])
    return meaning.of(want.expression)
