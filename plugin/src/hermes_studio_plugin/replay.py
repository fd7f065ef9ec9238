"""Keeps a replay from leaving a trace in the Hermes home, and gives it the changes that Studio wants to try."""

import re
from collections.abc import Callable
from typing import Any

from agent import skill_preprocessing
from agent.memory_manager import MemoryManager
from hermes_cli.plugins import PluginManager
from hermes_constants import get_hermes_home
from tools import skills_tool

from . import learning, memory
from .channel import Json
from .turn import GatedAgent, Replay, current_agent, starting_turn

# Hermes sends these in place of a reply's content, to the providers that gave them.
PROVIDER_FORMS = ("codex_message_items", "anthropic_content_blocks")


def _is_replaying() -> bool:
    agent = current_agent.get()
    turn = agent.turn if agent else starting_turn.get()
    return bool(turn and turn.replay)


def install() -> None:
    """The user's hooks, other plugins and an outside memory provider can do anything, so they do not hear of a replay."""
    invoke_hook, start_providers = PluginManager.invoke_hook, MemoryManager.initialize_all
    PluginManager.invoke_hook = lambda *args, **options: [] if _is_replaying() else invoke_hook(*args, **options)
    MemoryManager.initialize_all = lambda *args, **options: _is_replaying() or start_providers(*args, **options)


def attach(agent: GatedAgent, replay: Replay) -> None:
    hermes = agent.hermes
    hermes._persist_disabled = True
    hermes._session_db = None
    hermes._session_json_enabled = False
    hermes._memory_manager = None
    build_prompt = hermes._build_system_prompt
    if replay.is_bare:
        hermes.tools = []
        hermes._build_system_prompt = lambda *_, **__: ""
    elif replay.learned_folder:
        hermes._build_system_prompt = lambda *args, **options: _from_learned(replay, build_prompt, *args, **options)
        if not agent.turn.memory_folder:
            memory.use_folder(hermes, f"{replay.learned_folder}/memories")


def _from_learned(replay: Replay, read: Callable[..., str], *args: Any, **options: Any) -> str:
    """The model is not told of the copy, so that its calls name the same paths as those of the record."""
    with learning.home_at(replay.learned_folder):
        text = read(*args, **options)
    return text.replace(replay.learned_folder, str(get_hermes_home())) if replay.learned_folder else text


def read_skills(replay: Replay, tool: str, args: Json, task_id: str) -> str:
    """Hermes's own tool also counts the use of a skill, and can run commands that are written in it."""
    if tool == "skills_list":
        return _from_learned(replay, skills_tool.skills_list, category=args.get("category"), task_id=task_id)
    name, path = args.get("name", ""), args.get("file_path")
    view = _from_learned(replay, skills_tool.skill_view, name, file_path=path, task_id=task_id, preprocess=False)
    folder = re.search(r'"skill_dir": "([^"]+)"', view)
    return str(skill_preprocessing.substitute_template_vars(view, folder and folder[1], task_id))


def _words_of(message: Json) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(block["text"] for block in content if "text" in block)


def with_edit(agent: GatedAgent, messages: list[Json]) -> list[Json]:
    replay, step = agent.turn.replay, agent.replies["step"] + 1
    if replay is None or replay.edit is None or step < replay.edit["step"]:
        return messages
    edit = replay.edit
    roles = ("system", "developer") if edit["role"] == "system" else (edit["role"],)
    places = [place for place, it in enumerate(messages) if it.get("role") in roles and _words_of(it).strip()]
    if step == edit["step"]:
        if edit["later"] >= len(places):
            raise LookupError("the text that was changed is no longer in the request")
        place = places[-1 - edit["later"]]
        replay.edited = (place, _words_of(messages[place]))
    first_place, words = replay.edited
    # A compaction may since have moved the message, or dropped it.
    equal = [place for place in places if _words_of(messages[place]) == words]
    if not equal:
        return messages
    place = first_place if first_place in equal else equal[0]
    content = messages[place]["content"]
    others = [] if isinstance(content, str) else [block for block in content if "text" not in block]
    edited = {name: value for name, value in messages[place].items() if name not in PROVIDER_FORMS}
    edited["content"] = [{"type": "text", "text": edit["text"]}, *others] if others else edit["text"]
    return [*messages[:place], edited, *messages[place + 1 :]]


def moved(value: Any, old: str, new: str) -> Any:
    """The value with the folder `new` wherever it names the folder `old`."""
    if isinstance(value, dict):
        return {name: moved(item, old, new) for name, item in value.items()}
    if isinstance(value, list):
        return [moved(item, old, new) for item in value]
    return re.sub(rf"{re.escape(old)}(?![\w-]|\.\w)", lambda _: new, value) if isinstance(value, str) else value
