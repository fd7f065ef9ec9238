"""The sandbox for Hermes as an ACP agent or on the command line.

Studio confines that whole process, but the process itself needs its home and its keys. So its tools are confined again,
more narrowly. Studio says how in HERMES_STUDIO_SANDBOX.
"""

import functools
import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import diffs, sandbox, tool_calls
from .channel import Json
from .shell import Workplace

SETUP: Json = json.loads(os.environ.get("HERMES_STUDIO_SANDBOX", "{}"))


@functools.cache
def _workplace(task_id: str) -> Workplace:
    workplace = Workplace(task_id, SETUP["folder"])
    workplace.create_folders()
    return workplace


def install() -> None:
    sandbox.install()
    temp = Path(tempfile.gettempdir())
    sandbox.between_calls_everywhere(sandbox.Launcher(SETUP["launcher"]).command(SETUP["sandbox"], temp))


def around_tool(tool_name: str, args: Json, next_call: Callable[[Json], Any], task_id: str = "", **_: object) -> Any:
    if tool_name.startswith(tuple(SETUP["refusedPrefixes"])) or (
        SETUP["onlyTools"] and tool_name not in SETUP["onlyTools"]
    ):
        return json.dumps({"error": f"BLOCKED: this session's mode or sandbox does not allow {tool_name}."})
    if tool_name not in SETUP["confinedTools"]:
        return next_call(args)
    sandbox.install()
    task_id = task_id or "default"
    workplace = _workplace(task_id)
    workplace.assign_to(task_id)
    with sandbox.confined(sandbox.Launcher(SETUP["launcher"]).command(SETUP["sandbox"], workplace.temp)):
        return tool_calls.run_confined(tool_name, args, diffs.paths_of(tool_name, args, task_id), task_id, next_call)
