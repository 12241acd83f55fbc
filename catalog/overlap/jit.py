"""How the functions of the kernel are compiled.

numba notices a change only in a function's own file, so a compiled function never calls one from another file.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Called from Python: free of the GIL, and kept on disk if any folder can be written."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:
        return cast(Function, numba.njit(**options)(function))


def inner(function: Function) -> Function:
    """Called from compiled code, and makes no array. It skips the reference counts, which threads would fight over."""
    return register_jitable(_nrt=False, error_model="numpy", no_cfunc_wrapper=True)(function)
