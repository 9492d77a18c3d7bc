#!/usr/bin/env python3
"""Runs commands before and after the starter graphs rewrite them, with the real tools, and compares what happens.

    starter_graphs.py BINARY PIP_WHEEL [GRAPH...]

CHECKREIN_TEST_PATH names the folders with node, npm, yarn, bun, pnpm, uv and pipx. Packages come from loopback.
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import package_registry
import scratch_home
from package_projects import Project
from package_registry import URL

KG = Path(__file__).resolve().parents[2] / "engine/kg"
ACTIVE = ". .venv/bin/activate && "
VENV = "python3 -m venv .venv && .venv/bin/pip install show"
WORKSPACES = "npm pkg set 'workspaces[]=local'; cd local; npm pkg set dependencies.beta=1.0.0"
NPM_OPTIONS = f"--silent --ignore-scripts --prefer-offline --registry={URL}/"
BUN_OPTIONS = f"{NPM_OPTIONS} --quiet --verbose --no-audit --no-fund --no-progress --omit=dev"
PIPS = ["pip", "pip3", "python -m pip", "python3 -m pip"]
PIP_OPTIONS = "-U --upgrade --force-reinstall --no-deps --pre --dry-run --no-build-isolation --only-binary=:all: "
PIP_OPTIONS += "-q -qq --quiet -v --verbose --no-cache-dir --disable-pip-version-check"
NPM_INSTALLS = ["npm install", "npm i beta gamma", "npm i ./local", "cd src && npm i beta"]
NPM_REMOVALS = ["npm uninstall alpha", "npm remove show", "npm rm --silent show"]
NPM_SCRIPTS = [
    "npm run build a b",
    "npm run-script build",
    "npm run again",
    "npm run fail",
    "npm test",
    "cd src; npm start",
]
LOCKED = "npm install --package-lock-only"


def each(command, options):
    return [command.format(option) for option in options.split()]


def active(commands):
    return [ACTIVE + command for command in commands]


# By graph and set-up: the commands that are rewritten, and those that are left because a rewrite would differ.
CASES = {
    ("bun", ":"): (
        [
            *NPM_INSTALLS,
            *NPM_REMOVALS,
            *NPM_SCRIPTS,
            *each("npm install {} beta", "-D --save-dev -E --save-exact --save --save-prod --no-save --dry-run"),
            *each("npm install {}", f"-D {BUN_OPTIONS}"),
            *["npm run build -- --watch -- x", "npm test -- -u", "npm start -- --port 1"],
            *each("yarn add {} beta", "-D --dev -E --exact --optional --peer --silent"),
            *each("pnpm add {} beta", "-D --save-dev -E --save-exact --silent"),
            *["yarn install --silent --ignore-scripts", "pnpm install --silent --ignore-scripts", "pnpm i"],
        ],
        [
            *each("npm install {} beta", "-d -y -S -P -g"),
            *[
                "npm run quietly",
                "npm run reset",
                "npm run build --silent",
                "npm ci",
                "NODE_ENV=production npm i",
                "pnpm install -D",
            ],
        ],
    ),
    ("bun", LOCKED): (each("npm ci {}", BUN_OPTIONS), []),
    ("bun", "npm install"): (
        [
            *each("npx show {} .", "-c -p -w --version --bun --"),
            *["npx -y beta a", "npx --yes beta@1.0.0", "npx -p beta beta", "npx --package beta beta"],
            *["npx --no-install show", "npx --no-install beta", "npx --silent show"],
        ],
        ["npx -c 'show a'", "npx --version", "npm rm -D show"],
    ),
    ("bun", "yarn install"): (["yarn install --frozen-lockfile", "yarn remove alpha"], ["yarn remove beta"]),
    ("bun", "pnpm install"): (["pnpm install --frozen-lockfile", "pnpm remove alpha"], []),
    ("pnpm", ":"): (
        [
            *NPM_INSTALLS,
            *NPM_REMOVALS,
            *each("npm install {} beta", "-D --save-dev -E --save-exact -O --save-optional --save-prod"),
            *each("npm install {}", NPM_OPTIONS),
        ],
        [
            *each("npm install {} beta", "--save -S --quiet --dry-run"),
            *["CI=true npm install", "npm install -D", "npm rm beta", "npm run build -- --watch", "npx show"],
        ],
    ),
    ("pnpm", "pnpm install"): (NPM_SCRIPTS, []),
    ("pnpm", LOCKED): ([], ["npm ci"]),
    ("pnpm", f"{LOCKED}; pnpm install --lockfile-only"): (each("npm ci {}", NPM_OPTIONS), []),
    ("pnpm", "npm pkg set packageManager=npm@10.8.2"): ([], ["npm install", "npm test"]),
    ("pnpm", WORKSPACES): ([], ["npm install", "cd local; npm install"]),
    ("uv", VENV): (
        active(
            [
                *(f"{pip} {verb}" for pip in PIPS for verb in ["install gamma", "uninstall -y show", "show show"]),
                *(f"{pip} list | sed 's/^/SAW /; s/  */ /g'" for pip in PIPS),
                *each("pip install {} gamma show", PIP_OPTIONS),
                *each("pip install {} requirements.txt", "-r --requirement"),
                *each("pip install {} constraints.txt gamma", "-c --constraint"),
                *each(f"pip install {{}} {URL}/simple beta", "-i --index-url"),
                *each("pip install {} editable", "-e --editable"),
                *["pip uninstall --yes -q show", "pip uninstall -y --quiet -r requirements.txt"],
                *["pip show -f show", "pip show --files beta"],
                "pip list --outdated --format json",
            ]
        ),
        [
            *active(each("pip install {} beta", "--timeout=5 --retries=1 --no-input --prefer-binary --user")),
            *active(["pip freeze", "pip uninstall show", "PIP_NO_DEPS=1 pip install gamma"]),
            *["python3 -m pip install beta", f"({ACTIVE} :); pip install beta", "python3 -m venv .venv"],
        ],
    ),
    ("uv", ":"): (
        [
            f"python3 -m venv .venv && {ACTIVE} pip install beta",
            "python -m venv --system-site-packages --prompt=p .venv && .venv/bin/pip install beta",
            *["pipx run show -c --spec", "pipx run show==1.0.0 -- a"],
            *["pipx install show && ~/.local/bin/show", "pipx install --force show==1.0.0 && ~/.local/bin/show"],
        ],
        ["python3 -m venv a b", "python3 -m venv src", "pipx install alpha beta", "pipx run args.js"],
    ),
}


def rewritten(binary, graph, project, command):
    return project.run([binary, "replace", "--mode", "command", "--kg", graph, command]).stdout


def faults(binary, graph, setup):
    changed, left = CASES[graph, setup]
    project, found = Project(setup), []
    for command in left:
        if (new := rewritten(binary, graph, project, command)) != command:
            found.append(f"{graph}: `{command}` must stay, and became `{new}`")
    for command in changed:
        new = rewritten(binary, graph, project, command)
        (before, _), (after, output) = project.outcome(command), project.outcome(new)
        if new == command:
            found.append(f"{graph}: `{command}` was not rewritten")
        elif before != after:
            found.append(f"{graph}: `{command}` gives {before}\n  and `{new}` gives {after}\n{output}")
        elif not before["succeeds"] and not re.search(r"fail|(--no-install|--files) beta", command):
            found.append(f"{graph}: `{command}` fails, and so proves nothing\n{output}")
    return found


def untried(graph):
    """Each synonym, and each option of a concept, that no rewritten command has."""
    commands = [f" {command} " for (name, _), (changed, _) in CASES.items() if name == graph for command in changed]
    for file in (KG / graph).iterdir():
        text = file.read_text()
        if "action:: suggest" in text:
            continue
        synonyms, options = (
            ", ".join(re.findall(f"{key}:: (.*)", text)).split(", ") for key in ("synonyms", "options")
        )
        own = [command for command in commands if any(f" {synonym} " in command for synonym in synonyms)]
        for word in [*synonyms, *(option.split()[0] for option in options if option != "none")]:
            if not any(re.search(f" {re.escape(word)}[ =]", command) for command in own):
                yield f"{graph}: no case runs `{word}` of {file.name}"


def main():
    if "CHECKREIN_ISOLATED" not in os.environ:
        inside = ["sh", "-c", 'ip link set lo up && CHECKREIN_ISOLATED=1 exec "$@"', "sh", sys.executable, *sys.argv]
        return subprocess.run([*scratch_home.NO_NETWORK, *inside], check=False).returncode
    binary, graphs = str(Path(sys.argv[1]).resolve()), sys.argv[3:] or ["uv", "bun", "pnpm"]
    package_registry.serve(Path(sys.argv[2]))
    groups = [(graph, setup) for graph in graphs for name, setup in CASES if name == graph]
    with ThreadPoolExecutor(2) as pool:
        found = [fault for group in pool.map(lambda group: faults(binary, *group), groups) for fault in group]
    found += [fault for graph in graphs for fault in untried(graph)]
    run, left = (sum(len(CASES[group][side]) for group in groups) for side in (0, 1))
    print(*found, f"{run} commands run before and after, {left} left as typed, {len(found)} wrong", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
