"""`--cluster local`: a Dask cluster inside this process. It opens no port, so no other process can join it."""

import logging
from typing import Any

import distributed

_dask: Any = distributed  # Dask's own annotations are too incomplete for a strict check.


class _WithoutHttp:
    """Dask's scheduler and workers each start a web server, and no setting turns that off."""

    def start_http_server(self, *arguments: Any, **named: Any) -> None:
        self.http_server = None


class _Scheduler(_WithoutHttp, _dask.Scheduler):  # type: ignore[misc]
    pass


class _Worker(_WithoutHttp, _dask.Worker):  # type: ignore[misc]
    pass


def local_cluster(jobs: int) -> Any:
    """Return a cluster whose workers are threads. Those are enough, as each hands its batches to a job."""
    return _dask.SpecCluster(
        scheduler={"cls": _Scheduler, "options": {"protocol": "inproc://", "dashboard": False}},
        workers={number: {"cls": _Worker, "options": {"nthreads": 1}} for number in range(jobs)},
        silence_logs=logging.CRITICAL,
    )
