"""Drive the real Droid ($DROID_BIN) against claude_rig's scripted model, as a custom model."""

import json
import os

import claude_rig as rig
from claude_rig import Model  # noqa: F401


def shell(command, folder=None):
    command = rig.in_folder(command, folder)
    return rig.tool("Execute", command=command, summary="Run it", riskLevel="low", riskLevelReason="A test.")


def run(model, root, env, prompt):
    with rig.serve(model) as url:
        file = root / "home/.factory/settings.json"
        settings = json.loads(file.read_text()) if file.exists() else {}
        custom = {"model": "scripted", "baseUrl": url, "apiKey": "made-up-key", "provider": "anthropic"}
        rig.scratch(root, {file.relative_to(root): settings | {"customModels": [custom]}})
        argv = [os.environ["DROID_BIN"], "exec", "--model", "custom:scripted", "--skip-permissions-unsafe", prompt]
        return rig.launch(argv, root, env, 120)
