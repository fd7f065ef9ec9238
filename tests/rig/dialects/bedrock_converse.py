"""Amazon Bedrock's Converse API."""

import json
import struct
import zlib

from directives import Message, check_results, signature_of, text_of

STREAM_TYPE = "application/vnd.amazon.eventstream"
STRING_HEADER = 7
STOP_REASONS = {
    "stop": "end_turn",
    "tool_calls": "tool_use",
    "length": "max_tokens",
    "content_filter": "content_filtered",
}


def conversation(body):
    messages, calls = [], []
    for message in body["messages"]:
        blocks = message["content"]
        results = [block["toolResult"] for block in blocks if "toolResult" in block]
        check_results(calls, [result["toolUseId"] for result in results])
        calls = [block["toolUse"]["toolUseId"] for block in blocks if "toolUse" in block]
        messages += [Message("tool", text_of(result["content"])) for result in results]
        said = [block for block in blocks if "text" in block or "image" in block]
        if said or calls:
            messages.append(Message(message["role"], text_of(said), bool(calls)))
    return messages


def error(message):
    return {"message": message}


def whole(reply):
    blocks = []
    if reply.thought is not None:
        reasoning = {"text": reply.thought, "signature": signature_of(reply.thought)}
        blocks.append({"reasoningContent": {"reasoningText": reasoning}})
    if reply.text:
        blocks.append({"text": reply.text})
    blocks += [{"toolUse": {"toolUseId": call.id, "name": call.name, "input": call.arguments}} for call in reply.calls]
    return {
        "output": {"message": {"role": "assistant", "content": blocks}},
        "stopReason": STOP_REASONS.get(reply.finish, reply.finish),
        "usage": {
            "inputTokens": reply.usage.fresh,
            "cacheReadInputTokens": reply.usage.read,
            "cacheWriteInputTokens": reply.usage.written,
            "outputTokens": reply.usage.output,
            "totalTokens": reply.usage.prompt + reply.usage.output,
        },
        "metrics": {"latencyMs": 1},
    }


def _with_checksum(data):
    return data + struct.pack(">I", zlib.crc32(data))


def _event(kind, **fields):
    """One message of AWS's event stream: its two lengths, its headers and its payload."""
    headers = b""
    for name, value in (":event-type", kind), (":content-type", "application/json"), (":message-type", "event"):
        headers += bytes([len(name)]) + name.encode() + struct.pack(">BH", STRING_HEADER, len(value)) + value.encode()
    payload = json.dumps(fields, ensure_ascii=False).encode()
    # The lengths and the checksums take 16 bytes.
    prelude = _with_checksum(struct.pack(">II", 16 + len(headers) + len(payload), len(headers)))
    return _with_checksum(prelude + headers + payload)


def stream(reply):
    response = whole(reply)
    yield _event("messageStart", role="assistant")
    for index, block in enumerate(response["output"]["message"]["content"]):
        if "reasoningContent" in block:
            reasoning = block["reasoningContent"]["reasoningText"]
            deltas = [{"reasoningContent": {name: value}} for name, value in reasoning.items()]
        elif "text" in block:
            deltas = ({"text": token} for token in reply.paced_tokens())
        else:
            call = block["toolUse"]
            deltas = [{"toolUse": {"input": json.dumps(call.pop("input"))}}]
            yield _event("contentBlockStart", contentBlockIndex=index, start={"toolUse": call})
        for delta in deltas:
            yield _event("contentBlockDelta", contentBlockIndex=index, delta=delta)
        yield _event("contentBlockStop", contentBlockIndex=index)
    yield _event("messageStop", stopReason=response["stopReason"])
    yield _event("metadata", usage=response["usage"], metrics=response["metrics"])
