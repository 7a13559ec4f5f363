"""A controller's identity keeps the form in which results files store it."""

import pytest

from minesweep_cli.controllers import files
from minesweep_cli.controllers.finding import Finder
from minesweep_cli.controllers.identity import identify

USES_OUR_SOLVER = "# café\nfrom minesweep_cli import solver\n"


def identity_of(source):
    [controller] = Finder(print).each([str(source)])
    return identify(files.with_files(controller, files.Bounds({})))


@pytest.mark.parametrize(
    ("encoding", "digest"),
    [("utf-8", "be9ae93b61c7"), ("utf-16", "70eddebd410f"), ("cp1252", "1154cdc9151e")],
)
def test_the_digest_covers_our_solver_however_the_import_was_saved(minesweep, encoding, digest):
    bot = minesweep.bot("bot", "")
    (bot / "minesweeper_controller.py").write_bytes(USES_OUR_SOLVER.encode(encoding))
    assert identity_of(bot).digest.startswith(digest)


def test_version_1_knows_a_controller_by_one_digest_unless_it_has_parameters():
    assert len(identity_of("champion").version_1_digest) == 64
    assert identity_of("champion:effort=high").version_1_digest == ""
