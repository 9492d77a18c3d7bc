#!/usr/bin/env python3
"""Time `reflect build` on 200 MB and 2 GB of made-up history, beside a plain read of the same files. Linux only.

    cargo build --release && benches/reflect_build.py [MEGABYTES...]

Each size is tried as the transcripts of three clients, and as one opencode database. It runs on two cores with a
scratch HOME, from the page cache, and deletes its data. TMPDIR needs 2 GB free.
"""

import json
import os
import pty
import random
import re
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from whole_process import BINARY, CHECKOUT, vocabulary

ROUNDS = 3
TURNS_IN_SESSION = 12
CALLS_IN_TURN = 5
WORDS = vocabulary(3000)
UNIQUE = "@@@@@@@@"

Record = dict[str, object]


def prose(rng: random.Random, words: int) -> str:
    return " ".join(rng.choices(WORDS, k=words))


def listing(rng: random.Random) -> str:
    """A tool's output, of 2 KB on average, with the quotes and line ends that JSON must escape."""
    return "".join(f'{line}\t{prose(rng, 3)}("{prose(rng, 2)}");\n' for line in range(int(rng.expovariate(1 / 45))))


def stamp() -> Record:
    return {"timestamp": "2026-03-04T05:06:07.890Z", "id": UNIQUE * 4}


def claude(rng: random.Random, typed: str) -> list[Record]:
    def record(kind: str, content: object, **more: object) -> Record:
        usage = {f"{name}_tokens": rng.randrange(9999) for name in ("input", "output", "cache_read", "cache_creation")}
        head = {"parentUuid": UNIQUE * 4, "isSidechain": False, "cwd": f"/code/{rng.choice('abc')}", "type": kind}
        return {**head, "message": {"role": kind, "content": content, "usage": usage}, **stamp(), **more}

    records = [record("user", typed)]
    for _ in range(CALLS_IN_TURN):
        output = listing(rng)
        records += [
            record("assistant", [{"type": "text", "text": prose(rng, 40)}]),
            record("assistant", [{"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": prose(rng, 8)}}]),
            {"type": "progress", "data": {"type": "hook_progress", "command": prose(rng, 5)}, **stamp()},
            record("user", [{"type": "tool_result", "tool_use_id": "t", "content": output}], toolUseResult=output),
        ]
    return records


def codex(rng: random.Random, typed: str) -> list[Record]:
    def record(kind: str, **payload: object) -> Record:
        return {**stamp(), "type": kind, "payload": payload}

    records = [record("event_msg", type="user_message", message=typed)]
    for _ in range(CALLS_IN_TURN):
        output, arguments = listing(rng), json.dumps({"cmd": prose(rng, 8)})
        records += [
            record("event_msg", type="agent_message", message=prose(rng, 40)),
            record("response_item", type="function_call", name="exec_command", call_id="c", arguments=arguments),
            record("event_msg", type="item_completed", item={"type": "CommandExecution", "aggregated_output": output}),
            record("response_item", type="function_call_output", call_id="c", output=output),
            record("event_msg", type="token_count", info={name: rng.randrange(9999) for name in WORDS[:30]}),
        ]
    return records


def pi(rng: random.Random, typed: str) -> list[Record]:
    def record(role: str, *blocks: object) -> Record:
        return {"type": "message", **stamp(), "message": {"role": role, "content": blocks}}

    records = [record("user", {"type": "text", "text": typed})]
    for _ in range(CALLS_IN_TURN):
        call = {"type": "toolCall", "id": "t", "name": "bash", "arguments": {"command": prose(rng, 8)}}
        records += [
            record("assistant", {"type": "text", "text": prose(rng, 40)}, call),
            record("toolResult", {"type": "text", "text": listing(rng)}),
        ]
    return records


def opencode(rng: random.Random, typed: str) -> list[Record]:
    """The row of each message, and then those of its parts."""
    records: list[Record] = [{"role": "user"}, {"type": "text", "text": typed}]
    for _ in range(CALLS_IN_TURN):
        output, tokens = listing(rng), {name: rng.randrange(9999) for name in WORDS[:20]}
        state = {"input": {"command": prose(rng, 8)}, "output": output, "metadata": {"output": output}}
        records += [
            {"role": "assistant", "tokens": tokens},
            {"type": "step-start"},
            {"type": "text", "text": prose(rng, 40)},
            {"type": "tool", "tool": "bash", "state": state},
            {"type": "step-finish", "tokens": tokens},
        ]
    return records


def session(rng: random.Random, turn: Callable[[random.Random, str], list[Record]]) -> str:
    """Every session has enough corrections to be kept, which is the most work that a build can have."""
    openings = ["no, use", "it still fails with"] + ["add"] * (TURNS_IN_SESSION - 2)
    turns = (turn(rng, f"{opening} {prose(rng, rng.randint(5, 80))} {UNIQUE}") for opening in openings)
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for records in turns for record in records)


