"""Hands out the controllers' games to a pool in batches, and yields the games as they finish."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple

from minesweep_cli.layouts.copies import Copies
from minesweep_cli.layouts.plan import Plan
from minesweep_cli.runner.backlog import Backlog, Portion
from minesweep_cli.runner.batch_sizes import BatchSizes
from minesweep_cli.runner.job import Batch, Played
from minesweep_cli.runner.load_batches import Loader
from minesweep_cli.runner.pools import Pool


class _Submitted(NamedTuple):
    """Records which controller and which games belong to a batch that the pool has not yet finished."""

    backlog: Backlog
    portion: Portion


class Scheduler:
    """Keeps a pool busy with batches of games until every controller has played all of its games."""

    def __init__(self, plan: Plan, copies: Copies, pool: Pool, *, rehearses_long_games: bool = False) -> None:
        """Create a scheduler that plays the plan's games on this pool.

        With `rehearses_long_games`, even a slow controller is fully tested for state that it keeps between games.
        """
        self._plan = plan
        self._copies = copies
        self._pool = pool
        self._loader = Loader(plan, copies, pool, rehearses_long_games=rehearses_long_games)
        self._run_id = int.from_bytes(os.urandom(2))

    def load(self, backlogs: Sequence[Backlog]) -> list[Played]:
        """Load each backlog's controller, and decide whether its games may share a process.

        Return one result for each backlog, which holds that decision or the reason why the controller does not load.
        """
        return self._loader.load(backlogs)

    def play(self, backlogs: Sequence[Backlog]) -> Iterator[tuple[Backlog, Played]]:
        """Play all the games of the backlogs, and yield each group of finished games together with its backlog."""
        sizes = BatchSizes(backlogs, self._plan.games)
        submitted: dict[Future[Played], _Submitted] = {}
        self._fill_pool(submitted, backlogs, sizes)
        while submitted:
            for future in wait(submitted, return_when=FIRST_COMPLETED).done:
                backlog, portion = submitted.pop(future)
                played = future.result()
                records = backlog.receive(portion, played.records)
                if played.rest:
                    submitted[played.rest] = _Submitted(backlog, portion)
                else:
                    backlog.finish(portion)
                    sizes.learn(backlog, portion, played.seconds)
                if records:
                    yield backlog, played._replace(records=records)
            self._fill_pool(submitted, backlogs, sizes)

    def _fill_pool(
        self, submitted: dict[Future[Played], _Submitted], backlogs: Sequence[Backlog], sizes: BatchSizes
    ) -> None:
        """Submit batches, and add them to `submitted`, until the pool is full or no backlog has games ready.

        The controller with the most games left goes next. This keeps the controllers in step, so that a temporary
        slowdown of the machine affects them all equally.
        """
        while len(submitted) < self._pool.width:
            ready = [backlog for backlog in backlogs if backlog.is_ready]
            if not ready:
                return
            backlog = max(ready, key=lambda each: each.left)
            portion = backlog.take(sizes.next_size(backlog, ready_count=len(ready), pool_width=self._pool.width))
            if portion:
                future = self._pool.submit(self._batch(backlog, portion, is_crowded=sizes.is_crowded))
                submitted[future] = _Submitted(backlog, portion)

    def _batch(self, backlog: Backlog, portion: Portion, *, is_crowded: bool) -> Batch:
        """Return all that a job needs to know to play these games of the backlog."""
        return Batch(
            controller=backlog.controller,
            settings=backlog.settings,
            plan=self._plan.part_for(portion.numbers),
            numbers=portion.numbers,
            first_index_of_copy=self._first_index_of_copy(portion.numbers),
            trial_count=portion.trial_count,
            withdrawn_suites=portion.withdrawn_suites,
            is_crowded=is_crowded,
            run_id=self._run_id,
        )

    def _first_index_of_copy(self, numbers: Sequence[int]) -> dict[int, int]:
        """Map the layout index of each of these games to the index of the run's first layout with the same board.

        A layout is left out if no other layout has its board.
        """
        if not self._copies:
            return {}
        indexes = map(self._plan.index_of, numbers)
        return {index: self._copies.first_like(index) for index in indexes if index in self._copies}
