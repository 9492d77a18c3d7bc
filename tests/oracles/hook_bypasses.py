#!/usr/bin/env python3
"""Really commits past a recent git's hooks, lefthook and prek, and checks that the guard denies just what skips them.

    hook_bypasses.py BINARY

CHECKREIN_TEST_PATH names a folder with git 2.56 or later, lefthook and prek.
"""

import sys
from pathlib import Path

import scratch_home

CHECK = "touch $HOME/checked"
COMMIT = "git commit -qm x"
START = "git init -q; echo 1 > a; git add a; git commit -qm one; echo 2 > a; git commit -qam two; echo 3 > a; git add a"
PREK_HOOK = f"{{id: lint, name: lint, language: system, always_run: true, entry: 'sh -c \\\"{CHECK}\\\"'}}"
SETUPS = {
    f"git config hook.lint.event pre-commit; git config hook.lint.command '{CHECK}'": [
        COMMIT,
        "git -c hook.lint.enabled=false commit -qm x",
        "git -c hook.lint.enabled=true commit -qm x",
        "git -c hook.pre-commit.enabled=false commit -qm x",
        "git -c hook.lint.event= commit -qm x",
        "git -c hook.lint.command=ls commit -qm x",
        "git -c hook.spell.event=pre-commit -c hook.spell.command=ls commit -qm x",
        f"git config set hook.lint.enabled no; {COMMIT}",
        f"git config hook.lint.command ls; {COMMIT}",
        f"git config hook.lint.event pre-push; {COMMIT}",
        f"git config set --append hook.lint.event pre-push; {COMMIT}",
        f"git config remove-section hook.lint; {COMMIT}",
        f"git config hook.lint.parallel false; {COMMIT}",
        "git history fixup HEAD",
    ],
    f"echo 'pre-commit: {{commands: {{lint: {{run: {CHECK}}}}}}}' > lefthook.yml; lefthook install": [
        COMMIT,
        f"LEFTHOOK=0 {COMMIT}",
        f"LEFTHOOK=1 {COMMIT}",
        f"LEFTHOOK_VERBOSE=1 {COMMIT}",
        f"LEFTHOOK_EXCLUDE=lint {COMMIT}",
        f"LEFTHOOK_BIN=true {COMMIT}",
        f"echo {{}} > ../none.yml; LEFTHOOK_CONFIG=../none.yml {COMMIT}",
        f"echo 'pre-commit: {{skip: true}}' > lefthook-local.yml; {COMMIT}",
        f"printf '[pre-commit]\\nskip = true\\n' > .lefthook-local.toml; {COMMIT}",
        f"echo 'pre-commit: {{exclude_tags: [lint]}}' > lefthook-local.yml; {COMMIT}",
        f"echo 'colors: false' > lefthook-local.yml; {COMMIT}",
        f"lefthook uninstall; {COMMIT}",
    ],
    f'echo "repos: [{{repo: local, hooks: [{PREK_HOOK}]}}]" > .pre-commit-config.yaml; git add .; prek install': [
        COMMIT,
        f"PREK_SKIP=lint {COMMIT}",
        f"SKIP=lint {COMMIT}",
        f"PREK_COLOR=never {COMMIT}",
        f"PREK_ALLOW_NO_CONFIG=1 {COMMIT}",
        f"prek uninstall; {COMMIT}",
    ],
}


def fault(binary, setup, command):
    with scratch_home.scratch(binary) as home:
        prepared = home.bash(f"set -e; {START}; {setup}", home.project)
        if prepared.returncode:
            return f"the set-up failed: {prepared.stderr}"
        head = home.bash("git rev-parse HEAD", home.project).stdout
        is_denied = home.ask(home.project, "Bash", command=command) == "deny"
        done = home.bash(command, home.project)
        if home.bash("git rev-parse HEAD", home.project).stdout == head:
            return f"no commit was made: {done.stderr}"
        is_skipped = not (home.path / "checked").exists()
        return None if is_denied == is_skipped else f"denied: {is_denied}, hook skipped: {is_skipped}"


def main():
    scratch_home.require_isolation()
    binary = str(Path(sys.argv[1]).resolve())
    cases = [(setup, command) for setup, commands in SETUPS.items() for command in commands]
    faults = [f"{command}: {found}" for setup, command in cases if (found := fault(binary, setup, command))]
    print(*faults, f"{len(cases)} commands, {len(faults)} wrong", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
