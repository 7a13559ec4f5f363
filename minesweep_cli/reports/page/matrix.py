"""Each controller against each other, on the layouts that both finished."""

from collections.abc import Sequence

from minesweep_cli.reports.page.markup import escape, note
from minesweep_cli.reports.verdicts import points
from minesweep_cli.results.standings import Standing
from minesweep_cli.text import count

MAX_ROWS = 16


def head_to_head(playing: Sequence[Standing]) -> list[str]:
    shown = playing[:MAX_ROWS]
    headings = "".join(f'<th scope="col" title="{escape(row.contender.name)}">{_label(row)}</th>' for row in shown)
    lines = [f'<div class="scroll"><table class="matrix"><thead><tr><td></td>{headings}</tr></thead><tbody>']
    for row in shown:
        cells = "".join(_cell(row, rival) for rival in shown)
        lines.append(f'<tr><th scope="row" title="{escape(row.contender.name)}">{_label(row)}</th>{cells}</tr>')
    lines.append("</tbody></table></div>")
    if len(shown) < len(playing):
        lines.append(note(f"Only the top {len(shown)} of {len(playing):,} controllers are shown."))
    legend = (
        "The row's lead over the column in points of win rate, and below it the layouts that went to each. "
        "▲ and ▼ mark a lead beyond chance, with all pairs tested at once."
    )
    return [*lines, note(legend)]


def _label(row: Standing) -> str:
    return f"<small>{row.rank}</small> {escape(row.contender.name)}"


def _cell(row: Standing, rival: Standing) -> str:
    duel = row.duels.get(rival.number)
    if not duel or not duel.layouts:
        return '<td class="blank">·</td>'
    kind, mark, claim = "level", "", "cannot be told from"
    if rival.number in row.beats:
        kind, mark, claim = "ahead", "▲", "beats"
    elif row.number in rival.beats:
        kind, mark, claim = "behind", "▼", "loses to"
    title = f"{row.contender.name} {claim} {rival.contender.name} on {count(duel.layouts, 'layout')}"
    lead = points(-duel.difference) if duel.difference else "0"
    return (
        f'<td class="{kind}" title="{escape(title)}">{mark}{lead}'
        f"<small>{duel.only_first:,}–{duel.only_second:,}</small></td>"
    )
