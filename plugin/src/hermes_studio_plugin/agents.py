"""Attaches the gate to each agent that Hermes makes for one of Studio's turns."""

import contextvars
import copy
import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from agent import aux_accounting, bedrock_adapter, context_compressor, tool_executor
from agent.redact import redact_sensitive_text
from agent.runtime_cwd import set_session_cwd
from hermes_cli.plugins import get_plugin_manager
from run_agent import AIAgent
from tools import approval

from . import (
    context_files,
    delegation,
    learning,
    memory,
    model_calls,
    replay,
    replies,
    review,
    sandbox,
    studio_tools,
    tool_calls,
)
from .channel import Json
from .turn import REVIEWER_KEY, GatedAgent, current_agent, current_call, starting_turn

CONFINED_TOOLS = ("terminal", "execute_code", "read_file", "search_files", "write_file", "patch")
OUTSIDE_SANDBOX_PARAMETER = {
    "type": "boolean",
    "description": (
        "Ask the user to let this call run outside the sandbox. Use it only after the sandbox stopped it. "
        "The shell there lacks the variables that were exported in the sandbox."
    ),
}
QUESTION_TOOL = {
    "type": "function",
    "function": {
        "name": "ask_user",
        "description": "Ask the user a question, and wait for the answer. Use it when you cannot go on without one.",
        "parameters": {
            "type": "object",
            "properties": {
                "question": {"type": "string"},
                "choices": {
                    "type": "array",
                    "items": {"type": "string"},
                    "description": "Up to ten short answers to offer. The user can also write another.",
                },
            },
            "required": ["question"],
        },
    },
}


def put_middleware_first(kind: str, callback: Callable[..., Any]) -> None:
    """Newer releases keep plugins apart by profile, so this is done for each turn, in that turn's profile."""
    callbacks = get_plugin_manager()._middleware
    callbacks[kind] = [callback, *(other for other in callbacks.get(kind, []) if other is not callback)]


@functools.cache
def install() -> None:
    make_agent = AIAgent.__init__

    @functools.wraps(make_agent)
    def make_gated_agent(hermes: Any, *args: Any, **options: Any) -> None:
        turn, call = starting_turn.get(), current_call.get()
        is_root = turn is not None and turn.agent is None
        if turn and is_root and turn.model:
            options["model"] = turn.model
        make_agent(hermes, *args, **options)
        if (reviewed := review.reviewed_turn.get()) and reviewed.reviewer is None:
            reviewed.reviewer = GatedAgent(reviewed, hermes, REVIEWER_KEY, None)
            _attach(reviewed.reviewer)
        elif turn and is_root:
            turn.agent = GatedAgent(turn, hermes, None, None)
            _attach(turn.agent)
        elif call:
            _attach(GatedAgent(call.agent.turn, hermes, call.child_key(""), call))

    batch_timeout = tool_executor._resolve_concurrent_tool_timeout
    # A call that waits for a person must not time out, or the model would make it again while the first can still run.
    tool_executor._resolve_concurrent_tool_timeout = lambda: None if current_agent.get() else batch_timeout()
    sandbox.install()
    delegation.install()
    learning.install()
    replay.install()
    context_compressor.call_llm = model_calls.gated_compaction(context_compressor.call_llm)
    aux_accounting.record_aux_usage = model_calls.metered_tool_models(aux_accounting.record_aux_usage)
    for name in ("normalize_converse_response", "stream_converse_with_callbacks"):
        setattr(bedrock_adapter, name, replies.keeping_bedrock_usage(getattr(bedrock_adapter, name)))
    AIAgent.__init__ = make_gated_agent


def _attach(agent: GatedAgent) -> None:
    hermes = agent.hermes
    run_conversation = hermes.run_conversation
    build_request = hermes._build_api_kwargs
    if agent.turn.memory_folder:
        memory.use_folder(hermes, agent.turn.memory_folder)
    if agent.turn.launcher:
        context_files.guard(hermes)
    if agent.turn.replay:
        replay.attach(agent, agent.turn.replay)

    def build_gated_request(messages: list[Json], *args: Any, **options: Any) -> Any:
        agent.messages = messages
        tool_calls.report_rejected_calls(agent, messages)
        _offer_tools(agent)
        try:
            messages = replay.with_edit(agent, model_calls.with_insertions(messages, agent.insertions))
        except LookupError as error:
            raise model_calls.Refused(f"The replay cannot go on: {error}.") from error
        request = build_request(messages, *args, **options)
        if hermes.api_mode == "codex_responses" and request.get("tools"):
            # The provider runs any other kind of tool itself, unasked. Hermes gives xAI its web search in that way.
            request["tools"] = [tool for tool in request["tools"] if tool["type"] == "function"]
        return request

    hermes.run_conversation = lambda *args, **options: _run(agent, run_conversation, args, options)
    hermes._build_api_kwargs = build_gated_request
    hermes._handle_max_iterations = functools.partial(model_calls.summarize, agent)
    hermes._spawn_background_review = functools.partial(review.postpone, agent)
    # Hermes otherwise sleeps for a second between two calls.
    hermes.tool_delay = 0
    if agent.transcript:
        hermes.stream_delta_callback = functools.partial(agent.transcript.stream, "text")
        hermes.reasoning_callback = functools.partial(agent.transcript.stream, "reasoning")


