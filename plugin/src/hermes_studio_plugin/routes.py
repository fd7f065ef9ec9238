"""The routes that Studio uses. They are added to the gateway's own server, and take the gateway's key."""

import asyncio
import functools
import json
import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from aiohttp import web
from hermes_cli.config import load_config
from hermes_cli.models import provider_model_ids
from hermes_constants import get_default_hermes_root, get_hermes_home

from . import agents, diagnosis, learning, sandbox, shell, stops
from .channel import Channel, Json
from .turn import Replay, Turn, starting_turn, turns

# A change that Studio's side cannot read needs a new number here.
PREFIX = "/v1/studio/gate-3"
TURN = PREFIX + "/turns/{run}/{attempt}"
POLL_SECONDS = 10.0
# Until a turn's agent has begun, Studio has to look for a failure at the gateway between two polls.
FIRST_POLL_SECONDS = 1.0
# How long the reports of an attempt that has ended are kept for a Studio that is down.
KEEP_SECONDS = 7 * 24 * 60 * 60
RESTART_NOTICE = (
    "Note from Hermes Studio: Hermes was restarted at this point. Finished calls were not run again. The shell's folder "
    "and variables are restored. Background processes and browser pages from before the restart may be lost."
)
BROWSER_NOTICE = "Note from Hermes Studio: this turn was set aside while it waited. Any browser pages have been closed."

Handler = Callable[[Any, web.Request], Awaitable[web.StreamResponse]]

_starting = asyncio.Lock()


def _configured_folder(config: Json) -> str | None:
    is_default_profile = get_hermes_home().resolve() == get_default_hermes_root().resolve()
    from_environment = os.environ.get("TERMINAL_CWD") if is_default_profile else None
    folders = (str(folder) for folder in ((config.get("terminal") or {}).get("cwd"), from_environment))
    return next((os.path.expanduser(folder) for folder in folders if folder.startswith(("/", "~"))), None)


def _default_model(config: Json) -> Json:
    model = config.get("model")
    return model if isinstance(model, dict) else {"default": model}


async def _status(_gateway: Any, request: web.Request) -> web.Response:
    launcher = sandbox.find_launcher(request.query.get("launcher"))
    diagnosis.launcher = launcher
    config = load_config()
    folders = {
        "hermesHome": str(get_hermes_home()),
        "userHome": str(Path.home()),
        "configured": _configured_folder(config),
    }
    model = _default_model(config).get("default")
    no_sandbox = launcher if isinstance(launcher, str) else None
    return web.json_response({"noSandbox": no_sandbox, "folders": folders, "model": str(model) if model else None})


async def _models(_gateway: Any, _request: web.Request) -> web.Response:
    models = await asyncio.to_thread(provider_model_ids, _default_model(load_config()).get("provider"))
    return web.json_response([str(model) for model in models])


async def _last_stop(_gateway: Any, _request: web.Request) -> web.Response:
    return web.json_response(stops.seconds_since_last())


async def _diagnose(_gateway: Any, _request: web.Request) -> web.Response:
    return web.json_response(await diagnosis.diagnose())


async def _forget_session(_gateway: Any, request: web.Request) -> web.Response:
    await asyncio.to_thread(shell.forget_session, request.match_info["session"])
    return web.json_response({})


async def _apply_pending(_gateway: Any, request: web.Request) -> web.Response:
    body = await request.json()
    return web.json_response(await asyncio.to_thread(learning.apply_pending, body["store"], body["id"], body["copy"]))


async def _start(gateway: Any, request: web.Request) -> web.StreamResponse:
    run, attempt = request.match_info["run"], int(request.match_info["attempt"])
    body = await request.json()
    async with _starting:
        earlier = turns.get(run)
        if earlier and earlier.attempt > attempt:
            raise web.HTTPConflict(text="a later attempt has begun")
        if earlier and earlier.attempt == attempt:
            return web.json_response({"run_id": earlier.run_id})
        if earlier:
            earlier.end("abandoned")
        turn = _new_turn(body, run, attempt, earlier)
        # Hermes makes the turn's agent in a task that inherits this variable.
        token = starting_turn.set(turn)
        try:
            response: web.Response = await gateway._handle_runs(request)
        finally:
            starting_turn.reset(token)
        if response.status < web.HTTPMultipleChoices.status_code:
            turn.run_id = json.loads(response.text or "")["run_id"]
            turns[run] = turn
        _forget_old_turns()
        return response


