"""The tests run against the real Hermes of the test rig. If it is missing and cannot be installed, they fail."""

import subprocess
from pathlib import Path

import pytest

HERMES_UP = Path(__file__).parents[2] / "tests/rig/hermes-up"


@pytest.fixture(scope="session")
def hermes_python() -> str:
    return subprocess.check_output([HERMES_UP, "--install-only"], text=True).strip()
