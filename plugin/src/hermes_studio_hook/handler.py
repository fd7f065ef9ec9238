"""A gateway hook that does two things for Hermes Studio.

It writes the state of each MCP server to report.json, because the gateway has no route for that.
It also gives each profile its own folder and MCP servers, because Hermes 0.19 gives every profile
those of the default profile.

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
from typing import Any, NotRequired, TypedDict

from agent import secret_scope
from gateway import run as gateway_run
from hermes_cli import profiles, tools_config
from hermes_cli.config import load_config, read_raw_config
from hermes_constants import get_hermes_home
from tools import mcp_tool
from tools.registry import registry

REPORT_FILE = Path(__file__).parent / "report.json"
REPORT_INTERVAL_SECONDS = 1.0
MIN_SECRET_LENGTH = 8

logger = logging.getLogger("hermes_studio")


@dataclass
class McpServer:
    # Its name in the gateway, where names must be unique across all profiles.
    gateway_name: str
    # Its settings, with variables filled in. They are empty if Hermes refused them.
    config: dict[str, Any]
    # A hash of its entry in config.yaml. Studio uses it to see that the entry changed after the gateway started.
    digest: str


class ServerStatus(TypedDict):
    status: str
    error: NotRequired[str]


class ServerReport(TypedDict):
    """One server in report.json."""

    digest: str
    status: str
    error: str | None
    tools: list[str]


def _optional_module(name: str) -> ModuleType | None:
    """For the modules that only releases after 0.19 have."""
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


_mcp_discovery = _optional_module("tools.mcp_tool_discovery")
_serves_profiles: bool = secret_scope.is_multiplex_active()
_home_by_profile: dict[str, Path] = (
    dict(profiles.profiles_to_serve(True)) if _serves_profiles else {"default": get_hermes_home()}
)


def _profile_scope(profile: str) -> AbstractContextManager[object]:
    """Inside this, Hermes reads the profile's home and secrets."""
    if not _serves_profiles:
        return nullcontext()
    scope: AbstractContextManager[object] = gateway_run._profile_runtime_scope(_home_by_profile[profile])
    return scope


