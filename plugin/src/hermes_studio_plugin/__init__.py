"""Makes Hermes ask Hermes Studio before a tool call.

A call needs approval if its session is supervised (its name starts with "supervised-"), or if it
matches a filter that Studio wrote for its session in watched/. Such a call runs only after the
plugin has seen a yes. All other calls are left alone.

Studio wrote this file, and replaces it when the plugin is installed again.
"""

import json
import re
import uuid
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypedDict

from tools import approval, file_tools
from utils import env_var_enabled

SUPERVISED_PREFIX = "supervised-"
FILTERS_FOLDER = Path(__file__).parent / "watched"
RULE_KEY_PREFIX = "hermes-studio:"
APPROVING_CHOICES = ("once", "session", "always")
# Tools that only report the plugin's state. Studio reads them from /v1/toolsets, and the model is never offered them.
LOADED_MARKER = "hermes_studio_v1"
CANNOT_ASK_MARKER = "hermes_studio_cannot_ask"


class ToolFilter(TypedDict):
    """Matches the calls of `tool` that contain all of `words`. In `tool`, * stands for any text."""

    tool: str
    words: list[str]


class ToolCall(NamedTuple):
    tool: str
    args: dict[str, Any]
    task_id: str
    session_id: str
    call_id: str


class PluginManager(Protocol):
    _hooks: dict[str, list[Callable[..., object]]]


class PluginContext(Protocol):
    """The part of Hermes's PluginContext that this plugin uses."""

    _manager: PluginManager

    def register_hook(self, hook_name: str, callback: Callable[..., object]) -> None: ...

    def register_tool(
        self, name: str, toolset: str, schema: dict[str, Any], handler: Callable[..., str], check_fn: Callable[[], bool]
    ) -> None: ...


# A subagent follows the filters of the top-level session that it works for. Both maps give that session's names.
_root_names_by_subagent: dict[str, list[str]] = {}
_root_names_by_delegator: dict[str, list[str]] = {}
# The open approval requests, by pattern key. The value is None until the request is answered.
_choice_by_request: dict[str, str | None] = {}


def _filters_for(session_name: str) -> list[ToolFilter]:
    if session_name.startswith(SUPERVISED_PREFIX):
        return [{"tool": "*", "words": []}]
    is_safe_file_name = re.fullmatch(r"\w[\w.:-]{0,200}", session_name, re.ASCII)
    if not is_safe_file_name:
        return []
    try:
        filters: list[ToolFilter] = json.loads((FILTERS_FOLDER / session_name).read_text(encoding="utf-8"))
    except FileNotFoundError:
        return []
    return filters


def _resolved_path(call: ToolCall) -> str:
    """The file that the call names, or the folder that its command runs in, as Hermes will resolve it."""
    if call.tool == "terminal":
        path = call.args.get("workdir") or "."
    else:
        path = call.args.get("path")
    if not isinstance(path, str):
        return ""
    return str(file_tools._resolve_path_for_task(path, call.task_id or "default"))


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _contains_all(words: list[str], call: ToolCall, path: str) -> bool:
    arguments = [f"{name}: {_as_text(value)}" for name, value in call.args.items()]
    text = "\n".join([call.tool, path, *arguments]).casefold()
    # A shell reads ba"ck"up as backup.
    unquoted = re.sub(r"""["'\\{}]""", "", text)
    return all(word.casefold() in text or word.casefold() in unquoted for word in words)


def _why_hermes_cannot_ask() -> str | None:
    if env_var_enabled("HERMES_CRON_SESSION"):
        return "Hermes asks nobody once one of its own cron jobs has run, until the gateway is restarted"
    if env_var_enabled("HERMES_YOLO_MODE"):
        return "Hermes asks nobody while HERMES_YOLO_MODE is set"
    return None


