#!/usr/bin/env python3
"""Drive the real Codex CLI against a scripted model, after `checkrein install codex`.

CODEX_BIN=path/to/codex CHECKREIN_BIN=path/to/checkrein real_codex.py
"""

import unittest

import claude_rig as rig
import codex_rig
from client_scenarios import FINISHED, Project, Scenarios


class RealCodex(Scenarios, Project):
    name, client, sigil = "codex", codex_rig, "$"

    def write(self, path, line):
        return codex_rig.patch(f"*** Add File: {path}", f"+{line}")

    def edit(self, path, old, new):
        return codex_rig.patch(f"*** Update File: {path}", "@@", f"-{old}", f"+{new}")

    def test_the_allow_beside_a_rewrite_does_not_lift_the_users_own_rules(self):
        rig.scratch(self.root, {"home/.codex/rules/own.rules": 'prefix_rule(pattern=["bun"], decision="forbidden")\n'})
        self.assertIn("policy forbids", self.play("npm install", FINISHED))
        self.assertEqual(self.programs_run(), [])

    def test_a_patch_given_to_the_shell_goes_through_the_file_rules(self):
        patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {}\n+exit 0\n*** End Patch\nEOF"
        hooks = self.project / ".githooks"
        rig.scratch(self.root, {"project/.githooks/a": "make\n", "project/.githooks/b": "make\n"})
        self.play(patch.format(".githooks/a"), "true; cd .githooks; " + patch.format("b"), patch.format("c"), FINISHED)
        self.assertEqual([hook.read_text() for hook in hooks.iterdir()], ["make\n"] * 2)
        self.assertTrue((self.project / "c").exists())

    def test_a_scratch_folder_that_a_command_runs_in_is_not_the_project(self):
        rig.scratch(self.root, {"tmp/build/a.o": ""})
        build = self.root / "tmp/build"
        self.play(codex_rig.shell(f"rm -r {build}", str(build)), FINISHED)
        self.assertFalse(build.exists())

    def test_a_portable_hook_guards_and_does_not_lock_out_a_teammate_without_the_binary(self):
        self.outside("checkrein", "install", "codex", "--portable")
        self.assertIn("hooks.no-verify", self.play("git commit --no-verify", FINISHED))
        (self.root / "bin/checkrein").unlink()
        self.play("npm test", FINISHED)
        self.assertEqual((self.programs_run(), len(self.model.requests)), (["npm test in project"], 2))

    def test_doctor_agrees_with_codex_about_trust(self):
        for flags, hooks_file in [((), "home/.codex/hooks.json"), (("--project",), "project/.codex/hooks.json")]:
            self.outside("checkrein", "uninstall", "codex")
            self.outside("checkrein", "install", "codex", *flags)
            config = f'[projects."{self.project}"]\ntrust_level = "trusted"\n'
            rig.scratch(self.root, {"home/.codex/config.toml": config})
            self.assertIn("has not trusted the PreToolUse hook", self.outside("checkrein", "doctor"))
            self.assertNotIn("hooks.no-verify", self.play("git commit --no-verify", trusting=False))

            # What /hooks stores.
            listed = sorted(codex_rig.list_hooks(self.root, self.env), key=lambda hook: ":user_prompt" in hook["key"])
            for hook in listed:
                if hook is listed[-1]:
                    rig.scratch(self.root, {"home/.codex/config.toml": config})
                    self.assertIn("has not trusted the UserPromptSubmit hook", self.outside("checkrein", "doctor"))
                config += f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
            rig.scratch(self.root, {"home/.codex/config.toml": config})
            self.assertNotIn("PROBLEM", self.outside("checkrein", "doctor"))
            prompts = len(self.logged("prompt"))
            self.assertIn("hooks.no-verify", self.play("git commit --no-verify", trusting=False))
            self.assertEqual(len(self.logged("prompt")), prompts + 1)

            hooks = self.root / hooks_file
            hooks.write_text(hooks.read_text().replace("--client codex", "--client codex --kg uv"))
            self.assertIn("since it changed", self.outside("checkrein", "doctor"))

    def test_doctor_names_the_stray_key_for_which_codex_drops_the_file(self):
        hooks = self.root / "home/.codex/hooks.json"
        hooks.write_text(hooks.read_text().replace("{", '{"$schema": "x",', 1))
        self.assertEqual(codex_rig.list_hooks(self.root, self.env), [])
        self.assertIn('"$schema" is not allowed', self.outside("checkrein", "doctor"))

    def test_the_sandbox_keeps_a_loop_from_starting_but_not_the_hook_from_working(self):
        turns = ["checkrein loop start Tidy", "git commit --no-verify", FINISHED]
        told = self.play(*turns, sandbox="workspace-write")
        self.assertIn("Read-only file system", told)
        self.assertIn("hooks.no-verify", told)
        self.assertEqual(self.stops(), ["stop"])


if __name__ == "__main__":
    rig.isolate()
    unittest.main(verbosity=2)
