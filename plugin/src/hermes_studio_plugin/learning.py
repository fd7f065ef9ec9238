"""Changes to memory and skills that Hermes holds for review while its `write_approval` is on."""

import functools
import json
from collections.abc import Iterator
from contextlib import contextmanager

from hermes_constants import reset_hermes_home_override, set_hermes_home_override
from tools import memory_tool, skill_manager_tool, write_approval

from .turn import current_agent


@functools.cache
def install() -> None:
    """An accepted change goes to the home's memory, so one to a person's own memory must not be held with those."""
    is_enabled = write_approval.write_approval_enabled

    def is_held(store: str) -> bool:
        agent = current_agent.get()
        return bool(is_enabled(store)) and not (store == "memory" and agent and agent.turn.memory_folder)

    write_approval.write_approval_enabled = is_held


@contextmanager
def home_at(folder: str | None) -> Iterator[None]:
    token = set_hermes_home_override(folder) if folder else None
    try:
        yield
    finally:
        if token:
            reset_hermes_home_override(token)


def apply_pending(store: str, change_id: str, copy: str | None) -> str | None:
    """Makes the change in the home, or in a copy of it. Returns what kept it from being made, if anything did."""
    pending = write_approval.get_pending(store, change_id)
    if pending is None:
        return "the change is no longer pending"
    # This reads the home's limits, which the copy lacks.
    entries = memory_tool.load_on_disk_store()
    with home_at(copy):
        if store == "memory":
            entries.load_from_disk()
            result = memory_tool.apply_memory_pending(pending["payload"], entries)
        else:
            result = json.loads(skill_manager_tool.apply_skill_pending(pending["payload"]))
    return None if result.get("success") else str(result.get("error"))
