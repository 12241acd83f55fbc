"""Laying out text for a terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence


def first_paragraph(doc: str | None) -> str:
    """A docstring's summary, on one line."""
    return " ".join((doc or "").partition("\n\n")[0].split())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def call_text(operation: str, inputs: Sequence[int]) -> str:
    """A step with the numbers of the steps that it takes: `mereoDiv(1, 2, 3)`."""
    return f"{operation}({', '.join(map(str, inputs))})" if inputs else operation


def wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, 110, break_long_words=False, break_on_hyphens=False)


def headed(rows: Iterable[tuple[str, str]], indent: int = 2) -> list[str]:
    """Lines under short heads, each head written once."""
    lines, previous = [], None
    for head, text in rows:
        lines.append(f"{'':{indent}}{'' if head == previous else head:<8} {text}")
        previous = head
    return lines


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
