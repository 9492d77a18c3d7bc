#!/usr/bin/env python3
"""Saves, checkpoints and `undo` with the real Claude Code and a scripted model, after `checkrein install claude`.

CLAUDE_BIN=path/to/claude CHECKREIN_BIN=path/to/checkrein real_claude_undo.py
"""

import json
import unittest

import claude_rig as rig
from client_scenarios import FINISHED, ClaudeUndoing, Project


class RealClaudeUndo(ClaudeUndoing, Project):
    def setUp(self):
        super().setUp()
        rig.scratch(self.root, {"home/.claude/settings.json": {"permissions": {"allow": ["Bash", "Write"]}}})
        self.assertIn("Registered", self.outside("checkrein", "install", "claude"))

    def session(self, *turns, args=(), **options):
        settings = json.loads((self.root / "home/.claude/settings.json").read_text())
        args = ["--permission-mode", "default", *args]
        return rig.run(turns, settings, root=self.root, env=self.env, args=args, **options)

    def test_the_agent_undoes_a_scripts_harm_in_the_next_turn(self):
        self.leave_work()
        self.told_after(self.WIPE, FINISHED)
        self.assertEqual(self.work(), (("web/a.txt", "a\n"),))
        self.told_after("checkrein undo", FINISHED, prompt="My work is gone!", args=["--continue"])
        self.assertEqual(self.work(), self.WORK)
        self.assertIn("notes.txt", json.dumps([event for event in self.last.events if event["type"] == "user"]))

    def test_the_agent_discards_its_own_edit_and_is_told_in_one_line(self):
        self.commit()
        file = self.project / "web/a.txt"
        told = self.told_after(
            rig.tool("Read", file_path=str(file)), self.write(file, "mine\n"), "git reset --hard", FINISHED
        )
        self.assertEqual(file.read_text(), "a\n")
        save = self.saves()[0]["id"]
        (line,) = [line for line in told.split("\\n") if save in line]
        self.assertIn(f"checkrein undo {save}", line)
        self.outside("checkrein", "undo", save)
        self.assertEqual(file.read_text(), "mine\n")

    def test_after_the_next_message_that_edit_is_no_longer_its_own(self):
        self.commit()
        self.told_after("echo mine > web/a.txt", FINISHED)
        self.told_after("git reset --hard", FINISHED, args=["--continue"])
        self.assertEqual(self.logged("pre-tool-use")[-1]["decision"], "deny")
        self.assertEqual((self.project / "web/a.txt").read_text(), "mine\n")

    def test_the_agent_cannot_purge_the_store(self):
        self.leave_work()
        self.told_after("checkrein undo --purge", FINISHED)
        (record,) = self.logged("pre-tool-use")
        self.assertEqual(record["decision"], "deny")
        self.assertIn(record["rule"], json.dumps(self.last.tool_results[0]))
        self.assertEqual(len(self.saves()), 1)


if __name__ == "__main__":
    rig.isolate()
    unittest.main(verbosity=2)
