"""Turns a results file of an older version into one of the current version. No other module knows the older versions.

A file that is only read is migrated in a temporary copy. A file that a run writes to is migrated in place.
"""

import json
import os
import re
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from minesweep_cli import bundled
from minesweep_cli.controllers.interfaces import owner_of
from minesweep_cli.errors import InputError
from minesweep_cli.game.exceptions import standard_exception
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.record import DamagedRecord, GameRecord
from minesweep_cli.game.rules import game_after, kept_clear_in, layout_of
from minesweep_cli.layouts.copies import Copies, board_key, find_copies
from minesweep_cli.layouts.plan import make_plan
from minesweep_cli.layouts.secrecy import secrecy_of
from minesweep_cli.layouts.selection import Selection, Source, select
from minesweep_cli.layouts.suite import Entry, Suite
from minesweep_cli.options import TABLE, Effect, names_with
from minesweep_cli.results import schema
from minesweep_cli.results.setup import Setup, read_setup, stored_forms
from minesweep_cli.results.store import Store, decoded
from minesweep_cli.results.stored_controller import ANY_RIVAL, Person, SequentialSettings, StoredController
from minesweep_cli.results.stored_selection import selection_from_json
from minesweep_cli.signatures import COLLECTED

_TABLES_FROM_1_TO_2 = (
    "ALTER TABLE games ADD COLUMN batch INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE games ADD COLUMN replays INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE games ADD COLUMN opened BLOB NOT NULL DEFAULT x''",
    "ALTER TABLE games ADD COLUMN cleared REAL",
    "ALTER TABLE run ADD COLUMN edited INTEGER NOT NULL DEFAULT 0",
    "CREATE TABLE suites (selection TEXT NOT NULL, sha256 TEXT NOT NULL)",
)
_TABLES_FROM_2_TO_3 = (
    "ALTER TABLE games ADD COLUMN checks_flags INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE games ADD COLUMN our_words TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE games ADD COLUMN exception TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE games ADD COLUMN frames TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE games ADD COLUMN bug TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE games ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT 0",
)
# The text of an older fault may quote the controller. Where boards are hidden, these words stand in for it.
_WORDS_BY_OUTCOME = {"bad_move": "its answer was no move", "stalled": "it made too many moves that led nowhere"}
_WORDS_FOR_THE_REST = "an error of its own, whose words are hidden"


def migrated_copy(db: sqlite3.Connection, path: Path) -> sqlite3.Connection:
    """Copy an older results file into a temporary database, migrate the copy to the current version, and return it.

    `db` is a connection to the older file, and `path` is that file's path.
    """
    with ExitStack() as on_failure:
        copy = on_failure.enter_context(closing(sqlite3.connect("", isolation_level=None)))
        db.backup(copy)
        copy.execute("BEGIN")
        migrate(copy, path)
        copy.execute("COMMIT")
        on_failure.pop_all()
    return copy


def migrate(db: sqlite3.Connection, path: Path) -> None:
    """Bring the older file at this path to the current version. The caller has begun a transaction."""
    version = schema.version_of(db)
    if version == 1:
        _execute_all(db, _TABLES_FROM_1_TO_2)
        schema.write_selection(db, "")
    db.execute("DROP TRIGGER IF EXISTS note_edit")  # The trigger would take our own changes for another program's.
    _execute_all(db, _TABLES_FROM_2_TO_3)

    stored = decoded(schema.read_setup(db))
    try:
        setup = read_setup(_in_todays_keys(stored, version))
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise DamagedRecord(f"its setup is wrong: {error!r}") from None
    store = Store(db, path, setup)
    _complete_games(db, store)
    if version == 1:
        setup = with_facts_from_its_games(_completed_version_1(setup, path), store)
    else:
        schema.write_selection(db, _selection_in_todays_keys(schema.read_selection(db)))
        setup = _with_facts_from_its_suites(setup, selection_from_json(schema.read_selection(db)))
        setup = _with_people(setup, store)
    schema.write_setup(db, _with_older_games(setup).to_json())

    db.execute(schema.NOTE_EDITS)
    db.execute(f"PRAGMA user_version = {schema.VERSION}")


