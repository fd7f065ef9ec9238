"""Keeps `AGENTS.md` and its like from leading out of their folder.

Hermes reads them in its own process, outside the sandbox, and a confined program can make one a link to any file.
"""

import functools
import os
from collections.abc import Callable
from pathlib import Path, PosixPath
from typing import Any

from agent import prompt_builder

from .turn import current_agent

PROMPT_LOADERS = ("_load_hermes_md", "_load_agents_md", "_load_claude_md", "_load_cursorrules")


def _open_without_links(path: str, flags: int) -> int:
    folder = os.open("/", os.O_RDONLY)
    try:
        for name in Path(path).parent.parts[1:]:
            inner = os.open(name, getattr(os, "O_PATH", os.O_RDONLY) | os.O_NOFOLLOW, dir_fd=folder)
            os.close(folder)
            folder = inner
        return os.open(Path(path).name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    finally:
        os.close(folder)


class _KeptInFolder(PosixPath):
    """Hermes makes each file's path from the folder's, which keeps this type. It skips a file that it cannot read."""

    def read_text(self, encoding: str | None = None, errors: str | None = None, newline: str | None = None) -> str:
        target = Path(os.path.realpath(self))
        if not target.is_relative_to(self.parent):
            raise PermissionError(f"{self} leads out of its folder")
        with open(target, encoding=encoding, errors=errors, newline=newline, opener=_open_without_links) as file:
            return file.read()


def _guarded(load: Callable[..., str]) -> Callable[..., str]:
    def load_for_turn(folder: Path, *args: Any, **options: Any) -> str:
        agent = current_agent.get()
        return load(_KeptInFolder(folder) if agent and agent.turn.launcher else folder, *args, **options)

    return load_for_turn


@functools.cache
def _install() -> None:
    for name in PROMPT_LOADERS:
        setattr(prompt_builder, name, _guarded(getattr(prompt_builder, name)))


def guard(hermes: Any) -> None:
    """Covers the files in the system prompt, and those that Hermes adds to a result when a tool enters a folder."""
    _install()
    hints = hermes._subdirectory_hints
    load_hints = hints._load_hints_for_directory
    hints._load_hints_for_directory = lambda folder: load_hints(_KeptInFolder(folder))
