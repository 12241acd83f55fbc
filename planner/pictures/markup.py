"""SVG and HTML are built as trees, so a user's text can only ever be text."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable
from xml.etree.ElementTree import Element, tostring

Content = Element | str | None | Iterable["Content"]

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: object) -> str:
    """One line, without the characters that XML forbids."""
    return _UNPRINTABLE.sub(" ", str(text))


def clipped(text: str, most: int) -> str:
    text = printable(text)
    return text if len(text) <= most else text[: most - 1] + "…"


def wrapped(text: str, width: int, lines: int) -> list[str]:
    spaced = re.sub(r",(?=[^\s\d])", ", ", printable(text))  # A call typed without spaces can then break at commas.
    return textwrap.wrap(spaced, width, max_lines=lines, placeholder=" …")


def tag(name: str, /, *content: Content, **attributes: object) -> Element:
    """`class_` stands for `class`, and `font_size` for `font-size`. None is left out."""
    element = Element(name)
    for key, value in attributes.items():
        if value is not None:
            element.set(
                key.rstrip("_").replace("_", "-"), f"{value:.1f}" if isinstance(value, float) else printable(value)
            )
    _fill(element, content)
    return element


def _fill(element: Element, content: Content) -> None:
    if isinstance(content, Element):
        element.append(content)
    elif isinstance(content, str) and len(element):
        element[-1].tail = (element[-1].tail or "") + printable(content)
    elif isinstance(content, str):
        element.text = (element.text or "") + printable(content)
    else:
        for each in content or ():
            _fill(element, each)


def as_html(element: Element) -> str:
    return tostring(element, encoding="unicode", method="html")
