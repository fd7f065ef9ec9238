"""Model calls at the gate."""

import base64
import itertools
import json
import logging
import uuid
from collections.abc import Callable
from typing import Any

from agent.prompt_builder import format_steer_marker
from agent.redact import redact_sensitive_text
from hermes_cli.moa_config import MOA_MARKER_PREFIX

from . import replies
from .channel import Json, NoAnswer
from .turn import GatedAgent, RequestedCall, RequestPart, current_agent, is_studio_session

logger = logging.getLogger("hermes_studio")

# Where each provider's request has these parts.
TOOL_FIELDS = ("tools", "toolConfig")
SYSTEM_FIELDS = ("system", "instructions")
MESSAGE_FIELDS = ("messages", "input")
# These say how the request is sent, and can hold keys.
UNRECORDED_FIELDS = ("extra_headers", "extra_query", "timeout", "api_key", "main_runtime", "base_url")
# Hermes's notes to itself, which it takes out before it sends the request.
ROUTING_FIELDS = ("__bedrock_converse__", "__bedrock_region__")
# In any other mode, such as `codex_app_server`, another program makes the turn's calls.
GATED_API_MODES = ("chat_completions", "anthropic_messages", "codex_responses", "bedrock_converse")
SUMMARY_PROMPT = (
    "You've reached the maximum number of tool-calling iterations allowed. Please provide a final response "
    "summarizing what you've found and accomplished so far, without calling any more tools."
)
MAX_ERROR_CHARACTERS = 2000


class Refused(BaseException):
    """Ends the agent's turn. Hermes makes the call anyway if middleware raises an ordinary exception."""


def refuse_ungated(hermes: Any, message: object = None) -> None:
    """Ends the turn of an agent that would make calls that the gate does not see."""
    if hermes.api_mode not in GATED_API_MODES:
        way = f"the {hermes.api_mode} runtime"
    elif hermes.provider == "copilot-acp" or str(hermes.base_url).lower().startswith(("acp://", "acp+tcp://")):
        way = "the copilot-acp provider"
    elif hermes.provider == "moa" or (isinstance(message, str) and message.startswith(MOA_MARKER_PREFIX)):
        way = "a mixture of agents"
    else:
        return
    raise Refused(f"With {way}, Hermes makes calls that Studio cannot check. Choose another provider or runtime.")


def around_model(request: Json, next_call: Callable[[Json], Any], task_id: str = "", **_: object) -> Any:
    agent = current_agent.get()
    if agent is None:
        if is_studio_session(task_id):
            raise Refused("Hermes Studio's plugin does not know this agent")
        return next_call(request)
    # Hermes can fall back to another provider in mid-turn.
    refuse_ungated(agent.hermes)
    reply = call_through_gate(agent, "step", request, next_call)
    try:
        _read_reply(agent, reply)
    except Exception:  # If this raised for a recorded reply, Hermes would make the call again, unasked.
        logger.exception("A model's reply could not be read")
    return reply


def summarize(agent: GatedAgent, messages: list[Json], _calls_made: int) -> str:
    """Replaces the last call of an agent that has run out of calls. No middleware sees Hermes's own."""
    hermes = agent.hermes
    prompt = {"role": "user", "content": SUMMARY_PROMPT}
    try:
        request = hermes._build_api_kwargs([*agent.messages, *_last_round(agent, messages), prompt])
        # Bedrock's `toolConfig` stays, because it refuses earlier tool calls without one.
        for name in ("tools", "tool_choice", "parallel_tool_calls"):
            request.pop(name, None)
        reply = call_through_gate(agent, "step", request, hermes._interruptible_api_call)
        summary = str(hermes._strip_think_blocks(hermes._get_transport().normalize_response(reply).content or ""))
    except Exception:
        logger.exception("The model gave no summary")
        summary = ""
    summary = summary.strip() or "I reached the iteration limit and couldn't generate a summary."
    messages += [prompt, {"role": "assistant", "content": summary}]
    return summary


def _last_round(agent: GatedAgent, messages: list[Json]) -> list[Json]:
    """The tool calls and results that have come since the last request, without the fields that Hermes never sends."""
    if messages[-1]["role"] != "tool":
        return []
    start = max(index for index, message in enumerate(messages) if message["role"] == "assistant")
    reply = {name: value for name, value in messages[start].items() if name not in ("reasoning", "finish_reason")}
    agent.hermes._copy_reasoning_content_for_api(messages[start], reply)
    return [reply, *messages[start + 1 :]]


