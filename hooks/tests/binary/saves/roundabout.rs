//! Losses that a command's own words do not show. `tests/oracles/random_losses.py` looks for more of their kind.

use crate::recovery::allow_at_terminal;
use crate::sandbox::{Sandbox, assert_has};

/// After `setup`, `command` destroys what `probe` finds, and the saves bring it back.
#[track_caller]
fn assert_comes_back(setup: &str, command: &str, probe: &str) {
    let sandbox = Sandbox::new();
    sandbox.shell(setup);
    sandbox.shell(probe);
    if sandbox.bash(command).decision() == "deny" {
        allow_at_terminal(&sandbox, &[], "y");
        assert_eq!(sandbox.bash(command).decision(), "pass", "{command}");
    }
    sandbox.try_shell(command);
    assert_ne!(sandbox.try_shell(probe).code, 0, "{command} destroyed nothing");
    for save in sandbox.saves() {
        sandbox.run(&["undo", save["id"].as_str().unwrap()]);
    }
    assert_eq!(sandbox.try_shell(probe).code, 0, "{command}: {:?}", sandbox.saves());
}

#[test]
fn what_a_program_lists_is_saved_at_every_depth() {
    let setup = "mkdir -p lab/deep; echo mine | tee lab/deep/a lab/.b";
    for command in ["git ls-files -oz | xargs -0 rm -f", "find lab -type f -exec sed -i d {} +", "find lab -delete"] {
        assert_comes_back(setup, command, "grep -q mine lab/deep/a && grep -q mine lab/.b");
    }
    assert_comes_back("echo mine > src/app.py", "git ls-files | xargs sed -i d", "grep -q mine src/app.py");
}

#[test]
fn a_staged_version_is_saved_wherever_the_index_loses_it() {
    let setup = "echo mine > README.md; git add README.md; echo later > README.md";
    let probe = "git grep -q --cached mine || grep -q mine README.md.staged";
    for command in [
        "git reset --keep HEAD",
        "git stash && git stash pop",
        "git mv -f src/app.py README.md",
        "rm -rf .git",
        "git add README.md",
        "cd src && git add ../READ*",
        "git stage -u",
        "git commit -am x",
        "git commit -m x README.md",
        "git update-index README.md",
        "git read-tree HEAD",
        "git diff | git apply --cached",
        "git -c rebase.autoStash=true rebase --force-rebase --root",
    ] {
        assert_comes_back(setup, command, probe);
    }
    let probe = "git grep -q mine stash^2 || grep -q mine README.md.staged";
    for command in ["git stash pop", "git stash pop 0", "git stash pop 'stash@{0}'"] {
        assert_comes_back(&format!("{setup}; git stash -q"), command, probe);
    }
}

#[test]
fn a_staged_file_is_saved_if_the_line_destroys_it_and_then_stages_that() {
    let setup = "echo mine > a; touch -d yesterday a; git add a";
    for command in ["echo x > a && git add a", "rm a; git add -A", "sed -i d ./[a] && git commit -am x"] {
        assert_comes_back(setup, command, "grep -q mine a");
    }
    assert_comes_back(&format!("{setup}; rm a"), "git add .", "git grep -q --cached mine || grep -q mine a");
}

#[test]
fn a_version_that_was_staged_over_is_not_what_a_bare_undo_is_about() {
    let sandbox = Sandbox::new();
    sandbox.shell("echo mine > notes.txt; echo one > README.md; git add README.md; echo two > README.md");
    sandbox.act("git add src", "pass");
    assert_eq!(sandbox.saves().len(), 0);
    sandbox.act("rm notes.txt", "pass");
    assert_eq!(sandbox.act("git add README.md", "pass").for_model(), "");
    assert_eq!(sandbox.saves().len(), 2);
    sandbox.undo(&[]);
    assert_eq!(sandbox.shell("git status --short"), "M  README.md\n?? notes.txt\n");
}

#[test]
fn a_commit_that_only_a_conflict_shows_is_saved_when_that_is_cleared() {
    let detached = "git switch -qc f; save README.md theirs; git switch -q --detach main; save README.md mine";
    let probe = "git ls-files -u | grep -q . || git log --branches -p | grep -q mine";
    let rebasing = format!("{detached}; ! git rebase f");
    for command in ["git reset --hard", "git reset", "git checkout HEAD .", "git rm README.md", "git add ."] {
        assert_comes_back(&rebasing, command, probe);
    }
    for verb in ["merge", "cherry-pick"] {
        let applying = format!("{detached}; git switch -q f; ! git {verb} HEAD@{{1}}");
        assert_comes_back(&applying, "git reset --hard", probe);
        assert_comes_back(&applying, &format!("git {verb} --abort"), probe);
    }
    assert_comes_back(&format!("{detached}; ! git rebase --apply f"), "git reset --hard", probe);
}

#[test]
fn any_reset_keeps_the_commits_that_it_leaves() {
    for command in ["git reset HEAD~2", "git reset --soft HEAD~2"] {
        assert_comes_back("save a; save b", command, "git log --branches --format=%s | grep -q 'edit b'");
    }
}

