"""A server that refuses an unknown argument. The SDK drops it, and so answers a question that was not asked."""

import reprlib
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool


class StrictServer(MCPServer):
    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema["additionalProperties"] = False
        return tools

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        for known in (tool.input_schema["properties"] for tool in await self.list_tools() if tool.name == name):
            if unknown := [key for key in arguments if key not in known]:
                raise ToolError(f"{name} has no argument {reprlib.repr(unknown[0])}; it takes {', '.join(known)}")
        return await super().call_tool(name, arguments, context)
