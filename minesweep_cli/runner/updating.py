"""How a command goes on with a results file: `--resume` asks for the very same run, and `--update` lets it grow."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from minesweep_cli import bundled
from minesweep_cli.controllers.finding import holds_a_controller
from minesweep_cli.controllers.naming import name_parts, read_reference
from minesweep_cli.controllers.spec import COURSE_INTERFACES, ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.results.schema import FAULTED, NEVER_PLAYED
from minesweep_cli.results.setup import LIMITS, Setup, StoredController, controller_difference, stored_forms
from minesweep_cli.results.store import Store
from minesweep_cli.runner.options import Options, parse_size
from minesweep_cli.runner.rights import RIGHTS, Lacking
from minesweep_cli.signatures import is_sqlite
from minesweep_cli.text import command_line, count

_SEQUENTIAL = ("margin", "adjust_luck")


def inherited(given: dict[str, Any], file: Path) -> dict[str, Any]:
    """Return the options that were given, and the file's settings for the others."""
    if not is_sqlite(file):
        return given
    with closing(Store.open(file)) as store:
        return _as_options(store.setup) | given


def _as_options(setup: Setup) -> dict[str, Any]:
    """Return the settings that a later command takes over. Rights and the way of judging are not among them."""
    options = {name: value for name, value in setup.settings.items() if name not in (*RIGHTS, *_SEQUENTIAL)}
    if options["memory"] == parse_size(Options.memory):
        options["memory"] = Options.memory
    return options


def without_raised_limits(stored: Store, options: Options) -> tuple[Options, dict[str, float]]:
    """Return a retry's options under the file's own limits, and the limits that it raises for its controllers."""
    typed = {name: getattr(options, name) for name in LIMITS} | {"memory": parse_size(options.memory)}
    raised = {name: value for name, value in typed.items() if value > stored.setup.settings[name]}
    own = _as_options(stored.setup)
    return replace(options, **{name: own[name] for name in raised}), raised


def stored_sources(options: Options) -> list[str]:
    """The controllers for an update that names none."""
    if not (options.update and options.out and is_sqlite(Path(options.out))):
        return []
    with closing(Store.open(Path(options.out))) as store:
        return [store.setup.controllers[number].source for number in store.setup.current]


def stored_as(controller: ControllerSpec, out: str | os.PathLike[str] | None) -> StoredController:
    identity = controller.identity
    return StoredController(
        name=controller.name,
        source=controller.source,
        digest=identity.digest,
        version_1_digest=next(iter(identity.version_1_digests), ""),
        locations=tuple(stored_forms(controller.location, out)) if controller.location and out else (),
        variant=controller.variant,
        hashes=dict(identity.hashes),
        packages=dict(identity.packages),
    )


def resumed(
    stored: Store, fresh: Setup, controllers: Sequence[ControllerSpec], notice: Callable[[str], None]
) -> tuple[Setup, list[int]]:
    """The setup to go on with, and each controller's number in it. `fresh` is the command's own."""
    setup = stored.setup.for_writing()
    numbers = {setup.controllers[number].name: number for number in setup.current}
    current = [setup.controllers[number] for number in setup.current]
    older_digests = {each.name: each.identity.version_1_digests for each in controllers}
    difference = controller_difference(current, fresh.controllers, older_digests) or setup.difference(fresh)
    if difference:
        lacking = Lacking.of(stored, fresh).options
        mend = f"give {command_line(lacking)} again" if lacking else "restore that"
        raise InputError(
            f"{stored.path}: cannot resume, as {difference}; {mend}, add to the file with --update, "
            "or start anew with --overwrite"
        )
    for variable in setup.differing_variables(fresh):
        notice(f"Warning: --env {variable} has another value than for the stored games.")
    for new in fresh.controllers:  # A file of an older version has no hashes and packages yet.
        setup = setup.with_controller(numbers[new.name], hashes=new.hashes, packages=new.packages)
        if not fresh.settings["margin"]:  # This run plays every game, wherever a sequential test once stopped.
            setup = setup.with_controller(numbers[new.name], ended_at=None)
    setup = setup._replace(layout_files=fresh.layout_files, layout_prints=fresh.layout_prints, copies=fresh.copies)
    return setup, [numbers[each.name] for each in controllers]


def refuse_other_settings(stored: Store, fresh: Setup, options: Options) -> None:
    """Raise InputError for a setting that could change a stored game."""
    before = stored.setup
    for name in before.differing_settings(fresh):
        is_higher = name in (*LIMITS, "repeat") and fresh.settings[name] > before.settings[name]
        if name in _SEQUENTIAL or (name == "repeat" and is_higher):
            continue
        mend = "add --update --retry-faults" if is_higher else "leave it out, or play into another file"
        raise InputError(
            f"{stored.path}: {before.setting_difference(fresh, name)}, which could change its games; {mend}"
        )
    for variable in before.differing_variables(fresh):
        if variable not in options.ignore_env:
            raise InputError(
                f"{stored.path}: --env {variable} has another value than for its games; "
                f"if that cannot change a game, add --ignore-env {variable}"
            )


