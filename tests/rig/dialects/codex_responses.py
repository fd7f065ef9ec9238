"""OpenAI's Responses API. It has no count of the tokens written to the cache, so they count as fresh."""

import itertools
import json
import time
import uuid

from directives import Message, check_results, signature_of, text_of

from . import chat_completions, server_events

STREAM_TYPE = server_events.STREAM_TYPE
INCOMPLETE_REASONS = {"length": "max_output_tokens", "content_filter": "content_filter"}

error = chat_completions.error


def conversation(body):
    messages, calls, results = [], [], []
    for item in body["input"]:
        match item.get("type", "message"):
            case "message":
                messages.append(Message(item["role"], text_of(item["content"])))
            case "reasoning":
                if item.get("encrypted_content") != signature_of(text_of(item["summary"])):
                    raise ValueError("The encrypted content could not be verified")
            case "function_call":
                calls.append(item["call_id"])
                # The calls of one reply are separate items.
                if not messages[-1].has_calls:
                    messages.append(Message("assistant", "", has_calls=True))
            case "function_call_output":
                results.append(item["call_id"])
                messages.append(Message("tool", text_of(item["output"])))
    check_results(calls, results)
    return messages


def _item(kind, prefix, **fields):
    return {"type": kind, "id": f"{prefix}_{uuid.uuid4().hex}", **fields}


def whole(reply):
    output = []
    if reply.thought is not None:
        summary = [{"type": "summary_text", "text": reply.thought}]
        output.append(_item("reasoning", "rs", summary=summary, encrypted_content=signature_of(reply.thought)))
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        output.append(_item("message", "msg", role="assistant", status="completed", content=content))
    for call in reply.calls:
        fields = {"call_id": call.id, "name": call.name, "arguments": json.dumps(call.arguments)}
        output.append(_item("function_call", "fc", status="completed", **fields))
    reason = INCOMPLETE_REASONS.get(reply.finish)
    return {
        "id": "resp_scripted",
        "object": "response",
        "created_at": int(time.time()),
        "model": reply.model,
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "output": output,
        "usage": {
            "input_tokens": reply.usage.prompt,
            "input_tokens_details": {"cached_tokens": reply.usage.read},
            "output_tokens": reply.usage.output,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": reply.usage.prompt + reply.usage.output,
        },
    }


def stream(reply):
    numbers = itertools.count()

    def event(name, **fields):
        kind = f"response.{name}"
        return server_events.event({"type": kind, "sequence_number": next(numbers), **fields}, kind)

    response = whole(reply)
    yield event("created", response=response | {"status": "in_progress", "output": [], "usage": None})
    for index, item in enumerate(response["output"]):
        if item["type"] == "reasoning":
            empty, name, place, deltas = (
                {"summary": []},
                "reasoning_summary_text",
                {"summary_index": 0},
                [reply.thought],
            )
        elif item["type"] == "message":
            empty, name, place, deltas = {"content": []}, "output_text", {"content_index": 0}, reply.paced_tokens()
        else:
            empty, name, place, deltas = {"arguments": ""}, "function_call_arguments", {}, [item["arguments"]]
        yield event("output_item.added", output_index=index, item=item | empty | {"status": "in_progress"})
        for delta in deltas:
            yield event(f"{name}.delta", output_index=index, item_id=item["id"], delta=delta, **place)
        yield event("output_item.done", output_index=index, item=item)
    yield event(response["status"], response=response)
