//! Starting git costs more than all the rest of a call, so these count how often the hook does.

use crate::sandbox::Sandbox;

impl Sandbox {
    /// The subcommand of each git that `action` starts, in the order of their names.
    fn gits_started_by(&self, action: impl FnOnce()) -> Vec<String> {
        let git = self.shell("rm -f ~/bin/git; : > ~/started; command -v git");
        self.write_program("bin/git", &format!("#!/bin/sh\necho \"$*\" >> ~/started\nexec {} \"$@\"\n", git.trim()));
        action();
        let is_subcommand = |word: &&str| !word.starts_with(['-', '/']) && !word.contains('=');
        let started = self.read("started");
        let mut started: Vec<_> =
            started.lines().filter_map(|it| it.split(' ').find(is_subcommand)).map(String::from).collect();
        started.sort();
        started
    }
}

/// With staged, unstaged and ignored files, none of which the commands below put at risk.
const AT_WORK: &str = "git switch -qc feature; save feature.txt; git tag -am one v1; git switch -q main
    echo stash >> README.md; git stash -q; echo A=1 > .env; echo .env >> .git/info/exclude
    echo staged >> src/app.py; touch -d yesterday src/app.py; git add src; echo unstaged >> src/util.py; rm docs/guide.md";

#[test]
fn a_call_that_destroys_nothing_starts_no_git() {
    let commands = [
        "echo x > new",
        "git checkout main",
        "git checkout feature",
        "git switch -c other v1",
        "git merge origin/main",
        "git stash",
        "git stash pop",
        "git reset",
        "git reset src/app.py",
        "git reset --soft HEAD~1",
        "git restore --staged .",
        "git add -A && git commit -m x",
        "echo x > new && git add new",
    ];
    for layout in ["", "git gc -q", "git update-index --index-version 4"] {
        let sandbox = Sandbox::new();
        sandbox.shell(&format!("{AT_WORK}; {layout}"));
        for command in commands {
            let started = sandbox.gits_started_by(|| assert_eq!(sandbox.bash(command).decision(), "pass"));
            assert!(started.is_empty(), "{command} after {layout:?}: {started:?}");
        }
    }
}

#[test]
fn the_first_commit_of_a_repository_starts_no_git() {
    let sandbox = Sandbox::new();
    sandbox.shell("rm -rf .git; git init -q");
    assert_eq!(sandbox.gits_started_by(|| drop(sandbox.bash("git add -A && git commit -m x"))), [""; 0]);
}

#[test]
fn a_checkpoint_starts_git_only_for_the_status_and_for_large_commits() {
    let sandbox = Sandbox::new();
    sandbox.shell("git branch fix/x; git pack-refs --all; echo mine > notes.txt; git worktree add -q --detach ~/a");
    sandbox.shell("echo one > a; git add a; echo two > a");
    sandbox.prompt("One.");
    assert_eq!(sandbox.gits_started_by(|| drop(sandbox.prompt("Two."))), ["config", "status"]);
    sandbox.shell("echo more >> README.md; git commit -qm more README.md");
    assert_eq!(sandbox.gits_started_by(|| drop(sandbox.prompt("Three."))), ["config", "status"]);
    sandbox.shell("seq 100000 >> README.md; git commit -qm large README.md");
    assert_eq!(sandbox.gits_started_by(|| drop(sandbox.prompt("Four."))), ["config", "pack-objects", "status"]);
}

#[test]
fn a_checkpoint_has_the_same_refs_whether_it_reads_them_or_asks_git() {
    let mut sandbox = Sandbox::dirty();
    sandbox.shell(r"git pack-refs --all; git branch $'fix/caf\xe9'; git commit -qm $'two\nlines\n\nand a body'");
    sandbox.prompt("One.");
    sandbox.shell("echo more >> notes.txt");
    sandbox.variables.push(("GIT_OBJECT_DIRECTORY", format!("{}/.git/objects", sandbox.folder.display())));
    assert!(sandbox.gits_started_by(|| drop(sandbox.prompt("Two."))).contains(&"for-each-ref".to_owned()));
    let [asked, read] = &sandbox.saves()[..] else { panic!("{:?}", sandbox.saves()) };
    assert_eq!((&asked["refs"], asked["refs"].as_array().unwrap().len()), (&read["refs"], 5));
}

#[test]
fn commits_that_were_packed_without_git_come_back_whole() {
    let sandbox = Sandbox::new();
    sandbox.shell("git remote remove origin");
    sandbox.prompt("Start.");
    for turn in [
        "mkdir -p a/b; seq 5000 > a/b/c; : > empty; ln -s a link; git add .; git commit -qm new",
        "git rm -qr docs README.md; mkdir README.md; save README.md/inner; save docs; git gc -q",
        "git switch -qc side; git mv a moved; chmod +x empty; git commit -qam moved; git switch -q main; save src/app.py",
        "git merge -q --no-edit side; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD | rev),lib
         mkdir lib; git commit -qm submodule; git commit -q --allow-empty -m nothing",
    ] {
        sandbox.shell(turn);
        assert!(
            !sandbox.gits_started_by(|| drop(sandbox.prompt("Go on."))).contains(&"pack-objects".to_owned()),
            "{turn}"
        );
    }
    let objects = "git rev-list --objects --branches | sort";
    let before = sandbox.shell(&format!("{objects}; rm -rf .git"));
    sandbox.undo(&[]);
    assert_eq!(sandbox.shell(&format!("git fsck --strict >&2; {objects}")), before);
}
