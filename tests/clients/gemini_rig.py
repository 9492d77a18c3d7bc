"""Drive the real Gemini CLI ($GEMINI_BIN) against a scripted mock of the Gemini API. See claude_rig.py."""

import json
import os

import claude_rig as rig

SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
    "tools": {"useRipgrep": False},
}


def shell(command, folder=None):
    return rig.tool("run_shell_command", command=command, **({"dir_path": folder} if folder else {}))


def part(block):
    if block["type"] == "text":
        return {"text": block["text"]}
    return {"functionCall": {"name": block["name"], "args": block["input"]}}


class Model(rig.Model):
    def __call__(self, path, body):
        blocks = rig.text("{}")
        if body.get("tools"):
            self.requests.append(body)
            blocks = self.turns.pop(0) if self.turns else rig.text("Done.")
        if isinstance(blocks, dict):
            return blocks["status"], "application/json", json.dumps({"error": {"code": blocks["status"]}})
        content = {"role": "model", "parts": [part(block) for block in blocks]}
        reply = json.dumps({"candidates": [{"content": content, "finishReason": "STOP"}]})
        if "streamGenerateContent" in path:
            return 200, "text/event-stream", f"data: {reply}\n\n"
        return 200, "application/json", reply

    def told(self):
        return self.requests[-1]["contents"]


def run(model, root, env, prompt):
    with rig.serve(model) as url:
        argv = [os.environ["GEMINI_BIN"], "--model", "gemini-2.5-pro", "--yolo", "--prompt", prompt]
        own = {"GEMINI_API_KEY": "made-up-key", "GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true"}
        return rig.launch(argv, root, {"GOOGLE_GEMINI_BASE_URL": url, **own, **env}, 120)
