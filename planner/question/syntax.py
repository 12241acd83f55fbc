"""The grammar of a question. It is parsed, never evaluated.

want    = [name "="] sum
sum     = product {("+" | "-") product}
product = factor {("*" | "/") factor | "per" [number] factor}
factor  = number | name | name "(" arguments ")" | "(" sum ")" | "-" factor | text | "[" arguments "]"
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ...catalog.declarations import per_number, unquoted
from ...catalog.quantities import quoted
from ...catalog.refusal import Refusal

MOST_CHARACTERS, MOST_OPERANDS, DEEPEST = 10_000, 200, 30

_QUOTED = r"`(?:[^`]|``)+`"
_PART = rf"(?:{_QUOTED}|\w+)"
_NAME = re.compile(rf"{_PART}(?:\.{_PART})*")
_NUMBER = re.compile(r"(?:[0-9]+(?:_[0-9]{3})*(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?![\w.])")
_GROUPED = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})+(?=\s)")
_TEXT = re.compile(r"\"[^\"]*\"|'[^']*'")
_RESULT = re.compile(rf"\s*({_QUOTED}|[^=`(]+?)\s*=(?!=)")
_KEYWORD = re.compile(r"(\w+)\s*=(?!=)")
_PER = re.compile(r"per\b(?!\.)", re.IGNORECASE)
_SIGNS = {"+": "+", "-": "-", "−": "-", "*": "*", "×": "*", "/": "/", "÷": "/"}
_SUM, _PRODUCT, _MINUS = re.compile("[-−+]"), re.compile("[*×/÷]"), re.compile("[-−]")


@dataclass(frozen=True)
class Name:
    """A column or a unit of area, as typed. After `per`, the unit is meant even if a column has its name."""

    text: str
    after_per: bool = False


@dataclass(frozen=True)
class Binary:
    sign: str
    left: Node
    right: Node


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple[Node, ...]
    keywords: tuple[tuple[str, Node], ...]


Node = Name | Binary | Call | float | str | tuple["Node", ...]


@dataclass(frozen=True)
class Want:
    text: str
    """All that was typed."""
    name: str | None
    expression: Node


def names_in(node: Node) -> Iterator[Name]:
    stack = [node]
    while stack:
        match stack.pop():
            case Name() as name:
                yield name
            case Binary(_, left, right):
                stack += [right, left]
            case Call(_, arguments, keywords):
                stack += reversed([*arguments, *(value for _, value in keywords)])
            case tuple() as items:
                stack += reversed(items)


def terms_in(node: Node) -> Iterator[Node]:
    """What a node's arithmetic is done on. A call is one term."""
    if isinstance(node, Binary):
        yield from (*terms_in(node.left), *terms_in(node.right))
    else:
        yield node


def factors_in(node: Node) -> list[float]:
    """The numbers by which a product is multiplied: 2 and 0.01 in `2 * a / (100 * b)`."""
    match node:
        case float():
            return [node]
        case Binary("*", left, right):
            return [*factors_in(left), *factors_in(right)]
        case Binary("/", left, right):
            return [*factors_in(left), *(1 / number for number in factors_in(right) if number)]
    return []


def parse(text: str, is_column: Callable[[str], bool] = lambda _: False) -> Want:
    """A question that is nothing but a column's name needs no backticks, however odd the name."""
    if len(text) > MOST_CHARACTERS:
        raise Refusal("too-large", f"A question may have {MOST_CHARACTERS:,} characters, not {len(text):,}.")
    text = text.strip()
    named = None if is_column(quoted(text)) else _RESULT.match(text)
    rest = text[named.end() :].strip() if named else text
    odd = not _NAME.fullmatch(rest) or _NUMBER.fullmatch(rest)
    expression = Name(quoted(rest)) if odd and is_column(quoted(rest)) else _Parser(rest).whole()
    return Want(text, unquoted(named[1]) if named else None, expression)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.operands, self.depth = text, 0, 0, 0

    def whole(self) -> Node:
        node = self.sum()
        if self.text[self.at :].strip():
            raise self.expected("+, -, *, / or per")
        return node

    def take(self, wanted: re.Pattern[str] | str) -> str | None:
        while self.text[self.at : self.at + 1].isspace():
            self.at += 1
        found = re.compile(wanted if isinstance(wanted, re.Pattern) else re.escape(wanted)).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else None

    def expected(self, what: str) -> Refusal:
        rest = self.text[self.at :].strip()
        place = f"where {rest[:20]!r} stands" if rest else "at its end"
        fixes = [
            "Write, for example: pop, 'pop per km2' or 'share = 100 * poor / pop'",
            "Put a name that has spaces or signs between backticks: `pop 2020`",
        ]
        return Refusal("bad-question", f"In the question {self.text[:80]!r}, {what} is expected {place}.", fixes)

    def sum(self) -> Node:
        node = self.product()
        while sign := self.take(_SUM):
            node = Binary(_SIGNS[sign], node, self.product())
        return node

    def product(self) -> Node:
        node = self.factor()
        while True:
            if sign := self.take(_PRODUCT):
                node = Binary(_SIGNS[sign], node, self.factor())
            elif self.take(_PER):
                if number := self.take(_GROUPED) or self.take(_NUMBER):
                    node = Binary("*", node, _finite(per_number(number)))
                base = self.factor()
                node = Binary("/", node, Name(base.text, after_per=True) if isinstance(base, Name) else base)
            else:
                return node

    def factor(self) -> Node:
        self.operands, self.depth = self.operands + 1, self.depth + 1
        if self.operands > MOST_OPERANDS or self.depth > DEEPEST:
            cause = f"A question may have {MOST_OPERANDS} operands, nested {DEEPEST} deep."
            raise Refusal("too-large", cause, ["Ask for its parts first, and then ask of the result."])
        node = self._factor()
        self.depth -= 1
        return node

    def _factor(self) -> Node:
        if self.take(_MINUS):
            inner = self.factor()
            return -inner if isinstance(inner, float) else Binary("*", -1.0, inner)
        if number := self.take(_NUMBER):
            return _finite(float(number))
        if text := self.take(_TEXT):
            return text[1:-1]
        if self.take("["):
            return self.arguments("]")[0]
        if self.take("("):
            node = self.sum()
            if not self.take(")"):
                raise self.expected("a closing bracket")
            return node
        if not (name := self.take(_NAME)):
            raise self.expected("a column or a number")
        return Call(name.lower(), *self.arguments(")")) if self.take("(") else Name(name)

    def arguments(self, end: str) -> tuple[tuple[Node, ...], tuple[tuple[str, Node], ...]]:
        plain: list[Node] = []
        keywords: list[tuple[str, Node]] = []
        while not self.take(end):
            if (plain or keywords) and not self.take(","):
                raise self.expected(f"a comma or {end}")
            if end == ")" and (keyword := self.take(_KEYWORD)):
                keywords.append((keyword[:-1].strip(), self.sum()))
            else:
                plain.append(self.sum())
        return tuple(plain), tuple(keywords)


def _finite(number: float) -> float:
    if not math.isfinite(number):
        raise Refusal("bad-question", "A number in the question is too large.")
    return number
