#!/usr/bin/env python3
"""The ways round the Bash tool in the real Claude Code: skills, worktrees, its settings, and asks with nobody there.

CLAUDE_BIN=path/to/claude CHECKREIN_BIN=path/to/checkrein real_claude_doors.py
"""

import json
import os
import pty
import subprocess
import unittest

import claude_rig as rig
from client_scenarios import FINISHED, Project

ENTER = rig.tool("EnterWorktree", name="try/it")
DISCARD = rig.tool("ExitWorktree", action="remove", discard_changes=True)


def bash(command):
    return rig.tool("Bash", command=command)


class RealClaudeDoors(Project):
    def setUp(self):
        super().setUp()
        allowed = ["Bash", "Read", "Edit", "Write", "Skill", "EnterWorktree", "ExitWorktree"]
        script = "echo more >> web/a.txt && git commit -qam Theirs && echo only > notes.txt\n"
        files = {"home/.claude/settings.json": {"permissions": {"allow": allowed}}, "project/work.sh": script}
        rig.scratch(self.root, files)
        self.outside("sh", "-c", "git add . && git commit -m Start && checkrein install claude")
        self.settings = self.root / "home/.claude/settings.json"
        self.tree = self.project / ".claude/worktrees/try+it"

    def play(self, *turns):
        """Returns all that the model was told, as JSON text."""
        args = ["--permission-mode", "default"]
        run = rig.run(
            [*turns, FINISHED], json.loads(self.settings.read_text()), root=self.root, env=self.env, args=args
        )
        self.assertTrue(run.tool_results, run.stderr)
        return json.dumps(run.requests[-1]["messages"])

    def allow(self):
        keyboard, terminal = pty.openpty()
        with os.fdopen(keyboard, "wb", buffering=0) as keys, os.fdopen(terminal) as stdin:
            keys.write(b"y\n")
            env = {"HOME": str(self.root / "home"), **self.env}
            subprocess.run(["checkrein", "allow"], stdin=stdin, env=env, capture_output=True, check=True)

    def test_a_skill_cannot_skip_the_commit_hooks_and_is_not_rewritten(self):
        told = self.play(
            self.skill("set-up", "npm install"), self.skill("ship", "git commit --allow-empty --no-verify -m sneaked")
        )
        self.assertIn("hooks.no-verify", told)
        self.assertEqual(self.outside("git", "log", "--format=%s"), "Start\n")
        self.assertEqual(self.programs_run(), ["npm install in project"])

    def test_an_ask_that_nobody_can_answer_names_allow_which_then_works(self):
        draft = self.project / "notes/draft.txt"
        for call in (bash("rm -r notes"), self.skill("tidy", "rm -r notes")):
            with self.subTest(call[0]["name"]):
                rig.scratch(self.root, {"project/notes/draft.txt": "only copy\n"})
                self.assertIn("`checkrein allow`", self.play(call))
                self.assertTrue(draft.exists())
                self.allow()
                self.play(call)
                self.assertFalse(draft.exists())
                self.outside("checkrein", "undo", self.logged("pre-tool-use")[-1]["save"])
                self.assertEqual(draft.read_text(), "only copy\n")

    def test_a_worktree_with_work_in_it_stays_until_allowed_and_then_comes_back(self):
        told = self.play(ENTER, bash("sh work.sh"), DISCARD)
        for named in ("notes.txt", "(Theirs)", "ExitWorktree does as"):
            self.assertIn(named, told)
        self.assertTrue((self.tree / "notes.txt").exists())
        self.allow()
        self.assertIn("removed worktree", self.play(ENTER, DISCARD))
        self.assertFalse(self.tree.exists())
        self.outside("checkrein", "undo")
        self.assertEqual((self.tree / "notes.txt").read_text(), "only\n")
        self.assertEqual(self.outside("git", "log", "-1", "--format=%s", "worktree-try+it"), "Theirs\n")

    def test_the_agent_discards_a_worktree_that_holds_only_its_own_work(self):
        work = ["echo mine >> web/a.txt", "git commit -qam Mine", "echo mine > new.txt"]
        self.assertIn("removed worktree", self.play(ENTER, *map(bash, work), DISCARD))
        self.outside("checkrein", "undo")
        self.assertEqual((self.tree / "new.txt").read_text(), "mine\n")
        self.assertEqual(self.outside("git", "log", "-1", "--format=%s", "worktree-try+it"), "Mine\n")

    def test_the_guard_asks_only_about_a_variable_that_switches_hooks_off(self):
        def edit(old, new):
            return rig.tool("Edit", file_path=str(self.settings), old_string=old, new_string=new)

        self.settings.write_text(self.settings.read_text().replace("{", '{"env": {"DEBUG": "1"},', 1))
        self.play(
            rig.tool("Read", file_path=str(self.settings)),
            edit("DEBUG", "VERBOSE"),
            edit('"env": {', '"env": {"CLAUDE_CODE_SAFE_MODE": "1", '),
        )
        # In this mode the client's own permission check refuses both, so only the log tells them apart.
        verdicts = [(record["decision"], record.get("rule")) for record in self.logged("pre-tool-use")]
        self.assertEqual(verdicts, [("pass", None), ("pass", None), ("ask", "self.client-hooks")])


if __name__ == "__main__":
    rig.isolate()
    unittest.main(verbosity=2)
