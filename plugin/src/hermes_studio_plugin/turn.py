"""One attempt at a turn, and the agents and calls that belong to it."""

import threading
from collections import Counter
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from .channel import Channel, Json, NoAnswer
from .sandbox import Launcher
from .shell import Workplace
from .transcript import Transcript

REVIEWER_KEY = "review"


@dataclass
class Replay:
    """How a turn that only tests the agent differs from a real one."""

    # The agent has no tools, and no system prompt but the turn's instructions.
    is_bare: bool
    # Where its memory, identity and skills are, if they are not the home's own.
    learned_folder: str | None
    edit: Json | None
    # The place and the former words of the message that the edit has changed.
    edited: tuple[int, str] = (0, "")


@dataclass
class Turn:
    session: str
    attempt: int
    channel: Channel
    workplace: Workplace
    launcher: Launcher | None
    # A model of the provider, in place of the default one.
    model: str | None = None
    # Where the memory of the turn's person is, if it is not the home's own.
    memory_folder: str | None = None
    # The sandbox for what Hermes itself runs between calls, and whether it holds yet.
    own_sandbox: Json | None = None
    is_confined: bool = False
    replay: Replay | None = None
    # What the model has yet to be told about how the turn was resumed.
    notice: str | None = None
    has_used_browser: bool = False
    agent: "GatedAgent | None" = None
    reviewer: "GatedAgent | None" = None
    # Set by Studio: `stopped` still reports how its calls ended, and `abandoned` reports nothing more.
    ending: str | None = None
    is_over: bool = False
    # The latest of Studio's nodes to have listened.
    listener: int = 0
    # Hermes's id for the run.
    run_id: str | None = None

    def launcher_between_calls(self) -> list[str] | None:
        if self.launcher and self.own_sandbox and self.is_confined:
            return self.launcher.command(self.own_sandbox, self.workplace.temp)
        return None

    def end(self, ending: str) -> None:
        self.ending = self.ending or ending
        self.interrupt()

    def interrupt(self) -> None:
        for agent in (self.agent, self.reviewer):
            if agent and not self.is_over:
                agent.hermes.interrupt()


@dataclass
class RequestedCall:
    """A tool call in the model's last reply."""

    id: str
    name: str
    arguments: str
    has_reached_gate: bool = False


@dataclass(frozen=True)
class RequestPart:
    """A part of a request to the model, with its JSON."""

    kind: str
    text: str
    value: object = field(compare=False)


class GatedAgent:
    """The turn's agent, one of its subagents, or the agent that reviews the turn."""

    def __init__(self, turn: Turn, hermes: Any, key: str | None, parent_call: "Call | None") -> None:
        self.turn = turn
        # Hermes's AIAgent.
        self.hermes = hermes
        # None for the turn's own agent.
        self.key = key
        self.parent_call = parent_call
        self.transcript = Transcript(turn.channel) if key is None else None
        self.lock = threading.Lock()
        # By purpose: how many replies the agent has had, and the parts of the last request that Studio recorded.
        self.replies: Counter[str] = Counter()
        self.last_parts: dict[str, list[RequestPart]] = {}
        # Studio's record is expected to have the reply to its next call.
        self.is_replaying = turn.attempt > 1
        self.requested_calls: list[RequestedCall] = []
        # How often each call has failed since any call last succeeded, by its tool and arguments.
        self.failures: Counter[tuple[str, str]] = Counter()
        self.repeated_failure: Json | None = None
        # Text that is added to a message of each request, with the id of the tool call that the message answers.
        self.insertions: list[tuple[str | None, str]] = []
        self.steers = 0
        self.may_review = False
        # The arguments of the review that Hermes has asked for.
        self.due_review: tuple[tuple[Any, ...], Json] | None = None
        # The messages of the request that is being made, in Hermes's own format.
        self.messages: list[Json] = []

    @property
    def is_reviewer(self) -> bool:
        return self.key == REVIEWER_KEY

    def call_key(self, name: str) -> str:
        return name if self.key is None else f"{self.key}/{name}"

    def is_interrupted(self) -> bool:
        return self.turn.ending is not None or self.turn.is_over or bool(self.hermes._interrupt_requested)

    def ask(self, kind: str, body: Json) -> Json:
        """If no answer comes, the whole attempt ends."""
        try:
            if self.is_interrupted():
                raise NoAnswer("the turn was interrupted")
            return self.turn.channel.ask(kind, body, self.is_interrupted)
        except NoAnswer:
            if not self.is_interrupted():
                self.turn.interrupt()
            raise

    def is_cut_off(self) -> bool:
        """Whether the attempt is ending while the turn is not. What its calls give now is not their true outcome."""
        root = self.turn.agent or self
        return root.is_interrupted() and self.turn.ending != "stopped"


@dataclass
class Call:
    """A tool call that is under way."""

    agent: GatedAgent
    key: str
    tool: str
    call_id: str
    # The agent's own call that this is, or that it is a part of.
    in_transcript: Json | None
    # How many subagents or calls it has started.
    children: Counter[str] = field(default_factory=Counter)

    def child_key(self, prefix: str) -> str:
        with self.agent.lock:
            self.children[prefix] += 1
            return f"{self.key}/{prefix}{self.children[prefix]}"


# Hermes copies these to the threads that run its tools.
starting_turn: ContextVar[Turn | None] = ContextVar("studio_starting_turn", default=None)
current_agent: ContextVar[GatedAgent | None] = ContextVar("studio_agent", default=None)
current_call: ContextVar[Call | None] = ContextVar("studio_call", default=None)

# The latest attempt of each run, by Studio's id for the run.
turns: dict[str, Turn] = {}


def is_studio_session(task_id: str) -> bool:
    """Whether a turn of Studio's is under way in this session. A call there with no agent has lost its context."""
    return any(turn.session == task_id and not turn.is_over and not turn.ending for turn in list(turns.values()))
