#!/usr/bin/env python3
"""Drive the real Droid against a scripted model, after `checkrein install`.

DROID_BIN=path/to/droid CHECKREIN_BIN=path/to/checkrein real_droid.py
"""

import json
import unittest

import claude_rig as rig
import droid_rig
from client_scenarios import FINISHED, OtherTools, Project, Scenarios, Twice


class RealDroid(OtherTools, Twice, Scenarios, Project):
    name, client = "droid", droid_rig
    reports_prompt = False
    # Droid itself turns `$&` into `$ARGUMENTS`.
    dollars = "$1"
    delegation = rig.tool("Task", subagent_type="worker", description="Help", prompt="Fix it.")

    def write(self, path, line):
        return rig.tool("Create", file_path=str(path), content=line)

    def edit(self, path, old, new):
        return rig.tool("Edit", file_path=str(path), old_str=old, new_str=new)

    def read(self, path):
        return rig.tool("Read", file_path=str(path))

    def add_servers(self, servers):
        rig.scratch(self.root, {"home/.factory/mcp.json": servers})

    def query(self, sql):
        return [rig.tool("ToolSearch", query="select:my-db___query"), rig.tool("my-db___query", sql=sql)]

    def test_the_users_hooks_in_the_settings_keep_running_beside_ours(self):
        self.outside("checkrein", "uninstall", "droid")
        rig.scratch(self.root, {"home/.factory/settings.json": {"hooks": rig.hook("Stop", "pytest theirs")}})
        self.outside("checkrein", "install", "droid")
        self.assertIn("hooks.no-verify", self.play("git commit --no-verify", FINISHED))
        self.assertEqual(self.programs_run(), ["pytest theirs in project"])
        with self.subTest("an empty reply does not reach the model"):
            self.assertNotRegex(json.dumps(self.model.told()), r'"text": "\{')


if __name__ == "__main__":
    rig.isolate()
    unittest.main(verbosity=2)
