"""The grammar of a typed-in chain: `rate -> extensify(pop) -> mereoSum -> intensify(pop)`.

chain = [start arrow] link {arrow link}
start = column  |  "count(" layer ")"  |  number
link  = operation ["(" size or operand ")"] ["on" name]  |  system "." tool ["(" setting ")"]
"""

from __future__ import annotations

import re
from typing import NamedTuple

from ...catalog.quantities import Applied, Quantity
from ...catalog.refusal import Refusal, suggestion
from ...operations import COARSE, FINE, HERE, REGISTRY, Operation
from ...operations.points.terms import Surface
from ..question.syntax import MOST_CHARACTERS
from ..systems.tools import tool_chain

MOST_LINKS = 50
EXAMPLE = "Write, for example: 'rate -> extensify(pop) -> mereoSum -> intensify(pop)'"

_UNLISTED = ("scale", "pixels")
"""Left out of a plan's chain, but part of it when it is spelled out."""
_BETWEEN_ARROWS = re.compile(r"((?:`[^`]*`|(?!->|=>)[^`→∘])*)(->|=>|→|∘|\Z)")
_NUMBER = re.compile(r"-?\d*\.?\d+(e[-+]?\d+)?")
_LINK = re.compile(r"([\w.:]+)\s*(?:\((.*)\))?(?:\s+on\s+(\w+))?", re.DOTALL)


class Typed(NamedTuple):
    """One link as it was typed, before its names are looked up."""

    operation: str
    argument: str | None = None
    on: str | None = None


class TypedChain(NamedTuple):
    start: str | None
    links: list[Typed]


def declared(name: str) -> list[Operation]:
    """The declarations that go by a name, in any letter case."""
    return [operation for operation in REGISTRY if operation.name.lower() == name.lower()]


def is_function(name: str) -> bool:
    """Whether the operation computes a function in a question, which gives it its settings."""
    return isinstance(declared(name)[0].gives.quantity, Applied)


def is_number(start: str) -> bool:
    return bool(_NUMBER.fullmatch(start))


def function_of(operation: Operation) -> str | None:
    """The name by which a question calls it, if it has just one."""
    call = gives.of if isinstance(gives := operation.gives.quantity, Surface) else gives
    return call.function if isinstance(call, Applied) and isinstance(call.function, str) else None


def is_on_points(name: str) -> bool:
    """Whether the operation takes points or a field, and not regions."""
    return any(slot.on not in (HERE, FINE, COARSE) for slot in declared(name)[0].takes[:1])


def takes(name: str, variable: Quantity) -> bool:
    """Whether the type rule has this variable: `S` for a size, `R` for a second operand."""
    operation = declared(name)[0]
    return any(part is variable for slot in (*operation.takes, operation.gives) for part in slot.quantity.walk())


def words_of(text: str) -> list[str]:
    """What stands between the arrows."""
    found = _BETWEEN_ARROWS.findall(text)
    return [word.strip() for word, _ in found[: 1 + sum(bool(arrow) for _, arrow in found)]]


def parse_chain(text: str) -> TypedChain:
    if len(text) > MOST_CHARACTERS:
        raise Refusal("too-large", f"A chain may have {MOST_CHARACTERS:,} characters, not {len(text):,}.")
    if text.count("`") % 2:
        raise Refusal("bad-chain", "The chain has an unclosed backtick.", [EXAMPLE])
    if not all(words := words_of(text)):
        raise Refusal("bad-chain", f"In the chain {text[:80]!r}, a column or an operation is missing.", [EXAMPLE])
    first = _LINK.fullmatch(words[0])
    is_link = first and (_listed(first[1]) or (first[2] is not None and first[1] != "count"))
    start = None if is_link else words.pop(0)
    links = [link for word in words for link in _links(word)]
    if len(links) > MOST_LINKS:
        raise Refusal("too-large", f"A chain may have {MOST_LINKS} steps, not {len(links):,}.")
    return TypedChain(start, links)


def _listed(name: str) -> str | None:
    usable = (each.name for each in declared(name) if each.takes and (each.listed or each.name in _UNLISTED))
    return next(usable, None)


def _links(word: str) -> list[Typed]:
    if not (found := _LINK.fullmatch(word)):
        raise Refusal("bad-chain", f"{word[:80]!r} is not of the form OPERATION or OPERATION(SIZE).", [EXAMPLE])
    name, argument = found[1], (found[2] or "").strip() or None
    if known := _listed(name):
        return [Typed(known, argument, found[3])]
    if "." in name:
        return parse_chain(tool_chain(name, argument)).links
    names = [operation.name for operation in REGISTRY if _listed(operation.name)]
    raise Refusal("unknown-operation", f"There is no operation {name}.", [suggestion(name, names)])
