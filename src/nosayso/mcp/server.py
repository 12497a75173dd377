"""The server. Every word of a schema is sent with each of the agent's requests, so there are few."""

import json
import sys
from typing import Annotated

import anyio
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field

from nosayso import __version__
from nosayso.kernel.process import NO_WINDOW
from nosayso.mcp import caller

INSTRUCTIONS = "nosayso checks your work by itself whenever you stop, so an ordinary task needs none of these tools."
READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
SENDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)

Text = Annotated[str, Field(max_length=20_000)]
Paths = Annotated[tuple[str, ...], Field(description="From the project's root")]


def build(unconfined: bool = False) -> MCPServer:
    """`unconfined` is the person's word that a client with no hooks has no sandbox."""
    server = MCPServer("nosayso", version=__version__, instructions=INSTRUCTIONS, log_level="WARNING")
    agent = caller.agent()

    async def call(tool: str, **arguments: object) -> CallToolResult:
        """In a process of its own, which reads the config afresh, holds up no other call, and ends if cancelled."""
        request = {"tool": tool, "arguments": arguments, "agent": agent, "unconfined": unconfined}
        worker = [sys.executable, "-P", "-m", "nosayso.mcp.tools"]  # -P keeps the project's own modules out.
        done = await anyio.run_process(
            worker, input=json.dumps(request).encode(), stderr=None, check=False, creationflags=NO_WINDOW
        )
        text = done.stdout.decode(errors="replace") or "nosayso failed. Ask the user to run `nosayso doctor`."
        return CallToolResult(content=[TextContent(type="text", text=text)], is_error=bool(done.returncode))

    @server.tool(annotations=ADDS)
    async def check(message: Text = "") -> CallToolResult:
        """Run the project's checks on the uncommitted work, and hold the claims in `message` against the results."""
        return await call("check", message=message)

    @server.tool(annotations=READS)
    async def flow_status() -> CallToolResult:
        """Show where planned work stands, and its next step."""
        return await call("flow_status")

    @server.tool(annotations=ADDS)
    async def flow_next(note: Text = "") -> CallToolResult:
        """Finish the present task or stage if its checks pass, and get the next. `note` says why a plan changed."""
        return await call("flow_next", note=note)

    @server.tool(annotations=READS)
    async def recall(query: Text) -> CallToolResult:
        """Search the lessons and decisions that earlier sessions and the team have kept."""
        return await call("recall", query=query)

    @server.tool(annotations=ADDS)
    async def remember(lesson: Text, about: Paths = ()) -> CallToolResult:
        """Keep a lesson for later sessions. Its first sentence is its title. Touching a path in `about` recalls it."""
        return await call("remember", lesson=lesson, about=about)

    @server.tool(annotations=SENDS)
    async def review(paths: Paths = ()) -> CallToolResult:
        """Have another model look for faults in the uncommitted work, or in these paths of it. May take minutes."""
        return await call("review", paths=paths)

    return server
