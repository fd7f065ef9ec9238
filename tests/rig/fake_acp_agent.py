#!/usr/bin/env python3
"""An ACP agent with no model, for the faults that a real one will not produce.

    fake_acp_agent.py FOLDER [before|after|never]

It keeps its sessions, its pid and a log of requests in FOLDER. The second argument says when `session/load` replays the
history. A prompt's last line says what to do: `say TEXT`, `repeat COUNT TEXT`, `code COUNT`, `shell COMMAND`,
`slow`, `work`, `ask`, `hang` or `crash`.
With a file `signed-out` in FOLDER it wants `authenticate` first, as codex-acp does, and takes OPENAI_API_KEY for that.
"""

import json
import os
import queue
import sys
import threading
import time
import uuid
from pathlib import Path
from typing import Any

FOLDER = Path(sys.argv[1])
REPLAY = sys.argv[2] if len(sys.argv) > 2 else "before"
OFFER = {
    "modes": {"currentModeId": "build", "availableModes": [{"id": id, "name": id} for id in ("build", "plan")]},
    "models": {
        "currentModelId": "small",
        "availableModels": [{"modelId": id, "name": id} for id in ("small", "large")],
    },
}
printing = threading.Lock()
# By session: a permission's outcome, or None for a cancel.
signals: dict[str, queue.Queue[Any]] = {}
costs: dict[str, float] = {}


def send(**message: Any) -> None:
    with printing:
        print("npm notice: this line is no message")
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(session: str, kind: str, /, **fields: Any) -> None:
    send(method="session/update", params={"sessionId": session, "update": {"sessionUpdate": kind, **fields}})


def say(session: str, text: str, kind: str = "agent_message_chunk") -> None:
    update(session, kind, content={"type": "text", "text": text})


def ask(session: str) -> str:
    call = {"toolCallId": uuid.uuid4().hex, "title": "Clean", "kind": "execute", "rawInput": {"command": "make clean"}}
    update(session, "tool_call", **call)
    options = [{"optionId": kind, "name": kind, "kind": kind} for kind in ("allow_once", "allow_always", "reject_once")]
    send(
        id=session,
        method="session/request_permission",
        params={"sessionId": session, "toolCall": call, "options": options},
    )
    chosen = (signals[session].get() or {}).get("optionId", "cancelled")
    if chosen == "allow_once":
        update(session, "tool_call_update", toolCallId=call["toolCallId"], status="completed")
    return f"You chose {chosen}."


def work(session: str) -> str:
    say(session, "Thinking it over.", "agent_thought_chunk")
    steps = [("Read the notes", "completed"), ("Mend the typo", "in_progress"), ("Run the tests", "pending")]
    update(session, "plan", entries=[{"content": step, "priority": "high", "status": status} for step, status in steps])
    edit = {"type": "diff", "path": "/notes.txt", "oldText": "teh tide\n", "newText": "the tide\n"}
    update(
        session, "tool_call", toolCallId="edit", title="Edit notes.txt", kind="edit", status="completed", content=[edit]
    )
    return "Mended."


def prompt(id: Any, session: str, text: str) -> None:
    verb, _, rest = text.splitlines()[-1].partition(" ")
    reply, reason = rest if verb == "say" else f"Heard {verb}", "end_turn"
    if verb == "crash":
        print("out of memory", file=sys.stderr, flush=True)
        os._exit(3)
    elif verb == "hang":
        say(session, "Working")
        reply, reason = signals[session].get() or "", "cancelled"
    elif verb == "slow":
        for number in range(30):
            say(session, f"w{number} ")
            time.sleep(0.1)
        reply = "done"
    elif verb == "repeat":
        count, _, piece = rest.partition(" ")
        reply = piece * int(count)
    elif verb == "code":
        reply = "```python\n" + "x = 12345\n" * int(rest) + "```"
    elif verb == "shell":
        reply = f"```sh\n{rest}\n```"
    elif verb in ("ask", "work"):
        reply = ask(session) if verb == "ask" else work(session)
    say(session, reply)
    with (FOLDER / session).open("a") as history:
        history.write(json.dumps(reply) + "\n")
    # As claude-agent-acp has it, tokens are this prompt's own, and the cost is that of all in this process.
    turns = len((FOLDER / session).read_text().splitlines())
    costs[session] = costs.get(session, 0) + 0.25
    update(session, "usage_update", used=110 * turns, size=50_000, cost={"amount": costs[session], "currency": "USD"})
    usage = {"inputTokens": 100 * turns, "outputTokens": 10, "totalTokens": 100 * turns + 10}
    send(id=id, result={"stopReason": reason, "usage": usage})


def replay(session: str, when: str) -> None:
    for line in (FOLDER / session).read_text().splitlines() if REPLAY == when else []:
        time.sleep(0.05)
        say(session, json.loads(line))


FOLDER.mkdir(parents=True, exist_ok=True)
(FOLDER / "pid").write_text(str(os.getpid()))
for line in sys.stdin:
    message = json.loads(line)
    with (FOLDER / "log").open("a") as log:
        log.write(json.dumps({**message, "cwd": os.getcwd(), "password": os.environ.get("HERMES_API_TOKEN")}) + "\n")
    id, method, params = message.get("id"), message.get("method"), message.get("params", {})
    session = params.get("sessionId", uuid.uuid4().hex)
    if method is None:
        signals[id].put(message["result"]["outcome"])
    elif method == "initialize":
        send(
            id=id,
            result={
                "protocolVersion": 1,
                "agentCapabilities": {"loadSession": True, "promptCapabilities": {"image": True}},
                "authMethods": [{"id": "chat-gpt", "name": "ChatGPT"}, {"id": "api-key", "name": "API Key"}],
            },
        )
    elif method == "authenticate" and "OPENAI_API_KEY" not in os.environ:
        send(id=id, error={"code": -32603, "message": "Internal error: CODEX_API_KEY or OPENAI_API_KEY is not set"})
    elif method == "authenticate":
        (FOLDER / "signed-out").unlink()
        send(id=id, result={})
    elif method == "session/new" and (FOLDER / "signed-out").exists():
        send(id=id, error={"code": -32000, "message": "Authentication required"})
    elif method == "session/new":
        (FOLDER / session).touch()
        send(id=id, result={"sessionId": session, **OFFER})
        update(session, "available_commands_update", availableCommands=[{"name": "log-out", "description": "Sign out"}])
    elif method == "session/load":
        replay(session, "before")
        send(id=id, result=OFFER)
        replay(session, "after")
    elif method == "session/prompt":
        signals[session] = queue.Queue()
        threading.Thread(target=prompt, args=(id, session, params["prompt"][0]["text"]), daemon=True).start()
    elif method == "session/cancel":
        signals[session].put(None)
    else:
        send(id=id, result={})
# As some do, it outlives its input for a while.
time.sleep(20)
