"""Formats the figures and sentences of `explain --against`, so that the screen and the page say the same."""

from pathlib import Path
from typing import NamedTuple

from minesweep_cli.analysis.clicks import RISK_TOLERANCE
from minesweep_cli.analysis.departures import Kind
from minesweep_cli.game.outcome import Outcome
from minesweep_cli.reports.commands import replay_command
from minesweep_cli.reports.lessons import game_title, win_chance_cells
from minesweep_cli.reports.wording import TOO_LUCKY, ending_with_reason, name_suites, percent
from minesweep_cli.stats.luck import Mean
from minesweep_cli.stats.paired import ALPHA
from minesweep_cli.text import count, one_line
from minesweep_cli.verdicts.coaching import Coaching
from minesweep_cli.verdicts.examples import Example, RatedFork

PART_HEADINGS = ("kind of guess", "guesses", "points", "95% interval", "meaning")
CHOICE_HEADINGS = ("choice", "cell", "risk", "wins", "95% interval", "next is safe")
OWN_SIGN, REFERENCE_SIGN = "A", "B"  # These mark the two cells on the board. The sentences below use them too.


class _Words(NamedTuple):
    """Holds the phrases that describe one kind of guess."""

    meaning: str  # This explains the kind's row of the table.
    cause: str  # This completes "it loses most by …".
    advice: str  # This completes "try …".


_WORDS: dict[Kind, _Words] = {
    "first_click": _Words(
        "another first click",
        "its first click",
        "beginning as the reference does, with the cell that `Solver.first_click(mines.first_click)` gives",
    ),
    "blunder": _Words(
        "a safe cell was provable",
        "guessing while a cell is provably safe",
        "teaching it the patterns that plain `explain` shows",
    ),
    "same_risk": _Words(
        "another cell, just as safe",
        "its choice among equally safe cells",
        "the one with the fewest hidden neighbours, such as a corner",
    ),
    "more_risk": _Words("a riskier cell", "opening a riskier cell than it needs to", "the cell with the least risk"),
    "less_risk": _Words(
        "safer, but tells less",
        "preferring a safer cell that tells less",
        "a slightly riskier cell where that is likely to prove others safe",
    ),
    "endgame": _Words(
        "a guess in the endgame",
        "its guesses in the endgame",
        "`Solver.best_guess`, which searches the whole game tree once few cells are undecided",
    ),
    "fault": _Words("ended without a mine", "games that end without a mine", "mending the fault that `report` shows"),
}
# Games that end without a mine get this advice in place of the above, if most of them have one of these outcomes.
_ADVICE_BY_OUTCOME: dict[Outcome | None, str] = {
    "wrong_flags": "opening a cell where it would guess a flag",
    "resigned": "guessing where it would give up",
}


def lead(coaching: Coaching) -> str:
    """Return the opening sentences, which say what costs the controller most, and what to try."""
    name = one_line(coaching.name)
    if not coaching.gap.layout_count:
        return f"{name} has finished no layout, so there is nothing to measure."
    if not coaching.guesses:
        return f"{name} never chose otherwise than {coaching.reference}, so it loses nothing against it here."
    example = coaching.example
    rated = example.rated if example else None
    if coaching.gap.layout_count == 1 and example and rated:
        if not rated.is_surely_costly:
            return f"On this layout, no guess of {name} is clearly worse than that of {coaching.reference}."
        return (
            f"On this layout, the costliest guess of {name} is move {rated.move} ({example.kind}), which costs "
            f"{_points(rated.cost.value)} points on average. Try {_advice(coaching, example.kind)}."
        )
    standing = f"{name} is {_standing(coaching)}"
    part = coaching.costliest
    if part is None:
        return f"{standing}, and no kind of guess has cost it anything."
    cause = f"by {_WORDS[part.kind].cause} ({part.kind}, {_points(part.gap.value)} points)"
    if part.is_sure:
        return f"{standing}. It loses most {cause}. Try {_advice(coaching, part.kind)}."
    steps = "Play more games"
    if part.kind == "fault" or (rated and rated.is_surely_costly):
        steps += f", or try {_advice(coaching, part.kind)}"
    return f"{standing}. So far it loses most {cause}, but that may be chance. {steps}."


def part_rows(coaching: Coaching) -> list[list[str]]:
    """Return a row for each kind of guess that occurred, and a last row for their sum, under PART_HEADINGS."""
    rows = []
    for part in coaching.parts:
        if part.guesses:
            rows.append([part.kind, f"{part.guesses:,}", *_gap_cells(part.gap), _WORDS[part.kind].meaning])
    return [*rows, ["all", f"{coaching.guesses:,}", *_gap_cells(coaching.gap), ""]]


