"""A pool on a Dask cluster: the runner's end. Dask does the scheduling, and retries a dead worker's batch."""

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
from minesweep_cli.runner.options import Options
from minesweep_cli.runner.pools import cluster_node

_CONNECT_SECONDS = 5
_WORKERLESS_SECONDS = 60  # in mid-run, time for a nanny or a job queue to bring new ones


class ClusterPool:
    def __init__(self, options: Options, jobs: int, controllers: Sequence[ControllerSpec]) -> None:
        """`jobs` sizes a local cluster."""
        self._address = address = str(options.cluster)
        self._run = uuid.uuid4().hex
        self._running: dict[Any, Future[Played]] = {}
        self._closing = threading.Event()
        self._lost: RunnerError | None = None
        with ExitStack() as stack:
            self._client = _connect(address, jobs, stack)
            self.width = 2 * self._check_workers()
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
                self._run,
                __version__,
                cluster_node.seal(cluster_node.portable(batch)),
                self._bundles[batch.controller],
                pure=False,
            )
        except Exception as error:
            raise self._failure(error) from None
        self._running[task] = future
        task.add_done_callback(self._finish)
        return future

    def close(self) -> None:
        self._closing.set()
        with suppress(Exception):  # if this does not get through, an idle node closes the run by itself
            if not self._lost:
                self._client.cancel(list(self._running))
                self._client.run(cluster_node.release, self._run, on_error="ignore", callback_timeout=_CONNECT_SECONDS)
        self._stack.close()

    def _check_workers(self) -> int:
        """Refuses a cluster that cannot play. Gives the number of its threads."""
        try:
            self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(
                f"--cluster {self._address}: it has no workers; start some with `dask worker {self._address}`"
            ) from None
        if mismatch := self._other_version():
            raise mismatch
        return sum(self._client.nthreads().values())

    def _other_version(self) -> InputError | None:
        # A function of the standard library, since a worker may not have ours.
        versions = self._client.run(pkgutil.resolve_name, "minesweep_cli:__version__", on_error="return")
        for worker, version in versions.items():
            if version != __version__:
                return cluster_node.wrong_version(worker, version if isinstance(version, str) else None, __version__)
        return None

    def _send(self, bundle: ControllerBundle) -> Any:
        """As a task, which the scheduler can run again: data scattered to a worker would die with it."""
        return self._client.submit(ControllerBundle, bundle.digest, bundle.packed, key=f"controller-{bundle.digest}")

    def _finish(self, task: Any) -> None:
        if future := self._running.pop(task, None):
            with suppress(InvalidStateError):
                try:
                    future.set_result(cluster_node.unseal(task.result()))
                except BaseException as error:  # a cancelled task raises no ordinary Exception
                    future.set_exception(self._failure(error))

    def _failure(self, error: BaseException) -> Exception:
        if isinstance(error, InputError | RunnerError):
            return error
        if self._client.status != "running":
            return self._no_scheduler()
        with suppress(Exception):  # a worker that joined in mid-run may not even be able to read our task
            if mismatch := self._other_version():
                return mismatch
        cause = str(error).partition("\n")[0]
        return RunnerError(
            f"the cluster at {self._address} failed ({type(error).__name__}: {cause}); with --out, --resume goes on"
        )

    def _no_scheduler(self) -> RunnerError:
        return RunnerError(f"the scheduler at {self._address} is gone; with --out, --resume goes on")

    def _watch(self) -> None:
        """Follows the cluster's size. Without this, Dask would wait for ever for a worker."""
        last_had_workers = monotonic()
        while not self._closing.wait(1):
            try:
                threads = sum(self._client.nthreads(callback_timeout=_WORKERLESS_SECONDS).values())
            except Exception:
                self._lost = self._no_scheduler()
                break
            if threads:
                self.width, last_had_workers = 2 * threads, monotonic()
            elif monotonic() - last_had_workers > _WORKERLESS_SECONDS:
                self._lost = RunnerError(f"the cluster at {self._address} lost all its workers")
                break
        for future in list(self._running.values()) if self._lost else ():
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
