//! A hook that a client reaches through two files acts once.

use serde_json::{Value, json};

use super::forms::{ALL, CLAUDE, COPILOT, DRIFT, DROID, at, send};
use crate::recovery::allow_at_terminal;
use crate::sandbox::Sandbox;

/// At the same time, by two commands.
fn twice(sandbox: &Sandbox, event: &Value) -> [Value; 2] {
    std::thread::scope(|scope| {
        ["claude", "copilot"].map(|flag| scope.spawn(move || send(sandbox, flag, event))).map(|it| it.join().unwrap())
    })
}

fn decisions(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.log().into_iter().map(|mut record| record["decision"].take()).collect()
}

#[test]
fn one_grant_serves_both_and_one_line_is_logged_and_one_push_made() {
    for form in ALL.iter().filter(|form| form.name != CLAUDE.name) {
        let sandbox = Sandbox::dirty();
        let call = form.shell(&sandbox, "git reset --hard");
        let answers = || twice(&sandbox, &call).map(|reply| at(&reply, form.decision).to_owned());
        assert_eq!(answers(), ["deny"; 2], "{}", form.name);
        allow_at_terminal(&sandbox, &[], "y");
        assert_eq!(answers(), [""; 2], "{}", form.name);
        assert_eq!(answers(), ["deny"; 2], "{}", form.name);
        let pushes = twice(&sandbox, &form.stop(&sandbox, DRIFT));
        assert_eq!(pushes.iter().filter(|reply| reply.pointer(form.push).is_some()).count(), 1, "{}", form.name);
        let mut logged = decisions(&sandbox);
        logged.retain(|decision| decision != "granted");
        assert_eq!(logged, ["deny", "allowed", "deny", "push"], "{}", form.name);
        assert_eq!(sandbox.run(&["undo", "--list", "--json"]).stdout.lines().count(), 1, "{}", form.name);
    }
}

#[test]
fn the_same_call_made_again_is_no_repeat() {
    let sandbox = Sandbox::new();
    for _ in 0..3 {
        send(&sandbox, "droid", &DROID.shell(&sandbox, "ls"));
    }
    assert_eq!(decisions(&sandbox), ["pass"; 3]);
}

#[test]
fn the_second_hook_may_be_given_the_first_ones_rewrite() {
    let sandbox = Sandbox::new();
    sandbox.configure("kg = [\"bun\"]");
    let mut event = COPILOT.shell(&sandbox, "npm install");
    event["tool_input"] = send(&sandbox, "copilot", &event)["modifiedArgs"].take();
    assert_eq!(send(&sandbox, "claude", &event), json!({}));
    assert_eq!(decisions(&sandbox), ["rewrite"]);
}

#[test]
fn no_record_is_kept_of_claude_codes_events() {
    let sandbox = Sandbox::new();
    send(&sandbox, "claude", &CLAUDE.shell(&sandbox, "ls"));
    assert_eq!(sandbox.shell("ls ~/.local/state/checkrein"), "log.jsonl\n");
}
