#!/usr/bin/env python3
"""Time whole processes, each beside its baseline in the same run. Linux only.

    whole_process.py hook       the hook beside `cat`: alone, with 200 rules, with large graphs
    whole_process.py peers      the same calls through cc-safety-net and block-no-verify, from npm
    whole_process.py stop       the Stop hook beside `cat`, with transcripts from 10 kB to 500 MB
    whole_process.py replace    `replace` on 100 MB of prose, beside bare aho_corasick
    whole_process.py check      `replace --check` on the source of this project's dependencies, beside `typos`

The binary is read back from disk. Everything runs with a scratch HOME, and the peers with no network.
"""

import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", CHECKOUT / "target")) / "release"
BINARY = str(RELEASE / "checkrein")
CALLS = {
    "plain": "cargo test --workspace 2>&1 | tail -20",
    "commit": "git add -A && git commit -m \"$(cat <<'EOF'\nDon't skip the hooks (ever)\nEOF\n)\"",
    "deny": "git push --force origin main",
}
FILE_CALLS = {
    "edit": ("Edit", {"file_path": "src/app.ts", "old_string": "line(7)", "new_string": "other(7)"}),
    "read": ("Read", {"file_path": "src/app.ts"}),
}
PEERS = {"cc-safety-net@2.4.5": ["hook", "--claude-code"], "block-no-verify@1.3.0": []}
TYPOS = "typos==1.53.0"
REAL_TERMS = {"whitelist": "allowlist", "master": "main", "sanity check": "quick check", "dummy": "placeholder"}
LETTERS = "eeeeeettttaaaaoooiiinnnssshhrrddllcumwfgypbvk"


