//! Gates in real work: changes that no call shows, other trees, cut turns, long turns and sub-agents.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Session;

fn gated(keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("repo/.checkrein/rules/team.toml", format!("[[gate]]\nid = 'tests'\n{keys}"));
    sandbox.shell("git add .; git commit -qm gate");
    sandbox
}

const KEYS: &str = "changed = ['*.py', 'Cargo.toml']\nrun = 'make test'";

/// With the checkpoint that the person's message brings.
fn begin(sandbox: &Sandbox) -> Session<'_> {
    // The reflog counts in seconds, so it would take the commits of the set-up for the turn's.
    sandbox.shell("git reflog expire --expire=all --all");
    sandbox.shell("find ~ -name .git -prune -o -newermt '20 seconds' -exec touch -d '1 hour ago' {} +");
    let session = Session::new(sandbox, "Fix it");
    session.sends("UserPromptSubmit", json!({ "prompt": "Fix it" }));
    session
}

#[test]
fn what_a_script_a_tool_or_a_sub_agent_changes_arms_a_gate() {
    for (script, path) in [
        ("echo x >> src/app.py", "src/app.py"),
        ("echo x > Cargo.toml", "Cargo.toml"),
        ("rm src/util.py", "src/util.py"),
        ("echo x >> src/app.py; git commit -qam x", "src/app.py"),
    ] {
        let sandbox = gated(KEYS);
        let mut session = begin(&sandbox);
        let feedback = session.during_next_call(script).ran("python3 gen", "").pushed("Done.");
        assert_has(&feedback, &format!("{path} changed"));
        session.ran("make test", "").let_through("Done.");
    }
    let sandbox = gated(KEYS);
    begin(&sandbox).during_next_call("echo y >> src/app.py").call("Agent", json!({}), "ok", false).pushed("Done.");
    // With no checkpoint, the calls' times are enough.
    let sandbox = gated(KEYS);
    Session::new(&sandbox, "Fix it").during_next_call("echo z >> src/app.py").ran("black .", "").pushed("Done.");
}

#[test]
fn such_a_change_makes_only_an_earlier_run_stale() {
    let sandbox = gated(KEYS);
    let change = "echo x >> src/app.py";
    begin(&sandbox).ran("make test", "").during_next_call(change).ran("black .", "").pushed("Done.");
    begin(&sandbox)
        .during_next_call(change)
        .ran("black .", "")
        .ran("make test", "")
        .ran("./other", "")
        .let_through("Done.");
    begin(&sandbox).edit("src/app.py").during_next_call(change).ran("make test", "").let_through("Done.");
    let mut session = begin(&sandbox);
    session.during_next_call(change).ran("black .", "").ran("make test", "");
    session.during_next_call("git stash -q; git stash pop -q").ran("git commit -am x", "").let_through("Done.");
}

#[test]
fn what_the_person_a_checkout_or_a_mere_touch_changes_arms_none() {
    let sandbox = gated(KEYS);
    sandbox.shell("git switch -qc other; save other.py; git switch -q main; echo mine >> src/util.py");
    begin(&sandbox).ran("./report", "").let_through("Done.");
    begin(&sandbox).during_next_call("touch src/*.py").ran("black .", "").let_through("Done.");
    begin(&sandbox).ran("./report", "").meanwhile("echo more >> src/util.py").let_through("Done.");
    begin(&sandbox).during_next_call("echo more >> src/util.py").ran("git log | head", "").let_through("Done.");
    begin(&sandbox).during_next_call("git switch -q other").ran("git switch other && ./setup", "").let_through("Done.");
    begin(&sandbox).during_next_call("touch src/util.py; git commit -qam x").ran("./commit", "").let_through("Done.");
    begin(&sandbox).during_next_call("echo x > dist/made.py").ran("./make-dist", "").let_through("Done.");
}

#[test]
fn a_change_that_was_taken_back_needs_no_run() {
    let sandbox = gated(KEYS);
    let mut session = begin(&sandbox);
    session.during_next_call("echo x >> src/app.py").edit("src/app.py").pushed("Done.");
    session.during_next_call("git checkout -q src/app.py").edit("src/app.py").let_through("I took it back.");
}

#[test]
fn a_file_that_came_and_went_needs_no_run() {
    let sandbox = gated(KEYS);
    let tried = |path: &str| {
        let mut session = begin(&sandbox);
        session.during_next_call(&format!("echo x > {path}")).edit(path);
        session.during_next_call(&format!("rm {path}")).ran(&format!("rm {path}"), "").stop("Done.").push().is_some()
    };
    assert!(!tried("trial.py"));
    sandbox.shell("echo mine > notes.py");
    assert!(tried("notes.py"));
    assert!(tried("src/app.py"));
}

