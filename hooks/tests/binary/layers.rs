//! The user's and the project's configuration, and trust.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};

const NO_MAKE: &str = "[[rule]]\nid = 'no-make'\nprogram = 'make'\nreason = 'Use just.'\n";

#[test]
fn config_switches_rules_and_packs() {
    let sandbox = Sandbox::new();
    sandbox.configure("[rules]\ngit.remote-delete = 'ask'\n'hooks.no-verify' = 'warn'\n[packs]\ngit = 'off'\npublish = 'on'\ndb = 'deny'");
    for (command, decision) in [
        ("git push -f", "pass"),
        ("git push -d origin x", "ask"),
        ("npm publish", "ask"),
        ("dropdb x", "deny"),
        ("cat .env", "pass"),
    ] {
        assert_eq!(sandbox.bash(command).decision(), decision, "{command}");
    }
    let warned = sandbox.bash("git commit -n");
    assert_eq!(warned.decision(), "pass");
    assert_has(warned.for_model(), "hooks.no-verify");
    assert_has(&sandbox.run(&["rules", "show", "git.force-push"]).stdout, "git.force-push: off");
}

#[test]
fn a_broken_file_is_named_and_costs_only_itself() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/checkrein/rules/good.toml", NO_MAKE);
    let broken = [
        ("config.toml", "\nfial = 'open'", "config.toml:2: unknown key `fial`; did you mean `fail`?"),
        (
            "config.toml",
            "[rules]\n'git.force-psh' = 'off'",
            "config.toml:2: unknown rule `git.force-psh`; did you mean `git.force-push`?",
        ),
        ("config.toml", "[packs]\ngit = 'of'", "config.toml:2: unknown level `of`; did you mean `off`?"),
        ("config.toml", "version = 2\n[packs]\ngit = 'off'", "config.toml:1: version 2"),
        ("rules/bad.toml", "[[rule]]\nid = 'a\n", "bad.toml:2:"),
    ];
    for (name, content, message) in broken {
        sandbox.write(&format!(".config/checkrein/{name}"), content);
        for command in ["make", "git push -f"] {
            let reply = sandbox.bash(command);
            assert_eq!(reply.decision(), "deny");
            assert_has(reply.for_user(), message);
        }
        assert_eq!(sandbox.run(&["rules", "test"]).code, 1);
    }
}

#[test]
fn files_load_with_a_byte_order_mark_crlf_or_utf16() {
    let sandbox = Sandbox::new();
    let windows = format!("\u{feff}{}", NO_MAKE.replace('\n', "\r\n"));
    for bytes in [
        windows.clone().into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        sandbox.write(".config/checkrein/rules/mine.toml", bytes);
        let reply = sandbox.bash("make");
        assert_eq!((reply.decision(), reply.for_user()), ("deny", ""));
    }
}

#[test]
fn rules_apply_to_the_file_tools() {
    let sandbox = Sandbox::new();
    sandbox.write("repo/.checkrein/rules/team.toml", "[[rule]]\nid = 'generated'\nfile = 'src/gen/**'\nlevel = 'ask'");
    let edit = |path: &str| {
        sandbox.tool(
            &[],
            "Edit",
            json!({ "file_path": sandbox.folder.join(path), "old_string": "a", "new_string": "b" }),
        )
    };
    assert_eq!((edit("src/x/../gen/a.rs").decision(), edit("src/a.rs").decision()), ("ask", "pass"));
}

#[test]
fn rules_test_runs_the_examples_of_a_file() {
    let sandbox = Sandbox::new();
    let file =
        sandbox.write("draft.toml", format!("{NO_MAKE}match = ['sudo make', 'cmake']\nnot_match = ['echo make']"));
    let output = sandbox.run(&["rules", "test", &file]);
    assert_eq!(
        (output.code, &*output.stdout),
        (1, "no-make should match: cmake\n1 rule, 3 examples: 1 failed, 0 problems in files\n")
    );
}

#[test]
fn a_project_tightens_at_once_and_loosens_only_while_trusted() {
    let mut sandbox = Sandbox::new();
    sandbox.write(
        "repo/.checkrein/config.toml",
        "kg = ['../terms']\n[rules]\n'git.force-push' = 'off'\n[packs]\ncloud = 'deny'",
    );
    sandbox.write("repo/.checkrein/rules/team.toml", NO_MAKE);
    sandbox.write("repo/terms/bun.md", "synonyms:: npm\nscope:: command");
    sandbox.write("repo/src/.checkrein/config.toml", "");
    sandbox.folder.push("src");
    let is_loosened =
        || (sandbox.bash("git push -f").decision() == "pass", sandbox.bash("npm i").rewritten().is_some());
    assert_has(sandbox.bash("ls").for_user(), "checkrein trust");
    assert_eq!(sandbox.bash("ls").0, json!({}));
    assert_eq!((sandbox.bash("make").decision(), sandbox.bash("terraform destroy").decision()), ("deny", "deny"));

    let shown = sandbox.run(&["trust", "--dry-run"]).stdout;
    assert_has(&shown, "loosens git.force-push: deny -> off");
    assert_has(&shown, "rewrites (command) npm -> bun");
    assert_eq!(is_loosened(), (false, false));

    for (path, content) in [
        ("terms/bun.md", "synonyms:: npm\nscope:: command\n"),
        ("terms/new.md", "synonyms:: a"),
        (".checkrein/rules/team.toml", ""),
    ] {
        assert_eq!(sandbox.run(&["trust"]).code, 0);
        assert_eq!(is_loosened(), (true, true));
        sandbox.write(&format!("repo/{path}"), content);
        assert_eq!(is_loosened(), (false, false), "{path}");
    }
    assert_has(sandbox.bash("git push -f").for_user(), "has changed");
    sandbox.run(&["trust"]);
    sandbox.run(&["trust", "--revoke"]);
    assert_eq!(is_loosened(), (false, false));
    assert_eq!(
        sandbox.shell("git status --porcelain --ignored"),
        "?? .checkrein/\n?? src/.checkrein/\n?? terms/\n!! dist/\n"
    );
}

#[test]
fn an_untrusted_project_has_no_way_to_weaken_the_guard() {
    let sandbox = Sandbox::new();
    sandbox.configure("fail = 'closed'\n[packs]\ncloud = 'deny'");
    sandbox.write(".config/checkrein/rules/mine.toml", NO_MAKE);
    sandbox.write("repo/.checkrein/config.toml", "fail = 'open'\n[packs]\ncloud = 'on'\nmine = 'warn'\nself = 'off'");
    sandbox.write(
        "repo/.checkrein/rules/git.toml",
        "enabled = false\n[[rule]]\nid = 'git.force-push'\nlevel = 'warn'\nprogram = 'git'",
    );
    sandbox.write("repo/.checkrein/rules/mine.toml", format!("level = 'warn'\n{NO_MAKE}"));
    sandbox.shell(
        "mkfifo .checkrein/rules/pipe.toml; ln -s /dev/zero .checkrein/rules/zero.toml; ln -s . .checkrein/rules/loop",
    );
    for command in ["git push -f", "make", "terraform destroy", "checkrein trust"] {
        assert_eq!(sandbox.bash(command).decision(), "deny", "{command}");
    }
    assert_has(sandbox.bash("ls").for_user(), "not a regular file");
    assert_eq!(sandbox.hook_bytes(&[], b"{").decision(), "deny");
}
