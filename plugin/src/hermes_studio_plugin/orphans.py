"""Commands that outlive a gateway that was killed.

Each running command has a note on disk. One from an earlier gateway is left alone while its turn may still go on, and is
ended with that turn.
"""

import json
import os
import signal
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil


def note(folder: Path, pid: int, run: str) -> Path:
    """`pid` leads the command's process group."""
    path = folder / str(pid)
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(psutil.Error):
        path.write_text(json.dumps({"run": run, "started": psutil.Process(pid).create_time()}))
    return path


def end(notes: Iterable[Path], run: str | None = None) -> None:
    """Kills the commands of this run, or of any run. An id that has gone to another process is left alone."""
    for path in notes:
        with suppress(OSError, ValueError, psutil.Error):
            noted = json.loads(path.read_text())
            if run in (None, noted["run"]):
                path.unlink()
                if abs(psutil.Process(int(path.name)).create_time() - noted["started"]) <= 1:
                    os.killpg(int(path.name), signal.SIGKILL)
