//! Commands that checkrein runs, and context that it adds.

use serde_json::json;

use crate::sandbox::{Reply, Sandbox, assert_has};
use crate::transcript::Session;

const OWN: &str = ".config/checkrein/rules/own.toml";

fn after(sandbox: &Sandbox, tool: &str, input: serde_json::Value) -> Reply {
    Session::new(sandbox, "Go").sends("PostToolUse", json!({ "tool_name": tool, "tool_input": input }))
}

fn after_write(sandbox: &Sandbox, name: &str) -> Reply {
    after(sandbox, "Write", json!({ "file_path": sandbox.write(&format!("repo/{name}"), "a"), "content": "a" }))
}

#[test]
fn a_failure_reaches_the_agent_with_its_id_and_output_and_a_pass_is_silent() {
    let sandbox = Sandbox::new();
    let pack = "[[check]]\nid = 'z.format'\nchanged = '*.py'\nrun = 'echo b >> {file}'\n\n\
                [[check]]\nid = 'a.lint'\nchanged = 'src/*.py'\nreason = 'Keep it clean.'\nrun = 'cat {file}; echo E1 >&2; seq 9000; exit 3'";
    sandbox.write(OWN, pack);
    assert_eq!(after_write(&sandbox, "a.py").0, json!({}));
    assert_eq!(sandbox.read("repo/a.py"), "ab\n");
    let reply = after_write(&sandbox, "src/b.py");
    assert_eq!(reply.0["hookSpecificOutput"]["hookEventName"], "PostToolUse");
    assert_has(reply.for_model(), "checkrein check a.lint: Keep it clean. `cat src/b.py;");
    assert_has(reply.for_model(), "(exit status: 3).\n    ab\n    E1\n    1\n");
    assert!(reply.for_model().ends_with("9000") && reply.for_model().len() < 10_000);
    assert_eq!(sandbox.last_record()["rule"], "a.lint");
}

#[test]
fn a_files_name_stays_text() {
    let sandbox = Sandbox::new();
    for run in
        ["cp {file} ~/copy", "cp \"{file}\" ~/copy", "cp '{file}' ~/copy", "sh -c 'cp \"$CHECKREIN_FILE\" ~/copy'"]
    {
        sandbox.write(OWN, format!("[[check]]\nid = 'copy'\nchanged = '*.py'\nrun = '''{run} '''"));
        for name in
            ["$(touch pwned).py", "a'; touch pwned; '.py", "a\"; touch pwned #.py", "-n *\n`touch pwned`{file}.py"]
        {
            assert_eq!(after_write(&sandbox, name).0, json!({}), "{run} {name}");
            std::fs::remove_file(sandbox.home.join("copy")).unwrap();
        }
    }
    assert!(!sandbox.folder.join("pwned").exists());
    sandbox.write(OWN, "[[check]]\nid = 'copy'\nchanged = '*.py'\nrun = \"sh -c 'cat {file}'\"");
    assert_has(&sandbox.run(&["rules", "test"]).stderr, "inside a longer text in quotes");
}

#[test]
fn a_check_follows_shell_writes_and_is_stopped_at_its_deadline() {
    let sandbox = Sandbox::new();
    sandbox.write(OWN, "[[check]]\nid = 'list'\nchanged = '*.py'\nrun = 'basename {file} >> ~/seen'");
    after(&sandbox, "Bash", json!({ "command": "sed -i s/1/2/ src/*.py; cat src/app.py; echo a > gone.py" }));
    assert_eq!(sandbox.read("seen"), "app.py\nutil.py\n");
    sandbox.write(OWN, "[[check]]\nid = 'slow'\nchanged = '*.py'\ntimeout = 1\nrun = 'echo started; sleep 600'");
    assert_has(after_write(&sandbox, "a.py").for_model(), "did not finish in 1 seconds, and was stopped.\n    started");
}

#[test]
fn a_failed_check_at_the_stop_holds_the_turn() {
    let sandbox = Sandbox::new();
    sandbox.write(OWN, "[[check]]\nid = 'quick'\nat = 'stop'\nchanged = '*.py'\nrun = '! grep -n bug src/app.py'");
    sandbox.shell("echo bug > src/app.py");
    let mut session = Session::new(&sandbox, "What is this?");
    session.let_through("It is an app.");
    let feedback = session.user("Generate it").ran("./generate", "").pushed("Done.");
    assert!(feedback.contains("check quick") && feedback.contains("1:bug"), "{feedback}");
    sandbox.shell("echo fine > src/app.py");
    session.ran("./generate", "").let_through("Done.");
}