def _new_turn(body: Json, run: str, attempt: int, earlier: Turn | None) -> Turn:
    setup, session = body["studio"], body["session_id"]
    launcher = sandbox.find_launcher(setup["launcher"])
    notice, replay = None, setup["replay"]
    if attempt == 1:
        # The last turn may have been stopped while the gateway was down.
        shell.end_commands_of_session(session)
    else:
        has_browsed = earlier is not None and earlier.has_used_browser
        notice = RESTART_NOTICE if earlier is None else earlier.notice or (BROWSER_NOTICE if has_browsed else None)
    return Turn(
        session=session,
        attempt=attempt,
        channel=Channel(setup["patienceSeconds"]),
        workplace=shell.Workplace(session, setup["folder"], run, person=setup["memoryFolder"]),
        launcher=None if isinstance(launcher, str) else launcher,
        model=setup["model"],
        memory_folder=setup["memoryFolder"],
        own_sandbox=setup["sandbox"],
        is_confined=setup["isConfined"],
        replay=Replay(replay["isBare"], replay["learnedFolder"], replay["edit"]) if replay else None,
        notice=notice,
    )


def _forget_old_turns() -> None:
    for run, turn in list(turns.items()):
        if turn.is_over and turn.ending == "abandoned":
            # A parked turn can wait for days. Only its attempt's number and its notice are still needed.
            turn.agent = turn.reviewer = None
        if turn.is_over and turn.channel.silent_seconds() > KEEP_SECONDS:
            del turns[run]


def _turn_of(request: web.Request) -> Turn:
    turn = turns.get(request.match_info["run"])
    if turn is None or str(turn.attempt) != request.match_info["attempt"] or turn.ending == "abandoned":
        raise web.HTTPNotFound
    return turn


async def _messages(_gateway: Any, request: web.Request) -> web.Response:
    body = json.loads(await request.content.read())
    turn, listener, stored = _turn_of(request), body["listener"], body["stored"]
    if listener < turn.listener:
        raise web.HTTPConflict(text="another node has taken this turn over")
    if listener > turn.listener and turn.agent and turn.agent.transcript:
        turn.agent.transcript.repeat_streams()
    turn.listener = listener
    for answer in body["answers"]:
        turn.channel.answer(answer["message"], answer["answer"])
    messages = await turn.channel.fetch(stored, POLL_SECONDS if stored else FIRST_POLL_SECONDS)
    return web.Response(text=messages, content_type="application/json")


async def _answer(_gateway: Any, request: web.Request) -> web.Response:
    body = json.loads(await request.content.read())
    _turn_of(request).channel.answer(body["message"], body["answer"])
    return web.json_response({})


async def _stop(_gateway: Any, request: web.Request) -> web.Response:
    _turn_of(request).end("stopped")
    return web.json_response({})


async def _abandon(_gateway: Any, request: web.Request) -> web.Response:
    turn = _turn_of(request)
    turn.ending = "abandoned"
    turn.interrupt()
    return web.json_response({})


async def _forget_turn(_gateway: Any, request: web.Request) -> web.Response:
    run = request.match_info["run"]
    if turn := turns.pop(run, None):
        turn.end("abandoned")
    await asyncio.to_thread(shell.end_commands_of_run, run)
    if turn and turn.replay:
        await asyncio.to_thread(shell.forget_session, turn.session)
    return web.json_response({})


ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", PREFIX + "/status", _status),
    ("GET", PREFIX + "/models", _models),
    ("GET", PREFIX + "/last-stop", _last_stop),
    ("POST", PREFIX + "/diagnosis", _diagnose),
    ("POST", PREFIX + "/pending", _apply_pending),
    ("DELETE", PREFIX + "/sessions/{session}", _forget_session),
    ("DELETE", PREFIX + "/turns/{run}", _forget_turn),
    ("POST", TURN + "/start", _start),
    ("POST", TURN + "/messages", _messages),
    ("POST", TURN + "/answers", _answer),
    ("POST", TURN + "/stop", _stop),
    ("POST", TURN + "/abandon", _abandon),
]


def route_table(gateway: Any) -> list[tuple[str, str, Callable[[web.Request], Awaitable[web.StreamResponse]]]]:
    async def serve(handler: Handler, request: web.Request) -> web.StreamResponse:
        refusal: web.Response | None = gateway._check_auth(request)
        return await handler(gateway, request) if refusal is None else refusal

    agents.install()
    stops.install()
    shell.forget_unused_sessions()
    return [(method, path, functools.partial(serve, handler)) for method, path, handler in ROUTES]
