"""Loads a run's controllers on the pool before any game counts, and has each of them play its rehearsal.

A rehearsal is a few games that do not count. They show whether a controller's games may share a process.
"""

from collections.abc import Sequence
from concurrent.futures import Future
from math import inf

from minesweep_cli.layouts.copies import Copies
from minesweep_cli.layouts.plan import Plan
from minesweep_cli.runner.backlog import Backlog
from minesweep_cli.runner.job import Batch, Played
from minesweep_cli.runner.pools import BATCHES_PER_JOB, Pool
from minesweep_cli.runner.rehearsal import Processes, rehearsal_indexes, starts_in_a_long_game


class Loader:
    """Submits the batches that load and rehearse controllers, and tells each backlog what its rehearsal found."""

    def __init__(self, plan: Plan, copies: Copies, pool: Pool, *, rehearses_long_games: bool) -> None:
        """`rehearses_long_games` says whether to finish the rehearsal of a controller whose games are slow.

        If it is false, such a controller simply gets a new process for each game.
        """
        self._plan = plan
        self._copies = copies
        self._pool = pool
        self._rehearses_long_games = rehearses_long_games

    def load(self, backlogs: Sequence[Backlog]) -> list[Played]:
        """Load and rehearse each backlog's controller, and return the results in the same order.

        A controller gets a new process for each game, unless its rehearsal shows that its games may share one.
        """
        if not backlogs:
            return []
        rehearsal = [self._plan.number_of(index, repeat=1) for index in rehearsal_indexes(self._plan, self._copies)]
        if not rehearsal:
            for backlog in backlogs:
                backlog.give_new_processes()
        jobs_for_each = max(1, self._pool.width // BATCHES_PER_JOB // len(backlogs))
        if len(backlogs) == 1 and jobs_for_each > 1 and not backlogs[0].settings.fresh_process:
            results = [self._load_on_every_job(backlogs[0], rehearsal, jobs_for_each)]
        else:
            futures = [self._submit(backlog, rehearsal, jobs_for_each) for backlog in backlogs]
            results = [future.result() for future in futures]
        for backlog, loaded in zip(backlogs, results, strict=True):
            if loaded.processes is not Processes.SHARED:
                backlog.give_new_processes()
        return results

    def _load_on_every_job(self, backlog: Backlog, rehearsal: list[int], jobs: int) -> Played:
        """Rehearse a run's only controller on one job, while the other jobs use that time to load the controller."""
        # The first load runs alone, because it may have to build the controller.
        first_load = self._submit(backlog, [], jobs).result()
        if first_load.load_failure:
            return first_load
        rehearsed = self._submit(backlog, rehearsal, jobs)
        for _ in range(jobs - 1):
            # Nobody waits for this load. If it fails, that job's first batch of games fails in the same way.
            self._submit(backlog, [], jobs)
        return rehearsed.result()

    def _submit(self, backlog: Backlog, rehearsal: list[int], jobs: int) -> Future[Played]:
        """Submit a batch that loads the controller and then rehearses the games with the numbers in `rehearsal`.

        `jobs` is the number of jobs over which the controller's real games will be spread.
        """
        if backlog.settings.fresh_process:
            rehearsal = []  # The controller gets new processes anyway, so there is nothing to find out.
        batch = Batch(
            controller=backlog.controller,
            settings=backlog.settings,
            plan=self._plan.part_for(rehearsal),
            numbers=[],
            rehearsal=rehearsal,
            starts_in_a_long_game=inf if self._rehearses_long_games else starts_in_a_long_game(self._plan.games, jobs),
        )
        return self._pool.submit(batch)
