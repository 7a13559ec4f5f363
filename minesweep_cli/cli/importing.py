"""Keeps the garbage collector away from our imports, which make many objects and no garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quick_imports() -> Iterator[None]:
    """Pause the garbage collector during a block of imports, and have it skip their objects from then on."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
