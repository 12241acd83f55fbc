"""Calls in a question: their arguments are checked against the function's own signature."""

from __future__ import annotations

import inspect
from collections.abc import Callable

from ...catalog.declarations import unquoted
from ...catalog.quantities import Quantity
from ...catalog.refusal import Refusal, suggestion
from ...operations.framework.functions import FUNCTIONS
from .syntax import Call, Name, Node


def applied(call: Call, meaning: Callable[[Node], Quantity]) -> Quantity:
    if call.name not in FUNCTIONS:
        raise Refusal("unknown-function", f"There is no function {call.name}.", [suggestion(call.name, FUNCTIONS)])
    signature = inspect.signature(FUNCTIONS[call.name])
    try:
        bound = signature.bind(*call.arguments, **dict(call.keywords))
    except TypeError as error:
        usage = f"Write: {call.name}({', '.join(signature.parameters)})"
        raise Refusal("bad-question", f"In the call of {call.name}: {error}.", [usage]) from None
    for name, given in bound.arguments.items():
        parameter = signature.parameters[name]
        read = meaning if "Quantity" in str(parameter.annotation) else plain
        bound.arguments[name] = tuple(map(read, given)) if parameter.kind is parameter.VAR_POSITIONAL else read(given)
    return FUNCTIONS[call.name](*bound.args, **bound.kwargs)


def plain(node: Node) -> object:
    match node:
        case float() | str():
            return node
        case Name(text):
            return unquoted(text)
        case tuple():
            return tuple(map(plain, node))
    raise Refusal("bad-question", "A setting of a function is a number, a word or a list of them.")
