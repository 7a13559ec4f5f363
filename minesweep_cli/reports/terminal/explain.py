"""Writes what `explain` shows in a terminal: a table of totals, and then examples of blunders and losses."""

from collections.abc import Iterator, Sequence
from heapq import nsmallest
from pathlib import Path
from typing import NamedTuple, TextIO

from rich.text import Text

from minesweep_cli.analysis.blunders import Blunder
from minesweep_cli.analysis.losses import CAUSES, Explanation, Loss
from minesweep_cli.analysis.proofs import Proof
from minesweep_cli.reports.lessons import describe_proof, game_title, why_lost
from minesweep_cli.reports.terminal.screen import Face, Screen, face, grid
from minesweep_cli.reports.wording import name_suites, percent, replay_command
from minesweep_cli.results.setup import Setup
from minesweep_cli.text import command_line, count, one_line

_MAX_LISTED = 5  # This limits each controller's lists of losses, of missed reasoning and of missed patterns.
_MAX_DRAWN = 3  # This many of each controller's blunders are drawn.
_DRAWING_REACH = 12  # A drawing reaches at most this many cells to each side of the proven cell.
# Losses are listed in this order of their causes. Every other cause, such as a blunder or a crash, comes first.
_CAUSE_ORDER = {"risky_guess": 1, "forced_guess": 2}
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
        self.losses = nsmallest(_MAX_LISTED, self._judge_games(), key=_most_avoidable_first)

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


def write_table(all_lessons: Sequence[Lessons], file: Path, out: TextIO) -> None:
    """Write a table of each controller's totals, followed by examples of each controller's blunders and losses.

    `file` is the path of the results file, which appears in the commands that the output suggests.
    """
    screen = Screen(out)
    table = grid(_HEADINGS, (_row(lessons.explanation) for lessons in all_lessons))
    table.padding = 0, 0
    screen.show(table)
    screen.show(
        "\nblunder: a safe cell could be proven, or the cell was a proven mine.\n"
        "risky guess: a safer cell existed. forced guess: none did.\n"
        "luck: the mines due for the risks taken, less those hit, ± one deviation.",
        "dim",
    )
    screen.show(name_suites(all_lessons[0].explanation.setup.suites), "dim")
    for lessons in all_lessons:
        if lessons.blunders:
            _write_blunders(lessons, file, screen)
        if lessons.losses:
            _write_losses(lessons, file, screen)
        if _lost_only_by_guesses(lessons.explanation) and lessons.explanation.name.partition(":")[0] != "champion":
            _point_to_a_reference(lessons.explanation.name, file, screen)


def _lost_only_by_guesses(explanation: Explanation) -> bool:
    """Tell whether a controller lost games, and lost each of them on a guess where no cell was provably safe."""
    return 0 < explanation.causes.total() == explanation.causes["risky_guess"] + explanation.causes["forced_guess"]


def _point_to_a_reference(name: str, file: Path, screen: Screen) -> None:
    command = command_line(["minesweep", "explain", str(file), "-c", name, "--against", "champion"])
    screen.show("\nNo loss was a blunder. To see which kinds of guess cost it points:")
    screen.line(f"  {one_line(command)}")


def _write_losses(lessons: Lessons, file: Path, screen: Screen) -> None:
    """List a controller's most avoidable losses, followed by the command that replays the first loss in the list."""
    name = lessons.explanation.name
    loss_count = lessons.explanation.causes.total()
    screen.show(f"\n{one_line(name)}: {len(lessons.losses)} of {loss_count:,} losses, the most avoidable", "bold")
    for loss in lessons.losses:
        screen.show(one_line(f"{game_title(loss.game)}: {loss.cause}: {why_lost(loss)}"))
    screen.line("  " + replay_command(file, lessons.explanation.setup, name, lessons.losses[0].game))


def _write_blunders(lessons: Lessons, file: Path, screen: Screen) -> None:
    """List the deductions that a controller missed most often, and draw examples of its commonest blunders."""
    explanation = lessons.explanation
    name = explanation.name
    blunders = count(explanation.blunders, "blunder")
    screen.show(f"\n{one_line(name)}: {blunders}, {explanation.survived_blunders:,} survived", "bold")
    for title, missed in (("Reasoning", explanation.missed_reasoning), ("Patterns", explanation.missed_patterns)):
        if missed:
            listed = [f"{kind.replace('_', ' ')} ({times:,})" for kind, times in missed.most_common(_MAX_LISTED)]
            screen.show(f"{title} that it missed most: {', '.join(listed)}.")

    suite_command = command_line(["minesweep", "explain", str(file), "--controller", name, "--format", "layouts"])
    screen.line(f"As layouts to test it on:\n  {one_line(suite_command)}")
    screen.show("[2] a clue that proves it  S safe  M a mine  X the move", "dim")

    def commonest_first(blunder: Blunder) -> tuple[int, int]:
        kind = _kind(blunder)
        return -explanation.missed_reasoning[kind.reasoning], -explanation.missed_patterns[kind.pattern]

    for blunder in sorted(lessons.blunders, key=commonest_first)[:_MAX_DRAWN]:
        _write_blunder(blunder, file, explanation.setup, screen)


def _write_blunder(blunder: Blunder, file: Path, setup: Setup, screen: Screen) -> None:
    """Show one blunder with its proof, and the command that replays it."""
    game, click = blunder.game, blunder.click
    cell = divmod(click.cell, game.cols)
    move = f"flag {cell}, which was safe" if click.is_flag else f"open {cell} at {percent(click.risk)} risk"
    screen.show("\n" + one_line(f"{game_title(game)}, move {blunder.move}: {move}"))
    if proof := blunder.proof:
        screen.show(describe_proof(proof, game.cols))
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


def _most_avoidable_first(loss: Loss) -> tuple[int, float]:
    """Return a sort key that puts the most avoidable losses first.

    Losses are sorted by their cause, as `_CAUSE_ORDER` says. Within a cause, the loss with the most needless risk comes
    first. That risk is the fatal move's risk minus the safest cell's risk.
    """
    needless_risk = loss.fatal.risk - loss.fatal.least_risk if loss.fatal else 0.0
    return _CAUSE_ORDER.get(loss.cause, 0), -needless_risk


def _row(explanation: Explanation) -> list[str]:
    """Return one controller's totals, in the order of _HEADINGS."""
    losses_by_cause = [explanation.causes[cause] for cause in CAUSES]
    other_losses = explanation.causes.total() - sum(losses_by_cause)
    counts = [explanation.games, *losses_by_cause, other_losses, explanation.mines_hit]
    return [
        one_line(explanation.name),
        *map(str, counts),
        f"{explanation.mines_expected:.1f}",
        f"{explanation.luck:+.1f} ±{explanation.luck_deviation:.1f}",
    ]
