"""Writes leaderboards and comparisons as tables that fit a terminal of 80 columns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TextIO

from rich.cells import cell_len, set_cell_size

from minesweep_cli.reports import commands, fault_wording, grade_wording, layout_times, wording
from minesweep_cli.reports.terminal.grid import Grid
from minesweep_cli.reports.terminal.screen import Screen
from minesweep_cli.results.store import reading
from minesweep_cli.text import one_line
from minesweep_cli.verdicts.ranking import Standing
from minesweep_cli.verdicts.report import Report, in_order_of_versions

if TYPE_CHECKING:
    from minesweep_cli.verdicts.comparison import Comparison

_NAME_WIDTH = 18  # In the list of all games, this is the width of a controller's or a layout's name.


def leaderboard(report: Report, out: TextIO, per_game: bool) -> None:
    report = in_order_of_versions(report)
    screen = Screen(out)
    screen.show(wording.title(report), "bold")
    screen.show(_scores(report, report.standings))
    if notes := wording.notes(report):
        screen.show("\n" + "\n".join(notes), "dim")
    _load_failures(report, screen)
    if report.histories:
        _history(report, screen)
    for heading, *lines in grade_wording.paragraphs(report):
        screen.show(f"\n{heading}", "bold")
        screen.show("\n".join(lines))
    for suite, standings in report.suite_standings.items():
        screen.show(f"\n{one_line(suite)}", "bold")
        screen.show(_scores(report, standings))
        for note in wording.leader_notes(report, standings):
            screen.show(note, "dim")
    _layout_times(report, screen)
    if report.alone_among:
        for fault in fault_wording.for_its_author(report.standings[0]):
            screen.show(f"\n{fault}", indent="  ")
    if len(report.standings) == 1:
        _board_of_a_single_layout(report, screen)
        _first_losses(report, screen)
    if per_game:
        _games(report, screen)


def _scores(report: Report, standings: Sequence[Standing]) -> Grid:
    """Return the table of ranks and scores. To save width, its headings and its lists of losses take several lines."""
    first = 0 if report.has_rivals else 1
    columns = wording.columns(standings[0])[first:]
    rows = []
    for standing in standings:
        *cells, losses = wording.cells(standing)[first:]
        rows.append([*cells, losses.replace(", ", "\n")])
    headings = [heading.replace("/", "/\n").replace(" ", "\n") for heading in columns]
    left = [index for index, heading in enumerate(columns) if heading in wording.WORD_COLUMNS]
    name_column = columns.index("controller")
    return Grid(headings, rows, left, gap=1, styles={name_column: "bold", name_column + 2: "green"})


def _load_failures(report: Report, screen: Screen) -> None:
    failures = fault_wording.load_failures(report)
    if failures.lines:
        screen.show("\n" + "\n".join(failures.lines), indent="  ")
    if failures.command:
        screen.suggest("To see such an error in full:", failures.command)


def _history(report: Report, screen: Screen) -> None:
    """Say what each edit changed. To fit the screen, the table has no column "compared with"."""
    from minesweep_cli.reports import history_wording  # A report without earlier versions is spared these imports.
    from minesweep_cli.verdicts.edits import histories_of

    histories = histories_of(report)
    screen.show("\nHistory", "bold")
    if lead := history_wording.lead(histories):
        screen.show(lead + "\n")
    lines = [history_wording.HEADINGS, *(row for history in histories for row in history_wording.rows(history))]
    headings, *rows = ([version, *figures] for version, _, *figures in lines)
    screen.show(Grid([heading.replace(" ", "\n") for heading in headings], rows, left=(0, 1, 4)))
    screen.show("\n" + "\n".join(history_wording.notes(histories)), "dim")


def _layout_times(report: Report, screen: Screen) -> None:
    """Show each controller's time on each layout. Columns that do not fit the screen go into further tables."""
    layouts = layout_times.shown_layouts(report)
    if not layouts:
        return
    names, *columns = zip(layout_times.headings(layouts), *layout_times.rows(report, layouts), strict=True)
    if _width(names) > screen.console.width // 2:  # Such long names get lines of their own.
        room = screen.console.width - _width(names[:1])
    else:
        room = screen.console.width - _width(names)
    groups: list[list[Sequence[str]]] = []
    for column in columns:
        if not groups or sum(map(_width, [*groups[-1], column])) > room:
            groups.append([])
        groups[-1].append(column)
    screen.show(f"\n{layout_times.TITLE}", "bold")
    for group in groups:
        if group is not groups[0]:
            screen.show()
        headings, *rows = zip(names, *group, strict=True)
        screen.show(Grid(headings, rows))


