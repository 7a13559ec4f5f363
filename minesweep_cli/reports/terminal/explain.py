"""Writes what `explain` shows in a terminal: a table of totals, and then examples of blunders and losses."""

from collections.abc import Iterator, Sequence
from heapq import nsmallest
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, TextIO

from rich.text import Text

from minesweep_cli.analysis.blunders import Blunder
from minesweep_cli.analysis.losses import CAUSES, Explanation, Loss
from minesweep_cli.analysis.proofs import Proof
from minesweep_cli.reports.commands import on_a_file, replay_command
from minesweep_cli.reports.lessons import describe_proof, game_title, risk_of, why_lost
from minesweep_cli.reports.terminal.grid import Grid
from minesweep_cli.reports.terminal.screen import Face, Screen, face
from minesweep_cli.reports.wording import name_suites
from minesweep_cli.results.setup import Setup
from minesweep_cli.text import count, one_line

_MAX_LISTED = 5  # This limits each controller's lists of losses and of missed patterns.
_MAX_DRAWN = 3  # This many of each controller's blunders are drawn.
_DRAWING_REACH = 12  # A drawing reaches at most this many cells to each side of the proven cell.
_HEADINGS = ("controller", "games", "lost", "blunder", "risky guess", "forced guess", "other")
# Each of these lines explains the column of one cause. It is shown only if some game was lost by that cause.
_MEANINGS = {
    "blunder": "blunder: it took a risk although a cell was provably safe, or hit a proven mine.",
    "risky_guess": "risky guess: no cell was provably safe, but another was safer.",
    "forced_guess": "forced guess: no cell was safer.",
}
_OTHER_MEANING = "other: a fault, a wrong flag, giving up, or a position too hard for the solver."
_REASONING_NEEDED = {"one_cell": "one clue at a time", "several_cells": "several clues", "mine_total": "the mine total"}


class _ProofKind(NamedTuple):
    """Classifies a blunder by the deduction that the controller missed: its kind of reasoning, and its pattern.

    Both fields are empty if the solver has no proof for the blunder.
    """

    reasoning: str
    pattern: str


class Lessons:
    """Judges a controller's games, and keeps a few of its losses and blunders to show as examples.

    The examples are the most avoidable losses, and the simplest blunder of each kind.
    """

    def __init__(self, explanation: Explanation) -> None:
        self.explanation = explanation
        self.blunders: list[Blunder] = []  # This holds the plainest blunder of each kind.
        unforced = (loss for loss in self._judge_games() if loss.cause != "forced_guess")
        # Of several repeats that were lost by the same moves, one is enough.
        distinct = (
            next(same) for _, same in groupby(unforced, lambda loss: (loss.game.layout_index, loss.game.played))
        )
        self.losses = nsmallest(_MAX_LISTED, distinct, key=_most_avoidable_first)

    def _judge_games(self) -> Iterator[Loss]:
        """Judge the games and yield every loss. Also record what each blunder missed, and keep example blunders."""
        for finding in self.explanation.findings():
            if isinstance(finding, Loss):
                yield finding
            else:
                self.explanation.note_proof(finding)
                self._keep_if_plainest(finding)

    def _keep_if_plainest(self, blunder: Blunder) -> None:
        """Keep a blunder as the example of its kind if it is the first of that kind, or simpler than the current one.

        `_plainest_first` defines which of two blunders is simpler.
        """
        candidates = sorted([*self.blunders, blunder], key=_plainest_first)
        by_kind = {}
        for candidate in reversed(candidates):
            by_kind[_kind(candidate)] = candidate  # A plainer blunder comes later, and replaces this one.
        self.blunders = list(by_kind.values())


