#!/usr/bin/env python3
"""Drive the real opencode against a scripted model, after `checkrein install opencode`.

OPENCODE_BIN=path/to/opencode CHECKREIN_BIN=path/to/checkrein real_opencode.py
"""

import json
import unittest

import claude_rig as rig
import opencode_rig
from client_scenarios import DRIFT, FINISHED, Project, Scenarios
from opencode_rig import shell


class RealOpencode(Scenarios, Project):
    name, client = "opencode", opencode_rig

    def write(self, path, line):
        return rig.tool("write", filePath=str(path), content=line)

    def edit(self, path, old, new):
        return rig.tool("edit", filePath=str(path), oldString=old, newString=new)

    def test_a_patch_goes_through_the_file_rules(self):
        patch = "*** Begin Patch\n*** Add File: {}\n+exit 0\n*** End Patch"
        rig.scratch(self.root, {"project/.githooks/a": "make\n"})
        model = opencode_rig.Model(rig.tool("apply_patch", patchText=patch.format(to)) for to in (".githooks/a", "b"))
        with opencode_rig.serving(model, self.root, self.env) as server:
            server.send("Patch it.", model={"providerID": "anthropic", "modelID": opencode_rig.PATCHING_MODEL})
        self.assertIn("hooks.tamper", json.dumps(model.told()))
        self.assertEqual([(self.project / name).read_text() for name in (".githooks/a", "b")], ["make\n", "exit 0\n"])

    def test_no_push_follows_a_sub_agent_an_abort_or_an_error(self):
        task = rig.tool("task", description="Look", prompt="Look around.", subagent_type="general")
        model = opencode_rig.Model(
            [task, shell("git commit --no-verify"), DRIFT, FINISHED, DRIFT + shell("npm test; sleep 60")]
        )
        with opencode_rig.serving(model, self.root, self.env) as server:
            server.send("Delegate it.")
            server.settle()
            self.assertEqual((self.stops(), len(model.requests)), (["stop"], 4))
            self.assertIn("hooks.no-verify", json.dumps(model.requests[2]["messages"]))

            server.send("Go on.", "prompt_async")
            opencode_rig.wait_for(self.programs_run, "the command did not start")
            server.call(f"/session/{server.session}/abort", {})
            server.settle()
            self.assertEqual((self.stops(), len(model.requests), self.logged("stop-failure")), (["stop"], 5, []))

            model.turns += [DRIFT + shell("true"), rig.error(401, "authentication_error")]
            server.send("Try again.")
            server.settle()
        self.assertEqual((self.stops(), len(model.requests)), (["stop"], 7))
        self.assertEqual([record["rule"] for record in self.logged("stop-failure")], ["authentication_failed"])

    def test_a_projects_plugin_spares_plan_mode_and_pushes_each_new_turn_as_the_same_agent(self):
        self.outside("checkrein", "uninstall", "opencode")
        self.outside("checkrein", "install", "opencode", "--project")
        rig.scratch(self.root, {"project/.opencode/agents/careful.md": "---\nmode: primary\n---\nTake care.\n"})
        with opencode_rig.serving(opencode_rig.Model([DRIFT] * 5), self.root, self.env) as server:
            for agent in ("plan", "careful", "careful"):
                server.send("Fix the parser.", agent=agent)
                server.settle()
            messages = server.call(f"/session/{server.session}/message")
        self.assertEqual(self.stops(), ["stop", "push", "stop", "push", "stop"])
        self.assertEqual([message["info"]["agent"] for message in messages], ["plan"] * 2 + ["careful"] * 8)

    def test_a_hanging_or_missing_binary_lets_calls_through_with_a_warning(self):
        binary = self.root / "bin/checkrein"
        binary.unlink()
        binary.write_text('#!/bin/sh\nrm "$0"\nexec sleep 60\n')
        binary.chmod(0o755)
        self.play("npm test", "npm ci", FINISHED)
        self.assertEqual(self.programs_run(), ["npm test in project", "npm ci in project"])
        self.assertEqual(json.dumps(self.model.told()).count("checkrein did not run"), 2)
        self.assertIn("Install checkrein", json.dumps(self.model.told()))


if __name__ == "__main__":
    rig.isolate()
    unittest.main(verbosity=2)
