"""A job sets up its games in groups, which are limited by time."""

import time
from types import SimpleNamespace

from minesweep_cli.runner.job import Job


def test_slow_boards_are_set_up_and_recorded_in_groups_of_one():
    events = []

    def slow_matches():
        for number in range(2):
            time.sleep(0.002)
            events.append(f"set up {number}")
            yield SimpleNamespace(record=lambda number=number: events.append(f"record {number}"))

    job = Job()
    for match in job._in_groups(slow_matches()):
        job.finished.add(match)
    assert events == ["set up 0", "record 0", "set up 1", "record 1"]