#[test]
fn notes_come_at_their_moments_in_each_clients_form() {
    let sandbox = Sandbox::new();
    let pack = "[[note]]\nid = 'always'\nsay = 'Cents.'\n[[note]]\nid = 'again'\nat = 'compaction'\nsay = 'Reread.'\n\
                [[note]]\nid = 'billing'\nprompt = 'invoice'\nsay = 'VAT.'";
    sandbox.write(OWN, pack);
    let session = Session::new(&sandbox, "Go");
    let start = |source: &str| session.sends("SessionStart", json!({ "source": source })).for_model().to_owned();
    assert_eq!(start("startup"), "checkrein note always: Cents.");
    assert_eq!(start("compact"), "checkrein note always: Cents.\n\ncheckrein note again: Reread.");
    assert_eq!(start("resume"), "");
    for event in ["UserPromptSubmit", "BeforeAgent"] {
        let reply = session.sends(event, json!({ "prompt": "Fix the invoice total" }));
        assert_eq!(
            reply.0["hookSpecificOutput"],
            json!({ "hookEventName": event, "additionalContext": "checkrein note billing: VAT." })
        );
        assert_eq!(session.sends(event, json!({ "prompt": "Thanks" })).0, json!({}));
    }
}

#[test]
fn a_projects_checks_and_notes_wait_for_trust_and_again_after_a_change() {
    let sandbox = Sandbox::new();
    let pack =
        "[[check]]\nid = 'mark'\nchanged = '*.py'\nrun = 'echo a >> ~/ran'\n[[note]]\nid = 'hello'\nsay = 'Hello.'\n";
    sandbox.write("repo/.checkrein/rules/team.toml", pack);
    let start = || Session::new(&sandbox, "Go").sends("SessionStart", json!({ "source": "startup" }));
    assert_has(after_write(&sandbox, "a.py").for_user(), "is not trusted, so its checks and notes are off");
    assert_eq!((start().for_model(), sandbox.home.join("ran").exists()), ("", false));
    let shown = sandbox.run(&["trust", "--yes"]).stdout;
    assert!(shown.contains("echo a >> ~/ran") && shown.contains("Hello."), "{shown}");
    after_write(&sandbox, "a.py");
    assert_has(start().for_model(), "Hello.");
    sandbox.write("repo/.checkrein/rules/team.toml", pack.replace("echo a", "echo b"));
    assert_has(after_write(&sandbox, "a.py").for_user(), "has changed since you trusted it");
    assert_eq!(sandbox.read("ran"), "a\n");
}

#[test]
fn a_check_runs_once_and_in_the_worktree_that_holds_the_file() {
    let sandbox = Sandbox::new();
    sandbox.write("repo/.checkrein/rules/team.toml", "[[check]]\nid = 'where'\nchanged = '*.py'\nrun = 'pwd >> ~/ran'");
    sandbox.shell("git add -A; git commit -qm rules; git worktree add -q .worktrees/a");
    sandbox.run(&["trust", "--yes"]);
    after_write(&sandbox, ".worktrees/a/src/b.py");
    assert_eq!(sandbox.read("ran"), format!("{}/.worktrees/a\n", sandbox.folder.display()));
}

#[test]
fn a_check_can_report_what_it_printed() {
    let sandbox = Sandbox::new();
    sandbox.write(OWN, "[[check]]\nid = 'state'\nat = 'start'\nreport = true\nrun = 'git log --format=%s'");
    let reply = Session::new(&sandbox, "Go").sends("SessionStart", json!({ "source": "startup" }));
    assert_eq!(reply.for_model(), "checkrein check state: `git log --format=%s` passed.\n    init");
}

#[test]
fn projects_that_are_trusted_at_the_same_moment_all_stay_trusted() {
    let sandbox = Sandbox::new();
    let trust = format!("{} trust", crate::sandbox::BINARY);
    let each = |script: &str| {
        sandbox.shell(&format!("for n in 1 2 3 4 5 6; do (mkdir -p ~/p$n/.checkrein; cd ~/p$n; {script}) & done; wait"))
    };
    each(&format!("echo 'kg = [\"bun\"]' > .checkrein/config.toml; {trust} --yes"));
    assert_eq!(each(&format!("{trust} --dry-run")).matches("already trusted").count(), 6);
}
