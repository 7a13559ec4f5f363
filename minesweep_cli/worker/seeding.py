"""Seeds the global random generators of Python and NumPy, so that a controller's games can be repeated."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


class _NumpySeeder:
    """This import hook seeds `numpy.random` as soon as a controller imports it.

    Importing NumPy in advance, only to seed it, would be too slow.
    """

    seed = 0

    def find_spec(self, name: str, path: Any = None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "numpy.random":
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_seed(module: ModuleType) -> None:
                run(module)
                module.seed(self.seed)

            spec.loader.exec_module = run_and_seed  # type: ignore[method-assign]
        return spec


_numpy_seeder = _NumpySeeder()


def seed_generators(seed: int) -> None:
    """Seed `random` and NumPy's global generator, even if the controller imports NumPy only in the middle of a game."""
    random.seed(seed)
    _numpy_seeder.seed = seed
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(seed)
    elif _numpy_seeder not in sys.meta_path:
        sys.meta_path.insert(0, _numpy_seeder)


@contextmanager
def keeping_generators() -> Iterator[None]:
    """Save the state of the global random generators of Python and NumPy, and restore it when the `with` block ends.

    A controller that runs in the user's own process then does not disturb the user's random numbers.
    """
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
        if _numpy_seeder in sys.meta_path:
            sys.meta_path.remove(_numpy_seeder)
