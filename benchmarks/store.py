"""What a results file costs to write, and how time and memory grow with the games of a run and a report."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import Figure, minesweep, one_core

# The worst case for the store: games of about one answer, so that little else takes time.
QUICK = """
MOVES = [(False, y, x) for y in range(9) for x in range(9)][:20] + [(True, y, x) for y in range(9) for x in range(9)]
class Quick:
    def reveal(self, mines):
        return MOVES[:20] if not mines.changed else MOVES
"""


def measure(folder: Path) -> Iterator[Figure]:
    (folder / "quick").mkdir()
    (folder / "quick/minesweeper_controller.py").write_text(QUICK)
    run = ("run", "--controller", "quick", "--layouts", "beginner", "--games")

    def ratio() -> float:
        plain = minesweep(*run, 20_000, folder=folder).seconds
        return minesweep(*run, 20_000, "--out", "cost.db", "--overwrite", folder=folder).seconds / plain

    with one_core():
        added = median(ratio() for _ in range(5)) - 1
    yield Figure("`--out`, on games of one answer", f"{added:+.0%}", "at most +15%", added <= 0.15)

    runs = [minesweep(*run, games, "--out", f"{games}.db", folder=folder) for games in (100_000, 1_000_000)]
    reports = [minesweep("report", f"{games}.db", folder=folder) for games in (100_000, 1_000_000)]
    for what, (small, large) in (("playing and storing", runs), ("reporting", reports)):
        what += " 100,000 and 1,000,000 games"
        linear, flat = large.seconds < 11.5 * small.seconds, large.peak_mib < 1.25 * small.peak_mib
        yield Figure(f"{what}: time", f"{small.seconds:.1f} s and {large.seconds:.1f} s", "linear", linear)
        yield Figure(f"{what}: peak memory", f"{small.peak_mib:.0f} MiB and {large.peak_mib:.0f} MiB", "flat", flat)
    yield Figure("the file of 1,000,000 such games", f"{(folder / '1000000.db').stat().st_size / 2**20:.0f} MiB")
