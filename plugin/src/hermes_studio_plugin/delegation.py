"""Keeps subagents' words out of Hermes's shared cache, where erasing their session would not reach them."""

import subprocess
import uuid
from typing import Any

from tools import delegate_tool, delegation_live_log

from . import sandbox
from .turn import current_agent


def install() -> None:
    create_transcripts = delegation_live_log.create_live_transcripts
    spill_summary = delegate_tool._spill_summary_to_file

    def create_transcripts_for_others(tasks: list[object], *args: Any, **options: Any) -> Any:
        """Studio has its own record of each subagent."""
        if current_agent.get() is None:
            return create_transcripts(tasks, *args, **options)
        return None, [None] * len(tasks), []

    def spill_summary_in_session(task_index: int, summary: str) -> Any:
        """A confined program writes it, because the agent could have put a link in that folder."""
        agent = current_agent.get()
        if agent is None or not agent.turn.workplace.is_local:
            return spill_summary(task_index, summary)
        path = str(agent.turn.workplace.temp / f"subagent-summary-{uuid.uuid4().hex[:8]}.txt")
        with sandbox.confined_unless_in_call():
            writing = subprocess.run(["/bin/sh", "-c", 'cat > "$0"', path], input=summary, text=True, check=False)
        return path if writing.returncode == 0 else None

    delegation_live_log.create_live_transcripts = create_transcripts_for_others
    delegate_tool._spill_summary_to_file = spill_summary_in_session
