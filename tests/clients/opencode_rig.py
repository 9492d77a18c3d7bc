"""Drive the real opencode ($OPENCODE_BIN) against claude_rig's scripted model.

It runs as a server, as it does under its terminal interface: `opencode run` exits before a stop can be answered.
"""

import contextlib
import json
import os
import signal
import socket
import threading
import time
import urllib.request

import claude_rig as rig

SWITCHED_OFF = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"]
# With these in a config folder, opencode does not first try to fetch its plugin types.
FETCHED = {
    "node_modules/.keep": "",
    "package-lock.json": {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}},
}
SECONDS_OF_QUIET = 2
# opencode offers apply_patch only to a model with such a name.
PATCHING_MODEL = "gpt-5-scripted"


def shell(command, folder=None):
    return rig.tool("bash", command=command, **({"workdir": folder} if folder else {}))


class Model(rig.Model):
    def told(self):
        return self.requests[-1]["messages"]


def wait_for(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(0.1)


class Server:
    def __init__(self, port):
        self.port, self.session = port, None

    def is_up(self):
        with contextlib.suppress(OSError):
            return self.call("/global/health", timeout=2)

    def call(self, path, body=None, timeout=90):
        data = None if body is None else json.dumps(body).encode()
        url = f"http://127.0.0.1:{self.port}{path}"
        request = urllib.request.Request(url, data, {"content-type": "application/json"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=timeout) as reply:
            return json.loads(reply.read() or b"null")

    def send(self, prompt, action="message", **fields):
        self.session = self.session or self.call("/session", {"title": "Test"})["id"]
        body = {"parts": [{"type": "text", "text": prompt}]}
        if prompt.startswith("/"):
            name, _, arguments = prompt[1:].partition(" ")
            action, body = "command", {"command": name, "arguments": arguments}
        self.call(f"/session/{self.session}/{action}", body | fields)

    def settle(self):
        """Waits until no session has been busy for long enough that a push would have come."""
        last_busy = time.monotonic()

        def is_quiet():
            nonlocal last_busy
            if self.call("/session/status"):
                last_busy = time.monotonic()
            return time.monotonic() - last_busy > SECONDS_OF_QUIET

        wait_for(is_quiet, "opencode stayed busy")


@contextlib.contextmanager
def serving(model, root, env):
    for folder in ("home/.config/opencode", "project/.opencode"):
        if (root / folder).exists():
            rig.scratch(root, {f"{folder}/{name}": content for name, content in FETCHED.items()})
    with socket.create_server(("127.0.0.1", 0)) as free:
        server = Server(free.getsockname()[1])
    with rig.serve(model) as url:
        models = {"scripted": {}, PATCHING_MODEL: {}}
        provider = {"options": {"baseURL": f"{url}/v1", "apiKey": "made-up-key"}, "models": models}
        config = {"model": "anthropic/scripted", "provider": {"anthropic": provider}, "permission": "allow"}
        own = {f"OPENCODE_DISABLE_{name}": "1" for name in SWITCHED_OFF}
        own["OPENCODE_CONFIG_CONTENT"] = json.dumps(config | {"snapshot": False})
        script = 'echo $$ > "$HOME/pid"; exec "$0" serve --hostname 127.0.0.1 --port "$1"'
        argv = ["sh", "-c", script, os.environ["OPENCODE_BIN"], str(server.port)]
        process = threading.Thread(target=rig.launch, args=(argv, root, own | env, 300))
        process.start()
        try:
            wait_for(server.is_up, "opencode did not start")
            yield server
        finally:
            os.killpg(int((root / "home/pid").read_text()), signal.SIGKILL)
            process.join()


def run(model, root, env, prompt):
    with serving(model, root, env) as server:
        server.send(prompt)
        server.settle()
