"""Joins the results files of one run's shards."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack, closing
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.layouts.suite import strictest
from minesweep_cli.results.schema import FAULTED
from minesweep_cli.results.setup import Setup, StoredController, controller_difference
from minesweep_cli.results.store import Store
from minesweep_cli.results.writer import WriteLock, Writer

_GAMES_A_COMMIT = 5000


class Merged(NamedTuple):
    games: int
    missing: list[str]  # shards with no games
    unfinished: list[str]
    left_out: list[str]  # These controllers carry state over, so their games that shared a process are not merged.


def merge(files: Sequence[Path], out: Path, *, overwrite: bool, ignore_env: Collection[str]) -> Merged:
    with ExitStack() as stack:
        lock = stack.enter_context(WriteLock(out))
        setups, selections = {}, []
        for file in sorted(set(files)):  # so that a game that is in two files has one time, in any order
            with closing(Store.open(file)) as store:
                setups[file] = store.setup
                selections.append(store.selection())
        setup = _joined(setups, ignore_env)
        # A rerun command must not name a shard, which the user may delete after the merge.
        if setup.arguments[:1] == ["--layouts"] and Path(setup.arguments[1]) in setups:
            setup = setup._replace(arguments=["--layouts", str(out), *setup.arguments[2:]])
        if lock.file_exists and any(map(out.samefile, files)):
            raise InputError(f"{out}: is one of the files to merge; choose another --out")
        if lock.file_exists and not overwrite:
            raise InputError(f"{out}: exists already; add --overwrite, or choose another --out")
        writer = stack.enter_context(closing(Writer.create(lock, setup, selections[0] if all(selections) else "")))
        numbers = {each.label: number for number, each in enumerate(setup.controllers)}
        for condition in (f"NOT {FAULTED}", FAULTED):  # a game that one file has played again replaces its fault
            for file in setups:
                with closing(Store.open(file)) as store:
                    _copy(store, condition, writer, numbers)
        shared = {each.label for file in setups.values() for each in file.controllers if each.shared_a_process}
        left_out = [each.label for each in setup.controllers if each.carries_over and each.label in shared]
        return _shards_done(writer)._replace(left_out=left_out)


def _copy(store: Store, condition: str, writer: Writer, numbers: dict[str, int]) -> None:
    for number, controller in enumerate(store.setup.controllers):
        if controller.shared_a_process and writer.setup.controllers[numbers[controller.label]].carries_over:
            continue  # Another shard has shown that these games are not what the controller would play.
        games = chain.from_iterable(store.chunks(number, condition))
        while records := list(islice(games, _GAMES_A_COMMIT)):
            writer.add({numbers[controller.label]: records})


def _joined(setups: dict[Path, Setup], ignore_env: Collection[str]) -> Setup:
    # One of version 1 comes first, since it lacks what a newer file must hold, and so sets the version of the whole.
    (first_file, first), *others = sorted(setups.items(), key=lambda item: item[1].format)
    for at, (file, setup) in enumerate(others):
        difference = controller_difference(first.controllers, setup.controllers, {})
        difference = difference or first.difference(setup, ignoring=("shard",))
        if not difference and setup.shards != first.shards:
            difference = f"the number of shards differs ({first.shards} and {setup.shards})"
        if difference:
            raise InputError(f"{first_file} and {file} are of different runs: {difference}; merge one run's shards")
        if name := _retried_otherwise(first, setup):
            raise InputError(
                f"{first_file} and {file} have other limits for {name}; give both the same with --update --retry-faults"
            )
        for earlier_file, earlier in [(first_file, first), *others[:at]]:
            if names := [name for name in earlier.differing_variables(setup) if name not in ignore_env]:
                raise InputError(
                    f"{earlier_file} and {file} were played with different values of --env {names[0]}; "
                    f"if that cannot change a game, add --ignore-env {names[0]}"
                )
    versions: dict[str, list[StoredController]] = {}
    for setup in (first, *(setup for _, setup in others)):
        for controller in setup.controllers:
            versions.setdefault(controller.label, []).append(controller)
    joined = first.for_writing()
    for _, setup in others:
        joined = joined.with_isolation(setup.settings["isolation"])
        for host, protections in setup.hosts.items():
            joined = joined.with_host(host, protections)
    return joined._replace(
        controllers=list(map(_one_of, versions.values())),
        games=first.layouts * first.repeat if first.shards > 1 else first.games,
        settings=joined.settings | {"shard": None},
        layout_files=list(dict.fromkeys(path for setup in setups.values() for path in setup.layout_files)),
        layout_prints=sorted({each for setup in setups.values() for each in setup.layout_prints}),
        for_marks=any(setup.for_marks for setup in setups.values()),
        secrecy=strictest(setup.secrecy for setup in setups.values()),
    )


def _retried_otherwise(first: Setup, second: Setup) -> str:
    """Return a controller whose limits a retry has raised in one file and not alike in the other, or nothing."""
    limits = {each.label: each.raised_limits for each in first.controllers}
    for each in second.controllers:
        if each.raised_limits != limits[each.label]:
            return each.label
    return ""


def _one_of(versions: list[StoredController]) -> StoredController:
    """A controller that failed to load on one machine only is unfinished, and not last."""
    carries_over = any(each.carries_over for each in versions)
    return min(versions, key=lambda each: bool(each.load_error))._replace(
        ended_at=max(each.ended_at or 0 for each in versions) or None,
        under_lower_limits=any(each.under_lower_limits for each in versions),
        sequential_tests={rival: test for each in versions for rival, test in each.sequential_tests.items()},
        carries_over=carries_over,
        has_older_games=any(each.has_older_games for each in versions),
        shared_a_process=not carries_over and any(each.shared_a_process for each in versions),
    )


def _shards_done(store: Store) -> Merged:
    setup = store.setup
    playing = [number for number in setup.current if not setup.controllers[number].load_error]
    merged = Merged(store.count_games().total(), [], [], [])
    for shard in range(setup.shards) if setup.shards > 1 else ():
        counts = store.count_games(f"position % {setup.shards:d} = {shard:d}")
        games = sum(counts[number] for number in playing)
        if games < len(range(shard, setup.layouts, setup.shards)) * setup.repeat * len(playing):
            (merged.unfinished if games else merged.missing).append(f"{shard + 1}/{setup.shards}")
    return merged
