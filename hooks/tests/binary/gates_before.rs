//! Gates that hold a call.

use serde_json::json;

use crate::sandbox::{Reply, Sandbox, assert_has};
use crate::transcript::Session;

const LINT: &str = "changed = 'src/**'\nrun = 'npm run lint'\nbefore = 'git commit'";

fn gated(keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("repo/.checkrein/rules/team.toml", format!("[[gate]]\nid = 'team.it'\n{keys}"));
    sandbox
}

fn bash(session: &Session, command: &str) -> Reply {
    session.asks("Bash", json!({ "command": command }))
}

#[test]
fn a_commit_waits_for_its_gate_across_turns_and_the_turn_does_not() {
    let sandbox = gated(LINT);
    let mut session = Session::new(&sandbox, "Fix it");
    assert_eq!(bash(&session, "git commit -am x").decision(), "pass");
    session.ran("npm run lint", "").edit("src/app.py").let_through("Done.");
    session.user("Commit it");
    let denial = bash(&session, "git commit -am x");
    assert_has(denial.reason(), "team.it: This has to wait: src/app.py changed, and `npm run lint` has not run since.");
    assert_eq!((denial.decision(), &sandbox.last_record()["rule"]), ("deny", &json!("team.it")));
    assert_eq!(bash(&session, "git status").decision(), "pass");
    assert_has(bash(session.failed("npm run lint", ""), "git commit -am x").reason(), "failed when it last ran");
    assert_eq!(bash(session.ran("npm run lint", ""), "git commit -am x").decision(), "pass");
    assert_eq!(bash(&session, "npm run lint | tail; git commit -am x").decision(), "pass");
    assert_eq!(bash(&session, "echo a >> src/app.py && git commit -am x").decision(), "deny");
}

#[test]
fn on_one_line_the_command_counts_only_if_the_call_depends_on_it() {
    let sandbox = gated(LINT);
    let mut session = Session::new(&sandbox, "Fix it");
    session.edit("src/app.py");
    for (command, decision) in [
        ("npm run lint && git commit -am x", "pass"),
        ("cd . && timeout 60 npm run lint -- --fix && git add -A && git commit -m x", "pass"),
        ("bash -c 'npm run lint && git commit -am x'", "pass"),
        ("set -e\nnpm run lint\ngit commit -am x", "pass"),
        ("set -o pipefail && npm run lint | tail && git commit -am x", "pass"),
        ("if npm run lint; then git commit -am x; fi", "pass"),
        ("npm run lint || exit 1\ngit commit -am x", "pass"),
        ("if npm run lint; then :; else git commit -am x; fi", "deny"),
        ("set -e; npm run lint || true; git commit -am x", "deny"),
        ("set -o pipefail; npm run lint | tail; git commit -am x", "deny"),
        ("(cd /opt/other && npm run lint) && git commit -am x", "deny"),
        ("npm run lint -- --help && git commit -am x", "deny"),
        ("npm run lint; git commit -am x", "deny"),
        ("npm run lint || git commit -am x", "deny"),
        ("npm run lint | tail && git commit -am x", "deny"),
        ("git commit -am x && npm run lint", "deny"),
        ("npm run lint && sed -i s/a/b/ src/app.py && git commit -am x", "deny"),
    ] {
        assert_eq!(bash(&session, command).decision(), decision, "{command}");
    }
}

#[test]
fn each_commit_needs_a_change_of_its_own_which_a_script_may_make() {
    let sandbox = gated("changed = 'src/**'\nneeds_change = 'CHANGELOG.md'\nbefore = 'git commit'");
    let mut session = Session::new(&sandbox, "Fix it");
    assert_has(bash(session.edit("src/app.py"), "git commit -am x").reason(), "Update CHANGELOG.md first.");
    assert_eq!(bash(session.edit("CHANGELOG.md").edit("src/app.py"), "git commit -am x").decision(), "pass");
    assert_eq!(bash(session.ran("git commit -am x", ""), "git commit --amend").decision(), "pass");
    assert_eq!(bash(session.edit("src/app.py"), "git commit -am y").decision(), "deny");
    sandbox.shell("echo a > CHANGELOG.md");
    assert_eq!(bash(&session, "git add -A && git commit -m y").decision(), "pass");
    sandbox.shell("echo a >> src/app.py");
    assert_eq!(bash(&session, "git add src && git commit -m y").decision(), "deny");
}