def with_facts_from_its_games(setup: Setup, store: Store) -> Setup:
    """Return the setup with `copy_groups` and `uniform` worked out from the games, for a file that holds no suites.

    `copy_groups` lists the layouts that are the same board. These can be recognised by their mines only if no first
    click moved those mines.

    `uniform` says that every board was drawn uniformly at random. A board with a fixed start may have been written out
    or selected as no-guess. So `uniform` is true only if every game had a first click that was guaranteed to be safe.
    """
    boards: dict[int, int] = {}
    for number in range(len(setup.controllers)):
        for game in store.games(number, "first_click = 'any' AND repeat = 1"):
            boards[game.layout_index] = hash(board_key(layout_of(game)))
    copies = Copies.among(sorted(boards.items()))
    return replace(setup, copy_groups=copies.groups, uniform=not store.count_games("first_click = 'any'"))


def selection_given_again(store: Store, sources: Sequence[Source]) -> Selection:
    """Rebuild the layouts of a version 1 results file from `sources`, the suites that the user has named again.

    A file of version 1 holds no suites, only the command line. In that version, `--seed` did not change the suite
    `standard`.
    """
    typed = store.setup.rerun_options
    played_on = list(dict.fromkeys(typed.get("layouts", [bundled.DEFAULT_SUITE])))
    advice = f"give the suites that it was played on ({', '.join(played_on)}) as --layouts, before any new one"
    if not sources:
        raise InputError(f"{store.path}: is of version 1, which holds no suites; {advice}")
    by_name = {source.typed: source for source in sources}
    if all(name in by_name for name in played_on):
        played = [by_name[name] for name in played_on]
    else:
        played = list(sources[: len(played_on)])
    played = [source._replace(is_standard=False) for source in played]
    selection = select(played, typed.get("games"), typed.get("seed"))._replace(bot_seeds_follow_indexes=True)
    if make_plan(selection, 1).digests() != (store.setup.boards_digest, store.setup.names_digest):
        raise InputError(f"{store.path}: the layouts differ from those of its games; {advice}")
    return selection


def suites_from_its_games(store: Store, path: Path) -> list[Suite]:
    """Rebuild the suites of the version 1 results file at this path from its games, since it holds no suites.

    Only the layouts that were played can be rebuilt. Their mines lie where they lay after some game's first click.
    """
    games: dict[int, GameRecord] = {}
    for number in range(len(store.setup.controllers)):
        for game in store.games(number, "repeat = 1"):
            games.setdefault(game.layout_index, game)
    if not games:
        raise InputError(f"{path}: is of version 1, which holds boards only in its games, and has none; --resume it")
    entries: dict[str, list[Entry]] = {}
    for _, game in sorted(games.items()):
        entries.setdefault(game.suite, []).append(Entry(game.layout_name, layout_of(game)))
    return [Suite(name, tuple(of_suite), path) for name, of_suite in entries.items()]


def layout_from_its_game(game: GameRecord) -> Layout:
    """Return a layout from which a protected first click could have made this game of a version 1 results file.

    Such a file has the mines only as they lay after the first click. The rest of the layout's shuffle is drawn anew,
    so the result is as uniformly random as the true layout was.
    """
    layout = layout_of(game)._replace(first_click=game.first_click)
    clear = kept_clear_in(game)
    random = Random(game.layout_index)
    others = sorted(set(range(game.rows * game.cols)).difference(layout.mines, clear))
    order = [*layout.mines, *random.sample(others, len(others))]
    for cell in sorted(clear):
        order.insert(random.randrange(len(order) + 1), cell)
    mine_count = len(layout.mines)
    return layout._replace(mines=tuple(order[:mine_count]), spares=tuple(order[mine_count:]))


def _execute_all(db: sqlite3.Connection, statements: Iterable[str]) -> None:
    for statement in statements:
        db.execute(statement)


