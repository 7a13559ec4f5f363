"""Extracts files from a git revision, for a controller that the user names as `PATH@REVISION`.

The files go to a temporary folder through a git index of our own, so the user's working tree and index stay untouched.
"""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from minesweep_cli.errors import InputError

_SUBMODULE_MODE = "160000"
# Inside a git hook, these variables name the hook's repository, by paths that hold only in the hook's working folder.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class Revision:
    """One revision of a git repository, from which files can be written to a temporary copy."""

    def __init__(self, path: Path, revision: str, temporary: Path, typed: str) -> None:
        """Open a revision of the repository that contains `path`, a real path that need not exist in the working tree.

        `temporary` is an empty folder for the extracted files. `typed` is the text that the user wrote for the
        controller, and every error message begins with it.
        """
        self._typed = typed
        self._index = temporary / "index"
        nearest_folder = next(folder for folder in (path, *path.parents) if folder.is_dir())
        advice = "no file has this name, and to read it as PATH@REVISION"
        self.top = Path(self._git(nearest_folder, ["rev-parse", "--show-toplevel"], advice=advice).strip())
        self.copy = temporary / "tree" / self.top.name  # This folder is the copy of `top`.
        advice = f'git has no revision "{revision}"; check it, or fetch it if the clone is shallow'
        find_tree = ["rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{tree}}"]
        tree = self._git(self.top, find_tree, advice=advice).strip()
        self._git(self.top, ["read-tree", tree])
        self.files: list[str] = []  # These are the paths, from `top`, of all files of the revision.
        self._submodules: set[str] = set()
        for entry in filter(None, self._git(self.top, ["ls-files", "--stage", "-z"]).split("\0")):
            mode_and_hash, name = entry.split("\t", 1)
            self.files.append(name)
            if mode_and_hash.startswith(_SUBMODULE_MODE):
                self._submodules.add(name)

    def write(self, inside: PurePosixPath) -> Path:
        """Extract a file or a folder of the revision into the temporary folder, and return the path of the copy.

        `inside` is the path of that file or folder, relative to the top of the repository.
        """
        names = [name for name in self.files if PurePosixPath(name).is_relative_to(inside)]
        for name in names:
            if name in self._submodules:
                raise InputError(f"{self._typed}: {name} is a submodule; check the revision out, and name that folder")
        arguments = ["checkout-index", "--force", f"--prefix={self.copy.as_posix()}/", "-z", "--stdin"]
        self._git(self.top, arguments, names=names)
        return self.copy / inside

    def _git(self, folder: Path, arguments: Sequence[str], *, names: Sequence[str] = (), advice: str = "") -> str:
        """Run git with our own index, and return its output. A failure is an InputError that includes `advice`."""
        try:
            done = run_git(folder, arguments, names=names, index=self._index)
        except FileNotFoundError:
            raise InputError(
                f"{self._typed}: no such file or folder, and PATH@REVISION needs git; install it"
            ) from None
        if done.returncode:
            complaint = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ").partition("\n")[0]
            raise InputError(": ".join(filter(None, [self._typed, advice, complaint])))
        return os.fsdecode(done.stdout)


def run_git(
    folder: Path, arguments: Sequence[str], *, names: Sequence[str] = (), index: Path | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Run git in a folder, and return the completed process.

    `names` are file names, which are sent to git's standard input. If `index` is given, git uses that index file in
    place of the repository's own.
    """
    env = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    if index:
        env["GIT_INDEX_FILE"] = str(index)
    command = ["git", "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", *arguments]
    listed = b"".join(os.fsencode(name) + b"\0" for name in names)
    return subprocess.run(command, cwd=folder, input=listed, capture_output=True, env=env)
