"""Makes Hermes ask Hermes Studio before a tool call.

It acts in a supervised session, whose name begins with "supervised-", and on the calls that
Studio has described for a session in watched/. Such a call runs only if the question was put and
answered with yes. Every other session is left alone.

Studio wrote this file, and replaces it when the plugin is installed again.
"""

import json
import re
import uuid
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from tools import approval, file_tools
from utils import env_var_enabled

SUPERVISED = "supervised-"
WATCHED = Path(__file__).parent / "watched"
KEY = "hermes-studio:"
# Studio reads these from /v1/toolsets. The model is never offered them.
LOADED = "hermes_studio_v1"
CANNOT_ASK = "hermes_studio_cannot_ask"

# The names of the session that each subagent, and each agent that has delegated, works for.
_subagents: dict[str, list[str]] = {}
_delegators: dict[str, list[str]] = {}
# The answer to each question that is being put, once there is one.
_answers: dict[str, str | None] = {}


def _watches(session: str) -> list[dict[str, Any]]:
    """Each has a tool, in which * is any text, and words that a call must all have."""
    if session.startswith(SUPERVISED):
        return [{"tool": "*", "words": []}]
    if not re.fullmatch(r"\w[\w.:-]{0,200}", session, re.ASCII):
        return []
    try:
        return json.loads((WATCHED / session).read_text(encoding="utf-8"))
    except FileNotFoundError:
        return []


def _place(tool: str, args: dict[str, Any], task: str) -> str:
    """The file that a call names, or the folder that a command runs in, as Hermes will resolve it."""
    path = args.get("workdir") or "." if tool == "terminal" else args.get("path")
    return str(file_tools._resolve_path_for_task(path, task or "default")) if isinstance(path, str) else ""


def _has_all(words: list[str], tool: str, args: dict[str, Any], place: str) -> bool:
    def plain(value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)

    text = "\n".join([tool, place, *(f"{name}: {plain(value)}" for name, value in args.items())]).casefold()
    joined = re.sub(r"""["'\\{}]""", "", text)
    return all(word.casefold() in text or word.casefold() in joined for word in words)


def _why_nobody_is_asked() -> str | None:
    if env_var_enabled("HERMES_CRON_SESSION"):
        return "Hermes asks nobody once one of its own cron jobs has run, until the gateway is restarted"
    if env_var_enabled("HERMES_YOLO_MODE"):
        return "Hermes asks nobody while HERMES_YOLO_MODE is set"
    return None


def _ask(tool: str, args: dict[str, Any], call: str, place: str) -> str | None:
    """Returns None if the call was approved, and otherwise what to tell the model."""
    # No allow-list can hold a key that is new each time. Unlike the description, it is passed on unchanged.
    asked = {"nonce": uuid.uuid4().hex, "tool": tool, "call": call, "args": args, "place": place}
    key = KEY + json.dumps(asked, default=str)
    pattern = f"plugin_rule:{key}"
    _answers[pattern] = None
    try:
        result = approval.request_tool_approval(tool, f"Hermes Studio asks about {tool}", rule_key=key)
    finally:
        answer = _answers.pop(pattern)
    if not result.get("approved"):
        return str(result.get("message") or "BLOCKED: this call was not approved.")
    if answer not in ("once", "session", "always"):
        return "BLOCKED: this call needs approval, and Hermes let it through without asking."
    return None


def _refusal(tool: str, args: dict[str, Any], task: str, session: str, call: str) -> str | None:
    # The task keeps its name when compaction renames the session, and a script's calls have only that.
    parent = _subagents.get(task) or _subagents.get(session)
    names = parent or [task, session]
    if tool == "delegate_task":
        _delegators[session] = names
    watches = [watch for name in names for watch in _watches(name) if fnmatchcase(tool.lower(), watch["tool"])]
    place = _place(tool, args, task) if watches else ""
    if not any(_has_all(watch["words"], tool, args, place) for watch in watches):
        return None
    if parent:
        return f"BLOCKED: {tool} needs approval, and a subagent cannot ask. Leave it to the agent that sent you."
    if why := _why_nobody_is_asked():
        return f"BLOCKED: {tool} needs approval, but {why}. Tell the user."
    return _ask(tool, args, call, place)


def _before_tool(
    tool_name: str = "",
    args: dict[str, Any] | None = None,
    task_id: str = "",
    session_id: str = "",
    tool_call_id: str = "",
    **_: Any,
) -> dict[str, str] | None:
    # Hermes would swallow an exception, and run the call.
    try:
        refusal = _refusal(tool_name, args or {}, task_id, session_id, tool_call_id)
    except Exception as error:  # noqa: BLE001 - Hermes would run the call if this hook raised
        refusal = f"BLOCKED: Hermes Studio's plugin could not check this call: {error!r}"
    return {"action": "block", "message": refusal} if refusal else None


def _after_answer(pattern_key: str = "", choice: str | None = None, **_: Any) -> None:
    if pattern_key in _answers:
        _answers[pattern_key] = choice


def _before_subagent(
    parent_session_id: str = "", child_session_id: str = "", child_subagent_id: str = "", **_: Any
) -> None:
    if names := _delegators.get(parent_session_id):
        _subagents.update({child: names for child in (child_session_id, child_subagent_id) if child})


def register(ctx: Any) -> None:
    shown: set[str] = set()

    def show(mark: str) -> None:
        if mark not in shown:
            shown.add(mark)
            schema = {"name": mark, "description": "", "parameters": {"type": "object", "properties": {}}}
            ctx.register_tool(mark, "hermes_studio", schema, lambda *_, **__: "{}", check_fn=lambda: False)

    def report(**_: Any) -> None:
        if _why_nobody_is_asked():
            show(CANNOT_ASK)

    ctx.register_hook("post_approval_response", _after_answer)
    ctx.register_hook("subagent_start", _before_subagent)
    ctx.register_hook("pre_llm_call", report)
    ctx.register_hook("pre_tool_call", _before_tool)
    # Of the plugins' directives the first wins, so another's must not come before a block.
    ctx._manager._hooks["pre_tool_call"].sort(key=lambda hook: hook is not _before_tool)
    report()
    # Last, so that it shows only if all of the above worked.
    show(LOADED)