def _digest(entry: object) -> str:
    text = json.dumps(entry, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
    return hashlib.sha256(text.encode()).hexdigest()


def _read_servers(profile: str) -> dict[str, McpServer]:
    loader = _optional_module("tools.mcp_tool_config") or mcp_tool
    with _profile_scope(profile):
        entries = read_raw_config().get("mcp_servers")
        configs = loader._load_mcp_config()
    if not isinstance(entries, dict):
        return {}
    return {str(name): McpServer(str(name), configs.get(name, {}), _digest(entry)) for name, entry in entries.items()}


_servers_by_profile = {profile: _read_servers(profile) for profile in _home_by_profile}


def _connect_profile_servers() -> None:
    """Profiles share a server that has the same name and settings. If only the name is the same, it is renamed."""
    config_by_name = {name: server.config for name, server in _servers_by_profile["default"].items()}
    for profile in sorted(_home_by_profile.keys() - {"default"}):
        servers = _servers_by_profile[profile]
        for name, server in servers.items():
            first_config = config_by_name.setdefault(name, server.config)
            if first_config != server.config:
                server.gateway_name = f"{name}__{profile}"
        accepted = {server.gateway_name: server.config for server in servers.values() if server.config}
        with _profile_scope(profile):
            mcp_tool.register_mcp_servers(accepted)


def _offer_profiles_only_their_own_servers() -> None:
    get_platform_tools = tools_config._get_platform_tools
    servers_by_home = {home.resolve(): _servers_by_profile[profile] for profile, home in _home_by_profile.items()}
    all_server_names = {name for servers in _servers_by_profile.values() for name in servers}

    def get_profile_tools(*args: object, **options: object) -> set[str]:
        own_servers = servers_by_home.get(get_hermes_home().resolve(), {})
        toolsets = set()
        for name in get_platform_tools(*args, **options):
            if name in own_servers:
                toolsets.add(own_servers[name].gateway_name)
            elif name not in all_server_names:
                toolsets.add(name)
        return toolsets

    tools_config._get_platform_tools = get_profile_tools


def _current_profile_folder() -> Path:
    """The working folder of the profile whose turn this is. Studio's file browser follows the same rule."""
    home: Path = get_hermes_home()
    variables = secret_scope.load_env_file(home / ".env")
    terminal = load_config().get("terminal") or {}
    for folder in (terminal.get("cwd"), variables.get("TERMINAL_CWD"), variables.get("MESSAGING_CWD")):
        if str(folder).startswith(("/", "~")):
            return Path(str(folder)).expanduser()
    return home / "workspace"


def _run_profiles_in_their_own_folders() -> None:
    from agent.runtime_cwd import set_session_cwd
    from gateway.platforms.api_server import APIServerAdapter
    from tools.approval import get_current_session_key
    from tools.terminal_tool import record_session_cwd

    create_agent = APIServerAdapter._create_agent

    def create_agent_in_folder(*args: object, **options: object) -> object:
        agent = create_agent(*args, **options)
        if get_hermes_home().resolve() == _home_by_profile["default"].resolve():
            return agent
        folder = _current_profile_folder()
        folder.mkdir(parents=True, exist_ok=True)
        run_conversation = agent.run_conversation

        def run_conversation_in_folder(*args: object, **options: object) -> object:
            # The system prompt, the terminal and the file tools each look the folder up under a different key.
            set_session_cwd(str(folder))
            for key in (get_current_session_key(default=""), options.get("task_id")):
                if key:
                    record_session_cwd(key, str(folder))
            return run_conversation(*args, **options)

        agent.run_conversation = run_conversation_in_folder
        return agent

    APIServerAdapter._create_agent = create_agent_in_folder


def _status(server: McpServer) -> ServerStatus:
    """Gives the same statuses as Hermes's get_mcp_status, which in 0.19 knows only the default profile's servers."""
    name = server.gateway_name
    if not server.config:
        return {"status": "failed", "error": "Hermes refused its settings; see the gateway's log"}
    if _mcp_discovery:
        status: ServerStatus = _mcp_discovery.get_mcp_status({name: server.config})[0]
        return status
    if not mcp_tool._parse_boolish(server.config.get("enabled")):
        return {"status": "disabled"}
    if not mcp_tool._MCP_AVAILABLE:
        return {"status": "failed", "error": "Hermes was installed without its mcp extra"}
    is_connected = mcp_tool._make_check_fn(name)
    if is_connected():
        return {"status": "connected"}
    if name in mcp_tool._server_connecting:
        return {"status": "connecting"}
    return {"status": "failed", "error": mcp_tool._server_connect_errors.get(name, "the connection was lost")}


def _mask_secrets(error: str, config: dict[str, Any]) -> str:
    variables = config.get("env") or {}
    headers = config.get("headers") or {}
    for value in [config.get("url"), *variables.values(), *headers.values()]:
        if isinstance(value, str) and len(value) >= MIN_SECRET_LENGTH:
            error = error.replace(value, "…")
    return error


def _missing_command_error(config: dict[str, Any]) -> str | None:
    """When a server's command does not exist, Hermes says only that the connection was closed."""
    command = os.path.expanduser(str(config.get("command") or ""))
    if not command or "url" in config:
        return None
    variables = config.get("env") or {}
    if shutil.which(command, path=variables.get("PATH")):
        return None
    return f"the command {command} was not found"


def _server_report(profile: str, server: McpServer) -> ServerReport:
    with _profile_scope(profile):
        status = _status(server)
        tools = registry.get_tool_names_for_toolset(f"mcp-{server.gateway_name}")
    error = None
    if status.get("error"):
        error = _missing_command_error(server.config) or _mask_secrets(str(status["error"]), server.config)
    return {"digest": server.digest, "status": status["status"], "error": error, "tools": sorted(tools)}


def _write_report(previous_text: str | None) -> str:
    """Writes the report if it has changed, and returns its text."""
    report = {
        profile: {name: _server_report(profile, server) for name, server in servers.items()}
        for profile, servers in _servers_by_profile.items()
    }
    text = json.dumps(report)
    if text != previous_text:
        temporary_file = REPORT_FILE.with_suffix(".new")
        temporary_file.touch(mode=0o600)
        temporary_file.write_text(text, encoding="utf-8")
        temporary_file.replace(REPORT_FILE)
    return text


def _keep_report_current(text: str) -> None:
    try:
        while True:
            time.sleep(REPORT_INTERVAL_SECONDS)
            text = _write_report(text)
    except Exception:
        logger.exception("The state of the MCP servers is no longer reported to Hermes Studio")
        REPORT_FILE.unlink(missing_ok=True)


def _start() -> None:
    if _serves_profiles:
        hermes_separates_servers = hasattr(gateway_run, "_discover_gateway_mcp_tools")
        if not hermes_separates_servers:
            _connect_profile_servers()
            _offer_profiles_only_their_own_servers()
        hermes_separates_folders = _optional_module("tools.terminal_scope") is not None
        if not hermes_separates_folders and os.getenv("TERMINAL_ENV", "local") == "local":
            _run_profiles_in_their_own_folders()
    # This comes last, so that Studio finds a report only if everything above worked.
    text = _write_report(None)
    threading.Thread(target=_keep_report_current, args=[text], name="hermes-studio", daemon=True).start()


def handle(*_: object) -> None:
    """Hermes requires this function. The work is done on import instead, which happens before any turn can arrive."""


_start()
