"""Starts a call's programs through Studio's launcher, which confines them.

Hermes starts programs in many places. So the two ways of starting one are wrapped, and a program that this plugin has
never heard of is confined too.
"""

import functools
import json
import os
import pwd
import re
import shutil
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar, Token
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hermes_constants
import ptyprocess
from tools.env_passthrough import is_env_passthrough
from tools.file_operations import ShellFileOperations

from .channel import Json

PLUGIN_FOLDER = Path(__file__).parent
SECRET_VARIABLE = re.compile(r"(_KEY|_KEYS|TOKEN|PASSWORD|PASSFILE|_CREDENTIALS|_HEADERS|^DATABASE_URL)$|SECRET")
CHECK_SECONDS = 20


@dataclass(frozen=True)
class Launcher:
    path: str

    def command(self, spec: Json, temp: Path) -> list[str]:
        """The words that go before a program. They add to Studio's spec what is known only on this machine."""
        homes = {hermes_constants.get_default_hermes_root(), hermes_constants.get_hermes_home()}
        hermes_code = Path(hermes_constants.__file__).parent
        pythons = {sys.prefix, sys.base_prefix} - {"/", "/usr", "/usr/local"}
        whole_spec = {
            **spec,
            "programs": [*spec.get("programs", []), self.path, hermes_code, *pythons],
            "hermesHomes": list(homes),
            "userHome": _user_home(),
            "temp": temp,
        }
        return [self.path, "sandbox", json.dumps(whole_spec, default=str)]


def _user_home() -> str:
    try:
        return os.environ.get("HOME") or pwd.getpwuid(os.getuid()).pw_dir
    except KeyError:
        return "/"


def find_launcher(studio_binary: str | None) -> Launcher | str:
    """A launcher that works here, or else the reason why there is none."""
    if os.environ.get("TERMINAL_ENV", "local") != "local":
        return f"Hermes runs its commands in {os.environ['TERMINAL_ENV']}"
    candidates = [studio_binary, PLUGIN_FOLDER / "launcher", shutil.which("hermes-studio")]
    for path in (os.path.realpath(candidate) for candidate in candidates if candidate):
        if os.path.isfile(path):
            return _trouble_with(path, os.stat(path).st_mtime_ns) or Launcher(path)
    return "hermes-studio is not on the gateway's machine"


@functools.lru_cache(maxsize=8)
def _trouble_with(launcher: str, _version: int) -> str | None:
    try:
        check = subprocess.run(
            [launcher, "sandbox"], capture_output=True, text=True, timeout=CHECK_SECONDS, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return None if check.returncode == 0 else check.stderr.strip().removeprefix("hermes-studio: ") or "its check failed"


# The words that go before each program of the call that is under way. An empty list means that it is not confined.
_call_launcher: ContextVar[list[str] | None] = ContextVar("studio_call_launcher", default=None)
# Gives the words that go before what Hermes itself runs between calls, or None while that is not confined.
_own_launcher: ContextVar[Callable[[], list[str] | None]] = ContextVar("studio_own_launcher")
_own_launcher_of_process: list[str] = []


@contextmanager
def confined(command: list[str] | None) -> Iterator[None]:
    """Inside this, programs are started through `command`. With None they are started as usual."""
    token = _call_launcher.set(command or [])
    try:
        yield
    finally:
        _call_launcher.reset(token)


@contextmanager
def between_calls(launcher: Callable[[], list[str] | None]) -> Iterator[None]:
    """Inside this, and outside a call, `git` and the session's shell are confined. They act on what the agent wrote."""
    tokens: list[Token[Any]] = [_own_launcher.set(launcher), _call_launcher.set(None)]
    try:
        yield
    finally:
        for token in tokens:
            token.var.reset(token)


def between_calls_everywhere(command: list[str]) -> None:
    """The same, for every thread of this process."""
    _own_launcher_of_process[:] = command


def _launcher_between_calls() -> list[str] | None:
    return _own_launcher.get(lambda: _own_launcher_of_process)()


def confined_unless_in_call() -> AbstractContextManager[None]:
    return confined(_launcher_between_calls()) if _call_launcher.get() is None else nullcontext()


def is_confined() -> bool:
    return bool(_call_launcher.get())


def can_read(path: str) -> bool:
    """For the few tools that read a file inside Hermes. A confined program tries it first."""
    trial = subprocess.run(["/bin/sh", "-c", ': < "$0"', path], stderr=subprocess.DEVNULL, check=False)
    return trial.returncode == 0 or not os.path.exists(path)


def _launcher_for(program: object) -> list[str] | None:
    launcher = _call_launcher.get()
    if launcher is None and os.path.basename(str(program)) == "git":
        launcher = _launcher_between_calls()
    return launcher or None


def _without_secrets(variables: Mapping[str, str] | None) -> dict[str, str]:
    """A skill can name variables that its scripts need, and a script needs the token for its tool calls."""
    return {
        name: value
        for name, value in (os.environ if variables is None else variables).items()
        if not SECRET_VARIABLE.search(name.upper()) or name == "HERMES_RPC_TOKEN" or is_env_passthrough(name)
    }


def _connect_script(script: str, address: str) -> socket.socket:
    """A confined script cannot connect to Hermes's socket for its tool calls, so it is handed a connection."""
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(address)
    with (Path(script).parent / "hermes_tools.py").open("a", encoding="utf-8") as module:
        module.write(f"\n_sock = socket.socket(fileno={connection.fileno()})\n")
    return connection


@functools.cache
def install() -> None:
    start_process = subprocess.Popen.__init__
    start_terminal = ptyprocess.PtyProcess.spawn.__func__
    uses_language_server = ShellFileOperations._lsp_local_only

    @functools.wraps(start_process)
    def start_confined_process(self: Any, args: Any, *positional: Any, **options: Any) -> None:
        words = [args] if isinstance(args, str | bytes | os.PathLike) else list(args)
        launcher = _launcher_for(words[0] if words else "")
        if launcher is None:
            return start_process(
                self, args if isinstance(args, str | bytes | os.PathLike) else words, *positional, **options
            )
        executable = options.pop("executable", None)
        if options.pop("shell", False):
            words = ["/bin/sh", "-c", *words]
        options["env"] = _without_secrets(options.get("env"))
        with ExitStack() as cleanup:
            if address := options["env"].get("HERMES_RPC_SOCKET"):
                connection = cleanup.enter_context(_connect_script(os.fsdecode(words[-1]), address))
                options["pass_fds"] = [connection.fileno()]
            return start_process(self, [*launcher, executable or words[0], *words[1:]], *positional, **options)

    def start_confined_terminal(cls: type, argv: list[str], *positional: Any, **options: Any) -> Any:
        if launcher := _launcher_for(argv[0]):
            argv = [*launcher, *argv]
            options["env"] = _without_secrets(options.get("env"))
        return start_terminal(cls, argv, *positional, **options)

    subprocess.Popen.__init__ = start_confined_process  # type: ignore[method-assign]
    ptyprocess.PtyProcess.spawn = classmethod(start_confined_terminal)
    # A language server is shared between sessions and is not confined, and it runs the project's build scripts.
    ShellFileOperations._lsp_local_only = lambda self: not is_confined() and uses_language_server(self)
