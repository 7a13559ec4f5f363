"""A pool on a Dask cluster: the runner's end. Dask does the scheduling, and retries a dead worker's batch."""

import logging
import pkgutil
import re
import threading
import uuid
import warnings
from collections.abc import Iterable
from concurrent.futures import Future, InvalidStateError
from contextlib import ExitStack, suppress
from time import monotonic
from typing import Any

from minesweep_cli import __version__
from minesweep_cli.errors import InputError, RunnerError
from minesweep_cli.referee.settings import Entrant
from minesweep_cli.tournament import station
from minesweep_cli.tournament.batch import Batch, Played
from minesweep_cli.tournament.parcels import Parcel

_CONNECT_SECONDS = 5
_WORKERLESS_SECONDS = 60  # in mid-run, time for a nanny or a job queue to bring new ones


class ClusterPool:
    def __init__(self, address: str, jobs: int, parcels: Iterable[tuple[Entrant, Parcel]]) -> None:
        """`jobs` sizes a local cluster."""
        self._address = address
        self._run = uuid.uuid4().hex
        self._flying: dict[Any, Future[Played]] = {}
        self._closing = threading.Event()
        self._lost: RunnerError | None = None
        with ExitStack() as stack:
            self._client = _connect(address, jobs, stack)
            self.width = 2 * self._check_workers()
            self._parcels = {entrant: self._send(parcel) for entrant, parcel in parcels}
            self._stack = stack.pop_all()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, batch: Batch) -> Future[Played]:
        if self._lost:
            raise self._lost
        future: Future[Played] = Future()
        try:
            task = self._client.submit(
                station.play, self._run, __version__, station.seal(batch), self._parcels[batch.entrant], pure=False
            )
        except Exception as error:
            raise self._failure(error) from None
        self._flying[task] = future
        task.add_done_callback(self._finish)
        return future

    def close(self) -> None:
        self._closing.set()
        with suppress(Exception):  # if this does not get through, an idle station closes by itself
            if not self._lost:
                self._client.cancel(list(self._flying))
                self._client.run(station.release, self._run, on_error="ignore", callback_timeout=_CONNECT_SECONDS)
        self._stack.close()

    def _check_workers(self) -> int:
        """Gives their threads."""
        try:
            self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(
                f"--cluster {self._address}: it has no workers; start some with `dask worker {self._address}`"
            ) from None
        # A function of the standard library, since a worker may not have ours.
        versions = self._client.run(pkgutil.resolve_name, "minesweep_cli:__version__", on_error="return")
        for worker, version in versions.items():
            if version != __version__:
                raise station.wrong_version(worker, version if isinstance(version, str) else None, __version__)
        return sum(self._client.nthreads().values())

    def _send(self, parcel: Parcel) -> Any:
        """As a task, which the scheduler can run again: data scattered to a worker would die with it."""
        return self._client.submit(Parcel, parcel.digest, parcel.packed, key=f"controller-{parcel.digest}")

    def _finish(self, task: Any) -> None:
        if future := self._flying.pop(task, None):
            with suppress(InvalidStateError):
                try:
                    future.set_result(station.unseal(task.result()))
                except BaseException as error:  # a cancelled task's is no Exception
                    future.set_exception(self._failure(error))

    def _failure(self, error: BaseException) -> Exception:
        if isinstance(error, InputError | RunnerError):
            return error
        if self._client.status != "running":
            return self._no_scheduler()
        cause = str(error).partition("\n")[0]
        return RunnerError(
            f"the cluster at {self._address} failed ({type(error).__name__}: {cause}); with --out, --resume goes on"
        )

    def _no_scheduler(self) -> RunnerError:
        return RunnerError(f"the scheduler at {self._address} is gone; with --out, --resume goes on")

    def _watch(self) -> None:
        """Follows the cluster's size. Without this, Dask would wait for ever for a worker."""
        staffed = monotonic()
        while not self._closing.wait(1):
            try:
                threads = sum(self._client.nthreads(callback_timeout=_WORKERLESS_SECONDS).values())
            except Exception:
                self._lost = self._no_scheduler()
                break
            if threads:
                self.width, staffed = 2 * threads, monotonic()
            elif monotonic() - staffed > _WORKERLESS_SECONDS:
                self._lost = RunnerError(f"the cluster at {self._address} lost all its workers")
                break
        for future in list(self._flying.values()) if self._lost else ():
            with suppress(InvalidStateError):
                future.set_exception(self._lost)


def _connect(address: str, jobs: int, stack: ExitStack) -> Any:
    if not re.fullmatch(r"local|(\w+://)?[^\s/]+:\d{1,5}/?", address):
        raise InputError(f"--cluster {address}: is no address; give tcp://HOST:PORT or local")
    try:
        import distributed
    except ImportError:
        raise InputError('--cluster needs Dask; in minesweep\'s checkout, run: pip install ".[cluster]"') from None
    dask: Any = distributed
    stack.enter_context(warnings.catch_warnings())
    warnings.filterwarnings("ignore", module="distributed|dask")
    # What goes wrong reaches us as an exception. A client that lost its scheduler logs even after it is closed.
    logging.getLogger("distributed.client").disabled = True
    logger = logging.getLogger("distributed")
    stack.callback(setattr, logger, "handlers", logger.handlers)
    logger.handlers = [logging.NullHandler()]
    target = address
    if address == "local":
        # Threads are enough: each hands its batches to a referee's process.
        target = stack.enter_context(
            dask.LocalCluster(
                n_workers=jobs,
                threads_per_worker=1,
                processes=False,
                protocol="tcp://",
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                silence_logs=logging.CRITICAL,
            )
        )
    try:
        client = dask.Client(target, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"--cluster {address}: no scheduler answers ({cause}); give tcp://HOST:PORT or local"
        ) from None
    stack.callback(client.close)
    return client