def _offer_tools(agent: GatedAgent) -> None:
    """Hermes shares its list of tools between agents, and can replace it in mid-turn."""
    hermes = agent.hermes
    tools = list(hermes.tools or [])
    for index, tool in enumerate(tools):
        function = tool["function"]
        is_confined = agent.turn.launcher is not None and function["name"] in CONFINED_TOOLS
        if is_confined and tool_calls.OUTSIDE_SANDBOX not in function["parameters"]["properties"]:
            tools[index] = copy.deepcopy(tool)
            tools[index]["function"]["parameters"]["properties"][tool_calls.OUTSIDE_SANDBOX] = OUTSIDE_SANDBOX_PARAMETER
    if tools and QUESTION_TOOL not in tools:
        tools += [QUESTION_TOOL, *studio_tools.TOOLS]
    hermes.tools = tools
    hermes.valid_tool_names = {*hermes.valid_tool_names, *(tool["function"]["name"] for tool in tools)}


@contextmanager
def working_as(agent: GatedAgent, task_id: str) -> Iterator[None]:
    turn = agent.turn
    put_middleware_first("llm_execution", model_calls.around_model)
    put_middleware_first("tool_execution", tool_calls.around_tool)
    turn.workplace.create_folders(with_own=turn.replay is None)
    turn.workplace.assign_to(task_id)
    # The gateway's threads are used again for other clients' turns, so each variable is put back.
    tokens: list[contextvars.Token[Any]] = [current_agent.set(agent), current_call.set(None)]
    if turn.workplace.is_local:
        tokens.append(set_session_cwd(turn.workplace.folder))
    try:
        with sandbox.between_calls(turn.launcher_between_calls):
            yield
    finally:
        for token in reversed(tokens):
            token.var.reset(token)
        # A later attempt may be using the same id already.
        if turn.ending != "abandoned":
            turn.workplace.release(task_id)


def _run(agent: GatedAgent, run_conversation: Callable[..., Json], args: tuple[Any, ...], options: Json) -> Json:
    turn = agent.turn
    task_id = options.get("task_id") or turn.session
    if agent.parent_call:
        goal = str(options.get("user_message") or args[0])
        turn.channel.report(
            "subagent_started",
            {
                "subagent": agent.key,
                "parent": agent.parent_call.agent.key,
                "call": agent.parent_call.in_transcript,
                "goal": goal,
            },
        )
    elif agent.is_reviewer:
        options = {**options, "task_id": task_id}
    else:
        turn.workplace.move_shell(task_id, turn.workplace.folder)
        session_key = approval.get_current_session_key()
        approval.register_gateway_notify(session_key, functools.partial(tool_calls.relay_request, agent, session_key))
    result: Json = {"failed": True, "error": "Hermes ended the turn without a result"}
    try:
        model_calls.refuse_ungated(agent.hermes, args[0] if args else options.get("user_message"))
        with working_as(agent, task_id):
            result = run_conversation(*args, **options)
    except model_calls.Refused as refusal:
        is_interrupted = agent.is_interrupted()
        result = {
            "final_response": "",
            "messages": [],
            "interrupted": is_interrupted,
            "failed": not is_interrupted,
            "error": str(refusal),
        }
    except Exception as error:
        result = {"failed": True, "error": str(error)}
        raise
    finally:
        _report_end(agent, result)
    return result


def _report_end(agent: GatedAgent, result: Json) -> None:
    turn = agent.turn
    if agent.transcript is None:
        if agent.parent_call and not agent.is_cut_off():
            outcome = "failed" if result.get("failed") or result.get("interrupted") else "completed"
            turn.channel.report("subagent_finished", {"subagent": agent.key, "outcome": outcome})
        return
    ending: object
    if result.get("interrupted"):
        ending = "stopped" if turn.ending == "stopped" else "interrupted"
    elif result.get("failed"):
        ending = {"failed": redact_sensitive_text(str(result.get("error") or "agent run failed"), force=True)}
    else:
        tool_calls.report_rejected_calls(agent, result.get("messages") or [])
        agent.transcript.finish(str(result.get("final_response") or ""))
        review.run_if_due(agent)
        ending = (
            "out_of_calls" if str(result.get("turn_exit_reason")).startswith("max_iterations_reached") else "completed"
        )
    turn.is_over = True
    turn.channel.report("ended", ending)
