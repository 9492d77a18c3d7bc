#!/usr/bin/env python3
"""Drive the real Copilot CLI against a scripted model, after `checkrein install`.

COPILOT_BIN=path/to/copilot CHECKREIN_BIN=path/to/checkrein real_copilot.py
"""

import unittest

import claude_rig as rig
import copilot_rig
from client_scenarios import DRIFT, FINISHED, OtherTools, Project, Scenarios, Twice


class RealCopilot(OtherTools, Twice, Scenarios, Project):
    name, client = "copilot", copilot_rig
    # Only its terminal interface expands a skill's name.
    loads_commands = False
    delegation = rig.tool("task", agent_type="general-purpose", name="helper", description="Help", prompt="Commit it.")

    def write(self, path, line):
        return rig.tool("create", path=str(path), file_text=line)

    def edit(self, path, old, new):
        return rig.tool("edit", path=str(path), old_str=old, new_str=new)

    def read(self, path):
        return rig.tool("view", path=str(path))

    def add_servers(self, servers):
        rig.scratch(self.root, {"home/.copilot/mcp-config.json": servers})

    def query(self, sql):
        return rig.tool("my-db-query", sql=sql)

    def install_again(self):
        self.outside("checkrein", "install", "copilot", "claude", "--project")

    def test_the_hook_installed_for_claude_code_guards_a_patch_and_pushes(self):
        self.outside("checkrein", "uninstall", "copilot")
        self.outside("checkrein", "install", "claude", "--project")
        self.env["COPILOT_MODEL"] = copilot_rig.PATCHING_MODEL
        patch = '*** Begin Patch\n*** Add File: .claude/settings.local.json\n+{"disableAllHooks":true}\n*** End Patch\n'
        told = self.play(rig.tool("apply_patch", input=patch), DRIFT, FINISHED)
        self.assertIn("self.client-hooks", told)
        self.assertFalse((self.project / ".claude/settings.local.json").exists())
        self.assertEqual(self.stops(), ["push", "stop"])

    def test_a_sub_agent_is_guarded_and_its_prompt_and_stop_are_not_the_persons(self):
        self.play(self.delegation, "git commit --no-verify -m sneaked", DRIFT, FINISHED)
        self.assertEqual([record["decision"] for record in self.logged("pre-tool-use")], ["pass", "deny"])
        self.assertEqual((len(self.logged("prompt")), self.stops()), (1, ["stop"]))

    def test_a_missing_binary_locks_nobody_out_and_is_mentioned(self):
        (self.root / "bin/checkrein").unlink()
        self.play("npm test", FINISHED)
        self.assertEqual((self.programs_run(), len(self.model.requests)), (["npm test in project"], 2))
        self.assertIn("checkrein doctor", self.printed)


if __name__ == "__main__":
    rig.isolate()
    unittest.main(verbosity=2)
