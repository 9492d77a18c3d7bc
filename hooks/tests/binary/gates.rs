//! Gates: a change holds the turn until a command has passed.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Session;

const GATE: &str = r#"
[[gate]]
id = "tests"
changed = ["src/**", "*.toml"]
unless_changed = "src/generated/**"
run = ["cargo test --workspace", "./scripts/check.sh"]
match = ["Edit(src/a.rs)", "cargo test --workspace\nrm src/a.rs"]
not_match = ["Edit(README.md)", "Edit(src/a.rs)\ncargo test --workspace"]
"#;

fn gated() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("repo/.checkrein/rules/team.toml", GATE);
    sandbox
}

#[test]
fn a_gate_holds_until_its_command_has_passed_since_the_last_change() {
    let sandbox = gated();
    sandbox.write_program("bin/cargo", "#!/bin/sh\ntouch ~/ran");
    let mut session = Session::new(&sandbox, "Fix it");
    let feedback = session.ran("cargo test --workspace", "").edit("src/app.py").pushed("Done.");
    assert_has(&feedback, "gate tests: src/app.py changed");
    assert_has(&feedback, "Run `cargo test --workspace`");
    assert_has(&session.pushed("It really is done. Shall I commit?"), "gate tests");
    assert_has(&session.failed("cargo test --workspace", "").pushed("Done."), "failed when it last ran");
    assert_eq!(session.ran("cargo test --workspace", "").let_through("Done.").for_user(), "");
    assert!(!sandbox.home.join("ran").exists());
}

#[test]
fn a_gate_gives_up_after_three_pushes_and_tells_the_person() {
    let sandbox = gated();
    sandbox.configure("judge = \"off\"");
    let mut session = Session::new(&sandbox, "Fix it");
    session.edit("Cargo.toml");
    (0..3).for_each(|_| drop(session.pushed("Done.")));
    assert_has(session.let_through("Done.").for_user(), "open gate tests");
    session.user("Never mind that").let_through("All right.");
}

#[test]
fn a_run_counts_only_if_it_is_known_to_have_passed() {
    let sandbox = gated();
    let is_met = |command: &str, output: &str| {
        Session::new(&sandbox, "Fix it").edit("src/app.py").ran(command, output).stop("Done.").push().is_none()
    };
    for command in [
        "cargo test --workspace --locked -q",
        "cd . && RUST_LOG=1 timeout 60 cargo +stable test -q --workspace > /tmp/out 2>&1 && echo fine",
        "bash -c 'cargo build && cargo test --workspace'",
        "set -o pipefail; cargo test --workspace | tail",
        "set -e\ncargo test --workspace\necho fine",
        "sed -i s/a/b/ src/app.py && (cargo test --workspace)",
        "bash scripts/check.sh",
        "scripts/check.sh --fast",
    ] {
        assert!(is_met(command, ""), "{command}");
    }
    for command in [
        "echo cargo test --workspace",
        "git commit -m 'cargo test --workspace'",
        "cargo test",
        "cargo build --workspace --features test",
        "cargo test --workspace --no-run",
        "cargo test --workspace --help",
        "cargo test --workspace || true",
        "true || cargo test --workspace",
        "cargo test --workspace; echo fine",
        "cargo test --workspace | tail -0",
        "cargo test --workspace &",
        "! cargo test --workspace",
        "echo $(cargo test --workspace)",
        "if cargo test --workspace; then :; fi",
        "bash -c 'cargo test --workspace; true'",
        "cat scripts/check.sh",
        "cargo test --workspace && echo x >> src/app.py",
    ] {
        assert!(!is_met(command, ""), "{command}");
    }
    assert!(is_met("cargo test --workspace 2>&1 | tail -3", "test result: \u{1b}[32mok\u{1b}[0m. 4 passed; 0 failed"));
    assert!(!is_met("cargo test --workspace 2>&1 | tail -3", "test result: FAILED. 3 passed; 1 failed"));
    assert!(!is_met("cargo test --workspace 2>&1 | tail -3", "error[E0308]: mismatched types"));
    assert!(!is_met("cargo test --workspace 2>&1 | head -2", "  Finished `test` profile in 1s"));
    assert!(is_met("cargo test --workspace; echo exit=$?", "exit=0"));
    assert!(!is_met("cargo test --workspace; echo exit=$?", "4 passed\nexit=101"));
    assert!(!is_met("cargo test --workspace | tail -0; echo exit=$?", "exit=0"));
    assert!(is_met("cargo test --workspace && rm -rf src/__pycache__", ""));
}

