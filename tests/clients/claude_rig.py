#!/usr/bin/env python3
"""Drive the real Claude Code client against a scripted mock of the Messages API.

Python 3.10+, standard library only, Linux only. The client runs with an empty environment, a
scratch HOME and a made-up key, in a network namespace that has only loopback.

    import claude_rig as rig
    rig.isolate()                       # first: re-executes this script under unshare -n
    run = rig.run([rig.tool("Bash", command="echo hi"), rig.text("done")],
                  settings={"hooks": rig.hook("PreToolUse", "my-guard")})
    print(run.tool_results, run.transcript)

Smoke test: CLAUDE_BIN=/path/to/claude python3 claude_rig.py
"""

import atexit
import contextlib
import ctypes
import functools
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
CLONE_NEWNS = 0x20000


# A scripted turn is a list of content blocks (join them with +) or an error().
def text(body):
    return [{"type": "text", "text": body}]


def tool(name, /, **arguments):
    return [{"type": "tool_use", "name": name, "input": arguments}]


def in_folder(command, folder):
    """For a shell tool that takes no folder."""
    return f"cd {folder} && {command}" if folder else command


def error(status, kind="api_error", message="scripted failure"):
    """An HTTP error. It is not consumed, so retries get it too."""
    return {"status": status, "error": {"type": kind, "message": message}}


def hook(event, command, matcher=None, **fields):
    """The value of settings["hooks"] for one command hook; combine with |."""
    group = {"hooks": [{"type": "command", "command": command, **fields}]}
    return {event: [group if matcher is None else {"matcher": matcher, **group}]}


def isolated():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def isolate():
    """Re-execute the running script in a fresh network namespace, once."""
    if os.environ.get("RIG_ISOLATED") != "1":
        flags = "-n" if os.geteuid() == 0 else "-rn"
        argv = ["unshare", flags, sys.executable, *sys.orig_argv[1:]]
        os.execvpe("unshare", argv, {**os.environ, "RIG_ISOLATED": "1"})
    if not isolated():
        raise RuntimeError("the network namespace has more than loopback")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True, env={"PATH": PATH})


@contextlib.contextmanager
def private_etc():
    """From here on, what this process and its children write to /etc is seen only by them, and ends with them."""
    if ctypes.CDLL(None).unshare(CLONE_NEWNS):
        raise RuntimeError("there is no mount namespace to be had")
    script = """mount --make-rprivate / && mount -t tmpfs none "$0" && mkdir "$0/upper" "$0/work" &&
        mount -t overlay -o "lowerdir=/etc,upperdir=$0/upper,workdir=$0/work" none /etc"""
    with tempfile.TemporaryDirectory(prefix="rig-") as layers:
        subprocess.run(["sh", "-c", script, layers], check=True, env={"PATH": PATH})
        try:
            yield
        finally:
            subprocess.run(["umount", "--lazy", layers], check=True, env={"PATH": PATH})


