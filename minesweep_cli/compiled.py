"""The compiled kernel, if it was built. `MINESWEEP_SOLVER=python` leaves it unused."""

import os
from importlib import import_module
from typing import Any

try:
    kernel: Any = None if os.environ.get("MINESWEEP_SOLVER") == "python" else import_module("minesweep_cli._kernel")
except ImportError:
    kernel = None