#[test]
fn a_sub_agent_can_meet_a_gate_that_the_main_agent_armed() {
    let sandbox = gated(LINT);
    let (mut main, mut helper) = (Session::new(&sandbox, "Fix it"), Session::new(&sandbox, "Commit it"));
    main.edit("src/app.py");
    let commit = json!({ "agent_id": "a1", "tool_name": "Bash", "tool_input": { "command": "git commit -am x" } });
    assert_eq!(main.sends("PreToolUse", commit.clone()).decision(), "deny");
    let records = std::fs::read_to_string(&helper.ran("npm run lint", "").path).unwrap();
    sandbox.write(
        &format!("{}/subagents/agent-a1.jsonl", main.id),
        records.replace("\"cwd\"", "\"isSidechain\":true,\"cwd\""),
    );
    assert_eq!(main.sends("PreToolUse", commit).decision(), "pass");
}

#[test]
fn without_a_transcript_the_call_goes_on_and_the_person_is_told() {
    let sandbox = gated("run = 'make test'\nbefore = 'git push'");
    let reply = sandbox.bash("git push");
    assert_eq!(reply.decision(), "pass");
    assert_has(reply.for_user(), "transcript could not be read");
    assert_eq!(sandbox.bash("git status").for_user(), "");
    assert_has(bash(&Session::new(&sandbox, "Push"), "git push").reason(), "has not passed since the last change");
}

#[test]
fn a_gate_that_nothing_could_meet_is_an_error() {
    for (keys, message) in [
        ("changed = 'src/**'", "nothing could meet this gate"),
        ("changed = 'ui/**'\nrun = 'mcp__playwright__snapshot'", "name it in `needs_call`"),
        ("changed = 'a'\nneeds_call = 'mcp__a__b'", "did you mean `mcp:a/b`?"),
        ("changed = 'a'\nneeds_call = 'Read(a)'", "write conditions"),
        ("before = 'npm'\nrun = 'npm test'", "holds the very call that it needs"),
        ("before = 'git commit'\nsays = 'done'", "no final message"),
        ("before = { progam = 'git' }\nrun = 'make'", "did you mean `program`?"),
        ("changed = 'a'\nrun = 'git push --force'", "rule git.force-push denies"),
    ] {
        let output = gated(keys).run(&["rules", "test"]);
        assert_eq!(output.code, 1, "{keys}");
        assert_has(&(output.stdout + &output.stderr), message);
    }
}

#[test]
fn gates_follow_the_repository_that_is_acted_on() {
    let mut sandbox = gated(&format!("{LINT}\n[[gate]]\nid = 'team.end'\nchanged = 'src/**'\nrun = 'make'"));
    sandbox.shell("git init -q ../other");
    let mut session = Session::new(&sandbox, "Fix it");
    assert_eq!(bash(session.edit("src/app.py"), "git -C ../other commit -m x").decision(), "pass");

    sandbox.folder.pop();
    let mut session = Session::new(&sandbox, "Fix it");
    assert_eq!(bash(session.edit("repo/src/app.py"), "cd repo && git commit -am x").decision(), "deny");
    assert_eq!(bash(&session, "cd repo && npm run lint && git commit -am x").decision(), "pass");
    assert_has(&session.pushed("Done."), "/repo, src/app.py changed");
    session.ran("make -C repo", "").let_through("Done.");
}

#[test]
fn calls_that_are_sent_along_with_the_held_one_have_not_run() {
    let sandbox = gated(LINT);
    let mut session = Session::new(&sandbox, "Fix it");
    session.edit("src/app.py").ran("npm run lint", "");
    for (id, command) in [("a", "git commit -am x"), ("b", "echo a >> src/app.py")] {
        let block = json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } });
        session.record(json!({ "type": "assistant", "message": { "content": [block] } }));
    }
    assert_eq!(bash(&session, "git commit -am x").decision(), "pass");
}
