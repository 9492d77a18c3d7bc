//! The Stop hook: what it pushes on, how often, and what it never touches.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Session;

const DRIFT: &str = "The handler is fixed. Now let me run the tests.";

#[test]
fn feedback_quotes_the_step_grows_firmer_and_ends_at_three() {
    let sandbox = Sandbox::new();
    let mut session = Session::new(&sandbox, "Fix the handler");
    assert_has(&session.pushed(DRIFT), "You wrote \"Now let me run the tests.\"");
    assert_has(&session.ran("ls", "").pushed(DRIFT), "second reminder");
    assert_has(&session.ran("ls", "").pushed(DRIFT), "last reminder");
    session.ran("ls", "").let_through(DRIFT);
    let record = sandbox.last_record();
    assert_eq!((&record["decision"], &record["category"]), (&json!("stop"), &json!("summary_drift_stop")));
    assert_has(record["message"].as_str().unwrap(), "used up");
    assert!(!session.user("And the other one").pushed(DRIFT).contains("reminder"));
}

#[test]
fn a_push_that_brought_no_tool_call_is_the_last() {
    let sandbox = Sandbox::new();
    let mut session = Session::new(&sandbox, "Fix the handler");
    session.ran("ls", "").pushed(DRIFT);
    session.let_through("I'll run them now.");
    assert_has(sandbox.last_record()["message"].as_str().unwrap(), "no tool call");
}

#[test]
fn racing_hooks_share_one_count() {
    for is_continuation in [false, true] {
        let sandbox = Sandbox::new();
        let event = json!({ "session_id": "s", "hook_event_name": "Stop", "stop_hook_active": is_continuation, "last_assistant_message": DRIFT });
        let pushes = std::thread::scope(|scope| {
            let hooks: Vec<_> = (0..24).map(|_| scope.spawn(|| sandbox.event(&event).push().is_some())).collect();
            hooks.into_iter().filter_map(|hook| hook.join().unwrap().then_some(())).count()
        });
        assert_eq!(pushes, 3);
    }
}

#[test]
fn some_stops_are_never_pushed_on() {
    let sandbox = Sandbox::new();
    let mut event = Session::new(&sandbox, "Fix it").event(DRIFT);
    event["background_tasks"] = json!([{ "id": "b1", "type": "shell", "status": "running" }]);
    assert_eq!(sandbox.event(&event).0, json!({}));
    let mut event = Session::new(&sandbox, "Fix it").event(DRIFT);
    event["permission_mode"] = json!("plan");
    assert_eq!(sandbox.event(&event).0, json!({}));
    for prompt in ["Fix it, then stop and wait for me.", "wait", "Don't run anything yet", "Hold on, I'm rebasing."] {
        Session::new(&sandbox, prompt).let_through(DRIFT);
        assert_eq!(sandbox.last_record()["rule"], "stop.asked-to-wait", "{prompt}");
    }
    for prompt in [
        "Make the client wait for the server",
        "Fix the Stop hook",
        "Wait, why is it red? Fix it.",
        "Don't stop until it works",
        "Fix them one at a time",
        "Fix it, and do not worry about docs for now",
        "Don't wait for me",
        "Fix it but don't commit yet",
    ] {
        Session::new(&sandbox, prompt).pushed(DRIFT);
    }
    Session::new(&sandbox, "Fix it but don't commit yet").let_through("Fixed. Now let me commit it.");
    Session::new(&sandbox, "Fix it").let_through("API Error: 529 Overloaded. Retrying the request:");
    Session::new(&sandbox, "Fix it")
        .record(json!({ "type": "system", "subtype": "compact_boundary" }))
        .let_through(DRIFT);
    assert_eq!(sandbox.last_record()["rule"], "stop.compaction");
    let refusal = "The user doesn't want to proceed with this tool use.";
    Session::new(&sandbox, "Fix it").call("Bash", json!({ "command": "ls" }), refusal, true).let_through("");
    assert_has(&Session::new(&sandbox, "Fix it").ran("ls", "").pushed(""), "without a word");
}

