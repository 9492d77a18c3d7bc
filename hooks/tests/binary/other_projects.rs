//! A project's rules follow the file or repository that a call acts on.

use serde_json::json;

use crate::sandbox::{Reply, Sandbox, assert_has};

const RULES: &str = "
[[rule]]
id = 'team.generated'
path = 'src/gen/**'
unless_path = 'src/gen/README.md'
[[rule]]
id = 'team.locks'
path = '*.lock'
unless_path = 'docs/**'
[[rule]]
id = 'team.keys'
effect = 'operand'
program = 'cat'
path = 'keys/**'
[[rule]]
id = 'team.no-make'
program = 'make'
[[rule]]
id = 'team.no-tag'
program = 'git'
subcommand = 'tag'
";

/// `repo` has the rules, committed, and `other` is a repository beside it with none.
fn team() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("repo/.checkrein/rules/team.toml", RULES);
    sandbox.shell("mkdir keys; echo k > keys/a; git add .; git commit -qm rules; git init -q --template= ../other");
    sandbox
}

fn start_in(sandbox: &mut Sandbox, folder: &str) {
    sandbox.folder = sandbox.home.join(folder);
}

fn edit(sandbox: &Sandbox, path: &str) -> Reply {
    sandbox.tool(&[], "Edit", json!({ "file_path": path, "old_string": "a", "new_string": "b" }))
}

/// The rules that the agent is told of, for a command or for `Edit PATH`.
#[track_caller]
fn assert_rules(sandbox: &Sandbox, cases: &[(&str, &str)]) {
    for (call, wanted) in cases {
        let reply = call.strip_prefix("Edit ").map_or_else(|| sandbox.bash(call), |path| edit(sandbox, path));
        let named = reply.reason().lines().filter_map(|line| line.strip_prefix("checkrein rule ")?.split(':').next());
        assert_eq!(named.collect::<Vec<_>>().join(" "), *wanted, "{call}: {reply:?}");
    }
}

#[test]
fn from_the_parent_folder_or_a_neighbour_the_rules_hold_for_that_project_alone() {
    let mut sandbox = team();
    sandbox.shell("ln -s ../repo/src ../other/link");
    for folder in ["", "other"] {
        start_in(&mut sandbox, folder);
        assert_rules(
            &sandbox,
            &[
                ("Edit ~/repo/src/gen/a.rs", "team.generated"),
                ("Edit ~/other/link/gen/a.rs", "team.generated"),
                ("Edit ~/repo/src/gen/README.md", ""),
                ("Edit ~/other/src/gen/a.rs", ""),
                ("Edit src/gen/a.rs", ""),
                ("echo x > ~/repo/src/gen/a.rs", "team.generated"),
                ("sed -i s/a/b/ ~/repo/a.lock", "team.locks"),
                ("cd ~/repo/src && touch x && echo x > gen/a.rs", "team.generated"),
                ("cat ~/repo/keys/a", "team.keys"),
                ("cd ~/repo && make", "team.no-make"),
                ("bash -c 'cd ~/repo; sudo make'", "team.no-make"),
                ("git -C ~/repo tag v1", "team.no-tag"),
                ("git --git-dir ~/repo/.git tag v1", "team.no-tag"),
                ("(cd ~/repo && ls); make; git tag v1; echo x > a.lock", ""),
                ("make ~/repo/README.md", ""),
                ("ssh host 'cd ~/repo && make'", ""),
                (&format!("{}cd ~/repo; make", "make; ".repeat(12)), "team.no-make"),
            ],
        );
    }
}

#[test]
fn in_a_worktree_patterns_start_at_the_worktree() {
    let sandbox = team();
    // The old ones are from before the rules were committed.
    sandbox.shell(
        "for tree in .worktrees/new ../new; do git worktree add -qd $tree; done
         for tree in .worktrees/old ../old; do git worktree add -qd $tree HEAD~; done",
    );
    for tree in [".worktrees/new", "../new", ".worktrees/old", "../old"] {
        assert_rules(
            &sandbox,
            &[
                (&format!("Edit {tree}/src/gen/a.rs"), "team.generated"),
                (&format!("Edit {tree}/a.lock"), "team.locks"),
                (&format!("Edit {tree}/docs/a.lock"), ""),
                (&format!("cd {tree} && echo x > src/gen/a.rs"), "team.generated"),
                (&format!("git worktree remove {tree}"), ""),
            ],
        );
    }
}

#[test]
fn from_a_worktree_the_main_checkout_and_its_rules_are_in_reach() {
    let mut sandbox = team();
    sandbox.shell("git worktree add -qd .worktrees/new; git worktree add -qd ../old HEAD~");
    for tree in ["repo/.worktrees/new", "old"] {
        start_in(&mut sandbox, tree);
        assert_rules(&sandbox, &[("Edit ~/repo/src/gen/a", "team.generated"), ("Edit src/gen/a", "team.generated")]);
    }
}

