#!/usr/bin/env python3
"""Hold rules/programs/git.toml to the installed git's `--git-completion-helper-all`.

An option that git has and we lack, or that we read as taking a value when git does not, or the
other way round, can make the guard misread a command.
"""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

GRAMMARS = Path(__file__).resolve().parents[2] / "rules/programs/git.toml"
# These have subcommands of their own, and the grammar is that of the one named here.
INNER = {"stash": "stash push", "worktree": "worktree add", "reflog": "reflog expire", "config": "config set"}
# Shell scripts have no completion helper, and for init only the options with a value matter.
PARTIAL = {"submodule", "submodule foreach", "filter-branch", "init"}
# These are not in every git that is checked.
RECENT = ("history", "refs")
# These take the next argument, although the helper lists them without "=".
UNMARKED = {"--contains", "--no-contains", "--with", "--without", "--merged", "--no-merged", "--points-at", "--file"}


def stem(option):
    return option.rstrip("=").replace("--no-", "--", 1)


def faults(name, grammar, repository):
    ours = {}
    for entry in grammar["options"].split():
        for spelling in entry.removesuffix("[=]").rstrip("=").split("|"):
            ours[stem(spelling)] = entry.endswith("=")
    argv = ["git", *INNER.get(name, name).split(), "--git-completion-helper-all"]
    listed = subprocess.run(argv, cwd=repository, capture_output=True, text=True, check=True).stdout.split()
    for option in listed:
        if option == "--" or (option.startswith("--no-") and stem(option) in ours):
            continue
        if stem(option) not in ours:
            yield f"git {name}: {option} is missing"
        elif ours[stem(option)] != (option.endswith("=") or option in UNMARKED):
            yield f"git {name}: {option} differs on taking a value"


def main():
    grammars = tomllib.loads(GRAMMARS.read_text())
    names = [key.removeprefix("git ") for key, grammar in grammars.items() if key != "git" and "options" in grammar]
    names = [name for name in names if name not in PARTIAL and not name.startswith(RECENT)]
    with tempfile.TemporaryDirectory() as repository:
        subprocess.run(["git", "init", "-q", repository], check=True)
        found = [fault for name in names for fault in faults(name, grammars[f"git {name}"], repository)]
    print(*found, f"{len(names)} git commands checked, {len(found)} faults", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
