"""Gives the tests of `minesweep collect` a folder to collect into."""

import pytest
from submissions.making import Course


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)
