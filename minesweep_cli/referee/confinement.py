"""What a confined controller gets: its environment, and a scratch folder to write in."""

import os
import shutil
import site
from contextlib import suppress
from pathlib import Path
from time import monotonic

from minesweep_cli.controllers.spec import ControllerSpec, FileList
from minesweep_cli.game.record import Fault
from minesweep_cli.referee.settings import Settings
from minesweep_cli.temporary import TemporaryFolder

# One core for each game, as for every other controller.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "PYTHONHOME", "OPENBLAS_CORETYPE", "MINESWEEP_SOLVER")
MAX_SCRATCH_BYTES = 256 * 1024**2
_ENTRY_BYTES = 32 * 1024  # what an entry counts for at least, which bounds their number too
_MAX_ENTRIES = 5000  # Beyond these, a subfolder is linked whole, and can only be read.
_MAX_COPIED = 32 * 1024**2

SANDBOX_ADVICE = (
    "The sandbox may be the cause. --allow-read PATH and --env NAME widen it, as does --allow-network, "
    "but never to results, layouts or rivals. --isolation process lifts it, for code that you trust."
)
# "<frozen os>" is the file in Python's traceback for an environment variable that is missing.
_SIGNS_OF_REFUSAL = ("Permission", "not permitted", "EACCES", "UnauthorizedAccess", "<frozen os>", "No module named")


def environment(settings: Settings, scratch: Path | None) -> dict[str, str]:
    if scratch is None:
        return {**_ONE_THREAD, **os.environ, **dict(settings.env), "PYTHONHASHSEED": "0"}
    env = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
    env |= {"PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": str(scratch), "TMPDIR": str(scratch)}
    if site.ENABLE_USER_SITE:
        env["PYTHONUSERBASE"] = site.getuserbase()
    return {**_ONE_THREAD, **env, **dict(settings.env), "PYTHONHASHSEED": "0"}


def may_be_the_sandboxes_doing(fault: Fault) -> bool:
    """Guess whether a controller failed because the sandbox refused it something.

    The sandbox tells the referee nothing when it refuses. The only evidence is the error that the controller's own
    runtime, in whatever language, put into its message, its stack trace or its output.
    """
    controllers_words = "\n".join([fault.message, fault.trace.text, *fault.last_output])
    return any(sign in controllers_words for sign in _SIGNS_OF_REFUSAL)


class Scratch(TemporaryFolder):
    """The one folder in which a confined controller may write.

    It is also the working folder. The controller's own files appear in it, so that relative paths work.
    """

    def __init__(self, controller: ControllerSpec) -> None:
        super().__init__()
        self._next_look = 0.0
        self._most = MAX_SCRATCH_BYTES + self._mirror(controller.path.parent, controller.files)

    def is_overfull(self) -> bool:
        """Looks a few times a second at most: it shares a core with the referee."""
        if (began := monotonic()) < self._next_look:
            return False
        size, folders = 0, [str(self.path)]
        for folder in folders:  # it grows as we go
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    size += max(_ENTRY_BYTES, entry.stat(follow_symlinks=False).st_size)
                    if size > self._most:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        self._next_look = began + max(0.25, min(1.0, 10 * (monotonic() - began)))
        return False

    def _mirror(self, home: Path, files: FileList) -> int:
        """Make the controller's folders, copy the data files that it may write, and link the rest. Return the size."""
        contents: dict[str, list[str]] = {name: [] for name in ("", *files.folders)}
        links = dict(files.links)
        for name in (*files.folders, *files.names, *links):
            contents[name.rpartition("/")[0]].append(name)
        data: list[str] = []
        folders, entries = [""], 0
        for folder in folders:  # The list grows as the loop finds subfolders.
            if folder and (entries + len(contents[folder]) > _MAX_ENTRIES or folder.endswith("node_modules")):
                (self.path / folder).symlink_to(home / folder)
                continue
            (self.path / folder).mkdir(exist_ok=True)
            entries += len(contents[folder])
            for name in contents[folder]:
                if name in contents:
                    folders.append(name)
                elif name in links:
                    (self.path / name).symlink_to(self.path / links[name])
                elif name.endswith(".py"):
                    (self.path / name).symlink_to(home / name)
                else:
                    data.append(name)
        return self._copy_or_link(home, data) + entries * _ENTRY_BYTES

    def _copy_or_link(self, home: Path, names: list[str]) -> int:
        """Copy the smallest files, as many as the limit allows, and link the others. Return the size of the copies."""
        sizes = {}
        for name in names:
            with suppress(OSError):  # The runner stops the run if a file has gone.
                sizes[name] = os.path.getsize(home / name)
        copied = 0
        for name in sorted(sizes, key=sizes.__getitem__):
            with suppress(OSError):
                if copied + sizes[name] <= _MAX_COPIED:
                    copied += sizes[name]
                    shutil.copyfile(home / name, self.path / name)
                else:
                    (self.path / name).symlink_to(home / name)
        return copied
