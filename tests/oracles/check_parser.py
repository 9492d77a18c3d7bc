#!/usr/bin/env python3
"""Hold the shell parser to `bash -n`, `zsh -n` and `shfmt --to-json`. No command is run.

    check_parser.py FILE.jsonl...     records with a "command" field

Fails if it agrees with bash or shfmt on fewer than 99.9% of the commands, or rejects more than 0.1% that zsh accepts.
"""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

COMPOUNDS = {
    "Subshell": "subshell",
    "Block": "group",
    "IfClause": "if",
    "WhileClause": "while",
    "ForClause": "for",
    "CaseClause": "case",
    "FuncDecl": "function",
    "ArithmCmd": "arithmetic",
    "TestClause": "test",
    "CoprocClause": "coprocess",
}


def span(node):
    return node["Pos"]["Offset"], node["End"]["Offset"]


def nodes(node):
    """shfmt's tree in the terms of our outline."""
    if isinstance(node, list):
        for item in node:
            yield from nodes(item)
    if not isinstance(node, dict):
        return
    kind = node.get("Type")
    if kind in COMPOUNDS:
        yield COMPOUNDS[kind], span(node)[0], span(node)[0]
    elif kind == "CallExpr":
        yield from (("word", *span(word)) for word in node.get("Args", []))
        yield from (("assignment", *span(item["Name"])) for item in node.get("Assigns", []))
    elif kind == "DeclClause":
        yield "word", *span(node["Variant"])
        for item in node.get("Args", []):
            yield ("word", *span(item)) if item.get("Naked") else ("assignment", *span(item["Name"]))
    elif kind == "ParamExp" and "Dollar" in node:
        yield "parameter", *span(node)
    elif kind in ("CmdSubst", "ProcSubst"):
        yield "substitution", *span(node)
        if node.get("Backquotes"):
            return
    for redirect in node.get("Redirs", []):
        yield "redirect", span(redirect)[0], span(redirect["Word"])[1]
    for child in node.values():
        yield from nodes(child)


def references(command):
    """Whether bash and zsh accept the command, and shfmt's nodes if shfmt does."""
    source = command.encode()
    zsh = subprocess.run(["zsh", "-fn"], input=source, capture_output=True, check=False)
    # The parser always takes extended globs, since the shell may have them on.
    bash = subprocess.run(["bash", "-O", "extglob", "-n"], input=source, capture_output=True, check=False)
    shfmt = subprocess.run(["shfmt", "-ln=bash", "--to-json"], input=source, capture_output=True, check=False)
    # To bash `let` is a builtin with words, while shfmt reads those as arithmetic.
    is_comparable = shfmt.returncode == 0 and b'"LetClause"' not in shfmt.stdout
    tree = set(nodes(json.loads(shfmt.stdout))) if is_comparable else None
    # Bash exits 0 after a mistake inside `[[ ]]`, although it runs nothing.
    return bash.returncode == 0 and b"conditional" not in bash.stderr, zsh.returncode == 0, tree


def main(paths):
    commands = [json.loads(line)["command"] for path in paths for line in Path(path).read_bytes().splitlines()]
    ours = subprocess.run(
        ["cargo", "run", "-q", "--example", "outline"],
        input="".join(json.dumps(command) + "\n" for command in commands),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout.splitlines()
    same_verdict = compared = same_tree = valid_zsh = read_zsh = 0
    with ThreadPoolExecutor(2) as pool:
        for command, line, answers in zip(commands, ours, pool.map(references, commands), strict=True):
            (is_valid, is_zsh, theirs), (outline, reads_as_zsh) = answers, json.loads(line)
            valid_zsh += is_zsh
            read_zsh += is_zsh and reads_as_zsh
            if is_zsh and not reads_as_zsh:
                print(f"zsh accepts: {command[:300]!r}")
            if is_valid == (outline is not None):
                same_verdict += 1
            else:
                print(f"bash {'accepts' if is_valid else 'rejects'}: {command[:300]!r}")
            if outline is not None and theirs is not None:
                compared += 1
                difference = theirs ^ set(map(tuple, outline))
                same_tree += not difference
                if difference:
                    print(f"shfmt differs at {sorted(difference)[:4]}: {command[:300]!r}")
    print(f"bash -n: {same_verdict} of {len(commands)} agree; shfmt: {same_tree} of {compared} trees agree")
    print(f"zsh -n: {read_zsh} of the {valid_zsh} that it accepts are read")
    return same_verdict < 0.999 * len(commands) or same_tree < 0.999 * compared or read_zsh < 0.999 * valid_zsh


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
