"""Inputs are never changed. Unlike `files`, this is light enough for the command line to import at once."""

from __future__ import annotations

import os
from collections.abc import Iterable

from .refusal import Refusal


def check_not_input(inputs: Iterable[str | os.PathLike[str]], output: str | os.PathLike[str]) -> None:
    """Refuse an output that is one of the inputs, by any of its names. An input need not be a file at all."""
    exists = os.path.exists  # Path's may raise on what is no file's name.
    if exists(output) and any(os.path.samefile(output, each) for each in filter(exists, inputs)):  # noqa: PTH121
        cause = f"{output} is an input, and inputs are never changed."
        raise Refusal("overwrites-input", cause, ["Name another file."])
