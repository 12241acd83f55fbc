"""The refusal to act on a label that is only a guess."""

from __future__ import annotations

import shlex
from dataclasses import replace

from ..declarations import as_declaration
from ..labels import Kind, Label
from ..refusal import Refusal


def declare_flag(reference: str, text: str) -> str:
    """The flag as it can be pasted into a shell."""
    return f"--declare {shlex.quote(f'{reference}={text}')}"


class Unsettled(Refusal):
    """`choices` are the declarations of `reference` that would settle it, the likeliest first."""

    def __init__(self, reference: str, label: Label) -> None:
        guess = as_declaration(replace(label, per_settled=label.per is not None and label.scale is not None))
        meanings = {guess: "If that is right"}
        if label.kind is not Kind.EXTENSIVE:
            meanings["extensive"] = "If it is a count or total, which adds up when regions merge"
        if label.kind is not Kind.INTENSIVE:
            meanings["intensive per BASE"] = "If it is a rate, share, density or mean"
        evidence = f" ({'; '.join(label.evidence[:2])})" if label.evidence else ""
        cause = f"{reference} looks {label.kind}{evidence}, but at {label.confidence:.0%} that is too unsure to act on."
        fixes = [f"{meaning}: {declare_flag(reference, text)}" for text, meaning in meanings.items()]
        super().__init__("unsettled-label", cause, fixes)
        self.reference, self.choices, self.args = reference, list(meanings), (reference, label)
