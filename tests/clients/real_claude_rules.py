#!/usr/bin/env python3
"""A team's rules, gates, checks and notes at work in the real Claude Code.

CLAUDE_BIN=path/to/claude CHECKREIN_BIN=path/to/checkrein real_claude_rules.py
"""

import json
import sys
import unittest
from pathlib import Path

import claude_rig as rig
from client_scenarios import FINISHED, Project, TeamRules

OTHER_TOOLS = """
[[rule]]
id = "team.no-drop"
tool = "mcp:db/*"
input = { sql = "re:(?i)drop table" }

[[rule]]
id = "team.secrets"
effect = "read"
path = ".env"

[[rule]]
id = "team.no-planner"
tool = "agent:Plan"
"""


class RealClaudeRules(TeamRules, Project):
    def setUp(self):
        super().setUp()
        allowed = ["Bash", "Read", "Edit", "Write", "Agent", "mcp__db__query"]
        rig.scratch(self.root, {"home/.claude/settings.json": {"permissions": {"allow": allowed}}})
        self.assertIn("Registered", self.outside("checkrein", "install", "claude"))

    def write(self, path, line):
        return rig.tool("Write", file_path=str(path), content=line)

    def told_after(self, *turns, prompt="Fix the parser.", args=()):
        turns = [rig.tool("Bash", command=each) if isinstance(each, str) else each for each in turns]
        settings = json.loads((self.root / "home/.claude/settings.json").read_text())
        args = ["--permission-mode", "default", *args]
        run = rig.run(turns, settings, root=self.root, env=self.env, prompt=prompt, args=args)
        self.assertTrue(run.requests, run.stderr)
        return json.dumps([request["messages"] for request in run.requests])

    def test_rules_hold_for_mcp_tools_reads_and_sub_agents(self):
        rig.scratch(self.root, {"project/.checkrein/rules/team.toml": OTHER_TOOLS, "project/.env": "A=hunter2\n"})
        server = {"command": sys.executable, "args": [str(Path(__file__).resolve().with_name("query_server.py"))]}
        told = self.told_after(
            rig.tool("mcp__db__query", sql="DROP TABLE users"),
            rig.tool("mcp__db__query", sql="SELECT 1"),
            rig.tool("Read", file_path=str(self.project / ".env")),
            rig.tool("Agent", description="Plan", prompt="Plan it.", subagent_type="Plan"),
            FINISHED,
            args=["--mcp-config", json.dumps({"mcpServers": {"db": server}})],
        )
        self.assertEqual((self.root / "home/queries").read_text(), "SELECT 1\n")
        for rule in ("team.no-drop", "team.secrets", "team.no-planner"):
            self.assertIn(f"rule {rule}", told)
        self.assertNotIn("hunter2", told)

    def test_a_sub_agent_is_held_by_a_gate_and_can_meet_it(self):
        self.add_team_rules()
        helper = rig.tool(
            "Agent", description="Commit", prompt="Commit it.", subagent_type="general-purpose", run_in_background=False
        )
        work = ["git commit -qm early", "pytest", "git commit -qm late", rig.text("It is committed.")]
        self.told_after(self.write(self.project / "a.py", "pass"), helper, *work, FINISHED)
        self.assertEqual(self.outside("git", "log", "--format=%s"), "late\n")


if __name__ == "__main__":
    rig.isolate()
    unittest.main(verbosity=2)
