"""Chooses the games to replay, reading no more of a store than it takes."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from minesweep_cli.game.record import WITHDRAWN, GameRecord, Outcome
from minesweep_cli.reports.wording import rerun_command
from minesweep_cli.results.comparison import Comparison, Pair
from minesweep_cli.results.standings import Results, Standing

MAX_GAMES = 60
_KEPT_FOR_WINS = 10
# One row, where a plain condition would fetch hundreds, and a large board's row is megabytes.
_NEXT_GAME = """(position, repeat) = (
    SELECT position, repeat FROM games WHERE controller = ? AND position > ? AND outcome = ? AND detail != ?
    ORDER BY position, repeat LIMIT 1
)"""

_T = TypeVar("_T")


class Pick(NamedTuple):
    controller: str
    record: GameRecord
    file: Path | None  # to blame if the record is damaged
    command: str = ""  # plays it again


Group = tuple[Pick, ...]  # shown together or not at all


def of_run(results: Results) -> Iterator[Group]:
    """Losses, then wins. Controllers take turns by rank, and so do the ways in which each one lost."""

    def losses(row: Standing) -> Iterator[Group]:
        return _in_turns(_games(results, row, outcome) for outcome in row.tally.total.outcomes if outcome != "won")

    rows = results.standings
    room = MAX_GAMES - min(_KEPT_FOR_WINS, sum(row.tally.total.wins for row in rows))
    wins = _in_turns(_games(results, row, "won") for row in rows if row.tally.total.wins)
    return islice(chain(islice(_in_turns(map(losses, rows)), room), wins), MAX_GAMES)


def of_comparison(result: Comparison) -> Iterator[Group]:
    """Layouts on which the two differ, each as a loss and a win. The candidate's losses and wins take turns."""
    layouts = MAX_GAMES // 2
    wanted = [min(layouts, total) for total in (result.duel.only_first, result.duel.only_second)]
    found: tuple[list[Group], list[Group]] = [], []
    pairs = result.differing()
    while list(map(len, found)) != wanted and (pair := next(pairs, None)):
        if len(groups := found[pair.gain > 0]) < layouts:
            groups.append(_loss_and_win(result, pair))
    return islice(_in_turns(map(iter, found)), layouts)


def _games(results: Results, row: Standing, outcome: Outcome) -> Iterator[Group]:
    """One for each layout: repeats would mostly show the same game."""
    store, position = results.store, -1
    assert store
    while record := store.first(row.number, _NEXT_GAME, row.number, position, outcome, WITHDRAWN):
        position = record.position
        yield (Pick(row.contender.name, record, store.path, rerun_command(results, row, record)),)


def _loss_and_win(result: Comparison, pair: Pair) -> Group:
    sides = [(result.baseline, pair.baseline), (result.candidate, pair.candidate)]
    (loser, lost), (winner, won) = sides if pair.gain > 0 else sides[::-1]
    return (
        Pick(loser.name, next(game for game in lost if game.outcome != "won"), loser.store.path),
        Pick(winner.name, next(game for game in won if game.outcome == "won"), winner.store.path),
    )


def _in_turns(sources: Iterable[Iterator[_T]]) -> Iterator[_T]:
    waiting = deque(sources)
    while waiting:
        source = waiting.popleft()
        for item in islice(source, 1):
            yield item
            waiting.append(source)
