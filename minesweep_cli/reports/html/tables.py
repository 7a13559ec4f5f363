"""Works out the tables of the HTML page. The macro `table` in `templates/parts.html` draws them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from minesweep_cli.reports import comparison_wording, history_wording, wording
from minesweep_cli.reports.html.page import clipped
from minesweep_cli.reports.html.replays import Sample, game_anchor, layout_anchor
from minesweep_cli.reports.layout_times import layouts_among, losses, time_or_losses
from minesweep_cli.text import count
from minesweep_cli.verdicts.comparison import Comparison
from minesweep_cli.verdicts.edits import History
from minesweep_cli.verdicts.faults import Faults
from minesweep_cli.verdicts.pairs import GamePair
from minesweep_cli.verdicts.ranking import Standing
from minesweep_cli.verdicts.report import Report
from minesweep_cli.verdicts.score import Score
from minesweep_cli.verdicts.tally import LayoutKey

_MAX_HEAD_TO_HEAD = 16  # The table of all pairs shows at most this many controllers.
_CLASS_OF_VERDICT = {"better": "ahead", "worse": "behind"}

# This holds one controller's score on each layout, keyed by the layout's index and name.
_LayoutScores = Mapping[LayoutKey, Score]


class Cell(NamedTuple):
    """Holds a table cell that needs more than plain text."""

    text: str
    link: str = ""  # The text links to this anchor on the page.
    label: str = ""  # A screen reader says this instead of a link's text, where the text alone says too little.
    css_class: str = ""
    small: str = ""  # This follows the text, in small print.


class Row(NamedTuple):
    cells: Sequence[Cell | str]
    anchor: str = ""  # Links on the page can point at the row by this name.


class Table(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: list[Row]
    word_columns: Collection[int]  # These columns hold words, and the others hold figures.
    name_column: int = 0  # This column holds the heading of each row.
    note: str = ""  # This is shown below the table.


def leaderboard(report: Report, sample: Sample) -> Table:
    """Return the main table. If the page has replays, an extra column links to each controller's first replay."""
    standings = report.standings
    table = _scores("Leaderboard" if report.has_rivals else "Results", standings, has_ranks=report.has_rivals)
    headings = list(table.headings)
    if sample.replays:
        headings.append("replay")
    rows = []
    for standing, row in zip(standings, table.rows, strict=True):
        cells = list(row.cells)
        if sample.replays:
            replay_anchor = sample.first_of.get(standing.number)
            cells.append(Cell("watch", replay_anchor, f"watch {standing.controller.label}") if replay_anchor else "-")
        rows.append(Row(cells, _anchor(standing)))
    return table._replace(headings=headings, rows=rows)


def suites(report: Report, max_rows: int) -> tuple[list[Table], int]:
    """Return a leaderboard table for each suite, and the number of suites that were left out.

    The tables may have at most `max_rows` rows in total. The first suite that does not fit is left out, and so are all
    the suites after it.
    """
    shown = []
    row_count = 0
    for suite, standings in report.suite_standings.items():
        row_count += len(standings)
        if row_count > max_rows:
            break
        table = _scores(suite, standings, has_ranks=report.has_rivals)
        shown.append(table._replace(note=clipped(" ".join(wording.leader_notes(report, standings)))))
    return shown, len(report.suite_standings) - len(shown)


def _scores(title: str, standings: Sequence[Standing], *, has_ranks: bool) -> Table:
    """Return a leaderboard table, with the columns that all report formats share and an extra column, "cleared".

    "cleared" is the mean share of the initially hidden safe cells that the controller opened. The column comes after
    the 95% interval.
    """
    headings = wording.columns(standings[0])
    headings[0] = "rank"
    cleared_column = headings.index("moves")
    headings.insert(cleared_column, "cleared")
    rows = []
    for row in standings:
        score = row.tally.total
        rank, name, *figures = wording.cells(row)
        cells: list[Cell | str] = [rank, Cell(name, _anchor(row)), *figures]
        cells.insert(cleared_column, wording.percent(score.mean_cleared) if score.games else "-")
        rows.append(Row(cells if has_ranks else cells[1:]))
    if not has_ranks:
        headings = headings[1:]
    name_column = headings.index("controller")
    return Table(title, headings, rows, word_columns=(name_column, len(headings) - 1), name_column=name_column)


def _anchor(row: Standing) -> str:
    return f"controller-{row.number + 1}"


def layout_times(playing: Sequence[Standing]) -> Table | None:
    """Return the table of each controller's time on each layout. Only a run of few layouts keeps those times."""
    return _layout_times([(row.controller.label, row.tally.by_layout) for row in playing])


def compared_layout_times(result: Comparison) -> Table | None:
    """Return the table of the baseline's and the candidate's time on each layout, if there are few layouts."""
    return _layout_times([(side.name, side.by_layout) for side in result.sides])


