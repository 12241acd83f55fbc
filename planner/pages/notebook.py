"""A plan in Jupyter. It has no script or style sheet, so it shows in untrusted notebooks and in any theme."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..pictures.diagrams import paper_diagram
from ..pictures.markup import as_html, tag
from .parts import picture, rankings, steps_picture

if TYPE_CHECKING:
    from ..plans import Plan


def plan_html(plan: Plan) -> str:
    folded = {"Steps": steps_picture(plan), "Path in the computational diagram": picture(paper_diagram(plan))}
    details = (tag("details", tag("summary", title), content) for title, content in folded.items())
    return as_html(tag("div", rankings(plan), details, class_="tex2jax_ignore mathjax_ignore"))