def _request_approval(call: ToolCall, path: str) -> str | None:
    """Waits for the answer. Returns None if the call was approved, and otherwise what to tell the model."""
    # The call travels in the rule key, because Hermes masks secrets in the description but passes the key on unchanged.
    # The nonce makes each key new, so that no allow-list can answer in Studio's place.
    request = {"nonce": uuid.uuid4().hex, "tool": call.tool, "call": call.call_id, "args": call.args, "place": path}
    rule_key = RULE_KEY_PREFIX + json.dumps(request, default=str)
    pattern_key = f"plugin_rule:{rule_key}"
    _choice_by_request[pattern_key] = None
    try:
        result = approval.request_tool_approval(call.tool, f"Hermes Studio asks about {call.tool}", rule_key=rule_key)
    finally:
        choice = _choice_by_request.pop(pattern_key)
    if not result.get("approved"):
        return str(result.get("message") or "BLOCKED: this call was not approved.")
    if choice not in APPROVING_CHOICES:
        return "BLOCKED: this call needs approval, and Hermes let it through without asking."
    return None


def _reason_to_block(call: ToolCall) -> str | None:
    root_names = _root_names_by_subagent.get(call.task_id) or _root_names_by_subagent.get(call.session_id)
    # Both ids are needed: compaction renames the session but not the task, and a script's calls have only a task id.
    session_names = root_names or [call.task_id, call.session_id]
    if call.tool == "delegate_task":
        _root_names_by_delegator[call.session_id] = session_names

    filters = [
        tool_filter
        for name in session_names
        for tool_filter in _filters_for(name)
        if fnmatchcase(call.tool.lower(), tool_filter["tool"])
    ]
    if not filters:
        return None
    path = _resolved_path(call)
    if not any(_contains_all(tool_filter["words"], call, path) for tool_filter in filters):
        return None

    if root_names:
        return f"BLOCKED: {call.tool} needs approval, and a subagent cannot ask. Leave it to the agent that sent you."
    if why := _why_hermes_cannot_ask():
        return f"BLOCKED: {call.tool} needs approval, but {why}. Tell the user."
    return _request_approval(call, path)


def _on_pre_tool_call(
    tool_name: str = "",
    args: dict[str, Any] | None = None,
    task_id: str = "",
    session_id: str = "",
    tool_call_id: str = "",
    **_: object,
) -> dict[str, str] | None:
    try:
        reason = _reason_to_block(ToolCall(tool_name, args or {}, task_id, session_id, tool_call_id))
    except Exception as error:  # noqa: BLE001 - if this hook raised, Hermes would ignore it and run the call
        reason = f"BLOCKED: Hermes Studio's plugin could not check this call: {error!r}"
    return {"action": "block", "message": reason} if reason else None


def _on_approval_response(pattern_key: str = "", choice: str | None = None, **_: object) -> None:
    if pattern_key in _choice_by_request:
        _choice_by_request[pattern_key] = choice


def _on_subagent_start(
    parent_session_id: str = "", child_session_id: str = "", child_subagent_id: str = "", **_: object
) -> None:
    root_names = _root_names_by_delegator.get(parent_session_id)
    if not root_names:
        return
    for child_id in (child_session_id, child_subagent_id):
        if child_id:
            _root_names_by_subagent[child_id] = root_names


def register(ctx: PluginContext) -> None:
    """Hermes calls this when it loads the plugin."""
    markers: set[str] = set()

    def add_marker(name: str) -> None:
        if name not in markers:
            markers.add(name)
            schema = {"name": name, "description": "", "parameters": {"type": "object", "properties": {}}}
            ctx.register_tool(name, "hermes_studio", schema, lambda *_, **__: "{}", check_fn=lambda: False)

    def mark_if_hermes_cannot_ask(**_: object) -> None:
        if _why_hermes_cannot_ask():
            add_marker(CANNOT_ASK_MARKER)

    ctx.register_hook("post_approval_response", _on_approval_response)
    ctx.register_hook("subagent_start", _on_subagent_start)
    ctx.register_hook("pre_llm_call", mark_if_hermes_cannot_ask)
    ctx.register_hook("pre_tool_call", _on_pre_tool_call)
    # Hermes obeys the first plugin that answers. This one goes first, so that no other can overrule its block.
    ctx._manager._hooks["pre_tool_call"].sort(key=lambda hook: hook is not _on_pre_tool_call)
    mark_if_hermes_cannot_ask()
    # This comes last, so that Studio sees the marker only if everything above worked.
    add_marker(LOADED_MARKER)
