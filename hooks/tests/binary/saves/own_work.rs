use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};

/// After `setup` and a message, the agent makes `calls`, and someone else does `meanwhile`.
fn discard(setup: &str, calls: &[&str], meanwhile: &str, command: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.shell(setup);
    sandbox.prompt("Try something.");
    calls.iter().for_each(|call| drop(sandbox.act(call, "pass")));
    sandbox.shell(meanwhile);
    let reply = sandbox.bash(command);
    if reply.decision() == "pass" {
        assert_has(reply.for_model(), "checkrein undo");
    }
    reply.decision().to_owned()
}

#[test]
fn the_agent_may_discard_what_it_wrote_in_this_turn() {
    let cases: [(&[&str], _); 13] = [
        (&["sed -i 1d src/*.py"], "git checkout ."),
        (&["echo x >> README.md", "git add -A"], "git reset --hard"),
        (&["touch a", "cp README.md b", "mv b c"], "git clean -f"),
        (&["git mv src lib"], "git reset --hard"),
        (&["grep -rl 1 src | xargs sed -i s/1/2/"], "git restore ."),
        (&["printf -- '--- a/README.md\\n+++ b/README.md\\n@@ -1 +1 @@\\n-x\\n+y\\n' | git apply"], "git restore ."),
        (&["cp -r src probe"], "rm -rf probe"),
        (
            &["mkdir out && python3 -c 'import os; os.system(str(1) + \">out/a\")' 2>/dev/null; echo x > out/b"],
            "rm -r out",
        ),
        (
            &["echo x >> src/app.py", "python3 -c 'open(\"src/app\" + \".py\", \"a\").write(\"formatted\")'"],
            "git restore src",
        ),
        (&["git worktree add -q ../probe", "echo x >> ../probe/README.md"], "git worktree remove -f ../probe"),
        (&["echo x >> README.md", "git commit -qam try"], "git reset --hard HEAD~1"),
        (
            &["git switch -qc try", "echo x > a", "git add a; git commit -qm try; git switch -q main"],
            "git branch -D try",
        ),
        (&["echo x >> README.md", "git stash -q"], "git stash drop"),
    ];
    for (calls, command) in cases {
        assert_eq!(discard("", calls, "", command), "pass", "{calls:?}, {command}");
    }
}

#[test]
fn the_persons_work_stays_theirs() {
    let cases: [(_, &[&str], _, _); 11] = [
        ("echo mine >> README.md", &["echo x >> README.md"], "", "git checkout README.md"),
        ("echo mine > a", &["mkdir probe && mv a probe/"], "", "rm -rf probe"),
        ("echo mine > a", &["mkdir probe && mv a probe/ && make"], "", "rm -rf probe"),
        ("echo mine >> src/app.py", &["grep -rl 1 src | xargs sed -i s/1/2/"], "", "git restore ."),
        ("", &["ruff format", "make"], "sleep 0.05; echo mine >> src/app.py", "git restore ."),
        ("", &["echo x > a"], "echo mine > b", "git clean -f"),
        ("", &["echo x > a"], "echo mine >> a", "git clean -f"),
        ("", &["echo x >> README.md"], "echo mine >> src/app.py", "git reset --hard"),
        ("save README.md", &["echo x >> README.md", "git commit -qam try"], "", "git reset --hard HEAD~2"),
        ("echo mine >> src/app.py", &["echo x >> README.md", "git commit -qam try"], "", "git reset --hard HEAD~1"),
        ("", &["echo x > a"], "", "make && git clean -f"),
    ];
    for (setup, calls, meanwhile, command) in cases {
        assert_ne!(discard(setup, calls, meanwhile, command), "pass", "{setup}, {calls:?}, {meanwhile}, {command}");
    }
}

#[test]
fn one_own_folder_in_a_loop_excuses_no_other() {
    let calls = ["mkdir a && echo x > a/x"];
    assert_eq!(discard("mkdir b; echo mine > b/x", &calls, "", "for d in a b; do rm -rf $d; done"), "ask");
}

#[test]
fn work_is_the_agents_until_the_persons_next_message() {
    let sandbox = Sandbox::new();
    let edit = || {
        sandbox.tool(&[], "Edit", json!({ "file_path": "README.md", "old_string": "x", "new_string": "y" }));
        sandbox.shell("echo y > README.md");
    };
    edit();
    assert_eq!(sandbox.bash("git restore .").decision(), "deny", "with no prompt event, turns cannot be told apart");
    sandbox.shell("git restore .");
    sandbox.prompt("Try something.");
    edit();
    sandbox.prompt("[checkrein] You said that you would go on.");
    assert_eq!(sandbox.bash("git restore .").decision(), "pass");
    sandbox.prompt("Thanks.");
    assert_eq!(sandbox.bash("git restore .").decision(), "deny");
}

#[test]
fn a_projects_rule_still_binds_a_discard_that_is_excused() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "repo/.checkrein/rules/team.toml",
        "[[rule]]\nid = 'team.keep'\nprogram = 'git'\nsubcommand = 'restore'",
    );
    sandbox.prompt("Try something.");
    sandbox.act("echo x >> README.md", "pass");
    assert_has(sandbox.bash("git restore README.md").reason(), "team.keep");
}

#[test]
fn the_agent_may_correct_a_hook_that_it_made_and_no_other() {
    let (rewrite, theirs) = ("echo 'make test' > .git/hooks/pre-push", "echo 'make lint' > .git/hooks/pre-push");
    assert_eq!(discard("true", &["echo make > .git/hooks/pre-push"], "true", rewrite), "pass");
    assert_eq!(discard(theirs, &["echo make >> .git/hooks/pre-push"], "true", rewrite), "deny");
    assert_eq!(discard("true", &["git apply --allow-empty < /dev/null"], theirs, rewrite), "deny");
}
