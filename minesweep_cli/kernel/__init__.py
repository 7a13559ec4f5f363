"""The kernel is optional C code that does the slowest work of the solver, the flood, the shuffle and a worker's pipe.

Every part of it has a twin in Python, which callers use when `kernel` is None. That is so when no C compiler was at
hand during installation, or when `MINESWEEP_SOLVER=python` is set.

`hatch_build.py` compiles this folder's `module.c` into the extension module `minesweep_cli._kernel`. `__init__.pyi`
describes each of its functions.
"""

import os
from contextlib import suppress
from importlib import import_module

kernel = None
if os.environ.get("MINESWEEP_SOLVER") != "python":
    with suppress(ImportError):
        kernel = import_module("minesweep_cli._kernel")
