"""Tool calls at the gate."""

import json
import logging
import os
import re
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from agent.display import _detect_tool_failure
from tools import approval
from tools.process_registry import process_registry
from tools.read_extract import is_extractable_document

from . import dangers, diffs, replay, sandbox
from .channel import Json, NoAnswer
from .turn import Call, GatedAgent, current_agent, current_call, is_studio_session

logger = logging.getLogger("hermes_studio")

OUTSIDE_SANDBOX = "outside_sandbox"
MAX_ARGUMENT_DEPTH = 32
SHELL_TOOLS = ("terminal", "execute_code")
SANDBOX_SYMPTOM = re.compile(
    r"Permission denied|Operation not permitted|EACCES|EPERM|Could not resolve host|failure in name resolution|EAI_AGAIN"
)
WAY_OUT = (
    "show the user the command in an sh code block. They can have it run outside, and you then get its output"
    if "HERMES_STUDIO_SANDBOX" in os.environ
    else f"make the same call with {OUTSIDE_SANDBOX}: true, and the user will be asked"
)
SANDBOX_NOTE = f"The sandbox probably stopped this. If it has to reach what the sandbox keeps from it, {WAY_OUT}."


def _refusal(text: str) -> str:
    return json.dumps({"error": f"BLOCKED: {text}"})


def around_tool(
    tool_name: str, args: Json, next_call: Callable[[Json], Any], task_id: str = "", tool_call_id: str = "", **_: object
) -> Any:
    agent, outer = current_agent.get(), current_call.get()
    if agent is None:
        return (
            _refusal("Hermes Studio's plugin does not know this agent")
            if is_studio_session(task_id)
            else next_call(args)
        )
    # Hermes puts a call that runs beside others through its middleware twice.
    if outer and outer.agent is agent and (outer.tool, outer.call_id) == (tool_name, tool_call_id):
        return next_call(args)
    try:
        call = _identify(agent, outer, tool_name, tool_call_id)
        result = _call_through_gate(call, args, task_id, next_call)
    except NoAnswer as error:
        return _refusal(f"this call was not made, because {error}")
    except Exception as error:  # If this raised before the tool ran, Hermes would run it.
        logger.exception("A tool call could not be put to Hermes Studio")
        return _refusal(f"Hermes Studio's plugin failed: {error!r}")
    if outer is None or outer.agent is not agent:
        _count_failure(agent, tool_name, args, result)
    return result


def _identify(agent: GatedAgent, outer: Call | None, tool: str, call_id: str) -> Call:
    if outer and outer.agent is agent:
        return Call(agent, outer.child_key("s"), tool, call_id, outer.in_transcript)
    with agent.lock:
        waiting = [(index, call) for index, call in enumerate(agent.requested_calls) if not call.has_reached_gate]
        index, requested = next((entry for entry in waiting if entry[1].id == call_id), None) or waiting[0]
        requested.has_reached_gate = True
    key = agent.call_key(f"{agent.replies['step']}.{index}")
    if agent.transcript is None:
        return Call(agent, key, tool, call_id, agent.parent_call.in_transcript if agent.parent_call else None)
    return Call(
        agent, key, tool, call_id, {"message": agent.transcript.number_for_call(), "id": _transcript_id(agent, index)}
    )


def _transcript_id(agent: GatedAgent, index: int) -> str:
    """Some providers give no ids, or the same one to every call."""
    call_id = agent.requested_calls[index].id
    is_unique = call_id and all(other.id != call_id for other in agent.requested_calls[:index])
    return call_id if is_unique else f"{call_id}#{index}"


