"""Spreading array work over threads."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from ...catalog.overlap.effort import in_threads
from ...catalog.refusal import optional


@cache
def _thread_pools() -> Any:
    import_module("scipy.linalg")  # It has a BLAS of its own, which must be loaded to be found.
    return optional("threadpoolctl", "samples").ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[object]:
    """The matrices here are small and many. BLAS's own threads would mostly wait for each other, and for ours."""
    return _thread_pools().limit(limits=1, user_api="blas")


def in_chunks(work: Callable[[slice], np.ndarray], count: int, size: int) -> np.ndarray:
    """`work` gives an array for a slice of rows. The arrays are joined along the last axis."""
    size = max(size, 1)
    chunks = [slice(start, min(start + size, count)) for start in range(0, max(count, 1), size)]
    return np.concatenate(in_threads(work, chunks) if len(chunks) > 1 else [work(chunks[0])], axis=-1)
