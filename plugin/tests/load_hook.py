"""Loads the hook as a starting gateway does, and writes what it observes to the file named by the first argument.

It runs in Hermes's Python and in a process of its own, because the hook patches Hermes and starts a thread.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from agent import runtime_cwd, secret_scope
from gateway import hooks, run
from gateway.platforms.api_server import APIServerAdapter
from hermes_cli import profiles, tools_config
from hermes_cli.config import load_config, read_raw_config
from hermes_constants import get_hermes_home
from tools import approval, mcp_tool, terminal_tool
from tools.registry import registry

REPORT_FILE: Path = get_hermes_home() / "hooks/hermes-studio/report.json"


def read_report() -> Any:
    return json.loads(REPORT_FILE.read_text()) if REPORT_FILE.exists() else None


def report_after(change: Callable[[], object]) -> Any:
    before = read_report()
    change()
    deadline = time.monotonic() + 30
    while read_report() == before and time.monotonic() < deadline:
        time.sleep(0.05)
    return read_report()


def folders_of_turn(task_id: str) -> list[str | None]:
    """Stands in for an agent's turn. Gives the folder of the system prompt, of the terminal and of the file tools."""
    return [
        str(runtime_cwd.resolve_agent_cwd()),
        terminal_tool.get_session_cwd(approval.get_current_session_key()),
        terminal_tool.get_session_cwd(task_id),
    ]


def observe_profile(name: str, home: Path) -> dict[str, Any]:
    with run._profile_runtime_scope(home):
        approval.set_current_session_key(f"session-{name}")
        runtime_cwd.set_session_cwd(None)
        return {
            "toolsets": sorted(tools_config._get_platform_tools(load_config(), "api_server")),
            "folders": APIServerAdapter._create_agent().run_conversation(task_id=f"task-{name}"),
        }


def main() -> None:
    serves_profiles = read_raw_config().get("multiplex_profiles", False)
    secret_scope.set_multiplex_active(serves_profiles)
    mcp_tool.discover_mcp_tools()
    APIServerAdapter._create_agent = lambda: SimpleNamespace(run_conversation=folders_of_turn)
    if "--without-server-registration" in sys.argv:
        del mcp_tool.register_mcp_servers
    hooks.HookRegistry().discover_and_load()

    observed = {"report": read_report()}
    if observed["report"] is not None:
        observed["mode"] = REPORT_FILE.stat().st_mode & 0o777
        if serves_profiles:
            observed["profiles"] = {
                name: observe_profile(name, home) for name, home in profiles.profiles_to_serve(True)
            }
        else:
            error = "refused token-from-env and token-in-header at level 3"
            observed["after_error"] = report_after(lambda: mcp_tool._server_connect_errors.update(crashes=error))
            observed["after_crash"] = report_after(lambda: setattr(registry, "get_tool_names_for_toolset", None))
    Path(sys.argv[1]).write_text(json.dumps(observed))
    mcp_tool.shutdown_mcp_servers()


if __name__ == "__main__":
    main()
