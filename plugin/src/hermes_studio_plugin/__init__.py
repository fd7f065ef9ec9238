"""Puts Hermes Studio inside the agent's loop.

Studio starts its turns through routes that this plugin adds to the gateway. Each model call and tool call of such a
turn waits for Studio's answer. The plugin decides nothing, and leaves all other turns alone.

Studio wrote these files, and replaces them when the plugin is installed again.
"""

import json
import logging
import os
import sys
from typing import Any


def register(ctx: Any) -> None:
    """Hermes calls this when it loads the plugin."""
    # Newer releases of Hermes load a copy for each profile. The first copy serves them all.
    if sys.modules.setdefault("hermes_studio_plugin_in_use", sys.modules[__name__]) is not sys.modules[__name__]:
        return
    if "HERMES_STUDIO_SANDBOX" in os.environ:
        ctx.register_middleware("tool_execution", _around_program_tool)
        from . import programs

        programs.install()
    elif "gateway" in sys.argv or "gateway.run" in sys.modules:
        _add_routes()


def _add_routes() -> None:
    from gateway.platforms.api_server import APIServerAdapter

    own_routes = APIServerAdapter._http_route_table

    def all_routes(gateway: object) -> list[object]:
        try:
            # This imports Hermes's agent, which cannot be done while Hermes is loading its plugins.
            from . import routes

            return [*own_routes(gateway), *routes.route_table(gateway)]
        except Exception:
            # The gateway works without these routes, and Studio then says that its sessions are unconfined.
            logging.getLogger("hermes_studio").exception("Hermes Studio's plugin does not work with this Hermes")
            return list(own_routes(gateway))

    APIServerAdapter._http_route_table = all_routes


def _around_program_tool(**call: Any) -> Any:
    try:
        from . import programs

        return programs.around_tool(**call)
    except Exception as error:  # noqa: BLE001 - if this raised, Hermes would run the tool unconfined
        return json.dumps({"error": f"BLOCKED: Hermes Studio's plugin failed: {error!r}"})