#[test]
fn a_run_while_the_changes_are_stashed_counts_neither_way() {
    let sandbox = gated(KEYS);
    let edited = || {
        let mut session = begin(&sandbox);
        session.edit("src/app.py");
        session
    };
    edited().ran("git stash && make test && git stash pop", "").pushed("Done.");
    edited().ran("git stash push -u -m x", "").ran("make test", "").ran("git stash apply", "").pushed("Done.");
    let mut session = edited();
    session.ran("make test", "").ran("git stash", "").failed("make test", "");
    session.ran("git stash pop", "").let_through("Done.");
    edited().ran("git stash push notes.txt", "").ran("make test", "").ran("git stash pop", "").let_through("Done.");
    let mut session = begin(&sandbox);
    session.ran("git stash", "").edit("src/app.py").ran("make test", "").ran("git stash pop", "").let_through("Done.");
}

#[test]
fn a_script_on_the_runs_own_line_counts_by_its_place() {
    let sandbox = gated(KEYS);
    let change = "echo x >> src/app.py";
    begin(&sandbox).during_next_call(change).ran("make test && sh gen.sh", "").pushed("Done.");
    begin(&sandbox).during_next_call(change).ran("sh gen.sh && make test && git status", "").let_through("Done.");
}

#[test]
fn a_transcript_without_times_goes_by_the_checkpoint() {
    let sandbox = gated(KEYS);
    let mut session = begin(&sandbox);
    sandbox.shell("echo x >> src/app.py");
    let is_held = |session: &mut Session| {
        sandbox.shell(&format!("sed -i 's/\"timestamp\"/\"other\"/' {}", session.path.display()));
        sandbox.event(&session.event("Done.")).push().is_some()
    };
    assert!(is_held(session.ran("./gen", "")));
    assert!(!is_held(session.ran("make test", "")));
}

#[test]
fn a_gate_before_a_call_sees_a_scripts_change_too() {
    let sandbox = gated(&format!("{KEYS}\nbefore = 'git commit'"));
    let mut session = begin(&sandbox);
    let commit = json!({ "command": "git commit -am x" });
    session.ran("make test", "").during_next_call("echo x >> src/app.py").ran("./gen", "");
    assert_eq!(session.asks("Bash", commit.clone()).decision(), "deny");
    assert_eq!(session.ran("make test", "").asks("Bash", commit).decision(), "pass");
}

#[test]
fn an_edit_is_followed_into_its_tree_and_only_a_run_there_meets_it() {
    let sandbox = gated(KEYS);
    sandbox.shell("git worktree add -q .worktrees/a; git worktree add -q ../beside; git clone -q . nested");
    for tree in [".worktrees/a", "../beside", "nested"] {
        let mut session = begin(&sandbox);
        assert_has(&session.edit(&format!("{tree}/src/app.py")).pushed("Done."), "gate tests");
        session.ran("make test", "").pushed("Done.");
        session.ran(&format!("cd {tree} && make test"), "").let_through("Done.");

        let mut session = begin(&sandbox);
        session.during_next_call(&format!("echo x >> {tree}/src/app.py")).ran(&format!("cd {tree} && ./gen"), "");
        session.pushed("Done.");
        session.ran(&format!("make -C {tree} test"), "").let_through("Done.");

        for elsewhere in
            [format!("cd {tree} && make test"), format!("make -C {tree} test"), format!("make test {tree}/src")]
        {
            begin(&sandbox).edit("src/app.py").ran(&elsewhere, "").pushed("Done.");
        }
    }
}

#[test]
fn a_gate_about_a_submodule_takes_a_run_in_it_or_above_it() {
    let sandbox = gated(KEYS);
    sandbox.shell("git submodule add -q ../remote.git lib; git commit -qm lib");
    for run in ["make test", "cd lib && make test"] {
        let mut session = begin(&sandbox);
        session.during_next_call("echo x >> lib/src/app.py").ran("./gen", "").pushed("Done.");
        session.ran(run, "").let_through("Done.");
    }
}

#[test]
fn a_gate_survives_an_interruption_and_an_api_error() {
    let sandbox = gated(KEYS);
    let error = json!({ "type": "assistant", "isApiErrorMessage": true, "message": { "content": "API Error: 529" } });
    begin(&sandbox).edit("src/app.py").record(error.clone()).user("continue").pushed("Done.");
    begin(&sandbox).edit("src/app.py").user("[Request interrupted by user]").user("continue").pushed("Done.");
    let mut session = begin(&sandbox);
    session.during_next_call("echo x >> src/app.py").ran("./gen", "").record(error.clone()).user("go on").record(error);
    session.sends("UserPromptSubmit", json!({ "prompt": "continue" }));
    session.user("continue").pushed("Done.");
    begin(&sandbox)
        .edit("src/app.py")
        .say("Done.")
        .user("Hm")
        .user("[Request interrupted by user]")
        .user("go")
        .let_through("Done.");
}

