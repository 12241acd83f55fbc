"""What the shell offers for the names of operations, methods and systems. Each list is loaded only when asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import click


def _completing(names: Callable[[], Iterable[str]]) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    return lambda context, parameter, typed: sorted({name for name in names() if name.startswith(typed)})


@_completing
def operations() -> Iterable[str]:
    from ..operations import REGISTRY

    return [operation.name for operation in REGISTRY]


@_completing
def methods() -> Iterable[str]:
    from ..operations.weights import METHODS

    return METHODS


@_completing
def systems() -> Iterable[str]:
    from ..planner.systems.tools import systems

    return systems()
