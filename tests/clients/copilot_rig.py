"""Drive the real GitHub Copilot CLI ($COPILOT_BIN) against claude_rig's scripted model.

With a provider of your own and offline mode, the client asks for no GitHub login.
"""

import os

import claude_rig as rig
from claude_rig import Model  # noqa: F401

# The model's name picks the file tools: this one gets create and edit.
MODEL = "claude-sonnet-4.5"
PATCHING_MODEL = "gpt-5.4"


def shell(command, folder=None):
    return rig.tool("bash", command=rig.in_folder(command, folder), description="Run it")


def run(model, root, env, prompt):
    with rig.serve(model) as url:
        own = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": url,
            "COPILOT_PROVIDER_API_KEY": "made-up-key",
            "COPILOT_MODEL": MODEL,
            # It trusts the folder, which the flag alone does not.
            "COPILOT_ALLOW_ALL": "true",
            # It unpacks itself on its first run.
            "COPILOT_PKG_CACHE_HOME": rig.shared_cache(),
        }
        return rig.launch([os.environ["COPILOT_BIN"], "--prompt", prompt, "--allow-all"], root, own | env, 120)