def notes(coaching: Coaching) -> list[str]:
    """Return the sentences below the table, which say how to read it, and how far to trust it."""
    if not coaching.gap.layout_count:
        return []
    layouts = count(coaching.gap.layout_count, "layout")
    luck = ", with luck taken out" if coaching.is_adjusted else ""
    suites = name_suites(coaching.setup.suites)
    if not coaching.guesses:
        lines = [f"That is on {layouts}. {suites}"]
    else:
        lines = [
            f"guesses: those at which {coaching.reference} would have chosen another cell.",
            f"points: the win rate that they cost on {layouts}{luck}. Negative points are a gain. {suites}",
        ]
    if not coaching.setup.uniform:
        lines.append(
            "Luck cannot be taken out, as these boards are not uniformly random. To judge guesses, play "
            "`beginner` into a results file of its own."
        )
    elif coaching.guesses and not coaching.is_adjusted:
        lines.append("Luck cannot be taken out of a single layout.")
    if coaching.is_too_lucky:
        lines.append(f"It {TOO_LUCKY} it knows the boards.")
    return lines


def example_title(coaching: Coaching, example: Example) -> str:
    """Say which game an example comes from, and how often its position came up."""
    game, rated = example.game, example.rated
    if rated is None:
        return one_line(f"For example, layout {game_title(game)}: {ending_with_reason(game)}")
    others = f", and the same in {count(rated.times - 1, 'more game')}" if rated.times > 1 else ""
    case = "A typical case" if coaching.gap.layout_count > 1 else "The position"
    return one_line(f"{case}: layout {game_title(game)}, move {rated.move}{others}")


def example_command(coaching: Coaching, example: Example, file: Path) -> str:
    """Return the command that replays an example's game from the results file `file`."""
    move = example.rated.move if example.rated else None
    return replay_command(file, coaching.setup, coaching.name, example.game, move)


def choice_rows(coaching: Coaching, rated: RatedFork) -> list[list[str]]:
    """Return a row for the controller's choice and one for the reference's, under CHOICE_HEADINGS."""
    rows = []
    choices = (OWN_SIGN, coaching.name, rated.own), (REFERENCE_SIGN, coaching.reference, rated.reference)
    for sign, name, choice in choices:
        figures = win_chance_cells(choice.worth)
        rows.append([one_line(f"{sign} {name}"), str(choice.worth.cell), *figures, percent(choice.progress)])
    return rows


def why_better(rated: RatedFork) -> str:
    """Say why the reference's choice is better, and by how much. Say so if the sampled games do not show that it is."""
    cost, interval = _gap_cells(rated.cost)
    difference = f"{cost} points (95% interval {interval})"
    reason = _visible_reason(rated)
    if rated.is_surely_costly:
        return f"B {reason or 'is no safer, but what it shows makes later guesses easier'}. That is worth {difference}."
    doubt = f"Sampled games do not show that B is better here: it leads by {difference}."
    return f"B {reason}. {doubt}" if reason else doubt


def choice_note(coaching: Coaching, rated: RatedFork) -> str:
    """Explain the columns of the table of the two choices."""
    layouts = count(rated.cost.layout_count, "sampled layout")
    return (
        f"wins: how often {coaching.reference} wins after that click, on {layouts}. "
        "next is safe: how often the next move needs no guess, if the click is no mine."
    )


def _advice(coaching: Coaching, kind: Kind) -> str:
    if kind == "fault" and coaching.usual_fault in _ADVICE_BY_OUTCOME:
        return _ADVICE_BY_OUTCOME[coaching.usual_fault]
    return _WORDS[kind].advice


def _visible_reason(rated: RatedFork) -> str:
    """Return what the position itself shows in favour of the reference's cell B, or "" if it shows nothing."""
    own, reference = rated.own, rated.reference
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
    how_far = "not clearly" if gap.p_value >= ALPHA else f"{_points(abs(gap.value))} points"
    side = "ahead of" if gap.value < 0 else "behind"
    return f"{how_far} {side} {coaching.reference}"


def _gap_cells(gap: Mean) -> tuple[str, str]:
    """Format a difference in win rate and its 95% interval, as percentage points."""
    low, high = gap.interval(-1.0)
    return _points(gap.value), f"{_points(low)} to {_points(high)}"


def _points(difference: float) -> str:
    return f"{difference * 100:z.2f}"
