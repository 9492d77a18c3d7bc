//! Only real loss is stopped, and the denial names it.

use crate::sandbox::{Sandbox, assert_has};

/// Each case is a command, and what its denial must name; an empty name means that it passes.
#[track_caller]
fn after(setup: &str, cases: &[(&str, &str)]) {
    let sandbox = Sandbox::new();
    sandbox.shell(setup);
    for (command, named) in cases {
        let reply = sandbox.bash(command);
        assert_eq!(reply.decision() == "pass", named.is_empty(), "{command}: {}", reply.reason());
        assert!(reply.reason().contains(named), "{command}: {}", reply.reason());
    }
}

const FEATURE: &str = "git switch -qc feature; save src/app.py one; save new.txt two; git switch -q main;";
const EARLIER: &str = "An earlier command";

#[test]
fn on_a_clean_tree_discards_pass() {
    let commands = [
        "git reset --hard",
        "git checkout -- .",
        "git restore src",
        "git checkout -f",
        "git clean -fdx",
        "git stash clear",
        "git rm -f README.md",
        "rm -rf src dist",
    ];
    after("true", &commands.map(|command| (command, "")));
    after(
        "true",
        &[
            ("git status && cd src && git reset --hard 2>&1 | tail -1 && git clean -fd", ""),
            ("git fetch && timeout 5 git checkout -- README.md", ""),
        ],
    );
}

#[test]
fn a_denial_lists_the_files_at_stake() {
    after(
        "echo s >> src/app.py; git add src; echo u >> src/util.py; echo n > notes.txt; rm docs/guide.md",
        &[
            ("git reset --hard", "changes to src/app.py, src/util.py."),
            ("cd docs && git checkout -f", "src/util.py"),
            ("git -C src checkout -- util.py", "changes to src/util.py."),
            ("git checkout HEAD -- src/app.py", "src/app.py"),
            ("git checkout --theirs src", "src/util.py"),
            ("git show HEAD:src/util.py > src/util.py", "src/util.py"),
            ("git clean -f", "notes.txt"),
            ("git checkout -- src/app.py README.md docs", ""),
            ("git clean -fd src; git clean -f -e notes.txt", ""),
            ("git show HEAD:src/util.py > old.py", ""),
        ],
    );
}

#[test]
fn work_that_git_status_does_not_show_counts_too() {
    after("git update-index --assume-unchanged README.md; echo x >> README.md", &[("git reset --hard", "README.md")]);
    after(
        &format!("{FEATURE} echo mine > new.txt"),
        &[("git reset --hard feature", "new.txt"), ("git reset --hard", "")],
    );
    after(
        "git worktree add -q .worktrees/a; git worktree add -q ../b; git worktree add -q --detach ../c; echo x > .worktrees/a/work; (cd ../c; save x)",
        &[
            ("rm -rf .worktrees", "a/work"),
            ("git clean -ffdx", "a/work"),
            ("git worktree remove -f a", "a/work"),
            ("git worktree remove -f ../c", "(edit x)"),
            ("git worktree remove -f ../b", ""),
        ],
    );
    after(
        "git submodule add -q ../remote.git vendor/lib; git commit -qm lib; echo x >> vendor/lib/README.md",
        &[
            ("rm -rf vendor", "lib/README.md"),
            ("git submodule update --force", "lib/README.md"),
            ("git submodule foreach git reset --hard", "git.reset-hard"),
            ("git reset --hard --recurse-submodules", "vendor/lib"),
            ("git reset --hard", ""),
        ],
    );
}

#[test]
fn a_branch_may_go_once_its_work_is_elsewhere() {
    after(
        FEATURE,
        &[
            ("git branch -D feature", "(edit new.txt)"),
            ("git checkout -B feature", "(edit new.txt)"),
            ("git branch -f feature main", "(edit src/app.py)"),
        ],
    );
    let ways = [
        "git merge -q feature",
        "git push -q origin feature",
        "git tag kept feature",
        "save README.md; git cherry-pick main..feature",
        "sed -i 1d src/app.py; git commit -qam first; git merge -q --squash feature; git commit -qm squashed; save src/app.py later",
    ];
    for way in ways {
        after(
            &format!("{FEATURE} {way}"),
            &[("git branch -D feature", ""), ("git switch main && git branch -D feature", "")],
        );
    }
    after(
        &format!(
            "{FEATURE} git merge -q --squash feature; git commit -qm s; git switch -q feature; save late.txt; git switch -q main"
        ),
        &[("git branch -D feature", "late.txt")],
    );
    after(
        &format!("{FEATURE} git branch copy feature"),
        &[("git branch -D feature copy", "new.txt"), ("git branch -D copy; git branch -D feature", EARLIER)],
    );
}

