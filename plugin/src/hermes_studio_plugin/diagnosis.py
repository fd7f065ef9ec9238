"""For `hermes-studio doctor`: real tool calls through the gate and the sandbox, with no model."""

import asyncio
import json
import tempfile
import uuid
from pathlib import Path
from types import SimpleNamespace

from model_tools import handle_function_call

from . import agents, shell
from .channel import Channel, Json
from .sandbox import Launcher
from .turn import GatedAgent, RequestedCall, Turn

PATIENCE_SECONDS = 20

# What the last request for the plugin's status found.
launcher: Launcher | str = "it has not been looked for"


async def _run_command(command: str, folder: Path, answer: Json) -> None:
    """Makes one call of the terminal tool, and gives the gate's answer in Studio's place."""
    session = f"studio-diagnosis-{uuid.uuid4().hex}"
    found = None if isinstance(launcher, str) else launcher
    turn = Turn(session, 1, Channel(PATIENCE_SECONDS), shell.Workplace(session, str(folder)), found)
    agent = GatedAgent(turn, SimpleNamespace(_interrupt_requested=False), "diagnosis", None)
    agent.requested_calls = [RequestedCall("call", "terminal", "")]

    def call() -> None:
        with agents.working_as(agent, session):
            handle_function_call("terminal", {"command": command}, session, tool_call_id="call")

    calling = asyncio.ensure_future(asyncio.to_thread(call))
    stored = 0
    while not calling.done():
        for message in json.loads(await turn.channel.fetch(stored, 0.1)):
            stored = message["number"]
            turn.channel.answer(stored, answer)
    shell.forget_session(session)
    await calling


async def diagnose() -> Json:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "folder"
        refusal = {"do": "use_result", "result": "refused", "isRecorded": False, "folder": None}
        await _run_command(f"echo > {scratch}/refused", folder, refusal)
        gate = "a call that was refused has run" if Path(scratch, "refused").exists() else None
        if isinstance(launcher, str):
            return {"gate": gate, "sandbox": launcher}
        await _run_command(
            "echo > inside; echo > ../outside", folder, {"do": "run_tool", "sandbox": {"write": [str(folder)]}}
        )
        if not (folder / "inside").exists():
            return {"gate": gate, "sandbox": "a command could not write in its own folder"}
        return {
            "gate": gate,
            "sandbox": "a command wrote outside its folder" if Path(scratch, "outside").exists() else None,
        }
