"""Plays a Python controller inside the runner's own process, so that debuggers, profilers and coverage can see it."""

import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, chdir, redirect_stdout
from time import perf_counter
from types import FrameType, ModuleType

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.game.layout import Briefing
from minesweep_cli.game.outcome import Fault
from minesweep_cli.game.packing import MAX_SMALL_TURN, LargeTurn
from minesweep_cli.game.rules import Game
from minesweep_cli.referee.machine import TICK, StolenTime
from minesweep_cli.referee.settings import Clock
from minesweep_cli.referee.stopwatch import Stopwatch
from minesweep_cli.worker.loading import LoadedController, flush_files, large_turn_for
from minesweep_cli.worker.seeding import keeping_generators


class _Late(BaseException):
    """Raised inside a controller whose time is up.

    It derives from BaseException, so that an `except Exception` in the controller cannot catch it.
    """


class _DebuggerClock(Clock):
    """Times a controller in this process, but sets no limits once a debugger has been imported."""

    meter: StolenTime | None = None  # A meter must be read regularly, so there is one only if a timer can be set.

    def catch_up(self) -> None:
        meter = self.meter
        if meter is None:
            return
        self.meter = None  # The timer's signal may arrive during this call, and must not read the meter again.
        before = meter.total
        self.stolen += meter.total_at(perf_counter()) - before
        self.meter = meter

    @property
    def enforced(self) -> bool:  # type: ignore[override]
        """Tell whether the time limits apply. With a debugger they do not, as the author may wait at a breakpoint."""
        return sys.modules.keys().isdisjoint(("bdb", "pydevd"))


