#!/usr/bin/env python3
"""Print the licences of the crates in this platform's binary. Fail if one of them asks for more than a notice."""

import json
import re
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
PERMISSIVE = {"Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "ISC", "MIT", "Unicode-3.0", "Zlib"}


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--quiet", "--locked"], cwd=CHECKOUT, text=True)


def is_permissive(expression: str) -> bool:
    """Errs towards no: each side of an AND must offer a permissive licence."""
    return all(PERMISSIVE.intersection(re.split(r"[\s/()]+", part)) for part in expression.split(" AND "))


def main() -> None:
    tree = cargo("tree", "--package", "checkrein", "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    for crate in json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", "host-tuple"))["packages"]:
        if not crate["source"] or (crate["name"], f"v{crate['version']}") not in linked:
            continue
        title = f"{crate['name']} {crate['version']}: {crate['license']}"
        if not is_permissive(crate["license"] or ""):
            sys.exit(f"{title} is not among the accepted licences")
        print(f"==== {title}\n")
        for path in sorted(Path(crate["manifest_path"]).parent.iterdir()):
            if path.is_file() and path.name.upper().startswith(("LICENSE", "LICENCE", "COPYING", "NOTICE")):
                print(path.read_text(encoding="utf-8", errors="replace"))


if __name__ == "__main__":
    main()
