"""Makes the requests in its argument with OpenAI's package, and prints what the package made of each reply."""

import json
import sys
from typing import Any

import openai


def call(client: openai.OpenAI, request: dict[str, Any]) -> object:
    if "list" in request:
        return [model.id for model in client.models.list()]
    if "retrieve" in request:
        return client.models.retrieve(request["retrieve"]).id
    if not request.pop("stream", False):
        return client.chat.completions.create(**request).to_dict()
    with client.chat.completions.stream(**request) as stream:
        deltas = [event.delta for event in stream if event.type == "content.delta" and event.delta]
        return {"deltas": deltas, **stream.get_final_completion().to_dict()}


def outcome(url: str, token: str, request: dict[str, Any]) -> object:
    # Strict validation checks each reply against the package's own types.
    client = openai.OpenAI(base_url=url, api_key=request.pop("token", token), _strict_response_validation=True)
    try:
        return call(client, request)
    except openai.APIError as error:
        return {"raised": type(error).__name__, "code": error.code, "body": error.body}


given = json.loads(sys.argv[1])
print(json.dumps([outcome(given["url"], given["token"], request) for request in given["requests"]]))
