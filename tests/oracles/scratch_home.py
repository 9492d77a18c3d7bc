"""A scratch HOME in which the hook is asked as Claude Code would ask it, and commands really run, with no network."""

import contextlib
import json
import os
import pty
import subprocess
import tempfile
from pathlib import Path

GITCONFIG = """[user]
name = Dev
email = dev@example.com
[init]
defaultBranch = main
[protocol "file"]
allow = always
[gc]
auto = 0
[maintenance]
auto = false
"""
NO_NETWORK = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]
SECONDS = 120


@contextlib.contextmanager
def scratch(binary, kind=None):
    # Not under the temp folder, which the guard exempts.
    with tempfile.TemporaryDirectory(prefix="checkrein-oracle-", dir=Path.home()) as folder:
        yield (kind or Home)(Path(folder).resolve() / "users/dev", binary)


def require_isolation():
    """Without this, a machine that refuses namespaces would run nothing, and so lose nothing."""
    subprocess.run([*NO_NETWORK, "true"], check=True)


class Home:
    def __init__(self, path, binary):
        self.path, self.binary, self.project, self.calls = path, binary, path / "code/repo", 0
        self.project.mkdir(parents=True)
        (path / ".gitconfig").write_text(GITCONFIG)
        self.env = {
            "PATH": os.environ.get("CHECKREIN_TEST_PATH", "/usr/local/bin") + ":/usr/bin:/bin",
            "GIT_DEFAULT_REF_FORMAT": os.environ.get("GIT_DEFAULT_REF_FORMAT", "files"),
            "HOME": str(path),
            "LANG": "C.UTF-8",
            "GIT_EDITOR": "true",
            "GIT_CEILING_DIRECTORIES": str(path),
        }

    def run(self, argv, cwd, data="", **options):
        options = {"capture_output": True, "text": True, "errors": "replace", "timeout": SECONDS, **options}
        return subprocess.run(argv, cwd=cwd, env=self.env, input=data, check=False, **options)

    def bash(self, script, cwd):
        return self.run([*NO_NETWORK, "bash", "-c", script], cwd)

    def checkrein(self, *arguments, data=""):
        """Also waits for what it leaves running in the background, which inherits the pipe."""
        reader, writer = os.pipe()
        with open(reader, "rb") as pipe:
            with open(writer, "wb"):
                done = self.run([self.binary, *arguments], self.path, data, pass_fds=[writer])
            pipe.read()
        return done

    def records(self, *arguments):
        done = self.checkrein(*arguments, "--json")
        if done.returncode:
            raise RuntimeError(f"checkrein {arguments} failed: {done.stderr}")
        return [json.loads(line) for line in done.stdout.split("\n") if line]

    def send(self, name, cwd, **fields):
        event = {
            "session_id": "s",
            "transcript_path": str(self.path / ".local/s.jsonl"),
            "cwd": str(cwd),
            "permission_mode": "default",
            "hook_event_name": name,
            **fields,
        }
        return json.loads(self.checkrein("hook", data=json.dumps(event)).stdout)

    def prompt(self, cwd):
        self.send("UserPromptSubmit", cwd, prompt="Carry on with the parser.")

    def ask(self, cwd, tool, **arguments):
        """The hook's decision on a call: `deny`, `ask` or `pass`."""
        self.calls += 1
        reply = self.send("PreToolUse", cwd, tool_name=tool, tool_use_id=f"t{self.calls}", tool_input=arguments)
        return reply.get("hookSpecificOutput", {}).get("permissionDecision", "pass")

    def allow(self):
        """Answers yes to `checkrein allow` at a terminal, and tells whether that gave a grant."""
        keyboard, terminal = pty.openpty()
        with open(keyboard, "wb", buffering=0) as keys, open(terminal, "rb"):
            keys.write(b"y\n")
            return self.run([self.binary, "allow"], self.path, None, stdin=terminal).returncode == 0

    def saves(self):
        """The ids of all saves and checkpoints, newest first."""
        return [save["id"] for save in self.records("undo", "--list", "--all")]

    def faults(self):
        log = self.records("log", "-n", "1000")
        if self.calls and not log:
            return ["nothing was logged"]
        return [json.dumps(record) for record in log if record["decision"] == "fault" or record.get("problems")]