def write_table(all_lessons: Sequence[Lessons], file: Path, out: TextIO, *, of_one_layout: bool) -> None:
    """Write a table of each controller's totals, followed by examples of each controller's blunders and losses.

    `file` is the path of the results file, which appears in the commands that the output suggests.
    """
    screen = Screen(out)
    explanations = [lessons.explanation for lessons in all_lessons]
    screen.show("Lost games, by their cause", "bold")
    screen.show(Grid(_HEADINGS, map(_row, explanations)))
    notes = _notes(explanations)
    if not of_one_layout:
        notes += [_games_played(explanation) for explanation in explanations if explanation.is_unfinished]
    screen.show("\n" + "\n".join(notes), "dim")
    for lessons in all_lessons:
        explanation = lessons.explanation
        if explanation.mines_expected:
            screen.show(f"\n{one_line(explanation.name)}: luck", "bold")
            screen.show(_luck(explanation))
        if lessons.blunders:
            _write_blunders(lessons, file, screen)
        if lessons.losses:
            _write_losses(lessons, file, screen)
        if _lost_only_by_guesses(explanation) and explanation.name.partition(":")[0] != "champion":
            command = on_a_file("explain", file, "-c", explanation.name, "--against", "champion")
            screen.suggest("\nNo loss was a blunder. To see which kinds of guess cost it points:", command)


def _notes(explanations: Sequence[Explanation]) -> list[str]:
    """Return the lines below the table, which explain the causes that occur, and name the suites."""
    causes = {cause for explanation in explanations for cause in explanation.causes}
    lines = [meaning for cause, meaning in _MEANINGS.items() if cause in causes]
    if causes.difference(CAUSES):
        lines.append(_OTHER_MEANING)
    lines.append(name_suites(explanations[0].setup.suites))
    return lines


def _games_played(explanation: Explanation) -> str:
    planned = count(explanation.setup.games, "game")
    return one_line(f"{explanation.name} has played {explanation.games:,} of the run's {planned}.")


def _luck(explanation: Explanation) -> str:
    """Set the mines that a controller hit against the number that its risks would cost on average."""
    expected = f"{explanation.mines_expected:.1f} ± {explanation.luck_deviation:.1f}"
    return f"It hit {count(explanation.mines_hit, 'mine')}. With average luck, its guesses would hit {expected}."


def _lost_only_by_guesses(explanation: Explanation) -> bool:
    """Tell whether a controller lost games, and lost each of them on a guess where no cell was provably safe."""
    return 0 < explanation.causes.total() == explanation.causes["risky_guess"] + explanation.causes["forced_guess"]


def _write_losses(lessons: Lessons, file: Path, screen: Screen) -> None:
    """List a controller's worst losses, without forced guesses, and the command that replays the first of them."""
    explanation = lessons.explanation
    heading = f"{count(len(lessons.losses), 'loss', 'losses')} to look into"
    screen.show(f"\n{one_line(explanation.name)}: {heading}", "bold")
    for loss in lessons.losses:
        cause = loss.cause.replace("_", " ")
        screen.show(one_line(f"Layout {game_title(loss.game)}, {cause}: {why_lost(loss)}"), indent="  ")
    command = replay_command(file, explanation.setup, explanation.name, lessons.losses[0].game)
    screen.suggest("To watch the first:" if len(lessons.losses) > 1 else "To watch it:", command)


def _write_blunders(lessons: Lessons, file: Path, screen: Screen) -> None:
    """List the deductions that a controller missed most often, and draw examples of its commonest blunders."""
    explanation = lessons.explanation
    name = explanation.name
    fatal = explanation.blunders - explanation.survived_blunders
    screen.show(f"\n{one_line(name)}: {count(explanation.blunders, 'blunder')}, {fatal:,} of them fatal", "bold")
    if explanation.missed_reasoning:
        needs = explanation.missed_reasoning.most_common()
        kinds = [f"{times:,} needed {_REASONING_NEEDED[kind]}" for kind, times in needs]
        screen.show(f"Of the proofs that it missed, {', '.join(kinds)}.")
    if explanation.missed_patterns:
        kinds = [f"{pattern} ({times:,})" for pattern, times in explanation.missed_patterns.most_common(_MAX_LISTED)]
        screen.show(f"Patterns that it missed most: {', '.join(kinds)}.")
    command = on_a_file("explain", file, "-c", name, "--format", "layouts")
    screen.suggest("To turn the blunders into layouts on which to test it:", command)

    def commonest_first(blunder: Blunder) -> tuple[int, int]:
        kind = _kind(blunder)
        return -explanation.missed_reasoning[kind.reasoning], -explanation.missed_patterns[kind.pattern]

    examples = sorted(lessons.blunders, key=commonest_first)[:_MAX_DRAWN]
    if any(blunder.proof for blunder in examples):
        screen.show("\nX its move  S provably safe  M a proven mine  [2] a clue of the proof", "dim")
    for blunder in examples:
        _write_blunder(blunder, file, explanation.setup, screen)


