#!/usr/bin/env python3
"""Hold rules/programs/git.toml to the installed git's `--git-completion-helper-all` and `--help-all`.

An option that git has and we lack, or that we read as taking a value when git does not, or the
other way round, can make the guard misread a command. Two spellings that we do not know to be one
option make a rule miss one of them.
"""

import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

GRAMMARS = Path(__file__).resolve().parents[2] / "engine/rules/programs/git.toml"
# These have subcommands of their own, and one grammar holds the options of all that are named here.
INNER = {
    "bundle": "create verify",
    "config": "set get list unset",
    "maintenance": "run start register unregister",
    "notes": "add append copy merge remove prune",
    "reflog": "expire delete",
    "remote": "add rename set-head prune update set-branches get-url set-url",
    "stash": "push save pop apply drop show store",
    "worktree": "add list lock move prune remove",
}
# These have no completion helper, or as annotate does, one that lists another command's options.
UNLISTED = {"submodule", "submodule foreach", "filter-branch", "rev-parse", "annotate"}
# These are not in every git that is checked.
RECENT = ("history", "refs")
# The helper's "=" does not tell whether these take the next argument.
MISMARKED = {"--contains", "--with", "--without", "--merged", "--points-at", "--file", "--cacheinfo", "--mirror"}
PAIR = re.compile(r"^ +(-\w), --(?:\[no-\])?([\w-]+)", re.MULTILINE)


def stem(option):
    return option.rstrip("=").replace("--no-", "--", 1)


def git(repository, *arguments):
    # Git ends its help with a failing status.
    done = subprocess.run(["git", *arguments], cwd=repository, input="", capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def spellings(entry):
    return entry.removesuffix("[=]").rstrip("=").split("|")


def option_faults(command, entries, repository):
    takes_value = {stem(spelling): entry.endswith("=") for entry in entries for spelling in spellings(entry)}
    for option in git(repository, *command, "--git-completion-helper-all").split():
        if option == "--" or (option.startswith("--no-") and stem(option) in takes_value):
            continue
        if stem(option) not in takes_value:
            yield f"{option} is missing"
        elif takes_value[stem(option)] != option.endswith("=") and stem(option) not in MISMARKED:
            yield f"{option} differs on taking a value"


def spelling_faults(command, entries, repository):
    for short, name in PAIR.findall(git(repository, *command, "--help-all")):
        if not any({short, f"--{name}"} <= set(spellings(entry)) for entry in entries):
            yield f"{short} and --{name} are not one option"


def faults(name, entries, repository):
    for command in [[name, inner] for inner in INNER.get(name, "").split()] or [[name]]:
        found = list(spelling_faults(command, entries, repository))
        # A command whose options have one spelling each needs no grammar.
        if entries:
            found += option_faults(command, entries, repository)
        yield from (f"git {' '.join(command)}: {fault}" for fault in found)


def main():
    options = {
        name.removeprefix("git "): grammar["options"].split()
        for key, grammar in tomllib.loads(GRAMMARS.read_text()).items()
        for name in [key, *grammar.get("also", [])]
        if key != "git" and "options" in grammar
    }
    with tempfile.TemporaryDirectory() as repository:
        subprocess.run(["git", "init", "-q", repository], check=True)
        names = {*options, *git(repository, "--list-cmds=parseopt").split()} - UNLISTED
        names = sorted(name for name in names if not name.startswith(RECENT))
        found = [fault for name in names for fault in faults(name, options.get(name, []), repository)]
    print(*found, f"{len(names)} git commands checked, {len(found)} faults", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
