"""No call is made without Studio's answer. The calls go through Hermes's own middleware."""

import asyncio
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest
from agent.transports import get_transport
from hermes_cli.middleware import run_llm_execution_middleware, run_tool_execution_middleware
from hermes_cli.moa_config import MOA_MARKER_PREFIX
from hermes_cli.plugins import PluginManager
from hermes_studio_plugin import agents, diffs, model_calls, replay, replies
from hermes_studio_plugin.channel import Channel, Json
from hermes_studio_plugin.shell import Workplace
from hermes_studio_plugin.turn import GatedAgent, Replay, RequestedCall, Turn, current_agent, turns

SESSION = "session"


@pytest.fixture
def agent(tmp_path: Path) -> Iterator[GatedAgent]:
    """Nobody listens to its channel."""

    async def open_channel() -> Channel:
        return Channel(0)

    hermes = SimpleNamespace(api_mode="codex_responses", provider="custom", base_url="", model="m")
    hermes._interrupt_requested = False
    hermes._get_transport = lambda: get_transport(hermes.api_mode)
    hermes.interrupt = lambda: setattr(hermes, "_interrupt_requested", True)
    turn = Turn(SESSION, 1, asyncio.run(open_channel()), Workplace(SESSION, str(tmp_path)), None)
    turn.agent = GatedAgent(turn, hermes, None, None)
    turn.agent.requested_calls = [RequestedCall("call", "todo", "{}")]
    turns["run"] = turn
    with agents.working_as(turn.agent, SESSION):
        yield turn.agent
    turns.clear()


def answer_with(agent: GatedAgent, answer: Json) -> None:
    agent.turn.channel.ask = lambda *_: answer  # type: ignore[method-assign]


def call_tool(session: str = SESSION) -> Any:
    return run_tool_execution_middleware("todo", {}, lambda _: "ran", task_id=session, tool_call_id="call")


def call_model() -> Any:
    return run_llm_execution_middleware({}, lambda _: pytest.fail("the model was called"), task_id=SESSION)


def test_a_tool_runs_when_studio_says_so(agent: GatedAgent) -> None:
    answer_with(agent, {"do": "run_tool", "sandbox": None})
    assert call_tool() == "ran"


@pytest.mark.parametrize("answer", [{}, {"do": "dance"}, {"do": "run_tool", "sandbox": {}}])
def test_a_tool_is_blocked_by_an_answer_that_cannot_be_followed(agent: GatedAgent, answer: Json) -> None:
    answer_with(agent, answer)
    assert "BLOCKED" in call_tool()


def test_a_tool_is_blocked_and_the_attempt_ends_when_studio_is_unreachable(agent: GatedAgent) -> None:
    assert "cannot be reached" in call_tool()
    assert agent.is_cut_off()


def test_a_tool_is_blocked_when_the_plugin_raises(agent: GatedAgent, monkeypatch: pytest.MonkeyPatch) -> None:
    answer_with(agent, {"do": "run_tool", "sandbox": None})
    monkeypatch.delattr(diffs, "paths_of")
    assert "plugin failed" in call_tool()


@pytest.mark.usefixtures("agent")
def test_a_call_with_no_agent_is_blocked_only_in_a_session_of_studios() -> None:
    current_agent.set(None)
    assert "BLOCKED" in call_tool()
    assert call_tool("another") == "ran"
    with pytest.raises(model_calls.Refused):
        call_model()


@pytest.mark.usefixtures("agent")
def test_the_model_is_not_called_when_studio_is_unreachable() -> None:
    with pytest.raises(model_calls.Refused, match="cannot be reached"):
        call_model()


def test_the_model_is_not_called_when_a_recorded_reply_cannot_be_read(agent: GatedAgent) -> None:
    failed = SimpleNamespace(status="failed", output=[SimpleNamespace()])
    answer_with(
        agent, {"do": "use_reply", "reply": replies.to_json({"apiMode": agent.hermes.api_mode, "reply": failed})}
    )
    assert call_model() == failed


@pytest.mark.parametrize(
    ("setting", "value"),
    [("api_mode", "codex_app_server"), ("provider", "copilot-acp"), ("base_url", "acp://copilot"), ("provider", "moa")],
)
def test_a_provider_that_would_bypass_the_gate_is_refused(agent: GatedAgent, setting: str, value: str) -> None:
    setattr(agent.hermes, setting, value)
    with pytest.raises(model_calls.Refused, match="cannot check"):
        call_model()


def test_a_message_that_starts_a_mixture_of_agents_is_refused(agent: GatedAgent) -> None:
    with pytest.raises(model_calls.Refused, match="mixture of agents"):
        model_calls.refuse_ungated(agent.hermes, MOA_MARKER_PREFIX + "e30=")


def test_a_hook_hears_of_a_turn_and_not_of_a_replay(agent: GatedAgent) -> None:
    replay.install()
    manager = PluginManager()
    manager._hooks["post_llm_call"] = [lambda **_: "heard"]
    assert manager.invoke_hook("post_llm_call") == ["heard"]
    agent.turn.replay = Replay(False, None, None)
    assert manager.invoke_hook("post_llm_call") == []
