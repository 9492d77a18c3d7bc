#!/usr/bin/env python3
"""Drive the real Gemini CLI against a scripted model, after `checkrein install gemini`.

GEMINI_BIN=path/to/gemini CHECKREIN_BIN=path/to/checkrein real_gemini.py
"""

import json
import unittest

import claude_rig as rig
import gemini_rig
from client_scenarios import DRIFT, FINISHED, Project, Scenarios


class RealGemini(Scenarios, Project):
    name, client = "gemini", gemini_rig

    def setUp(self):
        super().setUp()
        settings = "// Comments are allowed here.\n" + json.dumps(gemini_rig.SETTINGS, indent=2)
        rig.scratch(self.root, {"home/.gemini/settings.json": settings})
        self.outside("checkrein", "install", "gemini")

    def write(self, path, line):
        return rig.tool("write_file", file_path=str(path.relative_to(self.project)), content=line)

    def edit(self, path, old, new):
        return rig.tool("replace", file_path=str(path), old_string=old, new_string=new, instruction="Change it.")

    def test_a_missing_binary_denies_calls_but_lets_the_prompt_through_and_the_turn_end(self):
        self.assertIn("BeforeAgent", (self.root / "home/.gemini/settings.json").read_text())
        (self.root / "bin/checkrein").unlink()
        self.assertIn("No such file", self.play("npm test", FINISHED))
        self.assertEqual((self.programs_run(), len(self.model.requests)), ([], 2))

    def test_a_projects_hook_guards_and_does_not_lock_out_a_teammate_without_the_binary(self):
        self.outside("checkrein", "uninstall", "gemini")
        self.outside("checkrein", "install", "gemini", "--project")
        self.assertIn("hooks.no-verify", self.play("git commit --no-verify", FINISHED))
        (self.root / "bin/checkrein").unlink()
        self.play("npm test", FINISHED)
        self.assertEqual((self.programs_run(), len(self.model.requests)), (["npm test in project"], 2))

    def test_no_push_follows_an_api_error(self):
        self.play(DRIFT + gemini_rig.shell("true"), rig.error(400))
        self.assertNotIn("push", self.stops())
        self.assertEqual(len(self.model.requests), 2)


if __name__ == "__main__":
    rig.isolate()
    unittest.main(verbosity=2)
