"""Runs one command of a build, confined like a controller, and holds it to the limits of a build."""

from contextlib import closing
from pathlib import Path
from time import monotonic

from minesweep_cli.controllers.building import Failure, Program
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.outcome import Fault
from minesweep_cli.referee import processes, readable
from minesweep_cli.referee.confinement import MAX_WRITTEN_BYTES, WriteLimit, space_used
from minesweep_cli.referee.launching import order_for, start_worker
from minesweep_cli.referee.settings import Settings

_OUTPUT_CAP = 4 * 1024**2  # The first error may come after a great many warnings.
_MAX_PROCESSES = 200
_SECONDS_BETWEEN_COUNTS = 0.1


def run_compiler(
    controller: ControllerSpec, settings: Settings, compiler: Program, folder: Path, seconds: float | None
) -> Failure | None:
    """Run a compiler on the copy of the sources in `folder`, and return how it failed, or None if it succeeded.

    A compiler is confined like a controller, except that it may start processes. It gets none of the rights that the
    user gave to controllers, and at least the default amount of memory. Raise Fault if it passes a limit.
    """
    settings = settings._replace(
        memory=max(settings.memory, Settings().memory),
        env=(),
        allow_read=(),
        allow_network=False,
        output_cap=_OUTPUT_CAP,
    )
    compiler = compiler._replace(readable=[*compiler.readable, *readable.COMPILERS_READ])
    order = order_for(controller, settings, compiler, folder)
    order["is_build"] = True
    order["home"] = str(folder)
    order["files"] = ()
    limits = _Limits(folder, settings.memory) if settings.isolation == "sandbox" else None
    time_limit = seconds or settings.load_timeout
    with closing(start_worker(settings, order, compiler, folder, scratch=None)) as worker:
        worker.clock.allow(time_limit)
        try:
            status = worker.run_to_end(limits.passed_by if limits else None)
        except Fault as fault:
            if fault.outcome != "timeout":
                raise
            raise Fault("crash", f"did not compile within {time_limit:g} s (--load-timeout)") from None
        if limits and limits.written.is_passed_now():
            raise _wrote_too_much()
        return Failure(processes.describe_exit(status), worker.take_output()) if status else None


class _Limits:
    """Holds the limits that all the processes of a confined build share."""

    def __init__(self, folder: Path, memory: int) -> None:
        self.written = WriteLimit(folder, space_used(folder))
        self._memory = memory
        self._next_count = 0.0

    def passed_by(self, group: int) -> Fault | None:
        """Return the fault for a limit that the process group with this id has passed, or None."""
        if monotonic() >= self._next_count:
            members = processes.members_of(group)
            self._next_count = monotonic() + _SECONDS_BETWEEN_COUNTS
            if len(members) > _MAX_PROCESSES:
                return Fault("crash", f"its build started over {_MAX_PROCESSES} processes; run fewer at once")
            if sum(map(processes.resident_bytes, members)) > self._memory:
                return Fault("crash", f"its build used over {self._memory >> 20:,} MiB; use less, or raise --memory")
        return _wrote_too_much() if self.written.is_passed() else None


def _wrote_too_much() -> Fault:
    return Fault("crash", f"its build wrote over {MAX_WRITTEN_BYTES >> 20} MiB; write less")
