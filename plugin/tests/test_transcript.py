"""What the agent says, as Studio is told it."""

from typing import Any

from hermes_studio_plugin.channel import Channel
from hermes_studio_plugin.transcript import Transcript


class Reports(Channel):
    def __init__(self) -> None:
        self.made: list[tuple[Any, ...]] = []

    def report(self, kind: str, body: Any) -> None:
        self.made.append((kind, *body.values()))


def test_the_pieces_add_up_to_the_trimmed_text_and_are_placed_in_bytes() -> None:
    transcript = Transcript(reports := Reports())
    for delta in ("\n ", "蓝 ", None, " ", "sky\n"):
        transcript.stream("text", delta)
    transcript.repeat_streams()
    assert reports.made == [("text", 1, 0, "蓝"), ("text", 1, 3, "  sky"), ("text", 1, 0, "蓝  sky")]


def test_a_message_ends_at_its_first_tool_call() -> None:
    transcript = Transcript(reports := Reports())
    transcript.add_reply("Thrown away", None, has_calls=True)
    transcript.add_reply("Working", "Plan", has_calls=True)
    assert [transcript.number_for_call(), transcript.number_for_call()] == [1, 1]
    transcript.finish("Done")
    assert reports.made == [("message_complete", 1, "Working", "Plan"), ("message_complete", 2, "Done", None)]


def test_a_reply_that_was_continued_is_one_message() -> None:
    transcript = Transcript(reports := Reports())
    transcript.add_reply("One ", None, has_calls=False)
    transcript.add_reply("two", None, has_calls=False)
    transcript.finish("two")
    assert reports.made == [("message_complete", 1, "One two", None)]


def test_a_filler_is_not_a_message() -> None:
    Transcript(reports := Reports()).finish("(empty)")
    assert reports.made == []
