#!/usr/bin/env python3
"""The real Claude Code's PowerShell tool and the real PowerShell, after `checkrein install claude`.

CLAUDE_BIN=path/to/claude PWSH_BIN=path/to/pwsh CHECKREIN_BIN=path/to/checkrein real_claude_powershell.py
"""

import json
import os
import unittest
from pathlib import Path

import claude_rig as rig
from client_scenarios import FINISHED, GATE, Project


class RealClaudePowerShell(Project):
    def setUp(self):
        super().setUp()
        rig.scratch(self.root, {"home/.claude/settings.json": {"permissions": {"allow": ["PowerShell"]}}})
        self.assertIn("Registered", self.outside("checkrein", "install", "claude"))
        self.outside("git", "commit", "-qm", "first")

    def results(self, *commands, closing=(FINISHED,)):
        """What the model is told of each command."""
        settings = json.loads((self.root / "home/.claude/settings.json").read_text())
        path = f"{self.env['PATH']}:{Path(os.environ['PWSH_BIN']).parent}"
        env = {"PATH": path, "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1", "POWERSHELL_TELEMETRY_OPTOUT": "1"}
        turns = [*(rig.tool("PowerShell", command=command) for command in commands), *closing]
        run = rig.run(turns, settings, root=self.root, env=env, args=["--permission-mode", "default"])
        self.assertEqual(self.faults(), [])
        return [json.dumps(result) for result in run.tool_results]

    def test_a_loss_is_stopped_a_removed_file_comes_back_and_nothing_is_rewritten(self):
        rig.scratch(self.root, {"project/web/a.txt": "changed\n", "project/notes.txt": "mine\n"})
        told = self.results(
            "Get-ChildItem web -Recurse | Remove-Item -Recurse -Force",
            "git reset --hard",
            "Remove-Item notes.txt",
            "npm install",
        )
        self.assertIn("fs.uncommitted", told[0])
        self.assertIn("git.reset-hard", told[1])
        self.assertEqual((self.project / "web/a.txt").read_text(), "changed\n")
        self.assertEqual(self.programs_run(), ["npm install in project"], told[3])
        self.assertFalse((self.project / "notes.txt").exists(), told[2])
        self.outside("checkrein", "undo", self.logged("pre-tool-use")[2]["save"])
        self.assertEqual((self.project / "notes.txt").read_text(), "mine\n")

    def test_a_gate_holds_the_turn_until_the_tests_have_run(self):
        rig.scratch(self.root, {"project/.checkrein/rules/team.toml": GATE})
        self.outside("checkrein", "trust", "--yes")
        closing = [FINISHED, rig.tool("PowerShell", command="pytest"), FINISHED]
        self.results("Set-Content parser.py 'a = 1'", closing=closing)
        self.assertEqual(self.stops(), ["push", "stop"])
        self.assertEqual(self.programs_run(), ["pytest  in project"])


if __name__ == "__main__":
    rig.isolate()
    unittest.main(verbosity=2)
