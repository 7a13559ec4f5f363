"""Prepares what a controller's process starts with: its environment and, in the sandbox, a folder to write in."""

import os
import re
import shutil
import site
import sys
from collections import deque
from contextlib import suppress
from importlib.machinery import PathFinder
from math import inf
from pathlib import Path
from time import monotonic

from minesweep_cli.controllers.building import SANDBOX_PATH
from minesweep_cli.controllers.spec import ControllerSpec, FileList
from minesweep_cli.game.outcome import Fault
from minesweep_cli.referee.settings import Settings
from minesweep_cli.temporary import TemporaryFolder, entries_below

# These variables limit numerical libraries to one thread, so that no controller gets more cores than another.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Only these of the user's variables enter the sandbox, as Python or its libraries may need them to start.
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "PYTHONHOME", "OPENBLAS_CORETYPE", "MINESWEEP_SOLVER")

MAX_WRITTEN_BYTES = 256 * 1024**2
_ENTRY_BYTES = 32 * 1024  # Every file or folder counts as at least this size, which limits their number too.
# At most about this many of a controller's files and folders are recreated in its scratch folder. A subfolder that
# would exceed the limit becomes a single link, and can only be read.
_MAX_MIRRORED_ENTRIES = 5000
_MAX_COPIED_BYTES = 32 * 1024**2

_SANDBOX_ADVICE = (
    "The sandbox may be the cause. Grant more with --allow-read PATH, --env NAME or --allow-network, "
    "or lift it with --isolation process if you trust the code."
)
_RENAME_ADVICE = (
    "In the sandbox, Linux before 5.19 cannot rename a file into another folder. "
    "Copy it and delete it, as shutil.move does."
)
_BUILD_ADVICE = (
    "The sandbox may be the cause. A build reads only its own files and the installed tools, and can run a program "
    "that it made only from a later command of `build`. --isolation process lifts it, for code that you trust."
)
# "<frozen os>" is the file in Python's traceback for an environment variable that is missing.
_SIGNS_OF_REFUSAL = ("Permission", "not permitted", "EACCES", "UnauthorizedAccess", "<frozen os>")
_MISSING_MODULE = re.compile(r"No module named '(\w+)'")


def environment(settings: Settings, folder: Path) -> dict[str, str]:
    """Return the environment variables of a controller or a compiler whose working folder is `folder`."""
    inherited = _sandbox_environment(folder) if settings.isolation == "sandbox" else os.environ
    return {**_ONE_THREAD, **inherited, **dict(settings.env), "PYTHONHASHSEED": "0"}


def _sandbox_environment(folder: Path) -> dict[str, str]:
    env = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
    env |= {"PATH": SANDBOX_PATH, "LANG": "C.UTF-8", "HOME": str(folder), "TMPDIR": str(folder)}
    if site.ENABLE_USER_SITE:  # With another HOME, Python would not find the packages of `pip install --user`.
        env["PYTHONUSERBASE"] = site.getuserbase()
    return env


def advice_on_the_sandbox(fault: Fault) -> str:
    """Return advice if a controller seems to have failed because the sandbox refused it something, and otherwise "".

    The sandbox tells the referee nothing when it refuses. The only evidence is the error that the controller's own
    runtime, in whatever language, put into its message, its stack trace or its output.
    """
    controllers_words = "\n".join([fault.message, fault.trace.text, *fault.last_output])
    if "cross-device link" in controllers_words.lower():
        return _RENAME_ADVICE
    was_refused = any(sign in controllers_words for sign in _SIGNS_OF_REFUSAL)
    if not was_refused and not _misses_a_module_that_we_have(controllers_words):
        return ""
    return _BUILD_ADVICE if fault.kind == "failed_build" else _SANDBOX_ADVICE


