"""What `explain` shows in a terminal."""

from collections.abc import Iterator, Sequence
from heapq import nsmallest
from pathlib import Path
from typing import TextIO

from rich.text import Text

from minesweep_cli.analysis.blunders import Blunder
from minesweep_cli.analysis.losses import CAUSES, Explanation, Loss
from minesweep_cli.analysis.proofs import Proof
from minesweep_cli.game.record import GameRecord
from minesweep_cli.reports.lessons import because, story
from minesweep_cli.reports.terminal.screen import Face, Screen, face, grid
from minesweep_cli.reports.wording import layout_argument, name_suites, percent
from minesweep_cli.text import command_line, count, one_line

_SHOWN, _DRAWN = 5, 3
_MOST_CELLS = 12  # to each side of a proven cell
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


class Lessons:
    """Reads a controller's games, and keeps the few losses and blunders that teach most."""

    def __init__(self, explanation: Explanation) -> None:
        self.explanation = explanation
        self.blunders: list[Blunder] = []
        self.losses = nsmallest(_SHOWN, self._sorted_out(), key=_instructiveness)

    def _sorted_out(self) -> Iterator[Loss]:
        for finding in self.explanation.findings():
            if isinstance(finding, Loss):
                yield finding
                continue
            self.explanation.note_proof(finding)
            # One of each kind, and of that the plainest.
            kinds = {_kind(each): each for each in sorted([*self.blunders, finding], key=_plainness)[::-1]}
            self.blunders = list(kinds.values())


def write_table(lessons: Sequence[Lessons], file: Path, out: TextIO) -> None:
    screen = Screen(out)
    table = grid(_HEADINGS, (_row(each.explanation) for each in lessons))
    table.padding = 0, 0
    screen.show(table)
    screen.show(
        "\nblunder: a safe cell could be proven, or the cell was a proven mine.\n"
        "risky guess: a safer cell existed. forced guess: none did.\n"
        "luck: the mines due for the risks taken, less those hit, ± one deviation.",
        "dim",
    )
    screen.show(name_suites(lessons[0].explanation.suites), "dim")
    for each in lessons:
        name, total = each.explanation.name, each.explanation.causes.total()
        if each.blunders:
            _write_blunders(each, file, screen)
        if each.losses:
            screen.show(f"\n{one_line(name)}: {len(each.losses)} of {total:,} losses, the most avoidable", "bold")
            for loss in each.losses:
                screen.show(one_line(f"{_title(loss.game)}: {loss.cause}: {story(loss)}"))
            screen.line(_replay_command(file, name, each.losses[0].game))


def _write_blunders(lessons: Lessons, file: Path, screen: Screen) -> None:
    each = lessons.explanation
    screen.show(
        f"\n{one_line(each.name)}: {count(each.blunders, 'blunder')}, {each.survived_blunders:,} survived", "bold"
    )
    for title, kinds in (("Reasoning", each.missed_reasoning), ("Patterns", each.missed_patterns)):
        if kinds:
            listed = (f"{kind.replace('_', ' ')} ({blunders:,})" for kind, blunders in kinds.most_common(_SHOWN))
            screen.show(f"{title} that it missed most: {', '.join(listed)}.")

    suite = command_line(["minesweep", "explain", str(file), "--controller", each.name, "--format", "layouts"])
    screen.line(f"As layouts to test it on:\n  {one_line(suite)}")
    screen.show("[2] a clue that proves it  S safe  M a mine  X the move", "dim")

    def commonness(blunder: Blunder) -> tuple[int, int]:
        reasoning, pattern = _kind(blunder)
        return -each.missed_reasoning[reasoning], -each.missed_patterns[pattern]

    for blunder in sorted(lessons.blunders, key=commonness)[:_DRAWN]:
        game, click, proof = blunder.game, blunder.click, blunder.proof
        move = f"{'flag' if click.is_flag else 'open'} {divmod(click.cell, game.cols)}"
        risk = ", which was safe" if click.is_flag else f" at {percent(click.risk)} risk"
        screen.show("\n" + one_line(f"{_title(game)}, move {blunder.move}: {move}{risk}"))
        if proof:
            screen.show(because(proof, game.cols))
            screen.show(_drawing(blunder, proof))
        elif blunder.precedes_a_safe_first_click:
            screen.show("The first click was safe on any cell, so there was no need to guess.")
        screen.line(f"{_replay_command(file, each.name, game)} --move {blunder.move}")


def _drawing(blunder: Blunder, proof: Proof) -> Text:
    """The cells around a proof."""
    view, cols = blunder.before.view(), blunder.game.cols

    def around(axis: int, size: int) -> range:
        places = [divmod(cell, cols)[axis] for cell in (proof.cell, *proof.clues)]
        return range(
            max(0, min(places) - 1, places[0] - _MOST_CELLS), min(size, max(places) + 2, places[0] + _MOST_CELLS)
        )

    def face_at(cell: int) -> Face:
        shown, style = face(view[cell // cols][cell % cols])
        if cell == proof.cell:
            return "S" if proof.is_safe else "M", "bold reverse green"
        if cell == blunder.click.cell:
            return "X", "bold red"
        return (f"[{shown}]", f"bold {style}") if cell in proof.clues else (shown, "dim")

    xs = around(1, cols)
    text = Text("     " + "".join(f"{x % 100:^3}" for x in xs), "dim", no_wrap=True)
    for y in around(0, len(view)):
        text.append(f"\n{y:>4} ")
        for shown, style in (face_at(y * cols + x) for x in xs):
            text.append(f"{shown:^3}", f"not dim {style}")
    return text


def _title(game: GameRecord) -> str:
    return game.layout_name + f", repeat {game.repeat}" * (game.repeat > 1)


def _replay_command(file: Path, name: str, game: GameRecord) -> str:
    words = ["minesweep", "replay", str(file), "--controller", name, "--layout", layout_argument(game)]
    return "  " + one_line(command_line(words + ["--repeat", str(game.repeat)] * (game.repeat > 1)))


def _kind(blunder: Blunder) -> tuple[str, str]:
    return (blunder.proof.reasoning.name.lower(), blunder.proof.pattern) if blunder.proof else ("", "")


def _plainness(blunder: Blunder) -> tuple[int, int]:
    return len(blunder.proof.clues) if blunder.proof else 0, blunder.click.undecided


def _instructiveness(loss: Loss) -> tuple[int, float]:
    needless_risk = loss.fatal.risk - loss.fatal.least_risk if loss.fatal else 0.0
    return {"risky_guess": 1, "forced_guess": 2}.get(loss.cause, 0), -needless_risk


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