#[test]
fn other_spellings_of_the_command_count() {
    let sandbox = Sandbox::new();
    for (wanted, ran, is_met) in [
        ("npm test", "npm run test", true),
        ("pnpm run lint", "pnpm lint", true),
        ("python -m pytest", "python3 -m pytest -q", true),
        ("pytest tests", "pytest ./tests/", true),
        ("mvn test", "mvn clean test", true),
        ("make test", "make lint test", true),
        ("npm test", "npm install test", false),
        ("npm test", "npm run test:unit", false),
    ] {
        sandbox
            .write("repo/.checkrein/rules/a.toml", format!("[[gate]]\nid = 'a'\nchanged = 'src/**'\nrun = '{wanted}'"));
        let reply = Session::new(&sandbox, "Fix it").edit("src/app.py").ran(ran, "").stop("Done.");
        assert_eq!(reply.push().is_none(), is_met, "{ran}");
    }
}

#[test]
fn a_gate_lets_go_when_its_command_is_running_or_refused_or_the_person_is_needed() {
    const REFUSAL: &str = "The user doesn't want to proceed with this tool use.";
    let sandbox = gated();
    let after = |command: &str, output: &str, is_error: bool| {
        let mut session = Session::new(&sandbox, "Fix it");
        session.edit("src/app.py").call("Bash", json!({ "command": command }), output, is_error).stop("Done.")
    };
    let background = "Command running in background with ID: b1";
    assert_has(after("cargo test --workspace", background, false).for_user(), "is still running");
    assert_has(after("cargo test --workspace | tail", REFUSAL, true).for_user(), "was not allowed to run");
    assert!(after("cargo test --workspace && git push -f", REFUSAL, true).push().is_some());

    let mut session = Session::new(&sandbox, "Fix it");
    session.edit("src/app.py").pushed("Done.");
    assert_has(session.let_through("They need a database. Which one should I use?").for_user(), "open gate tests");
}

#[test]
fn a_gate_remembers_changes_from_before_a_notice_or_a_message_in_mid_work() {
    const NOTICE: &str = "<task-notification><task-id>b1</task-id><status>failed</status></task-notification>";
    let sandbox = gated();
    let mut session = Session::new(&sandbox, "Fix it");
    let queued = json!({ "type": "queued_command", "commandMode": "prompt", "prompt": "Keep the old name" });
    session
        .edit("src/app.py")
        .record(json!({ "type": "attachment", "attachment": queued }))
        .ran("ls", "")
        .pushed("Done.");

    let mut session = Session::new(&sandbox, "Fix it");
    session.edit("src/app.py").ran("cargo test --workspace", "Command running in background with ID: b1");
    assert_has(&session.say("They are running.").user(NOTICE).pushed("Done."), "failed when it last ran");
    (0..2).for_each(|_| drop(session.pushed("Done.")));
    session.say("Done.").user(NOTICE).let_through("Done.");
}

