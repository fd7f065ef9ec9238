"""Gives a person's turn their own `MEMORY.md` and `USER.md`, in place of the home's."""

import functools
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from tools import memory_tool

_folder_in_use: ContextVar[Path | None] = ContextVar("studio_memory_folder", default=None)


class _OwnMemory(memory_tool.MemoryStore):  # type: ignore[misc]
    """It carries its folder, so a thread that has lost the turn's context still cannot reach another's."""

    folder: Path

    def _path_for(self, target: str) -> Path:
        name: str = memory_tool.MemoryStore._path_for(target).name
        return self.folder / name

    def load_from_disk(self) -> None:
        token = _folder_in_use.set(self.folder)
        try:
            super().load_from_disk()
        finally:
            _folder_in_use.reset(token)


@functools.cache
def _install() -> None:
    homes_folder = memory_tool.get_memory_dir
    memory_tool.get_memory_dir = lambda: _folder_in_use.get() or homes_folder()


def use_folder(hermes: Any, folder: str) -> None:
    """An outside memory provider keeps one memory for the whole home, so the agent is left without it."""
    _install()
    hermes._memory_manager = None
    if shared := hermes._memory_store:
        own = _OwnMemory(shared.memory_char_limit, shared.user_char_limit)
        own.folder = Path(folder)
        own.load_from_disk()
        hermes._memory_store = own
