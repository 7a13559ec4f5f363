"""Runs on each worker of a Dask cluster, where it unpacks the controllers and has their batches of games played.

As on a single machine, the games are played by jobs, which are processes of their own.
"""

import pickle
import shutil
import tempfile
import threading
from concurrent.futures import Future
from pathlib import Path
from platform import node
from time import monotonic
from typing import Any, NamedTuple, cast

from minesweep_cli import __version__
from minesweep_cli.controllers.bundle import ControllerBundle
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.runner.job import Batch, Played
from minesweep_cli.runner.pools.local import JobProcess, close_jobs
from minesweep_cli.worker import sandbox

_IDLE_SECONDS = 5.0  # A run's jobs are closed after this long without a batch, since its runner may have been killed.


class PortableBatch(NamedTuple):
    """Holds a batch without any Path object, which a worker on another platform could not unpickle."""

    without_controller: Batch
    controller_fields: dict[str, Any]  # These are the ControllerSpec's fields, with only a file name as the `path`.
    original_folder: str  # The controller's main file lies in this folder on the user's machine.

    def batch_in(self, folder: Path) -> Batch:
        """Return the whole batch, for a controller whose files have been unpacked into this folder."""
        fields = self.controller_fields | {"path": folder / self.controller_fields["path"]}
        return self.without_controller._replace(controller=ControllerSpec(**fields))


def portable(batch: Batch) -> PortableBatch:
    """Return the batch in a form that a worker on any platform can unpickle."""
    path = batch.controller.path
    return PortableBatch(
        without_controller=batch._replace(controller=cast(ControllerSpec, None)),
        controller_fields=batch.controller._asdict() | {"path": path.name},
        original_folder=str(path.parent),
    )


def seal(value: object) -> bytes:
    """Return the value as pickled bytes. Dask leaves bytes alone, but would take a tuple apart to look for tasks."""
    return pickle.dumps(value)


def unseal(data: bytes) -> Any:
    """Return the value that `seal` turned into these bytes."""
    return pickle.loads(data)


class _RunOnNode:
    """Keeps one run's jobs and unpacked controllers on this worker, from one Dask task to the next.

    A thread must hold `_lock` while it uses one of these objects.
    """

    def __init__(self, run_id: str) -> None:
        from distributed import get_worker

        # Dask clears this folder away when its worker ends, or, after a kill, when the next worker starts.
        self._folder = Path(tempfile.mkdtemp(prefix="minesweep-controllers-", dir=get_worker().local_directory))
        self._jobs: list[JobProcess] = []
        self._idle_jobs: list[JobProcess] = []
        self._last_used = monotonic()
        self._closed = threading.Event()
        threading.Thread(target=self._release_when_idle, args=(run_id,), daemon=True).start()

    def unpacked(self, bundle: ControllerBundle) -> Path:
        """Return the folder with the controller's files, and unpack the files there if this is their first use."""
        folder = self._folder / bundle.digest
        if not folder.exists():
            bundle.unpack(folder)
        return folder

    def take_job(self) -> JobProcess:
        """Return an idle job, or a new job if all are busy. The caller must hand it to `put_back` afterwards."""
        if self._idle_jobs:
            return self._idle_jobs.pop()
        job = JobProcess()
        self._jobs.append(job)
        return job

    def put_back(self, job: JobProcess) -> None:
        """Note that the job has finished its batch, and is free for another."""
        self._idle_jobs.append(job)
        self._last_used = monotonic()

    def close(self) -> None:
        """End the run's jobs and delete its controllers' files. This is the only method that needs no lock."""
        self._closed.set()
        close_jobs(self._jobs)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _release_when_idle(self, run_id: str) -> None:
        while not self._closed.wait(1):
            with _lock:
                all_are_idle = len(self._idle_jobs) == len(self._jobs)
                if all_are_idle and monotonic() - self._last_used > _IDLE_SECONDS:
                    release(run_id)


_runs: dict[str, _RunOnNode] = {}
_lock = threading.RLock()


def play(run_id: str, version: str, sealed: bytes, bundle: ControllerBundle) -> bytes:
    """Play one batch as a Dask task. `sealed` is a pickled PortableBatch, and the result is a pickled Played.

    `version` is the version of minesweep that sent the batch, and `bundle` holds the controller's files.
    """
    if version != __version__:  # A worker that joined in mid-run has not been checked yet.
        raise wrong_version(node(), __version__, version)
    sent: PortableBatch = unseal(sealed)
    if sent.without_controller.settings.isolation == "sandbox" and (obstacle := sandbox.unavailable()):
        raise InputError(f"worker {node()} has no sandbox, as {obstacle}; for trusted code, use --isolation process")
    with _lock:
        if run_id not in _runs:
            _runs[run_id] = _RunOnNode(run_id)
        run = _runs[run_id]
        folder = run.unpacked(bundle)
        job = run.take_job()
    try:
        played = _play_to_the_end(job, sent.batch_in(folder))
    finally:
        with _lock:
            run.put_back(job)
    return seal(_with_original_paths(played, str(folder), sent.original_folder))


def release(run_id: str) -> None:
    """End the jobs that this worker keeps for the run, and delete the run's files."""
    with _lock:
        run = _runs.pop(run_id, None)
    if run:
        run.close()


def wrong_version(worker: str, found: str | None, wanted: str) -> InputError:
    """Return the error for a worker with another version of minesweep. `found` is None if it has none at all."""
    has = f"minesweep {found}" if found else "no minesweep"
    return InputError(f"--cluster: worker {worker} has {has}, and this is {wanted}; install the same on every worker")


def _play_to_the_end(job: JobProcess, batch: Batch) -> Played:
    """Play the batch, and join the parts in which the job sends its games, since a Dask task has only one result."""
    future: Future[Played] = Future()
    job.play(batch, future)
    played = future.result()
    earlier_records: list[GameRecord] = []
    while played.rest:
        earlier_records += played.records
        played = played.rest.result()
    return played._replace(records=earlier_records + played.records)


def _with_original_paths(played: Played, folder: str, original_folder: str) -> Played:
    """Return the result with the worker's temporary folder replaced by the user's own folder in every error text.

    A traceback then names the user's own files, and is the same whichever worker played the game.
    """
    records = []
    for record in played.records:
        if record.detail:
            record = record._replace(detail=record.detail.replace(folder, original_folder))
        records.append(record)
    failure = played.load_failure
    if failure:
        failure = failure._replace(
            detail=failure.detail.replace(folder, original_folder),
            reason=failure.reason.replace(folder, original_folder),
        )
    return played._replace(records=records, load_failure=failure)