def _width(column: Sequence[str]) -> int:
    """Return how many characters a table's column takes, with the gap beside it."""
    return max(map(cell_len, column)) + 2


def _board_of_a_single_layout(report: Report, screen: Screen) -> None:
    """Draw a game's final board, if the run has only one layout. The report must have exactly one controller.

    The game is the controller's first loss, or its last game if it lost none.
    """
    [row] = report.standings
    if record := row.tally.game_to_draw:
        from minesweep_cli.reports.terminal.last_board import write_last_board  # Other runs are spared this import.

        with reading(report.source.path):
            write_last_board(record, screen)


def _first_losses(report: Report, screen: Screen) -> None:
    """List the first few layouts on which the report's one controller lost, each with a command to play it again."""
    [row] = report.standings
    if not row.tally.first_losses:
        return
    if not report.setup.settings["only"]:  # Under --only, the command would be the one that was just typed.
        screen.show(f"\n{wording.first_losses_title(report, row)}", "bold")
        for record in row.tally.first_losses:
            screen.show(f"Layout {one_line(record.layout_name)}: {wording.ending(record)}")
            if command := commands.rerun_command(report, row, record):
                screen.line(f"  {command}")
    if report.source.path and not report.alone_among:
        screen.suggest("\nTo see why it lost:", commands.on_a_file("explain", report.source.path))


def _games(report: Report, screen: Screen) -> None:
    """List every game in plain lines, because a `Grid` would hold all its rows in memory."""

    def write(name: str, layout: str, *figures: object) -> None:
        if cell_len(name) > _NAME_WIDTH or cell_len(layout) > _NAME_WIDTH:  # Long names get a line of their own.
            screen.line(f"{name}  {layout}")
            name = layout = ""
        names = set_cell_size(name, _NAME_WIDTH), set_cell_size(layout, _NAME_WIDTH)
        screen.line("{} {} {:>6} {:<11} {:>6} {:>7} {:>8}".format(*names, *figures))

    screen.show()
    write("controller", "layout", "repeat", "outcome", "moves", "ignored", "ms")
    for name, game in report.games():
        time = wording.milliseconds(game.seconds)
        write(one_line(name), one_line(game.layout_name), game.repeat, game.outcome, game.moves, game.ignored, time)


def comparison(result: "Comparison", out: TextIO) -> None:
    from minesweep_cli.reports import comparison_wording, differences  # A leaderboard is spared these imports.

    screen = Screen(out)
    screen.show(comparison_wording.verdict(result), "bold" if result.passed else "bold red")
    for line in comparison_wording.gates(result) + comparison_wording.notes(result):
        screen.show(line)
    screen.show()
    _figures(comparison_wording.figure_headings(result), comparison_wording.figures(result), screen)
    groups = differences.groups(result)
    for group in groups:
        screen.show(f"\n{group.heading}", "bold")
        for example in group.examples:
            screen.show(example.text, indent="  ")
            if example.command:
                screen.line(f"  {example.command}")
        if group.rest:
            screen.show(group.rest)
    for line in differences.advice(result, groups):
        screen.show(f"\n{line}", "dim")


def _figures(headings: Sequence[str], rows: Sequence[Sequence[str]], screen: Screen) -> None:
    """Show a comparison's figures. If the controllers' names are too long for the headings, they go above the table."""
    if sum(map(_width, zip(headings, *rows, strict=True))) > screen.console.width:
        screen.show("\n".join(headings[1:3]), indent="  ")
        headings = [heading.partition(":")[0] for heading in headings]
    screen.show(Grid(headings, rows, left=(0, 1, 2)))
