"""Runs inside the gateway, for Hermes Studio.

It writes the state of each MCP server to report.json, as the gateway has no route for that. Hermes 0.19
gives every profile the default's folder and MCP servers, so there it also gives each its own.

Studio wrote this file, and replaces it when it starts the gateway.
"""

import hashlib
import importlib
import json
import logging
import os
import shutil
import threading
import time
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from agent import secret_scope
from gateway import run
from hermes_cli import profiles, tools_config
from hermes_cli.config import load_config, read_raw_config
from hermes_constants import get_hermes_home
from tools import mcp_tool
from tools.registry import registry

REPORT = Path(__file__).parent / "report.json"
INTERVAL = 1.0
SHORTEST_SECRET = 8

logger = logging.getLogger("hermes_studio")


@dataclass
class Server:
    # Its name in the gateway, where one name can stand for only one server.
    key: str
    # With its variables filled in.
    config: dict[str, Any]
    # Of its entry in config.yaml, by which Studio tells that the entry has changed since.
    digest: str


def _optional_module(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


_discovery = _optional_module("tools.mcp_tool_discovery")
_is_multiplexed = secret_scope.is_multiplex_active()
_homes = dict(profiles.profiles_to_serve(True)) if _is_multiplexed else {"default": get_hermes_home()}


def _scope(profile: str) -> AbstractContextManager[object]:
    return run._profile_runtime_scope(_homes[profile]) if _is_multiplexed else nullcontext()


def _servers_of(profile: str) -> dict[str, Server]:
    loader = _optional_module("tools.mcp_tool_config") or mcp_tool
    with _scope(profile):
        written, filled = read_raw_config().get("mcp_servers"), loader._load_mcp_config()
    if not isinstance(written, dict):
        return {}

    def digest(entry: object) -> str:
        text = json.dumps(entry, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
        return hashlib.sha256(text.encode()).hexdigest()

    return {str(name): Server(str(name), filled.get(name, {}), digest(entry)) for name, entry in written.items()}


_servers = {profile: _servers_of(profile) for profile in _homes}


def _connect_profiles() -> None:
    """Profiles share a server whose settings are the same. Another with that name gets the profile's name added."""
    taken = {name: server.config for name, server in _servers["default"].items()}
    for profile in sorted(_homes.keys() - {"default"}):
        for name, server in _servers[profile].items():
            if taken.setdefault(name, server.config) != server.config:
                server.key = f"{name}__{profile}"
        with _scope(profile):
            wanted = {server.key: server.config for server in _servers[profile].values() if server.config}
            mcp_tool.register_mcp_servers(wanted)

    toolsets_of = tools_config._get_platform_tools
    by_home = {home.resolve(): _servers[profile] for profile, home in _homes.items()}
    names = {name for servers in _servers.values() for name in servers}

    def own_toolsets(*args: Any, **options: Any) -> set[str]:
        own = by_home.get(get_hermes_home().resolve(), {})
        enabled = toolsets_of(*args, **options)
        return {own[name].key if name in own else name for name in enabled if name in own or name not in names}

    tools_config._get_platform_tools = own_toolsets


def _folder() -> Path:
    """Of the profile whose turn this is, by the rule that Studio's file browser follows."""
    home = get_hermes_home()
    variables = secret_scope.load_env_file(home / ".env")
    said = [(load_config().get("terminal") or {}).get("cwd"), *map(variables.get, ["TERMINAL_CWD", "MESSAGING_CWD"])]
    named = next((folder for folder in said if str(folder).startswith(("/", "~"))), None)
    return Path(named).expanduser() if named else home / "workspace"


def _work_in_own_folders() -> None:
    from agent.runtime_cwd import set_session_cwd
    from gateway.platforms.api_server import APIServerAdapter
    from tools.approval import get_current_session_key
    from tools.terminal_tool import record_session_cwd

    create_agent = APIServerAdapter._create_agent

    def create_agent_in_folder(*args: Any, **options: Any) -> Any:
        agent = create_agent(*args, **options)
        if get_hermes_home().resolve() == _homes["default"].resolve():
            return agent
        folder, converse = _folder(), agent.run_conversation
        folder.mkdir(parents=True, exist_ok=True)

        def converse_in_folder(*args: Any, **options: Any) -> Any:
            # The system prompt, the terminal and the file tools each look the folder up under another key.
            set_session_cwd(str(folder))
            for key in filter(None, [get_current_session_key(default=""), options.get("task_id")]):
                record_session_cwd(key, str(folder))
            return converse(*args, **options)

        agent.run_conversation = converse_in_folder
        return agent

    APIServerAdapter._create_agent = create_agent_in_folder


def _status(server: Server) -> dict[str, Any]:
    """In the words of Hermes's get_mcp_status, which in 0.19 knows only the default's servers."""
    if not server.config:
        return {"status": "failed", "error": "Hermes refused its settings; see the gateway's log"}
    if _discovery:
        return _discovery.get_mcp_status({server.key: server.config})[0]
    if not mcp_tool._parse_boolish(server.config.get("enabled")):
        return {"status": "disabled"}
    if not mcp_tool._MCP_AVAILABLE:
        return {"status": "failed", "error": "Hermes was installed without its mcp extra"}
    if mcp_tool._make_check_fn(server.key)():
        return {"status": "connected"}
    if server.key in mcp_tool._server_connecting:
        return {"status": "connecting"}
    return {"status": "failed", "error": mcp_tool._server_connect_errors.get(server.key, "the connection was lost")}


def _without_secrets(error: str, config: dict[str, Any]) -> str:
    values = [config.get("url"), *(config.get("env") or {}).values(), *(config.get("headers") or {}).values()]
    for value in values:
        if isinstance(value, str) and len(value) >= SHORTEST_SECRET:
            error = error.replace(value, "…")
    return error


def _missing_command(config: dict[str, Any]) -> str | None:
    """Of this, Hermes says only that the connection was closed."""
    command = os.path.expanduser(str(config.get("command") or ""))
    is_found = not command or "url" in config or shutil.which(command, path=(config.get("env") or {}).get("PATH"))
    return None if is_found else f"the command {command} was not found"


def _describe(profile: str, server: Server) -> dict[str, Any]:
    with _scope(profile):
        status = _status(server)
        tools = registry.get_tool_names_for_toolset(f"mcp-{server.key}")
    error = None
    if status.get("error"):
        error = _missing_command(server.config) or _without_secrets(str(status["error"]), server.config)
    return {"digest": server.digest, "status": status["status"], "error": error, "tools": sorted(tools)}


def _report(last: str | None) -> str:
    states = {
        profile: {name: _describe(profile, server) for name, server in servers.items()}
        for profile, servers in _servers.items()
    }
    text = json.dumps(states)
    if text != last:
        draft = REPORT.with_suffix(".new")
        draft.touch(mode=0o600)
        draft.write_text(text, encoding="utf-8")
        draft.replace(REPORT)
    return text


def _keep_reporting(last: str) -> None:
    try:
        while True:
            time.sleep(INTERVAL)
            last = _report(last)
    except Exception:
        logger.exception("The state of the MCP servers is no longer reported to Hermes Studio")
        REPORT.unlink(missing_ok=True)


def handle(*_: object) -> None:
    """Hermes requires a handler. The work is done on loading, which comes before the first turn can arrive."""


if _is_multiplexed and not hasattr(run, "_discover_gateway_mcp_tools"):
    _connect_profiles()
if _is_multiplexed and not _optional_module("tools.terminal_scope") and os.getenv("TERMINAL_ENV", "local") == "local":
    _work_in_own_folders()
# Last, so that there is a report only if all of the above worked.
threading.Thread(target=_keep_reporting, args=[_report(None)], name="hermes-studio", daemon=True).start()
