//! Every client's store, as `reflect` finds and reads it.

use std::io::Write;

use rusqlite::Connection;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, in_checkout};

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

pub fn typed(text: &str) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": text}})
}

impl Sandbox {
    /// Writes a Claude Code session that worked in `folder`.
    pub fn session(&self, id: &str, folder: &str, records: &[Value]) -> String {
        let mut records = records.to_vec();
        records.iter_mut().for_each(|record| record["cwd"] = json!(self.home.join(folder)));
        self.write(&format!(".claude/projects/-project/{id}.jsonl"), lines(&records))
    }

    pub fn reflect(&self, arguments: &[&str]) -> Value {
        let output = self.run(&[&["reflect"], arguments, &["--json"]].concat());
        assert_eq!(output.code, 0, "{output:?}");
        serde_json::from_str(&output.stdout).unwrap()
    }

    pub fn corpus(&self) -> String {
        self.read(".local/state/checkrein/reflect/corpus.md")
    }

    /// The lines of the last corpus that are quoted from a history.
    pub fn quoted(&self) -> Vec<String> {
        self.corpus().lines().filter_map(|line| Some(line.strip_prefix("    ")?.to_owned())).collect()
    }

    fn everything_typed(&self) -> Vec<String> {
        self.reflect(&["build", "--min-signal", "0"]);
        let mut quoted = self.quoted();
        quoted.sort();
        quoted
    }
}

fn pi(id: &str, text: &str) -> String {
    lines(&[
        json!({"type": "session", "version": 3, "id": id, "cwd": "/work"}),
        json!({"type": "message", "message": {"role": "user", "content": [{"type": "text", "text": text}]}}),
    ])
}

fn codex(header: Value, text: &str) -> String {
    let message = json!({"type": "event_msg", "payload": {"type": "user_message", "message": text}});
    lines(&[json!({"type": "session_meta", "payload": header}), message])
}

#[test]
fn each_store_is_found_and_no_sub_agent_is_heard() {
    let sandbox = Sandbox::new();
    sandbox.session("a", "repo", &[typed("claude")]);
    let mut spawned = typed("spawned");
    spawned["isSidechain"] = json!(true);
    sandbox.session("agent-1", "repo", &[spawned]);
    sandbox.write(".claude/projects/-project/a/subagents/agent-2.jsonl", lines(&[typed("spawned")]));
    sandbox.write(".codex/sessions/2026/01/02/rollout-a.jsonl", codex(json!({"source": "cli"}), "codex"));
    sandbox.write(".codex/archived_sessions/rollout-b.jsonl", codex(json!({}), "codex archived"));
    sandbox.write(
        ".codex/sessions/2026/01/02/rollout-c.jsonl",
        codex(json!({"source": {"subagent": "review"}}), "spawned"),
    );
    let gemini = |text| json!({"id": "1", "type": "user", "content": text});
    sandbox.write(".gemini/tmp/app/chats/session-a.jsonl", lines(&[json!({"sessionId": "a"}), gemini("gemini")]));
    sandbox.write(
        ".gemini/tmp/app/chats/session-a.json",
        json!({"sessionId": "a", "messages": [gemini("stale")]}).to_string(),
    );
    sandbox.write(
        ".gemini/tmp/app/chats/session-b.json",
        format!("{:#}", json!({"sessionId": "b", "messages": [gemini("gemini old")]})),
    );
    sandbox.write(
        ".gemini/tmp/app/chats/session-c.jsonl",
        lines(&[json!({"sessionId": "c", "kind": "subagent"}), gemini("spawned")]),
    );
    sandbox.write(".gemini/tmp/app/.project_root", "/code/app\n");
    sandbox.write(".pi/agent/sessions/--work--/1_a.jsonl", pi("a", "pi"));
    sandbox.write(".pi/agent/sessions/--work--/1_a/run.jsonl", pi("b", "spawned"));
    let title = format!("{:255}\n", json!({"type": "title", "title": "A title"}).to_string());
    sandbox.write(".omp/agent/sessions/-work/1_c.jsonl", title + &pi("c", "omp"));
    sandbox.write(".omp/profiles/job/agent/sessions/-work/1_d.jsonl", pi("d", "omp profile"));
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(pi("e", "omp archived").as_bytes()).unwrap();
    sandbox.write(".omp/agent/archive/sessions/-work/1_e.jsonl.gz", packed.finish().unwrap());

    let expected =
        ["claude", "codex", "codex archived", "gemini", "gemini old", "omp", "omp archived", "omp profile", "pi"];
    assert_eq!(sandbox.everything_typed(), expected);
    assert_has(&sandbox.corpus(), "gemini, in `/code/app`");
    assert_has(&sandbox.corpus(), "titled `A title`");
    assert_eq!(sandbox.reflect(&["count", "--harness", "pi,claude-code"])["sessions_seen"], 2);
    assert_eq!(sandbox.run(&["reflect", "count"]).stderr, "");
}

