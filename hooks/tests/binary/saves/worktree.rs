//! Claude Code's `ExitWorktree`, which removes a worktree and its branch.

use serde_json::json;

use crate::recovery::allow_at_terminal;
use crate::sandbox::{Reply, Sandbox, assert_has};

const TREE: &str = "repo/.claude/worktrees/w";

impl Sandbox {
    /// As `EnterWorktree` does.
    fn enter_worktree(&mut self) {
        self.shell("git worktree add -q --lock -b worktree-w .claude/worktrees/w");
        self.folder = self.home.join(TREE);
    }

    fn discard_worktree(&self) -> Reply {
        self.tool(&[], "ExitWorktree", json!({ "action": "remove", "discard_changes": true }))
    }

    /// What the client then does.
    fn remove_worktree(&mut self) {
        self.folder = self.home.join("repo");
        self.shell("git worktree remove -ff .claude/worktrees/w; git branch -D worktree-w");
        self.shell("git reflog expire --expire=now --all; git gc -q --prune=now");
    }
}

#[test]
fn it_is_denied_only_for_what_would_really_go() {
    for (setup, named) in [
        ("true", None),
        ("echo x > dist.log; mkdir node_modules; echo x > node_modules/a", None),
        ("save README.md; git -C ../../.. push -q origin worktree-w", None),
        ("save README.md; git -C ../../.. merge -q --squash worktree-w; git -C ../../.. commit -qm squashed", None),
        ("save README.md; git branch -m renamed", None),
        ("git switch -qc other; save README.md", None),
        ("echo x > ../../../notes.txt", None),
        ("echo x >> src/app.py", Some("src/app.py")),
        ("echo x > notes.txt", Some("notes.txt")),
        ("save README.md", Some("edit README.md")),
        ("save README.md; git switch -qc other main", Some("edit README.md")),
        ("git switch -q --detach; save README.md", Some("edit README.md")),
    ] {
        let mut sandbox = Sandbox::new();
        sandbox.enter_worktree();
        sandbox.shell(setup);
        sandbox.folder.push("docs");
        let reply = sandbox.discard_worktree();
        assert_eq!(reply.decision(), if named.is_some() { "deny" } else { "pass" }, "{setup}: {reply:?}");
        for wanted in named.into_iter().flat_map(|named| [named, "action \"keep\""]) {
            assert_has(reply.reason(), wanted);
        }
        assert_eq!(
            sandbox.tool(&[], "ExitWorktree", json!({ "action": "keep", "discard_changes": true })).0,
            json!({})
        );
    }
    assert_eq!(Sandbox::dirty().discard_worktree().0, json!({}), "outside a worktree it does nothing");
}

#[test]
fn the_transcript_names_the_worktree_wherever_the_shell_is() {
    let sandbox = Sandbox::new();
    sandbox.shell("git worktree add -q -b topic ~/elsewhere; cd ~/elsewhere; save README.md");
    let state = |session| json!({ "type": "worktree-state", "worktreeSession": session }).to_string() + "\n";
    let entered = state(json!({ "worktreePath": sandbox.home.join("elsewhere"), "worktreeBranch": "topic" }));
    for (transcript, decision) in [(entered.clone(), "deny"), (entered + &state(json!(null)), "pass")] {
        let event = json!({
            "cwd": sandbox.home, "transcript_path": sandbox.write("session.jsonl", transcript),
            "tool_name": "ExitWorktree", "tool_input": { "action": "remove", "discard_changes": true },
        });
        assert_eq!(sandbox.hook_bytes(&[], event.to_string().as_bytes()).decision(), decision);
    }
}

#[test]
fn what_the_person_allows_comes_back_from_the_main_checkout() {
    let mut sandbox = Sandbox::new();
    sandbox.enter_worktree();
    sandbox.shell("save README.md; echo only > notes.txt");
    assert_eq!(sandbox.discard_worktree().decision(), "deny");
    allow_at_terminal(&sandbox, &[], "y");
    assert_eq!(sandbox.discard_worktree().decision(), "pass");
    sandbox.remove_worktree();
    sandbox.undo(&[]);
    assert_eq!(sandbox.read(&format!("{TREE}/notes.txt")), "only\n");
    assert_eq!(sandbox.shell("git log -1 --format=%s worktree-w"), "edit README.md\n");
}

#[test]
fn the_agents_own_files_and_commits_pass_until_the_next_message() {
    let mut sandbox = Sandbox::new();
    sandbox.prompt("Try it in a worktree.");
    sandbox.enter_worktree();
    for command in ["echo mine >> README.md", "git commit -qam Try", "echo mine >> src/app.py", "echo mine > new.txt"] {
        sandbox.act(command, "pass");
    }
    let reply = sandbox.discard_worktree();
    assert_eq!(reply.decision(), "pass", "{reply:?}");
    assert_has(reply.for_model(), "checkrein undo");
    sandbox.shell("save docs/guide.md");
    assert_has(sandbox.discard_worktree().reason(), "edit docs/guide.md");
    sandbox.shell("git reset -q --keep HEAD~");
    sandbox.prompt("Go on.");
    assert_eq!(sandbox.discard_worktree().decision(), "deny");
}

#[test]
fn ignored_data_is_saved_when_a_clean_worktree_is_removed() {
    let mut sandbox = Sandbox::new();
    sandbox.shell("echo .env > .git/info/exclude");
    sandbox.enter_worktree();
    sandbox.shell("echo KEY=1 > .env");
    assert_eq!(sandbox.tool(&[], "ExitWorktree", json!({ "action": "remove" })).decision(), "pass");
    sandbox.remove_worktree();
    sandbox.undo(&[]);
    assert_eq!(sandbox.read(&format!("{TREE}/.env")), "KEY=1\n");
}
