"""The rows of the page's tables."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from minesweep_cli.game.record import GameRecord
from minesweep_cli.reports import wording
from minesweep_cli.reports.html.replays import Sample, game_anchor, layout_anchor
from minesweep_cli.results.comparison import Comparison
from minesweep_cli.results.faults import Faults
from minesweep_cli.results.leaderboard import Results, Standing
from minesweep_cli.results.tally import FEW_LAYOUTS, Score
from minesweep_cli.stats.paired import ALPHA
from minesweep_cli.text import count

_MATRIX_SIDE = 16


class Cell(NamedTuple):
    text: str
    link: str = ""  # an anchor on the page
    label: str = ""  # for a screen reader, where the text alone says too little
    kind: str = ""  # a class of page.css
    small: str = ""


class Row(NamedTuple):
    cells: Sequence[Cell | str]
    anchor: str = ""


class Table(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: list[Row]
    words: Collection[int]  # the columns that hold words; the others hold figures
    name: int = 0  # the column that names a row
    note: str = ""


def leaderboard(standings: Sequence[Standing], sample: Sample) -> Table:
    table, watches = _scores("Leaderboard", standings), bool(sample.replays)
    rows = []
    for row, (cells, _) in zip(standings, table.rows, strict=True):
        anchor, game = _anchor(row), sample.first_of.get(row.number)
        watch = Cell("watch", game, f"watch {row.controller.label}") if game else "-"
        rows.append(Row([*cells, *[watch] * watches], anchor))
    return table._replace(headings=[*table.headings, *["replay"] * watches], rows=rows)


def suites(ranked: Mapping[str, list[Standing]], most_rows: int) -> tuple[list[Table], int]:
    """As many as there is room for, and how many are left out."""
    shown = []
    for suite, standings in ranked.items():
        if (most_rows := most_rows - len(standings)) < 0:
            break
        shown.append(_scores(suite, standings))
    return shown, len(ranked) - len(shown)


def _scores(title: str, standings: Sequence[Standing]) -> Table:
    headings, rows = wording.columns(standings[0].tally.total), []
    for row in standings:
        place, name, *figures, losses = wording.cells(row)
        cleared = wording.percent(row.tally.total.mean_cleared) if row.tally.total.games else "-"
        rows.append(Row([place, Cell(name, _anchor(row)), *figures[:3], cleared, *figures[3:], losses]))
    return Table(title, ["rank", *headings[1:5], "cleared", *headings[5:]], rows, words=(1, 9), name=1)


def _anchor(row: Standing) -> str:
    return f"controller-{row.number + 1}"


def layout_times(playing: Sequence[Standing]) -> Table | None:
    return _layout_times([(row.controller.label, row.tally.by_layout) for row in playing])


def compared_layout_times(result: Comparison) -> Table | None:
    if result.paired.layouts > FEW_LAYOUTS:
        return None
    scores: tuple[dict[tuple[int, str], Score], ...] = {}, {}
    for pair in result.pairs():
        for own, games in zip(scores, pair, strict=True):
            own.setdefault((pair.candidate[0].layout_index, pair.layout), Score(len(games))).add(games)
    return _layout_times(list(zip((result.baseline.name, result.candidate.name), scores, strict=True)))


def _layout_times(scores: Sequence[tuple[str, Mapping[tuple[int, str], Score]]]) -> Table | None:
    layouts = sorted({layout for _, own in scores for layout in own})
    if not any(score.wins for _, own in scores for score in own.values()):
        return None
    times = [{at: each.mean_seconds for at, each in own.items() if each.wins == each.games} for _, own in scores]
    least = {at: min((own[at] for own in times if at in own), default=0) for at in layouts}

    def cell(score: Score | None, quickest: float) -> Cell | str:
        if not score or score.wins < score.games:
            return "-" if not score else f"won {score.wins}/{score.games}" if score.wins else "lost"
        text = wording.milliseconds(score.mean_seconds)
        return Cell(f"★ {text}", kind="best") if score.mean_seconds == quickest and len(scores) > 1 else text

    rows = [Row([name, *(cell(own.get(at), least[at]) for at in layouts)]) for name, own in scores]
    note = "Mean ms on each layout, where every game was won. ★ marks the quickest."
    return Table("Times by layout, in ms", ["controller", *(name for _, name in layouts)], rows, words=(0,), note=note)


def head_to_head(ranked: Sequence[Standing]) -> Table | None:
    if len(ranked) < 2:
        return None
    shown = ranked[:_MATRIX_SIDE]
    rows = [Row([f"{row.rank}. {row.controller.label}", *(_lead(row, rival) for rival in shown)]) for row in shown]
    note = (
        "The row's lead over the controller of each rank, in points of win rate, and below it the layouts that went "
        "to each. ▲ and ▼ mark a lead beyond chance, with all pairs tested at once."
    ) + f" Only the top {len(shown)} of {len(ranked):,} controllers are shown." * (len(shown) < len(ranked))
    return Table("Leads between pairs", ["controller", *(f"vs {row.rank}" for row in shown)], rows, (0,), note=note)


def _lead(row: Standing, rival: Standing) -> Cell | str:
    paired = row.pairings.get(rival.number)
    if not paired or not paired.layouts:
        return "·"
    kind, mark = (
        ("ahead", "▲") if rival.number in row.beats else ("behind", "▼") if row.number in rival.beats else ("", "")
    )
    lead = wording.points(-paired.difference) if paired.difference else "0"
    return Cell(mark + lead, kind=kind, small=f"{paired.only_first:,}–{paired.only_second:,}")


def history(results: Results) -> Table | None:
    rows = []
    for versions in results.histories():
        for row, before in pairwise([*versions, None]):
            assert row
            change, verdict = "-", "the first version" if before is None else "not on the same layouts"
            if before and (paired := row.pairings.get(before.number)) and paired.layouts:
                change = wording.points(-paired.difference or 0)
                verdict = "may be chance" if paired.p_value >= ALPHA else "better" if paired.difference < 0 else "worse"
            rows.append(Row([*wording.cells(row)[1:4], change, verdict]))
    headings = ["version", "wins/games", wording.columns(results.standings[0].tally.total)[3], "change", "verdict"]
    note = "Newest first. The change is in points of win rate since the version before."
    return Table("Versions", headings, rows, words=(0, 4), note=note) if rows else None


def faults(named: Iterable[tuple[str, Faults]], most_rows: int) -> Table | None:
    """Headlines only: a traceback quotes a controller's source, and the page is for passing around."""

    def rows() -> Iterator[Row]:
        for name, own in named:
            kinds, others = own.commonest()
            for kind in kinds:
                yield Row([name, kind.first.outcome, f"{kind.games:,}", kind.first.layout_name, kind.first.reason])
            if others:
                yield Row([name, "other faults", f"{others:,}", "-", "--per-game lists them"])

    listed = list(rows())
    headings, note = ["controller", "outcome", "games", "first on", "reason"], _cut(most_rows, len(listed), "kind")
    return Table("Kinds of fault", headings, listed[:most_rows], words=(0, 1, 3, 4), note=note) if listed else None


