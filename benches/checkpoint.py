#!/usr/bin/env python3
"""Time a checkpoint beside `git status`, and calls beside `cat`, in the same run. Linux only.

    checkpoint.py [OTHER_BINARY]

Checkpoints are taken in repositories of 1,000 and 100,000 files, in which a few files have changes. With
OTHER_BINARY, such as an earlier release, its time for each call is shown too. Everything runs with a scratch HOME.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from whole_process import BINARY, CHECKOUT, Program, evict, medians

CALLS = {
    "destroys nothing": [
        "cargo test 2>&1 | tail",
        "git add -A && git commit -m x",
        "git checkout main",
        "git checkout other",
        "git stash",
        "git reset",
        "echo x > new",
    ],
    "destroys something": ["rm notes.txt", "rm -rf node_modules", "rm -rf d0", "git reset --hard", "git clean -fdX"],
}


def run(script: str, folder: Path, home: Path) -> None:
    environment = Program([], home).environment
    subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)


def make_repository(home: Path, count: int) -> Path:
    """With a remote, an unpushed commit, and changed, staged, untracked and ignored files."""
    repository = home / f"repository-{count}"
    for number in range(count):
        folder = repository / f"d{number // 50}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"f{number % 50}.py").write_text(f"value = {number}\n" * 20)
    script = """git init -q -b main; printf '.env\\nnode_modules\\n' > .gitignore; git add .; git commit -qm one
        git update-ref refs/remotes/origin/main HEAD; git branch other; echo x >> d2/f0.py; git commit -qam two
        mkdir node_modules; echo x | tee -a d0/f0.py d0/f1.py d1/f0.py notes.txt .env node_modules/a; git add d1"""
    run(script, repository, home)
    # Git compares the content of any file that is as young as its index.
    time.sleep(1.1)
    run("git status", repository, home)
    return repository


def event_file(home: Path, repository: Path, **fields: object) -> Path:
    path = home / "event.json"
    path.write_text(json.dumps({"session_id": "bench", "cwd": str(repository), **fields}))
    return path


def checkpoints(home: Path, repository: Path, rounds: int) -> None:
    prompt = event_file(home, repository, hook_event_name="UserPromptSubmit", prompt="Carry on.")
    hook = Program([BINARY, "hook"], home)
    status = Program([shutil.which("git") or "git", "-C", str(repository), "--no-optional-locks", "status"], home)
    changes: dict[str, Callable[[int], object]] = {
        "nothing new": lambda _: None,
        "one file changed": lambda n: (repository / "notes.txt").write_text(f"{n}\n"),
        "one new commit": lambda n: run(f"git commit -q --allow-empty --only -m {n}", repository, home),
    }
    first = hook.seconds(prompt)
    print(f"{repository.name}: the first took {first * 1000:.0f} ms")
    for name, change in changes.items():
        times = []
        for number in range(rounds):
            change(number)
            times.append((status.seconds(prompt), hook.seconds(prompt)))
        baseline, ours = (statistics.median(column) for column in zip(*times, strict=True))
        longest = max(ours for _, ours in times)
        print(
            f"  {name:18} {ours / baseline:.2f}x of {baseline * 1000:.1f} ms; the longest took {longest * 1000:.0f} ms"
        )
    run(f"{BINARY} undo --list --json | grep -q notes.txt", repository, home)


def overload(home: Path, repository: Path) -> None:
    """More new work than there is time to copy."""
    run("mkdir new; head -c 400M /dev/urandom | split -b 40k -a 4 - new/", repository, home)
    prompt = event_file(home, repository, hook_event_name="UserPromptSubmit", prompt="Carry on.")
    print(f"  with 400 MB in 10,240 new files, it took {Program([BINARY, 'hook'], home).seconds(prompt) * 1000:.0f} ms")
    while subprocess.run(["pgrep", "-f", f"^{BINARY} upkeep"], stdout=subprocess.DEVNULL, check=False).returncode == 0:
        time.sleep(0.2)


def calls(home: Path, repository: Path, binaries: list[str]) -> None:
    programs = [Program([shutil.which("cat") or "cat"], home), *(Program([it, "hook"], home) for it in binaries)]
    for kind, commands in CALLS.items():
        for command in commands:
            event = event_file(home, repository, tool_name="Bash", tool_input={"command": command})
            baseline, *times = medians(programs, event, 300)
            print(f"  {kind}: {command:32}", *(f"{seconds / baseline:.2f}x cat" for seconds in times), sep="  ")


def main() -> None:
    if "CHECKREIN_BUILT" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=CHECKOUT, check=True)
    # Not under the temp folder, where nothing is saved.
    with tempfile.TemporaryDirectory(prefix="checkpoint-", dir=CHECKOUT / "target") as folder:
        home = Path(folder)
        (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n")
        small = make_repository(home, 1000)
        binaries = [BINARY, *map(os.path.abspath, sys.argv[1:])]
        for binary in binaries:
            evict(binary)
        checkpoints(home, small, 100)
        calls(home, small, binaries)
        large = make_repository(home, 100_000)
        checkpoints(home, large, 15)
        overload(home, large)


if __name__ == "__main__":
    main()
