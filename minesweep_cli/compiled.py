"""This module offers the kernel of `minesweep_cli.kernel` to callers that test for it with `hasattr` alone.

mypy checks their calls, but does not take `hasattr` as proof that the kernel is not None. So `Any` stands for None.
"""

from typing import TYPE_CHECKING, Any

import minesweep_cli.kernel

if TYPE_CHECKING:
    from minesweep_cli.kernel import Kernel

kernel: "Kernel | Any" = minesweep_cli.kernel.kernel
