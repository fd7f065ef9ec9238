"""The framing of server-sent events."""

import json

STREAM_TYPE = "text/event-stream"


def event(data, name=None):
    """It is raw UTF-8, as most providers send it."""
    heading = f"event: {name}\n" if name else ""
    return f"{heading}data: {json.dumps(data, ensure_ascii=False)}\n\n".encode()
