#!/usr/bin/env python3
"""`doctor` must fail exactly where the real client does not call the hook. The administrator's files go in a private /etc.

CLAUDE_BIN=… CODEX_BIN=… GEMINI_BIN=… CHECKREIN_BIN=… real_switches.py
"""

import json
import unittest

import claude_rig as rig
import codex_rig
import gemini_rig
from client_scenarios import Project

USER, PROJECT = "home/.claude/settings.json", "project/.claude/settings.json"
MANAGED, DROP_IN = "/etc/claude-code/managed-settings.json", "/etc/claude-code/managed-settings.d/"
MANAGED_ONLY, PLUGINS_ONLY = "allowManagedHooksOnly", "strictPluginOnlyCustomization"
SAFE, SIMPLE = "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"
REQUIREMENTS, FEATURE = "/etc/codex/requirements.toml", "[features]\nhooks = {}\n"


class Switches(Project):
    @classmethod
    def setUpClass(cls):
        cls.enterClassContext(rig.private_etc())

    def check(self, play, files, cause, env=None):
        """With `files`, the hook is called once and `doctor` is content, or not at all and `doctor` names `cause`."""
        paths = [self.root / name for name in files]
        before = {path: path.read_text() for path in paths if path.exists()}
        usual, self.env = self.env, self.env | (env or {})
        with self.subTest(files=list(files), cause=cause):
            rig.scratch(self.root, files)
            earlier = len(self.logged("pre-tool-use"))
            self.assertEqual(len(play()), 2, "the client did not get through its turns")
            self.assertEqual(len(self.logged("pre-tool-use")) - earlier, 0 if cause else 1)
            problems = [line for line in self.outside("checkrein", "doctor").splitlines() if "PROBLEM" in line]
            self.assertEqual([bool(cause) and cause in line for line in problems], [True] * bool(cause), problems)
        self.env = usual
        for path in paths:
            path.unlink()
        rig.scratch(self.root, before)

    def play(self, client, **options):
        model = client.Model([client.shell("true")])
        client.run(model, self.root, self.env, "Go.", **options)
        return model.requests

    def test_claude(self):
        def play():
            settings = json.loads((self.root / USER).read_text())
            return rig.run([rig.tool("Bash", command="true")], settings, root=self.root, env=self.env).requests

        self.outside("checkrein", "install", "claude")
        text = (self.root / USER).read_text()
        ours = json.loads(text)
        for files, cause in [
            ({DROP_IN + "a.json": {MANAGED_ONLY: True}}, MANAGED_ONLY),
            ({MANAGED: {MANAGED_ONLY: True}, DROP_IN + "a.json": {MANAGED_ONLY: False}}, None),
            ({DROP_IN + ".a.json": {MANAGED_ONLY: True}, PROJECT: {MANAGED_ONLY: True, PLUGINS_ONLY: True}}, None),
            ({MANAGED: ours | {MANAGED_ONLY: True, "env": {SAFE: "1"}}, PROJECT: {"disableAllHooks": True}}, None),
            ({MANAGED: ours | {"disableAllHooks": True}}, "disableAllHooks"),
            ({MANAGED: {PLUGINS_ONLY: True}}, PLUGINS_ONLY),
            ({MANAGED: {PLUGINS_ONLY: ["hooks"]}, DROP_IN + "a.json": {PLUGINS_ONLY: ["mcp"]}}, PLUGINS_ONLY),
            ({MANAGED: {PLUGINS_ONLY: ["skills"]}}, None),
            ({USER: ours | {"env": {SAFE: "1"}}}, SAFE),
            ({USER: ours | {"env": {SIMPLE: True}}}, SIMPLE),
            ({"home/.claude.json": {"env": {SAFE: "yes"}}}, SAFE),
            ({USER: text.replace("Bash|Monitor|Write|", "Bash, Monitor, Write, ")}, None),
            ({PROJECT: ours}, None),
        ]:
            self.check(play, files, cause)
        self.check(play, {}, SAFE, {SAFE: "1"})
        self.check(play, {USER: ours | {"env": {SAFE: "0"}}}, None, {SAFE: "1"})

    def test_codex(self):
        self.outside("checkrein", "install", "codex")
        listed = codex_rig.list_hooks(self.root, self.env)
        trust = "".join(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n' for hook in listed)
        config, on, off = "home/.codex/config.toml", FEATURE.format("true"), FEATURE.format("false")
        for files, cause in [
            ({REQUIREMENTS: "allow_managed_hooks_only = true"}, "allow_managed_hooks_only"),
            ({REQUIREMENTS: off, config: trust + on}, REQUIREMENTS),
            ({REQUIREMENTS: "allow_managed_hooks_only = false\n" + on, config: trust + off}, None),
            ({"/etc/codex/managed_config.toml": off, config: trust + on}, "managed_config.toml"),
            ({"/etc/codex/config.toml": off}, "/etc/codex/config.toml"),
            ({"/etc/codex/config.toml": off, config: trust + on}, None),
        ]:
            self.check(lambda: self.play(codex_rig, trusting=False), {config: trust} | files, cause)

    def test_gemini(self):
        rig.scratch(self.root, {"home/.gemini/settings.json": gemini_rig.SETTINGS})
        self.outside("checkrein", "install", "gemini")
        for files, cause in [
            ({"/etc/gemini-cli/system-defaults.json": {"hooksConfig": {"enabled": False}}}, "system-defaults.json"),
            ({"project/.gemini/settings.json": (self.root / "home/.gemini/settings.json").read_text()}, None),
        ]:
            self.check(lambda: self.play(gemini_rig), files, cause)


if __name__ == "__main__":
    rig.isolate()
    unittest.main(verbosity=2)
