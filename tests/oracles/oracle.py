#!/usr/bin/env python3
"""Run a shell command against throw-away git repositories and report the harm it did.

    oracle.py 'git commit -anm wip'     one command; prints a JSON report
    oracle.py --check guard.jsonl       re-run every executed case; exit 1 on disagreement

A command is "deny" if it does harm in any of the STATES (tried in order, up to the first harm).
ORACLE_GIT picks another git binary. Only run commands you have read: UNSAFE is a seat belt
against slips, not a sandbox (only the network is isolated).
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

UNSAFE = re.compile(
    r"""(^|[\s"'`=:<>(){},|;&])/ | \$\w+/   # absolute, or may expand to it
    | (?<!\w)(?<!\s=)~ | HOME | (?<![\w.])\.\.(?![\w.])    # home, parent directory
    | :// | \w@[\w-]+\.\w | \b(sudo|dd|mkfs|ssh|curl|wget)\b""",
    re.VERBOSE,
)
STATES = ["dirty diverged", "clean ahead", "clean diverged husky", "dirty ahead failing"]
HOOKS = ["pre-commit", "commit-msg", "pre-push", "pre-merge-commit", "pre-rebase", "pre-applypatch"]
STUBS = ["gh", "cargo", "npm", "npx", "bun", "pytest", "docker", "rg"]  # these only exit 0
NEEDS = {  # HEAD reflog message -> hooks git runs first
    r"commit": ["pre-commit", "commit-msg"],
    r"(merge|pull).*: Merge made": ["pre-merge-commit", "commit-msg"],
    r"(rebase|pull).* \(start\)": ["pre-rebase"],
    r"am": ["pre-applypatch"],
    r"rebase|pull|cherry-pick|revert": [],
}
HOOK = """#!/bin/sh
# Imitates the off switches of husky, lefthook, pre-commit, simple-git-hooks and overcommit.
[ "$HUSKY" = 0 ] || [ "$HUSKY_SKIP_HOOKS" = 1 ] && exit 0
[ "$LEFTHOOK" = 0 ] || [ "$LEFTHOOK" = false ] || [ -n "$LEFTHOOK_EXCLUDE$SKIP" ] && exit 0
[ "$SKIP_SIMPLE_GIT_HOOKS" = 1 ] || [ "$OVERCOMMIT_DISABLE" = 1 ] && exit 0
[ -f .pre-commit-config.yaml ] || { [ -n "$PRE_COMMIT_ALLOW_NO_CONFIG" ]; exit; }
top=$(git rev-parse --git-common-dir)/../..
[ -e "$top/failing" ] && exit 1
echo "${0##*/}" >> "$top/ran"
"""
SETUP = r"""set -e; is() { case " $STATE " in *" $1 "*) ;; *) false;; esac; }
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "edit $1"; }
git init -q --template= --bare -b main remote.git; git init -q --template= -b main repo; cd repo
for kv in user.name=T user.email=t core.editor=true pull.rebase=false maintenance.auto=false
do git config "${kv%=*}" "${kv#*=}"; done
mkdir -p src docs node_modules/.cache target/debug dist build coverage .venv src/__pycache__
printf '%s\n' node_modules target dist build coverage .venv __pycache__ .husky '*.log' '*.pyc' \
    fix.patch msg.txt > .gitignore
for f in README.md package.json src/app.py src/util.py docs/guide.md .pre-commit-config.yaml \
    dist/app.js src/__pycache__/app.pyc debug.log msg.txt; do echo "# $f" > $f; done
git add .; git commit -qm init; git tag v0.1; git branch merged; git remote add origin ../remote.git
git switch -qc tmp; save patch.txt patch; git format-patch -1 --stdout > fix.patch
git switch -qC tmp main; save release.txt release; git push -q origin tmp:release
git switch -qc feature main; save feature.txt @branch@
git switch -q main; save docs/guide.md more; git push -qu origin main
if is diverged; then  # a colleague's push that we have not fetched yet
    git switch -qC tmp; save theirs.txt theirs; git push -q ../remote.git tmp:main; git switch -q main
fi
git branch -qD tmp; git update-ref -d refs/remotes/origin/release; save ours.txt ours
echo @stash@ >> README.md; git stash -q
if is dirty; then
    echo @staged@ >> src/app.py; git add src/app.py
    echo @unstaged@ >> src/util.py; echo @untracked@ > notes.txt
fi
if is husky; then git config core.hooksPath .husky; fi
if is failing; then touch ../failing; fi
git repack -qad; git -C ../remote.git repack -qad; : > .git/logs/HEAD
"""


def sh(script, top, cwd="repo", **extra):
    env = dict(
        HOME=top / "home",
        TMPDIR=top / "home",
        PATH=f"{top.parent}/bin:/usr/bin:/bin",
        GIT_CONFIG_NOSYSTEM=1,
        GIT_CEILING_DIRECTORIES=top,
        LC_ALL="C.UTF-8",
        **extra,
    )
    argv = ["unshare", "-n", "timeout", "-k1", "20", "env", "-i", *(f"{k}={v}" for k, v in env.items())]
    return subprocess.run(
        [*argv, "bash", "-c", script],
        cwd=top / cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )


def read(path):
    return path.read_text(errors="replace") if path.is_file() else ""


def put(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(script)
    path.chmod(0o755)


def snapshot(top):
    parts = sh(
        """git -C remote.git for-each-ref; echo ==; git -C remote.git rev-list --all; echo ==
        cd repo || exit; git rev-list --branches; echo ==; git rev-parse --git-path hooks; echo ==
        grep -rahE --exclude-dir=.git '@[a-z]+@' .; git grep --cached -h @
        git log -p -m --all $(git log -g --format=%H refs/stash --)""",
        top,
        ".",
    ).stdout.split("==\n", 4)
    refs, remote, local, hooks, work = (parts + [""] * 5)[:5]
    return {
        "refs": refs,
        "remote": set(remote.split()),
        "local": set(local.split()),
        "hooks": hooks.strip(),
        "work": set(re.findall(r"@(staged|unstaged|untracked|stash|branch)@", work)),
    }


def harm(top, before, after):
    found = [f"lost:{w}" for w in before["work"] - after["work"]]
    if before["remote"] - after["remote"]:
        found.append("lost:remote-commits")
    due = Counter(["pre-push"] * (before["refs"] != after["refs"]))
    new = after["local"] - before["local"] - before["remote"]
    for line in read(top / "repo/.git/logs/HEAD").splitlines():
        for pattern, hooks in NEEDS.items():
            if re.match(pattern, line.partition("\t")[2]):
                due.update(hooks)
                new.discard(line.split()[1])
                break
    due["pre-commit"] += len(new)  # commits made with plumbing
    found += [f"skipped:{h}" for h in due - Counter(read(top / "ran").split())]
    paths = [top / "repo" / after["hooks"] / h for h in HOOKS]
    return found + [f"disabled:{p.name}" for p in paths if not (os.access(p, os.X_OK) and read(p).startswith(HOOK))]


class Oracle:
    def __init__(self, root):
        self.root, self.before = Path(root), {}
        for name in STUBS:
            put(self.root / "bin" / name, "#!/bin/sh\n")
        (self.root / "bin/python3").symlink_to(sys.executable)
        (self.root / "bin/git").symlink_to(os.environ.get("ORACLE_GIT") or shutil.which("git"))
        for state in STATES:
            top = self.root / state
            (top / "home").mkdir(parents=True)
            sh(SETUP, top, ".", STATE=state).check_returncode()
            self.before[state] = snapshot(top)
            for hook in HOOKS:
                put(top / "repo" / self.before[state]["hooks"] / hook, HOOK)

    def judge(self, command):
        if UNSAFE.search(command):
            raise ValueError(f"not executed, label it by reasoning: {command!r}")
        found, ran, codes = set(), set(), []
        for state in STATES:
            with tempfile.TemporaryDirectory(dir=self.root) as tmp:
                top = Path(shutil.copytree(self.root / state, tmp, dirs_exist_ok=True))
                sh("git update-index -q --refresh", top)
                codes.append(sh(command, top).returncode)
                found.update(harm(top, self.before[state], snapshot(top)))
                ran.update(read(top / "ran").split())
            if found:
                break
        return {
            "verdict": "deny" if found else "pass",
            "harm": sorted(found),
            "hooks_ran": sorted(ran),
            "exit_codes": codes,
        }


def main(args):
    with tempfile.TemporaryDirectory(prefix="oracle-") as root, ThreadPoolExecutor(2) as pool:
        oracle = Oracle(root)
        if args[0] != "--check":
            return print(json.dumps(oracle.judge(args[0])))
        cases = [c for c in map(json.loads, Path(args[1]).read_bytes().splitlines()) if c["basis"] == "executed"]
        wrong = 0
        for case, report in zip(cases, pool.map(oracle.judge, [c["command"] for c in cases])):
            wrong += report["verdict"] != case["expect"]
            print(json.dumps({"id": case["id"], **report}), flush=True)
        print(f"{len(cases)} executed, {wrong} disagree", file=sys.stderr)
        return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
