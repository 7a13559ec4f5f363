"""Merges the run that a command asks for into an existing results file, for `--update` and `--resume`.

`--resume` is an `--update` that refuses any difference between the command and the file.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.layouts.plan import Plan
from minesweep_cli.options import TABLE, Effect, Options, is_higher
from minesweep_cli.results.schema import FAULTED
from minesweep_cli.results.setup import LARGE_BOARD, Setup
from minesweep_cli.results.store import Store, damaged
from minesweep_cli.results.stored_controller import StoredController, controller_difference
from minesweep_cli.runner.recognising import stored_numbers, unused_name
from minesweep_cli.runner.rights import Lacking
from minesweep_cli.text import command_line, count

_MOST_CONTROLLERS_LISTED = 20


class Update(NamedTuple):
    """Holds the merged setup of a command and its results file, and says which stored games are kept or replayed."""

    setup: Setup
    numbers: list[int]  # These are the numbers of the command's controllers in that setup, in the command's order.
    dropped: dict[int, str]  # For each number, this SQL condition picks the stored games that are played again.
    kept_games: Counter[int]  # For each number, this counts the stored games that stay.
    notices: list[str]


def split_off_raised_limits(options: Options, stored: Store | None) -> tuple[Options, dict[str, Any]]:
    """Separate the limits that `--retry-faults` raises from the other options.

    Return the options with the file's own limits put back, and the raised limits by name. The raised limits apply only
    to the controllers that the command names.
    """
    if not stored or not options.retry_faults:
        return options, {}
    own = stored.setup.settings
    raised = {name: value for name, value in options.values(Effect.LIMIT).items() if is_higher(value, own[name])}
    return replace(options, **{name: own[name] for name in raised}), raised


def refuse_any_difference(stored: Store, fresh: Setup) -> None:
    """Refuse to resume unless the command's setup, `fresh`, has the file's controllers, layouts and settings."""
    current = [stored.setup.controllers[number] for number in stored.setup.current]
    difference = controller_difference(current, fresh.controllers) or stored.setup.difference(fresh)
    if not difference:
        return
    lacking = Lacking.of(stored, fresh).arguments
    mend = f"Give {command_line(lacking)} again, or use" if lacking else "Use"
    raise InputError(
        f"{stored.path}: cannot resume, as {difference}. {mend} --update to add to the file, "
        "or --overwrite to start anew"
    )


def refuse_other_settings(stored: Store, fresh: Setup, options: Options) -> None:
    """Refuse a setting in the command's setup, `fresh`, that would have changed a stored game."""
    before = stored.setup
    for name in before.differing_settings(fresh):
        if TABLE[name].effect is Effect.STOPS:
            continue
        if name == "repeat" and fresh.repeat > before.repeat:
            continue
        is_a_raised_limit = TABLE[name].effect is Effect.LIMIT and is_higher(
            fresh.settings[name], before.settings[name]
        )
        mend = "add --update --retry-faults" if is_a_raised_limit else "leave it out, or play into another file"
        raise InputError(
            f"{stored.path}: {before.setting_difference(fresh, name)}, which could change its games; {mend}"
        )
    for variable in before.differing_variables(fresh):
        if variable not in options.ignore_env:
            raise InputError(
                f"{stored.path}: --env {variable} has another value than for its games; "
                f"if that cannot change a game, add --ignore-env {variable}"
            )


def fit(
    stored: Store | None,
    fresh: Setup,
    controllers: Sequence[ControllerSpec],
    plan: Plan,
    options: Options,
    raised_limits: Mapping[str, Any],
) -> Update:
    """Merge the command's setup, `fresh`, with the setup of the results file, and decide which stored games to keep.

    If there is no file, every controller and every game is new.
    """
    if not stored:
        return Update(fresh, list(range(len(controllers))), dropped={}, kept_games=Counter(), notices=[])
    if options.update:
        refuse_other_settings(stored, fresh, options)
    _refuse_damage(stored, plan)
    rows, numbers = _with_these_controllers(stored, fresh, controllers, plan, options)
    for number in numbers:
        rows[number] = _with_raised_limits(rows[number], raised_limits)
    setup = _joined(stored.setup, fresh, rows)

    held = stored.count_games()
    if options.resume:
        # A resume keeps every game, and the file goes on knowing the values of --env with which its run began.
        setup = replace(setup, env_digests=setup.env_digests | stored.setup.env_digests)
        return Update(setup, numbers, dropped={}, kept_games=held, notices=_resume_notices(stored, fresh, numbers))
    if options.retry_faults:
        condition, dropping = FAULTED, numbers
    else:
        # A suite that has grown tries a hanging controller on other layouts, so a withdrawal from it is decided anew.
        # The games that are dropped were never played.
        condition, dropping = "withdrawn", [number for number in numbers if held[number] < setup.games]
    matching = stored.count_games(condition)
    kept = held - Counter({number: matching[number] for number in dropping})
    update = Update(setup, numbers, dict.fromkeys(dropping, condition), kept, notices=[])
    return update._replace(notices=["\n".join(_update_summary(stored, update, options))])


