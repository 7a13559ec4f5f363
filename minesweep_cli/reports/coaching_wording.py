"""Formats the figures and sentences of `explain --against`, so that the screen and the page say the same."""

from pathlib import Path
from typing import NamedTuple

from minesweep_cli.analysis.clicks import RISK_TOLERANCE
from minesweep_cli.analysis.departures import Kind
from minesweep_cli.reports.lessons import game_title, win_chance_cells
from minesweep_cli.reports.wording import ending_with_reason, name_suites, percent, replay_command
from minesweep_cli.stats.luck import Mean
from minesweep_cli.stats.paired import ALPHA
from minesweep_cli.text import count, one_line
from minesweep_cli.verdicts.coaching import Coaching
from minesweep_cli.verdicts.examples import Example, Lesson

PART_HEADINGS = ("kind of guess", "guesses", "points", "95% interval", "meaning")
CHOICE_HEADINGS = ("choice", "cell", "risk", "wins", "95% interval", "next is safe")
OWN_SIGN, REFERENCE_SIGN = "A", "B"  # These mark the two cells on the board.


class _Words(NamedTuple):
    """Holds the phrases that describe one kind of guess."""

    meaning: str  # This explains the kind's row of the table.
    cause: str  # This completes "it loses most by …".
    advice: str  # This completes "try …".


_WORDS: dict[Kind, _Words] = {
    "first_click": _Words("another first click", "its first click", "opening a corner before any other move"),
    "blunder": _Words(
        "a safe cell was provable",
        "guessing while a cell is provably safe",
        "the patterns that `explain` shows without --against",
    ),
    "same_risk": _Words(
        "another cell, just as safe",
        "its choice among equally safe cells",
        "the one with the fewest hidden neighbours, such as a corner",
    ),
    "more_risk": _Words("a riskier cell", "opening a riskier cell than it needs to", "the cell with the least risk"),
    "less_risk": _Words(
        "a safer cell",
        "preferring a safer cell that tells less",
        "a slightly riskier cell where that is likely to prove others safe",
    ),
    "endgame": _Words(
        "few arrangements were left",
        "its guesses in the endgame",
        "searching the whole game tree there, as `Solver.best_guess` does",
    ),
    "fault": _Words(
        "ended without a mine",
        "games that end without a mine",
        "mending its faults, and opening a cell where it would give up or guess a flag",
    ),
}


def lead(coaching: Coaching) -> str:
    """Return the one sentence that says what costs the controller most, and what to try."""
    name = one_line(coaching.name)
    if not coaching.gap.layout_count:
        return f"{name} has finished no layout, so there is nothing to measure."
    if not any(part.guesses for part in coaching.parts):
        return f"{name} never chose otherwise than {coaching.reference}, so it loses nothing against it here."
    standing = f"{name} is {_standing(coaching)}"
    part = coaching.costliest
    if part is None:
        return f"{standing}, and no kind of guess has cost it anything."
    words = _WORDS[part.kind]
    cause = f"by {words.cause} ({part.kind}, {_points(part.gap.value)})"
    if part.is_sure:
        return f"{standing}, and loses most {cause}: try {words.advice}."
    return f"{standing}, and so far loses most {cause}, which may be chance: play more games, or try {words.advice}."


def part_rows(coaching: Coaching) -> list[list[str]]:
    """Return a row for each kind of guess that occurred, and a last row for their sum, under PART_HEADINGS."""
    rows = []
    for part in coaching.parts:
        if part.guesses:
            rows.append([part.kind, f"{part.guesses:,}", *_gap_cells(part.gap), _WORDS[part.kind].meaning])
    all_guesses = sum(part.guesses for part in coaching.parts)
    return [*rows, ["all", f"{all_guesses:,}", *_gap_cells(coaching.gap), ""]]