#[test]
fn variables_move_the_stores_and_a_shared_one_is_read_once() {
    let mut sandbox = Sandbox::new();
    sandbox.session("a", "repo", &[typed("usual place")]);
    sandbox.write("c/project/a.jsonl", lines(&[typed("claude")]));
    sandbox.write("p/folder/a.jsonl", pi("a", "pi"));
    for (name, folder) in
        [("REFLECT_CLAUDE_PROJECTS", "c"), ("REFLECT_PI_SESSIONS", "p"), ("REFLECT_OMP_SESSIONS", "p")]
    {
        sandbox.variables.push((name, format!("{}/{folder}", sandbox.home.display())));
    }
    assert_eq!(sandbox.everything_typed(), ["claude", "pi"]);
    sandbox.variables.push(("REFLECT_OPENCODE_DB", "/mistyped.db".to_owned()));
    assert_has(&sandbox.run(&["reflect", "count"]).stderr, "nothing is at the path in REFLECT_OPENCODE_DB");
    assert_eq!(sandbox.reflect(&["doctor"])["sessions_seen"], 2);
}

#[test]
fn what_cannot_be_read_is_counted_and_skipped() {
    let sandbox = Sandbox::new();
    let (before, after) = (lines(&[typed("before")]), lines(&[json!({"type": "novel"}), typed("after")]));
    sandbox.write(".claude/projects/p/a.jsonl", format!("{before}{{\"type\":\"user\",\"mess\n\n{after}{{\"ty"));
    sandbox.shell("cd ~/.claude/projects/p; mkfifo pipe.jsonl; ln -s nowhere link.jsonl; touch empty.jsonl");
    assert_eq!(sandbox.everything_typed(), ["after", "before"]);
    let skipped = "skipped 2 torn lines, 1 unknown record, 2 unreadable files";
    assert_has(&sandbox.run(&["reflect", "build"]).stderr, skipped);
    assert_has(&sandbox.run(&["reflect", "doctor"]).stdout, skipped);
}

#[test]
fn a_store_in_an_unknown_format_is_never_shown_as_empty() {
    let new_shape = json!({"type": "user", "message": {"parts": ["no"]}});
    let item = |role| json!({"type": "response_item", "payload": {"type": "message", "role": role, "content": "no"}});
    let moved = json!({"type": "event_msg", "payload": {"type": "user_message", "text": "no"}});
    let context = json!({"type": "user", "content": "<session_context>x</session_context>"});
    for (path, content) in [
        (".codex/sessions/rollout-a.jsonl", lines(&[json!({"type": "session_meta"}), item("user")])),
        (".codex/sessions/rollout-a.jsonl", lines(&[json!({"type": "session_meta"}), item("assistant")])),
        (".codex/sessions/rollout-a.jsonl", lines(&[moved])),
        (".pi/agent/sessions/p/a.jsonl", pi("a", "no").replace("content", "parts")),
        (".pi/agent/sessions/p/a.jsonl", pi("a", "no").replace("user", "human")),
        (".gemini/tmp/app/chats/session-a.jsonl", lines(&[context, json!({"type": "user", "parts": ["no"]})])),
        (".claude/projects/p/a.jsonl", lines(&[json!({"type": "user", "message": {"content": [{"value": "no"}]}})])),
        (".claude/projects/p/a.jsonl", lines(&[new_shape, json!({"type": "assistant"})])),
        (".codex/sessions/rollout-a.jsonl", lines(&[json!({"type": "session_meta"}), json!({"type": "turn_v2"})])),
        (".pi/agent/sessions/p/a.jsonl", "plain text".to_owned()),
        (".claude/projects/p/a.sqlite", "a new kind of file".to_owned()),
        (".codex/sessions/2026/01/02/rollout-a.jsonl.xz", "packed".to_owned()),
        (".gemini/tmp/app/chats/a.pb", "binary".to_owned()),
        (".local/share/opencode/opencode.db", "not a database, though long enough to be one".repeat(9)),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(path, content);
        for action in ["count", "build", "replay", "doctor"] {
            let output = sandbox.run(&["reflect", action]);
            assert_eq!(output.code, 1, "{output:?}");
            assert_has(&(output.stdout + &output.stderr), &format!("{path}: the format is not understood"));
        }
    }
}

