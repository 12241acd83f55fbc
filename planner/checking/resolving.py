"""From the text of chains to followed chains: their names are looked up in the data or, without any, in `--declare`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...catalog.catalog import Catalog
from ...catalog.declarations import SameAs, parse_declaration, unquoted
from ...catalog.labelling.unsettled import declare_flag
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Absent, Column, Constant, Count, Quantity, Ratio, Scaled, quoted
from ...catalog.refusal import Refusal
from ...catalog.types import Type
from ...operations import R, S
from ..question.meaning import Meaning
from ..question.references import References, area_unit
from ..question.situation import Situation
from ..question.syntax import Name, names_in, parse
from .chains import CheckedChain
from .rules import Flow, Link, advance
from .scopes import DataScope, NamedScope, catalog_of
from .syntax import EXAMPLE, Typed, TypedChain, declared, is_function, takes

_STOCK = {"ERA": "extensive", "IRA": "intensive per area"}
_REGIONS = "regions"


def follow_on_data(
    chains: Sequence[TypedChain], situation: Situation, goal: Quantity | None = None
) -> list[CheckedChain]:
    """A chain that names no column starts from the first one of `goal`. With no target, only types are followed."""
    meaning = Meaning(References(situation.catalog))
    unnamed = str(goal.columns()[0]) if goal else None
    read = [_read(chain._replace(start=chain.start or unnamed), meaning) for chain in chains]
    if situation.on is None and goal is None:
        return [_without_regions(start, links, meaning) for start, links in read]
    used = [each for start, links in read for each in (start, *_operands(links))]
    starts = dict.fromkeys(start for start, _ in read)
    scopes = {start: DataScope(start.columns()[0], used, meaning.references, situation) for start in starts}
    return [CheckedChain(Type(start, scopes[start].start), links, scopes[start], meaning) for start, links in read]


def follow_without_data(
    chains: Sequence[TypedChain], declare: Mapping[str, str], level: str = "source"
) -> list[CheckedChain]:
    """A chain that names no column starts from `ERA`, an amount, or from `IRA`, a rate per area."""
    chains = [chain._replace(start=chain.start or _stock_start(chain)) for chain in chains]
    meaning = Meaning(References(_declared_catalog(chains, declare)))
    return [_without_regions(*_read(chain, meaning), meaning, level) for chain in chains]


def _without_regions(start: Quantity, links: list[Link], meaning: Meaning, level: str = "source") -> CheckedChain:
    return CheckedChain(Type(start, (levels := NamedScope(level)).start), links, levels, meaning)


def _operands(links: list[Link]) -> list[Quantity]:
    return [link.other for link in links if link.other is not None and not isinstance(link.other, Absent)]


def _stock_start(chain: TypedChain) -> str:
    kinds = declared(chain.links[0].operation)[0].takes[0].kinds
    return "IRA" if kinds and Kind.EXTENSIVE not in kinds else "ERA"


def _declared_catalog(chains: Sequence[TypedChain], declare: Mapping[str, str]) -> Catalog:
    """To be named as a size or a base is to be an amount. Any other column must be declared."""
    labels = {unquoted(name): text for name, text in declare.items()}
    said = [parse_declaration(name, text) for name, text in labels.items()]
    sizes = [unquoted(label.per) for label in said if not isinstance(label, SameAs) and label.per]
    needed = [unquoted(chain.start or "") for chain in chains]
    for typed in (typed for chain in chains for typed in chain.links if typed.argument):
        names = names_in(parse(typed.argument or "").expression)
        (needed if takes(typed.operation, R) else sizes).extend(unquoted(name.text) for name in names)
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
    start = meaning.references.quantity(chain.start)
    flow, links = Flow(start), []
    for typed in chain.links:
        links.append(Link(typed.operation, _other(typed, flow.quantity, start.columns()[0], meaning), typed.on))
        flow = advance(flow, links[-1], meaning)[0]
    return start, links


def _other(typed: Typed, value: Quantity, column: Column, meaning: Meaning) -> Quantity | None:
    """Left out, a size is the rate's base, the number of regions for `average`, and otherwise area."""
    name, argument, catalog = typed.operation, typed.argument, meaning.catalog
    value = value.inner if isinstance(value, Scaled) else value
    base = value.per if isinstance(value, Ratio) else None
    if is_function(name):
        return None
    if not takes(name, S):
        if takes(name, R) != (argument is not None):
            cause = f"{name} takes no size." if argument else f"{name} needs a second operand: {name}(COLUMN)."
            raise Refusal("bad-chain", cause, [f"See: tensity operations {name}"])
        other = meaning.of(parse(argument).expression) if argument else None
        if name == "scale" and not isinstance(other, Constant):
            raise Refusal("bad-chain", "scale takes a number, as in scale(100).")
        return other
    counts = argument in (_REGIONS, str(Count(column.dataset))) and not catalog.matches(argument or "")
    if counts or (argument is None and name == "average"):
        return Count(column.dataset)
    if argument is None:
        return base if base and name in ("extensify", "weightedAverage") else AREA
    if isinstance(base, Column) and set(catalog.matches(argument)) & set(catalog.same_as(base)):
        return base
    size = meaning.of(parse(argument, lambda text: bool(catalog.matches(text))).expression)
    return AREA if isinstance(size, Scaled) and replace(size, inner=AREA) == size else size
