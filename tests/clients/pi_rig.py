"""Drive the real pi ($PI_BIN) against claude_rig's scripted model. It needs Node.js 22.19 or newer."""

import os

import claude_rig as rig
from claude_rig import Model  # noqa: F401


def shell(command, folder=None):
    return rig.tool("bash", command=rig.in_folder(command, folder))


def models(url):
    provider = {"baseUrl": url, "api": "anthropic-messages", "apiKey": "made-up-key", "models": [{"id": "scripted"}]}
    return {"providers": {"scripted": provider}}


def run(model, root, env, prompt):
    with rig.serve(model) as url:
        rig.scratch(root, {"home/.pi/agent/models.json": models(url)})
        argv = [os.environ["PI_BIN"], "--provider", "scripted", "--model", "scripted", "--print", prompt]
        return rig.launch(argv, root, {"PI_OFFLINE": "1", **env}, 120)
