"""The messages between one attempt at a turn and Studio.

The agent's threads add messages, and the gateway's event loop hands them to Studio. A report is kept until Studio has
stored it, and a question until Studio has answered it. So Studio can restart at any moment.
"""

import asyncio
import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

MAX_BATCH_BYTES = 4_000_000
CHECK_INTERVAL_SECONDS = 0.1
# A question usually follows each of these reports at once. So they wait this long for it, and Studio stores both together.
REPORTS_BEFORE_A_QUESTION = ("model_reply", "message_complete", "tool_result")
REPORT_DELAY_SECONDS = 0.05


class NoAnswer(Exception):
    """The attempt has ended while a question waited. The call must not be made."""


@dataclass
class _Question:
    answered: threading.Event = field(default_factory=threading.Event)
    answer: Json = field(default_factory=dict)


class Channel:
    def __init__(self, patience_seconds: float) -> None:
        self._loop = asyncio.get_running_loop()
        self._arrived = asyncio.Event()
        self._lock = threading.Lock()
        self._messages: dict[int, str] = {}
        self._questions: dict[int, _Question] = {}
        self._last_number = 0
        self._patience_seconds = patience_seconds
        self._listened_at = time.monotonic()

    def report(self, kind: str, body: object) -> None:
        self._add(kind, body, None)

    def ask(self, kind: str, body: Json, is_interrupted: Callable[[], bool]) -> Json:
        """Waits for Studio's answer, for as long as Studio goes on listening."""
        question = _Question()
        number = self._add(kind, body, question)
        try:
            while not question.answered.wait(CHECK_INTERVAL_SECONDS):
                if is_interrupted():
                    raise NoAnswer("the turn was interrupted")
                if self.silent_seconds() > self._patience_seconds:
                    raise NoAnswer("Hermes Studio cannot be reached")
            return question.answer
        finally:
            with self._lock:
                self._questions.pop(number, None)
                self._messages.pop(number, None)

    def silent_seconds(self) -> float:
        return time.monotonic() - self._listened_at

    def _add(self, kind: str, body: object, question: _Question | None) -> int:
        message = json.dumps({kind: body}, allow_nan=False, default=str)
        with self._lock:
            self._last_number += 1
            number = self._last_number
            self._messages[number] = f'{{"number":{number},"message":{message}}}'
            if question:
                self._questions[number] = question
        if kind not in REPORTS_BEFORE_A_QUESTION and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._arrived.set)
        return number

    def answer(self, number: int, answer: Json) -> None:
        with self._lock:
            question = self._questions.pop(number, None)
            self._messages.pop(number, None)
        if question:
            question.answer = answer
            question.answered.set()

    async def fetch(self, stored: int, wait_seconds: float) -> str:
        """The messages after number `stored`, as a JSON list. It waits a while if there are none."""
        self._listened_at = time.monotonic()
        deadline = self._listened_at + wait_seconds
        self._arrived.clear()
        while not (batch := self._batch_after(stored)) and (seconds_left := deadline - time.monotonic()) > 0:
            with suppress(TimeoutError):
                async with asyncio.timeout(min(seconds_left, REPORT_DELAY_SECONDS)):
                    await self._arrived.wait()
            self._arrived.clear()
        return f"[{','.join(batch)}]"

    def _batch_after(self, stored: int) -> list[str]:
        batch: list[str] = []
        size = 0
        with self._lock:
            for number in [number for number in self._messages if number <= stored and number not in self._questions]:
                del self._messages[number]
            for number, message in self._messages.items():
                if number > stored and size < MAX_BATCH_BYTES:
                    batch.append(message)
                    size += len(message)
        return batch