#[test]
fn what_an_earlier_command_puts_in_the_way_is_saved() {
    let stashed = "echo mine > README.md; git stash -q";
    assert_comes_back(stashed, "git stash pop && rm README.md", "git stash show -p | grep -q mine");
    let staged = "echo mine > a; touch -d yesterday a; git add a";
    assert_comes_back(staged, "rm a; git reset", "grep -q mine a");
    assert_comes_back(staged, "git reset; rm a", "grep -q mine a");
    assert_comes_back("echo mine > ~/a", "mv ~/a b && mv b c && rm c", "grep -q mine ~/a");
    assert_comes_back("echo mine > ~/a", "ln ~/a b && echo x > b", "grep -q mine ~/a");
}

#[test]
fn the_checkpoint_is_of_the_repository_that_the_command_works_in() {
    let setup = "git init -q ../other; cd ../other; save a; echo mine > n";
    for command in ["cd ../other && rm \"$(echo N | tr N n)\"", "cd ../other && git add n && git reset --hard"] {
        assert_comes_back(setup, command, "grep -q mine ../other/n");
    }
}

#[test]
fn a_path_that_is_made_at_run_time_may_lead_to_any_repository_that_the_line_names() {
    let setup =
        "echo ../other > where; echo ~/other/n > list; git init -q ../other; cd ../other; save a; echo mine > n";
    for command in [
        "cd \"$(git -C ../other rev-parse --show-toplevel)\" && rm n",
        "cd \"$(ls -d ~/other | head -1)\" && git clean -f",
        "cd \"$(head -1 where)\" && rm n",
        "cd \"$(cat where)\" && rm n",
        "xargs rm < list",
    ] {
        assert_comes_back(setup, command, "grep -q mine ../other/n");
    }
}

#[test]
fn a_copy_is_followed_to_where_it_lands() {
    assert_comes_back("mkdir lab; echo mine > lab/guide.md", "cp -rT docs lab", "grep -q mine lab/guide.md");
    assert_comes_back(r"echo mine > $'caf\xe9'", r"mv README.md $'caf\xe9'", "grep -q mine caf*");
    assert_comes_back("echo mine > café", r"cp README.md $'caf\xc3\xa9'", "grep -q mine café");
}

#[test]
fn a_folder_in_the_place_of_a_tracked_file_is_saved() {
    let (folder, probe) = ("rm README.md; mkdir README.md; echo mine > README.md/a", "grep -q mine README.md*/a");
    assert_comes_back(folder, "git stash", probe);
    assert_comes_back(folder, "git rebase --autostash", probe);
    let conflict = "git switch -qc f; save README.md a; git switch -q main; save README.md b; ! git merge f";
    assert_comes_back(&format!("{conflict}; {folder}"), "git reset --hard", probe);
    let submodule = format!("git submodule add -q ../remote.git lib; git commit -qm lib; cd lib; {folder}");
    assert_comes_back(&submodule, "git reset --hard --recurse-submodules", "grep -q mine lib/README.md*/a");
}

#[test]
fn a_skipped_commit_and_a_staged_resolution_are_saved() {
    let diverged = "git switch -qc f; save README.md a; git switch -q main; save README.md theirs";
    let probe = "git log --branches -p | grep -q theirs";
    assert_comes_back(&format!("{diverged}; ! git rebase f"), "git rebase --skip", probe);
    let resolved = format!("{diverged}; ! git merge f; echo mine > README.md; git add README.md");
    assert_comes_back(&resolved, "git checkout -m .", "grep -q mine README.md");
}

#[test]
fn a_line_that_destroys_nothing_takes_no_checkpoint() {
    let sandbox = Sandbox::dirty();
    let commands = [
        "git stash && git checkout feature && git merge main",
        "git pull && rm -rf node_modules dist && npm install > install.log",
        "git switch feature && echo x > new.txt 2> /dev/null",
        "mv notes.txt a.txt && mv a.txt b.txt",
        "git add -A && git commit -m x && git push",
        "find . -type f | xargs grep x",
    ];
    for command in commands {
        sandbox.bash(command);
        assert_eq!(sandbox.saves().len(), 0, "{command}: {:?}", sandbox.saves());
    }
}

#[test]
fn a_bare_undo_does_not_put_a_checkpoint_on_another_branch() {
    let sandbox = Sandbox::new();
    sandbox.shell("git branch other; echo mine > README.md");
    sandbox.prompt("Commit it.");
    sandbox.shell("git commit -qam mine; git switch -q other");
    let refusal = sandbox.run(&["undo"]);
    assert_has(&refusal.stderr, "taken on the branch main");
    assert_eq!((refusal.code, &*sandbox.read("repo/README.md")), (1, "x\n"));
    sandbox.undo(&[sandbox.saves()[0]["id"].as_str().unwrap()]);
    assert_eq!(sandbox.read("repo/README.md"), "mine\n");
}
