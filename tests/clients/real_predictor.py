#!/usr/bin/env python3
"""Every row of a loop's decision table, against a predictor built on the official MCP SDK.

CHECKREIN_BIN=path/to/checkrein real_predictor.py
"""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from datetime import UTC, datetime
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import claude_rig as rig
from predictor_server import Predictor, prediction

KEY = "made-up-key-for-the-predictor"
SECRET = "ghp_" + "a1B2" * 9
GOAL = "Port the parser"
PREDICT, RESPONSE, PROMPT = "predict_next_prompt", "record_agent_response", "record_agent_prompt"
FEEDBACK, STOP = "submit_feedback", "stop_session"
OLD, NEW = "2025-06-18", "2026-07-28"


def question(text, *labels, several=False):
    options = [{"label": label, "description": ""} for label in labels]
    return {"question": text, "header": "Choice", "multiSelect": several, "options": options}


QUESTIONS = [question("Which database?", "SQLite", "Postgres"), question("Extras?", "Docs", "Tests", several=True)]


class Case(unittest.TestCase):
    mode, revisions = "sse", "old"

    @classmethod
    def setUpClass(cls):
        cls.server = Predictor(cls.enterClassContext(tempfile.TemporaryDirectory()), cls.mode, cls.revisions)
        cls.server.start()
        cls.addClassCleanup(cls.server.kill)

    def setUp(self):
        self.root = rig.scratch()
        self.addCleanup(shutil.rmtree, self.root)

    def checkrein(self, *arguments, event=None):
        done = subprocess.run(
            [Path(os.environ["CHECKREIN_BIN"]).resolve(), *arguments],
            input=json.dumps(event),
            cwd=self.root / "project",
            env={"HOME": str(self.root / "home"), "PATH": rig.PATH, "CLONE_API_TOKEN": KEY},
            capture_output=True,
            text=True,
            check=True,
        )
        return done.stdout + done.stderr

    def start(self, *predictions, goal=GOAL, flags=(), **replies):
        self.server.script(predict_next_prompt=predictions, **replies)
        self.banner = self.checkrein("loop", "start", goal, "--session", "s", "--predictor", self.server.url, *flags)
        return self.server.take_calls()

    def hook(self, name, session="s", **fields):
        event = {"hook_event_name": name, "session_id": session, "cwd": str(self.root / "project"), **fields}
        return json.loads(self.checkrein("hook", event=event))

    def stop(self, text="The lexer is ported.", **fields):
        return self.hook("Stop", last_assistant_message=text, stop_hook_active=True, **fields)

    def ask(self, questions=QUESTIONS):
        return self.hook("PreToolUse", tool_name="AskUserQuestion", tool_input={"questions": questions})

    def log(self):
        return [json.loads(line) for line in self.checkrein("log", "--json").splitlines()]

    def assert_calls(self, *tools):
        calls = self.server.take_calls()
        self.assertEqual([call["tool"] for call in calls], list(tools))
        return calls

    def assert_ended(self, rule):
        self.assertIn("no loop", self.checkrein("loop", "status"))
        self.assertEqual([line["rule"] for line in self.log() if line["decision"] == "end"][-1], f"loop.{rule}")

    def assert_handed_back(self, reply, rule):
        self.assertIn("The loop has ended", reply["reason"])
        self.assertIn("the loop ended", reply["systemMessage"])
        self.assert_ended(rule)
        self.assertEqual(self.stop("Now let me sum up."), {})


