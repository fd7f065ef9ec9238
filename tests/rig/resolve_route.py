#!/usr/bin/env python3
"""Asks Hermes where a turn's prompt would go, and with which key. Run it with Hermes's own Python.

Given a JSON list of {"home", "alias"}, it prints a list of {"address", "key", "mode"} or {"error"}.
The API server makes its agent as it does for a turn, but the agent only notes what it was given.
Each home has a process of its own, which can open no connection.
"""

import json
import os
import socket
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn


def refuse(*_: object, **__: object) -> NoReturn:
    raise OSError("this process opens no connections")


socket.socket.connect = socket.socket.connect_ex = socket.getaddrinfo = refuse  # type: ignore[method-assign]

import run_agent
from gateway import run
from gateway.config import Platform, load_gateway_config
from gateway.platforms.api_server import APIServerAdapter
from hermes_cli.env_loader import load_hermes_dotenv


def resolve(home: str, alias: str | None) -> dict[str, Any]:
    os.environ["HERMES_HOME"] = home
    run._hermes_home = Path(home)
    load_hermes_dotenv(hermes_home=home)
    run_agent.AIAgent = dict
    server = APIServerAdapter(load_gateway_config().platforms[Platform.API_SERVER])
    server._ensure_session_db = lambda: None
    route = server._resolve_route(alias)
    if alias and not route:
        return {"error": f"there is no alias {alias}"}
    try:
        given = server._create_agent(route=route)
    except RuntimeError as error:
        return {"error": str(error)}
    return {"address": given["base_url"], "key": given["api_key"], "mode": given["api_mode"]}


def in_a_process(ask: Callable[..., object], *arguments: object) -> object:
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        with os.fdopen(writing, "w") as pipe:
            json.dump(ask(*arguments), pipe, default=str)
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        answer = json.load(pipe)
    os.waitpid(child, 0)
    return answer


if __name__ == "__main__":
    print(json.dumps([in_a_process(resolve, case["home"], case.get("alias")) for case in json.loads(sys.argv[1])]))
