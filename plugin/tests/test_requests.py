"""How a request to the model is recorded, and how text is added to it."""

from hermes_studio_plugin.channel import Json
from hermes_studio_plugin.model_calls import _change, _parts_of, with_insertions
from hermes_studio_plugin.turn import RequestPart

PROMPT = {"role": "user", "content": "Go"}


def written(request: Json) -> list[tuple[str, str]]:
    return [(part.kind, part.text) for part in _parts_of(request, [])]


def test_the_parts_leave_out_keys() -> None:
    messages = [{"role": "system", "content": "Rules"}, PROMPT]
    request = {"model": "m", "messages": messages, "tools": [1], "api_key": "key", "extra_headers": {"x": "key"}}
    assert written(request) == [
        ("tools", "[1]"),
        ("system", '{"role":"system","content":"Rules"}'),
        ("settings", '{"model":"m"}'),
        ("message", '{"role":"user","content":"Go"}'),
    ]
    assert len(messages) == 2


def test_bytes_are_recorded_as_they_are_sent() -> None:
    request = {"messages": [{"bytes": b"\xff"}], "__bedrock_converse__": True}
    assert written(request) == [("settings", "{}"), ("message", '{"bytes":"/w=="}')]


def test_a_change_has_everything_from_the_first_difference() -> None:
    first, second, other = (RequestPart("message", str(number), number) for number in (1, 2, 3))
    assert _change([first], [first, second]) == {"kept": 1, "added": [{"kind": "message", "json": "2"}]}
    assert _change([first, second], [other, second])["kept"] == 0
    assert _change([first, second], [first]) == {"kept": 1, "added": []}


def test_a_message_that_was_changed_in_place_is_written_again() -> None:
    message = {"content": "One"}
    request = {"tools": [1], "messages": [message]}
    earlier = _parts_of(request, [])
    message["content"] = "Two"
    assert _change(earlier, _parts_of(request, earlier))["added"] == [{"kind": "message", "json": '{"content":"Two"}'}]


def test_text_goes_after_its_tool_result_or_else_after_the_prompt() -> None:
    part = {"type": "text", "text": "Two"}
    messages: list[Json] = [
        PROMPT,
        {"role": "tool", "tool_call_id": "a", "content": "One"},
        {"role": "tool", "tool_call_id": "b", "content": [part]},
    ]
    inserted = with_insertions(messages, [(None, " 1"), ("a", " 2"), ("b", "3"), ("compacted", " 4")])
    assert [message["content"] for message in inserted] == ["Go 1 4", "One 2", [part, {"type": "text", "text": "3"}]]
    assert [message["content"] for message in messages] == ["Go", "One", [part]]