def sampled_games(sample: Sample, games: int) -> Table:
    rows = [
        Row([game.controller, Cell(game.title, replay.anchor), wording.ending(game.record), game.reason or "-"])
        for replay in sample.replays
        for game in replay.games
    ]
    note = f"{count(len(rows), 'game')} of {games:,}: one of each controller's, and then more in turns, losses first."
    return Table("Games to watch", ["controller", "layout", "ending", "why"], rows, words=range(4), note=note)


def all_games(results: Results, sample: Sample, games: int, most_rows: int) -> Table:
    numbers = {row.controller.label: row.number for row in results.standings}
    rows = []
    for name, game in islice(results.games(), most_rows):
        layout = Cell(game.layout_name, sample.link(game_anchor(numbers[name], game)))
        figures = [game.repeat, game.outcome, game.moves, game.ignored, wording.milliseconds(game.seconds)]
        rows.append(Row([name, game.suite, layout, *map(str, figures), game.reason or "-"]))
    headings = ["controller", "suite", "layout", "repeat", "outcome", "moves", "ignored", "ms", "reason"]
    return Table("Every game", headings, rows, words=(0, 1, 2, 4, 8), note=_cut(most_rows, games, "game"))


def figures(result: Comparison) -> Table:
    rows = [Row(cells) for cells in wording.figures(result)]
    return Table("Figures", ["figure", *wording.figure_headings(result)[1:]], rows, words=(0,))


def differences(result: Comparison, pairs: Sequence[tuple[GameRecord, GameRecord]], sample: Sample) -> Table | None:
    reasons = {replay.anchor: "".join(game.reason for game in replay.games) for replay in sample.replays}
    rows = []
    for baseline, candidate in sorted(pairs):
        anchor = layout_anchor(candidate)
        winner, lost = (result.baseline, candidate) if baseline.outcome == "won" else (result.candidate, baseline)
        layout = Cell(candidate.layout_name, sample.link(anchor))
        rows.append(Row([layout, winner.name, wording.ending(lost), reasons.get(anchor) or lost.reason or "-"]))
    headings = ["layout", "won more often by" if result.has_repeats else "won by", "the other's ending", "why"]
    note = _cut(len(rows), result.paired.only_first + result.paired.only_second, "layout")
    return Table("Layouts on which the two differ", headings, rows, words=range(4), note=note) if rows else None


def _cut(shown: int, total: int, noun: str) -> str:
    return f"{shown:,} of {count(total, noun)} are listed; --format json has them all." * (shown < total)