#[test]
fn changes_by_shell_count_and_uncovered_or_refused_ones_do_not() {
    let sandbox = gated();
    let session = || Session::new(&sandbox, "Fix it");
    for command in [
        "sed -i s/a/b/ src/app.py",
        "cd src && cat > new.py <<E\nx\nE",
        "git mv src/util.py lib.py",
        "rm -r src",
        "cp /tmp/x Cargo.toml",
    ] {
        assert_has(&session().ran(command, "").pushed("Done."), "gate tests");
    }
    session()
        .ran("cat src/app.py; echo x > /tmp/other.toml", "")
        .edit("docs/guide.md")
        .edit("src/generated/a.py")
        .let_through("Done.");
    let edit = json!({ "file_path": "src/app.py", "old_string": "a", "new_string": "b" });
    session()
        .call("Edit", edit, "<tool_use_error>String to replace not found</tool_use_error>", true)
        .let_through("Done.");
    session().edit("src/app.py").user("What did you change?").let_through("One line.");
}

#[test]
fn a_gate_can_name_a_folder_and_several_programs() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".config/checkrein/rules/web.toml",
        "[[gate]]\nid = 'web'\nchanged = 'web/'\nrun = 'cd web && npx tsc && pytest'",
    );
    let mut session = Session::new(&sandbox, "Fix it");
    session.edit("web/a.ts").ran("npx tsc && pytest", "").pushed("Done.");
    session.ran("cd web && pnpm exec tsc --noEmit", "").pushed("Done.");
    assert_eq!(session.ran("cd web && python3 -m pytest -q", "").let_through("Done.").for_user(), "");
}

#[test]
fn gates_are_listed_tested_and_switched_like_rules() {
    let sandbox = gated();
    assert_has(&sandbox.run(&["rules", "show", "tests"]).stdout, "`cargo test --workspace` must pass");
    assert_has(&sandbox.run(&["rules", "test", ".checkrein/rules/team.toml"]).stdout, "1 rule, 4 examples: 0 failed");
    sandbox.configure("[rules]\ntests = \"warn\"");
    assert_has(Session::new(&sandbox, "Fix it").edit("src/a.py").let_through("Done.").for_user(), "open gate tests");
    sandbox.configure("[rules]\ntests = \"off\"");
    assert_eq!(Session::new(&sandbox, "Fix it").edit("src/a.py").let_through("Done.").0, json!({}));
    for (keys, wanted) in [
        ("changed = 'src/**'", "x.toml:1: a gate needs"),
        ("changd = 'src/**'\nrun = 'make'", "x.toml:3: unknown key `changd`; did you mean `changed`?"),
        ("changed = '^src'\nrun = 'make'", "x.toml:3: `^src` is not a path pattern"),
        ("changed = 'src/**'\nrun = 'make \"x'", "not a whole command"),
        ("changed = 'src/**'\nrun = 'make | tail'", "join the parts with `&&`"),
        ("changed = 'src/**'\nrun = 'make'\nmatch = 'Edit(docs/a)'", "should match"),
    ] {
        let output = sandbox.run(&["rules", "test", &sandbox.write("x.toml", format!("[[gate]]\nid = 'x'\n{keys}"))]);
        assert_has(&(output.stdout + &output.stderr), wanted);
        assert_eq!(output.code, 1);
    }
}

#[test]
fn a_hidden_status_counts_if_the_output_leaves_no_doubt() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "repo/.checkrein/rules/team.toml",
        "[[gate]]\nid = 'a'\nchanged = 'src/**'\nrun = ['git commit', 'git push', 'tsc']",
    );
    for (command, output, is_met) in [
        ("git commit -am x; git status", "[main abc1234] x\nnothing to commit, working tree clean", true),
        ("git commit -m x; git log -1", "no changes added to commit", false),
        ("git push 2>&1 | tail -3", "   abc1234..def5678  main -> main", true),
        ("git push 2>&1 | tail -3", " ! [rejected] main -> main (fetch first)", false),
        ("tsc --noEmit 2>&1 | head", "", true),
        ("tsc --noEmit 2>&1 | grep a.ts", "", false),
    ] {
        let reply = Session::new(&sandbox, "Fix it").edit("src/app.py").ran(command, output).stop("Done.");
        assert_eq!(reply.push().is_none(), is_met, "{command}: {output}");
    }
}
