"""Connects to one MCP server with Hermes's own client, and prints its tools or the failure as JSON.

Studio runs it in Hermes's Python, with the server's name, its entry and a time limit as JSON on standard input.
"""

import json
import os
import shutil
import sys
import tempfile
from typing import IO, Any

MIN_SECRET_LENGTH = 8
MAX_LOG_CHARACTERS = 1000


def _without_secrets(text: str, config: dict[str, Any]) -> str:
    variables = config.get("env") or {}
    headers = config.get("headers") or {}
    for value in [config.get("url"), *variables.values(), *headers.values()]:
        if isinstance(value, str) and len(value) >= MIN_SECRET_LENGTH:
            text = text.replace(value, "…")
    return text


def _why_it_failed(error: Exception, config: dict[str, Any], seconds: int) -> str:
    command = os.path.expanduser(str(config.get("command") or ""))
    if command and not shutil.which(command, path=(config.get("env") or {}).get("PATH")):
        return f"the command {command} was not found"
    if isinstance(error, TimeoutError):
        return f"the server did not list its tools within {seconds} seconds"
    return str(error) or type(error).__name__


def _probe(name: str, config: dict[str, Any], seconds: int, log: IO[str]) -> dict[str, object]:
    from hermes_cli import mcp_config
    from tools import mcp_tool

    if not mcp_tool._MCP_AVAILABLE:
        return {"error": "Hermes was installed without its mcp extra"}
    # What a program says as it fails is usually the reason. Hermes would add it to a log that all servers share.
    mcp_tool._mcp_stderr_log_fh = log
    try:
        tools = mcp_config._probe_single_server(name, config, seconds)
    except Exception as error:  # noqa: BLE001 - whatever went wrong is the result
        resolved = mcp_config._resolve_mcp_server_config(config)
        log.seek(0)
        said = "".join(line for line in log if not line.startswith("=====")).strip()
        return {
            "error": _without_secrets(_why_it_failed(error, resolved, seconds), resolved),
            "log": _without_secrets(said, resolved)[-MAX_LOG_CHARACTERS:] or None,
        }
    return {"tools": [{"name": tool, "description": description} for tool, description in tools]}


def main() -> None:
    request = json.load(sys.stdin.buffer)
    # Whatever Hermes prints must not get into the result.
    result = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    with tempfile.TemporaryFile("a+", encoding="utf-8", errors="replace") as log:
        json.dump(_probe(request["name"], request["config"], request["seconds"], log), result)
    result.flush()
    # Hermes's threads could keep the process alive.
    os._exit(0)


if __name__ == "__main__":
    main()