def _in_todays_keys(stored: Any, version: int) -> dict[str, Any]:
    """Return an older setup's JSON with its keys renamed. `read_setup` then checks it, and fills in the defaults."""
    setup = dict(stored)
    setup["controllers"] = setup.pop("contenders")
    setup["layout_count"] = setup.pop("layouts")
    setup["rerun_options"] = _options_in(setup.pop("arguments"))
    setup["uniform"] = bool(setup.get("uniform"))
    for controller in setup["controllers"]:
        controller["load_reason"] = controller["load_error"].partition("\nIts last output:")[0]
        if version == 1:
            controller["version_1_digest"] = controller.pop("digest")
    if version == 1:  # In version 1, a sequential test took the layouts in order, without shuffling them.
        setup["order"] = [(0, setup["layout_count"], not setup["settings"]["margin"])]
    return setup


def _options_in(arguments: list[str]) -> dict[str, Any]:
    """Return the options in a stored command line, by name."""
    options: dict[str, Any] = {}
    words = list(arguments)
    while words:
        name = words.pop(0).removeprefix("--").replace("-", "_")
        if TABLE[name].type is bool:
            options[name] = True
        elif not words:
            raise ValueError(f"{name} has no value")
        elif TABLE[name].default == ():
            options.setdefault(name, []).append(words.pop(0))
        elif name in ("games", "seed"):
            options[name] = int(words.pop(0))
        else:
            options[name] = words.pop(0)
    return options


def _completed_version_1(setup: Setup, path: Path) -> Setup:
    """Fill in the fields that a setup of format version 1 lacks, by deriving them from the fields that it has."""
    planned, ended_at = setup.games, None
    if setup.settings["margin"] and not setup.settings["only"]:  # A sequential test lowered `games` when it ended.
        planned = setup.layout_count * setup.repeat
        if setup.games < planned:
            ended_at = setup.games
    controllers = [replace(each, ended_at=ended_at, locations=_locations(each, path)) for each in setup.controllers]
    # Today a seed redraws `standard`, and controllers get other seeds in a second suite, so a rerun would differ.
    typed = setup.rerun_options
    would_differ = ("seed" in typed and "standard" in setup.suites) or len(typed.get("layouts", [])) > 1
    return replace(
        setup, controllers=tuple(controllers), games=planned, rerun_boards="nowhere" if would_differ else "options"
    )


def _locations(controller: StoredController, results_file: Path) -> tuple[str, ...]:
    """Return the paths at which a controller from a version 1 results file may be found today.

    Version 1 stored only the path as the user typed it, and not the working folder. So the path is resolved against
    both the folder of the results file and the current working folder. For some controller interfaces, the stored path
    is the controller's main file rather than its folder.
    """
    source = controller.source
    if source in bundled.controllers() and not os.path.exists(source):
        return ()
    found = []
    for folder in (os.path.dirname(os.path.realpath(results_file)), os.curdir):
        path = Path(os.path.realpath(os.path.join(folder, source)))
        if path.is_file() and not owner_of(path):  # A controller's path is its folder, unless the folder is shared.
            found += stored_forms(str(path.parent), results_file)
        elif path.exists():
            found += stored_forms(str(path), results_file)
    return tuple(dict.fromkeys(found or [source]))


def _selection_in_todays_keys(text: str) -> str:
    """Return version 2's JSON of the suites with today's keys added, set so that no board or seed changes."""
    stored = json.loads(text)
    stored |= {"first_click": None, "bot_seeds_follow_indexes": True}
    for source in stored["sources"]:
        source |= {"standard": False, "seed": None}
    return json.dumps(stored, separators=(",", ":"))


def _with_facts_from_its_suites(setup: Setup, selection: Selection) -> Setup:
    # The paths were stored as they were typed, so each is resolved against both the current working folder and the
    # folder of the results file.
    typed_paths = dict.fromkeys(str(suite.path) for source in selection.sources for suite in source.suites)
    # The same options may select different games today, so a rerun must take its boards from the results file.
    layout_options = names_with(Effect.LAYOUTS)
    return replace(
        setup,
        layout_files=[*map(os.path.realpath, typed_paths), *typed_paths],
        secrecy=secrecy_of(selection),
        copy_groups=find_copies(make_plan(selection, setup.repeat).entries).groups,
        rerun_options={name: value for name, value in setup.rerun_options.items() if name not in layout_options},
        rerun_boards="file",
    )