def gated_compaction(call_llm: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps the function that Hermes's compaction calls the model with. No middleware sees that call."""

    def compact(**request: Any) -> Any:
        agent = current_agent.get()
        if agent is None:
            return call_llm(**request)
        return call_through_gate(agent, "compaction", request, lambda sent: call_llm(**sent))

    return compact


def metered_tool_models(record_usage: Callable[..., None]) -> Callable[..., None]:
    """Wraps the function that Hermes tells about every other use of a model, such as for describing an image."""

    def record(reply: object, task: str | None, **options: Any) -> None:
        agent = current_agent.get()
        if agent and task != "compression":
            report = {"key": agent.call_key(f"t{uuid.uuid4().hex[:8]}"), "subagent": agent.key, "purpose": "tool"}
            model = str(getattr(reply, "model", None) or agent.hermes.model)
            usage = replies.usage_of(reply, options.get("provider"), None)
            agent.turn.channel.report("model_reply", {**report, "model": model, "reply": None, **usage})
        record_usage(reply, task, **options)

    return record


def call_through_gate(agent: GatedAgent, purpose: str, request: Json, call_model: Callable[[Json], Any]) -> Any:
    step = agent.replies["step"]
    # A compaction that an error caused does not recur in a replay, so each is known by the step that it follows.
    series = purpose if purpose == "step" else f"{purpose} after {step}"
    key = agent.call_key(str(step + 1) if purpose == "step" else f"c{step}.{agent.replies[series] + 1}")
    identity = {"key": key, "subagent": agent.key, "purpose": purpose}
    if agent.is_reviewer:
        identity |= {"subagent": None, "purpose": "review"}
    try:
        answer, request = _negotiate(agent, identity, request)
        recorded = _recorded_reply(agent, purpose, answer["reply"]) if answer["do"] == "use_reply" else None
    except NoAnswer as error:
        raise Refused(str(error)) from error
    except Exception as error:
        logger.exception("A model call could not be put to Hermes Studio")
        raise Refused(f"Hermes Studio's plugin failed: {error!r}") from error

    reply = recorded if answer["do"] == "use_reply" else _call_and_report(agent, identity, request, call_model)
    agent.replies[series] += 1
    return reply


def _recorded_reply(agent: GatedAgent, purpose: str, text: str) -> Any:
    """A resumed agent begins with its first provider, which could not read a reply from one that it had fallen back to."""
    recorded = replies.from_json(text)
    while purpose == "step" and agent.hermes.api_mode != recorded["apiMode"]:
        if not agent.hermes._try_activate_fallback():
            raise Refused(f"The turn cannot go on: it began with a provider that speaks {recorded['apiMode']}.")
    return recorded["reply"]


def _negotiate(agent: GatedAgent, identity: Json, request: Json) -> tuple[Json, Json]:
    """Asks until Studio gives a recorded reply or lets the call be made. Returns that answer, and the request."""
    purpose = identity["purpose"]
    is_own_step = purpose == "step" and agent.transcript is not None
    is_live = not agent.is_replaying
    while True:
        if is_own_step and is_live and agent.turn.notice:
            request = _with_insertion(agent, request, f"\n\n[{agent.turn.notice}]")
            agent.turn.notice = None
        parts = _parts_of(request, agent.last_parts.get(purpose, [])) if is_live else None
        question = {
            **identity,
            "model": str(request.get("model") or request.get("modelId") or agent.hermes.model),
            "message": agent.transcript.number if agent.transcript else 0,
            "steers": agent.steers,
            "repeatedFailure": agent.repeated_failure if purpose == "step" else None,
            "request": parts and _change(agent.last_parts.get(purpose, []), parts),
        }
        answer = agent.ask("model_call", question)
        match answer["do"]:
            case "elaborate":
                is_live = True
            case "steer":
                agent.steers += len(answer["texts"])
                request = _with_insertion(agent, request, "".join(map(format_steer_marker, answer["texts"])))
            case "call_model":
                agent.last_parts[purpose] = parts or []
                agent.may_review = answer["mayReview"]
                agent.is_replaying = False
                return answer, request
            case "use_reply":
                return answer, request
            case "end_review":
                raise Refused("Hermes Studio has ended the review")
            case other:
                raise ValueError(f"unknown answer {other}")


def _call_and_report(agent: GatedAgent, identity: Json, request: Json, call_model: Callable[[Json], Any]) -> Any:
    channel = agent.turn.channel
    try:
        reply = call_model(request)
    except Exception as error:
        text = redact_sensitive_text(str(error), force=True)[:MAX_ERROR_CHARACTERS]
        channel.report("model_failed", {"key": identity["key"], "error": text})
        raise
    hermes = agent.hermes
    is_step = identity["purpose"] in ("step", "review")
    usage = replies.usage_of(reply, hermes.provider if is_step else None, hermes.api_mode if is_step else None)
    model = request.get("model") or request.get("modelId") or getattr(reply, "model", None) or hermes.model
    stored = replies.to_json({"apiMode": hermes.api_mode, "reply": reply})
    is_fallback = bool(getattr(hermes, "_fallback_activated", False))
    channel.report(
        "model_reply", {**identity, "model": str(model), "isFallback": is_fallback, "reply": stored, **usage}
    )
    return reply


def _read_reply(agent: GatedAgent, reply: object) -> None:
    """Notes the reply's text and tool calls, in the form that Hermes gives to those of every provider."""
    hermes = agent.hermes
    agent.requested_calls = []
    agent.repeated_failure = None
    transport = hermes._get_transport()
    if not transport.validate_response(reply):
        return
    options = {"strip_tool_prefix": hermes._is_anthropic_oauth} if hermes.api_mode == "anthropic_messages" else {}
    message = transport.normalize_response(reply, **options)
    calls = message.tool_calls or []
    agent.requested_calls = [RequestedCall(str(call.id or ""), call.name, call.arguments) for call in calls]
    if agent.transcript:
        text = hermes._strip_think_blocks(message.content) if isinstance(message.content, str) else ""
        agent.transcript.add_reply(text, hermes._extract_reasoning(message), bool(calls))


def _parts_of(request: Json, earlier: list[RequestPart]) -> list[RequestPart]:
    """The parts that seldom change come first, so that a request shares as many as it can with the one before."""
    named = TOOL_FIELDS + SYSTEM_FIELDS + MESSAGE_FIELDS + UNRECORDED_FIELDS + ROUTING_FIELDS
    parts = [("tools", request[name]) for name in TOOL_FIELDS if request.get(name)]
    parts += [("system", request[name]) for name in SYSTEM_FIELDS if request.get(name)]
    messages = [message for name in MESSAGE_FIELDS for message in request.get(name) or []]
    if messages and messages[0].get("role") in ("system", "developer"):
        parts.append(("system", messages.pop(0)))
    parts.append(("settings", {name: value for name, value in request.items() if name not in named}))
    parts += [("message", message) for message in messages]
    # Comparing a part with the last request's takes a tenth of the time that writing its JSON does.
    same = list(
        itertools.takewhile(lambda pair: (pair[0].kind, pair[0].value) == pair[1], zip(earlier, parts, strict=False))
    )
    return [old for old, _ in same] + [_written(kind, value) for kind, value in parts[len(same) :]]


def _written(kind: str, value: object) -> RequestPart:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=_as_sent)
    # Hermes changes some messages in place, so the value is a copy.
    return RequestPart(kind, text, json.loads(text))


