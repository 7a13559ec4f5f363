"""What a bot that does nothing is charged on each interface, beside commit 85c74a8."""

import json
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from harness import Figure, one_core, processor_seconds, release, write_oracle
from idle_bots import write_idle_bot

from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.generate import Generator

ROUNDS = 5
TARGET = 0.2  # This share of the earlier time is allowed for a large opening or flood.
SMALL_GAMES = 10_000
# These are the rows, columns and mines of the suite `contest`.
CONTEST = ((99, 99, 100), (139, 139, 140), (179, 179, 400), (189, 189, 450), (200, 200, 500))


class Case(NamedTuple):
    label: str
    bot: str
    needs: str = ""  # This program must be installed.
    isolation: str = "sandbox"
    solver: str = ""  # This is the value of MINESWEEP_SOLVER.


CASES = (
    Case("Python", "native"),
    Case("Python, without the kernel", "native", solver="python"),
    Case("Python, `--isolation none`", "native", isolation="none"),
    Case("CS171 in Python", "uci"),
    Case("CS50", "cs50"),
    Case("the line protocol, in C", "lines", needs="g++"),
    Case(".NET on Mono", "mono", needs="mcs"),
    Case(".NET on `dotnet`", "dotnet", needs="dotnet"),
    Case("CS171 in Java", "java", needs="javac"),
    Case("CS171 in C++", "cpp", needs="g++"),
)


def measure(folder: Path) -> Iterator[Figure]:
    old = release(folder, "85c74a8", "SECOND_RELEASE_PYTHON")
    mines = write_layouts(folder)
    for case in CASES:
        if case.needs and not shutil.which(case.needs):
            yield Figure(case.label, f"not measured, as `{case.needs}` is not installed")
            continue
        write_idle_bot(folder, case.bot, mines)
        yield from compare_charges(case, old, folder)
    exact = typical_charges(Case("`exact`", "exact"), "contest", 1, old, folder)
    yield Figure("a whole game of `exact` on `contest`", describe(*exact))
    with one_core():
        yield compare_small_moves(old, folder)


def write_layouts(folder: Path) -> dict[int, int]:
    """Write the suites `small` and `flood`. Return the cell of one mine for each width of board."""
    small = Generator(9, 9, 10, seed=2019, start=0).layout(0)
    contest = [Generator(*size, seed=2019, start=0, no_guess=True).layout(0) for size in CONTEST]
    (folder / "small.yaml").write_text(f"name: small\nstart: [0, 0]\n{as_grid(small)}")
    (folder / "flood.yaml").write_text(f"name: flood\nfirst_click: any\n{as_grid(contest[-1])}")
    return {layout.cols: layout.mines[0] for layout in (small, *contest)}


def as_grid(layout: Layout) -> str:
    return f"grid: {json.dumps(layout.grid())}\n"


def compare_charges(case: Case, old: str, folder: Path) -> Iterator[Figure]:
    for what, suite, repeat in (("9×9", "small.yaml", 3), ("`contest`", "contest", 1), ("a flood", "flood.yaml", 3)):
        ours, theirs = typical_charges(case, suite, repeat, old, folder)
        if suite == "small.yaml":
            yield Figure(f"{case.label}: {what}", describe(ours, theirs))
        else:
            is_met = ours / theirs <= TARGET
            yield Figure(f"{case.label}: {what}", describe(ours, theirs), f"at most {TARGET:.0%}", is_met)


def describe(ours: float, theirs: float) -> str:
    return f"{ours * 1000:.2f} ms against {theirs * 1000:.2f} ms: {ours / theirs:.0%}"


def typical_charges(case: Case, suite: str, repeat: int, old: str, folder: Path) -> tuple[float, float]:
    """Return our figure and the old one. Each is the mean, over the layouts, of the median time of a game."""
    ours, theirs = defaultdict(list), defaultdict(list)
    for _ in range(ROUNDS):
        for python, seconds in ((sys.executable, ours), (old, theirs)):
            for game in play(case, suite, repeat, python, folder):
                seconds[game["layout"]].append(game["seconds"])
    return mean(map(median, ours.values())), mean(map(median, theirs.values()))


def play(case: Case, suite: str, repeat: int, python: str, folder: Path) -> list[dict]:
    """Return the games of one run. Each is the first game of its worker, where there is a worker."""
    command = [python, "-m", "minesweep_cli", "run", "--controller", case.bot, "--isolation", case.isolation]
    command += ["--layouts", suite, "--jobs", "1", "--per-game", "--format", "json"]
    if case.isolation != "none":
        command += ["--fresh-process", "--repeat", str(repeat)]
    env = os.environ | {"MINESWEEP_SOLVER": case.solver}
    report = subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True).stdout
    games = json.loads(report)["games"]
    for game in games:
        if game["outcome"] not in ("mine", "won"):
            raise RuntimeError(f"the bot {case.bot} failed: {game}")
    return games


def compare_small_moves(old: str, folder: Path) -> Figure:
    """Compare the processor time of whole runs, which includes the work that is done off the clock."""
    oracle, moves = write_oracle(folder, Generator(9, 9, 10, seed=1, first_click="any"), SMALL_GAMES)
    ratios = []
    for _ in range(ROUNDS):
        ours = processor_seconds(sys.executable, "run", *oracle, folder=folder)
        ratios.append(ours / processor_seconds(old, "run", *oracle, folder=folder))
    measured = f"{median(ratios):.0%} of the processor time ({min(ratios):.0%} to {max(ratios):.0%})"
    return Figure(f"{moves:,} isolated moves of a trivial bot", measured)
