"""Loads the kernel, an optional C extension that speeds up the slowest parts of minesweep.

Those parts are the solver, the rules that apply a player's moves, the shuffle that places mines, the cells of a
controller's grid, and the exchange of messages with a controller's process.

Each part also has a Python implementation, which callers use when `kernel` is None. `kernel` is None if no C compiler
was available during installation, or if `MINESWEEP_SOLVER=python` is set.

`hatch_build.py` compiles this folder's `module.c` into the extension module `minesweep_cli._kernel`. `__init__.pyi`
describes each of the extension's functions.
"""

import os
from contextlib import suppress
from importlib import import_module

kernel = None
if os.environ.get("MINESWEEP_SOLVER") != "python":
    with suppress(ImportError):
        kernel = import_module("minesweep_cli._kernel")
