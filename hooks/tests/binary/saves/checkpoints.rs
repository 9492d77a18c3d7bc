use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn a_scripts_harm_is_undone_even_after_the_next_message() {
    let sandbox = Sandbox::dirty();
    sandbox.shell(
        "echo A=1 > .env; echo .env >> .git/info/exclude; git worktree add -q .worktrees/a; echo x > .worktrees/a/new",
    );
    let listing = || sandbox.shell("find . -printf '%p %T@ %s\\n' | sort");
    let (files, refs) = (listing(), sandbox.shell("git rev-parse feature stash"));
    assert_eq!(sandbox.prompt("Tidy up.").0, json!({}));
    assert_eq!(listing(), files, "a checkpoint writes nothing into the repository");
    let tree = sandbox.tree();
    sandbox.shell(
        "git reset -q --hard; rm .env notes.txt .worktrees/a/new; git branch -qD feature; git stash clear
         git reflog expire --expire=now --all; git gc -q --prune=now",
    );
    sandbox.prompt("Where is my work?");
    assert_has(&sandbox.undo(&[]), "checkpoint at your message: Tidy up.");
    assert_eq!((sandbox.tree(), sandbox.shell("git rev-parse feature stash")), (tree, refs));
}

#[test]
fn commits_of_many_turns_come_back_into_a_project_that_was_wiped() {
    let sandbox = Sandbox::new();
    sandbox.shell("git remote remove origin");
    for _ in 0..3 {
        sandbox.shell("save README.md");
        sandbox.prompt("Go on.");
    }
    let log = sandbox.shell("git log --format=%H; rm -rf .git src");
    sandbox.undo(&[]);
    assert_eq!(sandbox.shell("git fsck; git status --short; git log --format=%H"), log);
}

#[test]
fn what_the_projects_git_folder_holds_for_worktrees_outside_it_comes_back() {
    let sandbox = Sandbox::new();
    sandbox.shell(
        "for name in a b; do (git worktree add -q --detach ~/$name; cd ~/$name; save README.md $name); done
         cd ~/a; echo staged > new; git add new; echo later > new",
    );
    let heads = sandbox.shell("git rev-parse worktrees/{a,b}/HEAD");
    sandbox.prompt("Tidy up.");
    sandbox.shell("for name in a b; do git worktree remove --force ~/$name; done; git gc -q --prune=now");
    sandbox.undo(&[]);
    assert_eq!(sandbox.read("a/new"), "staged\n");
    assert_eq!(sandbox.shell("git rev-parse --branches='worktrees-*'"), heads);
}

#[test]
fn an_undo_leaves_the_work_in_a_worktree_outside_the_project_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.shell("echo mine > notes.txt; git worktree add -q ~/a; cd ~/a; echo one | tee new draft; git add new");
    sandbox.prompt("Go on.");
    sandbox.shell("rm notes.txt; cd ~/a; echo two | tee new draft");
    sandbox.undo(&[]);
    assert_eq!(sandbox.shell("cat notes.txt ~/a/{new,draft}"), "mine\ntwo\ntwo\n");
}

#[test]
fn each_client_has_its_event() {
    let sandbox = Sandbox::dirty();
    let events = [
        ("codex", json!({ "hook_event_name": "UserPromptSubmit", "session_id": "a", "prompt": "Go." })),
        ("gemini", json!({ "hook_event_name": "BeforeAgent", "session_id": "b", "prompt": "Go." })),
        ("opencode", json!({ "type": "chat.message", "properties": { "sessionID": "c" }, "prompt": "Go." })),
    ];
    for (client, event) in events {
        assert_eq!(sandbox.hook_bytes(&["--client", client], event.to_string().as_bytes()).0, json!({}));
    }
    assert_eq!(sandbox.saves().iter().map(|save| save["session"].as_str().unwrap()).collect::<String>(), "cba");
}

#[test]
fn an_unchanged_project_is_not_stored_again_and_a_changed_file_is() {
    let sandbox = Sandbox::dirty();
    sandbox.prompt("One, with the key sk-ant-api03-abcdefghijklmnopqrstuvwxyz0123456789.");
    sandbox.prompt("Two.");
    let [only] = &sandbox.saves()[..] else { panic!("{:?}", sandbox.saves()) };
    assert!(!only.to_string().contains("abcdefghijklmnop"), "{only}");
    let contents = sandbox.stored("content").len();
    // The same size and time: only the change time tells.
    sandbox.shell("cp -p notes.txt ../old; echo UNTRACKED > notes.txt; touch -r ../old notes.txt");
    sandbox.prompt("Three.");
    assert_eq!((sandbox.saves().len(), sandbox.stored("content").len()), (2, contents + 1));
}

#[test]
fn build_output_logs_and_large_ignored_files_stay_out() {
    let sandbox = Sandbox::new();
    sandbox.shell("echo '*.db' >> .git/info/exclude; echo x | tee small.db run.log; truncate -s 17M large.db");
    sandbox.prompt("Go on.");
    let save = &sandbox.saves()[0];
    assert_eq!(save["files"], json!([sandbox.folder.join("small.db")]));
    assert_has(&sandbox.undo(&["--list"]), "not saved: large.db");
    sandbox.shell("rm large.db");
    let output = sandbox.run(&["undo"]);
    assert_eq!(output.code, 1);
    assert_has(&output.stdout, "not saved  large.db (past the limit of 16 MiB");
}

#[test]
fn a_folder_without_git_has_checkpoints_but_the_home_folder_has_none() {
    let mut sandbox = Sandbox::new();
    sandbox.folder = sandbox.home.clone();
    sandbox.prompt("Go on.");
    assert_eq!(sandbox.saves().len(), 0);
    sandbox.write("site/index.html", "mine");
    sandbox.folder.push("site");
    sandbox.prompt("Go on.");
    sandbox.shell("rm index.html");
    sandbox.undo(&[]);
    assert_eq!(sandbox.read("site/index.html"), "mine");
}

#[test]
fn a_slow_git_does_not_hold_the_prompt_and_the_checkpoint_follows() {
    let sandbox = Sandbox::dirty();
    let git = sandbox.shell("command -v git");
    // Git answers only once the hook has, so a hook that waited would never end.
    sandbox.write_program(
        "bin/git",
        &format!("#!/bin/sh\nuntil [ -e ~/answered ]; do sleep 0.05; done\nexec {} \"$@\"\n", git.trim()),
    );
    assert_eq!(sandbox.prompt("Go on.").0, json!({}));
    sandbox.write("answered", "");
    let has_notes = || sandbox.saves().iter().any(|save| save["files"].to_string().contains("notes.txt"));
    let mut polls = (0..600).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(100)));
    assert!(polls.any(|_| has_notes()));
}
