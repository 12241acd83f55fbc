"""Every operation and interface on a small input, a large one and ten times that. Needs Linux and the extra `all`.

python benchmarks/everything.py                # all rows; fails if an operation or function is in none
python benchmarks/everything.py moran export   # the rows whose names hold any of these, or that grow in that unit
python benchmarks/everything.py --small        # only the small inputs, to see that nothing is left out
python benchmarks/everything.py --profile map  # where the largest input's time goes

Each row is a command, run in this process after imports and compiling. Times are processor time, and memory is the
rise of the resident set. Set OMP_NUM_THREADS=1, or threads that only wait are counted too.
"""

import argparse
import cProfile
import ctypes
import gc
import pstats
import re
import shlex
import sys
import time
from contextlib import chdir
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner
from everything_inputs import write_inputs
from everything_rows import BOTH, REGIONS, rows
from speed import head, row

from tensity.interfaces.cli import main
from tensity.operations import REGISTRY
from tensity.operations.framework.functions import FUNCTIONS
from tensity.operations.transfer.numeric import NumericSite


def invoke(arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    if result.exit_code:
        raise RuntimeError(" ".join(result.output.split())[:300])


def megabytes(field):
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measured(arguments):
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, start = megabytes("VmRSS"), time.process_time()
    invoke(arguments)
    return time.process_time() - start, megabytes("VmHWM") - before


def watch_registry():
    """The operations that have not yet run on numbers and the functions not yet called, kept up to date."""
    unused = {each.name for each in REGISTRY if each.listed} | {f"{name}()" for name in FUNCTIONS}

    def watched(name, function):
        @wraps(function)
        def call(*arguments, **keywords):
            if name.endswith("()") or isinstance(arguments[0], NumericSite):
                unused.discard(name)
            return function(*arguments, **keywords)

        return call

    for each in REGISTRY:
        object.__setattr__(each, "run", watched(each.name, each.run))
    FUNCTIONS.update({name: watched(f"{name}()", function) for name, function in FUNCTIONS.items()})
    return unused


def figures(command, sizes, folder, profile):
    for n in sizes:
        (folder / str(n)).mkdir(exist_ok=True)
        with chdir(folder / str(n)):
            write_inputs(line := command(n) if callable(command) else command, n)
            arguments = shlex.split(line) + ["--overwrite"] * (" out." in line)
            if n == sizes[0]:
                invoke(arguments)  # Imports what it needs.
                gc.freeze()
            yield measured(arguments)
            if profile and n == sizes[-1]:
                with cProfile.Profile() as profiler:
                    invoke(arguments)
                pstats.Stats(profiler).sort_stats("cumulative").print_stats(r"catalog/|operations/|planner/", 30)


def benchmark(words, small, profile):
    unused, failed = watch_registry(), []
    gc.set_threshold(100_000)  # As the command does.
    head("Row", "Sizes", "Small, s", "Large, s", "Ten times, s", "Growth", "Large, MB", "Ten times, MB")
    with TemporaryDirectory() as folder:
        if not small:
            list(figures(f"run {BOTH}", REGIONS[-1:], Path(folder), False))  # Loads the compiled kernel.
        for name, unit, sizes, command in rows():
            if words and not any(word in name or word == unit for word in words):
                continue
            try:
                seconds, peaks = zip(*figures(command, sizes[: 1 if small else 3], Path(folder), profile), strict=True)
            except RuntimeError as error:
                failed.append(f"{name}: {error}")
                print(failed[-1], file=sys.stderr)
                continue
            growth = [] if small else [f"{seconds[2] / seconds[1]:.1f}×", *(f"{peak:.0f}" for peak in peaks[1:])]
            row(f"`{name}`", f"{sizes[1]:,} {unit}", *(f"{each:.2f}" for each in seconds), *growth)
    if unused and not words:
        failed.append(f"No row runs {', '.join(sorted(unused))}.")
    return "\n".join(failed) or None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--profile", action="store_true")
    sys.exit(benchmark(**vars(parser.parse_args())))
