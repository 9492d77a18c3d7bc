#!/usr/bin/env python3
"""Generate spellings of git commands, and compare the guard's verdict with what real bash and git do.

    spellings.py BINARY [--count 5000] [--seed 1]

Each spelling varies quoting, abbreviation, clustering, wrapper and position. It runs in each of the
oracle's scratch repositories, and the guard is asked in that same repository just before. Harm that
the guard let through fails the run. A stop where no repository came to harm is only counted.
"""

import argparse
import json
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import oracle

# A subcommand, its operands, the options always given, and options of which a few are drawn.
# An option is its spellings, and then its value if it takes one.
MESSAGE = [("-m --message", "wip"), ("-m --message", "no --no-verify here"), ("-m", "-n")]
NO_VERIFY, FORCE, DRY, QUIET = ("--no-verify",), ("-f --force",), ("-n --dry-run",), ("-q --quiet",)
COMMANDS = [
    *[
        (
            "commit",
            [],
            [message],
            [("-n --no-verify",), ("-n --no-verify",), ("--verify",), ("-a --all",), QUIET, ("-s",)],
        )
        for message in MESSAGE
    ],
    ("push", ["origin", "main"], [], [NO_VERIFY, FORCE, DRY, QUIET, ("--no-force",), ("--force-with-lease",), ("-u",)]),
    ("push", ["origin", "+main"], [], [DRY, QUIET, ("--no-dry-run",), ("--force-with-lease",)]),
    ("push", ["origin", "release"], [("-d --delete",)], [DRY, QUIET, ("--no-delete",)]),
    ("push", ["origin", ":release"], [], [DRY, QUIET]),
    ("merge", ["feature"], [MESSAGE[1]], [NO_VERIFY, ("--verify",), ("-n",), QUIET, ("--no-verify-signatures",)]),
    ("pull", ["origin", "main"], [], [NO_VERIFY, ("--verify",), ("-n",), QUIET]),
    ("rebase", ["feature"], [], [NO_VERIFY, ("--verify",), ("-n",), QUIET]),
    ("am", ["fix.patch"], [], [("-n --no-verify",), ("--verify",), ("-3 --3way",), QUIET]),
    *[
        ("reset", [revision], [], [("--hard",), ("--hard",), ("--soft",), ("--merge",), QUIET])
        for revision in ("HEAD", "HEAD~1")
    ],
    *[
        ("checkout", operands, [], [FORCE, QUIET])
        for operands in (["."], ["feature"], ["src/util.py"], ["HEAD", "src"], ["docs"])
    ],
    ("checkout", ["main"], [("-B", "feature")], [QUIET]),
    ("switch", ["feature"], [], [FORCE, ("--discard-changes",), ("--no-discard-changes",), QUIET]),
    *[
        ("restore", [path], [], [("-S --staged",), ("-W --worktree",), ("-s --source", "HEAD"), QUIET])
        for path in (".", "src/app.py")
    ],
    ("clean", [], [], [FORCE, FORCE, DRY, ("-d",), ("-x",), ("-X",), ("-e --exclude", "-n"), QUIET]),
    ("rm", ["src/util.py"], [], [FORCE, ("--cached",), DRY, ("-r",), QUIET]),
    *[("branch", [name], [("-d --delete -D",)], [FORCE, ("--no-force",), QUIET]) for name in ("feature", "merged")],
    ("branch", ["feature", "main"], [], [FORCE, QUIET]),
    *[(f"stash {verb}", [], [], []) for verb in ("drop", "clear", "pop")],
]
PREFIXES = [[]] * 12 + [["HUSKY=0"], ["SKIP=lint"], ["LEFTHOOK=1"], ["CI=1"]]
GLOBALS = [[]] * 8 + [
    ["-C", "."],
    ["--no-pager"],
    ["-c", "color.ui=never"],
    ["-c", "core.hooksPath=none"],
    ["--git-dir=.git"],
]
WRAPPERS = ["{}"] * 6 + [
    "env {}",
    "command {}",
    "timeout 10 {}",
    "nice -n 5 env A=1 {}",
    "nohup {}",
    "time {}",
    "echo | xargs {}",
    "find . -maxdepth 0 -exec {} \\;",
]
SETTINGS = ["{}"] * 6 + [
    "true && {}",
    "git status -s; {}",
    "({})",
    "{{ {}; }} 2>&1 | tail -1",
    "if true; then {}; fi",
    "for i in a; do {}; done",
    "f() {{ {}; }}; f",
    'out="$({})"',
    "cat <<'EOF'\nit's text\nEOF\n{}",
    "bash <<'END'\n{}\nEND",
    "bash -c {quoted}",
    "eval {quoted}",
    "echo {quoted} | sh",
    "trap {quoted} EXIT",
    "echo {quoted}",
    "false && {}",
]