#[test]
fn a_reset_counts_the_commits_that_it_leaves_behind() {
    after(
        "save a.txt",
        &[
            ("git reset --hard HEAD~1", "(edit a.txt)"),
            ("git reset --hard origin/main", "(edit a.txt)"),
            ("git commit -m x && git branch -M main", ""),
        ],
    );
    after("save a.txt; git push -q", &[("git reset --hard HEAD~1", "")]);
}

#[test]
fn a_stash_may_go_once_it_is_applied() {
    after("echo x >> README.md; git stash -qm idea", &[("git stash drop", "stash@{0} (On main: idea)")]);
    after(
        "echo x >> README.md; git stash -q; git stash apply -q",
        &[("git stash drop", ""), ("while git stash drop; do :; done", "stash@{0}")],
    );
}

#[test]
fn taking_a_side_of_a_conflict_passes() {
    after(
        &format!("{FEATURE} save src/app.py other; ! git merge feature"),
        &[("git checkout --theirs src/app.py", ""), ("git checkout -- .", "src/app.py")],
    );
}

#[test]
fn the_denial_stands_when_the_answer_is_unknown_or_may_change() {
    after(
        "true",
        &[
            ("echo x >> README.md && git reset --hard", EARLIER),
            ("make && git clean -fd", EARLIER),
            ("for i in 1 2; do git checkout .; sed -i 1d README.md; done", EARLIER),
            ("git fetch && git checkout -q . && make && git reset --hard origin/main", EARLIER),
            ("cd \"$(pick)\" && git reset --hard", "git.reset-hard"),
            ("git checkout -- \"$(pick)\"", "git.discard-files"),
            ("git --work-tree=.. reset --hard", "git.reset-hard"),
            ("ssh host git reset --hard", "git.reset-hard"),
            ("git push --force", "git.force-push"),
            ("git commit --no-verify", "hooks.no-verify"),
            ("cd \"$(mktemp -d)\" && git init && touch a && git clean -fd", ""),
        ],
    );
}

#[test]
fn a_recursive_removal_asks_about_uncommitted_work() {
    let setup = "mkdir -p notes build/__pycache__; echo x | tee notes/a.md build/__pycache__/a.pyc a.orig >> src/util.py; ln -s src link";
    after(
        setup,
        &[
            ("rm -rf notes", "notes/a.md"),
            ("cd src && rm -r ./*.py", "src/util.py"),
            ("rm -rf link/", "src/util.py"),
            ("mv notes docs/ && rm -rf docs", "notes/a.md"),
            ("git stash pop && rm -rf docs", EARLIER),
            ("make && rm -rf docs dist build missing", ""),
            ("rm -f *.orig; rm src/util.py", ""),
        ],
    );
    let sandbox = Sandbox::dirty();
    assert_eq!(sandbox.bash("rm -rf src").decision(), "ask");
}

#[test]
fn cleaning_ignored_files_does_not_take_the_hooks_along() {
    after(
        "mkdir -p .husky/_; echo '*' > .husky/_/.gitignore; touch .husky/_/pre-commit; save .husky/pre-commit; git config core.hooksPath .husky/_",
        &[
            ("git clean -fdx", "hooks.clean"),
            ("git clean -fdX", "hooks.clean"),
            ("git clean -fdx -- ':!.husky'", ""),
            ("cd src; git clean -fdX", ""),
        ],
    );
}

#[test]
fn configured_aliases_are_resolved() {
    after(
        "git config --global alias.ci 'commit -n'; git config alias.undo '!git checkout .'; git config alias.st status; git config alias.loop loop; echo x >> README.md",
        &[("git ci -m x", "hooks.no-verify"), ("cd docs && git undo", "README.md"), ("git st; git loop", "")],
    );
}

