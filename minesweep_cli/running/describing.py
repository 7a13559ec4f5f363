"""Writes down what a run is, for its reports and its results file."""

import os
from collections.abc import Sequence
from pathlib import Path

from minesweep_cli import __version__, bundled
from minesweep_cli.referee.settings import Entrant, Settings
from minesweep_cli.results import schema
from minesweep_cli.results.setup import Contender, Setup
from minesweep_cli.running.options import Options
from minesweep_cli.tournament.contents import digest, files_of
from minesweep_cli.tournament.plan import Plan


def describe(entrants: Sequence[Entrant], plan: Plan, options: Options, settings: Settings) -> Setup:
    decisive = settings._asdict() | {"repeat": plan.repeat, "only": options.only, "margin": options.margin}
    decisive |= {"allow_read": list(options.allow_read), "env": list(options.env)}  # a value may be a secret
    shard, shards = options.shard_numbers
    decisive["shard"] = f"{shard}/{shards}" if shards > 1 else None
    del decisive["output_cap"]
    boards, names = plan.digests() if options.out else ("", "")
    return Setup(
        contenders=[
            Contender(each.name, _source(each), digest(files_of(each, is_result)) if options.out else "")
            for each in entrants
        ],
        suites=list(dict.fromkeys(stretch.suite for stretch in plan.stretches)),
        layouts=plan.layouts,
        repeat=plan.repeat,
        games=plan.games,
        boards_digest=boards,
        names_digest=names,
        settings=decisive,
        arguments=options.arguments(),
        version=__version__,
        hosts={},
        shards=shards,
    )


def is_result(path: Path) -> bool:
    return path.name.endswith(schema.SIDE_FILES) or schema.is_results_file(path)


def short(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _source(entrant: Entrant) -> str:
    file = entrant.path
    is_bundled = file in bundled.controllers().values() and not os.path.exists(file.parent.name)
    return file.parent.name if is_bundled else short(file.parent if entrant.interface == "native" else file)
