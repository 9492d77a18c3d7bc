#!/usr/bin/env python3
"""Try the Claude Code plugin, and the commands that `checkrein install claude` writes, with the real client.

CLAUDE_BIN=path/to/claude OLD_CLAUDE_BIN=path/to/2.1.100 CHECKREIN_BIN=path/to/checkrein real_plugin.py
"""

import json
import os
import unittest
from pathlib import Path

import claude_rig as rig
from client_scenarios import DRIFT, FINISHED, ClaudeUndoing, Project

CHECKOUT = Path(__file__).resolve().parents[2]
PLUGIN = CHECKOUT / "hooks/assets/plugin"
BYPASS = rig.tool("Bash", command="git commit --no-verify -m sneaked")
ALLOWED = {"permissions": {"allow": ["Bash", "Write", "Skill"]}}


class RealPlugin(ClaudeUndoing, Project):
    def claude(self, *arguments):
        env = self.env | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        code, out, err = rig.launch([os.environ["CLAUDE_BIN"], *arguments], self.root, env, 90)
        self.assertEqual(code, 0, out + err)

    def play(self, *turns, settings=ALLOWED, args=("--plugin-dir", PLUGIN), **options):
        args = [*args, "--permission-mode", "default"]
        return rig.run(turns, settings, root=self.root, env=self.env, args=args, **options)

    session = play

    def test_the_plugin_and_its_marketplace_are_valid(self):
        self.claude("plugin", "validate", PLUGIN)
        self.claude("plugin", "validate", CHECKOUT)

    def test_the_plugin_guards_rewrites_and_pushes(self):
        run = self.play(BYPASS, DRIFT, rig.tool("Bash", command="npm install left-pad"), FINISHED)
        self.assertIn("hooks.no-verify", json.dumps(run.tool_results[0]))
        self.assertEqual(self.programs_run(), ["bun install left-pad in project"])
        self.assertEqual(self.stops(), ["push", "stop"])

    def test_the_plugin_guards_a_skills_command(self):
        run = self.play(self.skill("ship", "git commit --no-verify -m sneaked"), FINISHED)
        self.assertIn("hooks.no-verify", json.dumps(run.requests[-1]["messages"]))

    def test_a_version_that_does_not_know_the_skills_event_is_guarded_in_either_way(self):
        old = self.root / "bin/claude"
        old.symlink_to(os.environ["OLD_CLAUDE_BIN"])
        self.assertIn("hooks.no-verify", json.dumps(self.play(BYPASS, FINISHED, binary=old).tool_results))
        self.outside("checkrein", "install", "claude")
        settings = json.loads((self.root / "home/.claude/settings.json").read_text())
        run = self.play(BYPASS, FINISHED, settings=settings, args=(), binary=old)
        self.assertIn("hooks.no-verify", json.dumps(run.tool_results))

    def test_a_missing_binary_is_not_silent(self):
        (self.root / "bin/checkrein").unlink()
        run = self.play(rig.tool("Bash", command="npm test"), FINISHED)
        self.assertEqual(self.programs_run(), ["npm test in project"])
        self.assertIn("nothing is being checked", json.dumps(run.events))

    def test_a_projects_hook_guards_and_tells_a_teammate_without_the_binary_what_to_install(self):
        self.outside("checkrein", "install", "claude", "--project")
        self.assertIn("hooks.no-verify", json.dumps(self.play(BYPASS, FINISHED, args=()).tool_results))
        (self.root / "bin/checkrein").unlink()
        run = self.play(rig.tool("Bash", command="npm test"), FINISHED, args=())
        self.assertEqual((self.programs_run(), len(run.requests)), (["npm test in project"], 2))
        self.assertIn("Install checkrein", json.dumps(run.events))

    def test_a_portable_hook_in_both_the_users_and_the_projects_settings_runs_once(self):
        self.outside("checkrein", "install", "claude", "--project")
        self.outside("checkrein", "install", "claude", "--portable")
        self.play(
            BYPASS, FINISHED, settings=json.loads((self.root / "home/.claude/settings.json").read_text()), args=()
        )
        self.assertEqual([record["decision"] for record in self.logged("pre-tool-use")], ["deny"])

    def test_installed_from_the_marketplace_it_works_and_doctor_knows_it(self):
        self.claude("plugin", "marketplace", "add", CHECKOUT)
        self.claude("plugin", "install", "checkrein@checkrein")
        report = self.outside("checkrein", "doctor")
        self.assertIn("enables the plugin", report)
        self.assertNotIn("PROBLEM", report)
        settings = json.loads((self.root / "home/.claude/settings.json").read_text())
        run = self.play(BYPASS, FINISHED, settings=settings | ALLOWED, args=())
        self.assertIn("hooks.no-verify", json.dumps(run.tool_results[0]))

    def test_the_commands_load_and_their_arguments_stay_text(self):
        goal = "Tidy $& $1 `touch ran1` $(touch ran2) !`touch ran3` up"
        self.outside("checkrein", "install", "claude")
        for name, args in [("checkrein-loop", ()), ("checkrein:checkrein-loop", ("--plugin-dir", PLUGIN))]:
            run = self.play(FINISHED, args=args, prompt=f"/{name} {goal}")
            told = json.dumps(run.requests[0]["messages"])
            self.assertIn("checkrein loop start", told)
            self.assertIn(goal, told)
            self.assertEqual(list(self.project.glob("ran*")), [])


if __name__ == "__main__":
    rig.isolate()
    unittest.main(verbosity=2)