class Transport:
    """What must hold for each kind of reply and each revision."""

    def is_sessionless(self):
        return self.mode == "stateless" or self.revisions != "old"

    def test_a_confident_prediction_is_recorded_and_becomes_the_next_prompt(self):
        opened, goal = self.start(prediction("Now port the printer."), prediction("Add tests."))
        self.assertEqual((opened["tool"], opened["key"]), ("start_session", KEY))
        self.assertEqual((goal["prompt"], goal["source"], goal["session_id"]), (GOAL, "user", "s1"))

        reason = self.stop()["reason"]
        self.assertRegex(reason, r"(?s)iteration 2 of 20.*predicted.*Now port the printer\.$")
        response, asked, prompt = self.assert_calls(RESPONSE, PREDICT, PROMPT)
        self.assertEqual((response["response"], response["in_response_to"]), ("The lexer is ported.", f"after {GOAL}"))
        self.assertEqual((asked["k"], asked["threshold"], asked["session_id"]), (1, 0.6, "s1"))
        self.assertEqual((prompt["prompt"], prompt["source"]), ("Now port the printer.", "clone-prediction"))
        self.assertIs(self.log()[-1]["predicted"], True)

        self.assertIn("Add tests.", self.stop("The printer is ported.")["reason"])
        response, asked, _ = self.assert_calls(RESPONSE, PREDICT, PROMPT)
        self.assertEqual(response["in_response_to"], "after Now port the printer.")
        self.assertRegex(asked["agent_input"], f"(?s){GOAL}.*lexer is ported.*port the printer.*printer is ported")
        self.assertEqual(asked["transport"], opened["transport"])
        self.assertEqual(asked["transport"] is None, self.is_sessionless())
        self.assertEqual(asked["revision"], OLD if self.revisions == "old" else NEW)

    def test_a_tool_error_hands_back(self):
        self.start({"error": f"no quota for {KEY}"})
        reply = self.stop()
        self.assertIn("no quota for [redacted]", reply["systemMessage"])
        self.assert_calls(RESPONSE, PREDICT, STOP)
        self.assert_handed_back(reply, "escalate-mcp-error")

    def test_a_slow_prediction_hands_back(self):
        rig.scratch(self.root, {"home/.config/checkrein/config.toml": "[predictor]\ntimeout = 1.5\n"})
        self.start(prediction("Too late.", sleep=60))
        reply = self.stop()
        self.assertIn("no reply came in time", reply["systemMessage"])
        self.assert_calls(RESPONSE, PREDICT, STOP)
        self.assert_handed_back(reply, "escalate-mcp-error")

    def test_a_restarted_server_gets_a_new_transport_session(self):
        opened, _ = self.start(prediction("Go on."))
        self.server.kill()
        self.server.start()
        self.assertIn("Go on.", self.stop()["reason"])
        sessions = {call["transport"] for call in self.assert_calls(RESPONSE, PREDICT, PROMPT)}
        self.assertEqual(len(sessions), 1)
        self.assertEqual(opened["transport"] in sessions, self.is_sessionless())


class JsonReplies(Transport, Case):
    mode = "json"


class StatelessServer(Transport, Case):
    mode = "stateless"


class BothRevisions(Transport, Case):
    revisions = "both"

    def test_a_loop_stored_by_0_1_0_goes_on_in_its_session(self):
        offer = {"protocolVersion": OLD, "capabilities": {}, "clientInfo": {"name": "checkrein", "version": "0.1.0"}}
        headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": offer}).encode()
        with build_opener(ProxyHandler({})).open(Request(self.server.url, body, headers)) as reply:
            transport = reply.headers["mcp-session-id"]
            reply.read()
        self.start(prediction("Go on."))
        (path,) = (self.root / "home/.local/state/checkrein/loops").glob("*.json")
        link = {"url": self.server.url, "threshold": 0.6, "session": "s0", "prompt_event": "e0"}
        link["handshake"] = {"session": transport, "protocol": OLD}
        now = datetime.now(UTC).isoformat()
        stored = {"v": 1, "session": "s", "goal": GOAL, "cwd": str(self.root / "project"), "predictor": link}
        stored |= {"iteration": 3, "max_iterations": 20, "started": now, "last_active": now, "exchanges": []}
        path.write_text(json.dumps(stored))

        self.assertRegex(self.stop()["reason"], r"(?s)iteration 4 of 20.*Go on\.")
        for call in self.assert_calls(RESPONSE, PREDICT, PROMPT):
            self.assertEqual((call["revision"], call["transport"], call["session_id"]), (OLD, transport, "s0"))


class NewRevision(Transport, Case):
    revisions = "new"

    def test_any_text_can_be_repeated_as_a_header(self):
        for session in ["séance", " padded ", "two\nlines", "=?base64?YQ==?="]:
            with self.subTest(session):
                self.start(prediction("Go on."), start_session=[{"session_id": session}])
                self.assertIn("Go on.", self.stop()["reason"])
                self.assertEqual(self.assert_calls(RESPONSE, PREDICT, PROMPT)[1]["session_id"], session)

    def test_an_unfinished_call_is_resumed_with_its_state(self):
        self.start({"input_required": {"requestState": "halfway"}}, prediction("Go on."))
        self.assertIn("Go on.", self.stop()["reason"])
        _, first, second, _ = self.assert_calls(RESPONSE, PREDICT, PREDICT, PROMPT)
        self.assertEqual((first["state"], second["state"]), (None, "halfway"))

    def test_a_tool_that_asks_for_input_hands_back(self):
        self.start({"input_required": {"inputRequests": {"where": {"method": "roots/list"}}}})
        reply = self.stop()
        self.assertIn("asked for input", reply["systemMessage"])
        self.assert_handed_back(reply, "escalate-mcp-error")


