//! Loops without a predictor. `tests/clients/real_predictor.py` has those with one.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Session;

const GOAL: &str = "Port every \"$module\" to async";

fn looping<'a>(sandbox: &'a Sandbox, flags: &[&str]) -> Session<'a> {
    let session = Session::new(sandbox, "Go");
    let output = sandbox.run(&[&["loop", "start", GOAL, "--session", &session.id], flags].concat());
    assert_has(&output.stdout, "GOAL COMPLETE");
    session
}

fn status(sandbox: &Sandbox) -> String {
    sandbox.run(&["loop", "status"]).stdout
}

#[test]
fn each_stop_is_answered_with_the_goal_until_the_phrase_is_declared() {
    let sandbox = Sandbox::new();
    let mut session = looping(&sandbox, &[]);
    let endings = [
        "One module is ported.",
        "I will write GOAL COMPLETE when it is.",
        "Not yet:\n```\nGOAL COMPLETE\n```",
        "Two left. Want me to continue?",
        "Please note that the parser is still to do.",
        "Why did it fail? The token was wrong. Fixed now.",
        "Ready for the next module?",
        "Want me to continue with the migration of the parser?",
        "GOAL COMPLETE - once the last one is ported.",
        "That is three. Let me know if you need anything else.",
    ];
    for (text, iteration) in endings.into_iter().zip(2..) {
        let prompt = session.ran("ls", "").pushed(text);
        assert_has(&prompt, GOAL);
        assert_has(&prompt, &format!("iteration {iteration} of 20"));
    }
    assert_has(&status(&sandbox), "in iteration 11 of 20");
    assert_has(session.let_through("All ported.\n\n**GOAL COMPLETE**").for_user(), "the goal is met");
    for declared in ["GOAL COMPLETE — all 40 tests pass.", "Status: GOAL COMPLETE"] {
        looping(&sandbox, &[]).let_through(declared);
    }
    assert_eq!(status(&sandbox), "There is no loop.\n");
}

#[test]
fn a_loop_hands_back_at_its_cap_when_idle_and_when_the_person_is_needed() {
    let sandbox = Sandbox::new();
    let ended = |rule: &str| {
        assert_eq!((sandbox.last_record()["rule"].as_str(), &*status(&sandbox)), (Some(rule), "There is no loop.\n"))
    };
    let mut session = looping(&sandbox, &["--max-iterations", "2"]);
    session.ran("ls", "").pushed("Some done.");
    session.ran("ls", "").let_through("Now let me do the rest.");
    ended("loop.max-iterations");

    let mut session = looping(&sandbox, &[]);
    session.ran("ls", "").pushed("Some done.");
    session.pushed("Thinking.");
    session.let_through("Still thinking.");
    ended("loop.idle");

    for need in [
        "Which runtime should I use?",
        "I can't continue without the staging password.",
        "Should I drop the old table?",
        "Want me to run `git clean -fdx`?",
        "Shall I run `terraform apply`?",
        "Can I go ahead and uninstall Postgres from this machine?",
    ] {
        assert_has(looping(&sandbox, &[]).ran("ls", "").let_through(need).for_user(), need);
        ended("loop.needs-person");
    }
    for request in ["Stop for now.", "cancel the loop", "Stop working on that."] {
        looping(&sandbox, &[]).user(request).let_through("Stopping.");
        ended("loop.needs-person");
    }
    looping(&sandbox, &[]).user("Don't stop until all tests pass.").ran("ls", "").pushed("Some done.");
}

#[test]
fn the_phrase_does_not_open_a_gate() {
    let sandbox = Sandbox::new();
    sandbox.write("repo/.checkrein/rules/a.toml", "[[gate]]\nid = 'tests'\nchanged = 'src/**'\nrun = 'make test'");
    let mut session = looping(&sandbox, &[]);
    for _ in 0..5 {
        assert_has(&session.edit("src/app.py").pushed("GOAL COMPLETE"), "Run `make test`");
    }
    session.ran("make test", "").let_through("GOAL COMPLETE");
}

#[test]
fn a_loop_belongs_to_one_session_and_waits_out_a_background_task() {
    let mut sandbox = Sandbox::new();
    assert_has(&sandbox.run(&["loop", "start", "x"]).stderr, "--session");
    sandbox.variables.push(("CLAUDE_CODE_SESSION_ID", "mine".into()));
    sandbox.run(&["loop", "start", "Fix", "it"]);
    assert_eq!(Session::new(&sandbox, "Go").let_through("GOAL COMPLETE").0, json!({}));
    let mut mine = Session::new(&sandbox, "Go");
    mine.id = "mine".into();
    let mut waiting = mine.event("Waiting.");
    waiting["background_tasks"] = json!([{ "status": "running" }]);
    let reply = sandbox.event(&waiting);
    assert_eq!(reply.push(), None);
    assert_has(reply.for_user(), "the loop waits");
    assert_has(&mine.ran("ls", "").pushed("Some done."), "Fix it");
    assert_eq!(sandbox.run(&["loop", "cancel", "--session", "other"]).stdout, "There is no loop to cancel.\n");
    assert_eq!(sandbox.run(&["loop", "cancel"]).stdout, "Cancelled the loop in iteration 2 of 20.\n");
    mine.ran("ls", "").let_through("Some done.");
    sandbox.run(&["loop", "start", "Serve it"]);
    waiting["last_assistant_message"] = json!("The server is up.\n\nGOAL COMPLETE");
    assert_has(sandbox.event(&waiting).for_user(), "the goal is met");
}

#[test]
fn expired_damaged_and_newer_state_lets_the_stop_through_and_says_so() {
    let sandbox = Sandbox::new();
    let a_day_ago = (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(25)).to_string();
    for (key, value, wanted) in [
        ("last_active", json!(a_day_ago), "idle for 24 hours"),
        ("goal", json!(7), "damaged"),
        ("v", json!(2), "newer checkrein"),
    ] {
        let mut session = looping(&sandbox, &[]);
        let path = sandbox.shell("ls ~/.local/state/checkrein/loops/*.json").trim().to_owned();
        let mut state: Value = serde_json::from_str(&sandbox.read(&path)).unwrap();
        assert_eq!(state["v"], 1);
        state[key] = value;
        sandbox.write(&path, state.to_string());
        assert_has(session.ran("ls", "").let_through("Some done.").for_user(), wanted);
        assert_eq!(std::fs::exists(path).unwrap(), key == "v");
    }
}

#[test]
fn bad_arguments_start_nothing() {
    let sandbox = Sandbox::new();
    for flags in [
        &[" "][..],
        &["x", "--max-iterations", "0"],
        &["x", "--predictor", "localhost"],
        &["x", "--predictor", "http://localhost/mcp?api_key=hunter22"],
        &["x", "--predictor", "http://localhost", "--threshold", "60"],
    ] {
        assert_ne!(sandbox.run(&[&["loop", "start", "--session", "s"], flags].concat()).code, 0, "{flags:?}");
    }
    assert_eq!(status(&sandbox), "There is no loop.\n");
}

#[test]
fn a_question_goes_to_the_person_when_there_is_no_predictor() {
    let sandbox = Sandbox::new();
    sandbox.run(&["loop", "start", "x", "--session", "s1"]);
    assert_eq!(sandbox.tool(&[], "AskUserQuestion", json!({ "questions": [{ "question": "Which?" }] })).0, json!({}));
}
