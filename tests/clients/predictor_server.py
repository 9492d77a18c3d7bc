#!/usr/bin/env python3
"""A scripted Clone-style predictor on loopback. The official MCP SDK does all of the transport.

predictor_server.py FOLDER PORT json|sse|stateless

FOLDER/script.json maps a tool to its next replies. A reply may have `sleep` (seconds) or `error` (a message).
Every call is added to FOLDER/calls.jsonl.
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


class Predictor:
    """The server as a process of its own, so that it can be killed and started again."""

    def __init__(self, folder, mode="sse"):
        self.folder, self.mode, self.process = Path(folder), mode, None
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
        self.process = subprocess.Popen([sys.executable, __file__, self.folder, str(self.port), self.mode])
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


def next_reply(folder, tool, headers, arguments):
    call = {"tool": tool, "key": headers.get("x-clone-api-key"), "transport": headers.get("mcp-session-id")}
    with open(folder / "calls.jsonl", "a") as record:
        print(json.dumps(call | arguments), file=record)
    script = json.loads((folder / "script.json").read_text())
    usual = {"session_id": "s1"} if tool == "start_session" else {"event_id": f"after {arguments.get('prompt')}"}
    reply = script[tool].pop(0) if script.get(tool) else usual
    (folder / "script.json").write_text(json.dumps(script))
    return reply


def serve(folder, port, mode):
    import uvicorn
    from mcp.server.mcpserver import Context, MCPServer
    from mcp.server.mcpserver.exceptions import ToolError

    server = MCPServer("predictor", log_level="CRITICAL")

    def scripted(signature):
        """The SDK checks each call against the function's signature, and the script gives the result."""

        @functools.wraps(signature)
        async def tool(context, **arguments):
            reply = next_reply(folder, signature.__name__, context.request_context.request.headers, arguments)
            await asyncio.sleep(reply.pop("sleep", 0))
            if "error" in reply:
                raise ToolError(reply["error"])
            return json.dumps(reply)

        server.add_tool(tool)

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
        context: Context, agent: str, agent_input: str, k: int, threshold: float, session_id: str = ""
    ) -> str: ...

    @scripted
    def submit_feedback(context: Context, prediction_id: str, status: str) -> str: ...

    application = server.streamable_http_app(json_response=mode != "sse", stateless_http=mode == "stateless")
    uvicorn.run(application, host="127.0.0.1", port=port, log_level="critical")


if __name__ == "__main__":
    serve(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
