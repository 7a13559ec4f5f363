"""Seeds `random`, and NumPy's global generator even when a controller imports it in mid-game."""

import random
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


class _NumpySeeder:
    """An import hook that seeds `numpy.random` as soon as it exists."""

    seed = 0

    def find_spec(self, name: str, path: Any = None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "numpy.random" else None
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_seed(module: ModuleType) -> None:
                run(module)
                module.seed(self.seed)

            spec.loader.exec_module = run_and_seed  # type: ignore[method-assign]
        return spec


_numpy_seeder = _NumpySeeder()


def seed_generators(seed: int) -> None:
    random.seed(seed)
    _numpy_seeder.seed = seed
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(seed)
    elif _numpy_seeder not in sys.meta_path:
        sys.meta_path.insert(0, _numpy_seeder)