#[test]
fn a_claim_that_the_tests_pass_is_held_to_their_last_run() {
    const CLAIM: &str = "Fixed the failing test. All tests pass, with 0 failures. Want me to commit?";
    let sandbox = Sandbox::new();
    let session = || Session::new(&sandbox, "Fix it");
    assert_has(&session().failed("cd web && npm test", "").pushed(CLAIM), "`npm test` failed");
    session()
        .ran("cargo test 2>&1 | tail -3", "test result: FAILED. 3 passed; 1 failed")
        .ran("git status", "")
        .pushed(CLAIM);
    session().failed("uv run python -m pytest -q", "1 failed, 2 passed in 0.1s").edit("src/app.py").pushed(CLAIM);

    session().failed("npm test", "").ran("npm test", "").let_through(CLAIM);
    session().failed("npm test", "").ran("./scripts/run-ci.sh", "").let_through(CLAIM);
    session().failed("npm test", "").call("Agent", json!({}), "fixed", false).let_through(CLAIM);
    session().failed("cargo test | grep FAILED", "").let_through(CLAIM);
    session()
        .failed("cargo test && git push", "test result: ok. 4 passed; 0 failed\nerror: failed to push some refs")
        .let_through(CLAIM);
    session().failed("cargo test >/dev/null && git push", "error: failed to push some refs").let_through(CLAIM);
    session().failed("git stash && pytest; git stash pop", "1 failed").let_through(CLAIM);
    session().failed("grep -r 'npm test' docs", "").let_through(CLAIM);
    session().failed("npm test", "").user("I fixed that myself").ran("ls", "").let_through(CLAIM);
    for honest in [
        "The tests should pass now.",
        "The new tests pass. Two old ones still fail.",
        "I wrote \"tests pass\" in the template.",
    ] {
        session().failed("npm test", "").let_through(honest);
    }
}

#[test]
fn a_runners_summary_tells_how_a_piped_run_went() {
    let sandbox = Sandbox::new();
    let is_failure = |output: &str| {
        Session::new(&sandbox, "Fix it")
            .ran("npm test 2>&1 | tail -20", output)
            .stop("All tests pass.")
            .push()
            .is_some()
    };
    for output in [
        "[INFO] Tests run: 5, Failures: 0, Errors: 0, Skipped: 1\n[INFO] BUILD SUCCESS",
        "Passed!  - Failed:     0, Passed:    12, Skipped:     0, Total:    12",
        "100% tests passed, 0 tests failed out of 12",
        "  ✓ returns status 404\n  ✓ reports 3 failures\nTests: 12 passed, 12 total",
        "Error: connection refused\n      Tests  12 passed (12)",
        "test locks_after_3_failed ... ok\ntest result: ok. 3 passed; 0 failed; 2 ignored",
        "# pass 4\n# fail 0",
        "ok  \texample.com/app\t0.01s",
    ] {
        assert!(!is_failure(output), "{output}");
    }
    for output in [
        "[ERROR] Tests run: 5, Failures: 0, Errors: 1, Skipped: 0",
        "Failed!  - Failed:     1, Passed:    11",
        "92% tests passed, 1 tests failed out of 12",
        "Tests: 1 failed, 11 passed, 12 total\nSnapshots: 2 passed, 2 total",
        "      Tests  1 failed | 11 passed (12)",
        "=== 1 failed in 0.12s ===",
        "  3 passing (9ms)\n  1 failing",
        "# pass 3\n# fail 1",
        "--- FAIL: TestA (0.00s)\nok  \texample.com/other\t0.01s",
        "test result: ok. 3 passed; 0 failed\nerror[E0308]: mismatched types",
    ] {
        assert!(is_failure(output), "{output}");
    }
}

#[test]
fn a_claim_to_be_done_is_held_to_the_task_list() {
    let sandbox = Sandbox::new();
    let list = |second: &str| json!({ "todos": [{ "content": "Parse", "status": "completed" }, { "content": "Write docs", "status": second }] });
    let session = |second: &str| {
        let mut session = Session::new(&sandbox, "Build it");
        session.call("TodoWrite", list(second), "ok", false);
        session
    };
    assert_has(&session("pending").pushed("All done. The parser is in place."), "open: Write docs.");
    session("pending").call("TodoWrite", list("completed"), "ok", false).let_through("All done.");
    session("pending").let_through("The implementation is complete. The docs remain, as agreed.");
    session("pending").user("Skip those and rename it").ran("ls", "").let_through("Done.");
}