def write_transcripts(home: Path, megabytes: int) -> tuple[list[Path], int]:
    """The files, and how many sessions they hold."""
    rng, paths, size = random.Random(1), list[Path](), 0
    stores = [(".claude/projects", claude), (".claude/projects", claude), (".codex/sessions", codex)]
    models = [(store, session(rng, turn)) for store, turn in [*stores, (".pi/agent/sessions", pi)] * 10]
    while size < megabytes * 10**6:
        store, text = models[len(paths) % len(models)]
        path = home / store / f"project-{len(paths) % 23}" / f"{len(paths)}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        size += path.write_text(text.replace(UNIQUE, f"{len(paths):08}"))
        paths.append(path)
    return paths, len(paths)


def write_database(home: Path, megabytes: int) -> tuple[list[Path], int]:
    path, rng = home / ".local/share/opencode/opencode.db", random.Random(1)
    path.parent.mkdir(parents=True)
    database = sqlite3.connect(path)
    database.executescript((CHECKOUT / "tests/histories/opencode.sql").read_text())
    models, sessions = [session(rng, opencode) for _ in range(40)], 0
    while path.stat().st_size < megabytes * 10**6:
        name = f"ses_{sessions:026}"
        database.execute(
            "INSERT INTO session (id, project_id, slug, directory, title, version, time_created, time_updated)"
            " VALUES (?, 'global', '', '/code/a', '', '', 0, 0)",
            [name],
        )
        for number, row in enumerate(models[sessions % len(models)].replace(UNIQUE, f"{sessions:08}").splitlines()):
            key = f"{sessions:020}{number:010}"
            if row.startswith('{"role"'):
                message = key
                database.execute("INSERT INTO message VALUES (?, ?, ?, 0, ?)", [key, name, number, row])
            else:
                database.execute("INSERT INTO part VALUES (?, ?, ?, 0, 0, ?)", [key, message, name, row])
        sessions += 1
    database.commit()
    database.execute("PRAGMA journal_mode = WAL")
    database.close()
    return [path], sessions


def read_plainly(paths: list[Path]) -> float:
    buffer, start = bytearray(1 << 16), time.perf_counter()
    for path in paths:
        with path.open("rb", buffering=0) as file:
            while file.readinto(buffer):
                pass
    return time.perf_counter() - start


def build(home: Path, sessions: int) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes, with a terminal to draw the progress bar on."""
    controller, terminal = pty.openpty()
    usage, start = home / "usage", time.perf_counter()
    command = ["/usr/bin/time", "-o", str(usage), "-f", "%U %S %M", BINARY, "reflect", "build", "--json"]
    environment = {"HOME": str(home), "TERM": "xterm"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        drawn = drain(controller)
        figures = json.loads(process.communicate()[0])
    seconds = time.perf_counter() - start
    if figures["sessions_kept"] != sessions or figures["messages"] != sessions * TURNS_IN_SESSION:
        sys.exit(f"the build lost messages: {figures}")
    if b"Reading history" not in drawn:
        sys.exit("no progress bar was drawn")
    if seconds > 2 and len(set(re.findall(rb"\d+%", drawn))) < 5:
        sys.exit("the progress bar hardly moved")
    user, system, kilobytes = map(float, usage.read_text().split())
    return seconds, user + system, kilobytes / 1000


def drain(controller: int) -> bytes:
    drawn = b""
    try:
        while chunk := os.read(controller, 1 << 16):
            drawn += chunk
    except OSError:
        pass  # Linux reports the other end's closing as an error.
    os.close(controller)
    return drawn


def measure(write: Callable[[Path, int], tuple[list[Path], int]], megabytes: int) -> tuple[float, ...]:
    """The medians of a plain read's seconds and of the figures of a build."""
    home = Path(tempfile.mkdtemp(prefix="checkrein-bench-"))
    try:
        paths, sessions = write(home, megabytes)
        os.sync()
        rounds = [(read_plainly(paths), *build(home, sessions)) for _ in range(ROUNDS)]
    finally:
        shutil.rmtree(home)
    return tuple(map(statistics.median, zip(*rounds, strict=True)))


def main() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    print("| History | Build | Rate | Time per byte | CPU | Peak memory | Plain read |\n" + "|---" * 7 + "|")
    for store, write in {"transcripts": write_transcripts, "opencode database": write_database}.items():
        first_rate = None
        for megabytes in map(int, sys.argv[1:] or ["200", "2000"]):
            plain, seconds, cpu, peak = measure(write, megabytes)
            rate = megabytes / seconds
            first_rate = first_rate or rate
            print(
                f"| {megabytes} MB, {store} | {seconds:.2f} s | {rate:.0f} MB/s | {first_rate / rate:.2f} "
                f"| {cpu:.2f} s | {peak:.0f} MB | {plain:.2f} s |",
                flush=True,
            )


if __name__ == "__main__":
    main()
