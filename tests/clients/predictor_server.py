#!/usr/bin/env python3
"""A scripted Clone-style predictor on loopback. The official MCP SDK does all of the transport.

predictor_server.py FOLDER PORT json|sse|stateless old|new|both|future

The last argument is the revisions spoken: those with `initialize`, 2026-07-28, both, or only a later one.

FOLDER/script.json maps a tool to its next replies. A reply may have `sleep` (seconds), `error` (a message) or
`input_required` (that result's fields). Every call is added to FOLDER/calls.jsonl.
"""

import asyncio
import contextlib
import functools
import json
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Annotated


class Predictor:
    """The server as a process of its own, so that it can be killed and started again."""

    def __init__(self, folder, mode="sse", revisions="both"):
        self.folder, self.mode, self.revisions, self.process = Path(folder), mode, revisions, None
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/mcp"
        self.script()

    def script(self, **replies):
        (self.folder / "script.json").write_text(json.dumps(replies))
        (self.folder / "calls.jsonl").write_text("")

    def take_calls(self):
        record = self.folder / "calls.jsonl"
        calls = [json.loads(line) for line in record.read_text().splitlines()]
        record.write_text("")
        return calls

    def start(self):
        arguments = [self.folder, str(self.port), self.mode, self.revisions]
        self.process = subprocess.Popen([sys.executable, __file__, *arguments])
        while self.process.poll() is None:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.05)
        raise RuntimeError("the predictor did not start")

    def kill(self):
        self.process.kill()
        self.process.wait()


def prediction(text, confidence=0.9, **fields):
    status = "auto" if confidence is not None and confidence >= 0.6 else "escalated"
    return {"id": "p1", "status": status, "predicted_response": text, "confidence": confidence, **fields}


def next_reply(folder, tool, context, arguments):
    headers = context.request_context.request.headers
    call = {"tool": tool, "key": headers.get("x-clone-api-key"), "transport": headers.get("mcp-session-id")}
    call |= {"revision": headers.get("mcp-protocol-version"), "state": context.request_state}
    with open(folder / "calls.jsonl", "a") as record:
        print(json.dumps(call | arguments), file=record)
    script = json.loads((folder / "script.json").read_text())
    usual = {"session_id": "s1"} if tool == "start_session" else {"event_id": f"after {arguments.get('prompt')}"}
    reply = script[tool].pop(0) if script.get(tool) else usual
    (folder / "script.json").write_text(json.dumps(script))
    return reply


def speak_only(revisions):
    """The SDK always speaks both kinds, and picks by a header. This sends every request down one of its two paths."""
    from mcp.server import _streamable_http_modern as modern
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

    async def handle_as_new(manager, *exchange):
        settings = manager.app, manager.security_settings, manager.json_response, manager._lifespan_state
        await modern.handle_modern_request(*settings, *exchange)

    async def handle_as_old(manager, *exchange):
        if manager.stateless:
            await manager._handle_stateless_request("2025-06-18", *exchange)
        else:
            await manager._handle_stateful_request(*exchange)

    StreamableHTTPSessionManager._handle_request = handle_as_old if revisions == "old" else handle_as_new
    if revisions == "future":
        classify = modern.classify_inbound_request
        modern.classify_inbound_request = functools.partial(classify, supported_modern_versions=["2099-01-01"])


def serve(folder, port, mode, revisions):
    import uvicorn
    from mcp.server.mcpserver import Context, MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp_types import InputRequiredResult
    from pydantic import Field

    if revisions != "both":
        speak_only(revisions)
    server = MCPServer("predictor", log_level="CRITICAL")

    def scripted(signature):
        """The SDK checks each call against the function's signature, and the script gives the result."""

        @functools.wraps(signature)
        async def tool(context, **arguments):
            reply = next_reply(folder, signature.__name__, context, arguments)
            await asyncio.sleep(reply.pop("sleep", 0))
            if "error" in reply:
                raise ToolError(reply["error"])
            if "input_required" in reply:
                return InputRequiredResult.model_validate(reply["input_required"])
            return json.dumps(reply)

        server.add_tool(tool)

    def in_header(name):
        """In 2026-07-28, the SDK rejects a call that does not repeat such an argument as a header."""
        return Field(json_schema_extra={"x-mcp-header": name})

    @scripted
    def start_session(context: Context, source: str, source_detail: str) -> str: ...

    @scripted
    def stop_session(context: Context, session_id: str, source: str, source_detail: str) -> str: ...

    @scripted
    def record_agent_prompt(
        context: Context, session_id: str, agent: str, prompt: str, source: str, source_detail: str
    ) -> str: ...

    @scripted
    def record_agent_response(
        context: Context,
        session_id: str,
        agent: str,
        response: str,
        source: str,
        source_detail: str,
        in_response_to: str = "",
    ) -> str: ...

    @scripted
    def predict_next_prompt(
        context: Context,
        agent: str,
        agent_input: str,
        k: Annotated[int, in_header("K")],
        threshold: float,
        session_id: Annotated[str, in_header("Session")] = "",
    ) -> str | InputRequiredResult: ...

    @scripted
    def submit_feedback(context: Context, prediction_id: str, status: str) -> str: ...

    application = server.streamable_http_app(json_response=mode != "sse", stateless_http=mode == "stateless")
    uvicorn.run(application, host="127.0.0.1", port=port, log_level="critical")


if __name__ == "__main__":
    serve(Path(sys.argv[1]), int(sys.argv[2]), *sys.argv[3:])
