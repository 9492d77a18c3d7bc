"""Drive the real omp ($OMP_BIN, run by $BUN_BIN) against claude_rig's scripted model."""

import os

import claude_rig as rig
import pi_rig
from claude_rig import Model  # noqa: F401


def shell(command, folder=None, **more):
    return rig.tool("bash", command=command, **({"cwd": folder} if folder else {}), **more)


def run(model, root, env, prompt):
    with rig.serve(model) as url:
        # JSON is YAML.
        rig.scratch(root, {"home/.omp/agent/models.yml": pi_rig.models(url)})
        argv = [os.environ["BUN_BIN"], os.environ["OMP_BIN"], "--model", "scripted/scripted", "--print", prompt]
        return rig.launch(argv, root, {"BUN_RUNTIME_TRANSPILER_CACHE_PATH": rig.shared_cache(), **env}, 120)