def _as_sent(value: object) -> str:
    """Bedrock's library takes an image as bytes."""
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


def _change(earlier: list[RequestPart], parts: list[RequestPart]) -> Json:
    kept = 0
    while kept < min(len(earlier), len(parts)) and earlier[kept] == parts[kept]:
        kept += 1
    return {"kept": kept, "added": [{"kind": part.kind, "json": part.text} for part in parts[kept:]]}


def _with_insertion(agent: GatedAgent, request: Json, text: str) -> Json:
    """Adds text to the last message, in this request and in every later one."""
    hermes = agent.hermes
    agent.insertions.append((agent.messages[-1].get("tool_call_id"), text))
    rebuilt = hermes._build_api_kwargs(agent.messages)
    if hermes.api_mode == "codex_responses":
        # Hermes tidies the request in this way before it sends it.
        rebuilt = hermes._get_transport().preflight_kwargs(rebuilt, is_github_responses=hermes._is_copilot_url())
    return {**request, **{name: rebuilt[name] for name in MESSAGE_FIELDS if name in rebuilt}}


def with_insertions(messages: list[Json], insertions: list[tuple[str | None, str]]) -> list[Json]:
    """Text goes after its tool's result. It goes after the user's message if it has none, or compaction took that."""
    messages = list(messages)
    for call_id, text in insertions:
        results = [
            index for index, message in enumerate(messages) if call_id and message.get("tool_call_id") == call_id
        ]
        prompts = [index for index, message in enumerate(messages) if message.get("role") == "user"]
        index = (results or prompts)[-1]
        content = messages[index].get("content") or ""
        content = content + text if isinstance(content, str) else [*content, {"type": "text", "text": text}]
        messages[index] = {**messages[index], "content": content}
    return messages
