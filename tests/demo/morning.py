#!/usr/bin/env python3
"""A morning's work on a small tide service, done through Studio's public API: STUDIO_TOKEN=… morning.py URL"""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

HERE = Path(__file__).parent
OPENER = build_opener(ProxyHandler({}))
PATIENCE_SECONDS = 180

SKILL = """---
name: tide-tables
description: Reads a station's tide table, and reports times in the station's own zone.
---

# Tide tables

1. Find the station's zone in `stations.csv`.
2. Compare whole instants, never times of day.
"""

# The turns that chat() keeps for suite().
CASES: list[dict] = []


def call(path: str, body: dict | None = None, method: str | None = None) -> dict:
    data = None if body is None else json.dumps(body).encode()
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ['STUDIO_TOKEN']}"}
    request = Request(f"{sys.argv[1]}/api/{path}", data, headers, method=method)
    try:
        with OPENER.open(request, timeout=PATIENCE_SECONDS) as reply:
            return json.load(reply)
    except HTTPError as error:
        sys.exit(f"{request.get_method()} /api/{path} gave {error.code}: {error.read().decode()}")


def wait(what: str, path: str, holds: Callable[[dict], object]) -> dict:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds(reply := call(path)):
        if time.monotonic() > deadline:
            sys.exit(f"Gave up waiting until {what}: {reply}")
        time.sleep(0.1)
    return reply


def session(label: str) -> str:
    return call("sessions", {"label": label})["sessionKey"]


def send(key: str, message: str) -> str:
    return call("sessions/send", {"sessionKey": key, "message": message})["runId"]


def finish(run: str) -> str:
    wait("a turn has completed", f"runs/{run}", lambda reply: reply["run"]["status"] == "completed")
    return run


def question(key: str) -> str:
    pending = f"approvals?status=pending&sessionKey={key}"
    return wait("the agent asks", pending, lambda reply: reply["approvals"])["approvals"][0]["id"]


def complete(dispatch: str) -> None:
    wait("a dispatch has completed", f"dispatches/{dispatch}", lambda reply: reply["dispatch"]["status"] == "completed")


def write(path: str, content: str) -> None:
    call("files", {"path": path, "content": content})


def keep_as_case(run: str, name: str, *checks: dict) -> None:
    CASES.append({"runId": run, "name": name, "checks": checks})


