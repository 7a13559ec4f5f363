"""This build hook compiles the kernel, the optional C code in `minesweep_cli/kernel`.

Without a C compiler the build still succeeds, and the package then uses its Python code alone.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import sys_tags
from setuptools import Distribution, Extension

SOURCE = os.path.join("minesweep_cli", "kernel", "module.c")
# The compiler must not fuse a multiplication with an addition. That would round differently from Python, and the
# kernel could then choose other moves than the Python solver does.
FLAGS = ["/fp:precise", "/std:c11"] if sys.platform == "win32" else ["-O3", "-ffp-contract=off", "-g0"]


class KernelHook(BuildHookInterface):
    def initialize(self, version, build_data):
        self._folder = tempfile.TemporaryDirectory()
        try:
            built = compile_kernel(self._folder.name)
        except Exception as error:
            if os.environ.get("CIBUILDWHEEL"):  # A wheel that is built for release must have the kernel.
                raise
            self.app.display_warning(f"The solver stays in Python, as its kernel did not compile: {error}")
            return
        if version == "editable":
            target = Path(self.root, "minesweep_cli", built.name)
            target.unlink(missing_ok=True)  # Writing into the old file could crash a process that has it loaded.
            shutil.copy(built, target)
        else:
            build_data["force_include"][str(built)] = f"minesweep_cli/{built.name}"
            build_data.update(pure_python=False, tag=wheel_tag())

    def finalize(self, version, build_data, artifact_path):
        self._folder.cleanup()


def compile_kernel(folder):
    """Compile the extension module in the folder, and return its path."""
    extension = Extension("_kernel", [SOURCE], extra_compile_args=FLAGS, py_limited_api=True)
    command = Distribution({"ext_modules": [extension]}).get_command_obj("build_ext")
    command.build_lib = command.build_temp = folder
    command.ensure_finalized()
    command.run()
    [built] = command.get_outputs()
    return Path(built)


def wheel_tag():
    """Return the wheel's tag, which names this Python and this machine's platform.

    The stable ABI holds only for the Python whose headers built the kernel, and for later ones. A manylinux or
    musllinux tag would promise more than the build checks.
    """
    tags = [tag for tag in sys_tags() if not tag.platform.startswith(("manylinux", "musllinux"))]
    return str(next((tag for tag in tags if tag.abi == "abi3"), tags[0]))