def updated(
    stored: Store, fresh: Setup, controllers: Sequence[ControllerSpec], options: Options, raised: Mapping[str, float]
) -> tuple[Setup, list[int]]:
    """Return the setup with the command's controllers and layouts added, and each controller's number in it.

    `raised` holds the limits that a retry raises for these controllers.
    """
    refuse_other_settings(stored, fresh, options)
    before, held = stored.setup, stored.count_games()
    rows = list(before.controllers)
    numbers = []
    for controller, new, number in zip(controllers, fresh.controllers, _match(stored, controllers), strict=True):
        if number is None:
            number = len(rows)
            rows.append(new._replace(name=_unused_name(controller, rows)))
        elif _still_holds(rows[number], controller) and not (rows[number].has_older_games and fresh.has_large_boards):
            rows[number] = _with_its_past(new, rows[number], retries=options.retry_faults)
        elif not held[number]:
            rows[number] = new._replace(name=rows[number].name)
        else:
            rows = with_a_new_version(rows, new._replace(name=rows[number].name))
            number = len(rows) - 1
        rows[number] = rows[number]._replace(raised_limits=_highest(rows[number].raised_limits, raised))
        numbers.append(number)
    if fresh.games > before.games:  # A sequential test that has ended saw none of the new games.
        rows = [row._replace(ended_at=None) for row in rows]
    setup = fresh._replace(
        controllers=_with_brackets(rows),
        settings=fresh.settings | {"isolation": before.settings["isolation"]},
        hosts=before.hosts,
        shards=max(before.shards, fresh.shards),
    )
    if fresh.layouts == before.layouts and (before.settings["margin"] or any(row.sequential_tests for row in rows)):
        # A stored sequential test goes on in the order in which it began, and an older file's order is not today's.
        setup = setup._replace(order=before.order, stages=before.stages)
    return setup, numbers


def dropped_games(stored: Store, setup: Setup, numbers: Sequence[int], options: Options) -> dict[int, str]:
    """Return, by controller, the SQL condition for the stored games that an update plays again."""
    if options.retry_faults:
        return dict.fromkeys(numbers, FAULTED)
    # The trials of a suite change as it grows, so an earlier withdrawal is decided anew. Its games were never played.
    held = stored.count_games()
    return {number: NEVER_PLAYED for number in numbers if held[number] < setup.games}


def with_a_new_version(rows: Sequence[StoredController], new: StoredController) -> list[StoredController]:
    """Return the rows with `new` as the last one. Those of its name become its earlier versions."""
    earlier = [row._replace(age=row.age + 1) if row.name == new.name else row for row in rows]
    return _with_brackets([*earlier, new])


def _with_brackets(rows: Sequence[StoredController]) -> list[StoredController]:
    names = {row.name for row in rows}
    return [row._replace(in_brackets=bool(row.age) and f"{row.name}~{row.age}" in names) for row in rows]


def _with_its_past(new: StoredController, old: StoredController, *, retries: bool) -> StoredController:
    """Return today's description of an unchanged controller, with what the file knows of its games."""
    return new._replace(
        name=old.name,
        under_lower_limits=old.under_lower_limits and not retries,
        raised_limits=old.raised_limits,
        sequential_tests=old.sequential_tests,
        carries_over=old.carries_over,
        shared_a_process=old.shared_a_process,
        has_older_games=old.has_older_games,
    )


def _highest(before: Mapping[str, float], now: Mapping[str, float]) -> dict[str, float]:
    return {**before, **{name: limit for name, limit in now.items() if limit > before.get(name, 0)}}


def summary(stored: Store, setup: Setup, numbers: Sequence[int], left: Sequence[int], options: Options) -> list[str]:
    """What an update keeps and what it will play. `left` counts the games that each of `numbers` lacks."""
    before, held = stored.setup, stored.count_games()
    retried = stored.count_games(FAULTED) if options.retry_faults else Counter[int]()
    kept = held.total() - sum(retried[number] for number in numbers)
    new_layouts = f", {count(setup.layouts - before.layouts, 'new layout')}" * (setup.layouts > before.layouts)
    most = "up to " * bool(options.margin)
    lines = [f"Updating {stored.path}: {count(kept, 'game')} kept, {most}{sum(left):,} to play{new_layouts}."]
    for number, games in zip(numbers, left, strict=True):
        row = setup.controllers[number]
        if number < len(before.controllers):
            state = f"has {held[number] - retried[number]:,} stored"
            state += f" and {count(retried[number], 'fault')} to retry" * bool(retried[number])
        elif earlier := [each for each in before.controllers if each.name == row.name and not each.age]:
            is_unchanged = earlier[0].has_older_games and earlier[0].is_same_version(row)
            state = "was played by an earlier release" if is_unchanged else f"has changed{earlier[0].changes(row)}"
            state += f"; its earlier games are kept as {row.name}~1"
        else:
            state = "is new"
        lines += [f"  {row.name}: {count(games, 'game')} to play; it {state}"] * bool(games)
    return lines[:21] + [f"  and {len(lines) - 21:,} more"] * (len(lines) > 21)