def _call_through_gate(call: Call, args: Json, task_id: str, run_tool: Callable[[Json], Any]) -> Any:
    agent, workplace = call.agent, call.agent.turn.workplace
    workplace.assign_to(task_id)
    is_own = agent.key is None and "/" not in call.key
    paths = diffs.paths_of(call.tool, args, task_id)
    tool_args = {name: value for name, value in args.items() if name != OUTSIDE_SANDBOX}
    with sandbox.confined(None):
        found = dangers.dangers_of(call.tool, args)
    workdir = args.get("workdir") if call.tool == "terminal" else None
    question = {
        "key": call.key,
        "subagent": agent.key,
        "inTranscript": call.in_transcript,
        "isOwn": is_own,
        "tool": call.tool,
        "arguments": _portable(args),
        "paths": paths,
        "folder": os.path.normpath(os.path.join(workplace.shell_folder(task_id), str(workdir or "."))),
        "dangers": found,
        "outsideSandbox": args.get(OUTSIDE_SANDBOX) in (True, "true"),
    }
    answer = agent.ask("tool_call", question)
    if answer["do"] == "elaborate":
        is_waived = answer["withWaiver"] and dangers.is_waived(call.tool, args, found)
        details = {"diff": diffs.diff_of(call.tool, args, paths), "isWaived": is_waived}
        answer = agent.ask("tool_call", {**question, "details": details})

    if answer["do"] == "use_result":
        if answer["folder"]:
            workplace.move_shell(task_id, answer["folder"])
        # Hermes keeps the to-do list in memory, so a resumed turn has to build it again.
        if answer["isRecorded"] and call.tool == "todo" and "BLOCKED" not in str(answer["result"]):
            run_tool(tool_args)
        return answer["result"]
    if answer["do"] not in (("run_in_copy", "read_skills") if agent.turn.replay else ("run_tool",)):
        raise ValueError(f"unknown answer {answer['do']}")

    try:
        if agent.turn.replay is None:
            result = _run(call, answer["sandbox"], tool_args, paths, task_id, run_tool)
        elif answer["do"] == "read_skills":
            result = replay.read_skills(agent.turn.replay, call.tool, tool_args, task_id)
        else:
            result = _run_in_copy(call, answer, tool_args, task_id, run_tool)
    except Exception as error:  # noqa: BLE001 - Studio must learn that the call has ended, however it did
        result = json.dumps({"error": f"{call.tool} failed: {error}"})
    if not agent.is_cut_off():
        report = {
            "key": call.key,
            "subagent": agent.key,
            "ownCall": call.in_transcript if is_own else None,
            "tool": call.tool,
            "result": result,
            "folder": workplace.shell_folder(task_id) if call.tool in SHELL_TOOLS else None,
        }
        agent.turn.channel.report("tool_result", report)
    return result


def _run(
    call: Call, spec: Json | None, args: Json, paths: list[str], task_id: str, run_tool: Callable[[Json], Any]
) -> Any:
    turn = call.agent.turn
    turn.has_used_browser |= call.tool.startswith("browser_")
    command = None
    if spec is not None:
        if turn.launcher is None:
            return _refusal("the sandbox is not available")
        command = turn.launcher.command(spec, turn.workplace.temp)
        turn.is_confined = True
    # Hermes may have forgotten the shell while the call waited.
    turn.workplace.assign_to(task_id)
    # A script's own calls are inside its approval already.
    is_shell_call = call.tool in SHELL_TOOLS and approval.get_current_session_key() != task_id
    token = current_call.set(call)
    try:
        with sandbox.confined(command), dangers.already_approved(task_id) if is_shell_call else nullcontext():
            if command is None:
                return run_tool(args)
            return run_confined(call.tool, args, paths, task_id, run_tool)
    finally:
        current_call.reset(token)


def _run_in_copy(call: Call, answer: Json, args: Json, task_id: str, run_tool: Callable[[Json], Any]) -> Any:
    """The model goes on seeing the paths of the real folder."""
    workplace, copy = call.agent.turn.workplace, answer["copy"]
    shell_folder = workplace.shell_folder(task_id)
    workplace.move_shell(task_id, replay.moved(shell_folder, workplace.folder, copy))
    args = replay.moved(args, workplace.folder, copy)
    try:
        result = _run(call, answer["sandbox"], args, diffs.paths_of(call.tool, args, task_id), task_id, run_tool)
    finally:
        # A script's call finds the shell in the copy already, and leaves it there.
        if not shell_folder.startswith(copy):
            workplace.move_shell(task_id, replay.moved(workplace.shell_folder(task_id), copy, workplace.folder))
    return result if current_call.get() else replay.moved(result, copy, workplace.folder)


