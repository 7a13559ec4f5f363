import pytest
from submissions.making import Course


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)