#[test]
fn transcripts_that_lie_deeper_are_reported_and_a_prompt_of_only_an_image_is_not() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/projects/p/sessions/a.jsonl", lines(&[typed("no")]));
    assert_has(&sandbox.run(&["reflect", "count"]).stderr, "sessions/a.jsonl: the format is not understood");
    sandbox.session("b", "repo", &[json!({"type": "user", "message": {"content": [{"type": "image"}]}})]);
    assert_eq!(sandbox.run(&["reflect", "count"]).stderr, "");
}

#[test]
fn what_an_emptied_store_leaves_behind_is_no_fault_but_early_opencode_is() {
    let sandbox = Sandbox::new();
    for path in ["p/sessions-index.json", "p/.DS_Store", "p/memory/a.json", "p/a/tool-results/b.json"] {
        sandbox.write(&format!(".claude/projects/{path}"), "{}");
    }
    sandbox.write(".claude/projects/p/a/subagents/c.jsonl", lines(&[typed("spawned")]));
    sandbox.write(".gemini/tmp/app/logs.json", "[]");
    assert_eq!(["doctor", "replay"].map(|action| sandbox.run(&["reflect", action]).code), [0, 0]);
    sandbox.write(".local/share/opencode/storage/session/p/a.json", "{}");
    assert_has(&sandbox.run(&["reflect", "count"]).stderr, "storage/session: the format is not understood");
    let _migrated = Opencode::new(&sandbox);
    assert_eq!(sandbox.run(&["reflect", "doctor"]).code, 0);
}

#[test]
fn a_compressed_session_is_read_to_its_last_frame() {
    let sandbox = Sandbox::new();
    let frame = |text| compress_to_vec(codex(json!({}), text).as_bytes(), CompressionLevel::Fastest);
    sandbox.write(".codex/sessions/rollout-a.jsonl.zst", [frame("first"), frame("second")].concat());
    sandbox.write(".codex/sessions/rollout-b.jsonl.zst", frame("stale"));
    sandbox.write(".codex/sessions/rollout-b.jsonl", codex(json!({}), "resumed"));
    sandbox.write(".codex/sessions/rollout-c.jsonl.zst", &frame("cut")[..20]);
    assert_eq!(sandbox.everything_typed(), ["first", "resumed", "second"]);
    assert_has(&sandbox.run(&["reflect", "count"]).stderr, "rollout-c.jsonl.zst: not valid Zstandard");
}

struct Opencode(Connection);

impl Opencode {
    fn new(sandbox: &Sandbox) -> Self {
        let database = Connection::open(sandbox.write(".local/share/opencode/opencode.db", "")).unwrap();
        database.execute_batch("PRAGMA journal_mode = WAL").unwrap();
        database.execute_batch(&std::fs::read_to_string(in_checkout("tests/histories/opencode.sql")).unwrap()).unwrap();
        let project = "INSERT INTO project (id, worktree, time_created, time_updated, sandboxes) VALUES ('p', '/code/app', 0, 0, '[]')";
        database.execute_batch(project).unwrap();
        Opencode(database)
    }

    fn session(&self, id: &str, parent: Option<&str>, title: &str) {
        let insert = "INSERT INTO session (id, project_id, parent_id, slug, directory, title, version, time_created, time_updated)
            VALUES (?1, 'p', ?2, '', '/trees/' || ?1, ?3, '', 0, 0)";
        self.0.execute(insert, (id, parent, title)).unwrap();
    }

