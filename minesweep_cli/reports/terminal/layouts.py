"""What `layouts list`, `show` and `check` print. A layout is written as soon as it is judged, and then forgotten."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from textwrap import fill
from typing import TextIO

from rich.cells import cell_len, chop_cells

from minesweep_cli.analysis.layouts import Finding
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.suite import Suite
from minesweep_cli.reports.wording import percent
from minesweep_cli.solver.deduction import REASONING_NAMES, Reasoning
from minesweep_cli.text import count, one_line

_WIDTH = 80
_HEADINGS = ("no-guess", "3BV", "hardest", "stuck at", "safest guess")
_VERDICTS = {
    "yes": "no-guess",
    "no": "with a forced guess",
    "no start": "without a start",
    "unknown": "past the solver's budget",
}


class Summary:
    """Counts the findings that pass through it."""

    def __init__(self) -> None:
        self.verdicts = Counter[str]()
        self.hardest = Counter[Reasoning]()
        self.first_failure: Finding | None = None

    def counting(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        for finding in findings:
            self.verdicts[_verdict(finding)] += 1
            if not finding.no_guess:
                self.first_failure = self.first_failure or finding
            elif finding.hardest:
                self.hardest[finding.hardest] += 1
            yield finding

    def sentence(self) -> str:
        parts = [f"{self.verdicts[key]:,} {words}" for key, words in _VERDICTS.items() if self.verdicts[key]]
        return f"{count(self.verdicts.total(), 'layout')}: {', '.join(parts)}."


def write_table(findings: Iterable[Finding], suites: Sequence[Suite], summary: Summary, out: TextIO) -> None:
    """`summary` must be counting `findings`."""
    several = len({suite.name for suite in suites}) > 1
    name_width, widths = _widths(suites)

    def row(name: str, cells: Sequence[str]) -> None:
        if cell_len(name) > name_width:
            out.writelines(piece + "\n" for piece in chop_cells(name, _WIDTH))
            name = ""
        padded = (format(cell, spec) for cell, spec in zip(cells, widths, strict=True))
        out.write("  ".join([name + " " * (name_width - cell_len(name)), *padded]).rstrip() + "\n")

    row("layout", _HEADINGS)
    for suite, of_suite in groupby(findings, key=lambda finding: finding.suite):
        if several:
            out.writelines(piece + "\n" for piece in ("", *chop_cells(f"{one_line(suite)}:", _WIDTH)))
        for finding in of_suite:
            row(one_line(finding.name), _cells(finding))
    out.write(f"\n{fill(summary.sentence(), _WIDTH)}\n")
    if summary.hardest:
        kinds = ", ".join(f"{REASONING_NAMES[kind]} {summary.hardest[kind]:,}" for kind in Reasoning)
        out.write(fill(f"No-guess, by hardest reasoning: {kinds}.", _WIDTH) + "\n")


def _widths(suites: Sequence[Suite]) -> tuple[int, list[str]]:
    """The names' width and the other columns' formats, known before any board is drawn."""
    longest, cells, side = len("layout"), 0, 0
    for suite in suites:
        position = 0
        for entry in suite.entries:
            longest = max(longest, cell_len(one_line(entry.layout_name(entry.total - 1, position))))
            cells = max(cells, entry.source.rows * entry.source.cols)
            side = max(side, entry.source.rows, entry.source.cols)
            position += entry.total
    digits = max(3, len(f"{cells - 1:,}"))
    widths = [8, digits, 13, digits + len(" open"), len(f"{[side - 1] * 2} 50.0%")]
    room = _WIDTH - sum(widths) - 2 * len(widths)
    return min(longest, room), [f"{side}{width}" for side, width in zip("<><><", widths, strict=True)]


def _verdict(finding: Finding) -> str:
    if finding.no_guess is None:
        return "unknown" if finding.past_budget else "no start"
    return "yes" if finding.no_guess else "no"


def _cells(finding: Finding) -> list[str]:
    hardest = REASONING_NAMES[finding.hardest] if finding.hardest else "past budget" if finding.past_budget else "-"
    cells = [_verdict(finding), f"{finding.three_bv:,}", hardest]
    if stuck := finding.stuck:
        return [*cells, f"{stuck.opened:,} open", f"{list(stuck.safest)} {percent(stuck.risk)}"]
    return [*cells, "", ""]


def board_lines(name: str, layout: Layout) -> Iterator[str]:
    given = [f"start (S) at {list(divmod(layout.start, layout.cols))}"] if layout.start is not None else []
    given += [f"{len(layout.opened):,} opened (O)"] * bool(layout.opened)
    opening = ", ".join(given) or f"first click {layout.first_click}"
    yield f"{one_line(name)}: {layout.rows}×{layout.cols}, {count(len(layout.mines), 'mine')}, {opening}"
    margin = len(str(layout.rows - 1))
    # Column numbers read downwards, so that an expert board fits 80 columns.
    digits = len(str(layout.cols - 1))
    for place in zip(*(str(x).rjust(digits) for x in range(layout.cols)), strict=True):
        yield f"{'':{margin}}  {' '.join(place)}"
    signs: dict[int | None, str] = {**dict.fromkeys(layout.opened, "O"), layout.start: "S"}
    for y, row in enumerate(layout.grid()):
        yield f"{y:{margin}}  {' '.join(signs.get(y * layout.cols + x, sign) for x, sign in enumerate(row))}"


def sizes(suite: Suite) -> str:
    return _some(_size(entry.source) for entry in suite.entries)


def first_clicks(suite: Suite) -> str:
    return _some(_first_click(entry.source) for entry in suite.entries)


def _first_click(source: Layout | Generator) -> str:
    if isinstance(source, Layout) and source.opened:
        return "opened"
    return source.first_click if source.start is None else "start"


def _size(source: Layout | Generator) -> str:
    return f"{source.rows}×{source.cols}/{len(source.mines) if isinstance(source, Layout) else source.mines}"


def _some(words: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(words))
    return ", ".join(distinct) if len(distinct) <= 3 else f"{', '.join(distinct[:2])} and {len(distinct) - 2:,} more"
