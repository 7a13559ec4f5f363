"""Loads and rehearses a run's controllers, before anything is written to the run's results file.

A rehearsal is a few games that do not count. They show whether a controller needs a new process for each game.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.game.record import LoadFailure
from minesweep_cli.options import Effect
from minesweep_cli.referee.settings import Settings
from minesweep_cli.results.setup import Setup
from minesweep_cli.runner.backlog import Backlog
from minesweep_cli.runner.prepared import Entrant, PreparedRun
from minesweep_cli.runner.rehearsal import Processes
from minesweep_cli.runner.scheduler import Scheduler
from minesweep_cli.runner.updating import with_a_new_version
from minesweep_cli.runner.withdrawal import Withdrawal, trial_indexes
from minesweep_cli.text import short_path

Notify = Callable[[str], None]


class Loaded(NamedTuple):
    """Holds the run's setup, its controllers and their backlogs of games, as they stand after loading."""

    setup: Setup  # This records who did not load, and who needs a new process for each game.
    # A controller whose stored games must all be played again is entered as a new version, with a new number.
    entrants: list[Entrant]
    # Each controller that loaded has a backlog. The backlogs do not leave out the stored games yet.
    backlogs: list[Backlog]


def load_controllers(run: PreparedRun, scheduler: Scheduler, notify: Notify) -> Loaded:
    """Load and rehearse each of the run's controllers that is marked `must_load`.

    Raise InputError if a controller fails to load and the run cannot go on without it.
    """
    setup, trials = run.setup, trial_indexes(run.plan)
    loading = [entrant for entrant in run.entrants if entrant.must_load]
    backlogs = [_new_backlog(entrant, setup, run, trials) for entrant in loading]
    renewed: dict[int, Entrant] = {}
    playing, failures = [], []
    for entrant, backlog, result in zip(loading, backlogs, scheduler.load(backlogs), strict=True):
        entrant.watch.refuse_edits()
        if result.host:
            setup = setup.with_host(*result.host)
        if failure := result.load_failure:
            failures.append(_message_on(failure, entrant, run))
            # An autograder must give a score at once, so there a language that the machine lacks earns 0.
            lacks_a_tool = failure.lacks_a_tool and not run.purpose.gives_marks
            setup = setup.with_controller(
                entrant.number, load_error=failure.detail, load_reason=failure.reason, lacks_a_tool=lacks_a_tool
            )
            continue
        setup = setup.with_controller(entrant.number, load_error="", load_reason="", lacks_a_tool=False)
        if result.processes is Processes.SHARED:
            setup = setup.with_controller(entrant.number, shared_a_process=True)
        elif result.processes is Processes.NEW_AS_IT_CARRIES_OVER:
            setup, number = _as_carrying_over(setup, entrant, run, notify)
            if number != entrant.number:
                renewed[entrant.number] = entrant._replace(number=number, stored_games=0)
                backlog = _new_backlog(renewed[entrant.number], setup, run, trials)
        playing.append(backlog)
    if len(failures) == 1:
        notify(failures[0])
    elif failures:
        notify(f"{len(failures):,} controllers do not load. The report will say why.")
    return Loaded(setup, [renewed.get(entrant.number, entrant) for entrant in run.entrants], playing)


def _new_backlog(entrant: Entrant, setup: Setup, run: PreparedRun, trials: dict[str, list[int]]) -> Backlog:
    stored = setup.controllers[entrant.number]
    limits: dict[str, Any] = run.options.values(Effect.LIMIT) | dict(stored.raised_limits)
    withdrawal = Withdrawal({} if limits["no_withdrawal"] else trials)
    settings = run.settings._replace(**{name: limit for name, limit in limits.items() if name in Settings._fields})
    backlog = Backlog(entrant.number, entrant.controller, settings, run.plan, withdrawal)
    if stored.carries_over:
        backlog.give_new_processes()
    return backlog


def _message_on(failure: LoadFailure, entrant: Entrant, run: PreparedRun) -> str:
    """Return the notice that a controller failed to load.

    If the run cannot go on without that controller, raise InputError with the same text instead.
    """
    controller = entrant.controller
    where = controller.source if controller.variant else short_path(controller.path)
    message = f"{where} does not load: {failure.detail}"
    # A tournament ranks such a controller last, and a run for marks gives it 0. That would be unfair if it has loaded
    # before, or the user mistyped.
    goes_on = run.purpose.is_tournament or run.purpose.gives_marks
    if not goes_on or entrant.stored_games or failure.is_unknown_parameter:
        raise InputError(message)
    return message


def _as_carrying_over(setup: Setup, entrant: Entrant, run: PreparedRun, notify: Notify) -> tuple[Setup, int]:
    """Record that a controller needs a new process for each game. Return the setup, and the controller's number in it.

    If the controller's stored games were played in a shared process, it might play them differently now. So those games
    are kept as an earlier version's, and the controller gets a new number.
    """
    stored, rival = setup.controllers[entrant.number], run.purpose.rival
    notify(
        f"{stored.name} plays differently in a process that has played before, so each game gets a new one, which is "
        "slower. Keep a game's state out of classes, modules and static fields."
    )
    if rival and rival.controller.shared_a_process and rival.controller.identity == stored.identity:
        raise InputError(f"{rival.store.path}: the games of {rival.name} shared a process; play them anew")
    if not stored.shared_a_process or not entrant.stored_games:
        return setup.with_controller(entrant.number, carries_over=True, shared_a_process=False), entrant.number
    notify(f"Its stored games shared a process. They are kept as {stored.name}~1, and played anew.")
    controllers = with_a_new_version(setup.controllers, replace(stored.without_games(), carries_over=True))
    return replace(setup, controllers=tuple(controllers)), len(controllers) - 1
