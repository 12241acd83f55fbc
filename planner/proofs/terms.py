"""What proofs are about: a computation as a tree of operations, with no types and no data."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

HOLE = "?"
"""In a pattern, a term of this operation stands for any term, and an `on` or `what` that starts so for any text."""

Filling = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Term:
    """Made by `term`, so equal terms are one object. Only moves and leaves say which support they are `on`."""

    operation: str
    inputs: tuple[Term, ...]
    on: str
    what: str
    """A leaf's quantity, or an operation's parameter."""

    @property
    def support(self) -> str:
        return self.on or self.inputs[0].support

    def over(self, inputs: Iterable[Term]) -> Term:
        return term(self.operation, *inputs, on=self.on, what=self.what)

    def parts(self) -> list[Term]:
        """This term and each one inside it, once, outermost first."""
        found: list[Term] = [self]
        seen = set(found)
        for each in found:
            found += (new := [part for part in dict.fromkeys(each.inputs) if part not in seen])
            seen.update(new)
        return found


_MADE: WeakValueDictionary[tuple, Term] = WeakValueDictionary()


def term(operation: str, *inputs: Term, on: str = "", what: str = "") -> Term:
    return _MADE.setdefault((operation, tuple(map(id, inputs)), on, what), Term(operation, inputs, on, what))


def match(pattern: Term, subject: Term, filling: Filling) -> bool:
    """Whether the subject is an instance of the pattern, given the holes filled so far. It fills the rest."""
    if pattern.operation == HOLE:
        return filling.setdefault(pattern.what, subject) is subject and _agree(pattern.on, subject, filling)
    if (pattern.operation, len(pattern.inputs)) != (subject.operation, len(subject.inputs)):
        return False
    texts = (pattern.on, subject.on), (pattern.what, subject.what)
    if any(text != (filling.setdefault(mine, text) if mine.startswith(HOLE) else mine) for mine, text in texts):
        return False
    return all(match(mine, part, filling) for mine, part in zip(pattern.inputs, subject.inputs, strict=True))


def _agree(on: str, subject: Term, filling: Filling) -> bool:
    return not on or filling.setdefault(on, subject.support) == subject.support


def fill(pattern: Term, filling: Filling) -> Term:
    if pattern.operation == HOLE:
        return filling[pattern.what]
    inputs = (fill(part, filling) for part in pattern.inputs)
    on, what = (filling.get(text, text) if text else "" for text in (pattern.on, pattern.what))
    return term(pattern.operation, *inputs, on=on, what=what)
