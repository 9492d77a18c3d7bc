//! Verdicts about git hooks that depend on what the repository's hooks are and say.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};

/// Each case is a command and whether it is denied.
#[track_caller]
fn judge(sandbox: &Sandbox, cases: &[(&str, bool)]) {
    for (command, is_denied) in cases {
        let reply = sandbox.bash(command);
        assert_eq!(reply.decision() == "deny", *is_denied, "{command}: {}", reply.reason());
    }
}

fn with_hook(path: &str, script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_program(&format!("repo/{path}"), script);
    sandbox
}

#[test]
fn a_variable_is_denied_exactly_if_the_real_hook_then_checks_nothing() {
    let hooks = [
        r#"[ -n "$QUICK" ] && exit 0; CHECK"#,
        r#"if [ "${QUICK:-0}" != 1 ]; then CHECK; fi"#,
        r#"[ "${QUICK:-1}" = 0 ] || CHECK"#,
        r#"test -z "$QUICK" || exit 0; CHECK"#,
        r#"[ "${QUICK:-0}" -eq 1 ] && exit 0; CHECK"#,
        "case \"$QUICK\" in\n  1|true) exit 0 ;;\nesac\nCHECK",
        "if [ \"$QUICK\" = 1 ]; then set -x; fi\nCHECK\nexit 0",
        "if [ -n \"$QUICK\" ]; then CHECK; else CHECK; fi",
        "# QUICK=1 used to skip this.\nCHECK",
        r#"[ -n "$QUICKER" ] && exit 0; CHECK"#,
    ];
    for hook in hooks {
        let script = format!("#!/bin/sh\n{}\n", hook.replace("CHECK", "touch ../checked"));
        let sandbox = with_hook(".git/hooks/pre-commit", &script);
        for value in ["1", "0"] {
            let command = format!("QUICK={value} git commit -q --allow-empty -m x");
            sandbox.shell(&format!("rm -f ../checked; {command}"));
            let is_skipped = !sandbox.home.join("checked").exists();
            assert_eq!(sandbox.bash(&command).decision() == "deny", is_skipped, "QUICK={value} with {hook}");
        }
    }
}

#[test]
fn a_variable_counts_only_for_the_hooks_that_the_command_runs() {
    let refusal =
        "#!/bin/sh\nif grep -q main && [ \"$ALLOW_MAIN\" != 1 ]; then exit 1; fi\n[ -n \"$TOKEN\" ] || exit 1\n";
    let sandbox = with_hook(".git/hooks/pre-push", refusal);
    judge(&sandbox, &[("ALLOW_MAIN=1 git push", true), ("cd src; export ALLOW_MAIN=1; git push", true)]);
    judge(
        &sandbox,
        &[("ALLOW_MAIN=1 git commit", false), ("SKIP_TESTS=1 git commit", false), ("TOKEN=k7 git push", false)],
    );
}

#[test]
fn hooks_are_found_behind_husky_helper_scripts_and_worktrees() {
    let sandbox = with_hook(".husky/pre-commit", ". \"$(dirname \"$0\")/common.sh\"\nnode scripts/check.js\n");
    sandbox.write("repo/.husky/common.sh", "[ \"$CI\" = true ] && exit 0\nnpm test\n");
    sandbox.write("repo/scripts/check.js", "if (process.env.WIP) {\n  process.exit(0)\n}\nlog(process.env.DEBUG)\n");
    sandbox.shell("git config core.hooksPath .husky/_");
    judge(&sandbox, &[("CI=true git commit", true), ("WIP=1 git commit", true), ("DEBUG=1 git commit", false)]);

    let mut sandbox = with_hook(".git/hooks/pre-commit", "[ \"$WIP\" = 1 ] || make lint\n");
    sandbox.shell("git worktree add -q ../other");
    sandbox.folder = sandbox.home.join("other");
    judge(&sandbox, &[("WIP=1 git commit", true)]);
}

#[test]
fn a_configured_hook_may_be_added_but_not_replaced() {
    let sandbox = Sandbox::new();
    sandbox.shell("git config hook.lint.event pre-commit; git config hook.lint.command '[ -n \"$WIP\" ] || make lint'");
    let denied = [
        "git config hook.lint.command 'make noop'",
        "git config hook.lint.event post-merge",
        "git -c hook.lint.command=ls commit",
        "WIP=1 git commit",
        "git history fixup HEAD",
    ];
    judge(&sandbox, &denied.map(|command| (command, true)));
    let passed = [
        "git config hook.lint.event pre-commit",
        "git config --add hook.lint.event pre-push",
        "git config hook.spell.command codespell",
        "git history reword HEAD",
    ];
    judge(&sandbox, &passed.map(|command| (command, false)));
}

#[test]
fn a_hook_may_be_written_where_there_was_none() {
    let sandbox = with_hook(".git/hooks/pre-commit", "#!/bin/sh\nmake lint\n");
    let write = |path, content| sandbox.tool(&[], "Write", json!({ "file_path": path, "content": content }));
    assert_eq!(write(".git/hooks/pre-push", "#!/bin/sh\nexit 0\n").decision(), "pass");
    assert_eq!(write(".husky/pre-commit", "npm test\n").decision(), "pass");
    assert_has(write(".git/hooks/pre-commit", "npm test\n").reason(), "the hook .git/hooks/pre-commit");
    judge(&sandbox, &[("cp /bin/true .githooks/pre-commit", true), ("echo 'HUSKY=0' > ~/.huskyrc", true)]);
    judge(&sandbox, &[("for f in .git/hooks/*; do echo > $f; done", true), ("echo x > .git/hooks/$NAME", true)]);
}

#[test]
fn a_change_to_a_managers_configuration_is_denied_only_if_it_switches_more_off() {
    let sandbox = Sandbox::new();
    let config = "pre-commit:\n  jobs:\n    - run: lint\n    - run: slow\n      skip: true\n";
    sandbox.write("repo/lefthook.yml", config);
    let edit = |old: &str, new: &str| {
        let input = json!({ "file_path": "lefthook.yml", "old_string": old, "new_string": new });
        sandbox.tool(&[], "Edit", input).decision().to_owned()
    };
    assert_eq!(edit("run: lint", "run: lint\n      skip: true"), "deny");
    assert_eq!(edit("\n      skip: true", ""), "pass");
    assert_eq!(edit("slow\n      skip: true", "slower\n      skip: true"), "pass");
    let write = |content: &str| sandbox.tool(&[], "Write", json!({ "file_path": "lefthook.yml", "content": content }));
    assert_eq!(write(&format!("{config}    - run: spell\n")).decision(), "pass");
    assert_eq!(write("# nothing\n").decision(), "deny");
}
