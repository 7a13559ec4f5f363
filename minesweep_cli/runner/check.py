"""Tries a controller as a contest would, before it is handed in."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.record import GameRecord
from minesweep_cli.runner.options import Options
from minesweep_cli.runner.run import Observer, Run
from minesweep_cli.text import count

_SUITE = Path(__file__).with_name("check.yaml")
_OUT_OF_MEMORY = ("MemoryError", "OutOfMemoryError", "OutOfMemoryException")  # These are Python's, Java's and .NET's.


class Finding(NamedTuple):
    topic: str
    hint: str = ""  # none for a pass
    loses_games: bool = False


def check_controller(controller: ControllerSpec, options: Options, observer: Observer) -> Iterator[Finding]:
    """Raises InputError if it does not load."""
    options = replace(options, layouts=[str(_SUITE)], jobs=1)
    games, carries_over = _play(controller, options, observer)
    yield Finding("loads")
    faults = [game for game in games if game.detail and not _is_past_a_limit(game)]
    yield _legal_moves(faults, games)
    late = [game for game in games if _is_past_a_limit(game)]
    yield _limits(late, games, options)
    if late:
        yield Finding("repeats its games", "not tried, since it must first stay in the limits")
    else:
        yield _repeats(controller, games, options, carries_over)


def _play(controller: ControllerSpec, options: Options, observer: Observer) -> tuple[list[GameRecord], bool]:
    """Return the controller's games, and whether it carries state over from one to the next."""
    with Run([controller], options, observer, keep_games=True, rehearses_long_games=True) as run:
        results = run.play()
        if run.interrupted:
            raise KeyboardInterrupt
        return [game for _, game in results.games()], results.setup.controllers[0].carries_over


def _is_past_a_limit(game: GameRecord) -> bool:
    return game.outcome == "timeout" or game.exception in _OUT_OF_MEMORY


def _legal_moves(faults: list[GameRecord], games: list[GameRecord]) -> Finding:
    topic = "makes legal moves on boards of five sizes"
    if not faults:
        gave_up = [game for game in games if game.outcome == "resigned"]
        return Finding(topic, _in(gave_up) + "does it assume one size of board, or never guess?" if gave_up else "")
    square_is_fine = all(game.rows != game.cols for game in faults)
    advice = "\nSquare boards went well. Are rows and columns swapped?" if square_is_fine else ""
    return Finding(topic, _in(faults) + faults[0].detail + advice, loses_games=True)


def _limits(late: list[GameRecord], games: list[GameRecord], options: Options) -> Finding:
    topic = "stays in the limits"
    if late:
        return Finding(topic, _in(late) + late[0].detail, loses_games=True)
    answer, game = max(each.slowest_answer for each in games), max(each.seconds for each in games)
    for what, took, limit in (("an answer", answer, options.move_timeout), ("a game", game, options.game_timeout)):
        if took > limit / 2:
            return Finding(topic, f"{what} took {took:.2g} s of {limit:g} s; a slower machine may time it out")
    return Finding(topic)


def _repeats(controller: ControllerSpec, games: list[GameRecord], options: Options, carries_over: bool) -> Finding:
    topic = "repeats its games"
    if carries_over:
        return Finding(topic, "its moves depend on earlier games; keep a game's state out of classes and modules")
    again, _ = _play(controller, options, Observer())
    if [game.played for game in again] != [game.played for game in games]:
        return Finding(topic, "it plays otherwise each time; use the seed that it is given, and not the clock")
    return Finding(topic)


def _in(games: list[GameRecord]) -> str:
    return f'{games[0].outcome} in {count(len(games), "game")}, first on "{games[0].layout_name}": '