class InlineConnection:
    """Connects the referee to a controller in the same process. `connection.Connection` describes the methods."""

    def __init__(self, controller: ControllerSpec) -> None:
        self._clock = _DebuggerClock()
        self.clock: Clock = self._clock
        self._controller = controller
        self._own_modules: dict[str, ModuleType] = {}  # The controller's modules wait here while it is paused.
        self._undo = ExitStack()  # Closing this stack undoes all that `resume` did to the process.
        # The controller's `sys.stdout` is a file of its own on standard error, so it may close that without harm.
        self._stdout = open(  # noqa: SIM115
            2, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False
        )
        self.resume()

    def load(self) -> None:
        controller = self._controller
        try:
            self._loaded = LoadedController(
                controller.interface.name,
                str(controller.path),
                dict(controller.parameters),
                not_crashes=(KeyboardInterrupt, _Late),
            )
        except _Late:
            raise Fault("timeout") from None

    def new_game(self, briefing: Briefing, seed: int) -> None:
        self._rows, self._cols = briefing.rows, briefing.cols
        try:
            self._loaded.new_game(briefing, seed)
        except _Late:
            raise Fault("timeout") from None

    def take_ordinary_turns(self, game: Game, stopwatch: Stopwatch) -> None:
        pass

    def prepare(self, changes: list[int]) -> None:
        self._changes = changes
        self._large_turn: LargeTurn | None = None
        if len(changes) > MAX_SMALL_TURN:
            self._large_turn = large_turn_for(self._controller.interface.name, changes, self._rows, self._cols)

    def answer(self) -> Sequence[int]:
        try:
            if self._large_turn:
                return self._loaded.answer_large(self._large_turn)
            return self._loaded.answer(self._changes)
        except _Late:
            raise Fault("timeout") from None
        except Fault as fault:
            if fault.exception == "BdbQuit":  # The user typed `quit` at the debugger's prompt.
                raise KeyboardInterrupt from None
            raise

    def take_output(self) -> str:
        """Return an empty string. The output went straight to standard error, so that a debugger's prompt is seen."""
        return ""

    def was_killed_in_its_pause(self) -> bool:
        return False

    def resume(self) -> None:
        """Make this process look like a worker to the controller, until `pause` is called."""
        self._undo.enter_context(chdir(self._controller.path.parent))
        self._undo.enter_context(keeping_generators())
        self._set_up_imports()
        self._send_output_to_stderr()
        # Only the main thread can handle signals, so in any other thread a late controller is not interrupted.
        if threading.current_thread() is threading.main_thread():
            self._watch_the_deadline()

    def pause(self) -> None:
        self._undo.close()

    def close(self) -> None:
        self.pause()
        # The controller is about to become garbage, and the collector may close its files without flushing them.
        flush_files()

    def _set_up_imports(self) -> None:
        """Set `sys.path` and `sys.argv` as if the controller's main file were run as a script.

        Also restore to `sys.modules` the controller's own modules, which were removed when it was last paused.
        """
        undo = self._undo
        folder = str(self._controller.path.parent)
        sys.path.insert(0, folder)
        undo.callback(sys.path.remove, folder)
        undo.callback(setattr, sys, "dont_write_bytecode", sys.dont_write_bytecode)
        sys.dont_write_bytecode = True
        undo.callback(setattr, sys, "argv", sys.argv)
        sys.argv = [str(self._controller.path)]
        undo.callback(self._put_own_modules_away, set(sys.modules))
        sys.modules.update(self._own_modules)

    def _put_own_modules_away(self, imported_before: set[str]) -> None:
        """Take the controller's own modules out of `sys.modules`, and keep them until it resumes.

        Another controller may have modules with the same names.
        """
        folder = str(self._controller.path.parent)
        for name in sys.modules.keys() - imported_before:
            attributes = getattr(sys.modules.get(name), "__dict__", {})
            # A namespace package has no file, but only a list of folders.
            location = attributes.get("__file__") or next(iter(attributes.get("__path__", [])), "")
            top_level = os.path.join(folder, name.partition(".")[0])
            if location == top_level or location.startswith((top_level + ".", top_level + os.sep)):
                self._own_modules[name] = sys.modules.pop(name)

    def _send_output_to_stderr(self) -> None:
        """Keep what the controller prints, even from C code, out of standard output, where the report goes."""
        undo = self._undo
        sys.stdout.flush()
        real_stdout = os.dup(1)
        undo.callback(os.close, real_stdout)
        undo.callback(os.dup2, real_stdout, 1)
        undo.callback(sys.stdout.flush)
        os.dup2(2, 1)
        undo.enter_context(redirect_stdout(self._stdout))

    def _watch_the_deadline(self) -> None:
        """Have a timer's signal check the deadline regularly, and interrupt the controller if it is late."""
        if sys.platform == "win32":
            self._watch_from_a_thread()
            return
        clock = self._clock

        def on_tick(signal_number: int, frame: FrameType | None) -> None:
            now = perf_counter()
            clock.catch_up()
            if clock.meter is None:  # The signal arrived while `stolen` was being updated, so it is not known yet.
                return
            if now - clock.stolen > clock.deadline and clock.enforced and _is_inside_the_controller(frame):
                raise _Late

        previous_handler = signal.signal(signal.SIGALRM, on_tick)
        self._undo.callback(signal.signal, signal.SIGALRM, previous_handler)
        clock.meter = StolenTime(os.getpid())
        signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
        self._undo.callback(signal.setitimer, signal.ITIMER_REAL, 0)

    def _watch_from_a_thread(self) -> None:
        """Have a thread check the deadline regularly, and interrupt the controller if it is late.

        Windows has no timer signal, and only the signal of Ctrl-C wakes a sleeping controller, so that is sent.
        """
        done = threading.Event()
        sent_by_us = threading.Event()

        def watch() -> None:
            while not done.wait(TICK):
                if perf_counter() > self.clock.deadline and self.clock.enforced and not sent_by_us.is_set():
                    sent_by_us.set()
                    signal.raise_signal(signal.SIGINT)

        def on_interrupt(signal_number: int, frame: FrameType | None) -> None:
            if not sent_by_us.is_set():
                raise KeyboardInterrupt
            sent_by_us.clear()
            if perf_counter() > self.clock.deadline and _is_inside_the_controller(frame):
                raise _Late

        previous_handler = signal.signal(signal.SIGINT, on_interrupt)
        self._undo.callback(signal.signal, signal.SIGINT, previous_handler)
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        self._undo.callback(watcher.join)
        self._undo.callback(done.set)


def _is_inside_the_controller(frame: FrameType | None) -> bool:
    """Tell whether a signal interrupted a call to the controller, and not the referee's own code."""
    while frame is not None:
        if isinstance(frame.f_locals.get("self"), LoadedController):
            return True
        frame = frame.f_back
    return False
