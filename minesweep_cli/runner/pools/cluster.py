"""Sends batches of games to a Dask cluster. `cluster_node.py` has the code that plays them there.

Dask chooses the machine for each batch, and plays the batch again if that machine dies. In this module, "scheduler" and
"worker" mean Dask's scheduler and Dask's workers.
"""

import logging
import pkgutil
import re
import threading
import uuid
import warnings
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import ExitStack, suppress
from time import monotonic
from typing import Any

from minesweep_cli import __version__
from minesweep_cli.controllers.bundle import ControllerBundle, pack
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError, RunnerError
from minesweep_cli.runner.job import Batch, Played
from minesweep_cli.runner.pools import BATCHES_PER_JOB, cluster_node

_CONNECT_SECONDS = 5
_WORKERLESS_SECONDS = 60  # A run that has lost all its workers waits this long for the cluster to bring new ones.


class ClusterPool:
    """Plays each batch of games as a task on a Dask cluster."""

    def __init__(self, address: str, jobs: int, controllers: Sequence[ControllerSpec]) -> None:
        """Connect to the cluster, and send it the controllers' files.

        If the address is `local`, first start a cluster with `jobs` workers inside this process.
        """
        self._address = address
        self._run_id = uuid.uuid4().hex
        self._running: dict[Any, Future[Played]] = {}  # This maps each unfinished Dask task to our future for it.
        self._closing = threading.Event()
        self._lost: RunnerError | None = None  # Once the cluster is lost, this error says how.
        with ExitStack() as stack:
            self._client = _connect(address, jobs, stack)
            self._check_workers()
            self.width = BATCHES_PER_JOB * sum(self._client.nthreads().values())
            self._bundles = {controller: self._send(pack(controller)) for controller in controllers}
            self._stack = stack.pop_all()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, batch: Batch) -> Future[Played]:
        if self._lost:
            raise self._lost
        future: Future[Played] = Future()
        try:
            task = self._client.submit(
                cluster_node.play,
                self._run_id,
                __version__,
                cluster_node.seal(cluster_node.portable(batch)),
                self._bundles[batch.controller],
                pure=False,
            )
        except Exception as error:
            raise self._explained(error) from None
        self._running[task] = future
        task.add_done_callback(self._pass_on_result)
        return future

    def close(self) -> None:
        self._closing.set()
        with suppress(Exception):  # If this does not get through, each worker cleans up once it has been idle a while.
            if not self._lost:
                self._client.cancel(list(self._running))
                self._client.run(
                    cluster_node.release, self._run_id, on_error="ignore", callback_timeout=_CONNECT_SECONDS
                )
        self._stack.close()

    def _check_workers(self) -> None:
        """Raise InputError if the cluster has no workers, or if a worker lacks this version of minesweep."""
        try:
            self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(
                f"--cluster {self._address}: it has no workers; start some with `dask worker {self._address}`"
            ) from None
        if mismatch := self._version_mismatch():
            raise mismatch

    def _version_mismatch(self) -> InputError | None:
        """Return an error that names a worker without this version of minesweep, or None if all workers have it."""
        # The workers run a function of the standard library, since they may not be able to import ours.
        versions = self._client.run(pkgutil.resolve_name, "minesweep_cli:__version__", on_error="return")
        for worker, version in versions.items():
            if version != __version__:
                found = version if isinstance(version, str) else None  # A failed import gives an exception.
                return cluster_node.wrong_version(worker, found, __version__)
        return None

    def _send(self, bundle: ControllerBundle) -> Any:
        """Send a controller's files to the cluster, and return a Dask task whose result is those files.

        A task is used rather than Dask's `scatter`, because the scheduler can run a task again if a worker dies.
        Scattered data would be lost with the worker that held it.
        """
        return self._client.submit(ControllerBundle, bundle.digest, bundle.packed, key=f"controller-{bundle.digest}")

    def _pass_on_result(self, task: Any) -> None:
        """Put the result or the error of a finished Dask task into the future of its batch."""
        if future := self._running.pop(task, None):
            with suppress(InvalidStateError):
                try:
                    future.set_result(cluster_node.unseal(task.result()))
                except BaseException as error:  # A cancelled task raises no ordinary Exception.
                    future.set_exception(self._explained(error))

    def _explained(self, error: BaseException) -> Exception:
        """Return the error to show to the user in place of one that Dask or a task has raised."""
        if isinstance(error, InputError | RunnerError):
            return error
        if self._client.status != "running":
            return self._no_scheduler()
        with suppress(Exception):  # A worker that joined in mid-run may not even be able to read our task.
            if mismatch := self._version_mismatch():
                return mismatch
        cause = str(error).partition("\n")[0]
        return RunnerError(
            f"the cluster at {self._address} failed ({type(error).__name__}: {cause}); "
            "a run with --out can go on with --resume"
        )

    def _no_scheduler(self) -> RunnerError:
        return RunnerError(f"the scheduler at {self._address} is gone; a run with --out can go on with --resume")

    def _watch(self) -> None:
        """Keep `width` in step with the cluster's size, and fail every unfinished batch if the cluster is lost.

        Left to itself, Dask would wait for ever for a new worker.
        """
        last_had_workers = monotonic()
        while not self._closing.wait(1):
            try:
                threads = sum(self._client.nthreads(callback_timeout=_WORKERLESS_SECONDS).values())
            except Exception:
                self._give_up(self._no_scheduler())
                return
            if threads:
                self.width = BATCHES_PER_JOB * threads
                last_had_workers = monotonic()
            elif monotonic() - last_had_workers > _WORKERLESS_SECONDS:
                self._give_up(RunnerError(f"the cluster at {self._address} lost all its workers"))
                return

    def _give_up(self, error: RunnerError) -> None:
        """Make every unfinished batch, and every batch that is submitted later, fail with this error."""
        self._lost = error
        for future in list(self._running.values()):
            with suppress(InvalidStateError):
                future.set_exception(error)


def _connect(address: str, jobs: int, stack: ExitStack) -> Any:
    """Return a Dask client for the cluster at this address. Closing the stack disconnects the client."""
    if not re.fullmatch(r"local|(\w+://)?[^\s/]+:\d{1,5}/?", address):
        raise InputError(f"--cluster {address}: is no address; give tcp://HOST:PORT or local")
    try:
        import distributed
    except ImportError:
        raise InputError('--cluster needs Dask; in minesweep\'s checkout, run: pip install ".[cluster]"') from None
    dask: Any = distributed
    _silence_dask(stack)
    target = address
    if address == "local":
        from minesweep_cli.runner.pools.cluster_local import local_cluster

        target = stack.enter_context(local_cluster(jobs))
    try:
        client = dask.Client(target, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"--cluster {address}: no scheduler answers ({cause}); give tcp://HOST:PORT or local"
        ) from None
    stack.callback(client.close)
    return client


def _silence_dask(stack: ExitStack) -> None:
    """Hide Dask's warnings and logs until the stack is closed. Whatever goes wrong reaches us as an exception."""
    stack.enter_context(warnings.catch_warnings())
    warnings.filterwarnings("ignore", module="distributed|dask")
    # This logger stays off for good, because a client that has lost its scheduler logs even after it is closed.
    logging.getLogger("distributed.client").disabled = True
    logger = logging.getLogger("distributed")
    stack.callback(setattr, logger, "handlers", logger.handlers)
    logger.handlers = [logging.NullHandler()]
