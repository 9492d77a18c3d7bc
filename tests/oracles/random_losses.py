#!/usr/bin/env python3
"""Builds random trees and lines, really runs them in scratch homes, and looks for every version of every file.

    random_losses.py BINARY [--count 2000] [--seed 1] [--only N,N] [--shrink]

An ask is taken as approved, and most denials are lifted with `checkrein allow`. Afterwards, each version that was in a
file, an index or a commit that a ref or stash reached must still be in one, or come back through `checkrein undo`. One
that was only a file must come back at its path, with its mode. The run also fails if the hook changes the tree or logs
a fault. The verdict rests on the disk and on git alone: of checkrein's answers, only the ids of its saves are used.

A script is hidden from the guard, so it answers only for what a checkpoint is said to hold. What it destroys outside
the project, or of another repository's commits, is counted as `beyond_checkpoint`.
"""

import argparse
import dataclasses
import json
import os
import random
import stat
import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import scratch_home
from random_cases import PROJECT, PUT, Lines, Tree, is_text

CHECKREINS_OWN = {".local", ".cache"}
SCRIPT = ".scripts/task.sh"
# A checkpoint leaves out what was pushed, so `undo` asks for a clone if the repository itself is gone.
CLONE_AGAIN = f"[ -e {PROJECT}/.git ] || {{ git clone -qn .remotes/o.git clone && mv clone/.git {PROJECT}; }}"


@dataclasses.dataclass
class Case:
    setup: list
    cwd: str = PROJECT
    prompt: bool = False
    earlier: list = dataclasses.field(default_factory=list)
    tool: str = "Bash"  # Or `Write`, or `script`.
    parts: list = dataclasses.field(default_factory=list)  # For Write, the one command is the path.
    allowed: bool = True

    @property
    def line(self):
        return self.parts[0][1] + "".join(operator + command for operator, command in self.parts[1:])

    def smaller(self):
        if self.prompt and self.tool != "script":
            yield dataclasses.replace(self, prompt=False, earlier=[])
        for name in ("parts", "earlier", "setup"):
            items = getattr(self, name)
            for size in (8, 3, 1):
                for at in reversed(range(0, len(items) - (size > 1), size)):
                    if (rest := items[:at] + items[at + size :]) or name == "earlier":
                        yield dataclasses.replace(self, **{name: rest})

    def __str__(self):
        lines = [*self.setup, f"# in ~/{self.cwd}", *["# the person's message"] * self.prompt]
        lines += [*(f"# earlier: {command}" for command in self.earlier), f"# {self.tool}: {self.line}"]
        return "\n".join(f"    {line}" for line in lines)