#[test]
fn a_run_that_only_lists_or_compiles_meets_no_gate() {
    for (wanted, idle) in [
        ("cargo test", &["cargo test -- --list", "cargo test --no-run"][..]),
        ("go test", &["go test -c", "go test -list .", "go test -run '^$' ./...", "go test -run=NONE ./..."]),
        ("npm test", &["npm test -- --listTests", "npm test --help"]),
        ("pytest", &["python -m pytest --collect-only -q", "pytest --fixtures"]),
        ("vitest", &["npx vitest list"]),
        ("make test", &["make -n test"]),
        ("mvn verify", &["mvn verify -DskipTests", "mvn verify -DskipTests=true"]),
        ("./gradlew build", &["./gradlew build -x test"]),
    ] {
        let sandbox = gated(&format!("changed = 'src/**'\nrun = '{wanted}'"));
        for command in idle {
            let mut session = Session::new(&sandbox, "Fix it");
            assert!(session.edit("src/app.py").ran(command, "").stop("Done.").push().is_some(), "{command}");
            session.ran(wanted, "").let_through("Done.");
        }
    }
}

#[test]
fn a_gate_can_demand_the_whole_suite() {
    let sandbox =
        gated("changed = 'src/**'\nrun = ['pytest', 'cargo test', 'npm test', 'make test']\nwhole_suite = true");
    let after = |command: &str| Session::new(&sandbox, "Fix it").edit("src/app.py").ran(command, "").stop("Done.");
    for whole in [
        "python -m pytest -q --tb short -n 4",
        "cargo +stable test --workspace --locked -j 2 -- --nocapture",
        "npm run test -- --coverage",
        "make -j4 lint test",
    ] {
        assert_eq!(after(whole).push(), None, "{whole}");
    }
    for part in [
        "pytest tests/test_a.py",
        "pytest -k parse",
        "pytest --lf",
        "pytest --cov tests/test_a.py",
        "cargo test parse",
        "cargo test -p core",
        "cd src && cargo test",
        "npm test -- -t parse",
        "make test ONLY=parse",
    ] {
        assert_has(after(part).push().unwrap_or(part), "has not run as a whole since");
    }
    Session::new(&sandbox, "Fix it").edit("src/app.py").ran("pytest", "").ran("pytest -k a", "").let_through("Done.");
}

#[test]
fn nothing_is_forgotten_behind_many_screenshots() {
    let sandbox = gated(KEYS);
    let look = |session: &mut Session| {
        let picture = "A".repeat(1 << 20);
        (0..10).for_each(|_| _ = session.call("Read", json!({ "file_path": "a.png" }), &picture, false));
    };
    let mut session = Session::new(&sandbox, "Fix it");
    look(session.edit("src/app.py"));
    assert_has(&session.pushed("Done."), "gate tests");
    let mut session = Session::new(&sandbox, "Fix it");
    look(session.failed("pytest", ""));
    assert_has(&session.pushed("Done."), "`pytest` failed");
    let mut session = Session::new(&sandbox, "Look at these, then wait for me.");
    look(&mut session);
    session.let_through("Now let me fix it.");
}

#[test]
fn a_gate_can_hold_a_sub_agent_by_its_own_calls() {
    for (key, is_held) in [("subagents = true", true), ("", false)] {
        let sandbox = gated(&format!("{KEYS}\n{key}"));
        let (main, mut helper) = (Session::new(&sandbox, "Delegate it"), Session::new(&sandbox, "Fix it"));
        let stop = |helper: &mut Session, kind: &str, text: &str| {
            sandbox.shell(&format!("sed -i '/isSidechain/!s/^{{/{{\"isSidechain\":true,/' {}", helper.path.display()));
            let fields = json!({
                "agent_id": helper.id, "agent_type": kind, "agent_transcript_path": helper.path, "stop_hook_active": false,
                "last_assistant_message": text, "background_tasks": [{ "id": helper.id, "type": "subagent", "status": "running" }],
            });
            main.sends("SubagentStop", fields).push().is_some()
        };
        assert!(!stop(&mut helper, "Explore", "Now let me run the tests."));
        assert_eq!(stop(helper.edit("src/app.py"), "general-purpose", "Done."), is_held);
        assert!(!stop(&mut helper, "", "A summary."));
        assert!(!stop(helper.ran("make test", ""), "general-purpose", "Done."));
    }
}
