"""A pool on a Dask cluster: what runs on each node. It unpacks controllers, and hands their batches to jobs."""

import pickle
import shutil
import tempfile
import threading
from concurrent.futures import Future
from pathlib import Path
from platform import node
from time import monotonic
from typing import Any, cast

from minesweep_cli import __version__
from minesweep_cli.controllers.bundle import ControllerBundle
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.runner.job import Batch, Played
from minesweep_cli.runner.pools.local import JobProcess, close_jobs
from minesweep_cli.worker import sandbox

_IDLE_SECONDS = 5.0  # then a run's jobs are closed: its runner may have been killed

# Dask would take our tuples and lists apart, looking for tasks in them. Bytes pass untouched.
seal = pickle.dumps


def portable(batch: Batch) -> tuple[object, ...]:
    """Without its controller's Path, which a node on another platform could not unpickle."""
    path, no_controller = batch.controller.path, cast(ControllerSpec, None)
    return batch._replace(controller=no_controller), batch.controller._asdict() | {"path": path.name}, str(path.parent)


def unseal(data: bytes) -> Any:
    return pickle.loads(data)


class _RunOnNode:
    """One run's processes and files on this node. They last from task to task."""

    def __init__(self, run: str) -> None:
        from distributed import get_worker

        # Dask clears this folder away when its worker ends, or, after a kill, when the next one starts.
        self.folder = Path(tempfile.mkdtemp(prefix="minesweep-controllers-", dir=get_worker().local_directory))
        self.jobs: list[JobProcess] = []
        self.idle: list[JobProcess] = []
        self.used = monotonic()
        self.closed = threading.Event()
        threading.Thread(target=self._expire, args=(run,), daemon=True).start()

    def _expire(self, run: str) -> None:
        while not self.closed.wait(1):
            with _lock:
                if len(self.idle) == len(self.jobs) and monotonic() - self.used > _IDLE_SECONDS:
                    release(run)


_runs: dict[str, _RunOnNode] = {}
_lock = threading.RLock()


def play(run: str, version: str, sealed: bytes, bundle: ControllerBundle) -> bytes:
    if version != __version__:  # a worker that joined in mid-run
        raise wrong_version(node(), __version__, version)
    batch: Batch
    batch, fields, folder = unseal(sealed)
    if batch.settings.isolation == "sandbox" and (obstacle := sandbox.unavailable()):
        raise InputError(f"worker {node()} has no sandbox, as {obstacle}; for trusted code, use --isolation process")
    with _lock:
        here = _runs[run] = _runs.get(run) or _RunOnNode(run)
        here.used = monotonic()
        home = here.folder / bundle.digest
        if not home.exists():
            bundle.unpack(home)
        if not here.idle:
            here.jobs.append(JobProcess())
            here.idle.append(here.jobs[-1])
        job = here.idle.pop()
    try:
        controller = ControllerSpec(**fields | {"path": home / fields["path"]})
        played = _play_whole(job, batch._replace(controller=controller))
    finally:
        with _lock:
            here.idle.append(job)
            here.used = monotonic()
    return seal(_with_paths(played, str(home), folder))


def release(run: str) -> None:
    with _lock:
        here = _runs.pop(run, None)
    if here:
        here.closed.set()
        close_jobs(here.jobs)
        shutil.rmtree(here.folder, ignore_errors=True)


def wrong_version(worker: str, found: str | None, wanted: str) -> InputError:
    has = f"minesweep {found}" if found else "no minesweep"
    return InputError(f"--cluster: worker {worker} has {has}, and this is {wanted}; install the same on every worker")


def _play_whole(job: JobProcess, batch: Batch) -> Played:
    future: Future[Played] = Future()
    job.play(batch, future)
    played, records = future.result(), []
    while played.rest:
        records += played.records
        played = played.rest.result()
    return played._replace(records=records + played.records)


def _with_paths(played: Played, here: str, there: str) -> Played:
    """Tracebacks name the user's own files, and read the same from every worker."""
    records = [
        game._replace(detail=game.detail.replace(here, there)) if game.detail else game for game in played.records
    ]
    failure = played.load_failure
    if failure:
        failure = failure._replace(
            detail=failure.detail.replace(here, there), reason=failure.reason.replace(here, there)
        )
    return played._replace(records=records, load_failure=failure)