    fn message(&self, session: &str, time: i64, role: &str, parts: &[Value]) {
        let id = format!("{session}-{time}");
        self.0
            .execute(
                "INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)",
                (&id, session, time, json!({"role": role}).to_string()),
            )
            .unwrap();
        for (number, part) in parts.iter().enumerate() {
            let data = part.as_str().map_or_else(|| part.to_string(), str::to_owned);
            self.0
                .execute(
                    "INSERT INTO part VALUES (?1, ?2, ?3, 0, 0, ?4)",
                    (format!("{id}-{number}"), &id, session, data),
                )
                .unwrap();
        }
    }
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

#[test]
fn opencode_is_read_while_it_writes_and_is_left_as_it_was() {
    let sandbox = Sandbox::new();
    let opencode = Opencode::new(&sandbox);
    opencode.session("a", None, "Port it");
    opencode.message("a", 9, "user", &[text("second"), json!("{torn")]);
    let flagged = |flag: &str| json!({"type": "text", "text": "injected", flag: true});
    opencode.message("a", 1, "user", &[flagged("synthetic"), flagged("ignored"), text("first")]);
    let shell = json!({"type": "tool", "tool": "bash", "state": {"input": {"command": "git commit --no-verify"}}});
    opencode.message("a", 2, "assistant", &[text("an answer"), shell]);
    opencode.message("a", 3, "user", &[text("<pty_exited>\nID: 1\n</pty_exited>\nUse pty_read")]);
    opencode.message("a", 4, "user", &[text("<!-- checkrein -->\nRun the build.")]);
    opencode.session("b", Some("a"), "A sub-agent");
    opencode.message("b", 5, "user", &[text("spawned")]);
    opencode.session("c", None, "Port it (fork #1)");
    opencode.message("c", 20, "user", &[text("first")]);
    opencode.message("c", 21, "user", &[text("forked")]);
    opencode.0.execute_batch("BEGIN IMMEDIATE").unwrap();
    opencode.message("a", 30, "user", &[text("not committed")]);

    // Reading the files here would drop this process's locks on them.
    let digest = || sandbox.shell("cat ~/.local/share/opencode/opencode.db{,-wal} | cksum");
    let before = digest();
    let figures = sandbox.reflect(&["build", "--min-signal", "0"]);
    assert_eq!(sandbox.quoted(), ["first", "second", "forked"]);
    assert_eq!(figures["repositories"], json!([{"repository": "/code/app", "sessions": 2}]));
    assert_eq!(sandbox.reflect(&["count", "--harness", "opencode"])["harnesses"][0]["torn_lines"], 1);
    assert_eq!(sandbox.reflect(&["replay"])["denied"], 1);
    assert_eq!(before, digest());
    opencode.0.execute_batch("COMMIT").unwrap();
    drop(opencode);
    assert_eq!(sandbox.everything_typed().len(), 4);
}

#[test]
fn opencode_sessions_in_a_newer_schema_are_reported() {
    let sandbox = Sandbox::new();
    let opencode = Opencode::new(&sandbox);
    opencode.session("new", None, "");
    assert_eq!(sandbox.run(&["reflect", "count"]).code, 1);
    opencode.session("old", None, "");
    opencode.message("old", 1, "user", &[text("hello")]);
    assert_eq!(sandbox.run(&["reflect", "count"]).stderr, "");
    opencode.0.execute_batch("CREATE TABLE session_message (session_id, type, data)").unwrap();
    let add = |session: &str, words| {
        let row = (session, text(words).to_string());
        opencode.0.execute("INSERT INTO session_message VALUES (?1, 'user', ?2)", row).unwrap();
        sandbox.run(&["reflect", "count"]).stderr
    };
    assert_eq!(add("old", "hello"), "");
    assert_has(&add("old", "only here"), "not understood (1 session)");
    assert_has(&add("new", "hello"), "not understood (2 sessions)");
}

#[test]
fn of_the_users_own_slash_commands_only_the_arguments_are_kept() {
    let sandbox = Sandbox::new();
    let (opening, closing) = ("Never skip a step. Review this change:", "Do not stop before it is done.");
    sandbox.write(
        ".pi/agent/prompts/review.md",
        format!("---\ndescription: x\n---\n{opening} $@\n!`git status`\n{closing}\n"),
    );
    sandbox.write(".pi/agent/prompts/ship.md", "Commit and push, and never ask first.\n");
    let texts = [
        format!("{opening} the parser\n\n{closing}"),
        format!("{opening} x\nAn ending that the template no longer has."),
        "Commit and push, and never ask first.".to_owned(),
        "Commit and push, and never ask first.\n\nto main".to_owned(),
        "Never skip a step.".to_owned(),
    ];
    for (number, text) in texts.iter().enumerate() {
        sandbox.write(&format!(".pi/agent/sessions/p/{number}.jsonl"), pi(&number.to_string(), text));
    }
    assert_eq!(sandbox.everything_typed(), ["Never skip a step.", "the parser", "to main"]);
}
