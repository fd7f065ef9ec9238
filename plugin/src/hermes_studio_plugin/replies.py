"""A model's reply as JSON, and back again.

Each provider's library has its own classes for a reply. Hermes reads them all by attribute, so plain namespaces can
stand in for them.
"""

import base64
import json
from collections.abc import Callable, Iterator
from enum import Enum
from types import SimpleNamespace
from typing import Any

from agent.usage_pricing import normalize_usage

from .channel import Json

# An object and a dictionary are each wrapped, so that neither can be taken for the other.
OBJECT = "object"
DICTIONARY = "dictionary"
BYTES = "bytes"


def to_json(reply: object) -> str:
    return json.dumps(_encode(reply), ensure_ascii=False, separators=(",", ":"), default=str)


def from_json(text: str) -> Any:
    return _decode(json.loads(text))


def _encode(value: object) -> object:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, bytes):
        return {BYTES: base64.b64encode(value).decode()}
    if isinstance(value, list | tuple):
        return [_encode(item) for item in value]
    if isinstance(value, dict):
        return {DICTIONARY: {str(name): _encode(item) for name, item in value.items()}}
    if hasattr(value, "__dict__"):
        # Pydantic keeps the fields that its class does not declare apart from the others.
        fields = {**vars(value), **(getattr(value, "model_extra", None) or {})}
        return {OBJECT: {name: _encode(item) for name, item in fields.items() if not name.startswith("_")}}
    return value


def _decode(value: Any) -> Any:
    if isinstance(value, list):
        return [_decode(item) for item in value]
    if isinstance(value, dict):
        ((kind, fields),) = value.items()
        if kind == BYTES:
            return base64.b64decode(fields)
        decoded = {name: _decode(item) for name, item in fields.items()}
        return SimpleNamespace(**decoded) if kind == OBJECT else decoded
    return value


def keeping_bedrock_usage(read_response: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a function that turns Bedrock's response into a reply. Hermes leaves the cache's tokens out of that."""

    def read(response: Json, *args: Any, **options: Any) -> Any:
        usage = dict(response.get("usage") or {})

        def events() -> Iterator[Json]:
            for event in response["stream"]:
                usage.update(event.get("metadata", {}).get("usage", {}))
                yield event

        reply = read_response({**response, "stream": events()} if "stream" in response else response, *args, **options)
        reply.bedrock_usage = usage
        return reply

    return read


def usage_of(reply: object, provider: str | None, api_mode: str | None) -> Json:
    """The fields of a report that say what a call used."""
    reported = getattr(reply, "usage", None)
    if not reported:
        return {"usage": None, "costUsd": None}
    usage = normalize_usage(reported, provider=provider, api_mode=api_mode)
    tokens = {
        "inputTokens": usage.input_tokens,
        "outputTokens": usage.output_tokens,
        "cacheReadTokens": usage.cache_read_tokens,
        "cacheWriteTokens": usage.cache_write_tokens,
    }
    if bedrock := getattr(reply, "bedrock_usage", None):
        tokens["cacheReadTokens"] = bedrock.get("cacheReadInputTokens", 0)
        tokens["cacheWriteTokens"] = bedrock.get("cacheWriteInputTokens", 0)
    # OpenRouter says what it charged.
    cost = getattr(reported, "cost", None)
    return {
        "usage": {kind: min(max(count, 0), 2**53) for kind, count in tokens.items()},
        "costUsd": cost if isinstance(cost, int | float) and 0 < cost < 1e9 else None,
    }
