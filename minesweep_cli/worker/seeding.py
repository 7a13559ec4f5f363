"""Seeds the global random generators of Python and NumPy, so that a controller's games can be repeated."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_GENERATORS = ("random", "numpy.random")


class _Seeder:
    """This import hook seeds a module of `_GENERATORS` as soon as a controller imports it.

    A controller that never imports one is then spared the time to seed it for every game.
    """

    seed = 0

    def find_spec(self, name: str, path: Any = None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _GENERATORS:
            return None
        # `random` always comes from Python's own library, even if the controller has a file of that name.
        spec = PathFinder.find_spec(name, path or [os.path.dirname(os.__file__)])
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_seed(module: ModuleType) -> None:
                run(module)
                module.seed(self.seed)

            spec.loader.exec_module = run_and_seed  # type: ignore[method-assign]
        return spec


_seeder = _Seeder()


def prepare_random() -> None:
    """Import the modules that `random` needs, before the controller's own files can hide them.

    `random` itself is forgotten again, so that `sys.modules` tells whether the controller uses it.
    """
    if "random" not in sys.modules:
        import_module("random")
        del sys.modules["random"]


def seed_generators(seed: int) -> None:
    """Seed `random` and NumPy's global generator, even if the controller imports one only in the middle of a game."""
    _seeder.seed = seed
    for name in _GENERATORS:
        if name in sys.modules:
            sys.modules[name].seed(seed)
    if _seeder not in sys.meta_path:
        sys.meta_path.insert(0, _seeder)


@contextmanager
def keeping_generators() -> Iterator[None]:
    """Save the state of the global random generators of Python and NumPy, and restore it when the `with` block ends.

    A controller that runs in the user's own process then does not disturb the user's random numbers.
    """
    import random

    python_state = random.getstate()
    numpy_random = sys.modules.get("numpy.random")
    numpy_state = numpy_random.get_state() if numpy_random else None
    try:
        yield
    finally:
        random.setstate(python_state)
        if numpy_random:
            numpy_random.set_state(numpy_state)
        elif "numpy.random" in sys.modules:  # The controller imported it, so it is given an unpredictable seed again.
            sys.modules["numpy.random"].seed()
        if _seeder in sys.meta_path:
            sys.meta_path.remove(_seeder)
