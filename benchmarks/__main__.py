"""`python benchmarks [PART...]` prints the figures of docs/performance.md, and their targets. It needs Linux."""

import compileall
import multiprocessing
import platform
import re
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import minesweep_cli
from minesweep_cli.referee.cores import usable_cores

PARTS = (
    "runner",
    "speed",
    "clock",
    "rehearsal",
    "startup",
    "store",
    "updating",
    "crowds",
    "scaling",
    "ties",
    "contest",
    "page",
    "reading",
    "environment",
    "solver",
    "kernel",
    "luck",
    "coaching",
    "champion",
    "record",
    "sequential",
)


def main() -> None:
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"no such part: {', '.join(unknown)}; the parts are {', '.join(PARTS)}")
    parts = sys.argv[1:] or PARTS
    # pip compiles the earlier releases as it installs them, but not an editable install, whose every process might
    # then compile its modules again.
    compileall.compile_dir(Path(minesweep_cli.__file__).parent, quiet=1)
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{cpu[1] if cpu else platform.machine()}, {usable_cores()} cores, Python {platform.python_version()}\n")
    print("| what | measured | target |\n|---|---|---|")
    sys.stdout.flush()
    for part in parts:  # each in a new process, since a command's peak memory starts from that of its parent
        (process := multiprocessing.get_context("fork").Process(target=print_part, args=(part,))).start()
        process.join()
        if process.exitcode:
            sys.exit(process.exitcode)


def print_part(part: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for figure in import_module(part).measure(Path(folder)):
            target = figure.target + ("" if figure.met else ": **missed**")
            print(f"| {figure.what} | {figure.measured} | {target} |", flush=True)


main()
