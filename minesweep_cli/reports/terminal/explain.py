"""What `explain` shows in a terminal."""

from collections.abc import Sequence
from heapq import nsmallest
from pathlib import Path
from typing import TextIO

from minesweep_cli.analysis.losses import CAUSES, Click, Explanation, Loss
from minesweep_cli.reports.terminal.screen import Screen, grid
from minesweep_cli.reports.wording import percent
from minesweep_cli.text import command_line, count, one_line

_SHOWN = 5
_WITHOUT_A_REASON = {"mine": "past the solver's budget", "wrong_flags": "a flag was on a safe cell"}
_HEADINGS = (
    "controller",
    "games",
    "blunder",
    "risky\nguess",
    "forced\nguess",
    "other\nlosses",
    "mines\nhit",
    "mines\ndue",
    "luck",
)


def write_table(explanations: Sequence[Explanation], file: Path, out: TextIO) -> None:
    screen = Screen(out)
    lessons = [nsmallest(_SHOWN, each.losses(), key=_instructiveness) for each in explanations]
    table = grid(_HEADINGS, map(_row, explanations))
    table.padding = 0, 0
    screen.show(table)
    screen.show(
        "\nblunder: a safe cell could be proven, or the cell was a proven mine.\n"
        "risky guess: a safer cell existed. forced guess: none did.\n"
        "luck: the mines due for the risks taken, less those hit, ± one deviation.",
        "dim",
    )
    for explanation, losses in zip(explanations, lessons, strict=True):
        if losses:
            total = explanation.causes.total()
            screen.show(
                f"\n{one_line(explanation.name)}: {len(losses)} of {total:,} losses, the most avoidable", "bold"
            )
            for loss in losses:
                screen.show(one_line(f"{loss.game.layout}: {loss.cause}: {_story(loss)}"))
            game = losses[0].game
            words = ["minesweep", "replay", str(file), "--controller", explanation.name, "--layout", game.layout]
            screen.line("  " + one_line(command_line(words + ["--repeat", str(game.repeat)] * (game.repeat > 1))))


def describe(click: Click, cols: int) -> str:
    """A click's risk, beside the best that was on offer."""
    if click.risk == 0:
        return "provably safe"
    risk = "a proven mine" if click.risk == 1 else f"{percent(click.risk)} risk"
    if click.least_risk == 0:
        return f"{risk}; {divmod(click.safest, cols)} was provably safe"
    if click.least_risk == 1:
        return risk
    if click.cause == "forced_guess":
        return f"{risk}; no cell was safer"
    return f"{risk}; {divmod(click.safest, cols)} had {percent(click.least_risk)}"


def _instructiveness(loss: Loss) -> tuple[int, float]:
    needless_risk = loss.fatal.risk - loss.fatal.least_risk if loss.fatal else 0.0
    return {"risky_guess": 1, "forced_guess": 2}.get(loss.cause, 0), -needless_risk


def _story(loss: Loss) -> str:
    game = loss.game
    if loss.fatal:
        return f"move {game.moves} on {divmod(loss.fatal.cell, game.cols)}, {describe(loss.fatal, game.cols)}"
    return game.reason or _WITHOUT_A_REASON.get(game.outcome, f"after {count(game.moves, 'move')}")


def _row(each: Explanation) -> list[str]:
    counts = [
        each.games,
        *(each.causes[cause] for cause in CAUSES),
        each.causes.total() - each.mines_hit,
        each.mines_hit,
    ]
    return [
        one_line(each.name),
        *map(str, counts),
        f"{each.mines_expected:.1f}",
        f"{each.luck:+.1f} ±{each.usual_luck:.1f}",
    ]
