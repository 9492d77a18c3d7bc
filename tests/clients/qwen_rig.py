"""Drive the real Qwen Code ($QWEN_BIN) against claude_rig's scripted model. It needs Node.js 22 or newer."""

import os

import claude_rig as rig

SETTINGS = {
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
    # These run a second agent, which would use up the scripted turns.
    "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
}


def shell(command, folder=None):
    return rig.tool("run_shell_command", command=command, **({"directory": str(folder)} if folder else {}))


class Model(rig.Model):
    """Told to run another command instead, it does so before its next scripted turn."""

    def __call__(self, path, body):
        if body.get("tools") and len(body["messages"]) > 1:
            call, result = (message["content"][-1] for message in body["messages"][-2:])
            told = result.get("content", "") if isinstance(result, dict) else ""
            _, is_told, command = told.partition("Run this instead:\n")
            if is_told:
                self.turns.insert(0, rig.tool(call["name"], **call["input"] | {"command": command}))
        return super().__call__(path, body)

    def told(self):
        """A session's notes go into the system prompt."""
        return [self.requests[-1]["system"], *super().told()]


def run(model, root, env, prompt):
    with rig.serve(model) as url:
        own = {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "made-up-key",
            "ANTHROPIC_MODEL": "scripted",
            "NODE_COMPILE_CACHE": rig.shared_cache(),
        }
        argv = [os.environ["QWEN_BIN"], "--auth-type", "anthropic", "--yolo", "--prompt", prompt]
        return rig.launch(argv, root, own | env, 120)
