"""A Python controller in the runner's own process, for debuggers, profilers and coverage."""

import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, chdir, redirect_stdout
from time import perf_counter
from types import FrameType, ModuleType

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.packing import MAX_SMALL_TURN, LargeTurn
from minesweep_cli.game.record import Fault
from minesweep_cli.referee.machine import TICK, StolenTime
from minesweep_cli.referee.settings import Clock
from minesweep_cli.worker.loading import LoadedController, flush_files, keeping_generators, large_turn_for


class _Late(BaseException):
    """Raised inside a controller, past its `except Exception`."""


class _DebuggerClock(Clock):
    meter: StolenTime | None = None  # only while a timer makes us look

    def catch_up(self) -> None:
        if meter := self.meter:
            self.meter = None  # the timer's signal may come in here
            before = meter.total
            self.stolen += meter.total_at(perf_counter()) - before
            self.meter = meter

    @property
    def enforced(self) -> bool:  # type: ignore[override]
        return sys.modules.keys().isdisjoint(("bdb", "pydevd"))  # time at a breakpoint is the author's


class InlineConnection:
    def __init__(self, controller: ControllerSpec) -> None:
        self._clock = _DebuggerClock()
        self.clock: Clock = self._clock
        self._controller = controller
        self._modules: dict[str, ModuleType] = {}
        self._undo = ExitStack()
        self._stdout = open(2, "w", 1, "utf-8", "backslashreplace", closefd=False)  # noqa: SIM115
        self.resume()

    def load(self) -> None:
        try:
            self._loaded = LoadedController(
                self._controller.interface,
                str(self._controller.path),
                dict(self._controller.parameters),
                (KeyboardInterrupt, _Late),
            )
        except _Late:
            raise Fault("timeout", "") from None

    def new_game(self, rows: int, cols: int, mines: int, start: int | None, seed: int) -> None:
        self._rows, self._cols = rows, cols
        try:
            self._loaded.new_game(rows, cols, mines, start, seed)
        except _Late:
            raise Fault("timeout", "") from None

    def prepare(self, changes: list[int]) -> None:
        self._changes = changes
        self._large_turn: LargeTurn | None = None
        if len(changes) > MAX_SMALL_TURN:
            self._large_turn = large_turn_for(self._controller.interface, changes, self._rows, self._cols)

    def answer(self) -> Sequence[int]:
        try:
            if self._large_turn:
                return self._loaded.answer_large(self._large_turn)
            return self._loaded.answer(self._changes)
        except _Late:
            raise Fault("timeout", "") from None
        except Fault as fault:
            if fault.exception == "BdbQuit":  # `quit` at the debugger's prompt
                raise KeyboardInterrupt from None
            raise

    def take_output(self) -> str:
        return ""  # it went straight to standard error, where a debugger's prompt must be seen

    def was_killed_in_its_pause(self) -> bool:
        return False

    def resume(self) -> None:
        """Make this process look like a worker: the controller's folder and modules, and its prints off the report."""
        undo, folder = self._undo, self._controller.path.parent
        undo.enter_context(chdir(folder))
        undo.enter_context(keeping_generators())
        sys.path.insert(0, str(folder))
        undo.callback(sys.path.remove, str(folder))
        undo.callback(setattr, sys, "dont_write_bytecode", sys.dont_write_bytecode)
        sys.dont_write_bytecode = True
        undo.callback(setattr, sys, "argv", sys.argv)
        sys.argv = [str(self._controller.path)]
        undo.callback(self._put_modules_away, set(sys.modules))
        sys.modules.update(self._modules)

        sys.stdout.flush()
        report = os.dup(1)
        undo.callback(os.close, report)
        undo.callback(os.dup2, report, 1)
        undo.callback(sys.stdout.flush)
        os.dup2(2, 1)
        undo.enter_context(redirect_stdout(self._stdout))

        if threading.current_thread() is not threading.main_thread():
            return
        if sys.platform == "win32":
            self._watch_from_a_thread()
        else:
            undo.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, self._tick))
            self._clock.meter = StolenTime(os.getpid())
            signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
            undo.callback(signal.setitimer, signal.ITIMER_REAL, 0)

    def pause(self) -> None:
        self._undo.close()

    def close(self) -> None:
        self.pause()
        # The controller is about to become garbage, and the collector may close its files without flushing them.
        flush_files()

    def _put_modules_away(self, before: set[str]) -> None:
        """Two controllers may each have a helper of one name."""
        folder = str(self._controller.path.parent)
        for name in sys.modules.keys() - before:
            attributes = getattr(sys.modules.get(name), "__dict__", {})
            place = attributes.get("__file__") or next(iter(attributes.get("__path__", [])), "")
            top = os.path.join(folder, name.partition(".")[0])
            if place == top or place.startswith((top + ".", top + os.sep)):
                self._modules[name] = sys.modules.pop(name)

    def _watch_from_a_thread(self) -> None:
        """Windows has no timer signal. Only Ctrl-C's own wakes a sleeping controller there, so a thread sends that."""
        done, sent = threading.Event(), threading.Event()

        def watch() -> None:
            while not done.wait(TICK):
                if perf_counter() > self.clock.deadline and self.clock.enforced and not sent.is_set():
                    sent.set()
                    signal.raise_signal(signal.SIGINT)

        def interrupted(signal_number: int, frame: FrameType | None) -> None:
            if not sent.is_set():
                raise KeyboardInterrupt
            sent.clear()
            if perf_counter() > self.clock.deadline and _inside_the_controller(frame):
                raise _Late

        self._undo.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, interrupted))
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        self._undo.callback(watcher.join)
        self._undo.callback(done.set)

    def _tick(self, signal_number: int, frame: FrameType | None) -> None:
        clock, now = self._clock, perf_counter()
        clock.catch_up()
        if clock.meter and now - clock.stolen > clock.deadline and clock.enforced and _inside_the_controller(frame):
            raise _Late


def _inside_the_controller(frame: FrameType | None) -> bool:
    while frame and not isinstance(frame.f_locals.get("self"), LoadedController):
        frame = frame.f_back
    return frame is not None