def _layout_times(controllers: Sequence[tuple[str, _LayoutScores]]) -> Table | None:
    """Return a table with a row for each named controller and a column for each layout, or None if no game was won."""
    if not any(score.wins for _, scores in controllers for score in scores.values()):
        return None
    layouts = layouts_among(scores for _, scores in controllers)
    quickest = {}
    if len(controllers) > 1:
        for layout in layouts:
            on_layout = [scores[layout] for _, scores in controllers if layout in scores]
            times = [score.mean_won_seconds or 0.0 for score in on_layout if not losses(score)]
            quickest[layout] = min(times, default=None)
    rows = []
    for name, scores in controllers:
        cells = [_time_cell(scores.get(layout), quickest.get(layout)) for layout in layouts]
        rows.append(Row([name, *cells]))
    headings = ["controller", *(layout_name for _, layout_name in layouts)]
    note = "Each figure is the mean time in milliseconds. A layout gets a time only if every game on it was won."
    if quickest:
        note += " ★ marks the quickest."
    return Table("Times by layout, in ms", headings, rows, word_columns=(0,), note=note)


def _time_cell(score: Score | None, quickest_seconds: float | None) -> Cell | str:
    """Return the table cell for one controller on one layout.

    The cell shows the mean time if the controller won every game on that layout, and otherwise how often it won.
    """
    if score and not losses(score) and score.mean_won_seconds == quickest_seconds:
        return Cell(f"★ {time_or_losses(score)}", css_class="best")
    return time_or_losses(score)


def head_to_head(ranked: Sequence[Standing]) -> Table | None:
    """Return a square table of the lead that each of the top controllers has over each of the others."""
    if len(ranked) < 2:
        return None
    shown = ranked[:_MAX_HEAD_TO_HEAD]
    rows = []
    for row in shown:
        leads = [_lead_cell(row, rival) for rival in shown]
        rows.append(Row([f"{row.rank}. {row.controller.label}", *leads]))
    note = (
        "Each cell compares the row's controller with the controller whose rank heads the column. The large figure is "
        "the row's lead, in percentage points of win rate. A small 12–7 means that the row did better on 12 layouts, "
        "and worse on 7. ▲ and ▼ mark gaps too large for chance, even among this many pairs."
    )
    if len(shown) < len(ranked):
        note += f" Only the top {len(shown)} of {len(ranked):,} controllers are shown."
    headings = ["controller", *(f"vs {row.rank}" for row in shown)]
    return Table("Leads between pairs", headings, rows, word_columns=(0,), note=note)


def _lead_cell(row: Standing, rival: Standing) -> Cell | str:
    """Return the table cell that shows a controller's lead over a rival.

    The cell also gives the number of layouts on which each of the two did better.
    """
    paired = row.pairings.get(rival.number)
    if not paired or not paired.layout_count:
        return "·"
    lead = wording.lead_in_points(paired) if paired.difference else "0"
    layout_counts = f"{paired.only_first:,}–{paired.only_second:,}"
    if row.pairings.is_beaten(rival.number):
        return Cell(f"▲{lead}", css_class="ahead", small=layout_counts)
    if rival.pairings.is_beaten(row.number):
        return Cell(f"▼{lead}", css_class="behind", small=layout_counts)
    return Cell(lead, small=layout_counts)


def history(histories: Sequence[History]) -> Table | None:
    """Return the table that says what each edit changed, or None if no controller has more than one version."""
    if not histories:
        return None
    rows = []
    for each in histories:
        for name, before, wins, *figures in history_wording.rows(each):
            rows.append(Row([name, before, Cell(wins, css_class=_CLASS_OF_VERDICT.get(wins, "")), *figures]))
    note = " ".join(history_wording.notes(histories))
    return Table("Versions", history_wording.HEADINGS, rows, history_wording.WORD_COLUMNS, note=note)


def faults_of_run(report: Report, max_rows: int) -> Table | None:
    """Return the table of a run's faults, which begins with the controllers that did not load."""
    controllers = [row.controller for row in report.standings]
    load_errors = [(each.label, each.load_error) for each in controllers if each.load_error]
    return faults([(row.controller.label, row.tally.faults) for row in report.standings], max_rows, load_errors)


def faults(
    controllers: Iterable[tuple[str, Faults]], max_rows: int, load_errors: Iterable[tuple[str, str]] = ()
) -> Table | None:
    """Return a table of each named controller's load error or commonest faults, or None if there were none.

    Only a fault's first line is shown. A traceback quotes the controller's source, and the page is for passing around.
    """
    rows = [Row([name, "did not load", "-", "-", error.splitlines()[0]]) for name, error in load_errors]
    for name, own_faults in controllers:
        kinds, other_games = own_faults.commonest()
        for kind in kinds:
            rows.append(Row([name, kind.first.outcome, f"{kind.games:,}", kind.first.layout_name, kind.first.reason]))
        if other_games:
            rows.append(Row([name, "other faults", f"{other_games:,}", "-", "--per-game lists them"]))
    if not rows:
        return None
    headings = ["controller", "fault", "games", "first layout", "reason"]
    note = _note_if_cut(max_rows, len(rows), "kind")
    return Table("Kinds of fault", headings, rows[:max_rows], word_columns=(0, 1, 3, 4), note=note)


