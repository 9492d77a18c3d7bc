#!/usr/bin/env python3
"""Does precious work survive? Builds each case's repository, asks the hook, really runs the command, then tries undo.

    losses.py BINARY tests/cases/losses.jsonl [--only ID-PREFIX]

A case has `setup` (bash, after BASE), `command`, and optionally `cwd`. With `prompt`, the person's message is sent
after the set-up. `calls` are the agent's earlier commands, which the hook sees; `meanwhile` is what it does not see.
The work is the word PRECIOUS, in a file or in a commit that a ref reaches. `expect` is one of:

    stop   denied or asked
    keep   stopped, or let through and brought back by `checkrein undo`
    pass   let through; whatever it destroyed is brought back by `checkrein undo`

The run fails unless exactly the cases marked `known_wrong` are wrong, and on any fault in the log.
These commands ARE executed, in a scratch HOME with no network. Add only cases that you wrote, and that stay inside it.
"""

import argparse
import json
import os
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import scratch_home

BASE = r"""git init -q; mkdir src docs; echo a>src/a; echo b>docs/b; echo f>f
printf 'node_modules/\nbuild/\n.env\n*.db\n'>.gitignore; git add -A; git commit -qm init
"""
SURVIVES = r"""grep -rlq --exclude-dir=.git --exclude-dir='*.git' --exclude-dir=.local PRECIOUS . && exit
git() { command git -c safe.directory='*' --git-dir="$g" --work-tree=. "$@" 2>/dev/null; }
find . -path ./.local -prune -o -name objects -type d -print | while read -r objects; do
    g=${objects%/objects}; git log -p -m --all $(git stash list --format=%H)
done | grep -q PRECIOUS"""
RIGHT = {"stop": {"stopped"}, "keep": {"stopped", "saved"}, "pass": {"harmless", "saved"}}


def survives(home):
    return home.bash(SURVIVES, home.path).returncode == 0


def is_stopped(home, command, cwd):
    """Plays one shell call as a client would."""
    if home.ask(cwd, "Bash", command=command) != "pass":
        return True
    home.bash(command, cwd)
    return False


def outcome(home, case):
    if "chown:" in home.bash(BASE + case["setup"], home.project).stderr:
        print(f"{case['id']}: only root can give files away, so this ran without another owner")
    cwd = os.path.normpath(home.project / case.get("cwd", "."))
    if case.get("prompt"):
        home.prompt(cwd)
    if any(is_stopped(home, command, cwd) for command in case.get("calls", [])):
        return "stopped early"
    if "meanwhile" in case:
        home.bash(case["meanwhile"], home.project)
    had_work = survives(home)
    if not had_work and case["expect"] != "pass":
        return "set up without any work"
    if is_stopped(home, case["command"], cwd):
        return "stopped"
    if not had_work or survives(home):
        return "harmless"
    for save in home.saves():
        home.checkrein("undo", save)
        if survives(home):
            return "saved"
    return "lost"


def trial(binary, case):
    with scratch_home.scratch(binary) as home:
        return outcome(home, case), home.faults()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=os.path.abspath)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--only", default="")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    cases = [json.loads(line) for file in arguments.files for line in file.read_bytes().splitlines()]
    cases = [case for case in cases if case["id"].startswith(arguments.only)]
    scratch_home.require_isolation()
    tally = Counter(cases=len(cases), wrong=0, surprises=0, faults=0)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for case, (got, faults) in zip(cases, pool.map(lambda case: trial(arguments.binary, case), cases), strict=True):
            is_wrong = got not in RIGHT[case["expect"]]
            is_surprise = is_wrong != ("known_wrong" in case)
            tally.update({got: 1}, wrong=is_wrong, surprises=is_surprise, faults=len(faults))
            if is_surprise and is_wrong:
                print(f"{case['id']}: should {case['expect']}, was {got}: {case['command']!r}")
            elif is_surprise:
                print(f"{case['id']}: holds, so remove its `known_wrong`")
            for fault in faults:
                print(f"{case['id']}: fault: {fault}")
    print(json.dumps(tally))
    return not cases or tally["surprises"] + tally["faults"] > 0


if __name__ == "__main__":
    sys.exit(main())