def run_confined(tool: str, args: Json, paths: list[str], task_id: str, run_tool: Callable[[Json], Any]) -> Any:
    """Runs a tool inside `sandbox.confined`, and covers the ways in which it could act without starting a program."""
    reads_inside_hermes = [path for path in paths if tool == "vision_analyze" or is_extractable_document(path)]
    if not all(map(sandbox.can_read, reads_inside_hermes)):
        return _with_sandbox_note(json.dumps({"error": "Permission denied"}))
    process = process_registry.get(str(args.get("session_id"))) if tool == "process" else None
    if process and process.task_id != task_id:
        return _refusal("that process belongs to another session")
    result = run_tool(args)
    # What a file or a page says is no sign of what happened to the call.
    if tool not in (*SHELL_TOOLS, "process") and not _detect_tool_failure(tool, result)[0]:
        return result
    # Hermes says that a file which it cannot read does not exist.
    if tool in ("read_file", "search_files") and not all(map(sandbox.can_read, paths)):
        return _with_sandbox_note(json.dumps({"error": "Permission denied"}))
    return _with_sandbox_note(result) if isinstance(result, str) and SANDBOX_SYMPTOM.search(result) else result


def _with_sandbox_note(result: str) -> str:
    try:
        return json.dumps({**json.loads(result), "sandbox": SANDBOX_NOTE}, ensure_ascii=False)
    except (ValueError, TypeError):
        return f"{result}\n\n{SANDBOX_NOTE}"


def _count_failure(agent: GatedAgent, tool: str, args: Json, result: object) -> None:
    with agent.lock:
        if not _detect_tool_failure(tool, result)[0]:
            agent.failures.clear()
            return
        call = (tool, json.dumps(args, sort_keys=True, default=str))
        agent.failures[call] += 1
        times = agent.failures[call]
        if times > (agent.repeated_failure or {}).get("times", 0):
            agent.repeated_failure = {"tool": tool, "times": times}


def _depth(value: object, limit: int) -> int:
    inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    if inside is None or limit == 0:
        return 0
    return 1 + max((_depth(item, limit - 1) for item in inside), default=0)


def _portable(args: object) -> object:
    """Arguments that JSON cannot carry, or that are nested too deeply for the log, are sent as text."""
    try:
        json.dumps(args, allow_nan=False)
    except ValueError:
        return json.dumps(args, ensure_ascii=False)
    return args if _depth(args, MAX_ARGUMENT_DEPTH + 1) <= MAX_ARGUMENT_DEPTH else json.dumps(args, ensure_ascii=False)


def report_rejected_calls(agent: GatedAgent, messages: list[Json]) -> None:
    """Reports the calls that Hermes answered by itself, such as one of a tool that does not exist."""
    if agent.transcript is None or agent.is_cut_off():
        return
    for index, call in enumerate(agent.requested_calls):
        results = (message.get("content") for message in reversed(messages) if message.get("tool_call_id") == call.id)
        if call.has_reached_gate or (result := next(results, None)) is None:
            continue
        call.has_reached_gate = True
        try:
            arguments = _portable(json.loads(call.arguments))
        except (ValueError, TypeError, RecursionError):
            arguments = call.arguments
        reference = {"message": agent.transcript.number_for_call(), "id": _transcript_id(agent, index)}
        report = {"call": reference, "tool": call.name, "arguments": arguments, "result": str(result)}
        agent.turn.channel.report("rejected_call", report)


def relay_request(agent: GatedAgent, session_key: str, request: Json) -> None:
    """Puts a request that Hermes raises itself, for another plugin or an MCP server, to Studio."""
    outer = current_call.get()
    with agent.lock:
        agent.replies["request"] += 1
        key = agent.call_key(f"r{agent.turn.attempt}.{agent.replies['request']}")
    question = {
        "key": key,
        "subagent": agent.key,
        "inTranscript": outer.in_transcript if outer else None,
        "isOwn": False,
        "tool": "approval",
        "arguments": {"request": str(request.get("command"))},
        "paths": [],
        "folder": agent.turn.workplace.folder,
        "dangers": [{"pattern": str(request.get("pattern_key")), "description": str(request.get("description"))}],
        "outsideSandbox": False,
        "details": {"diff": None, "isWaived": False},
    }
    is_approved = agent.ask("tool_call", question)["do"] == "run_tool"
    if is_approved:
        report = {"key": key, "subagent": agent.key, "tool": "approval", "result": "approved"}
        agent.turn.channel.report("tool_result", report)
    approval.resolve_gateway_approval(session_key, "once" if is_approved else "deny")