def sampled_games(sample: Sample, scores: Sequence[Score]) -> Table:
    """Return the table of the games that can be watched. `scores` count the games of the whole run."""
    rows = []
    shown_wins = 0
    for replay in sample.replays:
        [game] = replay.games
        layout = Cell(game.title, replay.anchor)
        rows.append(Row([game.controller, layout, wording.ending(game.record), game.reason or "-"]))
        if game.record.outcome == "won":
            shown_wins += 1
    shown_losses = len(rows) - shown_wins
    wins = sum(score.wins for score in scores)
    lost_games = sum(score.games for score in scores) - wins
    parts = []
    if shown_losses:
        parts.append(_part_of(shown_losses, lost_games, "loss", "losses"))
    if shown_wins:
        parts.append(_part_of(shown_wins, wins, "win", "wins"))
    missing = _note_on_missing_replays(lost_games - shown_losses, "loss", "losses")
    note = f"This page replays {', and '.join(parts)}. {missing}".strip()
    return Table("Games to watch", ["controller", "layout", "ending", "why"], rows, word_columns=range(4), note=note)


def _part_of(shown: int, total: int, noun: str, plural: str) -> str:
    """Return a phrase such as "5 of the 80 losses", "all 80 losses" or "the only loss"."""
    if total == 1:
        return f"the only {noun}"
    if shown == total == 2:
        return f"both {plural}"
    if shown == total:
        return f"all {total:,} {plural}"
    return f"{shown:,} of the {total:,} {plural}"


def _note_on_missing_replays(missing: int, noun: str, plural: str = "") -> str:
    if not missing:
        return ""
    verb = "has" if missing == 1 else "have"
    advice = "The command “minesweep replay” shows any game of a results file."
    return f"{count(missing, noun, plural)} {verb} no replay here. {advice}"


def all_games(report: Report, sample: Sample, game_count: int, max_rows: int) -> Table:
    """Return the table for `--per-game`, in which each game that has a replay links to it."""
    numbers = {row.controller.label: row.number for row in report.standings}
    rows = []
    for name, game in islice(report.games(), max_rows):
        layout = Cell(game.layout_name, sample.link(game_anchor(numbers[name], game)))
        figures = [game.repeat, game.outcome, game.moves, game.ignored, wording.milliseconds(game.seconds)]
        rows.append(Row([name, game.suite, layout, *map(str, figures), game.reason or "-"]))
    headings = ["controller", "suite", "layout", "repeat", "outcome", "moves", "ignored", "ms", "reason"]
    note = _note_if_cut(max_rows, game_count, "game")
    return Table("Every game", headings, rows, word_columns=(0, 1, 2, 4, 8), note=note)


def figures(result: Comparison) -> Table:
    """Return the table of the baseline's and the candidate's figures, side by side."""
    rows = [Row(cells) for cells in comparison_wording.figures(result)]
    return Table("Figures", ["figure", *comparison_wording.figure_headings(result)[1:]], rows, word_columns=(0,))


def differences(result: Comparison, pairs: Sequence[GamePair], sample: Sample) -> Table | None:
    """Return the table of the layouts on which one controller did better, with the reason why the other lost."""
    if not pairs:
        return None
    # The won game of a replay has an empty reason, so joining the two reasons gives the reason for the loss.
    reasons = {replay.anchor: "".join(game.reason for game in replay.games) for replay in sample.replays}
    rows = []
    for pair in sorted(pairs):
        if pair.baseline.outcome == "won":
            winner, lost_game = result.baseline, pair.candidate
        else:
            winner, lost_game = result.candidate, pair.baseline
        anchor = layout_anchor(pair.candidate)
        layout = Cell(pair.candidate.layout_name, sample.link(anchor))
        reason = reasons.get(anchor) or lost_game.reason or "-"
        rows.append(Row([layout, winner.name, wording.ending(lost_game), reason]))
    headings = ["layout", "won more often by" if result.has_repeats else "won by", "how the other lost", "why"]
    layout_count = result.paired.only_first + result.paired.only_second
    note = _note_if_cut(len(rows), layout_count, "layout")
    if sample.replays:
        note = f"{note} {_note_on_missing_replays(layout_count - len(sample.replays), 'layout')}".strip()
    return Table("Layouts on which the two differ", headings, rows, word_columns=range(4), note=note)


def _note_if_cut(shown: int, total: int, noun: str) -> str:
    """Return a note that says how many rows a truncated table shows, or "" if the table is complete."""
    if shown >= total:
        return ""
    return f"{shown:,} of {count(total, noun)} are listed; --format json has them all."
