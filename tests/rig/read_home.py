#!/usr/bin/env python3
"""Asks Hermes what it makes of some homes. Run it with Hermes's own Python.

Its input is JSON with a list of "homes" and a list of "replies". It prints what Hermes reads in each home, which of
the replies its scheduler would not deliver, and some of its constants. Each home has a process of its own, which
can open no connection.
"""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from resolve_route import in_a_process  # isort: split

import toolsets
from agent import model_metadata, prompt_builder
from cron import scheduler
from gateway import run
from gateway.config import Platform, load_gateway_config
from gateway.session_context import set_session_vars
from hermes_cli import config, runtime_provider
from hermes_cli.env_loader import load_hermes_dotenv
from tools import skills_tool


def skills() -> dict[str, str]:
    """Those that the model is told of and that its tools find, each with its description."""
    set_session_vars(platform="api_server")
    told = re.findall(r"^    - (.+?)(?:: .*)?$", prompt_builder.build_skills_system_prompt(), re.MULTILINE)
    found = skills_tool._find_all_skills()
    return {skill["name"]: skill["description"].strip() for skill in found if skill["name"] in told}


def read(home: str) -> dict[str, Any]:
    os.environ["HERMES_HOME"] = home
    run._hermes_home = Path(home)
    inherited = dict(os.environ)
    load_hermes_dotenv(hermes_home=home)
    variables = {name: value for name, value in os.environ.items() if inherited.get(name) != value}
    api_server = load_gateway_config().platforms.get(Platform.API_SERVER)
    return {
        "variables": variables,
        "config": config.read_raw_config(),
        "model": run._resolve_gateway_model(),
        "provider": runtime_provider.resolve_requested_provider(),
        "address": runtime_provider._get_model_config().get("base_url"),
        "gatewayKey": api_server and api_server.extra.get("key"),
        "maxTurns": run._current_max_iterations(),
        "skills": skills(),
    }


if __name__ == "__main__":
    asked = json.load(sys.stdin)
    answer = {
        "homes": [in_a_process(read, home) for home in asked["homes"]],
        "silent": [scheduler._is_cron_silence_response(reply) for reply in asked["replies"]],
        "toolsets": [name for name in toolsets.TOOLSETS if not name.startswith("hermes-")],
        "minWindow": model_metadata.MINIMUM_CONTEXT_LENGTH,
    }
    print(json.dumps(answer))