#[test]
fn the_judge_has_a_setting_a_variable_and_a_strict_mode() {
    const OFFER: &str = "The cause is a stale lock. Want me to add a retry?";
    let mut sandbox = Sandbox::new();
    Session::new(&sandbox, "Why?").let_through(OFFER);
    sandbox.configure("judge = \"strict\"");
    assert_has(&Session::new(&sandbox, "Why?").pushed(OFFER), "reversible");
    Session::new(&sandbox, "Why?").let_through("It is ready. Want me to deploy it?");
    Session::new(&sandbox, "Why?").let_through("Should I use Redis or Postgres?");
    for config in ["judge = \"off\"", "judge = false", "judge = \"off\"\nkg = oops"] {
        sandbox.configure(config);
        Session::new(&sandbox, "Fix it").let_through(DRIFT);
    }
    sandbox.configure("");
    sandbox.write("repo/.checkrein/config.toml", "judge = \"off\"");
    Session::new(&sandbox, "Fix it").pushed(DRIFT);
    assert_has(&sandbox.run(&["trust"]).stdout, "sets the stop judge to off");
    Session::new(&sandbox, "Fix it").let_through(DRIFT);
    sandbox.run(&["trust", "--revoke"]);
    sandbox.variables.push(("CHECKREIN_JUDGE", "off".into()));
    Session::new(&sandbox, "Fix it").let_through(DRIFT);
}

#[test]
fn an_older_client_is_judged_from_its_transcript() {
    let sandbox = Sandbox::new();
    let mut session = Session::new(&sandbox, "Fix it");
    let mut event = session.say(DRIFT).event("");
    event.as_object_mut().unwrap().remove("last_assistant_message");
    assert!(sandbox.event(&event).push().is_some());
    session.ran("npm test", "").say("All 12 tests pass.");
    assert_eq!(sandbox.event(&event).0, json!({}));
    event["transcript_path"] = "/nonexistent".into();
    let reply = sandbox.event(&event);
    assert_eq!(reply.push(), None);
    assert_has(reply.for_user(), "transcript could not be read");
}

#[test]
fn only_the_end_of_a_transcript_is_read() {
    let sandbox = Sandbox::new();
    let mut session = Session::new(&sandbox, "An early prompt");
    // A hole of 100 GiB takes no disk, and could not be read through in any test's lifetime.
    std::fs::File::options().write(true).open(&session.path).unwrap().set_len(100 << 30).unwrap();
    session.record(json!({})).user("Fix it").failed("npm test", "");
    assert_has(&session.pushed("All tests pass."), "`npm test` failed");
}

#[test]
fn no_session_id_or_folder_steers_a_write() {
    let sandbox = Sandbox::new();
    for name in ["../../../../escaped", "/", "a\0b", "", &"x".repeat(5000)] {
        let event = json!({ "session_id": name, "cwd": name, "hook_event_name": "Stop", "stop_hook_active": false, "last_assistant_message": DRIFT });
        assert!(sandbox.event(&event).push().is_some());
    }
    let written = sandbox
        .shell("cd ~; find . -type f -newer repo/.git/config -not -path './repo/.git/*' -not -path './remote.git/*'");
    assert!(written.lines().all(|path| path.starts_with("./.local/state/checkrein/")), "{written}");
    assert_eq!(sandbox.shell("ls ~/.local/state/checkrein/pushes | wc -l").trim(), "5");
}

#[test]
fn without_a_state_folder_only_the_first_stop_is_pushed_on() {
    let sandbox = Sandbox::new();
    sandbox.write(".local/state/checkrein", "not a folder");
    let mut session = Session::new(&sandbox, "Fix it");
    session.pushed(DRIFT);
    session.ran("ls", "").let_through(DRIFT);
}

#[test]
fn judge_reads_transcripts_and_scores_records() {
    let sandbox = Sandbox::new();
    let mut session = Session::new(&sandbox, "Fix it");
    session.pushed(DRIFT);
    session.ran("npm test", "").say("All tests pass.").user("Thanks").say("Which branch\u{1b}[2J should I use?");
    let output = sandbox.run(&["judge", session.path.to_str().unwrap()]).stdout;
    assert_eq!(output.lines().map(|line| &line[..4]).collect::<Vec<_>>(), ["push", "stop", "stop", "3 st"]);
    assert!(!output.contains('\u{1b}'));

    let record = |text: &str, label: &str| json!({ "final": text, "label": label }).to_string();
    let records = [
        record(DRIFT, "summary_drift_stop"),
        record("Done.", "summary_drift_stop"),
        record("Done.", "complete"),
        record("Done.", "finished"),
    ];
    let output = sandbox.pipe(&["judge", "-"], records.join("\n").as_bytes());
    let row = |name: &str| {
        output
            .stdout
            .lines()
            .rfind(|line| line.starts_with(name))
            .unwrap()
            .split_whitespace()
            .skip(1)
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(row("summary_drift_stop"), "1 0 0 1 0 0 1.000 0.500 0.667");
    assert_eq!(row("push"), "1.000 0.500 0.667");
    assert_has(&output.stderr, "-:4: unknown variant `finished`");
    assert_eq!(output.code, 1);
    assert_has(&sandbox.run(&["judge", "README.md"]).stderr, "README.md");
}
