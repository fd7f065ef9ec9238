"""The tests run against the real Hermes of the test rig. If it is missing and cannot be installed, they fail."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

HERMES_UP = Path(__file__).parents[2] / "tests/rig/hermes-up"
SOURCE = Path(__file__).parents[1] / "src"
PYTHON = pytest.StashKey[str]()


def pytest_configure(config: pytest.Config) -> None:
    """The plugin imports Hermes, so Hermes has to be on the path before the tests are collected."""
    python = subprocess.check_output([HERMES_UP, "--install-only"], text=True).strip()
    print_packages = "import sysconfig; print(sysconfig.get_path('purelib'))"
    sys.path += [str(SOURCE), subprocess.check_output([python, "-c", print_packages], text=True).strip()]
    # Hermes reads its settings on import, and must not find the developer's own.
    for name in list(os.environ):
        if name.startswith(("HERMES_", "TERMINAL_")):
            del os.environ[name]
    home = tempfile.TemporaryDirectory()
    config.add_cleanup(home.cleanup)
    Path(home.name, "config.yaml").write_text("security: {tirith_enabled: false, allow_lazy_installs: false}")
    os.environ.update(HOME=home.name, HERMES_HOME=home.name)
    config.stash[PYTHON] = python


@pytest.fixture(scope="session")
def hermes_python(pytestconfig: pytest.Config) -> str:
    return pytestconfig.stash[PYTHON]
