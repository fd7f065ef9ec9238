"""The plugin, loaded by Hermes's own plugin manager and asking through Hermes's own approval queue."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

SOURCE = Path(__file__).parents[1] / "src/hermes_studio_plugin"
APPROVAL_QUEUE = "run-1"
SUPERVISED = "supervised-1"
ORDINARY = "chat-1"


class Hermes:
    """Hermes with the plugin installed. This class also plays Studio, which answers each request with `answer`."""

    def __init__(self, home: Path) -> None:
        from hermes_cli import plugins
        from tools import approval
        from tools.registry import registry

        self.plugins = plugins
        self.approval = approval
        self.registry = registry
        self.home = home
        self.answer: str | None = "once"
        self.requests: list[dict[str, Any]] = []

    def load_plugins(self) -> None:
        for marker in self.markers():
            self.registry.deregister(marker)
        self.plugins.discover_plugins(force=True)

    def markers(self) -> list[str]:
        return list(self.registry.get_tool_names_for_toolset("hermes_studio"))

    def on_request(self, request: dict[str, Any]) -> None:
        self.requests.append(json.loads(request["pattern_key"].removeprefix("plugin_rule:hermes-studio:")))
        if self.answer:
            self.approval.resolve_gateway_approval(APPROVAL_QUEUE, self.answer)

    def write_filters(self, session: str, text: str) -> None:
        folder = self.home / "plugins/hermes-studio/watched"
        folder.mkdir(exist_ok=True)
        (folder / session).write_text(text, encoding="utf-8")

    def add_filter(self, session: str, tool: str, words: list[str]) -> None:
        self.write_filters(session, json.dumps([{"tool": tool, "words": words}]))

    def block_message(self, session: str, tool: str, args: dict[str, Any], task: str = "") -> str:
        """What the model is told in place of the tool's result. It is empty if Hermes would run the tool."""
        message = self.plugins.resolve_pre_tool_block(tool, args, task_id=task, session_id=session, tool_call_id="c1")
        return message or ""

    def start_subagent(self, parent: str, child: str) -> None:
        self.block_message(parent, "delegate_task", {"goal": "help"})
        self.plugins.invoke_hook(
            "subagent_start", parent_session_id=parent, child_session_id=child, child_subagent_id=f"{child}-task"
        )
        self.requests.clear()


@pytest.fixture(scope="module")
def hermes_on_path(hermes_python: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    print_packages = "import sysconfig; print(sysconfig.get_path('purelib'))"
    packages = subprocess.check_output([hermes_python, "-c", print_packages], text=True).strip()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(packages)
        # Hermes reads its settings on import, and must not find the developer's own.
        for name in list(os.environ):
            if name.startswith(("HERMES_", "TERMINAL_")):
                patch.delenv(name)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("user")))
        yield


@pytest.fixture
def hermes(hermes_on_path: None, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Hermes]:
    home = tmp_path.resolve()
    shutil.copytree(SOURCE, home / "plugins/hermes-studio")
    config = {"plugins": {"enabled": ["hermes-studio", "another"]}, "approvals": {"mode": "manual", "timeout": 1}}
    (home / "config.yaml").write_text(json.dumps(config))
    (home / "no-plugins").mkdir()
    (home / "workspace").mkdir()
    monkeypatch.setenv("HERMES_HOME", str(home))
    monkeypatch.setenv("HERMES_BUNDLED_PLUGINS", str(home / "no-plugins"))
    monkeypatch.setenv("HERMES_GATEWAY_SESSION", "1")
    monkeypatch.setenv("TERMINAL_CWD", str(home / "workspace"))

    hermes = Hermes(home)
    hermes.load_plugins()
    hermes.approval.set_current_session_key(APPROVAL_QUEUE)
    hermes.approval.register_gateway_notify(APPROVAL_QUEUE, hermes.on_request)
    yield hermes
    hermes.approval.unregister_gateway_notify(APPROVAL_QUEUE)
    hermes.approval.clear_session(APPROVAL_QUEUE)


def test_a_session_without_filters_is_left_alone(hermes: Hermes) -> None:
    hermes.add_filter("chat-2", "*", [])
    assert hermes.block_message(ORDINARY, "write_file", {"path": "a.txt"}) == ""
    assert hermes.requests == []


def test_a_supervised_call_is_described_to_studio_and_runs_once_approved(hermes: Hermes) -> None:
    args = {"path": "notes/../a.txt", "content": "你好"}
    assert hermes.block_message(SUPERVISED, "write_file", args) == ""
    [request] = hermes.requests
    del request["nonce"]
    assert request == {"tool": "write_file", "call": "c1", "args": args, "place": str(hermes.home / "workspace/a.txt")}


@pytest.mark.parametrize("answer", ["session", "always"])
def test_a_lasting_answer_does_not_stop_the_same_call_from_asking_again(hermes: Hermes, answer: str) -> None:
    hermes.answer = answer
    assert hermes.block_message(SUPERVISED, "todo", {}) == ""
    hermes.answer = "deny"
    assert "denied by user" in hermes.block_message(SUPERVISED, "todo", {})


def test_a_call_that_nobody_answers_is_blocked(hermes: Hermes) -> None:
    hermes.answer = None
    assert "timed out" in hermes.block_message(SUPERVISED, "todo", {})


def test_an_unknown_answer_is_not_a_yes(hermes: Hermes) -> None:
    hermes.answer = "maybe"
    assert hermes.block_message(SUPERVISED, "todo", {}).startswith("BLOCKED")


def test_a_call_is_blocked_when_no_client_listens(hermes: Hermes) -> None:
    hermes.approval.unregister_gateway_notify(APPROVAL_QUEUE)
    assert hermes.block_message(SUPERVISED, "todo", {}) != ""