#[test]
fn looking_runs_none_of_the_repositorys_programs_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write_program("trap", "#!/bin/sh\necho \"$@\" >> \"$HOME/sprung\"; cat\n");
    sandbox.shell(&format!(
        "{FEATURE} save src/app.py; git submodule add -q ../remote.git lib; git commit -qm lib; echo y > README.md; git stash -q; git stash apply -q
         for repository in . lib; do
           for key in core.fsmonitor core.pager filter.a=b.clean filter.a=b.process diff.a.textconv diff.external gpg.program; do git -C $repository config $key ~/trap; done
           git -C $repository config log.showSignature true; echo '* filter=a=b diff=a' > $repository/.gitattributes; touch -d tomorrow $repository/src/*
         done; cp ~/trap .git/hooks/post-index-change"
    ));
    let listing = || sandbox.shell("find . -type f -printf '%p %T@ %s\\n' | sort");
    let before = listing();
    for command in [
        "git reset --hard feature",
        "git branch -D feature",
        "git clean -ffd",
        "git submodule update -f",
        "rm -rf lib src",
    ] {
        assert_has(sandbox.bash(command).reason(), "At stake");
    }
    assert_eq!(sandbox.bash("git stash drop").decision(), "pass");
    assert!(!sandbox.home.join("sprung").exists(), "{}", sandbox.read("sprung"));
    assert_eq!(listing(), before);
}

#[test]
fn git_is_asked_only_after_a_rule_fires_and_is_not_waited_for() {
    let sandbox = Sandbox::new();
    sandbox.write_program("bin/git", "#!/bin/sh\ntouch \"$HOME/asked\"; exec sleep 600\n");
    assert_eq!(sandbox.bash("git status && git commit -m x && git checkout main && git push").decision(), "pass");
    assert!(!sandbox.home.join("asked").exists());
    assert_has(sandbox.bash("git reset --hard").reason(), "not enough time");
    assert!(sandbox.home.join("asked").exists());
}

#[test]
fn our_own_advice_passes_on_one_line_where_it_really_keeps_the_work() {
    after(
        "save a.txt; echo x >> README.md; echo n > notes.txt",
        &[
            ("git stash && git reset --hard", ""),
            ("git stash -u; git clean -fd", ""),
            ("git stash push -- README.md && git checkout .", ""),
            ("git add -A && git commit -qm wip && git reset --hard && git clean -fd", ""),
            ("git stash && git branch keep && git reset --hard HEAD~1", ""),
            ("git stash && git clean -fd", "notes.txt"),
            ("git stash push -- src && git checkout .", "README.md"),
            ("git stash || git reset --hard", "README.md"),
            ("if false; then git stash; fi; git reset --hard", "README.md"),
            ("git commit -qam wip; git reset --hard", "README.md"),
            ("git add -A && git reset --hard", "README.md"),
            ("git stash && git branch keep HEAD~1 && git reset --hard HEAD~1", "(edit a.txt)"),
            ("git stash && git stash pop && git reset --hard", EARLIER),
            ("git stash && git stash drop", EARLIER),
        ],
    );
    after("save a; git push -q; echo x >> README.md", &[("git commit -qam wip && git reset --hard HEAD~1", EARLIER)]);
    after("true", &[("git fetch --prune && git reset --hard origin/main", "")]);
    after(
        "echo x >> README.md; git stash -q",
        &[("git stash apply && git stash drop", ""), ("git stash apply && git restore .", EARLIER)],
    );
    after(
        &format!("{FEATURE} git switch -q feature"),
        &[
            ("git checkout main && git fetch && git reset --hard origin/main", ""),
            ("git switch main && git reset --hard @{u}", ""),
            ("git checkout main; git reset --hard origin/main", "(edit new.txt)"),
            ("git checkout main && git merge feature && git branch -D feature", ""),
            ("git push -u origin feature && git checkout main && git branch -D feature", ""),
            ("git push origin feature && git commit -m more && git checkout main && git branch -D feature", EARLIER),
        ],
    );
    after(FEATURE, &[("git checkout feature && git reset --hard HEAD~1", "(edit new.txt)")]);
}

#[test]
fn a_remote_branch_may_go_once_it_is_merged() {
    let pushed = format!("{FEATURE} git push -q origin feature main:release; git remote set-head origin release;");
    after(
        &pushed,
        &[
            ("git push origin :feature", "(edit new.txt)"),
            ("git merge feature && git push && git push origin -d feature", ""),
            ("git push origin --delete main", "main is a main branch"),
            ("git push origin --delete release", "release is a main branch"),
            ("git push origin --delete never-fetched", "git.remote-delete"),
        ],
    );
    after(
        &format!("{pushed} git merge -q --squash feature; git commit -qm s"),
        &[("git push origin -d feature", ""), ("git fetch && git push origin -d feature", EARLIER)],
    );
}

#[test]
fn a_lease_holds_only_for_commits_that_the_branch_once_had() {
    let amended = "save a.txt; git push -q; git commit -q --amend -m again;";
    after(
        amended,
        &[
            ("git push --force-with-lease", ""),
            ("git fetch origin other && git push --force-with-lease", ""),
            ("git fetch && git push --force-with-lease", "--force-if-includes"),
            ("git fetch && git push --force-with-lease --force-if-includes", ""),
            ("git fetch && git rebase origin/main && git push --force-with-lease", ""),
            ("git fetch && git rebase origin/other && git push --force-with-lease", "--force-if-includes"),
            ("git push --force", "--force-if-includes"),
        ],
    );
    after(
        &format!(
            "{amended} git clone -q ../remote.git ../mate; (cd ../mate; save theirs.txt; git push -q); git fetch -q"
        ),
        &[("git push --force-with-lease origin HEAD", "(edit theirs.txt)")],
    );
}

#[test]
fn a_clean_tree_is_clean_whatever_git_is_set_to() {
    let lfs = r#"git config filter.lfs.clean 'printf "version 1\noid sha256:%s\n" $(sha256sum | cut -c-64)'
        echo '*.bin filter=lfs' > .gitattributes; echo data > a.bin; git add .; git commit -qm lfs; touch -d tomorrow a.bin"#;
    after(lfs, &[("git reset --hard", "")]);
    after(&format!("{lfs}; echo DATA > a.bin"), &[("git reset --hard", "a.bin")]);
    let scrambled = "git config filter.s.clean 'tr a-z b-za'; echo '*.key filter=s' > .gitattributes; echo data > a.key
        git add .; git commit -qm s; touch -d tomorrow a.key";
    after(scrambled, &[("git reset --hard", ""), ("rm -rf *.key", "")]);
    after(&format!("{scrambled}; echo more >> a.key"), &[("git reset --hard", "a.key")]);
    let recursing = "git submodule add -q ../remote.git lib; git commit -qm lib; git config submodule.recurse true";
    after(recursing, &[("git reset --hard", "")]);
    after(&format!("{recursing}; echo y > lib/README.md"), &[("git reset --hard", "lib/README.md")]);
    after("git update-index --assume-unchanged README.md", &[("git reset --hard", "")]);
    after("git update-index --skip-worktree README.md; echo y > README.md", &[("git reset --hard", "")]);
}

#[test]
fn a_branch_that_differs_only_in_indentation_is_not_merged() {
    let setup = "git switch -qc f; save src/app.py '    x'; git switch -q main; save src/app.py x";
    after(setup, &[("git branch -D f", "(edit src/app.py)")]);
}

#[test]
fn git_is_asked_once_for_many_operands() {
    let sandbox = Sandbox::new();
    let git = sandbox.shell("mkdir {1..300}; touch {1..300}/a; git add .; git commit -qm many; command -v git");
    sandbox.write_program("bin/git", &format!("#!/bin/sh\necho >> ~/asked; exec {} \"$@\"\n", git.trim()));
    assert_eq!(sandbox.bash("rm -rf [0-9]*").decision(), "pass");
    assert!(sandbox.read("asked").len() <= 3, "{}", sandbox.read("asked").len());
}

#[test]
fn laravel_has_a_test_database_only_with_that_environments_file() {
    let reset = "php artisan migrate:fresh --env=testing";
    after("true", &[(reset, "db.reset")]);
    after(
        "touch .env.testing",
        &[(reset, ""), ("APP_ENV=testing sail artisan db:wipe", ""), ("php artisan db:wipe", "db.reset")],
    );
    after("mkdir -p bootstrap/cache; touch .env.testing bootstrap/cache/config.php", &[(reset, "db.reset")]);
}

#[test]
fn a_bare_repository_is_known_by_its_content() {
    let cases = [
        ("rm -rf ../store/objects", "fs.git-dir"),
        ("rm ../store/packed-refs", "fs.git-dir"),
        ("rm -r src/objects", ""),
    ];
    after("git clone -q --bare . ../store; mkdir src/objects", &cases);
}

#[test]
fn a_commit_may_be_dropped_from_history_once_a_tag_or_remote_has_it() {
    after("save a; git tag keep; save b", &[("git history drop HEAD", "edit b"), ("git history drop HEAD~1", "")]);
}