def had_the_floods_help(row: StoredController, controller: ControllerSpec) -> bool:
    """Tell whether the row holds games that a bot for a university course played under version 1 of the results format.

    In that version, cells that our flood fill opened counted towards a win, even if the bot never chose them.
    """
    return not row.digest and not controller.interface.floods_win


def with_a_new_version(rows: Sequence[StoredController], new: StoredController) -> list[StoredController]:
    """Return the stored controllers with `new` added at the end.

    Any stored controller that has the same name as `new` becomes an earlier version of it.
    """
    aged = [replace(row, age=row.age + 1) if row.name == new.name else row for row in rows]
    return _with_brackets([*aged, new])


def _refuse_damage(stored: Store, plan: Plan) -> None:
    stored.refuse_unsound_games()
    start, stop, step = plan.indexes.start, plan.indexes.stop, plan.indexes.step
    if stored.count_games(f"position < {start:d} OR position >= {stop:d} OR (position - {start:d}) % {step:d} != 0"):
        raise damaged(stored.path, "it holds games that its run did not plan")


def _with_these_controllers(
    stored: Store, fresh: Setup, controllers: Sequence[ControllerSpec], plan: Plan, options: Options
) -> tuple[list[StoredController], list[int]]:
    """Return the file's list of controllers, with the command's controllers added to it or updated in it.

    The second value gives the number of each of the command's controllers, which is its place in that list.
    """
    rows, held = list(stored.setup.controllers), stored.count_games()
    if options.resume:  # The labels are known to be the same, and the controllers may have moved to another machine.
        known: Sequence[int | None] = [stored.controller_named(each.label) for each in fresh.controllers]
    else:
        known = stored_numbers(stored, controllers, fresh.controllers)
    numbers = []
    for controller, new, number in zip(controllers, fresh.controllers, known, strict=True):
        if number is None:
            rows.append(replace(new, name=unused_name(controller, {row.name for row in rows})))
            numbers.append(len(rows) - 1)
            continue
        old = rows[number]
        if old.is_same_version(new) and _would_be_played_alike(old, controller, plan):
            rows[number] = _with_its_past(new, old, options)
        elif options.resume:  # The row stays as it is, so that a later update still sees why it must play again.
            rows[number] = replace(old, ended_at=None)
        elif not held[number]:
            rows[number] = replace(new, name=old.name)
        else:
            rows = with_a_new_version(rows, replace(new, name=old.name))
            number = len(rows) - 1
        numbers.append(number)
    return rows, numbers


def _would_be_played_alike(row: StoredController, controller: ControllerSpec, plan: Plan) -> bool:
    """Tell whether the stored games of an unchanged controller are still valid in this release of minesweep.

    They are invalid only if an earlier release played them, and either the run has large boards, which that release
    timed differently, or its flood fill could win games for this controller.
    """
    if not row.has_older_games:
        return True
    if had_the_floods_help(row, controller):
        return False
    return all(each.entry.source.rows * each.entry.source.cols < LARGE_BOARD for each in plan.entries)


def _with_its_past(new: StoredController, old: StoredController, options: Options) -> StoredController:
    """Return the `new` row of an unchanged controller, with its name and the facts about its games taken from `old`."""
    return replace(
        new,
        name=old.name,
        raised_limits=old.raised_limits,
        sequential_tests=old.sequential_tests,
        carries_over=old.carries_over,
        shared_a_process=old.shared_a_process,
        has_older_games=old.has_older_games,
        under_lower_limits=old.under_lower_limits and not options.retry_faults,
    )


