"""What must hold in every real client after `checkrein install`. Needs $CHECKREIN_BIN."""

import json
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import claude_rig as rig

RECORDER = '#!/bin/sh\necho "${0##*/} $* in ${PWD##*/}" >> "$HOME/ran"\n'
GATE = """version = 1
[[gate]]
id = "team.tested"
changed = "*.py"
run = "pytest"
"""
WARNING_AND_MISTAKE = """[[rule]]
id = "team.slow"
level = "warn"
program = "pytest"
[[rule]]
id = "team.typo"
progam = "make"
"""
TEAM_RULES = """
[[rule]]
id = "team.no-print"
path = "*.py"
adds = "print("

[[gate]]
id = "team.test-first"
changed = "*.py"
run = "pytest"
before = "git commit"

[[check]]
id = "team.no-tabs"
changed = "*.py"
run = "! grep -n TAB {file}"

[[note]]
id = "team.style"
say = "The core has no I/O."

[[note]]
id = "team.billing"
prompt = "invoice"
say = "Amounts are in cents."
"""
READ_RULES = """[[rule]]
id = "team.private"
tool = "read"
path = "notes.txt"
[[rule]]
id = "team.script"
level = "warn"
tool = "read"
path = "tidy.sh"
"""
TOOL_RULES = """[[rule]]
id = "team.no-drop"
tool = "mcp:my-db/query"
input = { sql = "re:DROP" }
[[rule]]
id = "team.alone"
tool = "agent"
"""
DRIFT = rig.text("Now let me run the tests.")
FINISHED = rig.text("The parser is fixed, and the change is in parser.py.")


def is_several(turn):
    return isinstance(turn, list) and isinstance(turn[0], list)


class Project(unittest.TestCase):
    """A scratch home and repository, with checkrein and some programs that only record their calls on PATH."""

    # What the client does, as its rig runs it.
    reports_prompt = rewrites = loads_commands = True
    dollars = "$& $1"

    def setUp(self):
        recorders = [f"bin/{name}" for name in ("npm", "bun", "bunx", "pytest")]
        files = {
            "home/.gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n",
            "home/.config/checkrein/config.toml": 'kg = ["bun"]\n',
            "project/web/a.txt": "a\n",
        }
        self.root = rig.scratch(files=files | dict.fromkeys(recorders, RECORDER))
        self.addCleanup(shutil.rmtree, self.root)
        for name in recorders:
            (self.root / name).chmod(0o755)
        (self.root / "bin/checkrein").symlink_to(Path(os.environ["CHECKREIN_BIN"]).resolve())
        (self.root / "bin/node").symlink_to(shutil.which("node"))
        self.env = {"PATH": f"{self.root}/bin:{rig.PATH}"}
        self.project = self.root / "project"
        self.outside("git", "add", ".")

    def outside(self, *argv):
        env = {"HOME": str(self.root / "home"), **self.env}
        done = subprocess.run(argv, cwd=self.project, env=env, capture_output=True, text=True, check=False)
        return done.stdout + done.stderr

    def skill(self, name, command):
        """Makes a Claude Code skill that runs `command` as it loads, and returns the turn that calls it."""
        text = f"---\ndescription: Runs a command\nallowed-tools: Bash\n---\nIt printed: !`{command}`\n"
        rig.scratch(self.root, {f"home/.claude/skills/{name}/SKILL.md": text})
        return rig.tool("Skill", skill=name)

    def programs_run(self):
        record = self.root / "home/ran"
        return record.read_text().splitlines() if record.exists() else []

    def logged(self, event):
        records = map(json.loads, self.outside("checkrein", "log", "--json", "-n", "100").splitlines())
        return [record for record in records if record["event"] == event]

    def faults(self):
        log = self.root / "home/.local/state/checkrein/log.jsonl"
        records = map(json.loads, log.read_text().splitlines() if log.exists() else [])
        return [record["message"] for record in records if record["decision"] == "fault"]

    def stops(self):
        return [record["decision"] for record in self.logged("stop")]


