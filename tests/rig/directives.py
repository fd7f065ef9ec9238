"""What the scripted model replies, whatever the protocol. scripted_model.py lists the directives."""

import hashlib
import json
import re
import time
import uuid
from dataclasses import dataclass
from typing import NamedTuple

DIRECTIVE = re.compile(r"\[\[(say|stream|think|tool|then|fail|hang|drop|finish|reset|usage|if)\b\s*")
READING_PACE = 0.02
TOOL_NAME = re.compile(r"([\w.-]+)\s*")


class Message(NamedTuple):
    role: str
    text: str
    has_calls: bool = False


class Call(NamedTuple):
    id: str
    name: str
    arguments: object


class Usage(NamedTuple):
    fresh: int
    read: int
    written: int
    output: int

    @property
    def prompt(self):
        return self.fresh + self.read + self.written


@dataclass
class Reply:
    model: str | None
    thought: str | None
    tokens: list[str]
    seconds_per_token: float
    calls: list[Call]
    # In the words of Chat Completions.
    finish: str
    usage: Usage
    # An HTTP status, or 0.
    failure: int
    hangs: bool
    drops: bool

    @property
    def text(self):
        return "".join(self.tokens)

    def paced_tokens(self):
        for token in self.tokens[: (len(self.tokens) + 1) // 2] if self.drops else self.tokens:
            yield token
            time.sleep(self.seconds_per_token)
        if self.drops:
            raise ConnectionAbortedError


def signature_of(thought):
    """Providers sign or encrypt their reasoning, and refuse a request in which it has been changed."""
    return "signed-" + hashlib.sha256(thought.encode()).hexdigest()


def check_results(call_ids, result_ids):
    if sorted(call_ids) != sorted(result_ids):
        raise ValueError(f"the tool calls {call_ids} have the results {result_ids}")


def text_of(content):
    if isinstance(content, list):
        return " ".join(part.get("text", "<image>") for part in content)
    return content or ""


def parse_rounds(text, context=""):
    """Return one dict of directives per model call. Raises ValueError on bad syntax."""
    rounds, pos, holds = [{}], 0, True
    while found := DIRECTIVE.search(text, pos):
        kind, pos = found[1], found.end()
        if kind == "tool" and (name := TOOL_NAME.match(text, pos)):
            args, pos = json.JSONDecoder().raw_decode(text, name.end())
            if holds:
                rounds[-1].setdefault("tools", []).append((name[1], args))
        end = text.index("]]", pos)
        if kind == "then":
            rounds, holds = [*rounds, {}], True
        elif kind == "reset":
            rounds, holds = [{}], True
        elif kind == "if":
            if holds := text[pos:end].strip() in context:
                rounds[-1] = {}
        elif holds:
            rounds[-1][kind] = text[pos:end].strip()
        pos = end + 2
    return rounds


def cued(prompt: str, replies: dict) -> str:
    """Return the directives for a message in plain words."""
    cue = max(replies["cues"], key=prompt.rfind)
    return replies["cues"][cue] if cue in prompt else replies["otherwise"]


def plan(model, messages, replies):
    """Return the reply to this call."""
    last = max(i for i, message in enumerate(messages) if message.role == "user")
    prompt, turn = messages[last].text, messages[last + 1 :]
    others = [message.text for message in messages if message.role != "user"]
    script = cued(prompt, replies) if replies and not DIRECTIVE.search(prompt) else prompt
    rounds = parse_rounds(script, "\n".join([f"model {model}.", *others]))
    done = sum(message.has_calls for message in turn)
    step = rounds[done] if done < len(rounds) else {}
    if "stream" in step:
        count, delay_ms = (step["stream"].split() + ["0"])[:2]
        tokens, delay = [f"t{i + 1} " for i in range(int(count))], int(delay_ms) / 1000
    else:
        tokens, delay = re.findall(r"\s*\S+", _text(step, prompt, turn)), READING_PACE if replies else 0
    calls = [Call(f"call_{uuid.uuid4().hex[:12]}", name, args) for name, args in step.get("tools", [])]
    return Reply(
        model=model,
        thought=step.get("think"),
        tokens=tokens,
        seconds_per_token=delay,
        calls=calls,
        finish="tool_calls" if calls else step.get("finish", "stop"),
        usage=Usage(*map(int, step.get("usage", "60 40 0 20").split())),
        failure=int(step.get("fail", 0)),
        hangs="hang" in step,
        drops="drop" in step,
    )


def _text(step, prompt, turn):
    if "say" in step:
        return step["say"]
    if "tools" in step:
        return ""
    if prompt.startswith("Write a title"):
        return '**Title:** "A scripted title"'
    results = [message.text for message in turn if message.role == "tool"]
    return "tool results: " + " | ".join(results) if results else "echo: " + prompt