def _with_raised_limits(row: StoredController, raised: Mapping[str, Any]) -> StoredController:
    limits = dict(row.raised_limits)
    for name, limit in raised.items():
        if name not in limits or is_higher(limit, limits[name]):
            limits[name] = limit
    return replace(row, raised_limits=limits)


def _with_brackets(rows: Sequence[StoredController]) -> list[StoredController]:
    """Return the rows, marking each earlier version whose label needs brackets to tell it from another row's name.

    For example, the previous version of `bot@HEAD` has the label `bot@HEAD~1`, which may also name a git revision.
    """
    names = {row.name for row in rows}
    return [replace(row, in_brackets=row.age > 0 and f"{row.name}~{row.age}" in names) for row in rows]


def _joined(before: Setup, fresh: Setup, rows: Sequence[StoredController]) -> Setup:
    """Return the command's setup, `fresh`, with `rows` as its controllers.

    Facts about the stored games, such as their isolation and the machines that played them, are carried over from the
    file's setup, `before`.
    """
    if fresh.games > before.games:  # A sequential test that has ended saw none of the new games.
        rows = [replace(row, ended_at=None) for row in rows]
    rank_by = fresh.settings["rank_by"] or before.settings["rank_by"]
    setup = replace(
        fresh,
        controllers=tuple(_with_brackets(rows)),
        settings=fresh.settings | {"isolation": before.settings["isolation"], "rank_by": rank_by},
        hosts=before.hosts,
        shards=max(before.shards, fresh.shards),
    )
    had_a_sequential_test = before.settings["margin"] or any(row.sequential_tests for row in rows)
    if had_a_sequential_test and fresh.layout_count == before.layout_count:
        # The test goes on in the order in which it began, and an older file's order is not today's.
        setup = replace(setup, order=before.order, stages=before.stages)
    return setup


def _resume_notices(stored: Store, fresh: Setup, numbers: Sequence[int]) -> list[str]:
    notices = []
    for variable in stored.setup.differing_variables(fresh):
        notices.append(f"Warning: --env {variable} has another value than for the stored games.")
    held = stored.count_games()
    games = sum(held[number] for number in numbers)
    return [*notices, f"Resuming {stored.path}, which holds {count(games, 'game')}."]


def _update_summary(stored: Store, update: Update, options: Options) -> list[str]:
    """Return the lines that say what an update keeps, and what it will play."""
    setup, held = update.setup, stored.count_games()
    retried = held - update.kept_games if options.retry_faults else Counter[int]()
    # A controller that did not load, and has not changed since, will most likely play no game this time either.
    broken = {
        number
        for number, before in enumerate(stored.setup.controllers)
        if before.load_error and number in update.numbers and before.is_same_version(setup.controllers[number])
    }
    left = {number: setup.games - update.kept_games[number] for number in update.numbers if number not in broken}
    to_play = f"{sum(left.values()):,} to play"
    if options.margin:
        to_play = f"up to {to_play}"
    if new_layouts := setup.layout_count - stored.setup.layout_count:
        to_play += f", {count(new_layouts, 'new layout')}"
    headline = f"Updating {stored.path}: {count(held.total() - retried.total(), 'game')} kept, {to_play}."

    lines = []
    for number, games in left.items():
        if games:
            state = _state(stored.setup, setup.controllers[number], number, held[number], retried[number])
            lines.append(f"- {setup.controllers[number].name}: {count(games, 'game')} to play; it {state}")
    listed = lines[:_MOST_CONTROLLERS_LISTED]
    if len(lines) > len(listed):
        listed.append(f"- and {len(lines) - len(listed):,} more")
    if broken:
        verb = "is" if len(broken) == 1 else "are"
        listed.append(f"- {count(len(broken), 'controller')} did not load, and {verb} tried again")
    return [headline, *listed]


def _state(before: Setup, row: StoredController, number: int, held: int, retried: int) -> str:
    """Say what the file holds of a controller, as the rest of a sentence, such as "has 200 stored"."""
    if number < len(before.controllers):
        if retried:
            return f"has {held - retried:,} stored and {count(retried, 'fault')} to retry"
        return "did not load before" if before.controllers[number].load_error else f"has {held:,} stored"
    earlier = next((each for each in before.controllers if each.name == row.name and not each.age), None)
    if not earlier:
        return "is new"
    why = "was played by an earlier release" if earlier.is_same_version(row) else f"has changed{earlier.changes(row)}"
    return f"{why}; its earlier games are kept as {row.name}~1"