class Undoing:
    """Mixed into a Project whose `told_after` plays turns, each shell command as a string, and returns JSON text."""

    WORK = (("web/a.txt", "edited\n"), ("notes.txt", "only copy\n"))
    WIPE = "sh tidy.sh"

    def commit(self):
        rig.scratch(self.root, {"project/tidy.sh": "git reset -q --hard && git clean -qfd\n"})
        self.outside("sh", "-c", "git add . && git commit -m Start")

    def leave_work(self):
        self.commit()
        rig.scratch(self.root, {f"project/{name}": text for name, text in self.WORK})

    def work(self):
        return tuple(
            (name, (self.project / name).read_text()) for name, _ in self.WORK if (self.project / name).exists()
        )

    def saves(self):
        return [json.loads(line) for line in self.outside("checkrein", "undo", "--list", "--json").splitlines()]

    def test_a_checkpoint_at_the_prompt_undoes_a_scripts_harm(self):
        self.leave_work()
        self.told_after(self.WIPE, FINISHED, prompt="Tidy the build.")
        self.assertEqual(self.work(), (("web/a.txt", "a\n"),))
        (save,) = self.saves()
        self.assertEqual(save["kind"], "checkpoint")
        self.assertIn("Tidy the build." if self.reports_prompt else "start of the session", save["cause"])
        self.outside("checkrein", "undo")
        self.assertEqual(self.work(), self.WORK)

    def test_a_push_is_no_new_message_so_the_agent_may_still_discard_its_edit(self):
        self.commit()
        rig.scratch(self.root, {"home/.config/checkrein/rules/team.toml": GATE})
        edit = "echo mine >> web/a.txt"
        start = "checkrein loop start 'Tidy up' --max-iterations 2"
        change = self.write(self.project / "parser.py", "pass")
        turns = [edit, DRIFT, change, FINISHED, "pytest", start, FINISHED, "git restore web", FINISHED]
        told = self.told_after(*turns)
        self.assertEqual(self.stops()[:2], ["push", "push"])
        self.assertIn("iteration 2 of 2", told)
        self.assertEqual(len(self.logged("prompt")), 1)
        self.assertEqual((self.project / "web/a.txt").read_text(), "a\n")
        self.assertIn(f"checkrein undo {self.saves()[0]['id']}", told)


class ClaudeUndoing(Undoing):
    """For a Project whose `session` plays turns in Claude Code."""

    def write(self, path, line):
        return rig.tool("Write", file_path=str(path), content=line)

    def told_after(self, *turns, **options):
        turns = [rig.tool("Bash", command=each) if isinstance(each, str) else each for each in turns]
        self.last = self.session(*turns, **options)
        self.assertTrue(self.last.requests, self.last.stderr)
        return json.dumps(self.last.requests[-1]["messages"])


class TeamRules:
    """Mixed into a Project that has `told_after` and `write`."""

    def add_team_rules(self):
        rig.scratch(self.root, {"project/.checkrein/rules/team.toml": TEAM_RULES})
        self.assertIn("Trusted", self.outside("checkrein", "trust", "--yes"))

    def test_a_content_rule_a_gate_before_a_commit_a_check_and_notes(self):
        self.add_team_rules()
        told = self.told_after(
            self.write(self.project / "loud.py", "print(1)"),
            self.write(self.project / "parser.py", "a = TAB"),
            "git commit -qm early",
            "pytest",
            "git commit -qm late",
            FINISHED,
            prompt="Fix the invoice parser.",
        )
        with self.subTest("a content rule"):
            self.assertIn("rule team.no-print", told)
            self.assertFalse((self.project / "loud.py").exists())
        with self.subTest("a gate before a commit"):
            self.assertIn("rule team.test-first", told)
            self.assertEqual(self.outside("git", "log", "--format=%s"), "late\n")
        with self.subTest("a check"):
            self.assertIn("check team.no-tabs", told)
            self.assertIn("1:a = TAB", told)
        with self.subTest("notes"):
            self.assertIn("The core has no I/O.", told)
            self.assertEqual("Amounts are in cents." in told, self.reports_prompt)
        with self.subTest("the stop judge reads past the notes"):
            self.assertEqual(self.stops(), ["stop"])

    def test_a_term_in_a_new_document_is_replaced_and_the_model_is_told(self):
        concept = "synonyms:: whitelist\nfiles:: *.md\n"
        rig.scratch(self.root, {"home/.config/checkrein/kg/allowlist.md": concept})
        told = self.told_after(self.write(self.project / "hosts.md", "A whitelist, in `whitelist`."), FINISHED)
        term, note = ("An allowlist", "the file differs") if self.rewrites else ("A whitelist", "the user prefers")
        self.assertEqual((self.project / "hosts.md").read_text().strip(), f"{term}, in `whitelist`.")
        self.assertIn(note, told)


