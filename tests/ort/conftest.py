from functools import partial

import pytest
from graphs import passes_in


@pytest.fixture
def passes(capfd, monkeypatch):
    """Returns the problems that Saltern has run since the last call, in sessions that the test opens."""
    monkeypatch.setenv("SALTERN_VERBOSE", "1")
    return partial(passes_in, capfd)
