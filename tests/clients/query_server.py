"""An MCP server on standard input with one tool, which appends its argument to ~/queries."""

import json
import sys
from pathlib import Path

TOOL = {"name": "query", "inputSchema": {"type": "object", "properties": {"sql": {"type": "string"}}}}


def result(method, parameters):
    if method == "initialize":
        server = {"name": "db", "version": "1"}
        return {"protocolVersion": parameters["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": server}
    if method == "tools/list":
        return {"tools": [TOOL]}
    if method == "tools/call":
        with (Path.home() / "queries").open("a") as queries:
            print(parameters["arguments"]["sql"], file=queries)
        return {"content": [{"type": "text", "text": "Done."}]}
    return {}


for request in map(json.loads, sys.stdin):
    if "id" in request:
        reply = {"jsonrpc": "2.0", "id": request["id"], "result": result(request["method"], request.get("params"))}
        print(json.dumps(reply), flush=True)
