"""Chooses the games that a page lets its reader watch."""

import json
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from minesweep_cli.game.record import NOT_PLAYED, GameRecord, Outcome
from minesweep_cli.reports.html.commentary import Commented, board_of, commented
from minesweep_cli.reports.wording import rerun_command
from minesweep_cli.results.comparison import Comparison
from minesweep_cli.results.leaderboard import Results, Standing
from minesweep_cli.results.store import reading

MORE_GAMES = 60  # beyond one for each controller
MAX_DIFFERENCES = 50  # for each side of a comparison
_KEPT_FOR_WINS = 10
_MAX_CELLS = 2_000_000  # of those further games: judging one takes time by its board
# One row, where a plain condition would fetch hundreds, and a large board's row is megabytes.
_NEXT_GAME = """(position, repeat) = (
    SELECT position, repeat FROM games WHERE controller = :controller AND position > :after AND outcome = :outcome
    AND instr(detail, :withdrawn) != 1
    ORDER BY position, repeat LIMIT 1
)"""

_T = TypeVar("_T")


class Replay(NamedTuple):
    """Games that are shown side by side."""

    anchor: str
    games: list[Commented]


class Sample:
    def __init__(self, room: float) -> None:
        self.replays: list[Replay] = []
        self.first_of: dict[int, str] = {}  # by a controller's number, the anchor of its first game
        self.is_cut = False
        self._boards: dict[str, int] = {}  # as JSON; rivals mostly share theirs
        self._room = room

    def add(self, replay: Replay) -> bool:
        """Unless there is no room for it."""
        boards = [json.dumps(board_of(game.record), separators=(",", ":")) for game in replay.games]
        size = sum(map(len, set(boards) - self._boards.keys()))
        size += sum(len(json.dumps(game.data, separators=(",", ":"))) for game in replay.games)
        if size > self._room:
            self.is_cut = True
            return False
        self._room -= size
        for game, board in zip(replay.games, boards, strict=True):
            game.data["board"] = self._boards.setdefault(board, len(self._boards))
        self.replays.append(replay)
        return True

    def link(self, anchor: str) -> str:
        return anchor if any(replay.anchor == anchor for replay in self.replays) else ""

    @property
    def data(self) -> dict[str, object]:
        """For player.js."""
        replays = {replay.anchor: [game.data for game in replay.games] for replay in self.replays}
        return {"boards": list(map(json.loads, self._boards)), "replays": replays}


def game_anchor(controller: int, game: GameRecord) -> str:
    return f"game-{controller + 1}-{game.layout_index + 1}-{game.repeat}"


def layout_anchor(game: GameRecord) -> str:
    return f"layout-{game.layout_index + 1}"


def of_run(results: Results, room: float) -> Sample:
    """First a game of everyone's. Then controllers take turns by rank, and so do the ways in which each one lost."""
    sample, store = Sample(room), results.store
    if results.hides_boards or not store:
        return sample

    def games(row: Standing, outcome: Outcome) -> Iterator[tuple[Standing, GameRecord]]:
        """One for each layout: repeats would mostly show the same game."""
        position = -1
        while record := store.first(row.number, _NEXT_GAME, after=position, outcome=outcome, withdrawn=NOT_PLAYED):
            position = record.layout_index
            yield row, record

    def add(row: Standing, record: GameRecord) -> bool:
        with reading(store.path):
            game = commented(row.controller.label, record, results.setup, rerun_command(results, row, record))
        if added := sample.add(Replay(anchor := game_anchor(row.number, record), [game])):
            sample.first_of.setdefault(row.number, anchor)
        return added

    rows = results.standings
    losses = [_in_turns([games(row, each) for each in row.tally.total.outcomes if each != "won"]) for row in rows]
    wins = [games(row, "won") if row.tally.total.wins else iter(()) for row in rows]
    for lost, won in zip(losses, wins, strict=True):
        if first := next(chain(lost, won), None):
            add(*first)
    kept = min(_KEPT_FOR_WINS, sum(row.tally.total.wins for row in rows))
    cells = 0
    for row, record in islice(chain(islice(_in_turns(losses), MORE_GAMES - kept), _in_turns(wins)), MORE_GAMES):
        if (cells := cells + record.rows * record.cols) > _MAX_CELLS or not add(row, record):
            sample.is_cut = True
            break
    return sample


def differing_games(result: Comparison) -> list[tuple[GameRecord, GameRecord]]:
    """The baseline's game and the candidate's, a loss and a win. The candidate's losses and wins take turns."""
    wanted = [min(MAX_DIFFERENCES, total) for total in (result.paired.only_first, result.paired.only_second)]
    found: tuple[list[tuple[GameRecord, GameRecord]], ...] = [], []
    pairs = result.differing()
    while list(map(len, found)) != wanted and (pair := next(pairs, None)):
        if len(found[candidate_won := pair.gain > 0]) < MAX_DIFFERENCES:
            baseline = next(game for game in pair.baseline if (game.outcome == "won") != candidate_won)
            candidate = next(game for game in pair.candidate if (game.outcome == "won") == candidate_won)
            found[candidate_won].append((baseline, candidate))
    return list(_in_turns(map(iter, found)))


def of_comparison(result: Comparison, pairs: Sequence[tuple[GameRecord, GameRecord]], room: float) -> Sample:
    sample, cells = Sample(room), 0
    for pair in () if result.candidate.store.hides_boards else pairs:
        games = []
        for (store, _, name), record in zip((result.baseline, result.candidate), pair, strict=True):
            with reading(store.path):
                games.append(commented(name, record, store.setup))
        cells += pair[0].rows * pair[0].cols
        if not sample.add(Replay(layout_anchor(pair[1]), games)) or cells > _MAX_CELLS:
            sample.is_cut = True
            break
    return sample


def _in_turns(sources: Iterable[Iterator[_T]]) -> Iterator[_T]:
    waiting = deque(sources)
    while waiting:
        source = waiting.popleft()
        for item in islice(source, 1):
            yield item
            waiting.append(source)