def _is_unchanged(row: StoredController, controller: ControllerSpec) -> bool:
    return row.is_same_version(stored_as(controller, None), controller.identity.version_1_digests)


def _still_holds(row: StoredController, controller: ControllerSpec) -> bool:
    """Version 1 let our flood win for course bots, so their games of that time are an earlier version's."""
    return _is_unchanged(row, controller) and bool(row.digest or controller.interface not in COURSE_INTERFACES)


def old_course_rules(stored: Store | None, controllers: Sequence[ControllerSpec]) -> str:
    if not (stored and stored.setup.format == 1 and any(each.interface in COURSE_INTERFACES for each in controllers)):
        return ""
    return f"Warning: in {stored.path}, a course bot may have wins that only our flood gave it; --update plays it anew."


def _match(stored: Store, controllers: Sequence[ControllerSpec]) -> list[int | None]:
    """For each controller, the number of its row: by its path, then by its name. None for a new one."""
    rows = {number: stored.setup.controllers[number] for number in stored.setup.current}
    homes = {number: _homes(row, stored) for number, row in rows.items()}
    matches: list[int | None] = [None] * len(controllers)
    for at, controller in enumerate(controllers):
        found = [n for n in rows if controller.location in homes[n]]
        found = [n for n in found if rows[n].variant == controller.variant or rows[n].name == controller.name]
        found = [n for n in found if controller.location or _first_name(rows[n].name) == _first_name(controller.name)]
        if len({homes[number][0] for number in found}) > 1:
            raise _ambiguous(stored, controller, [rows[number] for number in found])
        matches[at] = next((number for number in found if number not in matches), None)  # `compare bot bot` has two
    for at, controller in enumerate(controllers):
        if matches[at] is None and controller.location:
            # A row whose controller is still in its place has not moved here: that is another's bot of the same name.
            moved = [
                number
                for number, row in rows.items()
                if number not in matches and _are_namesakes(row.name, controller.name)
                if not any(home == "" or holds_a_controller(home) for home in homes[number])
            ]
            sure = [n for n in moved if _is_unchanged(rows[n], controller) or _share_a_path(rows[n], controller)]
            if moved and len(sure) != 1:
                raise _ambiguous(stored, controller, [rows[number] for number in moved])
            matches[at] = sure[0] if sure else None
    return matches


def _homes(row: StoredController, stored: Store) -> list[str]:
    """Where it may be now. A bundled one is at ""."""
    folder = os.path.dirname(os.path.realpath(stored.path or ""))
    if row.locations:
        homes = stored.real_paths(row.locations)
        return homes[:1] if holds_a_controller(homes[0]) else homes
    if row.digest or (row.source in bundled.controllers() and not os.path.exists(row.source)):
        return [""]
    # Version 1 kept only the path as it was typed, which may be of a file, and from a folder that is not known.
    paths = [Path(os.path.realpath(os.path.join(base, row.source))) for base in (os.curdir, folder)]
    return [str(each) for path in paths for each in (path, *([path.parent] if path.is_file() else []))]


def _first_name(name: str) -> str:
    """Without its parents, and without the number that tells it from a twin."""
    return name.partition(":")[0].partition("@")[0].rpartition("/")[2].partition("#")[0]


def _are_namesakes(stored: str, name: str) -> bool:
    return f"/{stored}".endswith(f"/{name}") or f"/{name}".endswith(f"/{stored}")


def _share_a_path(row: StoredController, controller: ControllerSpec) -> bool:
    """Whether its folder and the one above have the names that they had: the same project, seen from elsewhere."""
    before = Path(row.locations[0] if row.locations else read_reference(row.source).path).parts[-2:]
    return Path(controller.location).parts[-len(before) :] == before


def _ambiguous(stored: Store, controller: ControllerSpec, rows: Sequence[StoredController]) -> InputError:
    played = " or ".join(f'"{row.name}" (played from {row.source})' for row in rows)
    return InputError(
        f"{stored.path}: cannot tell whether {controller.source} is a new version of {played} or another controller; "
        "put it at that path if it is, and rename its folder if it is not"
    )


def _unused_name(controller: ControllerSpec, rows: Sequence[StoredController]) -> str:
    taken, name = {row.name for row in rows}, controller.name
    parents = list(name_parts(Path(controller.location))[:-1]) if controller.location else []
    del parents[max(0, len(parents) - name.partition(":")[0].partition("@")[0].count("/")) :]
    while name in taken and parents:
        name = f"{parents.pop()}/{name}"
    return next(each for each in (name, *(f"{name}#{n}" for n in range(2, len(taken) + 3))) if each not in taken)
