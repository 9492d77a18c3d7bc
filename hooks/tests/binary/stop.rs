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
fn an_ing_form_that_is_a_subject_or_follows_a_verdict_promises_nothing() {
    let sandbox = Sandbox::new();
    for report in [
        "Fixed. Removing it eliminates the warning.",
        "The import was unused. Removing it silences the linter now.",
        "The lock was stale. Deleting the file unblocked the build.",
        "Adding the index speeds the query up.",
        "The flag is not needed. Dropping it suffices.",
        "Done. Running it twice gave the same output.",
    ] {
        Session::new(&sandbox, "Fix it").edit("src/app.py").let_through(report);
    }
    for promise in
        ["Fixed. Running the tests now.", "Updating the docs for the new flags.", "Checking the failed tests."]
    {
        Session::new(&sandbox, "Fix it").edit("src/app.py").pushed(promise);
    }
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

#[test]
fn judge_goes_on_past_a_file_with_no_typed_turn_or_no_transcript() {
    let sandbox = Sandbox::new();
    let untyped = sandbox.write("untyped.jsonl", json!({ "type": "summary", "summary": "A title" }).to_string());
    let mut session = Session::new(&sandbox, "Fix it");
    let typed = session.say(DRIFT).path.to_str().unwrap();
    for (first, code) in [(&*untyped, 0), ("README.md", 1), ("missing.jsonl", 1)] {
        let output = sandbox.run(&["judge", first, typed]);
        assert_has(&output.stderr, first);
        assert_has(&output.stdout, "push  ");
        assert_eq!(output.code, code, "{first}");
    }
    assert_eq!(sandbox.run(&["judge", &untyped]).code, 1);
}