@dataclass
class Program:
    argv: list[str]
    home: Path

    @property
    def environment(self) -> dict[str, str]:
        return {"PATH": os.environ["PATH"], "HOME": str(self.home), "LANG": "C.UTF-8"}

    def seconds(self, input_file: Path) -> float:
        files = [
            (os.POSIX_SPAWN_OPEN, 0, str(input_file), os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
        ]
        environment, start = self.environment, time.perf_counter()
        os.waitpid(os.posix_spawn(self.argv[0], self.argv, environment, file_actions=files), 0)
        return time.perf_counter() - start

    def run(self, input_file: Path, *prefix: str) -> subprocess.CompletedProcess[bytes]:
        with input_file.open("rb") as source:
            argv = [*prefix, *self.argv]
            return subprocess.run(argv, stdin=source, env=self.environment, capture_output=True, check=False)

    def megabytes(self, input_file: Path) -> float:
        """Peak resident size. GNU time measures it, because a child of this process would inherit ours."""
        return int(self.run(input_file, "/usr/bin/time", "-f", "%M").stderr.split()[-1]) / 1000


def evict(binary: str) -> None:
    """Makes the kernel read it back from disk, as it does a user's. One that was just written starts faster."""
    with open(binary, "rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def medians(programs: list[Program], input_file: Path, rounds: int) -> list[float]:
    """The programs take turns, so that all see the same load. A first round warms their caches."""
    times = [[program.seconds(input_file) for program in programs] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]


def vocabulary(count: int) -> list[str]:
    rng, words = random.Random(1), set[str]()
    while len(words) < count:
        words.add("".join(rng.choices(LETTERS, k=rng.randint(2, 11))))
    return sorted(words, key=lambda word: (len(word) > 4, random.Random(word).random()))


def terms(words: list[str], count: int) -> dict[str, str]:
    """Single words and pairs, four to a concept, from all but the commonest and shortest words."""
    rng, chosen = random.Random(count), dict[str, str]()
    pool = [word for word in words if len(word) > 4][: 20 * count]
    while len(chosen) < count:
        chosen[" ".join(rng.sample(pool, rng.choice([1, 2])))] = f"Concept {len(chosen) // 4}"
    return chosen


def write_thesaurus(path: Path, chosen: dict[str, str]) -> str:
    data = {term: {"id": number, "nterm": concept} for number, (term, concept) in enumerate(chosen.items())}
    path.write_text(json.dumps({"name": "bench", "data": data}))
    return str(path)


def write_rules(home: Path) -> None:
    """A tenth each of these shapes. The edit meets the paths of all that are about content."""
    shapes = [
        'program = "git"\nsubcommand = "{verb}"\noperand = "protected{n}*"',
        'program = "tool{n}"\nflags = ["--force", "-f"]',
        'program = "{tool}"\nsubcommand = "deploy{n}"\noperand = "re:^prod-{n}-[a-z]+$"',
        'file = "generated{n}/**"',
        "env = {{ STAGE{n} = 'prod*' }}",
        'path = "src/**/*.ts"\nadds = "re:\\\\bbanned{n}\\\\("',
        'effect = "read"\npath = "private{n}/"',
        'tool = "mcp:server{n}/*"',
        'program = "git"\nsubcommand = "commit"\nmessage = "re:TICKET-{n}"',
        'program = "release{n}"\nunless = {{ branch = "main" }}',
    ]
    verbs, tools = ["push", "commit", "add", "tag"], ["cargo", "npm", "make", "tail"]
    rules = [
        f'[[rule]]\nid = "mine.{n}"\nreason = "Rule {n}."\n'
        + shapes[n % 10].format(n=n, verb=verbs[n // 10 % 4], tool=tools[n // 10 % 4])
        for n in range(200)
    ]
    (home / ".config/checkrein/rules").mkdir(parents=True)
    (home / ".config/checkrein/rules/mine.toml").write_text("\n\n".join(rules))


def compare_calls(programs: dict[str, Program], root: Path, rounds: int, with_files: bool = False) -> None:
    project = root / "project"
    subprocess.run(["git", "init", "-q", project], check=True)
    (project / "src").mkdir()
    (project / "src/app.ts").write_text("".join(f"export const value{n} = line({n});\n" for n in range(300)))
    calls = {name: ("Bash", {"command": command}) for name, command in CALLS.items()}
    calls |= FILE_CALLS if with_files else {}
    os.chdir(project)
    cat = Program([str(shutil.which("cat"))], root)
    rows: dict[str, list[str]] = {"cat": [], **{name: [] for name in programs}}
    for tool, arguments in calls.values():
        event = root / "event.json"
        fields = {"session_id": "bench", "cwd": str(project), "hook_event_name": "PreToolUse", "tool_name": tool}
        event.write_text(json.dumps({**fields, "tool_input": arguments}))
        base, *others = medians([cat, *programs.values()], event, rounds)
        rows["cat"].append(f"{base * 1e6:.0f} µs")
        for (name, program), seconds in zip(programs.items(), others, strict=True):
            done = program.run(event)
            denies = done.returncode == 2 or b'"deny"' in done.stdout
            rows[name].append(
                f"{seconds / base:.2f}x{' (denies)' if denies else ''}, {program.megabytes(event):.1f} MB"
            )
    print(f"{'':34}", *(f"{call:28}" for call in calls))
    for name, cells in rows.items():
        print(f"{name:34}", *(f"{cell:28}" for cell in cells))


def hook(root: Path) -> None:
    chosen = terms(vocabulary(150_000), 100_000)
    write_rules(root / "ruled")
    (root / "concepts").mkdir()
    for number, group in enumerate(zip(*[iter(chosen)] * 1000, strict=True)):
        (root / f"concepts/Concept {number}.md").write_text(f"synonyms:: {', '.join(group)}\n")
    graphs = {
        "starter graph bun": "bun",
        "100,000 terms in one JSON file": write_thesaurus(root / "terms.json", chosen),
        "100,000 terms in 100 concept files": str(root / "concepts"),
    }
    programs = {
        "default packs": Program([BINARY, "hook"], root),
        "200 user rules": Program([BINARY, "hook"], root / "ruled"),
    }
    programs |= {name: Program([BINARY, "hook", "--kg", graph], root) for name, graph in graphs.items()}
    compare_calls(programs, root, 500, with_files=True)


def peers(root: Path) -> None:
    if "PEERS" not in os.environ:
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", root, *PEERS], check=True)
        isolated = ["unshare", "-n" if os.geteuid() == 0 else "-rn", sys.executable, __file__, "peers"]
        subprocess.run(isolated, env={**os.environ, "PEERS": str(root / "node_modules/.bin")}, check=True)
        return
    programs = {
        name: Program([f"{os.environ['PEERS']}/{name.split('@')[0]}", *flags], root) for name, flags in PEERS.items()
    }
    compare_calls({"checkrein": Program([BINARY, "hook"], root), **programs}, root, 40)


def write_transcript(path: Path, size: int, project: Path, calls: int) -> None:
    """Turns of `calls` edits and test runs, each with 2 kB of output."""

    def line(role: str, content: object) -> str:
        return json.dumps({"type": role, "cwd": str(project), "message": {"role": role, "content": content}}) + "\n"

    turn = line("user", "Fix the handler")
    for number in range(calls):
        edit = {"name": "Edit", "input": {"file_path": f"{project}/src/a.rs", "old_string": "a", "new_string": "b"}}
        call = edit if number % 2 else {"name": "Bash", "input": {"command": CALLS["plain"]}}
        turn += line("assistant", [{"type": "tool_use", "id": f"t{number}", **call}])
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": "test a_case ... ok\n" * 100}
        turn += line("user", [result])
    with path.open("w") as file:
        file.writelines(itertools.repeat(turn, max(1, size // len(turn))))


def stop(root: Path) -> None:
    project = root / "project"
    subprocess.run(["git", "init", "-q", project], check=True)
    (project / ".checkrein/rules").mkdir(parents=True)
    (project / ".checkrein/rules/a.toml").write_text('[[gate]]\nid = "a"\nchanged = "web/**"\nrun = "npm test"\n')
    shapes = {"10 kB": (10**4, 4), "1 MB": (10**6, 4), "500 MB": (5 * 10**8, 4), "one turn of 1,000 calls": (0, 1000)}
    for name, (size, calls) in shapes.items():
        write_transcript(root / name, size, project, calls)
        fields = {"session_id": "bench", "cwd": str(project), "hook_event_name": "Stop", "stop_hook_active": False}
        said = "I fixed the handler, and all tests pass."
        event = {**fields, "transcript_path": str(root / name), "last_assistant_message": said}
        (root / f"{name}.json").write_text(json.dumps(event))
    ours, cat = Program([BINARY, "hook"], root), Program([str(shutil.which("cat"))], root)
    events = [root / f"{name}.json" for name in shapes]
    rounds = [[cat.seconds(events[0]), *map(ours.seconds, events)] for _ in range(100)]
    base, *others = (statistics.median(column) for column in zip(*rounds, strict=True))
    print(f"{'cat':26}{base * 1e6:.0f} µs")
    for name, event_file, seconds in zip(shapes, events, others, strict=True):
        print(f"{name:26}{seconds / base:.2f}x, {ours.megabytes(event_file):.1f} MB")


def write_prose(path: Path, words: list[str], megabytes: int) -> None:
    """Sentences of made-up words with Zipf's frequencies, some accents and some code spans."""
    rng = random.Random(2)
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    long_first = [*words[:60], *(word for word in words if len(word) > 4)]
    endings = [". "] * 14 + [".\n", ".\n", ".\n\n", ", café. ", " `code`. "]
    sentences, size = [], 0
    while size < 10e6:
        picked = rng.choices(long_first, cum_weights=weights[: len(long_first)], k=rng.randint(5, 25))
        sentences.append(" ".join(picked).capitalize() + rng.choice(endings))
        size += len(sentences[-1])
    path.write_text("".join(sentences) * (megabytes // 10))


def replace(root: Path) -> None:
    words = vocabulary(150_000)
    write_prose(root / "100", words, 100)
    write_prose(root / "200", words, 200)
    print("terms    checkrein   speed beside bare   beside bare, exact case   200 MB over 100 MB   resident")
    for count in (10, 1000, 100_000):
        chosen = terms(words, count)
        (root / "terms.tsv").write_text("".join(f"{term}\t{concept}\n" for term, concept in chosen.items()))
        bare = [str(RELEASE / "examples/bare_replace"), str(root / "terms.tsv")]
        ours = Program([BINARY, "replace", "--kg", write_thesaurus(root / "terms.json", chosen)], root)
        seconds, blind, exact = medians(
            [ours, Program(bare, root), Program([*bare, "--exact-case"], root)], root / "100", 3
        )
        doubled = statistics.median(ours.seconds(root / "200") / ours.seconds(root / "100") for _ in range(5))
        figures = f"{100 / seconds:4.0f} MB/s   {blind / seconds:17.0%}   {exact / seconds:23.0%}   {doubled:17.2f}x"
        print(f"{count:<8} {figures}   {ours.megabytes(root / '200'):5.1f} MB")


def check(root: Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--target", root / "peer", TYPOS], check=True)
    tree = root / "tree"
    subprocess.run(["cargo", "vendor", "-q", "--locked", "--respect-source-config", tree], cwd=CHECKOUT, check=True)
    sizes = [file.stat().st_size for file in tree.rglob("*") if file.is_file()]
    print(f"{len(sizes)} files, {sum(sizes) / 1e6:.0f} MB\nterms     reported   checkrein   typos    ratio")
    typos = Program([str(root / "peer/bin/typos"), "--isolated", "--hidden", "--format", "brief", str(tree)], root)
    # Made-up terms short enough to be real words would flood the report.
    words = [word for word in vocabulary(150_000) if len(word) > 6]
    for count in (10, 1000, 100_000):
        graph = write_thesaurus(root / "terms.json", terms(words, count - len(REAL_TERMS)) | REAL_TERMS)
        ours = Program([BINARY, "replace", "--kg", graph, "--check", str(tree)], root)
        seconds, theirs = medians([ours, typos], Path(os.devnull), 3)
        reported = len(ours.run(Path(os.devnull)).stdout.splitlines())
        print(f"{count:<9} {reported:8}   {seconds:7.2f} s   {theirs:4.2f} s   {seconds / theirs:.2f}x")


def main() -> None:
    modes = {mode.__name__: mode for mode in (hook, peers, stop, replace, check)}
    if len(sys.argv) != 2 or sys.argv[1] not in modes:
        sys.exit(__doc__)
    if "PEERS" not in os.environ:
        subprocess.run(["cargo", "build", "-q", "--release"], cwd=CHECKOUT, check=True)
    if sys.argv[1] == "replace":
        example = ["cargo", "build", "-q", "--release", "-p", "checkrein-engine", "--example", "bare_replace"]
        subprocess.run(example, cwd=CHECKOUT, check=True)
    evict(BINARY)
    with tempfile.TemporaryDirectory(prefix="checkrein-bench-") as root:
        modes[sys.argv[1]](Path(root))


if __name__ == "__main__":
    main()
