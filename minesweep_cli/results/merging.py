"""Joins the results files of one run's shards."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.layouts.suite import strictest
from minesweep_cli.results.lock import locked
from minesweep_cli.results.schema import FAULTED
from minesweep_cli.results.setup import MAX_CONTROLLERS, Setup
from minesweep_cli.results.store import Store
from minesweep_cli.results.stored_controller import StoredController, controller_difference
from minesweep_cli.results.writer import Writer

_GAMES_A_COMMIT = 5000


class Merged(NamedTuple):
    """Summarises a merge: how many games the merged file holds, and which shards or controllers lack games."""

    games: int
    missing: list[str]  # These shards, each as I/N, have no games.
    unfinished: list[str]  # These shards have only some of their games.
    # These controllers keep state from game to game, so their games in a reused process are not merged.
    left_out: list[str]


class _Shard(NamedTuple):
    path: Path
    setup: Setup
    selection: str  # This is the JSON of the shard's suites, or empty if its file holds none.


def merge(files: Sequence[Path], out: Path, *, overwrite: bool, ignore_env: Collection[str]) -> Merged:
    with locked(out) as target:
        # The files are sorted so that, if two of them hold the same game, the order of the arguments does not decide
        # which copy is kept.
        shards = [_read_shard(file) for file in sorted(set(files))]
        # A file without suites knows least about the run, so it goes first, and the merged file starts from its setup.
        shards.sort(key=lambda shard: bool(shard.selection))
        _refuse_different_runs(shards, ignore_env)
        if target.existed and any(map(out.samefile, files)):
            raise InputError(f"{out}: is one of the files to merge; choose another --out")
        if target.existed and not overwrite:
            raise InputError(f"{out}: exists already; add --overwrite, or choose another --out")

        setup = _joined([shard.setup for shard in shards])
        with closing(Writer.create(target, setup, shards[0].selection)) as writer:
            # Timeouts and crashes are copied last, so that a successful retry in another file takes their place.
            for condition in (f"NOT {FAULTED}", FAULTED):
                for shard in shards:
                    _copy_games(shard.path, condition, writer)
            if not shards[0].selection:
                from minesweep_cli.results.migration import with_facts_from_its_games

                writer.revise(with_facts_from_its_games(setup, writer))
            return _summary(writer, shards)


def _read_shard(path: Path) -> _Shard:
    with closing(Store.open(path)) as store:
        if (controllers := len(store.setup.current)) > MAX_CONTROLLERS:
            raise InputError(
                f"{path}: holds {controllers:,} controllers, and the limit is {MAX_CONTROLLERS:,}; "
                "`report` it alone, or play the controllers in smaller groups, and merge each group's shards"
            )
        return _Shard(path, store.setup, store.selection())


def _refuse_different_runs(shards: Sequence[_Shard], ignore_env: Collection[str]) -> None:
    first = shards[0]
    for other in shards[1:]:
        both = f"{first.path} and {other.path}"
        if difference := _difference(first.setup, other.setup):
            raise InputError(f"{both} are of different runs: {difference}; merge one run's shards")
        limits = {each.label: each.raised_limits for each in first.setup.controllers}
        people = {each.label: _id_and_lateness(each) for each in first.setup.controllers}
        for each in other.setup.controllers:
            if len({_id_and_lateness(each), people[each.label]} - {None}) > 1:
                raise InputError(f"{both} differ in the id or the lateness of {each.label}; --update both shards")
            if each.raised_limits != limits[each.label]:
                raise InputError(
                    f"{both} have other limits for {each.label}; give both the same with --update --retry-faults"
                )
    for one, other in combinations(shards, 2):
        for name in one.setup.differing_variables(other.setup):
            if name not in ignore_env:
                raise InputError(
                    f"{one.path} and {other.path} were played with different values of --env {name}; "
                    f"if that cannot change a game, add --ignore-env {name}"
                )


def _id_and_lateness(controller: StoredController) -> tuple[str, str, bool] | None:
    """Return the site, the id and the lateness of the person who handed in a controller, or None if unknown."""
    person = controller.person
    if person is None or person.late is None:
        return None
    return person.site, person.id, person.late


def _difference(first: Setup, second: Setup) -> str:
    """Describe the first difference that shows two setups to be from different runs. Return "" if there is none."""
    if difference := controller_difference(first.controllers, second.controllers):
        return difference
    if difference := first.difference(second, ignoring=["shard"]):
        return difference
    if first.shards != second.shards:
        return f"the number of shards differs ({first.shards} and {second.shards})"
    return ""


def _joined(setups: Sequence[Setup]) -> Setup:
    """Combine the setups of a run's shards into the setup of the whole run."""
    joined = setups[0]
    rows_by_label: dict[str, list[StoredController]] = {}
    for setup in setups:
        joined = joined.with_isolation(setup.settings["isolation"])
        for host, protections in setup.hosts.items():
            joined = joined.with_host(host, protections)
        for controller in setup.controllers:
            rows_by_label.setdefault(controller.label, []).append(controller)
    rank_by = next((setup.settings["rank_by"] for setup in setups if setup.settings["rank_by"]), None)
    return replace(
        joined,
        controllers=tuple(map(_joined_controller, rows_by_label.values())),
        games=joined.layout_count * joined.repeat if joined.shards > 1 else joined.games,
        settings=joined.settings | {"shard": None, "rank_by": rank_by},
        layout_files=list(dict.fromkeys(path for setup in setups for path in setup.layout_files)),
        layout_prints=sorted({each for setup in setups for each in setup.layout_prints}),
        for_marks=any(setup.for_marks for setup in setups),
        secrecy=strictest(setup.secrecy for setup in setups),
    )


