"""Chooses how many games go into each batch.

A batch should be long enough that sending it costs next to nothing, and short enough that the controllers keep in step.

A run is crowded if it has more controllers than a job can keep loaded. Any batch may then have to start its controller
anew, so batches are much larger, and the job ends each one when it has played long enough to be worth that start.
"""

from collections.abc import Sequence
from math import ceil

from minesweep_cli.runner.backlog import Backlog, Portion
from minesweep_cli.runner.job import MAX_WORKERS

_BATCH_SECONDS = 0.3
_FIRST_SIZE = 5
_LARGEST_SIZE = 2000
_FIRST_CROWDED_SIZE = 1000
_SMALLEST_CROWDED_SIZE = 5
_LARGEST_CROWDED_SIZE = 20_000
# The test for a lead in time takes each batch as one sample, so a controller with rivals gets at least this many.
_LEAST_BATCHES = 8


class BatchSizes:
    """Chooses the number of games in each controller's next batch, from the speed of its previous batch."""

    def __init__(self, backlogs: Sequence[Backlog], games_for_each: int) -> None:
        """Give each backlog its first batch size. The plan has `games_for_each` games for each controller."""
        playing = [backlog for backlog in backlogs if backlog.left > 0]
        self.is_crowded = len(playing) > MAX_WORKERS
        self._has_rivals = len(backlogs) > 1
        self._games_for_each = games_for_each
        self._wanted_sizes = dict.fromkeys(backlogs, _FIRST_CROWDED_SIZE if self.is_crowded else _FIRST_SIZE)

    def next_size(self, backlog: Backlog, *, ready_count: int, pool_width: int) -> int:
        """Return the number of games for this controller's next batch.

        `ready_count` controllers have games to hand out, and the pool holds `pool_width` batches at a time.
        """
        # Batches shrink towards the end of a run, so that the last games are spread over all the jobs too.
        fair_share = ceil(backlog.left * ready_count / pool_width)
        size = min(self._wanted_sizes[backlog], fair_share)
        if self._has_rivals and not self.is_crowded:
            size = min(size, ceil(self._games_for_each / _LEAST_BATCHES))
        return size

    def learn(self, backlog: Backlog, portion: Portion, seconds: float) -> None:
        """Adjust the controller's batch size, given that its batch with this portion of games took `seconds`."""
        if self.is_crowded:
            self._wanted_sizes[backlog] = _size_to_outlast_the_time(portion)
        else:
            self._wanted_sizes[backlog] = _size_to_fill_the_time(portion, seconds)


def _size_to_fill_the_time(portion: Portion, seconds: float) -> int:
    """Return how many games the controller plays in the time that a batch should take, at the pace of this portion."""
    size = int(_BATCH_SECONDS * portion.played_count / max(seconds, 1e-6))
    return max(1, min(_LARGEST_SIZE, size))


def _size_to_outlast_the_time(portion: Portion) -> int:
    """Return a batch size so large that the batch should run out of time before it runs out of games.

    This is for a run that has more controllers than a job can keep loaded.
    """
    ran_out_of_games = portion.played_count == len(portion.numbers)
    growth = 4 if ran_out_of_games else 2
    return max(_SMALLEST_CROWDED_SIZE, min(_LARGEST_CROWDED_SIZE, growth * portion.played_count))
