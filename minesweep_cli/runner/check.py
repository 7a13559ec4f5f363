"""Tests a controller under a contest's rules, so that its author can find problems before handing it in."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.record import GameRecord
from minesweep_cli.options import Options
from minesweep_cli.runner.play import Observer, play
from minesweep_cli.runner.prepare import prepare
from minesweep_cli.runner.prepared import Purpose
from minesweep_cli.text import count

_SUITE = Path(__file__).with_name("check.yaml")
_MOST_SIZES_NAMED = 3
_OUT_OF_MEMORY = ("MemoryError", "OutOfMemoryError", "OutOfMemoryException")  # These are Python's, Java's and .NET's.


class Finding(NamedTuple):
    """Holds the result of one test that `check` makes: the test's topic, and a hint if the controller failed it."""

    topic: str
    hint: str = ""  # This is empty if the controller passes.
    loses_games: bool = False  # The problem cost the controller a game.


def check_controller(controller: ControllerSpec, options: Options, observer: Observer) -> Iterator[Finding]:
    """Test the controller on a few boards of each size, and yield the result of each test.

    Raise InputError if the controller does not load.
    """
    options = replace(options, layouts=options.layouts or (str(_SUITE),), jobs=1)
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
    """Play the test suite. Return the games, and whether the controller keeps state from one game to the next."""
    with ExitStack() as resources:
        run = prepare([controller], options, Purpose(needs_boards=True, is_check=True), resources)
        played = play(run, observer, resources)
        if played.was_interrupted:
            raise KeyboardInterrupt
        return list(played.store.games(0)), played.store.setup.controllers[0].carries_over


def _is_past_a_limit(game: GameRecord) -> bool:
    return game.outcome == "timeout" or game.exception in _OUT_OF_MEMORY


def _legal_moves(faults: list[GameRecord], games: list[GameRecord]) -> Finding:
    sizes = list(dict.fromkeys(map(_size, games)))
    named_sizes = count(len(sizes), "size") if len(sizes) > _MOST_SIZES_NAMED else ", ".join(sizes)
    topic = f"makes legal moves on boards of {named_sizes}"
    if faults:
        hint = _where(faults) + faults[0].detail
        if any(game.rows == game.cols for game in games) and all(game.rows != game.cols for game in faults):
            hint += "\nSquare boards went well. Are rows and columns swapped?"
        return Finding(topic, hint, loses_games=True)
    resigned = [game for game in games if game.outcome == "resigned"]
    if resigned:
        return Finding(topic, _where(resigned) + "does it assume one size of board, or never guess?")
    return Finding(topic)


def _limits(late: list[GameRecord], games: list[GameRecord], options: Options) -> Finding:
    topic = "stays in the limits"
    if late:
        return Finding(topic, _where(late) + late[0].detail, loses_games=True)
    slowest = [
        ("an answer", max(game.slowest_answer for game in games), options.move_timeout),
        ("a game", max(game.seconds for game in games), options.game_timeout),
    ]
    for what, took, limit in slowest:
        if took > limit / 2:
            return Finding(topic, f"{what} took {took:.2g} s of {limit:g} s; a slower machine may time it out")
    return Finding(topic)


def _repeats(controller: ControllerSpec, games: list[GameRecord], options: Options, carries_over: bool) -> Finding:
    topic = "repeats its games"
    if carries_over:
        return Finding(topic, "its moves depend on earlier games; keep a game's state out of classes and modules")
    again, _ = _play(controller, options, Observer())
    if [game.played for game in again] != [game.played for game in games]:
        advice = "use the seed that it is given, not the clock, and sort any set of objects, such as cells"
        return Finding(topic, f"it plays differently each time; {advice}")
    return Finding(topic)


def _size(game: GameRecord) -> str:
    return f"{game.rows}×{game.cols}"


def _where(games: list[GameRecord]) -> str:
    """Return the start of a hint about these failed games, as in `crash in 3 games, first on "big-1" (99×99): `.

    The outcome, the layout and the size that it names are those of the first game.
    """
    first = games[0]
    return f'{first.outcome} in {count(len(games), "game")}, first on "{first.layout_name}" ({_size(first)}): '
