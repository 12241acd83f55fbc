"""How the functions of the kernel are compiled.

numba notices a change only in a function's own file, so a compiled function never calls one from another file.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.base import BaseContext
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


class _LoadOnlyCache(FunctionCache):
    """numba's own cache first imports the whole compiler and scipy.linalg, which takes a third of a second."""

    def load_overload(self, sig: object, target_context: BaseContext) -> object:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def compiled(function: Function) -> Function:
    """Called from Python: free of the GIL, and kept on disk if any folder can be written."""
    dispatcher: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):
        dispatcher._cache = _LoadOnlyCache(function)
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """Called from compiled code, and makes no array. It skips the reference counts, which threads would fight over."""
    return register_jitable(_nrt=False, **_OPTIONS)(function)
