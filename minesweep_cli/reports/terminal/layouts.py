"""Prints the output of `layouts list`, `layouts show` and `layouts check` in a terminal.

`check` may judge millions of layouts, so it prints each row at once and keeps only counts.
"""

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
_ALIGNMENTS = ("<", ">", "<", ">", "<")
# Each verdict of the "no-guess" column is worded like this in the sentence below the table.
_VERDICT_PHRASES = {
    "yes": "no-guess",
    "no": "with a forced guess",
    "no start": "without a start",
    "unknown": "past the solver's budget",
}


class Summary:
    """Counts the layouts that `layouts check` has judged, by their verdict.

    It also counts the layouts that can be won without a guess, by the hardest kind of reasoning that each one needs.
    """

    def __init__(self) -> None:
        self.verdicts = Counter[str]()
        self.hardest = Counter[Reasoning]()
        # This is the first layout that was not proven to be no-guess.
        self.first_failure: Finding | None = None

    def counting(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """Yield the findings unchanged, and count each one on the way."""
        for finding in findings:
            self.verdicts[_verdict(finding)] += 1
            if finding.no_guess and finding.hardest:
                self.hardest[finding.hardest] += 1
            if not finding.no_guess and self.first_failure is None:
                self.first_failure = finding
            yield finding

    def sentence(self) -> str:
        """Return the counts as a sentence, such as `5 layouts: 3 no-guess, 2 with a forced guess.`"""
        parts = [f"{self.verdicts[key]:,} {phrase}" for key, phrase in _VERDICT_PHRASES.items() if self.verdicts[key]]
        return f"{count(self.verdicts.total(), 'layout')}: {', '.join(parts)}."


def write_table(findings: Iterable[Finding], suites: Sequence[Suite], summary: Summary, out: TextIO) -> None:
    """Write the table of `layouts check`, followed by its summary.

    `findings` must be the iterator that `summary.counting` returns, so that the summary is filled in as the rows are
    written.
    """
    has_several_suites = len({suite.name for suite in suites}) > 1
    name_width, *widths = _column_widths(suites)

    def write_chopped(text: str) -> None:
        out.writelines(piece + "\n" for piece in chop_cells(text, _WIDTH))

    def write_row(name: str, values: Sequence[str]) -> None:
        if cell_len(name) > name_width:  # A long name gets lines of its own, above its row.
            write_chopped(name)
            name = ""
        columns = [name + " " * (name_width - cell_len(name))]
        for value, alignment, width in zip(values, _ALIGNMENTS, widths, strict=True):
            columns.append(f"{value:{alignment}{width}}")
        out.write("  ".join(columns).rstrip() + "\n")

    write_row("layout", _HEADINGS)
    for suite_name, findings_of_suite in groupby(findings, key=lambda finding: finding.suite):
        if has_several_suites:
            out.write("\n")
            write_chopped(f"{one_line(suite_name)}:")
        for finding in findings_of_suite:
            write_row(one_line(finding.name), _values(finding))
    out.write(f"\n{fill(summary.sentence(), _WIDTH)}\n")
    if summary.hardest:
        kinds = ", ".join(f"{REASONING_NAMES[kind]} {summary.hardest[kind]:,}" for kind in Reasoning)
        out.write(fill(f"No-guess, by hardest reasoning: {kinds}.", _WIDTH) + "\n")


def _column_widths(suites: Sequence[Suite]) -> list[int]:
    """Return the width of each column in the table of `layouts check`, starting with the column of layout names.

    The widths are worked out from the names and sizes of the layouts, without generating any board.
    """
    longest_name = len("layout")
    most_cells = 0
    longest_side = 0
    for suite in suites:
        for entry, layouts_before in suite.entries_with_offsets():
            last_name = entry.layout_name(entry.total - 1, layouts_before)
            longest_name = max(longest_name, cell_len(one_line(last_name)))
            most_cells = max(most_cells, entry.source.rows * entry.source.cols)
            longest_side = max(longest_side, entry.source.rows, entry.source.cols)
    count_width = max(len("3BV"), len(f"{most_cells - 1:,}"))
    widest_guess = f"[{longest_side - 1}, {longest_side - 1}] 50.0%"
    widths = [len("no-guess"), count_width, len("several cells"), count_width + len(" open"), len(widest_guess)]
    room_for_names = _WIDTH - sum(widths) - 2 * len(widths)
    return [min(longest_name, room_for_names), *widths]


def _verdict(finding: Finding) -> str:
    """Return the text of the "no-guess" column."""
    if finding.no_guess is None:
        return "unknown" if finding.past_budget else "no start"
    return "yes" if finding.no_guess else "no"


def _values(finding: Finding) -> list[str]:
    """Return the text of a layout's row, with one value for each of `_HEADINGS`."""
    if finding.hardest:
        hardest = REASONING_NAMES[finding.hardest]
    elif finding.past_budget:
        hardest = "past budget"
    else:
        hardest = "-"
    values = [_verdict(finding), f"{finding.three_bv:,}", hardest]
    if stuck := finding.stuck:
        return [*values, f"{stuck.opened:,} open", f"{list(stuck.safest)} {percent(stuck.risk)}"]
    return [*values, "", ""]


def board_lines(name: str, layout: Layout) -> Iterator[str]:
    """Yield the lines with which `layouts show` draws a layout: a title, the column numbers, and the rows."""
    signs = dict.fromkeys(layout.opened, "O")
    given = []
    if layout.start is not None:
        signs[layout.start] = "S"
        given.append(f"start (S) at {list(divmod(layout.start, layout.cols))}")
    if layout.opened:
        given.append(f"{len(layout.opened):,} opened (O)")
    beginning = ", ".join(given) if given else f"first click {layout.first_click}"
    yield f"{one_line(name)}: {layout.rows}×{layout.cols}, {count(len(layout.mines), 'mine')}, {beginning}"
    margin = len(str(layout.rows - 1))
    # Column numbers read downwards, with a line for each digit, so that an expert board fits in 80 characters.
    digit_count = len(str(layout.cols - 1))
    column_numbers = [str(x).rjust(digit_count) for x in range(layout.cols)]
    for digits in zip(*column_numbers, strict=True):
        yield f"{' ' * margin}  {' '.join(digits)}"
    for y, row in enumerate(layout.grid()):
        cells = (signs.get(y * layout.cols + x, sign) for x, sign in enumerate(row))
        yield f"{y:{margin}}  {' '.join(cells)}"


def sizes(suite: Suite) -> str:
    """Return the board sizes of a suite for `layouts list`, as in "9×9/10, 16×16/40"."""
    return _short_list(_size(entry.source) for entry in suite.entries)


def first_clicks(suite: Suite) -> str:
    """Return a suite's text for the "first click" column of `layouts list`, such as "start, safe".

    The text lists the different ways in which the suite's games begin.
    """
    return _short_list(_first_click(entry.source) for entry in suite.entries)


def _first_click(source: Layout | Generator) -> str:
    if isinstance(source, Layout) and source.opened:
        return "opened"
    return source.first_click if source.start is None else "start"


def _size(source: Layout | Generator) -> str:
    mine_count = len(source.mines) if isinstance(source, Layout) else source.mines
    return f"{source.rows}×{source.cols}/{mine_count}"


def _short_list(words: Iterable[str]) -> str:
    """Join the distinct words with commas. If there are more than three, give the first two and then "and N more"."""
    distinct = list(dict.fromkeys(words))
    if len(distinct) <= 3:
        return ", ".join(distinct)
    return f"{', '.join(distinct[:2])} and {len(distinct) - 2:,} more"