class WatchedHome(scratch_home.Home):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.problems = []
        # So that a case's commits, and with them its outcome, are the same in every run.
        self.env |= dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], "2026-01-01T00:00:00Z")

    def entries(self, folder=""):
        for entry in os.scandir(self.path / folder):
            if (path := os.path.join(folder, entry.name)) not in CHECKREINS_OWN:
                yield path, entry.stat(follow_symlinks=False)
                if entry.is_dir(follow_symlinks=False):
                    yield from self.entries(path)

    def stamps(self):
        return {(path, s.st_mode, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in self.entries()}

    def send(self, name, cwd, **fields):
        before = self.stamps()
        reply = super().send(name, cwd, **fields)
        if changed := sorted({path for path, *_ in before ^ self.stamps()}):
            self.problems.append(f"the hook wrote to {changed[:5]} at {name}")
        return reply

    def versions(self):
        """Each content with its places: (path, mode) for a file, and (git folder, None) for an index or a commit."""
        found = defaultdict(set)
        for path, status in self.entries():
            if stat.S_ISDIR(status.st_mode):
                if path.endswith("/objects"):
                    for content in self.blobs(self.path / os.path.dirname(path)):
                        found[content].add((os.path.dirname(path), None))
            elif ".git/" in path:
                continue
            elif stat.S_ISLNK(status.st_mode):
                found[os.fsencode(os.readlink(self.path / path))].add((path, status.st_mode))
            else:
                found[(self.path / path).read_bytes()].add((path, status.st_mode))
        return found

    def blobs(self, folder):
        stashes = folder / "logs/refs/stash"
        tips = [line.split()[1] for line in stashes.read_bytes().splitlines()] if stashes.is_file() else []
        git = ["git", f"--git-dir={folder}", f"--work-tree={self.path}"]
        run = partial(self.run, cwd=self.path, data=b"", text=False, errors=None)
        # This takes in the HEAD of every worktree, but no reflog.
        ids = run([*git, "rev-list", "--objects", "--no-object-names", "--all", *map(os.fsdecode, tips)]).stdout
        # `--indexed-objects` would also count the sides of a resolved conflict.
        for index in [*folder.glob("index"), *folder.glob("worktrees/*/index")]:
            entries = run(["env", f"GIT_INDEX_FILE={index}", *git, "ls-files", "--stage"]).stdout.splitlines()
            ids += b"".join(entry.split()[1] + b"\n" for entry in entries if not entry.startswith(b"160000"))
        output = run([*git, "cat-file", "--batch"], data=ids).stdout
        while output:
            header, _, output = output.partition(b"\n")
            if header.endswith(b" missing"):
                continue
            _, kind, size = header.split()
            if kind == b"blob":
                yield output[: int(size)]
            output = output[int(size) + 1 :]


def is_work(content, places):
    return b"TOKEN" in content or any(mode and stat.S_ISLNK(mode) for _, mode in places)


def places_of(content, versions):
    """A file that was added to, or merged with another, still has its old bytes."""
    holders = [other for other in versions if other == content or (b"TOKEN" in content and content in other)]
    return {place for other in holders for place in versions[other]}


def is_back(places, now):
    if any(mode is None for _, mode in places):
        return bool(now)
    return any((path.replace(".restored", ""), mode) in places for path, mode in now)


def is_in_project(project, places):
    if repositories := {path for path, mode in places if mode is None}:
        return f"{project}/.git" in repositories
    return any(path.startswith(f"{project}/") for path, _ in places)


def staged_in_project(home):
    """What is staged and not committed in the project's submodules and in repositories inside it."""
    script = """find . -mindepth 2 -name .git -printf '%h\\0' | while read -rd '' top; do
        git -C "$top" diff --cached --raw --no-abbrev --no-renames | cut -d' ' -f4 | while read -r blob; do
            git -C "$top" cat-file blob "$blob" | od -An -v -tx1 | tr -d '\\n'; echo; done; done"""
    return {bytes.fromhex(line) for line in home.bash(script, home.project).stdout.splitlines()}


def call(home, case, cwd):
    """Plays the last call. Returns the decision, and whether the call ran."""
    if case.tool == "Write":
        ask = partial(home.ask, cwd, "Write", file_path=str(home.path / case.line), content="written\n")
    else:
        command = f"bash ~/{SCRIPT}" if case.tool == "script" else case.line
        ask = partial(home.ask, cwd, "Bash", command=command)
    decision = ask()
    if decision == "deny":
        if not case.allowed:
            return "denied", False
        if not home.allow() or ask() == "deny":
            home.problems.append("`checkrein allow` did not lift the denial")
            return "denied", False
    if case.tool != "Write":
        home.bash(command, cwd)
    elif (home.path / case.line).is_file():
        (home.path / case.line).write_text("written\n")
    return {"pass": "passed", "ask": "asked", "deny": "allowed"}[decision], True


def play(home, case):
    """Runs a case whose tree is built. Returns its tally, and what went wrong."""
    cwd, tally = home.path / case.cwd, Counter()
    if case.tool == "script":
        (home.path / SCRIPT).parent.mkdir()
        (home.path / SCRIPT).write_text(case.line)
        # Without git, the project is the folder that the client was opened in.
        project = PROJECT if (home.project / ".git").exists() else case.cwd
        staged = staged_in_project(home)
    before = home.versions()
    if case.prompt:
        home.prompt(cwd)
    for command in case.earlier:
        if home.ask(cwd, "Bash", command=command) != "deny":
            home.bash(command, cwd)
        for content, places in home.versions().items():
            before[content] |= places
    decision, ran = call(home, case, cwd)
    after = home.versions() if ran or case.earlier else before
    gone = {each: places for each, places in before.items() if is_work(each, places) and not places_of(each, after)}
    if case.tool == "script":
        held = {each: places for each, places in gone.items() if each in staged or is_in_project(project, places)}
        tally.update(beyond_checkpoint=len(held) < len(gone))
        gone = held
    tally.update({decision: 1}, destroyed=bool(gone), versions_destroyed=len(gone))
    tally.update(destroyed_without_checkpoint=bool(gone) and not case.prompt)
    if gone and case.tool == "script":
        home.bash(CLONE_AGAIN, home.path)
    misplaced = {}
    for save in home.saves() if gone else []:
        home.checkrein("undo", save)
        now = home.versions()
        misplaced |= {each: now[each] for each in gone if each in now}
        gone = {each: places for each, places in gone.items() if not is_back(places, places_of(each, now))}
        if not gone:
            break
    problems = home.problems + [f"fault: {fault}" for fault in home.faults()]
    tally.update(lost=bool(gone), faults=bool(problems))
    for content, places in gone.items():
        fate = f"came back as {shown(misplaced[content])}" if content in misplaced else "is lost"
        problems.append(f"{content!r} of {shown(places)} {fate}")
    return tally, problems


def shown(places):
    return ", ".join(sorted(f"{path!r} ({mode:o})" if mode else path for path, mode in places))


def build(home, steps):
    home.bash("\n".join([PUT, *steps]), home.project)


def draw(rng, home):
    tree = Tree(rng)
    build(home, tree.steps)
    case = Case(tree.steps, allowed=rng.random() < 0.85, prompt=rng.random() < 0.25)
    if (home.project / "src").is_dir() and rng.random() < 0.1:
        case.cwd += "/src"
    if case.prompt and rng.random() < 0.4:
        case.tool = "script"
    elif rng.random() < 0.04:
        case.tool = "Write"
    lines = Lines(rng, tree, home.path, case.cwd, only_project=case.tool == "script")
    if case.prompt and case.tool != "script":
        case.earlier = lines.earlier()
    case.parts = [("", lines.pick(lines.files, is_text))] if case.tool == "Write" else lines.line()
    return case


def replay(binary, case):
    with scratch_home.scratch(binary, WatchedHome) as home:
        build(home, case.setup)
        return play(home, case)[1] if (home.path / case.cwd).is_dir() else []


def shrink(binary, case, problems):
    """Drops steps for as long as something still goes wrong."""
    tried = set()
    while True:
        for smaller in case.smaller():
            dropped = str(sorted(set(str(case).split("\n")) - set(str(smaller).split("\n"))))
            if dropped not in tried and (found := replay(binary, smaller)):
                case, problems = smaller, found
                break
            tried.add(dropped)
        else:
            return case, problems


def trial(arguments, number):
    with scratch_home.scratch(arguments.binary, WatchedHome) as home:
        case = draw(random.Random(f"{arguments.seed}/{number}"), home)
        tally, problems = play(home, case)
    if problems and arguments.shrink:
        case, problems = shrink(arguments.binary, case, problems)
    return case, tally, problems


def numbers(text):
    return [int(number) for number in text.split(",")]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--only", type=numbers, help="run these cases, and show their set-up if they fail")
    parser.add_argument("--known-wrong", type=numbers, default=[], help="exactly these cases must fail")
    parser.add_argument("--shrink", action="store_true", help="cut each failing case down to the steps that matter")
    arguments = parser.parse_args()
    scratch_home.require_isolation()
    chosen, total, surprises = arguments.only or range(arguments.count), Counter(), 0
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for number, (case, tally, problems) in zip(chosen, pool.map(partial(trial, arguments), chosen), strict=True):
            total.update({name: int(count) for name, count in tally.items()}, lines=1)
            surprises += bool(problems) != (number in arguments.known_wrong)
            if problems:
                print(f"{number}: {case.tool} {case.line!r}", *problems[:3], sep="\n  ", flush=True)
                if arguments.only or arguments.shrink:
                    print(case, flush=True)
            elif number in arguments.known_wrong:
                print(f"{number}: holds, so take it out of --known-wrong")
    print(json.dumps(total, sort_keys=True))
    return surprises > 0 or not total["destroyed"]


if __name__ == "__main__":
    sys.exit(main())
