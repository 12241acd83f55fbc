"""When the compiled kernel is worth starting, and how its work is spread over threads."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np

from ..progress import Report

Job = TypeVar("Job")
Result = TypeVar("Result")
Table = tuple[np.ndarray, ...]

# Seconds that GEOS must be expected to take before the kernel is used instead.
IF_RUNNING, IF_CACHED, IF_UNCOMPILED = 0.03, 0.5, 4.0


def geos_seconds(pairs: int, points: int) -> float:
    """About how long GEOS takes to intersect so many pairs, with so many points between them."""
    return 2e-5 * pairs + 3e-7 * points


def kernel_pays(geos_seconds: float) -> bool:
    if geos_seconds < IF_RUNNING:
        return False
    if f"{__package__}.jit" in sys.modules:
        return True
    return geos_seconds >= (IF_CACHED if _is_cached() else IF_UNCOMPILED)


def _is_cached() -> bool:
    """Look where numba keeps compiled code, since importing it to ask is the very cost in question."""
    here, home = Path(__file__).parent, Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home can raise)
    roots = [
        os.environ.get("NUMBA_CACHE_DIR"),
        Path(os.environ.get("XDG_CACHE_HOME", home / ".cache"), "numba"),
        home / "Library/Caches/numba",
    ]
    index = f"integrals.pair_areas-*.py{sys.version_info.major}{sys.version_info.minor}*.nbi"
    elsewhere = (path for root in roots if root for path in Path(root).glob(f"{here.name}_*/{index}"))
    return any(here.glob(f"__pycache__/{index}")) or any(elsewhere)


def in_threads(work: Callable[[Job], Result], jobs: Sequence[Job], progress: Report | None = None) -> list[Result]:
    """Results in the order of the jobs. An error or Ctrl-C cancels the jobs not yet begun."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    pool, results = ThreadPoolExecutor(cores, thread_name_prefix="tensity"), []
    try:
        for result in pool.map(work, jobs):
            results.append(result)
            if progress:
                progress(len(results), len(jobs))
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def table_of(work: Callable[[Job], Table], jobs: Sequence[Job], progress: Report | None = None) -> Table:
    """The jobs' tables, one under another."""
    return tuple(map(np.concatenate, zip(*in_threads(work, jobs, progress), strict=True)))
