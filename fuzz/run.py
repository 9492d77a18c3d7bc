#!/usr/bin/env python3
"""Fuzz one target, with seeds and a dictionary made from the project's own cases. Needs cargo-fuzz and zstd.

run.py shell|powershell|rewrite|history [SECONDS]
"""

import collections
import gzip
import hashlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

FUZZ = Path(__file__).resolve().parent
TESTS = FUZZ.parent / "tests"
PIECES = FUZZ.parent / "engine/tests/engine"


def cases(pattern: str, field: str) -> Iterator[bytes]:
    for path in sorted(TESTS.glob(f"cases/{pattern}.jsonl")):
        for line in path.read_bytes().splitlines():
            yield json.loads(line)[field].encode(errors="replace")


def commands() -> Iterator[bytes]:
    return cases("guard*", "command")


def commands_with_terms() -> Iterator[bytes]:
    yield from cases("rewrite", "input")
    for command in commands():
        yield re.sub(rb"\b(wip|x|msg|fix)\b", b"Claude", command).replace(b"git push", b"npm install")


def transcripts() -> Iterator[bytes]:
    for path in sorted(FUZZ.glob("sessions/*.jsonl")):
        yield path.read_bytes()
        yield gzip.compress(path.read_bytes(), mtime=0)
        yield subprocess.check_output(["zstd", "--stdout", "--no-check", path])


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "shell": commands,
    "powershell": lambda: cases("windows*", "command"),
    "rewrite": commands_with_terms,
    "history": transcripts,
}


def dictionary(target: str, seeds: list[bytes]) -> str:
    """The seeds' commonest words, and the strings that the readers look for or the pieces of syntax that the tests use."""
    counts = collections.Counter(word for seed in seeds for word in re.findall(rb'"?[\w.-]{2,30}"?:?', seed))
    words = [word for word, _ in counts.most_common(400)]
    if target == "history":
        patterns = ["hooks/src/history/**/*.rs", "hooks/src/clients/*/*.rs", "hooks/src/json.rs"]
        sources = (path.read_bytes() for pattern in patterns for path in FUZZ.parent.glob(pattern))
        words += sorted({text for source in sources for text in re.findall(rb'"([\w<$*\[][^"\\\n]{1,50})"', source)})
    else:
        pieces = PIECES / ("powershell.json" if target == "powershell" else "syntax.json")
        words += [piece.encode() for piece in json.loads(pieces.read_bytes())]
    return "".join('"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in words)


def main() -> None:
    if len(sys.argv) not in (2, 3) or sys.argv[1] not in SEEDS:
        sys.exit(__doc__)
    target, seconds = [*sys.argv[1:], "600"][:2]
    corpus, seeds = FUZZ / "corpus" / target, list(SEEDS[target]())
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (corpus / hashlib.sha256(seed).hexdigest()).write_bytes(seed)
    corpus.with_suffix(".dict").write_text(dictionary(target, seeds))
    options = {
        "dict": corpus.with_suffix(".dict"),
        "max_total_time": seconds,
        "max_len": 8192 if target == "history" else 512,
        "len_control": 0,
        "timeout": 20,
        "print_final_stats": 1,
    }
    # The code under test has no `unsafe`, so no sanitizer is needed, and the stable toolchain will do.
    fuzz = ["cargo", "fuzz", "run", "--fuzz-dir", str(FUZZ), "--sanitizer", "none", "--codegen-units", "16", target]
    os.execvp(fuzz[0], [*fuzz, "--", *(f"-{name}={value}" for name, value in options.items())])


if __name__ == "__main__":
    main()