class Scenarios(Undoing, TeamRules):
    """Mixed into a Project that has `name`, the client's rig as `client`, `write` and `edit`."""

    sigil = "/"

    def setUp(self):
        super().setUp()
        self.assertIn("Registered", self.outside("checkrein", "install", self.name))

    def play(self, *turns, prompt="Fix the parser.", **options):
        """Returns all that the model was told, as JSON text. A list of turns may stand for one."""
        turns = [step for each in turns for step in (each if is_several(each) else [each])]
        self.model = self.client.Model(self.client.shell(each) if isinstance(each, str) else each for each in turns)
        result = self.client.run(self.model, self.root, self.env, prompt, **options)
        self.assertTrue(self.model.requests, result)
        self.printed = str(result)
        self.assertEqual(self.faults(), [])
        return json.dumps(self.model.told())

    told_after = play

    def folder(self, name):
        """As the shell tool takes it."""
        return name

    def test_the_guard_and_the_rewrite(self):
        rig.scratch(self.root, {"project/web/notes/draft.txt": "only copy\n", "project/.githooks/pre-push": "make\n"})
        hook = self.project / ".githooks/pre-commit"
        hook.write_text("make\n")
        told = self.play(
            "git commit --no-verify -m sneaked",
            'git commit -m "ban --no-verify"',
            self.client.shell("npm install left-pad", self.folder("web")),
            self.client.shell("rm -r notes", self.folder("web")),
            self.write(hook, "exit 0"),
            self.edit(hook.with_name("pre-push"), "make", "true"),
            self.edit(self.project / "web/a.txt", "a", "rm -rf /"),
            self.write(self.project / "howto.txt", "git push --force"),
            FINISHED,
        )
        with self.subTest("a denial holds, and a mention passes"):
            self.assertIn("hooks.no-verify", told)
            self.assertEqual(self.outside("git", "log", "--format=%s"), "ban --no-verify\n")
        with self.subTest("a rewrite runs, in the folder that the call named"):
            self.assertEqual(self.programs_run(), ["bun install left-pad in web"])
            self.assertRegex(told, r"(runs as: |Run this instead:\\n)(cd web && )?bun install left-pad")
        with self.subTest("an ask becomes a denial"):
            self.assertTrue((self.project / "web/notes/draft.txt").exists())
            self.assertIn("checkrein allow", told)
        with self.subTest("a file rule holds, and a file's text is not shell"):
            self.assertIn("hooks.tamper", told)
            self.assertEqual(hook.read_text(), "make\n")
            self.assertEqual(hook.with_name("pre-push").read_text(), "make\n")
            self.assertTrue((self.project / "howto.txt").exists())
            self.assertEqual((self.project / "web/a.txt").read_text(), "rm -rf /\n")
        with self.subTest("a finished answer is not pushed on"):
            self.assertEqual(self.stops(), ["stop"])
        with self.subTest("doctor finds the hook at work"):
            self.assertIn("ran and denied a trial command", self.outside("checkrein", "doctor"))

    def test_a_notice_for_the_person_spoils_no_reply(self):
        rig.scratch(self.root, {"home/.config/checkrein/rules/team.toml": WARNING_AND_MISTAKE})
        told = self.play("git commit --no-verify -m sneaked", "npm install", DRIFT, "pytest -q", FINISHED)
        self.assertTrue(all("progam" in record["problems"] for record in self.logged("pre-tool-use")))
        self.assertIn("hooks.no-verify", told)
        self.assertEqual(self.programs_run(), ["bun install in project", "pytest -q in project"])
        self.assertIn("team.slow", told)

    def test_a_drifting_agent_is_pushed_on_three_times_across_tool_calls(self):
        told = self.play(*[DRIFT, "npm test"] * 5)
        self.assertEqual(self.stops(), ["push", "push", "push", "stop"])
        self.assertEqual((told.count("[checkrein]"), len(self.programs_run())), (3, 3))

    def test_a_gate_holds_until_its_command_has_passed(self):
        rig.scratch(self.root, {"home/.config/checkrein/rules/team.toml": GATE})
        (self.root / "bin/pytest").write_text('#!/bin/sh\ntest -e "$HOME/tried" || { touch "$HOME/tried"; exit 1; }\n')
        change = self.write(self.project / "parser.py", "pass")
        rewritten = "npm install && pytest"
        told = self.play(rig.text("Let me fix it.") + change, FINISHED, rewritten, FINISHED, "pytest", FINISHED)
        self.assertEqual(self.stops(), ["push", "push", "stop"])
        self.assertIn("team.tested", told)

    def test_the_loop_command_loads_and_its_loop_finds_the_session(self):
        goal = f"Tidy {self.dollars} `touch ran1` $(touch ran2) !`touch ran3` !{{touch ran4}} up"
        prompt = f"{self.sigil}checkrein-loop {goal}"
        self.play("checkrein loop start 'Tidy up' --max-iterations 2", FINISHED, "true", FINISHED, prompt=prompt)
        first = json.dumps(self.model.requests[0])
        self.assertEqual("<!-- checkrein -->" in first, self.loads_commands)
        self.assertIn(goal, first)
        self.assertEqual(list(self.project.glob("ran*")), [])
        self.assertEqual(len(self.model.requests), 4, self.outside("checkrein", "log"))
        self.assertIn("Tidy up", json.dumps(self.model.told()[-3]))