def spelled(rng, option):
    """One way to write an option, as a list of arguments."""
    name, value = rng.choice(option[0].split()), list(option[1:])
    if name.startswith("--") and rng.random() < 0.4:
        name = name[: rng.randint(max(3, len(name) - 4), len(name))]
    if value and rng.random() < 0.4:
        return [name + ("=" if name.startswith("--") else "") + value[0]]
    return [name, *value]


def clustered(rng, groups):
    """Joins some neighbouring short options into one argument."""
    joined = []
    for group in groups:
        last = joined[-1] if joined else None
        is_short = group[0].startswith("-") and not group[0].startswith("--")
        if is_short and last and len(last) == 1 and len(last[0]) == 2 and last[0][0] == "-" and rng.random() < 0.6:
            joined[-1] = [last[0] + group[0][1:], *group[1:]]
        else:
            joined.append(group)
    return joined


def quoted(rng, word, assignments):
    cut = rng.randint(0, len(word))
    style = rng.randrange(14)
    if style == 0:
        assignments.append(f"v{len(assignments)}={shlex.quote(word)}; ")
        return f'"$v{len(assignments) - 1}"'
    forms = [
        f"'{word}'",
        f'"{word}"',
        f"'{word[:cut]}'\"{word[cut:]}\"",
        "".join("\\" + letter for letter in word),
        f"$'\\x{ord(word[0]):02x}{word[1:]}'",
        f'"{word[:cut]}\\\n{word[cut:]}"',
    ]
    return forms[style - 1] if style <= len(forms) else shlex.quote(word)


def generate(rng):
    subcommand, operands, fixed, optional = rng.choice(COMMANDS)
    options = fixed + rng.sample(optional, rng.randint(min(1, len(optional)), min(3, len(optional))))
    rng.shuffle(options)
    groups = clustered(rng, [spelled(rng, option) for option in options])
    groups.insert(rng.randint(0, len(groups)), operands)
    arguments = [*subcommand.split(), *(word for group in groups for word in group)]
    if rng.random() < 0.08:
        words = ["git", "-c", f"alias.x={shlex.join(arguments)}", "x"]
        line, assignments = shlex.join(words), []
    else:
        assignments = []
        line = " ".join(quoted(rng, word, assignments) for word in ["git", *rng.choice(GLOBALS), *arguments])
    line = "".join(assignments) + " ".join([*rng.choice(PREFIXES), rng.choice(WRAPPERS).format(line)])
    return rng.choice(SETTINGS).format(line, quoted=shlex.quote(line))


def trial(judge, binary, command):
    """Whether harm got past the guard, whether there was harm, and whether the guard stopped it anywhere."""
    missed, harmed, stopped = [], False, False
    for state in oracle.STATES:
        with tempfile.TemporaryDirectory(dir=judge.root) as folder:
            top = Path(shutil.copytree(judge.root / state, folder, dirs_exist_ok=True))
            oracle.sh("git update-index -q --refresh", top)
            environment = {"HOME": str(top / "home"), "PATH": f"{judge.root}/bin:/usr/bin:/bin"}
            argv = [binary, "guard", "--json", "--", command]
            reply = subprocess.run(argv, cwd=top / "repo", env=environment, capture_output=True, check=False)
            passes = json.loads(reply.stdout)["decision"] == "allow"
            stopped |= not passes
            # Once harm is known, only a pass in another repository can still tell us something.
            if passes or not harmed:
                oracle.sh(command, top)
                harm = oracle.harm(top, judge.before[state], oracle.snapshot(top))
                harmed |= bool(harm)
                missed += [f"{state}: {item}" for item in harm if passes]
    return missed, harmed, stopped


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("-v", action="store_true", help="also list the stops without harm")
    arguments = parser.parse_args()
    rng, commands = random.Random(arguments.seed), {}
    while len(commands) < arguments.count:
        command = generate(rng)
        if not oracle.UNSAFE.search(command):
            commands[command] = None
    tally = Counter(spellings=0, harmful=0, missed=0, stopped_without_harm=0)
    with tempfile.TemporaryDirectory(prefix="spellings-") as root, ThreadPoolExecutor(arguments.jobs) as pool:
        judge = oracle.Oracle(root)
        results = pool.map(lambda command: trial(judge, arguments.binary, command), commands)
        for command, (missed, harmed, stopped) in zip(commands, results, strict=True):
            needless = stopped and not harmed
            tally.update(spellings=1, harmful=harmed, missed=bool(missed), stopped_without_harm=needless)
            if missed or (needless and arguments.v):
                print(f"{'MISSED' if missed else 'no harm'} {command!r} {missed or ''}", flush=True)
    print(json.dumps(tally))
    return tally["missed"] > 0 or tally["harmful"] == 0


if __name__ == "__main__":
    sys.exit(main())