def notes(coaching: Coaching) -> list[str]:
    """Return the sentences below the table, which say how to read it, and how far to trust it."""
    layouts = count(coaching.gap.layout_count, "layout")
    luck = ", with luck taken out" if coaching.is_adjusted else ""
    lines = [
        f"Guesses are those at which {coaching.reference} would have chosen otherwise. Points are the win rate that "
        f"they cost on {layouts}{luck}. {name_suites(coaching.setup.suites)}"
    ]
    if not coaching.is_adjusted:
        lines.append("Luck stays in, as these boards are not uniformly random. To judge guesses, play `beginner`.")
    if coaching.is_too_lucky:
        lines.append("It survived far more guesses than chance allows, which is a sign that it knows the boards.")
    return lines


def example_title(example: Example) -> str:
    """Say which game an example comes from, and how often its position came up."""
    game, lesson = example.game, example.lesson
    if lesson is None:
        return one_line(f"For example, layout {game_title(game)}: {ending_with_reason(game)}")
    others = f", and the same in {count(lesson.times - 1, 'more game')}" if lesson.times > 1 else ""
    return one_line(f"A typical case: layout {game_title(game)}, move {lesson.move}{others}")


def example_command(coaching: Coaching, example: Example, file: Path) -> str:
    """Return the command that replays an example's game from the results file `file`."""
    move = example.lesson.move if example.lesson else None
    return replay_command(file, coaching.setup, coaching.name, example.game, move)


def choice_rows(coaching: Coaching, lesson: Lesson) -> list[list[str]]:
    """Return a row for the controller's choice and one for the reference's, under CHOICE_HEADINGS."""
    rows = []
    choices = (OWN_SIGN, coaching.name, lesson.own), (REFERENCE_SIGN, coaching.reference, lesson.reference)
    for sign, name, choice in choices:
        figures = win_chance_cells(choice.worth)
        rows.append([one_line(f"{sign} {name}"), str(choice.worth.cell), *figures, percent(choice.progress)])
    return rows


def why_better(lesson: Lesson) -> str:
    """Say why the reference's choice is better, and by how much. Say so if the sampled games do not show that it is."""
    cost, interval = _gap_cells(lesson.cost)
    difference = f"{cost} points (95% interval {interval})"
    reason = _visible_reason(lesson)
    if lesson.cost.value > 0 and lesson.cost.p_value < ALPHA:
        return f"B {reason or 'is no safer, but what it shows makes later guesses easier'}. That is worth {difference}."
    doubt = f"Sampled games do not show that B is better here: it leads by {difference}."
    return f"B {reason}. {doubt}" if reason else doubt


def choice_note(coaching: Coaching, lesson: Lesson) -> str:
    """Explain the columns of the table of the two choices."""
    return (
        f"wins: if {coaching.reference} plays on, over {count(lesson.cost.layout_count, 'sampled layout')}. "
        "next is safe: how often the move after a safe click there needs no guess."
    )


def _visible_reason(lesson: Lesson) -> str:
    """Return what the position itself shows in favour of the reference's cell B, or "" if it shows nothing."""
    own, reference = lesson.own, lesson.reference
    extra_risk = reference.worth.risk - own.worth.risk
    if extra_risk < -RISK_TOLERANCE:
        return "is less likely to be a mine" if reference.worth.risk else "is provably safe, and A is not"
    if reference.progress <= own.progress + RISK_TOLERANCE:
        return ""
    safety = "is riskier, but" if extra_risk > RISK_TOLERANCE else "is just as safe, and"
    return f"{safety} more often proves another cell safe"


def _standing(coaching: Coaching) -> str:
    """Return a phrase such as "1.12 points behind champion"."""
    gap = coaching.gap
    if gap.p_value >= ALPHA:
        return f"not clearly {'ahead of' if gap.value < 0 else 'behind'} {coaching.reference}"
    return f"{_points(abs(gap.value))} points {'ahead of' if gap.value < 0 else 'behind'} {coaching.reference}"


def _gap_cells(gap: Mean) -> tuple[str, str]:
    """Format a difference in win rate and its 95% interval, as percentage points."""
    low, high = gap.interval(-1.0)
    return _points(gap.value), f"{_points(low)} to {_points(high)}"


def _points(difference: float) -> str:
    return f"{difference * 100:z.2f}"
