"""Joins the results files of one run's shards."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.store import Store
from minesweep_cli.results.writer import WriteLock, Writer


class Merged(NamedTuple):
    games: int
    missing: list[str]  # shards with no games
    unfinished: list[str]


def merge(files: Sequence[Path], out: Path, *, overwrite: bool) -> Merged:
    with ExitStack() as stack:
        lock = stack.enter_context(closing(WriteLock(out)))
        setups = {}
        for file in sorted(set(files)):  # so that a game that is in two files has one time, in any order
            with closing(Store.open(file)) as store:
                setups[file] = store.setup
        setup = _joined(setups)
        if lock.file_exists and any(map(out.samefile, files)):
            raise InputError(f"{out}: is one of the files to merge; choose another --out")
        if lock.file_exists and not overwrite:
            raise InputError(f"{out}: exists already; add --overwrite, or choose another --out")
        writer = stack.enter_context(closing(Writer.create(lock, setup)))
        for file in setups:
            with closing(Store.open(file)) as store:
                for number in range(len(setup.controllers)):
                    for records in store.chunks(number):
                        writer.add({number: records})
        return _shards_done(writer.games_by_shard(), setup)


def _joined(setups: dict[Path, Setup]) -> Setup:
    (first_file, first), *others = setups.items()
    for file, setup in others:
        difference = first.difference(setup, ignoring=("shard",))
        if not difference and setup.shards != first.shards:
            difference = f"the number of shards differs ({first.shards} and {setup.shards})"
        if difference:
            raise InputError(f"{first_file} and {file} are of different runs: {difference}; merge one run's shards")
    controllers = [
        min(versions, key=lambda controller: bool(controller.load_error))
        for versions in zip(*(setup.controllers for setup in setups.values()), strict=True)
    ]
    return first._replace(
        controllers=controllers,
        games=first.layouts * first.repeat if first.shards > 1 else max(setup.games for setup in setups.values()),
        settings=first.settings | {"shard": None},
        hosts={name: guards for setup in setups.values() for name, guards in setup.hosts.items()},
    )


def _shards_done(games: Counter[int], setup: Setup) -> Merged:
    playing = sum(not controller.load_error for controller in setup.controllers)
    merged = Merged(games.total(), [], [])
    for shard in range(setup.shards) if setup.shards > 1 else ():
        if games[shard] < len(range(shard, setup.layouts, setup.shards)) * setup.repeat * playing:
            (merged.unfinished if games[shard] else merged.missing).append(f"{shard + 1}/{setup.shards}")
    return merged
