"""Provides the pools that play batches of games: in this process, in other processes, or on a cluster."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import Protocol

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.options import Options
from minesweep_cli.runner.job import Batch, Played

BATCHES_PER_JOB = 2  # One batch is being played and one is waiting, so that a job is never idle.


class Pool(Protocol):
    """Plays batches of games on a set of jobs, each of which plays one batch at a time."""

    @property
    def width(self) -> int:
        """Return how many unfinished batches the pool needs at any time to keep all its jobs busy."""

    def submit(self, batch: Batch) -> Future[Played]:
        """Submit the batch to be played, and return a future for its result."""

    def close(self) -> None:
        """End the pool's jobs, and abandon any batches that are unfinished."""


def open_pool(options: Options, jobs: int, controllers: Sequence[ControllerSpec]) -> Pool:
    """Start the kind of pool that the options ask for. If it is a cluster, send it the controllers' files."""
    # The pools are imported here because they import this module, and so that only a cluster's run loads its code.
    from minesweep_cli.runner.pools.local import InlinePool, LocalPool

    if options.isolation == "none":
        return InlinePool()
    if options.cluster:
        from minesweep_cli.runner.pools.cluster import ClusterPool

        return ClusterPool(options.cluster, jobs, controllers)
    return LocalPool(jobs)