@contextlib.contextmanager
def serve(respond):
    """Serve POSTs on loopback; respond(path, body) -> (status, content type, text)."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            raw = self.rfile.read(int(self.headers.get("content-length", 0)))
            status, kind, body = respond(self.path, json.loads(raw or b"{}"))
            self.send_response(status)
            self.send_header("content-type", kind)
            self.send_header("content-length", str(len(body.encode())))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


def sse(events):
    body = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
    return 200, "text/event-stream", body


def message_events(blocks, model, number):
    yield {
        "type": "message_start",
        "message": {
            "id": f"msg_{number:02}",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [],
            "stop_reason": None,
            "usage": {"input_tokens": 10, "output_tokens": 1},
        },
    }
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            start, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start = {**block, "id": f"toolu_{number:02}{index}", "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "tool_use" if any(b["type"] == "tool_use" for b in blocks) else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 5}}
    yield {"type": "message_stop"}


class Model:
    """Plays the turns in order, then answers "done". Side calls (no tools) get "ok".

    A turn may be a function of the messages so far, as JSON text.
    """

    def __init__(self, turns):
        self.turns, self.requests = list(turns), []

    def __call__(self, path, body):
        if path.split("?")[0] != "/v1/messages":
            return 404, "application/json", "{}"
        turn = text("ok")
        if body.get("tools"):
            self.requests.append(body)
            turn = self.turns[0] if self.turns else text("done")
            if callable(turn):
                turn = turn(json.dumps(body["messages"]))
            if isinstance(turn, dict):
                reply = {"type": "error", "error": turn["error"]}
                return turn["status"], "application/json", json.dumps(reply)
            del self.turns[:1]
        return sse(message_events(turn, body.get("model"), len(self.requests)))

    def told(self):
        return self.requests[-1]["messages"]


@functools.cache
def shared_cache():
    """A folder for what a client would otherwise compile or unpack again in each scratch home."""
    folder = tempfile.mkdtemp(prefix="rig-cache-")
    atexit.register(shutil.rmtree, folder)
    return folder


def scratch(root=None, files=None):
    """Make (or reuse) root/home and the git repo root/project; files are relative to root."""
    root = Path(root or tempfile.mkdtemp(prefix="rig-")).resolve()
    for name in ("home", "project", "tmp"):
        (root / name).mkdir(parents=True, exist_ok=True)
    if not (root / "project/.git").exists():
        subprocess.run(
            ["git", "init", "-q", "-b", "main", root / "project"],
            check=True,
            env={"PATH": PATH, "HOME": str(root / "home")},
        )
    for name, content in (files or {}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return root


def launch(argv, root, env, timeout):
    """Run a client in root/project with only `env`; kill its process group on timeout."""
    if not isolated():
        raise RuntimeError("call isolate() first")
    env = {
        "PATH": PATH,
        "HOME": str(root / "home"),
        "TMPDIR": str(root / "tmp"),
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        **env,
    }
    child = subprocess.Popen(
        argv,
        cwd=root / "project",
        env=env,
        text=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        out, err = child.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        os.killpg(child.pid, signal.SIGKILL)
        out, err = child.communicate()
    return child.returncode, out, err


@dataclass
class Run:
    root: Path  # scratch directory; the caller removes it
    returncode: int  # -9 after a timeout
    events: list  # the client's stream-json output
    stderr: str
    requests: list  # request bodies the mock saw, in order
    transcript: Path  # the session's JSONL file, or None

    @property
    def tool_results(self):
        """The tool_result blocks the model was shown in the last request."""
        messages = self.requests[-1]["messages"] if self.requests else []
        return [
            block
            for m in messages
            if isinstance(m["content"], list)
            for block in m["content"]
            if block["type"] == "tool_result"
        ]


def run(
    turns, settings=None, *, prompt="Do the task.", args=(), files=None, env=None, root=None, binary=None, timeout=90
):
    """Run `claude -p prompt`; `settings` becomes the scratch ~/.claude/settings.json."""
    root = scratch(root, {"home/.claude/settings.json": settings or {}, **(files or {})})
    model = Model(turns)
    with serve(model) as url:
        argv = [binary or os.environ["CLAUDE_BIN"], "-p", prompt, "--output-format", "stream-json", "--verbose", *args]
        code, out, err = launch(
            argv,
            root,
            {
                "ANTHROPIC_BASE_URL": url,
                "ANTHROPIC_API_KEY": "made-up-key",
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
                "CLAUDE_CODE_MAX_RETRIES": "0",
                **(env or {}),
            },
            timeout,
        )
    events = [json.loads(line) for line in out.splitlines() if line.startswith("{")]
    found = sorted(root.glob("home/.claude/projects/*/*.jsonl"), key=os.path.getmtime)
    return Run(root, code, events, err, model.requests, found[-1] if found else None)


if __name__ == "__main__":
    isolate()
    result = run(
        [tool("Bash", command="echo hi"), text("Finished.")],
        {"hooks": hook("PreToolUse", "echo not today >&2; exit 2", "Bash")},
    )
    print(result.tool_results, result.transcript, result.stderr, sep="\n")
    sys.exit("not today" not in json.dumps(result.tool_results))
