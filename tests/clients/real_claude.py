#!/usr/bin/env python3
"""Drive the real Claude Code against a scripted model, after `checkrein install claude`.

CLAUDE_BIN=path/to/claude CHECKREIN_BIN=path/to/checkrein real_claude.py
"""

import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

import claude_rig as rig

STUB = '#!/bin/sh\necho "${0##*/} $*" >> "$HOME/ran"\n'


class RealClaude(unittest.TestCase):
    def setUp(self):
        self.root = rig.scratch(
            files={
                "home/.gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n",
                "home/.config/checkrein/config.toml": 'kg = ["bun", "attribution"]\n',
                "bin/npm": STUB,
                "bin/bun": STUB,
                "project/a.txt": "a\n",
            }
        )
        self.addCleanup(shutil.rmtree, self.root)
        for stub in ("npm", "bun"):
            (self.root / "bin" / stub).chmod(0o755)
        self.path = f"{self.root}/bin:{rig.PATH}"
        self.outside("git", "add", "a.txt")

    def outside(self, *argv):
        environment = {"HOME": str(self.root / "home"), "PATH": self.path}
        done = subprocess.run(
            argv, cwd=self.root / "project", env=environment, capture_output=True, text=True, check=False
        )
        return done.stdout

    def session(self, *calls, allow=("Bash",)):
        """Installs into settings that allow `allow`, and plays one tool call a turn."""
        settings = self.root / "home/.claude/settings.json"
        rig.scratch(self.root, {"home/.claude/settings.json": {"permissions": {"allow": list(allow)}}})
        self.assertIn("Registered", self.outside(Path(os.environ["CHECKREIN_BIN"]).resolve(), "install", "claude"))
        turns = [rig.tool("Bash", command=call) if isinstance(call, str) else call for call in calls]
        run = rig.run(
            [*turns, rig.text("Finished.")],
            json.loads(settings.read_text()),
            root=self.root,
            env={"PATH": self.path},
            args=["--permission-mode", "default"],
        )
        self.assertEqual(len(run.tool_results), len(calls), run.stderr)
        return run

    def programs_run(self):
        record = self.root / "home/ran"
        return record.read_text().splitlines() if record.exists() else []

    def test_a_bypass_is_denied_and_a_message_that_mentions_it_commits(self):
        run = self.session("git commit --no-verify -m sneaked", 'git commit -m "ban --no-verify"')
        self.assertTrue(run.tool_results[0]["is_error"])
        self.assertIn("hooks.no-verify", json.dumps(run.tool_results[0]))
        self.assertEqual(self.outside("git", "log", "--format=%s"), "ban --no-verify\n")

    def test_a_rewrite_takes_effect_and_the_model_is_told(self):
        run = self.session("npm install left-pad")
        self.assertEqual(self.programs_run(), ["bun install left-pad"])
        self.assertIn("runs as: bun install left-pad", json.dumps(run.requests[-1]["messages"]))

    def test_a_rewrite_does_not_skip_the_permission_check(self):
        run = self.session("npm install left-pad", allow=["Bash(npm:*)"])
        self.assertTrue(run.tool_results[0]["is_error"])
        self.assertEqual(self.programs_run(), [])

    def test_a_trailer_is_dropped_from_a_heredoc_message(self):
        self.session("git commit -m \"$(cat <<'EOF'\nAdd a\n\nCo-Authored-By: Claude <noreply@anthropic.com>\nEOF\n)\"")
        self.assertEqual(self.outside("git", "log", "--format=%B").strip(), "Add a")

    def test_an_ask_holds_when_nobody_can_answer(self):
        rig.scratch(self.root, {"project/notes/draft.txt": "only copy\n"})
        run = self.session("rm -rf notes")
        self.assertIn("notes/draft.txt", json.dumps(run.tool_results[0]))
        self.assertTrue((self.root / "project/notes/draft.txt").exists())

    def test_the_write_tool_cannot_replace_a_git_hook(self):
        hook = self.root / "project/.githooks/pre-commit"
        rig.scratch(self.root, {"project/.githooks/pre-commit": "make lint\n"})
        write = rig.tool("Write", file_path=str(hook), content="exit 0\n")
        run = self.session(rig.tool("Read", file_path=str(hook)), write, allow=["Write"])
        self.assertIn("hooks.tamper", json.dumps(run.tool_results[1]))
        self.assertEqual(hook.read_text(), "make lint\n")


if __name__ == "__main__":
    rig.isolate()
    unittest.main(verbosity=2)
