"""Drive the real Codex CLI ($CODEX_BIN) against a scripted mock of the Responses API. See claude_rig.py."""

import json
import os

import claude_rig as rig


def shell(command, folder=None):
    return rig.tool("exec_command", cmd=command, **({"workdir": folder} if folder else {}))


def patch(*lines):
    return rig.tool("apply_patch", text="\n".join(["*** Begin Patch", *lines, "*** End Patch", ""]))


def item(block, call_id):
    if block["type"] == "text":
        return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": block["text"]}]}
    if block["name"] == "apply_patch":
        return {"type": "custom_tool_call", "call_id": call_id, "name": "apply_patch", "input": block["input"]["text"]}
    return {"type": "function_call", "call_id": call_id, "name": block["name"], "arguments": json.dumps(block["input"])}


class Model(rig.Model):
    def __call__(self, path, body):
        self.requests.append(body)
        number = len(self.requests)
        blocks = self.turns.pop(0) if self.turns else rig.text("Done.")
        items = [item(block, f"call_{number}_{index}") for index, block in enumerate(blocks)]
        response = {"id": f"resp_{number}"}
        return rig.sse(
            [
                {"type": "response.created", "response": response},
                *({"type": "response.output_item.done", "item": each} for each in items),
                {"type": "response.completed", "response": response},
            ]
        )

    def told(self):
        return self.requests[-1]["input"]


def run(model, root, env, prompt, *, sandbox="danger-full-access", trusting=True):
    with rig.serve(model) as url:
        provider = f'{{name="mock", base_url="{url}/v1", env_key="MOCK_KEY", wire_api="responses"}}'
        settings = ["model=gpt-5.5", "model_provider=mock", f"model_providers.mock={provider}"]
        settings += ["allow_login_shell=false", "analytics.enabled=false", "features.plugins=false"]
        # The scratch home is under /tmp, which a real one is not.
        settings += ["sandbox_workspace_write.exclude_slash_tmp=true"]
        argv = [os.environ["CODEX_BIN"], "exec", "--sandbox", sandbox, *(f"--config={each}" for each in settings)]
        argv += ["--dangerously-bypass-hook-trust"] * trusting
        return rig.launch([*argv, prompt], root, {"MOCK_KEY": "made-up-key", **env}, 120)


def list_hooks(root, env):
    """The hooks as Codex's own server lists them. Its input stays open until it has answered."""
    client = {"clientInfo": {"name": "test", "version": "1"}}
    requests = [{"id": 0, "method": "initialize", "params": client}, {"id": 1, "method": "hooks/list", "params": {}}]
    script = """{ printf '%s\\n' "$@"; until grep -qs '"id":1' "$HOME/replies"; do sleep 0.1; done; } |
        "$0" app-server --config features.plugins=false > "$HOME/replies" """
    replies = root / "home/replies"
    replies.unlink(missing_ok=True)
    rig.launch(["sh", "-c", script, os.environ["CODEX_BIN"], *map(json.dumps, requests)], root, env, 60)
    (reply,) = [reply for reply in map(json.loads, replies.read_text().splitlines()) if reply.get("id") == 1]
    return reply["result"]["data"][0]["hooks"]
