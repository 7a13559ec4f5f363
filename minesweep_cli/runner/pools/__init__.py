"""Where batches are played. Every pool takes a batch and gives a future."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pkgutil import resolve_name
from typing import Protocol

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.runner.job import Batch, Played
from minesweep_cli.runner.options import Options

# The first that suits the options is imported, and made from the arguments of `open_pool`.
_POOLS: dict[str, Callable[[Options], object]] = {
    "local:InlinePool": lambda options: options.isolation == "none",
    "cluster:ClusterPool": lambda options: options.cluster,
    "local:LocalPool": lambda options: True,
}


class Pool(Protocol):
    @property
    def width(self) -> int:
        """How many batches to keep submitted."""

    def submit(self, batch: Batch) -> Future[Played]: ...

    def close(self) -> None: ...


def open_pool(options: Options, jobs: int, controllers: Sequence[ControllerSpec]) -> Pool:
    name = next(name for name, suits in _POOLS.items() if suits(options))
    pool: Pool = resolve_name(f"{__name__}.{name}")(options, jobs, controllers)
    return pool
