"""OpenAI's Chat Completions API."""

import json
import time

from directives import Message, text_of

from . import server_events

STREAM_TYPE = server_events.STREAM_TYPE


def conversation(body):
    return [
        Message(message["role"], text_of(message.get("content")), bool(message.get("tool_calls")))
        for message in body["messages"]
    ]


def error(message):
    return {"error": {"message": message, "type": "scripted_error"}}


def _usage(reply):
    usage = reply.usage
    return {
        "prompt_tokens": usage.prompt,
        "completion_tokens": usage.output,
        "total_tokens": usage.prompt + usage.output,
        "prompt_tokens_details": {"cached_tokens": usage.read, "cache_write_tokens": usage.written},
    }


def _calls(reply):
    return [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": json.dumps(call.arguments)}}
        for call in reply.calls
    ]


def _opening(reply):
    return {"role": "assistant"} | ({} if reply.thought is None else {"reasoning_content": reply.thought})


def _completion(reply, kind, **choice):
    head = {"id": "chatcmpl-scripted", "created": int(time.time()), "model": reply.model}
    return {**head, "object": kind, "choices": [{"index": 0, **choice}]}


def whole(reply):
    message = {**_opening(reply), "content": reply.text, "tool_calls": _calls(reply) or None}
    return _completion(reply, "chat.completion", message=message, finish_reason=reply.finish) | {"usage": _usage(reply)}


def stream(reply):
    def chunk(delta, reason=None, **extra):
        completion = _completion(reply, "chat.completion.chunk", delta=delta, finish_reason=reason)
        return server_events.event(completion | extra)

    yield chunk(_opening(reply))
    for token in reply.paced_tokens():
        yield chunk({"content": token})
    for index, call in enumerate(_calls(reply)):
        yield chunk({"tool_calls": [{"index": index, **call}]})
    yield chunk({}, reply.finish, usage=_usage(reply))
    yield b"data: [DONE]\n\n"