def _misses_a_module_that_we_have(controllers_words: str) -> bool:
    """Tell whether a controller failed to import a module that can be found outside the sandbox, as on PYTHONPATH."""
    found = _MISSING_MODULE.search(controllers_words)
    return bool(found and PathFinder.find_spec(found[1]))


class WriteLimit:
    """Watches how much a controller or a build has written to a folder."""

    def __init__(self, folder: Path, already_used: int) -> None:
        self._folder = folder
        self._most = already_used + MAX_WRITTEN_BYTES
        self._next_check = 0.0

    def is_passed(self) -> bool:
        """Tell whether too much has been written.

        The check shares a core with the referee, so it is made at most four times a second, and less often if it is
        slow. Between checks, the answer is False.
        """
        began = monotonic()
        if began < self._next_check:
            return False
        if self.is_passed_now():
            return True
        took = monotonic() - began
        self._next_check = began + max(0.25, min(1.0, 10 * took))
        return False

    def is_passed_now(self) -> bool:
        return space_used(self._folder, stop_above=self._most) > self._most


def space_used(folder: Path, stop_above: float = inf) -> int:
    """Return the number of bytes that the content of a folder counts as. The count stops early at `stop_above`."""
    size = 0
    for entry in entries_below(folder):
        with suppress(OSError):  # The entry may have been deleted since it was listed.
            size += max(_ENTRY_BYTES, entry.stat(follow_symlinks=False).st_size)
        if size > stop_above:
            break
    return size


class Scratch(TemporaryFolder):
    """A scratch folder is the only place where a controller in the sandbox may write.

    It is also the working folder. The controller's own files appear in it, so that relative paths work.
    """

    def __init__(self, controller: ControllerSpec) -> None:
        super().__init__()
        self.written = WriteLimit(self.path, self._mirror(controller.path.parent, controller.files))

    def _mirror(self, home: Path, files: FileList) -> int:
        """Recreate the controller's folder tree in the scratch folder.

        Data files are copied, up to a limit on their size, so that the controller can write to them. All other files
        become symbolic links. Return the number of bytes that these files and folders count as, so that they are not
        charged to the controller's limit on writing.
        """
        links = dict(files.links)
        names_in_folder: dict[str, list[str]] = {name: [] for name in ("", *files.folders)}
        for name in (*files.folders, *files.names, *links):
            names_in_folder[name.rpartition("/")[0]].append(name)
        data_files: list[str] = []
        entry_count = 0
        pending = deque([""])  # Shallow folders go first, so that the deepest are the ones to be linked whole.
        while pending:
            folder = pending.popleft()
            names = names_in_folder[folder]
            if folder and (entry_count + len(names) > _MAX_MIRRORED_ENTRIES or folder.endswith("node_modules")):
                (self.path / folder).symlink_to(home / folder)
                continue
            (self.path / folder).mkdir(exist_ok=True)
            entry_count += len(names)
            for name in names:
                if name in names_in_folder:
                    pending.append(name)
                elif name in links:
                    (self.path / name).symlink_to(self.path / links[name])
                elif name.endswith(".py") and sys.platform != "win32":  # On Windows, a link needs a privilege.
                    (self.path / name).symlink_to(home / name)
                else:
                    data_files.append(name)
        return self._copy_or_link(home, data_files) + entry_count * _ENTRY_BYTES

    def _copy_or_link(self, home: Path, names: list[str]) -> int:
        """Copy the smallest files, as many as the limit allows, and link the others. Return the size of the copies."""
        sizes = {}
        for name in names:
            with suppress(OSError):  # The runner stops the run if a file has gone.
                sizes[name] = os.path.getsize(home / name)
        copied = 0
        for name in sorted(sizes, key=lambda name: sizes[name]):
            with suppress(OSError):
                if copied + sizes[name] <= _MAX_COPIED_BYTES:
                    copied += sizes[name]
                    shutil.copyfile(home / name, self.path / name)
                else:
                    (self.path / name).symlink_to(home / name)
        return copied
