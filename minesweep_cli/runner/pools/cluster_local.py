"""Starts a Dask cluster inside this process, for `--cluster local`. It opens no port, so nothing else can join it."""

import logging
from typing import Any

import distributed

_dask: Any = distributed  # Dask's own annotations are too incomplete for a strict check.


class _WithoutHttp:
    """Keeps a Dask scheduler or worker from starting its web server, which no setting of Dask turns off."""

    def start_http_server(self, *arguments: Any, **named: Any) -> None:
        self.http_server = None


class _Scheduler(_WithoutHttp, _dask.Scheduler):  # type: ignore[misc]
    pass


class _Worker(_WithoutHttp, _dask.Worker):  # type: ignore[misc]
    pass


def local_cluster(jobs: int) -> Any:
    """Return a cluster of `jobs` Dask workers.

    The workers are only threads. That is enough, because each worker hands its games to a separate process.
    """
    return _dask.SpecCluster(
        scheduler={"cls": _Scheduler, "options": {"protocol": "inproc://", "dashboard": False}},
        workers={number: {"cls": _Worker, "options": {"nthreads": 1}} for number in range(jobs)},
        silence_logs=logging.CRITICAL,
    )