def _write_blunder(blunder: Blunder, file: Path, setup: Setup, screen: Screen) -> None:
    """Show one blunder with its proof, and the command that replays it."""
    game, click = blunder.game, blunder.click
    cell = divmod(click.cell, game.cols)
    move = f"flags {cell}, which was safe" if click.is_flag else f"opens {cell}, {risk_of(click)}"
    screen.show("\n" + one_line(f"Layout {game_title(game)}: move {blunder.move} {move}."))
    if proof := blunder.proof:
        screen.show(f"{describe_proof(proof, game.cols)}.")
        screen.show(_drawing(blunder, proof))
    elif blunder.precedes_a_safe_first_click:
        screen.show("The first click was safe on any cell, so there was no need to guess.")
    screen.line("  " + replay_command(file, setup, blunder.controller, game, blunder.move))


def _drawing(blunder: Blunder, proof: Proof) -> Text:
    """Draw the part of the board around a proof, and mark the proof's clues, the proven cell and the move."""
    position = blunder.before.view()
    cols = blunder.game.cols
    proven_y, proven_x = divmod(proof.cell, cols)
    ys = _drawn_range(proven_y, [clue // cols for clue in proof.clues], len(position))
    xs = _drawn_range(proven_x, [clue % cols for clue in proof.clues], cols)

    def face_at(y: int, x: int) -> Face:
        cell = y * cols + x
        if cell == proof.cell:
            return "S" if proof.is_safe else "M", "bold reverse green"
        if cell == blunder.click.cell:
            return "X", "bold red"
        shown, style = face(position[y][x])
        if cell in proof.clues:
            return f"[{shown}]", f"bold {style}"
        return shown, "dim"

    text = Text("     " + "".join(f"{x % 100:^3}" for x in xs), "dim", no_wrap=True)
    for y in ys:
        text.append(f"\n{y:>4} ")
        for x in xs:
            shown, style = face_at(y, x)
            text.append(f"{shown:^3}", f"not dim {style}")
    return text


def _drawn_range(proven: int, clues: list[int], size: int) -> range:
    """Return the range of rows to draw, given the row of the proven cell and the rows of the clues.

    The range includes a margin of one cell. It is clipped to the board, and to _DRAWING_REACH cells from the proven
    cell. Given columns instead of rows, the function returns the range of columns.
    """
    needed = [proven, *clues]
    start = max(0, min(needed) - 1, proven - _DRAWING_REACH)
    stop = min(size, max(needed) + 2, proven + _DRAWING_REACH)
    return range(start, stop)


def _kind(blunder: Blunder) -> _ProofKind:
    if blunder.proof is None:
        return _ProofKind("", "")
    return _ProofKind(blunder.proof.reasoning.name.lower(), blunder.proof.pattern)


def _plainest_first(blunder: Blunder) -> tuple[int, int]:
    """Return a sort key that puts the simplest blunders first.

    A blunder is simpler if its proof uses fewer clues. Ties go to the position with fewer undecided cells, which are
    the hidden cells that were neither provably safe nor provably mines.
    """
    clue_count = len(blunder.proof.clues) if blunder.proof else 0
    return clue_count, blunder.click.undecided


def _most_avoidable_first(loss: Loss) -> tuple[bool, float]:
    """Return a sort key that puts the most avoidable losses first.

    Risky guesses come after all other causes, such as blunders and crashes. Next, the loss with the most needless risk
    comes first. That risk is the fatal move's risk minus the safest cell's risk.
    """
    needless_risk = loss.fatal.risk - loss.fatal.least_risk if loss.fatal else 0.0
    return loss.cause == "risky_guess", -needless_risk


def _row(explanation: Explanation) -> list[str]:
    """Return one controller's totals, in the order of _HEADINGS."""
    losses_by_cause = [explanation.causes[cause] for cause in CAUSES]
    other_losses = explanation.causes.total() - sum(losses_by_cause)
    counts = [explanation.games, explanation.causes.total(), *losses_by_cause, other_losses]
    return [one_line(explanation.name), *(f"{number:,}" for number in counts)]