def _joined_controller(rows: Sequence[StoredController]) -> StoredController:
    """Combine the records that the shards hold about one controller into a single record."""
    # A controller that failed to load on only some machines is unfinished. It is not ranked last as one that is broken.
    loaded = [each for each in rows if not each.load_error] or rows
    carries_over = any(each.carries_over for each in rows)
    return replace(
        loaded[0],
        person=next((each.person for each in rows if _id_and_lateness(each)), rows[0].person),
        ended_at=max((each.ended_at for each in rows if each.ended_at), default=None),
        sequential_tests={rival: test for each in rows for rival, test in each.sequential_tests.items()},
        carries_over=carries_over,
        has_older_games=any(each.has_older_games for each in rows),
        under_lower_limits=any(each.under_lower_limits for each in rows),
        shared_a_process=not carries_over and any(each.shared_a_process for each in rows),
    )


def _copy_games(path: Path, condition: str, writer: Writer) -> None:
    """Copy the games that meet an SQL condition from the shard at this path."""
    with closing(Store.open(path)) as shard:
        for number, controller in enumerate(shard.setup.controllers):
            merged_number = writer.controller_named(controller.label)
            if controller.shared_a_process and writer.setup.controllers[merged_number].carries_over:
                continue  # Another shard has shown that these games are not what the controller would play.
            games = shard.games(number, condition)
            while records := list(islice(games, _GAMES_A_COMMIT)):
                writer.add({merged_number: records})


def _summary(store: Store, shards: Sequence[_Shard]) -> Merged:
    setup = store.setup
    shared = {each.label for shard in shards for each in shard.setup.controllers if each.shared_a_process}
    left_out = [each.label for each in setup.controllers if each.carries_over and each.label in shared]
    merged = Merged(games=store.count_games().total(), missing=[], unfinished=[], left_out=left_out)
    if setup.shards == 1:
        return merged
    playing = [number for number in setup.current if not setup.controllers[number].load_error]
    for shard in range(setup.shards):
        counts = store.count_games(f"position % {setup.shards:d} = {shard:d}")
        games = sum(counts[number] for number in playing)
        planned = len(range(shard, setup.layout_count, setup.shards)) * setup.repeat * len(playing)
        if planned and not games:
            merged.missing.append(f"{shard + 1}/{setup.shards}")
        elif games < planned:
            merged.unfinished.append(f"{shard + 1}/{setup.shards}")
    return merged
