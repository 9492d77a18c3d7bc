"""Scratch projects in which real package managers run, and what can be seen of a command afterwards."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from package_registry import PACKAGES, URL, wheel

MANIFEST = {
    "name": "app",
    "version": "1.0.0",
    "scripts": {
        "prebuild": "echo SAW prebuild",
        "build": "node args.js build",
        "test": "node args.js test",
        "start": "node args.js start",
        "fail": "exit 3",
        "again": "npm run build -- -x",
        "quietly": "npm run build --silent",
    },
    "dependencies": {"alpha": "^1.0.0"},
    "devDependencies": {"show": "1.0.0"},
}
WHEEL = "beta-3.0.0-py3-none-any.whl"
BACKEND = f"""import shutil
def build_editable(folder, *_, **__):
    shutil.copy("{WHEEL}", folder)
    return "{WHEEL}"
"""
FILES = {
    "package.json": json.dumps(MANIFEST),
    "args.js": "console.log('SAW', JSON.stringify(process.argv.slice(2)), process.env.FROM_DOTENV)",
    "reset.js": "console.log('SAW reset.js')",
    ".env": "FROM_DOTENV=1",
    "src/index.js": "",
    "local/package.json": '{"name": "local", "version": "3.0.0"}',
    "requirements.txt": "alpha==1.0.0\n",
    "constraints.txt": "beta==1.0.0\n",
    "editable/pyproject.toml": "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n",
    "editable/backend.py": BACKEND,
}
SECTIONS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"]
LOCK_FILES = ["package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock"]


class Project:
    """A HOME with a project in it, as `setup` left it. Each command starts from that state, at the same path."""

    def __init__(self, setup):
        self.scratch = tempfile.TemporaryDirectory(prefix="checkrein-packages-")
        self.home, self.saved = (Path(self.scratch.name).resolve() / name for name in ("home", "saved"))
        self.folder = self.home / "app"
        for name, text in FILES.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        (self.folder / "editable" / WHEEL).write_bytes(wheel("beta", "3.0.0"))
        (self.home / "bin").mkdir()
        (self.home / "bin/python").symlink_to("/usr/bin/python3")
        (self.home / ".npmrc").write_text(f"registry={URL}/\nupdate-notifier=false\nprefix={self.home}/global\n")
        (self.home / ".yarnrc").write_text(f'registry "{URL}/"\ndisable-self-update-check true\n')
        self.environment = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home),
            "PATH": f"{os.environ['CHECKREIN_TEST_PATH']}:{self.home}/bin:/usr/bin:/bin",
            "PIP_INDEX_URL": f"{URL}/simple",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "UV_DEFAULT_INDEX": f"{URL}/simple",
            "PIPX_DEFAULT_BACKEND": "pip",
        }
        prepared = self.run(["bash", "-ec", setup])
        assert prepared.returncode == 0, f"{setup}: {prepared.stdout}{prepared.stderr}"
        shutil.copytree(self.home, self.saved, symlinks=True)

    def run(self, words):
        how = {"cwd": self.folder, "env": self.environment, "stdin": subprocess.DEVNULL, "timeout": 180}
        return subprocess.run(words, **how, capture_output=True, text=True, check=False)

    def outcome(self, command):
        """What a person would notice of `command`, and its output."""
        done = self.run(["bash", "-c", command])
        manifest = json.loads((self.folder / "package.json").read_text())
        declared = {section: manifest.get(section) or {} for section in SECTIONS}
        seen = {
            "succeeds": done.returncode == 0,
            "printed": [line for line in done.stdout.splitlines() if line.startswith("SAW")],
            # Each tool has its own way to write a range or a path.
            "declared": {
                section: {name: "exact" if wanted[0].isdigit() else "loose" for name, wanted in names.items()}
                for section, names in declared.items()
            },
            "installed": self.node_packages(declared),
            "locked": any((self.folder / name).exists() for name in LOCK_FILES),
            "python": self.python_packages(),
        }
        shutil.rmtree(self.home)
        shutil.copytree(self.saved, self.home, symlinks=True)
        return seen, done.stdout + done.stderr

    def node_packages(self, declared):
        # Only some tools hoist what gamma depends on.
        is_hoisted = (self.folder / "node_modules/gamma").exists() and not any("beta" in it for it in declared.values())
        found = {name: self.folder / "node_modules" / name / "package.json" for name in [*PACKAGES, "local"]}
        found = {name: path for name, path in found.items() if path.exists() and not (name == "beta" and is_hoisted)}
        return {name: json.loads(path.read_text())["version"] for name, path in found.items()}

    def python_packages(self):
        places = ["*/*/lib/*/site-packages", "*/lib/*/site-packages"]
        found = (path for place in places for path in self.home.glob(f"{place}/*.dist-info"))
        ours = (path for path in found if path.name.split("-")[0] in PACKAGES)
        return sorted(str(path.relative_to(self.home)) for path in ours)
