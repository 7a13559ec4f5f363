"""Reading 10,000 expert layouts that list their mines, beside version 0.1.0."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import Figure, release

from minesweep_cli.layouts.generate import Generator


def measure(folder: Path) -> Iterator[Figure]:
    boards = Generator(16, 30, 99, seed=1)
    with open(folder / "listed.yaml", "w") as file:
        file.write("rows: 16\ncols: 30\nlayouts:\n")
        for index in range(10_000):
            file.write(f"  - mines: {[list(divmod(mine, 30)) for mine in boards.layout(index).mines]}\n")
    usages = []
    for python in (release(folder), sys.executable):
        command = [python, "-m", "minesweep_cli", "layouts", "list", "listed.yaml"]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        assert not status
        usages.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    for what, unit, (old, new) in zip(("time", "memory"), ("s", "MiB"), zip(*usages, strict=True), strict=True):
        measured = f"{new / old:.0%} ({new:.1f} {unit} against {old:.1f} {unit})"
        yield Figure(f"10,000 expert layouts as coordinate lists: {what}", measured, "at most 33%", new / old <= 1 / 3)