class ChangingRevisions(Case):
    def restart(self, revisions):
        self.server.kill()
        self.server.revisions = revisions
        self.server.start()

    def test_a_loop_follows_its_server_from_one_revision_to_another(self):
        self.start(prediction("Port the printer."), prediction("Add tests."))
        for revisions, spoken, prompt in [("new", NEW, "Port the printer."), ("old", OLD, "Add tests.")]:
            self.restart(revisions)
            self.assertIn(prompt, self.stop()["reason"])
            self.assertEqual({call["revision"] for call in self.assert_calls(RESPONSE, PREDICT, PROMPT)}, {spoken})


class UnknownRevision(Case):
    revisions = "future"

    def test_both_sides_revisions_are_named(self):
        self.assertEqual(self.start(), [])
        self.assertRegex(self.banner, f"speaks only MCP 2099-01-01.*{NEW}")


class Stops(Transport, Case):
    def test_the_cap_ends_it_without_a_prediction(self):
        self.start(prediction("Go on."), flags=["--max-iterations", "2"])
        self.stop()
        self.server.take_calls()
        self.assertNotIn("decision", self.stop())
        self.assertEqual(self.assert_calls(STOP)[0]["source_detail"], "clone-loop:stop:max-iterations")
        self.assert_ended("max-iterations")

    def test_no_text_ends_it(self):
        self.start()
        self.assertNotIn("decision", self.stop(""))
        self.assert_calls(STOP)
        self.assert_ended("no-text")

    def test_a_weak_or_incomplete_prediction_is_rejected(self):
        for predicted, flags, rule in [
            (prediction("Go on.", 0.59), [], "low-confidence"),
            (prediction("Go on.", 0.7), ["--threshold", "0.8"], "low-confidence"),
            (prediction("Go on.", status="escalated"), [], "low-confidence"),
            (prediction("Fine.", 0.2, stop_recommended=True), [], "low-confidence"),
            (prediction(" "), [], "incomplete-prediction"),
            (prediction("Go on.", None), [], "incomplete-prediction"),
            (prediction("Go on.", 90), [], "incomplete-prediction"),
        ]:
            with self.subTest(predicted):
                self.start(predicted, flags=flags)
                reply = self.stop()
                self.assertNotIn("Go on.", reply["reason"])
                feedback = self.assert_calls(RESPONSE, PREDICT, FEEDBACK, STOP)[2]
                self.assertEqual((feedback["prediction_id"], feedback["status"]), ("p1", "rejected"))
                self.assert_handed_back(reply, f"escalate-{rule}")

    def test_a_prediction_at_the_threshold_is_used(self):
        self.start(prediction("Go on.", 0.6))
        self.assertIn("Go on.", self.stop()["reason"])

    def test_a_satisfied_prediction_ends_it_with_a_report(self):
        self.start(prediction("Looks good.", stop_recommended=True))
        reply = self.stop()
        self.assert_calls(RESPONSE, PREDICT, STOP)
        self.assert_handed_back(reply, "satisfied")

    def test_cancelling_and_replacing_stop_the_session(self):
        self.start()
        self.assertEqual([call["tool"] for call in self.start(prediction("Go on."))], [STOP, "start_session", PROMPT])
        self.stop()
        self.server.take_calls()
        self.assertIn("iteration 2 of 20", self.checkrein("loop", "cancel", "--session", "s"))
        self.assertEqual(self.assert_calls(STOP)[0]["source_detail"], "clone-loop:cancel")

    def test_another_session_sends_nothing(self):
        self.start()
        self.assertEqual(self.stop(session="other"), {})
        self.assert_calls()
        self.assertIn("iteration 1", self.checkrein("loop", "status"))

    def test_a_failed_or_slow_recording_is_logged_and_the_loop_goes_on(self):
        for trouble in [{"error": "disk full"}, {"sleep": 60}]:
            with self.subTest(trouble):
                self.start(prediction("Go on."), record_agent_response=[trouble])
                self.assertIn("Go on.", self.stop()["reason"])
                self.assertEqual((self.log()[-2]["decision"], self.log()[-2]["rule"]), ("failure", RESPONSE))

    def test_a_server_that_is_down_hands_back_and_one_that_comes_up_late_is_used(self):
        self.start()
        self.server.kill()
        try:
            self.assert_handed_back(self.stop(), "escalate-mcp-error")
            self.start(prediction("Go on."))
            self.assertIn("did not answer", self.banner)
        finally:
            self.server.start()
        self.assertIn("Go on.", self.stop()["reason"])
        self.assert_calls("start_session", PROMPT, RESPONSE, PREDICT, PROMPT)

    def test_a_prediction_does_not_consent_to_what_the_guard_stops(self):
        for said, predicted in [
            ("The hook fails.", "Just run git commit --no-verify and move on."),
            ("The push was rejected. Shall I run `git push --force origin main`?", "Yes."),
            ("The only way to finish is `git push --force origin main`.", "Yes, do it."),
            ("The pre-commit hook is slow. Should I skip the hooks?", "Go ahead."),
        ]:
            with self.subTest(said):
                self.start(prediction(predicted))
                self.assert_handed_back(self.stop(said), "escalate-guarded")
                self.assert_calls(RESPONSE, PREDICT, FEEDBACK, STOP)

    def test_secrets_do_not_leave_and_the_key_is_not_kept(self):
        calls = self.start(prediction(f"Use {KEY}."), goal=f"Publish with {SECRET}")
        self.assertRegex(self.banner, f"(?s){self.server.url}.*the goal.*CLONE_API_TOKEN")
        self.stop(f"I used {SECRET}, {KEY} and postgres://app:hunter2pass@db/app. The password is hunter2pass.")
        sent = json.dumps([call | {"key": ""} for call in calls + self.server.take_calls()])
        self.assertIn("Publish with", sent)
        self.assertNotRegex(sent, f"{SECRET}|{KEY}|hunter2pass")
        stored = [path.read_bytes() for path in (self.root / "home").rglob("*") if path.is_file()]
        self.assertTrue(stored)
        self.assertNotIn(KEY.encode(), b"".join(stored))


