"""What the turn's own agent says, as numbered messages. A message ends where the agent calls a tool."""

import threading

from .channel import Channel

# Hermes fills gaps with these, so that the roles keep alternating.
FILLERS = ("(empty)", "⚠️ No reply")


class _Stream:
    """Text as it is written. Whitespace is held back until more follows, so the pieces add up to the trimmed text."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.size = 0
        self._held_space = ""

    def add(self, delta: str) -> tuple[int, str]:
        pending = self._held_space + delta if self.pieces else delta.lstrip()
        piece = pending.rstrip()
        self._held_space = pending[len(piece) :]
        offset = self.size
        if piece:
            self.pieces.append(piece)
            self.size += len(piece.encode(errors="surrogatepass"))
        return offset, piece


class Transcript:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._lock = threading.RLock()
        # The number of the message that is being written.
        self.number = 1
        self._begin_message()

    def _begin_message(self) -> None:
        self._streams = {"text": _Stream(), "reasoning": _Stream()}
        self._text = ""
        self._reasoning: str | None = None
        # The text of a reply that has tool calls. Hermes may still throw that reply away.
        self._text_before_calls: str | None = None

    def stream(self, kind: str, delta: str | None) -> None:
        with self._lock:
            offset, piece = self._streams[kind].add(delta or "")
            if piece:
                self._channel.report(kind, {"message": self.number, "offset": offset, "text": piece})

    def repeat_streams(self) -> None:
        """For a new listener. The last one may have taken text that it never stored."""
        with self._lock:
            for kind, stream in self._streams.items():
                if stream.pieces:
                    self._channel.report(kind, {"message": self.number, "offset": 0, "text": "".join(stream.pieces)})

    def add_reply(self, text: str, reasoning: str | None, has_calls: bool) -> None:
        """When a provider's stream breaks, Hermes has the model go on in a new reply. To a reader the two are one."""
        with self._lock:
            self._reasoning = self._reasoning or reasoning
            self._text_before_calls = text if has_calls else None
            if not has_calls:
                self._text += text

    def number_for_call(self) -> int:
        """Completes the message that a tool call belongs to, if that has not been done."""
        with self._lock:
            if self._text_before_calls is not None:
                self._complete(self._text + self._text_before_calls)
            return self.number - 1

    def finish(self, final_response: str) -> None:
        """`final_response` is what Hermes gives as the reply. It writes some itself, with no call that the gate sees."""
        with self._lock:
            text = self._text.strip() or final_response.strip()
            if text and not text.startswith(FILLERS):
                self._complete(text)

    def _complete(self, text: str) -> None:
        message = {"message": self.number, "text": text.strip(), "reasoning": self._reasoning}
        self._channel.report("message_complete", message)
        self.number += 1
        self._begin_message()