def set_up() -> None:
    """Setting up a project, a skill and a budget"""
    for file in sorted((HERE / "workspace").glob("*.*")):
        write(file.name, file.read_text())
    for folder in "build", "exports", "scratch":
        write(f"{folder}/last-week.txt", "Left over from last week.\n")
    call("skills/install", {"content": SKILL})
    call("patterns", {"kind": "pattern", "text": "Lead with the answer, then give the evidence."})
    call("patterns", {"kind": "correction", "text": "Give tide times in the station's zone, not in UTC."})
    call("prices", {"model": "scripted", "input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75})
    call("budgets", {"scope": "global", "period": "day", "limitUsd": 2})
    call("rules", {"effect": "deny", "tool": "terminal", "pattern": "git push --force"})
    call(
        "analytics/queries",
        {"name": "Busiest tools", "sql": "SELECT tool, count(*) FROM analytics_tool_calls GROUP BY 1"},
    )


def chat() -> None:
    """Chatting, with tools, an approval, a refusal and a fork"""
    key = session("Fix the midnight bug")
    finish(send(key, "The service finds no next tide late in the evening. Can you fix it?"))
    finish(send(session("A lesson to keep"), "Remember to always compare whole instants."))

    stations = session("Missing readings")
    run = finish(send(stations, "Which station is losing readings?"))
    reads = {"kind": "calls", "tool": "read_file"}
    keep_as_case(run, "Finds the station that loses readings", reads, {"kind": "contains", "text": "Salt Marsh"})
    run = send(stations, "Drop the raw exports, then.")
    call(f"approvals/{question(stations)}/deny", {})
    finish(run)

    scratch = session("Tidy the workspace")
    run = send(scratch, "Delete the scratch folder.")
    call(f"approvals/{question(scratch)}/approve", {"scope": "once"})
    finish(run)

    caching = session("Caching predictions")
    run = finish(send(caching, "How should we cache predictions?"))
    keep_as_case(run, "Advises on caching without tools", {"kind": "max_calls", "count": 0})
    edited = {"redoRunId": run, "message": "How should we cache predictions behind a CDN?"}
    finish(call(f"sessions/{caching}/fork", edited)["runId"])
    run = finish(send(session("Background for the help page"), "What causes tides? Give sources."))
    keep_as_case(run, "Gives its sources", {"kind": "contains", "text": "https://"}, {"kind": "no_approval"})


def crew() -> None:
    """Running a crew's workflow"""
    roles = {"kai": "executor", "ada": "reviewer", "nova": "specialist", "bill": "coordinator"}
    members = [{"persona": persona, "role": role} for persona, role in roles.items()]
    made = call("crews", {"name": "Release crew", "goal": "Check and describe each release", "members": members})[
        "crew"
    ]
    steps = [
        ("changes", "List the changes", "List what has changed since the last release.", 40, 140),
        ("checks", "Run the checks", "Run the checks, and say what they leave out.", 340, 40),
        ("risks", "Review for risks", "Look for risks in the changes.", 340, 240),
        ("notes", "Write the notes", "Write the release notes.", 640, 140),
    ]
    tasks = [
        {"id": name, "label": label, "prompt": prompt, "x": x, "y": y, "assigneeId": member["id"]}
        for (name, label, prompt, x, y), member in zip(steps, made["members"])
    ]
    pairs = [("changes", "checks"), ("changes", "risks"), ("checks", "notes"), ("risks", "notes")]
    edges = [{"from": source, "to": target} for source, target in pairs]
    call(f"crews/{made['id']}/workflow", {"tasks": tasks, "edges": edges}, "PUT")
    order = {"goal": "Release 1.4.1", "strategy": "dag", "reviewTask": True}
    complete(call(f"crews/{made['id']}/dispatch", order)["dispatchId"])


def mission() -> None:
    """Running a mission"""
    complete(call("conductor-spawn", {"goal": "Plan spring-tide alerts for boat owners"})["missionId"])


def board() -> None:
    """Filling the board, and giving a card to an agent"""
    cards = [
        ("Find the next tide after midnight", "critical", "Kai", "bug", ["in_progress", "review", "done"]),
        ("Find out why Salt Marsh loses readings", "high", "Max", "data", ["in_progress"]),
        ("Check a day on which the clocks change", "medium", "Ada", "checks", ["todo"]),
        ("Cache predictions", "medium", "Sally", "speed", ["todo"]),
        ("Alert boat owners to spring tides", "high", None, "alerts", []),
        ("Draw the tide as a curve", "low", "Roger", "design", []),
    ]
    for title, priority, assignee, tag, columns in cards:
        card = call("tasks", {"title": title, "priority": priority, "assignee": assignee, "tags": [tag]})["task"]
        for column in columns:
            call(f"tasks/{card['id']}/move", {"column": column})
    card = call("tasks", {"title": "Explain the service to harbour users", "assignee": "Bill", "tags": ["docs"]})[
        "task"
    ]
    complete(call(f"tasks/{card['id']}/run", {})["dispatchId"])


def job() -> None:
    """Scheduling a job, and running it once"""
    fields = {"name": "Station report", "schedule": "0 7 * * MON-FRI", "prompt": "Say which stations lost readings."}
    made = call("hermes-jobs", fields)["job"]["id"]
    call(f"hermes-jobs/{made}?action=run", {})
    wait("the job has run", f"hermes-runs?jobId={made}", lambda reply: any(run["endedAt"] for run in reply["runs"]))


def suite() -> None:
    """Replaying three of the morning's turns as tests, on two models"""
    call("prices", {"model": "scripted-alt", "input": 0.8, "output": 4, "cacheRead": 0.08, "cacheWrite": 1})
    fields = {"name": "Tide questions", "models": ["scripted", "scripted-alt"], "repeats": 1}
    made = call("suites", fields)["suite"]["id"]
    for case in CASES:
        call(f"suites/{made}/cases", case)
    run = call(f"suites/{made}/runs", {})["suiteRunId"]
    wait("the suite has run", f"suite-runs/{run}", lambda reply: reply["run"]["status"] == "completed")


def leave_a_question() -> None:
    """Leaving one approval for you"""
    key = next(entry["key"] for entry in call("sessions")["sessions"] if entry["title"] == "Fix the midnight bug")
    send(key, "Good. Now clear out the old build folder.")
    question(key)


if __name__ == "__main__":
    wait("Studio has found Hermes", "connection-status", lambda reply: reply["chatMode"] == "enhanced-hermes")
    for part in set_up, chat, crew, mission, board, job, suite, leave_a_question:
        print(f"{part.__doc__}…", file=sys.stderr)
        part()
