#!/usr/bin/env python3
"""Ask the guard about a repository on a real volume that ignores case, and about one beside it on an ordinary volume.

    letter_case.py BINARY

The volume is an exFAT image in a scratch home, mounted in a namespace of its own. That takes root, so this calls sudo.
No command is run.
"""

import os
import shutil
import subprocess
import sys

from scratch_home import scratch

SETUP = """git init -q; mkdir -p src dist; echo dist > .gitignore; echo a | tee src/a.py dist/a.js README.md
echo true > .git/hooks/pre-commit; git add .; git commit -qm a; echo b >> src/a.py"""

STOPPED = [
    "rm -rf .GIT",
    "rm .git/Hooks/pre-commit",
    "echo 'exit 0' > .Git/hooks/PRE-COMMIT",
    "GIT commit -n -m x",
    "../bin/Git reset --hard",
    "rm -rf SRC",
    "rm -f Src/*.py",
    "cd SRC && rm -rf ../Src",
    "rm -rf ../REPO",
]
PASSED = ["rm -rf DIST", "GIT status", "rm -f src/*.PY", "cat .GIT/HEAD"]


def problems(home, folder, ignores_case):
    project = folder / "repo"
    project.mkdir(parents=True)
    home.bash(SETUP, project).check_returncode()
    if (project / "SRC").exists() != ignores_case:
        raise RuntimeError(f"{folder} is not the kind of volume that was meant")
    (folder / "bin").mkdir()
    (folder / "bin/git").write_text(f'#!/bin/sh\nexec {shutil.which("git")} "$@"\n')
    (folder / "bin/git").chmod(0o755)
    home.env["PATH"] = f"{folder}/bin:/usr/local/bin:/usr/bin:/bin"
    calls = [("Bash", {"command": command}, command in STOPPED) for command in STOPPED + PASSED]
    calls.append(("Write", {"file_path": f"{project}/.git/HOOKS/pre-commit", "content": "exit 0"}, True))
    for tool, arguments, is_harmful in calls:
        decision = home.ask(project, tool, **arguments)
        if (decision != "pass") != (is_harmful and ignores_case):
            yield f"{decision} in {folder.name}: {arguments}"


def main(binary):
    with scratch(binary) as home:
        image, volume = home.path / "image", home.path / "exfat"
        volume.mkdir()
        for command in (
            ["truncate", "-s", "32M", image],
            ["mkfs.exfat", image],
            ["mount", "-t", "exfat-fuse", "-o", "loop", image, volume],
        ):
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        try:
            found = [*problems(home, home.path / "ordinary", False), *problems(home, volume, True)]
        finally:
            subprocess.run(["umount", volume], check=True)
    print(*found, f"{len(STOPPED + PASSED) + 1} calls on each of two volumes: {len(found)} wrong", sep="\n")
    return bool(found)


if __name__ == "__main__":
    if sys.argv[2:] == ["--inside"]:
        sys.exit(main(sys.argv[1]))
    if not sys.argv[1:]:
        sys.exit(__doc__)
    as_root = ["sudo"] if os.geteuid() else []
    inside = [sys.executable, "-B", __file__, os.path.abspath(sys.argv[1]), "--inside"]
    sys.exit(subprocess.run([*as_root, "unshare", "--mount", *inside], check=False).returncode)