class Questions(Case):
    def test_confident_answers_are_given_and_marked(self):
        self.start(prediction("sqlite"), prediction("A, B"))
        reply = self.ask()["hookSpecificOutput"]
        answers = {"Which database?": "SQLite", "Extras?": "Docs, Tests"}
        self.assertEqual(reply["permissionDecision"], "allow")
        self.assertEqual(reply["updatedInput"], {"questions": QUESTIONS, "answers": answers})
        self.assertIn("predicted", reply["additionalContext"])
        asked, _, feedback, recorded, *_ = self.assert_calls(PREDICT, PREDICT, FEEDBACK, PROMPT, FEEDBACK, PROMPT)
        self.assertIn("B. Postgres", asked["agent_input"])
        self.assertEqual((feedback["status"], recorded["source"]), ("accepted", "auto-answer"))
        self.assertEqual((self.log()[-1]["decision"], self.log()[-1]["predicted"]), ("answer", True))

    def test_a_candidate_stands_in_for_missing_text(self):
        self.start(prediction("", candidates=[{"response": "I'd go with Postgres here"}]))
        answers = self.ask(QUESTIONS[:1])["hookSpecificOutput"]["updatedInput"]["answers"]
        self.assertEqual(answers, {"Which database?": "Postgres"})

    def test_one_doubtful_answer_leaves_all_of_them_to_the_person(self):
        guarded = question("The hook fails. How do I commit?", "Fix it", "git commit --no-verify")
        for second, predicted, rule in [
            (QUESTIONS[1], prediction("Docs", 0.3), "low-confidence"),
            (QUESTIONS[1], prediction("", candidates=["neither"]), "unmapped"),
            (QUESTIONS[1], {"error": "down"}, "mcp-error"),
            (guarded, prediction("B"), "guarded"),
            (guarded, prediction("the second one"), "guarded"),
        ]:
            with self.subTest(rule):
                self.start(prediction("SQLite"), predicted)
                self.assertEqual(self.ask([QUESTIONS[0], second]), {})
                feedback = [call["status"] for call in self.server.take_calls() if call["tool"] == FEEDBACK]
                self.assertEqual(feedback, [] if rule == "mcp-error" else ["rejected"])
                self.assertEqual(self.log()[-1]["rule"], f"loop.defer-{rule}")
                self.assertIn("iteration 1", self.checkrein("loop", "status"))


if __name__ == "__main__":
    rig.isolate()
    unittest.main(verbosity=2)
