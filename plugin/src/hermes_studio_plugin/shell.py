"""A session's own shell and temporary folder. They are kept on disk, so they outlast the gateway."""

import hashlib
import shutil
import time
from pathlib import Path
from typing import Any

from hermes_constants import get_hermes_home
from tools import terminal_tool
from tools.environments.local import LocalEnvironment
from tools.process_registry import process_registry

from . import orphans, sandbox

UNUSED_SECONDS = 30 * 24 * 60 * 60


def _sessions_folder() -> Path:
    home: Path = get_hermes_home()
    return home / "cache" / "studio"


def _state_folder(session: str) -> Path:
    """Its name is short, because the path of a socket inside it can have only 108 bytes."""
    return _sessions_folder() / hashlib.sha256(session.encode()).hexdigest()[:16]


def end_commands_of_run(run: str) -> None:
    orphans.end(_sessions_folder().glob("*/commands/*"), run)


def end_commands_of_session(session: str) -> None:
    orphans.end(_state_folder(session).glob("commands/*"))


def forget_session(session: str) -> None:
    end_commands_of_session(session)
    process_registry.kill_all(session)
    shutil.rmtree(_state_folder(session), ignore_errors=True)


def forget_unused_sessions() -> None:
    for folder in _sessions_folder().glob("*"):
        if folder.stat().st_mtime < time.time() - UNUSED_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


class _SessionShell(LocalEnvironment):  # type: ignore[misc]
    """Hermes keeps a shell's variables and functions in a script that each command reads first. A confined command can
    write its script, so commands outside the sandbox have another."""

    def __init__(self, folder: str, state: Path, temp: Path, run: str) -> None:
        self._run = run
        self._state = state
        self._temp = temp
        super().__init__(cwd=folder)

    def get_temp_dir(self) -> str:
        return str(self._temp)

    @property
    def _snapshot_path(self) -> str:
        return str(self._temp / ".shell" if sandbox.is_confined() else self._state / "shell")

    @_snapshot_path.setter
    def _snapshot_path(self, _path: str) -> None:
        """Hermes chooses a path in the shared temporary folder."""

    def init_session(self) -> None:
        """This waits for the first command, which shows whether the shell is confined."""

    def execute(self, *args: Any, **options: Any) -> Any:
        with sandbox.confined_unless_in_call():
            if Path(self._snapshot_path).exists():
                self._snapshot_ready = True
            else:
                super().init_session()
            return super().execute(*args, **options)

    def _wait_for_process(self, process: Any, *args: Any, **options: Any) -> Any:
        note = orphans.note(self._state / "commands", process.pid, self._run)
        try:
            return super()._wait_for_process(process, *args, **options)
        finally:
            note.unlink(missing_ok=True)

    def _prepare_command(self, command: str) -> Any:
        """Hermes writes SUDO_PASSWORD to the input of a command that has `sudo` in it, where any part could read it."""
        return (command, None) if sandbox.is_confined() else super()._prepare_command(command)

    def cleanup(self) -> None:
        """The variables are kept for the session's next turn."""


class Workplace:
    """Where a session's tools work."""

    def __init__(self, session: str, folder: str, run: str = "", person: str | None = None) -> None:
        """Each person in a shared chat has their own temporary folder, because it holds the shell's functions."""
        self.folder = folder
        self._state = _state_folder(session)
        self.temp = self._state / (hashlib.sha256(person.encode()).hexdigest()[:8] if person else "tmp")
        self.is_local = terminal_tool._get_env_config()["env_type"] == "local"
        self._shell = _SessionShell(folder, self._state, self.temp, run) if self.is_local else None

    def create_folders(self, with_own: bool = True) -> None:
        if self.is_local:
            if with_own:
                Path(self.folder).mkdir(parents=True, exist_ok=True)
            self.temp.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._state.touch()

    def assign_to(self, task_id: str) -> None:
        """Gives an agent this shell. Hermes forgets an idle shell, so this is done before each call."""
        if self._shell is None:
            return
        if terminal_tool.get_session_cwd(task_id) is None:
            terminal_tool.record_session_cwd(task_id, self.folder)
        # Without an `env_type` of its own, a task gets the shell that all other sessions share.
        terminal_tool.register_task_env_overrides(task_id, {"env_type": "local"})
        with terminal_tool._env_lock:
            terminal_tool._active_environments[task_id] = self._shell

    def release(self, task_id: str) -> None:
        if self._shell is not None:
            terminal_tool.clear_task_env_overrides(task_id)
            terminal_tool.cleanup_vm(task_id)

    def shell_folder(self, task_id: str) -> str:
        return str(terminal_tool.get_session_cwd(task_id) or self.folder)

    def move_shell(self, task_id: str, folder: str) -> None:
        if self._shell is not None:
            terminal_tool.record_session_cwd(task_id, folder)
            self._shell.cwd = folder
