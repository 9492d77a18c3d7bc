#!/usr/bin/env python3
"""Hold the PowerShell parser to PowerShell's own. No command is run.

    PWSH_BIN=path/to/pwsh check_powershell.py [--mutants COUNT] FILE.jsonl...

Records with a "command" field are read as PowerShell, whichever shell they were written for. Wherever PowerShell
accepts one, we must accept it and find the same commands, with the same arguments. A mutant is such a command with a
piece of syntax put in at random, and 1% of those may differ.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PIECES = json.loads((HERE.parents[1] / "engine/tests/engine/powershell.json").read_bytes())


def answers(argv, scripts, env=None):
    lines = "".join(json.dumps(script) + "\n" for script in scripts)
    done = subprocess.run(argv, input=lines.encode(), stdout=subprocess.PIPE, env=env, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def ours(scripts):
    example = ["cargo", "run", "-q", "--example", "outline"]
    return answers([*example, "--", "powershell"], scripts)


def theirs(scripts):
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        env["PATH"] = os.environ["PATH"]
        return answers([os.environ["PWSH_BIN"], "-NoProfile", "-File", HERE / "powershell_commands.ps1"], scripts, env)


def typed(commands, script, encoding, unit):
    """Each command's elements as they are typed, with the text of each constant."""
    source = script.encode(encoding)
    return [
        [(source[start * unit : end * unit].decode(encoding), text) for start, end, text in elements]
        for elements in sorted(commands, key=lambda elements: elements[0][0])
    ]


def is_same(our_command, their_command):
    # After `--%` the rest of the line is one element to us, and two to PowerShell.
    if any(word == "--%" for word, _ in their_command):
        count = [word for word, _ in their_command].index("--%")
        our_command, their_command = our_command[:count], their_command[:count]
    return len(our_command) == len(their_command) and all(
        our_word == their_word and their_text in (None, our_text)
        for (our_word, our_text), (their_word, their_text) in zip(our_command, their_command, strict=True)
    )


def mutant(script, rng):
    at = rng.randint(0, len(script))
    return script[:at] + rng.choice(PIECES) + script[at:]


def compare(scripts):
    """For each script, None if PowerShell rejects it, and otherwise whether we agree."""
    for script, (is_read, our), (is_valid, their) in zip(scripts, ours(scripts), theirs(scripts), strict=True):
        if not is_valid:
            yield None
            continue
        our, their = typed(our, script, "utf-8", 1), typed(their, script, "utf-16-le", 2)
        agrees = is_read and len(our) == len(their) and all(map(is_same, our, their))
        if not agrees:
            differing = [pair for pair in zip(our, their, strict=False) if not is_same(*pair)]
            print(f"{'differs' if is_read else 'rejected'}: {script[:200]!r}", *differing[:1])
        yield agrees


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=0)
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    scripts = [json.loads(line)["command"] for path in options.files for line in path.read_bytes().splitlines()]
    rng = random.Random(1)
    results = list(compare(scripts + [mutant(rng.choice(scripts), rng) for _ in range(options.mutants)]))
    written, mutated = results[: len(scripts)], results[len(scripts) :]
    for name, part in [("commands", written), ("mutants", mutated)]:
        print(f"pwsh: {part.count(True)} of the {len(part) - part.count(None)} {name} that it accepts agree")
    return False in written or True not in written or mutated.count(False) > 0.01 * mutated.count(True)


if __name__ == "__main__":
    sys.exit(main())
