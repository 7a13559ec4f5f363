"""Compiles the solver's kernel where there is a compiler. Without one, the package is still whole."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import sys_tags
from setuptools import Distribution, Extension

# A fused multiply and add rounds otherwise, and both builds must choose alike.
FLAGS = ["/fp:precise", "/std:c11"] if sys.platform == "win32" else ["-O3", "-ffp-contract=off", "-g0"]


class KernelHook(BuildHookInterface):
    def initialize(self, version, build_data):
        self._folder = tempfile.TemporaryDirectory()
        source = os.path.join("minesweep_cli", "solver", "kernel", "module.c")
        extension = Extension("_kernel", [source], extra_compile_args=FLAGS, py_limited_api=True)
        command = Distribution({"ext_modules": [extension]}).get_command_obj("build_ext")
        command.build_lib = command.build_temp = self._folder.name
        try:
            command.ensure_finalized()
            command.run()
        except Exception as error:
            if os.environ.get("CIBUILDWHEEL"):
                raise
            self.app.display_warning(f"The solver stays in Python, as its kernel did not compile: {error}")
            return
        [built] = map(Path, command.get_outputs())
        if version == "editable":
            (target := Path(self.root, "minesweep_cli", built.name)).unlink(missing_ok=True)  # it may be in use
            shutil.copy(built, target)
        else:
            platform = next(
                tag.platform for tag in sys_tags() if "linux" not in tag.platform or tag.platform.startswith("linux")
            )
            build_data["force_include"][str(built)] = f"minesweep_cli/{built.name}"
            build_data.update(pure_python=False, tag=f"cp311-abi3-{platform}")

    def finalize(self, version, build_data, artifact_path):
        self._folder.cleanup()
