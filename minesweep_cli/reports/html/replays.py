"""Chooses the games that the reader of the HTML page can watch."""

import json
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from minesweep_cli.game.outcome import Outcome
from minesweep_cli.game.record import GameRecord
from minesweep_cli.reports.commands import rerun_command
from minesweep_cli.reports.differences import Difference
from minesweep_cli.reports.html.commentary import CommentedGame, board_of, commented, parting_of
from minesweep_cli.results.store import reading
from minesweep_cli.verdicts.comparison import Comparison
from minesweep_cli.verdicts.games import GameSource
from minesweep_cli.verdicts.pairs import GamePair
from minesweep_cli.verdicts.parting import where_they_part
from minesweep_cli.verdicts.ranking import Standing
from minesweep_cli.verdicts.report import Report

_MAX_FURTHER_GAMES = 60  # A leaderboard shows one game of each controller, and then up to this many more.
_KEPT_FOR_WINS = 10  # Losses come first among the further games, but leave this many places for wins.
_MAX_DIFFERENCES = 50  # A comparison shows up to this many layouts on which each controller did better.
# Judging a game takes longer on a larger board. So the boards of a leaderboard's further games may have at most this
# many cells in all. The same limit applies to the layouts that a comparison shows.
_MAX_CELLS = 2_000_000


_T = TypeVar("_T")


class Replay(NamedTuple):
    """Holds one replay on the HTML page: a single game, or the two games of a comparison shown side by side."""

    anchor: str  # A link to "#" followed by this opens the replay.
    games: list[CommentedGame]


class Sample:
    """Collects the replays to embed in one HTML page, keeping their total size within a limit in bytes."""

    def __init__(self, max_bytes: float) -> None:
        self.replays: list[Replay] = []
        self.first_of: dict[int, str] = {}  # This maps a controller's number to the anchor of its first replay.
        self.is_cut = False  # Some replay was left out because it was too large.
        # This numbers the boards, keyed by their JSON. A board that several controllers played is stored once.
        self._boards: dict[str, int] = {}
        self._bytes_left = max_bytes

    def add(self, replay: Replay) -> bool:
        """Add a replay if it fits within the size limit. Return True if it was added."""
        boards = [_compact_json(board_of(game.record)) for game in replay.games]
        new_boards = set(boards) - self._boards.keys()
        size = sum(len(board) for board in new_boards)
        size += sum(len(_compact_json(game.data)) for game in replay.games)
        if size > self._bytes_left:
            self.is_cut = True
            return False
        self._bytes_left -= size
        for game, board in zip(replay.games, boards, strict=True):
            game.data["board"] = self._boards.setdefault(board, len(self._boards))
        self.replays.append(replay)
        return True

    def link(self, anchor: str) -> str:
        """Return `anchor` if the sample holds a replay with that HTML anchor, and otherwise return ""."""
        return anchor if any(replay.anchor == anchor for replay in self.replays) else ""

    @property
    def data(self) -> dict[str, object]:
        """Return the boards and the replays in the form that player.js reads."""
        replays = {replay.anchor: [game.data for game in replay.games] for replay in self.replays}
        return {"boards": list(map(json.loads, self._boards)), "replays": replays}


def game_anchor(controller: int, game: GameRecord) -> str:
    return f"game-{controller + 1}-{game.layout_index + 1}-{game.repeat}"


def layout_anchor(game: GameRecord) -> str:
    return f"layout-{game.layout_index + 1}"


def parting_link(example: Difference, sample: Sample) -> str:
    """Return the anchor that shows both of an example's games where they part, or "" if they have no replay."""
    return sample.link(layout_anchor(example.games.candidate))


def of_run(report: Report, max_bytes: float) -> Sample:
    """Choose the games that can be replayed on a leaderboard's page.

    First, one game is chosen for each controller: a loss if the controller lost any game, and otherwise a win. More
    losses are then added, and after them wins, going round-robin through the controllers in order of rank. The losses
    of each controller cycle through its outcomes, such as "mine" and "timeout".
    """
    sample = Sample(max_bytes)
    source = report.source

    def add(row: Standing, record: GameRecord) -> bool:
        with reading(source.path):
            game = commented(row.controller.label, record, report.setup, rerun_command(report, row, record))
        anchor = game_anchor(row.number, record)
        was_added = sample.add(Replay(anchor, [game]))
        if was_added:
            sample.first_of.setdefault(row.number, anchor)
        return was_added

    # These lists hold an iterator for each controller, so a game that has been chosen is never chosen again.
    losses = [_losses(source, row) for row in report.standings]
    wins = [_games(source, row, "won") for row in report.standings]
    for own_losses, own_wins in zip(losses, wins, strict=True):
        if first := next(chain(own_losses, own_wins), None):
            add(*first)

    places_for_wins = min(_KEPT_FOR_WINS, sum(row.tally.total.wins for row in report.standings))
    further_losses = islice(_in_turns(losses), _MAX_FURTHER_GAMES - places_for_wins)
    further_games = islice(chain(further_losses, _in_turns(wins)), _MAX_FURTHER_GAMES)
    cell_count = 0
    for row, record in further_games:
        cell_count += record.rows * record.cols
        if cell_count > _MAX_CELLS or not add(row, record):
            sample.is_cut = True
            break
    return sample


def _losses(source: GameSource, row: Standing) -> Iterator[tuple[Standing, GameRecord]]:
    """Yield a controller's lost games, cycling through their outcomes, such as "mine" and "timeout"."""
    return _in_turns([_games(source, row, outcome) for outcome in row.tally.total.outcomes if outcome != "won"])


def _games(source: GameSource, row: Standing, outcome: Outcome) -> Iterator[tuple[Standing, GameRecord]]:
    """Yield a controller's games that ended with the given outcome.

    At most one game is yielded for each layout, because repeated games on a layout are mostly alike.
    """
    if outcome not in row.tally.total.outcomes:
        return
    for record in source.games_to_watch(row.number, outcome):
        yield row, record


def differing_games(result: Comparison) -> list[GamePair]:
    """Return a pair of games for each of the first few layouts on which one controller did better than the other.

    A pair holds a win by the controller that did better, and a loss by the other. Layouts on which the baseline did
    better alternate with layouts on which the candidate did better.
    """
    return list(_in_turns(map(iter, result.differing_games(_MAX_DIFFERENCES))))


def of_comparison(result: Comparison, pairs: Sequence[GamePair], max_bytes: float) -> Sample:
    """Make a side-by-side replay of each pair of games, for as many pairs as there is room for."""
    sample = Sample(max_bytes)
    if not result.source.has_boards:
        return sample
    cell_count = 0
    for pair in pairs:
        games = []
        for side, record in ((result.baseline, pair.baseline), (result.candidate, pair.candidate)):
            with reading(side.path):
                games.append(commented(side.name, record, side.setup))
        if pair.baseline.is_quick_to_judge:  # Games on a larger board open at their last moves.
            for game, step in zip(games, where_they_part(*pair), strict=True):
                game.data["parting"] = parting_of(game.controller, step)
        was_added = sample.add(Replay(layout_anchor(pair.candidate), games))
        cell_count += pair.baseline.rows * pair.baseline.cols
        if not was_added or cell_count > _MAX_CELLS:
            sample.is_cut = True
            break
    return sample


def _in_turns(sources: Iterable[Iterator[_T]]) -> Iterator[_T]:
    """Yield the items of the sources in round-robin order, until all the sources are exhausted."""
    waiting = deque(sources)
    while waiting:
        source = waiting.popleft()
        try:
            item = next(source)
        except StopIteration:
            continue
        yield item
        waiting.append(source)


def _compact_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
