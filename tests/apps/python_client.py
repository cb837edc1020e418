"""Clicks a page's button with the official Python SDK, over stdio or HTTP, and prints what it was told."""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult


async def main(mode, page, server, token=None):
    asked = []

    async def approve(_context, params):
        asked.append(params.message)
        return ElicitResult(action="accept", content={"approve": True})

    if token:
        http = httpx2.AsyncClient(headers={"authorization": f"Bearer {token}"}, timeout=60, trust_env=False)
        transport = streamable_http_client(server, http_client=http)
    else:
        transport = stdio_client(StdioServerParameters(command=server, env=dict(os.environ)))
    async with Client(transport, mode=mode, elicitation_callback=approve) as client:
        tools = await client.list_tools()
        await client.call_tool("browser_navigate", {"url": page})
        result = await client.call_tool("browser_click", {"target": 'button "Delete"'})
        told = {"protocol": client.protocol_version, "tools": len(tools.tools), "asked": len(asked)}
        print(json.dumps({**told, "reply": result.content[0].text}))


asyncio.run(main(*sys.argv[1:]))
