"""Recorded replies, as Hermes reads them again."""

from types import SimpleNamespace

from agent import bedrock_adapter
from agent.transports import get_transport
from anthropic.types import Message
from hermes_studio_plugin import replies
from openai.types.chat import ChatCompletion


def replayed(reply: object) -> object:
    return replies.from_json(replies.to_json(reply))


def test_objects_dictionaries_and_bytes_come_back_as_they_were() -> None:
    reply = SimpleNamespace(input={"object": {"bytes": "蓝"}}, items=[SimpleNamespace(data=b"\xff\0"), None, 1.5])
    assert replayed(reply) == reply


def test_signed_and_redacted_thinking_is_kept() -> None:
    content = [
        {"type": "thinking", "thinking": "Plan", "signature": "signed"},
        {"type": "redacted_thinking", "data": "sealed"},
        {"type": "tool_use", "id": "call", "name": "todo", "input": {"todos": [{"id": "1"}]}},
    ]
    read = get_transport("anthropic_messages").normalize_response
    reply = Message.construct(content=content, stop_reason="tool_use")
    assert read(replayed(reply)) == read(reply)
    assert read(replayed(reply)).provider_data["anthropic_content_blocks"] == content


def test_fields_that_the_library_does_not_declare_are_kept() -> None:
    signature = {"google": {"thought_signature": "signed"}}
    call = {"id": "call", "type": "function", "function": {"name": "todo", "arguments": "{}"}}
    message = {"role": "assistant", "reasoning_content": "Plan", "tool_calls": [{**call, "extra_content": signature}]}
    read = get_transport("chat_completions").normalize_response
    reply = ChatCompletion.construct(choices=[{"message": message, "finish_reason": "tool_calls"}])
    assert read(replayed(reply)) == read(reply)
    assert read(replayed(reply)).tool_calls[0].provider_data == {"extra_content": signature}


def test_bedrock_usage_has_the_cache_tokens() -> None:
    usage = {"inputTokens": 1, "outputTokens": 2, "cacheReadInputTokens": 3, "cacheWriteInputTokens": 4}
    for read, response in (
        (bedrock_adapter.normalize_converse_response, {"usage": usage}),
        (bedrock_adapter.stream_converse_with_callbacks, {"stream": [{"metadata": {"usage": usage}}]}),
    ):
        reply = replies.keeping_bedrock_usage(read)(response)
        tokens = replies.usage_of(reply, "bedrock", "bedrock_converse")["usage"]
        assert tokens == {"inputTokens": 1, "outputTokens": 2, "cacheReadTokens": 3, "cacheWriteTokens": 4}


def test_usage_that_was_not_reported_is_unknown() -> None:
    assert replies.usage_of(SimpleNamespace(usage=None), None, None) == {"usage": None, "costUsd": None}