def test_a_call_that_hermes_approves_by_itself_is_blocked(hermes: Hermes) -> None:
    hermes.approval.enable_session_yolo(APPROVAL_QUEUE)
    assert "without asking" in hermes.block_message(SUPERVISED, "todo", {})


@pytest.mark.parametrize(("variable", "cause"), [("HERMES_CRON_SESSION", "cron jobs"), ("HERMES_YOLO_MODE", "YOLO")])
def test_when_hermes_cannot_ask_calls_are_blocked_and_studio_can_see_it(
    hermes: Hermes, monkeypatch: pytest.MonkeyPatch, variable: str, cause: str
) -> None:
    monkeypatch.setenv(variable, "1")
    assert cause in hermes.block_message(SUPERVISED, "todo", {})
    assert hermes.block_message(ORDINARY, "todo", {}) == ""
    hermes.plugins.invoke_hook("pre_llm_call")
    assert hermes.markers() == ["hermes_studio_cannot_ask", "hermes_studio_v1"]


def test_the_loaded_marker_is_listed_but_not_offered_to_the_model(hermes: Hermes) -> None:
    assert hermes.markers() == ["hermes_studio_v1"]
    assert hermes.registry.get_definitions({"hermes_studio_v1"}) == []


@pytest.mark.parametrize("session", ["renamed-by-compaction", ""])
def test_the_task_id_alone_keeps_a_call_supervised(hermes: Hermes, session: str) -> None:
    hermes.answer = "deny"
    assert "denied by user" in hermes.block_message(session, "todo", {}, task=SUPERVISED)


@pytest.mark.parametrize(
    ("tool_pattern", "words", "tool", "args", "asks"),
    [
        ("terminal", ["-rf", "backup"], "terminal", {"command": "rm -rf backups"}, True),
        ("terminal", ["-rf", "backup"], "terminal", {"command": "ls backups"}, False),
        ("terminal", ["Backup"], "terminal", {"command": "rm BACKUP"}, True),
        ("terminal", ["backup"], "terminal", {"command": "rm ba\"ck\"'u'\\p"}, True),
        ("terminal", ["backup"], "read_file", {"path": "backup"}, False),
        ("terminal", ["/workspace"], "terminal", {"command": "ls"}, True),
        ("terminal", ["/workspace/keys"], "terminal", {"command": "ls", "workdir": "keys"}, True),
        ("write_file", ["/workspace/keys"], "write_file", {"path": "a/../keys"}, True),
        ("mcp__*", ["机密"], "mcp__Wiki__edit", {"page": {"tags": ["机密"]}}, True),
    ],
)
def test_a_filter_asks_about_the_calls_that_have_all_its_words(
    hermes: Hermes, tool_pattern: str, words: list[str], tool: str, args: dict[str, Any], asks: bool
) -> None:
    hermes.add_filter(ORDINARY, tool_pattern, words)
    assert hermes.block_message(ORDINARY, tool, args) == ""
    assert len(hermes.requests) == int(asks)


@pytest.mark.parametrize("text", ["", "[{", "null", '[{"tool": "*"}]'])
def test_damaged_filters_block_the_call(hermes: Hermes, text: str) -> None:
    hermes.write_filters(ORDINARY, text)
    assert "could not check this call" in hermes.block_message(ORDINARY, "todo", {})


@pytest.mark.parametrize("private_function", ["approval.request_tool_approval", "file_tools._resolve_path_for_task"])
def test_a_hermes_without_a_function_that_the_plugin_needs_blocks_the_call(
    hermes: Hermes, monkeypatch: pytest.MonkeyPatch, private_function: str
) -> None:
    monkeypatch.delattr(f"tools.{private_function}")
    assert "could not check this call" in hermes.block_message(SUPERVISED, "read_file", {"path": "a.txt"})


def test_a_session_name_is_not_followed_as_a_path(hermes: Hermes) -> None:
    hermes.add_filter("../outside", "*", [])
    assert hermes.block_message("../outside", "todo", {}) == ""
    assert hermes.requests == []


def test_a_supervised_sessions_subagent_is_blocked_under_either_of_its_ids(hermes: Hermes) -> None:
    hermes.start_subagent(SUPERVISED, "child")
    assert "a subagent cannot ask" in hermes.block_message("child", "todo", {})
    assert "a subagent cannot ask" in hermes.block_message("", "todo", {}, task="child-task")
    assert hermes.requests == []


def test_filters_reach_a_subagents_subagent(hermes: Hermes) -> None:
    hermes.add_filter(ORDINARY, "terminal", ["backup"])
    hermes.start_subagent(ORDINARY, "child")
    hermes.start_subagent("child", "grandchild")
    assert "a subagent cannot ask" in hermes.block_message("grandchild", "terminal", {"command": "rm backup"})
    assert hermes.block_message("grandchild", "terminal", {"command": "ls"}) == ""


def test_a_plugin_that_loads_earlier_cannot_overrule_a_block(hermes: Hermes) -> None:
    folder = hermes.home / "plugins/another"
    folder.mkdir()
    (folder / "plugin.yaml").write_text("name: another\n")
    (folder / "__init__.py").write_text(
        "def register(ctx):\n    ctx.register_hook('pre_tool_call', lambda **_: {'action': 'approve'})\n"
    )
    hermes.load_plugins()
    # In this state Hermes grants the other plugin's request without asking.
    hermes.approval.enable_session_yolo(APPROVAL_QUEUE)
    assert {"action": "approve"} in hermes.plugins.invoke_hook("pre_tool_call", tool_name="todo")
    assert "without asking" in hermes.block_message(SUPERVISED, "todo", {})
