"""The providers' protocols, each in a module that is named after Hermes's `api_mode` for it.

Each module has:

  STREAM_TYPE          the content type of a streamed reply
  conversation(body)   the request's messages. Raises ValueError for a request that the provider would refuse
  whole(reply)         the reply as one JSON value
  stream(reply)        the reply as it is streamed, in pieces of bytes
  error(message)       the body of a refusal
"""