def _with_people(setup: Setup, store: Store) -> Setup:
    """Return a version 2 setup with a person of unknown lateness for each controller that `collect` may have unpacked.

    A controller is known not to be collected only if its folder is still there, and lacks the record of `collect`.
    """
    for number, controller in enumerate(setup.controllers):
        existing = list(filter(os.path.exists, store.real_paths(controller.locations)))
        is_collected = any(os.path.exists(Path(folder, COLLECTED)) for folder in existing)
        if not controller.is_bundled and (is_collected or not existing):
            setup = setup.with_controller(number, person=Person(late=None))
    return setup


def _with_older_games(setup: Setup) -> Setup:
    """Return the setup with each controller marked as having games from an older format version.

    Each controller's `sequential_tests` and `shared_a_process`, which older versions did not store, are inferred from
    the file's settings.
    """
    margin = setup.settings["margin"]
    ended = [each for each in setup.controllers if each.ended_at and margin]
    controllers = []
    for controller in setup.controllers:
        tests = {}
        if controller in ended:
            rivals = [each.as_a_rival for each in ended if each is not controller] or [ANY_RIVAL]
            tests = dict.fromkeys(rivals, SequentialSettings(margin, setup.settings["adjust_luck"]))
        shared = not setup.settings["fresh_process"]
        controllers.append(replace(controller, sequential_tests=tests, shared_a_process=shared, has_older_games=True))
    return replace(setup, controllers=tuple(controllers))


def _complete_games(db: sqlite3.Connection, store: Store) -> None:
    """Fill in the columns that older games lack."""
    # Version 1 has no `cleared`, and version 2 included the cells that the referee opened. Such games get 1 if they
    # were won, and otherwise 0, which makes the loop below compute the true value.
    db.execute(
        "UPDATE games SET cleared = (outcome = 'won') WHERE cleared IS NULL OR start IS NOT NULL OR length(opened) > 0"
    )
    for number in range(len(store.setup.controllers)):
        for game in store.games(number, "cleared = 0 OR detail != ''"):
            columns = _fault_columns(game) if game.detail else {}
            columns["cleared"] = game.cleared or game_after(game).cleared
            changes = ", ".join(f"{column} = ?" for column in columns)
            db.execute(
                f"UPDATE games SET {changes} WHERE controller = ? AND position = ? AND repeat = ?",
                (*columns.values(), number, game.layout_index, game.repeat),
            )


def _fault_columns(game: GameRecord) -> dict[str, object]:
    """Return the columns that describe a game's fault, worked out from the fault's text in an older results file.

    The stack frames in that text cannot be checked against the controller's files, so they are left out.
    """
    columns: dict[str, object] = {"bug": _bug(game)}
    if game.outcome == "timeout":  # A controller cannot claim a timeout, so the first line is always the referee's.
        columns["our_words"] = game.reason
        columns["withdrawn"] = game.reason.startswith("not played: withdrawn")
    elif game.outcome == "crash" and standard_exception(game.reason):
        columns["exception"] = standard_exception(game.reason)
    else:
        columns["our_words"] = _WORDS_BY_OUTCOME.get(game.outcome, _WORDS_FOR_THE_REST)
    return columns


def _bug(game: GameRecord) -> str:
    """Return the `bug` field, which identifies the cause of a fault, for a game from an older results file.

    For a crash with a traceback, this is the innermost stack frame and the exception's type. For a MemoryError or any
    other fault, it is the fault's reason without its numbers and booleans.
    """
    frames = re.findall(r'^  File "(?:.*[/\\])?(.*)", line (\d+)', game.detail, re.MULTILINE)
    if game.outcome == "crash" and frames and not game.reason.startswith("MemoryError"):
        file, line = frames[-1]
        return f"/{file}:{line} {game.reason.partition(':')[0]}"
    return re.sub(r"-?\d+|True|False", "", game.reason)
