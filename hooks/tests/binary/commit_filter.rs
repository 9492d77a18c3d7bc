//! Real commits through `checkrein install git`.

use crate::sandbox::{Sandbox, assert_has};

fn with_graphs() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure("kg = ['attribution']");
    sandbox.write(".config/checkrein/kg/Acme.md", "synonyms:: Claude");
    sandbox
}

fn committed(sandbox: &Sandbox, message: &str) -> String {
    sandbox.shell(&format!("git commit -q --allow-empty -m '{message}'; git log -1 --format=%B")).trim().to_owned()
}

#[test]
fn messages_are_filtered_until_it_is_uninstalled() {
    let sandbox = with_graphs();
    for _ in 0..2 {
        assert_eq!(sandbox.run(&["install", "git"]).code, 0);
    }
    assert_eq!(committed(&sandbox, "Ask Claude\n\nCo-Authored-By: Claude <noreply@anthropic.com>"), "Ask Acme");
    sandbox.run(&["uninstall", "git"]);
    assert_eq!(committed(&sandbox, "Ask Claude"), "Ask Claude");
    assert_eq!(sandbox.shell("ls .git/hooks"), "");
}

#[test]
fn comments_and_the_verbose_diff_are_left_alone() {
    let sandbox = with_graphs();
    sandbox.run(&["install", "git"]);
    sandbox.shell("git config core.commentChar ';'; echo Claude > Claude; git add Claude; GIT_EDITOR=true git commit -qv -e -m '#1 Claude'");
    let file = sandbox.read("repo/.git/COMMIT_EDITMSG");
    assert!(file.starts_with("#1 Acme\n") && file.matches("Acme").count() == 1, "{file}");
    assert_has(&file, "\n+Claude\n");
}

#[test]
fn an_existing_hook_of_any_kind_keeps_running_and_can_refuse() {
    let shell = "#!/bin/sh -e\ntest \"${0##*/}\" = commit-msg\n! grep -q WIP \"$1\"\n";
    let awk = "#!/usr/bin/awk -f\n/WIP/ { exit 1 }\n";
    for (script, is_linked) in [(shell, false), (awk, false), (shell, true)] {
        let sandbox = with_graphs();
        sandbox.write_program(if is_linked { "repo/check" } else { "repo/.git/hooks/commit-msg" }, script);
        if is_linked {
            sandbox.shell("ln -s ../../check .git/hooks/commit-msg");
        }
        sandbox.run(&["install", "git"]);
        sandbox.run(&["install", "git"]);
        assert_eq!(committed(&sandbox, "by Claude"), "by Acme");
        assert_ne!(sandbox.try_shell("git commit --allow-empty -m WIP").code, 0);
        sandbox.run(&["uninstall", "git"]);
        assert_eq!(
            (sandbox.read("repo/.git/hooks/commit-msg"), sandbox.shell("ls .git/hooks")),
            (script.to_owned(), "commit-msg\n".to_owned())
        );
    }
}

#[test]
fn a_hook_that_was_switched_off_stays_off() {
    let sandbox = with_graphs();
    sandbox.write("repo/.git/hooks/commit-msg", "#!/bin/sh\nexit 1\n");
    sandbox.run(&["install", "git"]);
    assert_eq!(committed(&sandbox, "by Claude"), "by Acme");
}

#[test]
fn the_hooks_path_and_worktrees_are_honoured() {
    for (setup, folder) in
        [("git config core.hooksPath tools/hooks", "src"), ("git worktree add -q ../other", "../other")]
    {
        let mut sandbox = with_graphs();
        sandbox.shell(setup);
        sandbox.folder.push(folder);
        assert_eq!(sandbox.run(&["install", "git"]).code, 0);
        assert_eq!(committed(&sandbox, "by Claude"), "by Acme");
    }
}

#[test]
fn a_failure_leaves_the_message_and_the_commit_goes_through() {
    let sandbox = with_graphs();
    sandbox.run(&["install", "git"]);
    sandbox.configure("fail = 'closed'\nkg = ['missing']");
    assert_eq!(committed(&sandbox, "by Claude"), "by Claude");
    assert_has(&sandbox.log().last().unwrap().to_string(), "missing");
    assert_eq!(sandbox.run(&["replace", "--mode", "commit-msg", "--in-place", "no-such-file"]).code, 0);
    sandbox.shell(
        "sed -i.old 's|^checkrein_program=.*|checkrein_program=/gone|; s|=checkrein$|=gone|' .git/hooks/commit-msg",
    );
    assert_eq!(committed(&sandbox, "by Claude"), "by Claude");
}

#[test]
fn bytes_that_are_not_utf8_are_kept() {
    let sandbox = with_graphs();
    let file = sandbox.write("message", b"caf\xe9 Claude\r\n\xff");
    sandbox.run(&["replace", "--mode", "commit-msg", "--in-place", &file]);
    assert_eq!(std::fs::read(file).unwrap(), b"caf\xe9 Acme\r\n\xff");
}
