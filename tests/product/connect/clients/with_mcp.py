"""Lists the tools of a server and makes the calls in its argument, with the MCP SDK's client."""

import asyncio
import json
import sys
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent


async def use(given: dict[str, Any], mode: str) -> object:
    async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {given.get('token')}"}, timeout=80) as http:
        server = (
            StdioServerParameters(command=given["program"], args=["mcp"], env=given["env"])
            if "program" in given
            else streamable_http_client(given["url"], http_client=http)
        )
        async with Client(server, mode=mode) as client:
            tools = {tool.name: tool.model_dump(by_alias=True) for tool in (await client.list_tools()).tools}
            results: list[object] = []
            for name, arguments in given["calls"]:
                result = await client.call_tool(name, arguments)
                words = [block.text for block in result.content if isinstance(block, TextContent)]
                results.append({"refused": words[0]} if result.is_error else result.structured_content)
            return {"tools": tools, "results": results}


async def main() -> None:
    given = json.loads(sys.argv[1])
    print(json.dumps([await use(given, mode) for mode in given.get("modes", ["auto"])]))


asyncio.run(main())
