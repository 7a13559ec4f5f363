"""Words an entrant's mark, and the figures of the field, so that every report format says the same."""

from minesweep_cli.reports.wording import milliseconds, percent
from minesweep_cli.text import one_line
from minesweep_cli.verdicts.field import Field, Spread
from minesweep_cli.verdicts.grades import Grade, Part
from minesweep_cli.verdicts.report import Report


def number(points: float) -> str:
    """Format a number of points with at most two decimals, and no zeros at the end, as in 45 or 87.5."""
    return f"{points:.2f}".rstrip("0").removesuffix(".")


def paragraphs(report: Report) -> list[list[str]]:
    """Return what one entrant's own report says of their mark, and then of the field.

    Each paragraph is a heading followed by its lines. A report of several controllers has no such paragraphs.
    """
    found = []
    if report.own_grade:
        found.append(_mark(report.own_grade))
    if report.field:
        found.append(_field(report.field, report))
    return found


def how_it_came_about(part: Part) -> str:
    """Say how a suite's win rate became its points."""
    rule = part.rule
    rate = percent(part.games.judged_rate)
    if part.games.adjusted:
        rate += " adjusted for luck"
    scale = f"none at {_short_percent(rule.zero_at)}, all at {_short_percent(rule.full_at)}"
    return f"{number(part.points)} of {number(rule.points)} points for a win rate of {rate} ({scale})."


def _mark(grade: Grade) -> list[str]:
    lines = [f"Mark: {number(grade.score)} of {number(grade.max_score)}"]
    if grade.reason:
        return [*lines, "The controller could not be loaded, so it earns no points."]
    for part in grade.parts:
        lines.append(one_line(f"{part.rule.suite}: {how_it_came_about(part)}"))
    if grade.late_penalty:
        lines.append(f"Late work loses {_short_percent(grade.late_penalty)}, here {number(grade.late_points)} points.")
    return lines


def _field(field: Field, report: Report) -> list[str]:
    lines = [f"Among {field.entrants:,} entrants"]
    if report.alone_among > field.entrants:
        lines.append("Bundled and unfinished controllers are left out here.")
    if field.score:
        lines.append(f"Marks: best {number(field.score.best)}, median {number(field.score.median)}.")
    lines.append(f"Win rates: {_rates(field.win_rate)}.")
    for suite, rates in field.suite_win_rates.items():
        lines.append(one_line(f"Win rates in {suite}: {_rates(rates)}."))
    if field.seconds:
        best, median = map(milliseconds, field.seconds)
        lines.append(f"{report.rank_by.capitalize()} times of won games: best {best} ms, median {median} ms.")
    return lines


def _rates(rates: Spread) -> str:
    return f"best {percent(rates.best)}, median {percent(rates.median)}"


def _short_percent(share: float) -> str:
    return f"{100 * share:g}%"
