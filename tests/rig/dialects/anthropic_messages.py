"""Anthropic's Messages API."""

import json

from directives import Message, check_results, signature_of, text_of

from . import server_events

STREAM_TYPE = server_events.STREAM_TYPE
STOP_REASONS = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens", "content_filter": "refusal"}


def conversation(body):
    messages, calls = [Message("system", text_of(body.get("system")))], []
    for message in body["messages"]:
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        results = [block for block in blocks if block["type"] == "tool_result"]
        check_results(calls, [result["tool_use_id"] for result in results])
        calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
        for block in blocks:
            if block["type"] == "thinking" and block.get("signature") != signature_of(block["thinking"]):
                raise ValueError("Invalid `signature` in `thinking` block")
        messages += [Message("tool", text_of(result.get("content"))) for result in results]
        said = [block for block in blocks if block["type"] in ("text", "image")]
        if said or calls:
            messages.append(Message(message["role"], text_of(said), bool(calls)))
    return messages


def error(message):
    return {"type": "error", "error": {"type": "scripted_error", "message": message}}


def whole(reply):
    blocks = []
    if reply.thought is not None:
        blocks.append({"type": "thinking", "thinking": reply.thought, "signature": signature_of(reply.thought)})
    if reply.text:
        blocks.append({"type": "text", "text": reply.text})
    blocks += [{"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments} for call in reply.calls]
    return {
        "id": "msg_scripted",
        "type": "message",
        "role": "assistant",
        "model": reply.model,
        "content": blocks,
        "stop_reason": STOP_REASONS.get(reply.finish, reply.finish),
        "stop_sequence": None,
        "usage": {
            "input_tokens": reply.usage.fresh,
            "cache_read_input_tokens": reply.usage.read,
            "cache_creation_input_tokens": reply.usage.written,
            "output_tokens": reply.usage.output,
        },
    }


def _event(kind, **fields):
    return server_events.event({"type": kind, **fields}, kind)


def stream(reply):
    message = whole(reply)
    usage = message["usage"] | {"output_tokens": 1}
    yield _event("message_start", message=message | {"content": [], "stop_reason": None, "usage": usage})
    for index, block in enumerate(message["content"]):
        if block["type"] == "thinking":
            empty = {"thinking": "", "signature": ""}
            deltas = [{"type": f"{name}_delta", name: block[name]} for name in empty]
        elif block["type"] == "text":
            empty = {"text": ""}
            deltas = ({"type": "text_delta", "text": token} for token in reply.paced_tokens())
        else:
            empty = {"input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        yield _event("content_block_start", index=index, content_block=block | empty)
        for delta in deltas:
            yield _event("content_block_delta", index=index, delta=delta)
        yield _event("content_block_stop", index=index)
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield _event("message_delta", delta=ending, usage={"output_tokens": reply.usage.output})
    yield _event("message_stop")
