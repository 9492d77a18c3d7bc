#!/usr/bin/env python3
"""Show how the hook's time and memory grow with a command's size, and how fast it refuses one past a limit.

    scaling.py [SHAPE]...

Each shape is run at 1, 10, 100 and 1,000 times a usual size. The last columns are the cost of the largest command
below the limits over that of one a tenth as large, both less the cost of `true`: 10 is linear, and 100 quadratic.
Each time is the least of five runs.
Set CHECKREIN_BIN to measure a binary that is already built. Linux only.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from whole_process import BINARY, CHECKOUT, Program

SCALES = (1, 10, 100, 1000)
ROUNDS = 5


def repeated(item: str, joined_by: str = "", before: str = "", after: str = "") -> Callable[[int], str]:
    """A command of `count` items, in each of which `#` stands for its number."""
    return lambda count: before + joined_by.join(item.replace("#", str(n)) for n in range(count)) + after


# Each shape has the number of items in a usual command of its kind.
SHAPES: dict[str, tuple[int, Callable[[int], str]]] = {
    "lines": (10, repeated("make target#", "\n")),
    "&& chain": (10, repeated("make target#", " && ")),
    "pipeline": (10, repeated("grep -v word#", " | ")),
    "arguments": (20, repeated("src/file#.rs", " ", "git add ")),
    "options": (20, repeated("--exclude=name#", " ", "rsync ", " a b")),
    "removed paths": (10, repeated("build/file#.o", " ", "rm -f ")),
    "redirections": (5, repeated("echo line# >> notes.txt", "\n")),
    "variables": (10, repeated("v#=value; echo $v#", "\n")),
    "exports": (5, repeated("export V#=value", "\n", after="\nmake")),
    "branches": (5, repeated("if test -f file#; then v#=1; fi", "\n")),
    "appends": (5, repeated("files+=(file#)", "\n")),
    "functions": (5, repeated("f#() { make $1; }; f# all", "\n")),
    "substitutions": (10, repeated("$(basename file#)", " ", "ls ")),
    "loop items": (20, repeated("file#", " ", "for f in ", "; do wc $f; done")),
    "heredoc": (100, repeated("a line of text, it's # (fine)\n", "", "cat > notes.txt <<'EOF'\n", "EOF")),
    "one-liner": (20, repeated("print(open('file#').read())\n", "", "python3 - <<'EOF'\n", "EOF")),
    "denials": (5, repeated("git push --force origin branch#", "\n")),
    "rewritten commands": (5, repeated("npm install package#", "\n")),
    "rewritten message": (20, repeated("Ask Claude about #.\n", "", "git commit -m \"$(cat <<'EOF'\n", 'EOF\n)"')),
    "rewritten echo": (20, repeated("Claude #", " ", "echo ")),
}

PAST_LIMITS = {
    "event of 65 MiB": "echo " + "a" * (65 << 20),
    "command of 5 MiB": "echo " + "a" * (5 << 20),
    "100,000 levels": "$(" * 100_000 + ")" * 100_000,
    "2^40 function calls": "".join(f"f{n + 1}() {{ f{n}; f{n}; }}; " for n in range(40)) + "f40",
    "2^40 bytes of variable": "a=x; " + "a=$a$a; " * 40,
    "2^40 brace words": "echo " + "{a,b}" * 40,
}


@dataclass
class Cost:
    milliseconds: float
    megabytes: float
    # The limit that the denial names, if any.
    limit: str

    def __str__(self) -> str:
        return f"{self.milliseconds:.1f} ms {self.megabytes:.0f} MB{'*' if self.limit else ''}"


def cost(hook: Program, command: str) -> Cost:
    event = hook.home / "event.json"
    event.write_text(json.dumps({"cwd": os.getcwd(), "tool_name": "Bash", "tool_input": {"command": command}}))
    reply = json.loads(hook.run(event).stdout).get("hookSpecificOutput", {})
    limit = re.search(r"past the (.*?),", reply.get("permissionDecisionReason", ""))
    seconds = min(hook.seconds(event) for _ in range(ROUNDS))
    return Cost(seconds * 1000, hook.megabytes(event), limit[1] if limit else "")


def growth(small: float, large: float, base: float, noise: float) -> str:
    return f"{(large - base) / (small - base):.1f}x" if small - base > noise else "-"


def report(hook: Program, shapes: list[str]) -> None:
    base = cost(hook, "true")
    print(f"`true` costs {base}. A * marks a denial for a limit, and a - a cost too small to compare.")
    print(f"{'':26}", *(f"{f'{scale}x':>18}" for scale in SCALES), "  10x over 1x     time   memory")
    for name in shapes:
        usual, command = SHAPES[name]
        costs = [cost(hook, command(usual * scale)) for scale in SCALES]
        small, large = [each for each in costs if not each.limit][-2:]
        print(
            f"{f'{name} ({usual})':26}",
            *(f"{each!s:>18}" for each in costs),
            f"{costs[1].milliseconds / costs[0].milliseconds:12.1f}x",
            f"{growth(small.milliseconds, large.milliseconds, base.milliseconds, 0.2):>8}",
            f"{growth(small.megabytes, large.megabytes, base.megabytes, 0.5):>8}",
            flush=True,
        )
    for name, text in PAST_LIMITS.items() if len(shapes) == len(SHAPES) else ():
        past = cost(hook, text)
        print(f"{name:26} {past!s:>18}  {past.limit or 'NOT DENIED'}", flush=True)


def main() -> None:
    if not set(sys.argv[1:]) <= set(SHAPES):
        sys.exit(f"{__doc__}\nShapes: {', '.join(SHAPES)}")
    if "CHECKREIN_BIN" not in os.environ:
        subprocess.run(["cargo", "build", "-q", "--release"], cwd=CHECKOUT, check=True)
    binary = os.path.abspath(os.environ.get("CHECKREIN_BIN", BINARY))
    with tempfile.TemporaryDirectory(prefix="checkrein-bench-") as root:
        concept = Path(root, "Acme.md")
        concept.write_text("synonyms:: Claude\n")
        subprocess.run(["git", "init", "-q", f"{root}/project"], check=True)
        os.chdir(f"{root}/project")
        report(Program([binary, "hook", "--kg", "bun", "--kg", str(concept)], Path(root)), sys.argv[1:] or list(SHAPES))


if __name__ == "__main__":
    main()
