#!/usr/bin/env python3
"""Drive the real Qwen Code against a scripted model, after `checkrein install`.

QWEN_BIN=path/to/qwen CHECKREIN_BIN=path/to/checkrein real_qwen.py
"""

import unittest

import claude_rig as rig
import qwen_rig
from client_scenarios import FINISHED, GATE, OtherTools, Project, Scenarios, Twice


class RealQwen(OtherTools, Twice, Scenarios, Project):
    name, client = "qwen", qwen_rig
    rewrites = False
    delegation = rig.tool("agent", description="Help", prompt="Fix it.", run_in_background=False)

    def setUp(self):
        super().setUp()
        self.add_servers({})

    def folder(self, name):
        return self.project / name

    def write(self, path, line):
        return rig.tool("write_file", file_path=str(path), content=line)

    def edit(self, path, old, new):
        """It edits only what it has read."""
        return [self.read(path), rig.tool("edit", file_path=str(path), old_string=old, new_string=new)]

    def read(self, path):
        return rig.tool("read_file", file_path=str(path))

    def add_servers(self, servers):
        rig.scratch(self.root, {"home/.qwen/settings.json": qwen_rig.SETTINGS | servers})
        self.outside("checkrein", "install", "qwen")

    def query(self, sql):
        return rig.tool("tool_call", name="mcp__my-db__query", arguments={"sql": sql})

    def test_a_gate_holds_a_sub_agent(self):
        rig.scratch(self.root, {"home/.config/checkrein/rules/team.toml": GATE + "subagents = true\n"})
        self.play(
            self.delegation, self.write(self.project / "parser.py", "pass"), FINISHED, "pytest", FINISHED, FINISHED
        )
        self.assertEqual((self.stops()[:2], self.programs_run()), (["push", "stop"], ["pytest  in project"]))


if __name__ == "__main__":
    rig.isolate()
    unittest.main(verbosity=2)