#[test]
fn the_sessions_rules_about_its_own_files_stay_at_home_and_the_rest_come_along() {
    let sandbox = team();
    sandbox.write(
        "repo/.checkrein/rules/more.toml",
        "[[rule]]\nid = 'far'\npath = '~/other/x'\n[[rule]]\nid = 'vendor'\npath = 'vendor/**'",
    );
    sandbox.shell("git init -q --template= vendor/lib");
    assert_rules(
        &sandbox,
        &[
            ("Edit ../other/a.lock", ""),
            ("sed -i s/a/b/ ../other/a.lock", ""),
            ("cd ../other && echo x > a.lock", ""),
            ("cd ../other && echo x > ../repo/a.lock", "team.locks"),
            ("cat ../other/keys/a keys/a", "team.keys"),
            ("Edit ../other/x", "far"),
            ("cd ../other && make", "team.no-make"),
            ("Edit vendor/lib/src/gen/a.rs", "vendor"),
        ],
    );
}

#[test]
fn a_nested_folders_rules_and_the_users_follow_the_file_too() {
    let sandbox = team();
    sandbox.write("repo/web/.checkrein/rules/web.toml", "[[rule]]\nid = 'web.css'\nfile = '*.css'");
    sandbox.write(".config/checkrein/rules/mine.toml", "[[rule]]\nid = 'mine'\nfile = 'db/schema.sql'");
    assert_rules(
        &sandbox,
        &[("Edit web/a/b.css", "web.css"), ("Edit b.css", ""), ("Edit ../other/db/schema.sql", "mine")],
    );
}

#[test]
fn each_file_of_a_patch_is_judged_by_its_own_project() {
    let mut sandbox = team();
    start_in(&mut sandbox, "other");
    let decision = |ours: &str, theirs: &str| {
        let patch =
            format!("*** Begin Patch\n*** Add File: {ours}\n+a\n*** Add File: ../repo/{theirs}\n+a\n*** End Patch");
        sandbox.tool(&["--client", "codex"], "apply_patch", json!({ "command": patch })).decision().to_owned()
    };
    assert_eq!([decision("a.lock", "a.txt"), decision("a.txt", "a.lock")], ["pass", "deny"]);
}

#[test]
fn settings_tighten_at_once_and_loosen_only_their_own_trusted_project() {
    let mut sandbox = team();
    sandbox.write("repo/.checkrein/config.toml", "[rules]\n'git.force-push' = 'off'\n[packs]\ncloud = 'deny'");
    start_in(&mut sandbox, "other");
    assert_has(sandbox.bash("git -C ../repo push -f").for_user(), "repo/.checkrein is not trusted");
    assert_rules(&sandbox, &[("git -C ../repo push -f", "git.force-push")]);
    assert_eq!(sandbox.bash("(cd ../repo && ls); terraform destroy").decision(), "ask");
    assert_eq!(sandbox.bash("cd ../repo && terraform destroy").decision(), "deny");

    start_in(&mut sandbox, "repo");
    sandbox.run(&["trust"]);
    assert_rules(&sandbox, &[("git push -f", ""), ("git -C ../other push -f", "git.force-push")]);
    assert_eq!(sandbox.bash("cd ../other && terraform destroy").decision(), "deny");

    start_in(&mut sandbox, "other");
    assert_rules(
        &sandbox,
        &[
            ("git -C ../repo push -f", ""),
            ("git -C ../repo push -f; git push -f", "git.force-push"),
            ("for r in repo other; do git -C ../$r push -f; done", "git.force-push"),
            ("git -C ../repo push -f; git -C ../repo tag v1", "team.no-tag"),
            (&format!("{}git push -f", "git -C ../repo push -f; ".repeat(12)), "git.force-push"),
        ],
    );
}

#[test]
fn an_untrusted_project_cannot_weaken_a_call_that_enters_it() {
    let sandbox = team();
    sandbox.write("other/.checkrein/config.toml", "[packs]\ngit = 'off'\nteam = 'off'\nself = 'warn'");
    sandbox
        .write("other/.checkrein/rules/team.toml", "[[rule]]\nid = 'team.no-make'\nlevel = 'warn'\nprogram = 'make'");
    sandbox.shell("mkfifo ../other/.checkrein/rules/pipe.toml");
    for command in ["git push -f", "make", "checkrein trust"] {
        assert_eq!(sandbox.bash(&format!("cd ../other && {command}")).decision(), "deny", "{command}");
    }
    assert_has(sandbox.bash("cd ../other && ls").for_user(), "pipe.toml: not a regular file");
}

#[test]
fn a_throwaway_clone_with_rules_can_still_be_deleted() {
    let (sandbox, scratch) = (team(), tempfile::tempdir().unwrap());
    let clone = scratch.path().join("clone").display().to_string();
    sandbox.shell(&format!("git clone -q . {clone}"));
    assert_rules(&sandbox, &[(&format!("cd {clone} && ls && rm -rf {clone}"), "")]);
}

#[test]
fn finding_the_project_starts_no_git_and_the_log_names_it() {
    let mut sandbox = team();
    sandbox.write_program("bin/git", "#!/bin/sh\ntouch \"$HOME/ran\"\n");
    start_in(&mut sandbox, "other");
    assert_rules(&sandbox, &[("ls src/a", ""), ("cd ../repo && make", "team.no-make")]);
    assert!(!sandbox.home.join("ran").exists());
    let projects: Vec<_> = sandbox.log().iter().map(|record| record["project"].clone()).collect();
    assert_eq!(projects, [json!(null), json!(sandbox.home.join("repo"))]);
    assert_has(&sandbox.run(&["explain", "cd ../repo && make"]).stdout, "team.no-make");
}
