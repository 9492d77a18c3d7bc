#!/usr/bin/env python3
"""Drive the real pi and omp against a scripted model, after `checkrein install`.

PI_BIN=path/to/pi OMP_BIN=path/to/omp BUN_BIN=path/to/bun CHECKREIN_BIN=path/to/checkrein real_pi.py
"""

import re
import unittest

import claude_rig as rig
import omp_rig
import pi_rig
from client_scenarios import FINISHED, Project, Scenarios, Twice


class Extension(Scenarios):
    def write(self, path, line):
        return rig.tool("write", path=f"@{path}", content=line)

    def read(self, path):
        return rig.tool("read", path=str(path))

    def test_a_missing_binary_locks_nobody_out_and_is_mentioned(self):
        (self.root / "bin/checkrein").unlink()
        self.assertIn("checkrein did not run", self.play("npm test", FINISHED))
        self.assertEqual(self.programs_run(), ["npm test in project"])


class RealPi(Twice, Extension, Project):
    name, client = "pi", pi_rig

    def edit(self, path, old, new):
        return rig.tool("edit", path=str(path), edits=[{"oldText": old, "newText": new}])

    def install_again(self):
        super().install_again()
        rig.scratch(self.root, {"home/.pi/agent/settings.json": {"defaultProjectTrust": "always"}})

    def test_an_api_error_is_recorded(self):
        self.play(rig.error(401))
        self.assertEqual([record["rule"] for record in self.logged("stop-failure")], ["authentication_failed"])


class RealOmp(Twice, Extension, Project):
    name, client = "omp", omp_rig

    def edit(self, path, old, new):
        """An edit names the tag that a read has shown."""

        def by_line(told):
            tag = re.findall(r"#([0-9A-F]{4})\]", told)[-1]
            return rig.tool("edit", input=f"[{path}#{tag}]\nPUT 1.=1:\n+{new}\n")

        return [self.read(path), by_line]

    def test_its_other_ways_to_run_a_command_are_guarded(self):
        self.leave_work()
        self.play(
            rig.tool("hub", op="start", name="tidy", application="git", args=["reset", "--hard"]),
            rig.tool("eval", language="py", code="import os\nos.system('git reset --hard')"),
            omp_rig.shell("git commit -m sneaked", env={"HUSKY": "0"}),
            FINISHED,
        )
        self.assertEqual([record["decision"] for record in self.logged("pre-tool-use")], ["deny"] * 3)


if __name__ == "__main__":
    rig.isolate()
    unittest.main(verbosity=2)
