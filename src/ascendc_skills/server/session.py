"""The SDK's server, made to refuse unknown arguments and to end on a signal."""

import os
import reprlib
import signal
from typing import Any

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool

from ascendc_skills.server.commands import all_ended


class Server(MCPServer):
    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema["additionalProperties"] = False
        return tools

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        """The SDK would drop a misspelt argument, and answer a question that was not asked."""
        for known in (tool.input_schema["properties"] for tool in await self.list_tools() if tool.name == name):
            if unknown := [key for key in arguments if key not in known]:
                raise ToolError(f"{name} has no argument {reprlib.repr(unknown[0])}; it takes {', '.join(known)}")
        return await super().call_tool(name, arguments, context)

    async def run_stdio_async(self) -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_end_on_a_signal, tasks.cancel_scope)
            await super().run_stdio_async()
            tasks.cancel_scope.cancel()


async def _end_on_a_signal(serving: anyio.CancelScope) -> None:
    with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:
        number = await anext(signals)
        serving.cancel()
        with anyio.CancelScope(shield=True):
            await all_ended()
        os._exit(128 + number)  # nothing else stops the SDK's thread that waits for input
