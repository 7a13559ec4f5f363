"""Plots with a row for each controller, and the head-to-head matrix.

Places are percentages, so a plot fits any width and its text stays legible.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from math import ceil, floor, log10

from minesweep_cli.reports.html.markup import escape, note
from minesweep_cli.reports.wording import milliseconds, percent, points
from minesweep_cli.results.leaderboard import Standing
from minesweep_cli.results.tally import Score
from minesweep_cli.text import count

_BARS = 80
_MAX_TICKS = 5
_SHORTEST = -6  # as a power of ten seconds: a game won by its start takes no time, which a log axis lacks

Named = tuple[str, Score]
Row = tuple[str, str, str, str]  # name, shapes, figure, description
Tick = tuple[float, str]
MAX_ROWS = 16


def win_rates(scores: Sequence[Named]) -> list[str]:
    rows = []
    for name, score in scores:
        low, high = score.judged_interval
        shapes = (
            f'<line class="interval" x1="{low:.2%}" x2="{high:.2%}" y1="50%" y2="50%"/>'
            f'<circle cx="{score.judged_rate:.2%}" cy="50%" r="5"/>'
        )
        rate = percent(score.judged_rate)
        rows.append((name, shapes, rate, f"{rate}, 95% interval {percent(low)} to {percent(high)}"))
    return [
        _plot(rows, [(quarter / 4, f"{quarter * 25}%") for quarter in range(5)]),
        note(
            "Each dot is a win rate, and its bar the 95% interval. Bars may overlap where one controller is "
            "surely ahead: playing the same layouts tells more than the two rates do."
        ),
    ]


def times(scores: Sequence[Named]) -> list[str]:
    spans = [_span(score) for _, score in scores if score.wins]
    if not spans:
        return [note("No game was won, and only won games are timed.")]
    first = max(_SHORTEST, floor(min(low for low, _ in spans)))
    last = max(first + 1, ceil(max(high for _, high in spans)))

    def place(power: float) -> float:
        return max(0.0, (power - first) / (last - first))

    powers = range(first, last + 1, ceil((last - first + 1) / _MAX_TICKS))
    return [
        _plot([_time_row(name, score, place) for name, score in scores], [(place(p), _duration(p)) for p in powers]),
        note(
            "The time of each won game, on a logarithmic axis. The line and the figure are the median; "
            "each row is scaled to its own tallest bar."
        ),
    ]


def difference(estimate: float, interval: tuple[float, float], figure: str) -> list[str]:
    """A change in win rate, around no change."""
    low, high = interval
    reach = next(points for points in (0.2, 0.5, 1, 2, 5, 10, 20, 50, 100) if points >= 100 * max(-low, high))
    at, start, end = (0.5 + value * 50 / reach for value in (estimate, low, high))
    shapes = (
        '<line class="median" x1="50%" x2="50%" y2="100%"/>'
        f'<line class="interval" x1="{start:.2%}" x2="{end:.2%}" y1="50%" y2="50%"/>'
        f'<circle cx="{at:.2%}" cy="50%" r="5"/>'
    )
    ticks = [(0.5 + step / 4, f"{reach * step / 2:+g}" if step else "0") for step in range(-2, 3)]
    return [
        _plot([("change", shapes, figure, f"{figure} points of win rate")], ticks),
        note("The candidate's win rate less the baseline's, in points, with its 95% interval."),
    ]


def _time_row(name: str, score: Score, place: Callable[[float], float]) -> Row:
    if not (median := score.won_seconds(0.5)):
        return name, "", "no wins", "no wins"
    # The bins of `won_times` are evenly spaced in log time, so its two ends place them all.
    (low, high), first, last = _span(score), min(score.won_times), max(score.won_times)
    bars = Counter[int]()
    for time_bin, games in score.won_times.items():
        power = low + (high - low) * (time_bin - first) / (last - first or 1)
        bars[min(_BARS - 1, int(place(power) * _BARS))] += games
    tallest = max(bars.values())
    outline = "".join(f"M{bar} 100h.9v-{max(4, 85 * games // tallest)}h-.9z" for bar, games in sorted(bars.items()))
    middle = place(log10(median))
    shapes = (
        f'<svg viewBox="0 0 {_BARS} 100" preserveAspectRatio="none"><path d="{outline}"/></svg>'
        f'<line class="median" x1="{middle:.2%}" x2="{middle:.2%}" y1="10%" y2="100%"/>'
    )
    figure = f"{milliseconds(median)} ms"
    return name, shapes, figure, f"median {figure}, p95 {milliseconds(score.won_seconds(0.95))} ms"


def _span(score: Score) -> tuple[float, float]:
    """Its quickest and slowest wins, as powers of ten seconds."""
    return log10(score.won_seconds(0) or 1), log10(score.won_seconds(1) or 1)


def _duration(power: int) -> str:
    unit, shift = ("s", 0) if power >= 0 else ("ms", 3) if power >= -3 else ("µs", 6)
    return f"{10 ** (power + shift):,} {unit}"


def _plot(rows: Iterable[Row], ticks: Sequence[Tick]) -> str:
    rules = "".join(f'<line class="rule" x1="{at:.2%}" x2="{at:.2%}" y2="100%"/>' for at, _ in ticks)
    labels = "".join(f'<text x="{at:.2%}" y="16">{label}</text>' for at, label in ticks)
    lines = "\n".join(
        f'<span class="name" title="{escape(name)}">{escape(name)}</span>'
        f'<svg role="img"><title>{escape(f"{name}: {description}")}</title>{rules}{shapes}</svg>'
        f'<span class="figure">{figure}</span>'
        for name, shapes, figure, description in rows
    )
    return f'<div class="plot">{lines}<svg class="axis" aria-hidden="true">{labels}</svg></div>'


def head_to_head(playing: Sequence[Standing]) -> list[str]:
    shown = playing[:MAX_ROWS]
    headings = "".join(f'<th scope="col" title="{escape(row.controller.label)}">{_label(row)}</th>' for row in shown)
    lines = [f'<div class="scroll"><table class="matrix"><thead><tr><td></td>{headings}</tr></thead><tbody>']
    for row in shown:
        cells = "".join(_cell(row, rival) for rival in shown)
        lines.append(f'<tr><th scope="row" title="{escape(row.controller.label)}">{_label(row)}</th>{cells}</tr>')
    lines.append("</tbody></table></div>")
    if len(shown) < len(playing):
        lines.append(note(f"Only the top {len(shown)} of {len(playing):,} controllers are shown."))
    legend = (
        "The row's lead over the column in points of win rate, and below it the layouts that went to each. "
        "▲ and ▼ mark a lead beyond chance, with all pairs tested at once."
    )
    return [*lines, note(legend)]


def _label(row: Standing) -> str:
    return f"<small>{row.rank}</small> {escape(row.controller.label)}"


def _cell(row: Standing, rival: Standing) -> str:
    paired = row.pairings.get(rival.number)
    if not paired or not paired.layouts:
        return '<td class="blank">·</td>'
    kind, mark, claim = "level", "", "cannot be told from"
    if rival.number in row.beats:
        kind, mark, claim = "ahead", "▲", "beats"
    elif row.number in rival.beats:
        kind, mark, claim = "behind", "▼", "loses to"
    title = f"{row.controller.label} {claim} {rival.controller.label} on {count(paired.layouts, 'layout')}"
    lead = points(-paired.difference) if paired.difference else "0"
    return (
        f'<td class="{kind}" title="{escape(title)}">{mark}{lead}'
        f"<small>{paired.only_first:,}–{paired.only_second:,}</small></td>"
    )