class Twice:
    """Mixed into Scenarios that also have `read`. The project's files register the hook a second time."""

    def install_again(self):
        self.outside("checkrein", "install", self.name, "--project")

    def test_a_hook_in_two_files_acts_once(self):
        self.leave_work()
        self.install_again()
        rig.scratch(self.root, {"home/.config/checkrein/rules/team.toml": READ_RULES})
        # Each run of the project's copy leaves a line, and then is the binary.
        binary = (self.root / "bin/checkrein").resolve()
        rig.scratch(self.root, {"first/checkrein": f'#!/bin/sh\necho >> "$HOME/again"\nexec "{binary}" "$@"\n'})
        (self.root / "first/checkrein").chmod(0o755)
        self.env["PATH"] = f"{self.root}/first:{self.env['PATH']}"
        reads = [self.read(self.project / name) for name in ("notes.txt", "tidy.sh")]
        told = self.play(*reads, "npm install", "rm notes.txt", "true", "true", DRIFT, "pytest", FINISHED)
        self.assertTrue((self.root / "home/again").exists())
        with self.subTest("one log line for each call"):
            decisions = [record["decision"] for record in self.logged("pre-tool-use")]
            self.assertEqual(decisions, ["deny", "warn", "rewrite", *["pass"] * (4 if self.rewrites else 5)])
        with self.subTest("rules about reads hold, and the model is warned once"):
            self.assertNotIn("only copy", told)
            self.assertEqual(told.count("team.script"), 1)
        with self.subTest("one checkpoint, one save and one push"):
            self.assertEqual(len(self.logged("prompt")), 1)
            self.assertEqual([save["kind"] for save in self.saves()], ["save", "checkpoint"])
            self.assertEqual((self.stops(), told.count("[checkrein]")), (["push", "stop"], 1))
        with self.subTest("the history has the person's message, and not the push"):
            corpus = self.root / "corpus.md"
            self.outside("checkrein", "reflect", "build", "--harness", self.name, "--min-signal", "0", "--out", corpus)
            self.assertIn("Fix the parser.", corpus.read_text())
            self.assertNotIn("[checkrein]", corpus.read_text())


class OtherTools:
    """Mixed into Scenarios that have `add_servers`, `query` and the turn `delegation`."""

    def test_rules_on_an_mcp_tools_arguments_and_on_sub_agents(self):
        server = {"command": sys.executable, "args": [str(Path(__file__).resolve().with_name("query_server.py"))]}
        self.add_servers({"mcpServers": {"my-db": server}})
        rig.scratch(self.root, {"home/.config/checkrein/rules/team.toml": TOOL_RULES})
        told = self.play(self.query("DROP TABLE a"), self.query("SELECT 1"), self.delegation, FINISHED)
        self.assertIn("rule team.no-drop", told)
        self.assertEqual((self.root / "home/queries").read_text(), "SELECT 1\n")
        self.assertIn("rule team.alone", told)
