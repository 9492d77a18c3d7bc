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

fn installed() -> Sandbox {
    let sandbox = with_graphs();
    sandbox.run(&["install", "git"]);
    sandbox
}

#[test]
fn without_an_editor_no_line_is_a_comment() {
    assert_eq!(committed(&installed(), "#12 Ask Claude\n\n# Why Claude"), "#12 Ask Acme\n\n# Why Acme");
    let piped = with_graphs().pipe(&["replace", "--mode", "commit-msg"], b"#12 Claude\n# Claude\n");
    assert_eq!(piped.stdout, "#12 Acme\n# Claude\n");
}

#[test]
fn what_git_keeps_of_an_edited_message_is_filtered() {
    for settings in [
        "core.commentString=% core.commentChar=@",
        "core.commentChar=@ core.commentString=%",
        "commit.cleanup=whitespace",
    ] {
        let sandbox = installed();
        let options: String = settings.split(' ').map(|setting| format!(" -c {setting}")).collect();
        let commit = format!(
            "GIT_EDITOR=true git{options} commit -q --allow-empty --no-status -e -m x -m '% Claude' -m '@ Claude' -m '# Claude'"
        );
        let kept = sandbox.shell(&format!("{commit}; git log -1 --format=%B"));
        let file = sandbox.read("repo/.git/COMMIT_EDITMSG");
        assert!(
            !kept.contains("Claude") && kept.matches("Acme").count() == file.matches("Acme").count(),
            "{settings}: {file}"
        );
    }
}

#[test]
fn git_still_aborts_on_a_template_that_was_not_edited() {
    for options in ["-c commit.template=~/form commit", "commit -t ../../form", "commit -s --template=../../form"] {
        let sandbox = installed();
        sandbox.write("form", "Ask Claude\n\n# Say why\n");
        let commit = |editor: &str| format!("cd src; GIT_EDITOR='{editor}' git {options} -q --allow-empty");
        assert_has(&sandbox.try_shell(&commit("true")).stderr, "you did not edit the message");
        sandbox.shell(&commit("sed -i.old s/Ask/Tell/"));
        assert_eq!(sandbox.shell("git log -1 --format=%s"), "Tell Acme\n");
    }
}

#[test]
fn a_message_given_by_option_is_no_template() {
    let sandbox = installed();
    sandbox.shell("echo Ask Claude > ~/form; git config commit.template '~/form'");
    assert_eq!(committed(&sandbox, "Ask Claude"), "Ask Acme");
}

#[test]
fn a_carriage_return_alone_ends_a_line() {
    let message = b"Ask Claude\r# Claude\r\rCo-Authored-By: Claude <noreply@anthropic.com>\r";
    assert_eq!(with_graphs().pipe(&["replace", "--mode", "commit-msg"], message).stdout, "Ask Acme\r# Claude\r");
}

#[test]
fn a_message_is_never_left_with_only_a_sign_off() {
    let message = "Generated with Claude Code\n\nSigned-off-by: Dev <dev@example.com>";
    assert_eq!(committed(&installed(), message), message);
}
