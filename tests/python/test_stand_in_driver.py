import os
import subprocess
import sys
from pathlib import Path

import pytest


def test_the_array_functions_keep_to_streams_and_scratch(build):
    """The cases need a process of their own, in which the stand-in is the only driver."""
    if not (build / "tests/stand_in").exists():
        pytest.skip("the stand-in driver needs the CUDA toolkit's cuda.h")
    words = [sys.executable, "-m", "pytest", "-q", Path(__file__).with_name("on_stand_in_driver.py")]
    environment = os.environ | {"LD_LIBRARY_PATH": str(build / "tests/stand_in")}
    done = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
