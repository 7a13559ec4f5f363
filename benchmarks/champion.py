"""This benchmark measures the champion's strength through the whole runner, on a seed that it was never tuned on."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness import Figure, minesweep

SEED = 20261231


class Trial(NamedTuple):
    """Names a board and a rule for the first click, and how many games are played there."""

    rows: int
    cols: int
    mines: int
    rule: str
    games: int

    def __str__(self) -> str:
        return f"{self.rows}×{self.cols}/{self.mines}, `{self.rule}`, {self.games:,} games"

    def options(self, folder: Path) -> tuple[str, str]:
        """Write the trial's suite into the folder, and return the options that play it."""
        generate = f"{{count: {self.games}, mines: {self.mines}, seed: {SEED}}}"
        suite = f"rows: {self.rows}\ncols: {self.cols}\nfirst_click: {self.rule}\ngenerate: {generate}\n"
        (folder / "trial.yaml").write_text(suite)
        return "--layouts", "trial.yaml"


# Each trial has a win rate that the normal effort must reach.
FLOORS = {
    Trial(9, 9, 10, "safe", 100_000): 0.915,
    Trial(16, 16, 40, "safe", 50_000): 0.78,
    Trial(16, 30, 99, "safe", 30_000): 0.405,
    Trial(16, 30, 99, "opening", 30_000): 0.535,
}


def play(controller: str, trial: Trial, folder: Path) -> tuple[str, dict]:
    """Play a trial, and return the controller's figures as a text and as they are in JSON."""
    command = ("run", controller, *trial.options(folder), "--adjust-luck", "--format", "json")
    [score] = json.loads(minesweep(*command, folder=folder).report)["controllers"]
    rate, (low, high) = score["adjusted_win_rate"], score["adjusted_win_rate_ci"]
    played = f"{score['win_rate']:.2%} as played; {1000 * score['mean_seconds']:.1f} ms a game"
    return f"{rate:.3%} ({low:.3%} to {high:.3%}); {played}", score


def measure(folder: Path) -> Iterator[Figure]:
    for trial, floor in FLOORS.items():
        measured, score = play("champion", trial, folder)
        yield Figure(str(trial), measured, f"{floor:.1%}", score["adjusted_win_rate"] >= floor)
