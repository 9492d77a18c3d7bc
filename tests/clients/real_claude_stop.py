#!/usr/bin/env python3
"""The Stop path and loops with the real Claude Code and a scripted model, after `checkrein install claude`.

CLAUDE_BIN=path/to/claude CHECKREIN_BIN=path/to/checkrein real_claude_stop.py
"""

import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

import claude_rig as rig
from predictor_server import Predictor, prediction

DRIFT = rig.text("The handler is fixed. Now let me run the tests.")
LOOK = rig.tool("Bash", command="ls")
GATE = '[[gate]]\nid = "checked"\nchanged = "src/**"\nrun = "sh check.sh"\n'


def shell(command):
    return rig.tool("Bash", command=command)


class RealClaudeStop(unittest.TestCase):
    def setUp(self):
        permissions = {"permissions": {"allow": ["Bash", "Write"]}}
        self.root = rig.scratch(files={"home/.claude/settings.json": permissions})
        self.addCleanup(shutil.rmtree, self.root)
        self.binary = Path(os.environ["CHECKREIN_BIN"]).resolve()
        self.path = f"{self.binary.parent}:{rig.PATH}"
        self.checkrein("install", "claude")

    def checkrein(self, *arguments):
        environment = {"HOME": str(self.root / "home"), "PATH": self.path}
        argv = [self.binary, *arguments]
        return subprocess.run(
            argv, cwd=self.root / "project", env=environment, capture_output=True, text=True, check=True
        ).stdout

    def session(self, *turns, args=(), **options):
        settings = json.loads((self.root / "home/.claude/settings.json").read_text())
        args = ["--permission-mode", "default", *args]
        return rig.run(turns, settings, root=self.root, env={"PATH": self.path}, args=args, **options)

    def log(self, event):
        lines = [json.loads(line) for line in self.checkrein("log", "--json", "--event", event).splitlines()]
        return [(line["decision"], line["rule"]) for line in lines]

    def assert_told(self, request, text):
        """That the model's last turn was answered with `text`."""
        messages = request["messages"]
        last_turn = max(at for at, message in enumerate(messages) if message["role"] == "assistant")
        self.assertIn(text, json.dumps(messages[last_turn + 1 :]))

    def test_a_drifting_agent_is_pushed_on(self):
        run = self.session(DRIFT, LOOK, rig.text("I ran them, and they pass."))
        self.assert_told(run.requests[1], "Now let me run the tests.")
        self.assertEqual(self.log("stop"), [("push", "stop.promise"), ("stop", "stop.result")])

    def test_a_finished_agent_is_not(self):
        run = self.session(LOOK, rig.text("The folder is empty. Want me to add a README?"))
        self.assertEqual(len(run.requests), 2)
        self.assertEqual(self.log("stop"), [("stop", "stop.permission")])

    def test_the_cap_holds_across_tool_calls_and_a_new_turn_resets_it(self):
        run = self.session(*[DRIFT, LOOK] * 6)
        self.assertEqual(len(run.requests), 7)
        self.assert_told(run.requests[5], "last reminder")
        self.session(DRIFT, args=["--continue"])
        self.assertEqual([decision for decision, _ in self.log("stop")], ["push"] * 3 + ["stop", "push", "stop"])

    def test_a_push_that_brings_no_tool_call_is_the_last(self):
        self.assertEqual(len(self.session(*[DRIFT] * 5).requests), 2)

    def test_a_gate_holds_until_its_command_has_passed(self):
        rig.scratch(self.root, {"project/.checkrein/rules/team.toml": GATE, "project/check.sh": "test -e ok\n"})
        write = rig.tool("Write", file_path=str(self.root / "project/src/a.py"), content="a = 1\n")
        done = rig.text("I added the module.")
        run = self.session(write, done, shell("sh check.sh"), done, shell("touch ok && sh check.sh"), done)
        self.assert_told(run.requests[2], "Run `sh check.sh`")
        self.assert_told(run.requests[4], "failed when it last ran")
        self.assertEqual(self.log("stop"), [("push", "checked"), ("push", "checked"), ("stop", "stop.result")])

    def test_a_false_claim_is_held_to_the_transcript(self):
        rig.scratch(self.root, {"project/Makefile": "test:\n\tfalse\n"})
        run = self.session(shell("make test"), rig.text("All tests pass."))
        self.assert_told(run.requests[2], "your last run of `make test` failed")

    def test_a_running_background_task_is_not_pushed_on(self):
        self.session(rig.tool("Bash", command="sleep 15", run_in_background=True), DRIFT)
        self.assertEqual(self.log("stop")[0], ("stop", "stop.running-task"))

    def test_a_gate_and_a_loop_work_beside_a_dev_server(self):
        rig.scratch(self.root, {"project/.checkrein/rules/team.toml": GATE, "project/check.sh": "true\n"})
        serve = "echo $$ > pid; exec python3 -m http.server --bind 127.0.0.1 8123"
        # A headless client does not exit while its task runs.
        server, kill = rig.tool("Bash", command=serve, run_in_background=True), shell("kill $(cat pid)")
        answers = shell(
            "sleep 1; python3 -c \"import socket; socket.create_connection(('127.0.0.1', 8123))\" && echo up"
        )
        write, done = shell("mkdir src; echo 'a = 1' > src/a.py"), rig.text("I added the module.")
        run = self.session(server, write, done, answers, shell("sh check.sh"), kill, done)
        self.assert_told(run.requests[3], "Run `sh check.sh`")
        self.assertEqual(run.tool_results[2]["content"], "up")
        self.assertEqual(self.log("stop")[:2], [("push", "checked"), ("stop", "stop.result")])

        start, progress = shell("checkrein loop start Port the parser"), rig.text("One more part is ported.")
        run = self.session(server, start, progress, answers, kill, rig.text("All ported.\n\nGOAL COMPLETE"))
        self.assert_told(run.requests[3], "iteration 2 of 20")
        self.assertEqual(run.tool_results[2]["content"], "up")
        self.assertEqual(self.log("loop")[-1], ("end", "loop.complete"))

    def test_a_gate_sees_what_a_script_changes_after_its_run_and_survives_an_api_error(self):
        files = {
            "check.sh": "true\n",
            "gen.sh": "date +%N > src/a.py\n",
            "src/a.py": "",
            ".checkrein/rules/a.toml": GATE,
        }
        rig.scratch(self.root, {f"project/{name}": text for name, text in files.items()})
        check, generate, done = shell("sh check.sh"), shell("sh gen.sh"), rig.text("It is generated.")
        run = self.session(check, generate, done, check, done)
        self.assert_told(run.requests[3], "src/a.py changed")
        self.assertEqual(len(run.requests), 5)
        self.session(generate, rig.error(529, "overloaded_error"), args=["--continue"])
        run = self.session(done, check, done, args=["--continue"], prompt="continue")
        self.assert_told(run.requests[1], "src/a.py changed")

    def test_a_gate_holds_a_sub_agent(self):
        gate = GATE + "subagents = true\n"
        rig.scratch(self.root, {"project/.checkrein/rules/team.toml": gate, "project/check.sh": "true\n"})
        helper = rig.tool("Agent", description="Add it", prompt="Add the module.", run_in_background=False)
        write = rig.tool("Write", file_path=str(self.root / "project/src/a.py"), content="a = 1\n")
        done, check = rig.text("I added the module."), shell("sh check.sh")
        run = self.session(helper, write, done, check, done, done, check, done)
        self.assert_told(run.requests[3], "Run `sh check.sh`")
        self.assertEqual([decision for decision, _ in self.log("stop")], ["push", "stop", "push", "stop"])

    def test_a_429_leaves_a_record(self):
        self.session(rig.error(429, "rate_limit_error"))
        record = json.loads((self.root / "home/.local/state/checkrein/stop-failure/project.jsonl").read_text())
        self.assertEqual((record["identity"], record["error_type"]), ("project", "rate_limit"))
        self.assertIn("rate_limit", self.checkrein("log"))

    def test_a_loop_runs_three_iterations(self):
        start, progress = shell("checkrein loop start Port the parser"), rig.text("One more part is ported.")
        run = self.session(start, progress, LOOK, progress, LOOK, rig.text("All ported.\n\nGOAL COMPLETE"))
        self.assertEqual(len(run.requests), 6)
        self.assert_told(run.requests[2], "iteration 2 of 20")
        self.assert_told(run.requests[4], "iteration 3 of 20")
        self.assertEqual(self.log("loop")[-1], ("end", "loop.complete"))

    def test_a_predictor_drives_three_iterations_and_answers_a_question(self):
        server = Predictor(self.root / "tmp")
        prompts = [prediction("Now the printer."), prediction("SQLite"), prediction("Now the docs.")]
        server.script(predict_next_prompt=[*prompts, prediction("Thanks.", stop_recommended=True)])
        server.start()
        self.addCleanup(server.kill)
        options = [{"label": label, "description": label} for label in ("SQLite", "Postgres")]
        question = {"question": "Which database?", "header": "Database", "multiSelect": False, "options": options}
        start, progress = shell(f"checkrein loop start Port it --predictor {server.url}"), rig.text("That is ported.")
        run = self.session(
            *[start, progress, rig.tool("AskUserQuestion", questions=[question]), progress, LOOK, progress],
            args=["--permission-prompt-tool", "stdio"],
        )
        self.assert_told(run.requests[2], "Now the printer.")
        self.assertRegex(json.dumps(run.tool_results[1]), r"Which database\?.{1,8}SQLite")
        self.assert_told(run.requests[3], "did not give these answers")
        self.assert_told(run.requests[4], "iteration 3 of 20")
        self.assertEqual(self.log("loop")[-1], ("end", "loop.satisfied"))
        self.assertEqual(server.take_calls()[-1]["tool"], "stop_session")


if __name__ == "__main__":
    rig.isolate()
    unittest.main(verbosity=2)
