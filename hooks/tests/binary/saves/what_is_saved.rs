use serde_json::json;

use crate::recovery::allow_at_terminal;
use crate::sandbox::{Sandbox, assert_has};

const WORK: &str = r#"echo mine >> src/app.py; echo note > notes.txt; chmod 751 notes.txt; echo A=1 > .env; echo .env >> .git/info/exclude
    mkdir -p lab/deep; echo x > lab/deep/$'caf\xe9'; echo y > lab/$'a\nb'; ln -s ../notes.txt lab/link; chmod 700 lab/deep"#;

#[test]
fn whatever_passes_or_is_approved_comes_back_as_it_was() {
    let commands = [
        ("rm notes.txt", "pass"),
        ("rm -rf notes.txt", "pass"),
        ("rm *.txt", "pass"),
        ("rm [[:lower:]]otes.txt", "pass"),
        ("rm lab/deep/$'caf\\xe9'", "pass"),
        ("cp README.md .env", "pass"),
        ("cat README.md > src/app.py", "pass"),
        ("sed -i d src/app.py notes.txt", "pass"),
        ("echo x > lab/link", "pass"),
        ("ln -sf README.md notes.txt", "pass"),
        ("find . -name '*.txt' -delete", "pass"),
        ("python3 -c \"open('notes.txt', 'w')\"", "pass"),
        ("rm \"$(ls | grep notes)\"", "pass"),
        ("git clean -fX", "pass"),
        ("rm -rf src lab", "ask"),
        ("mv lab old && rm -rf old", "ask"),
    ];
    for (command, decision) in commands {
        let sandbox = Sandbox::new();
        sandbox.shell(WORK);
        let before = sandbox.tree();
        sandbox.act(command, decision);
        assert_ne!(sandbox.tree(), before, "{command} destroyed nothing");
        sandbox.undo(&[]);
        assert_eq!(sandbox.tree(), before, "{command}");
    }
}

#[test]
fn a_file_tool_that_writes_over_or_deletes_a_file_is_saved_for() {
    let sandbox = Sandbox::new();
    sandbox.shell(WORK);
    sandbox.tool(&[], "Edit", json!({ "file_path": "notes.txt", "old_string": "note", "new_string": "x" }));
    assert_eq!(sandbox.saves().len(), 0);
    assert_eq!(sandbox.tool(&[], "Write", json!({ "file_path": "notes.txt", "content": "x" })).0, json!({}));
    let patch =
        "*** Begin Patch\n*** Delete File: .env\n*** Update File: README.md\n*** Move to: src/app.py\n*** End Patch";
    sandbox.tool(&["--client", "codex"], "apply_patch", json!({ "command": patch }));
    let [patched, written] = &sandbox.saves()[..] else { panic!("{:?}", sandbox.saves()) };
    assert_eq!((&written["cause"], &written["session"]), (&json!("Write(notes.txt)"), &json!("s1")));
    assert_eq!(patched["files"], json!([sandbox.folder.join(".env"), sandbox.folder.join("src/app.py")]));
}

#[test]
fn nothing_is_copied_that_git_has_or_a_tool_made() {
    let sandbox = Sandbox::new();
    sandbox.shell(
        "mkdir -p node_modules/a dist/js src/__pycache__ env/lib; touch env/pyvenv.cfg; echo env >> .git/info/exclude
         echo x | tee node_modules/a/i.js dist/js/a.js src/__pycache__/a.pyc env/lib/a; touch -d yesterday README.md; git add .gitignore README.md",
    );
    let commands = [
        "rm -rf node_modules dist src env",
        "rm -rf dist/* env/lib",
        "rm dist/app.js README.md",
        "echo x > README.md; echo x > new.txt",
        "git clean -fdx && git reset --hard",
        "git push -f",
    ];
    for command in commands {
        sandbox.bash(command);
        assert_eq!(sandbox.stored("content").len(), 0, "{command}: {:?}", sandbox.saves());
    }
    sandbox.shell("echo rows > dist/js/prod.sqlite");
    sandbox.bash("rm -rf dist");
    assert_eq!(sandbox.saves()[0]["files"], json!([sandbox.folder.join("dist/js/prod.sqlite")]));
}

#[test]
fn what_the_person_allows_is_saved_out_of_reach_of_gc() {
    let sandbox = Sandbox::dirty();
    sandbox.shell("echo later >> src/app.py");
    let (tree, refs) = (sandbox.tree(), sandbox.shell("git rev-parse main feature stash"));
    for command in ["git reset --hard HEAD~1", "git branch -D feature", "git stash clear"] {
        sandbox.act(command, "deny");
        allow_at_terminal(&sandbox, &[], "y");
        sandbox.act(command, "pass");
    }
    sandbox.shell("git reflog expire --expire=now --all; git gc -q --prune=now; ! git cat-file -e stash");
    for save in sandbox.saves() {
        sandbox.undo(&[save["id"].as_str().unwrap()]);
    }
    assert_eq!(
        sandbox.shell("git rev-parse $(git branch --list 'main-undo-*') feature stash; git fsck --no-dangling"),
        refs
    );
    assert!(sandbox.read("repo/src/app.py.staged").ends_with("30\nstaged\n"));
    sandbox.shell("rm src/app.py.staged; git checkout -q $(git branch --list 'main-undo-*')");
    assert_eq!(sandbox.tree(), tree);
}

#[test]
fn an_aborted_rebase_keeps_the_resolution_and_tells_the_agent() {
    let sandbox = Sandbox::new();
    sandbox.shell("git switch -qc f; save README.md a; git switch -q main; save README.md b; ! git rebase f; echo both > README.md");
    let told = sandbox.act("git rebase --abort", "pass");
    assert_has(told.for_model(), &format!("`checkrein undo {}`", sandbox.saves()[0]["id"].as_str().unwrap()));
    assert_eq!(told.for_model().lines().count(), 1);
    sandbox.undo(&[]);
    assert_eq!(sandbox.read("repo/README.md"), "both\n");
}

#[test]
fn ordinary_git_commands_that_destroy_on_the_side_are_saved_for() {
    let sandbox = Sandbox::new();
    sandbox.shell(
        "git switch -qc x; save .env theirs; git switch -q main; echo .env >> .git/info/exclude; echo mine > .env",
    );
    sandbox.act("git switch -q x", "pass");
    sandbox.undo(&[]);
    assert_eq!(sandbox.read("repo/.env"), "mine\n");

    sandbox
        .shell("git submodule add -q ../remote.git lib; git commit -qm lib; cd lib; git checkout -q --detach; save a");
    sandbox.act("git submodule update", "pass");
    sandbox.undo(&[]);
    assert_eq!(sandbox.shell("git -C lib log --branches --format=%s -1 --grep edit"), "edit a\n");
}

#[test]
fn a_repository_among_the_dependencies_is_saved() {
    let sandbox = Sandbox::new();
    sandbox.shell("git init -q node_modules/mine; cd node_modules/mine; save a");
    sandbox.act("rm -rf node_modules", "pass");
    sandbox.undo(&[]);
    assert_eq!(sandbox.shell("cd node_modules/mine; git status --short; git log --format=%s"), "edit a\n");
}

#[test]
fn a_whole_repository_comes_back_with_its_history() {
    let sandbox = Sandbox::new();
    sandbox.shell("git init -q ../code/other; cd ../code/other; save a; git tag v1; echo more >> a");
    assert_has(sandbox.act("rm -rf ../code/oth*", "ask").reason(), "(edit a)");
    sandbox.undo(&[]);
    assert_eq!(sandbox.shell("cd ../code/other; git fsck; git describe --tags --dirty"), "v1-dirty\n");
}

#[test]
fn data_outside_the_project_is_named_counted_and_measured() {
    let sandbox = Sandbox::new();
    sandbox.shell(
        "mkdir -p ~/media/photos; head -c 1024 /dev/zero | tee ~/media/photos/{a,b} > /dev/null; ln -s ~/media pics",
    );
    let reply = sandbox.bash("rm -rf pics/photos");
    assert_eq!(reply.decision(), "ask");
    assert_has(reply.reason(), &format!("2 files (2 KiB) in {}/media/photos.", sandbox.home.display()));
}

#[test]
fn what_is_too_large_to_save_is_asked_about_unless_saving_is_off() {
    let sandbox = Sandbox::new();
    sandbox.shell("truncate -s 65M big.bin big.log dist/big; mkdir many; (cd many; seq 10001 | xargs touch); echo many >> .git/info/exclude");
    let reply = sandbox.bash("rm big.bin many/1*");
    assert!(reply.reason().contains("fs.too-large") && !reply.reason().contains("undo "), "{reply:?}");
    assert_has(sandbox.bash("rm -rf many").reason(), "10001 files");
    for command in ["rm big.log dist/big", "gzip big.bin", "mv big.bin other.bin"] {
        assert_eq!(sandbox.bash(command).decision(), "pass", "{command}");
    }
    sandbox.configure("save = \"off\"");
    assert_eq!(sandbox.bash("rm big.bin").decision(), "pass");
}

#[test]
fn with_saving_off_nothing_is_kept_and_nothing_is_excused() {
    let sandbox = Sandbox::new();
    sandbox.configure("save = \"off\"\nmistake");
    sandbox.prompt("Go on.");
    sandbox.act("echo x > try.py", "pass");
    sandbox.act("git clean -f", "deny");
    assert_eq!(sandbox.bash("rm -rf try.py").decision(), "ask");
    sandbox.act("rm try.py", "pass");
    assert!(!sandbox.home.join(super::STORE).exists());
}

#[test]
fn a_project_cannot_switch_saving_off() {
    let sandbox = Sandbox::dirty();
    sandbox.write("repo/.checkrein/config.toml", "save = \"off\"");
    assert_has(sandbox.bash("rm notes.txt").for_user(), "your own config only");
    assert_eq!(sandbox.saves().len(), 1);
}

#[test]
fn explain_says_what_would_be_saved_and_saves_nothing() {
    let sandbox = Sandbox::dirty();
    let output = sandbox.run(&["explain", "rm notes.txt; git branch -D feature"]).stdout;
    assert_has(&output, "Saved first, if it goes ahead:\n  1 commit of refs/heads/feature\n  notes.txt (10 bytes)\n");
    assert!(!sandbox.home.join(super::STORE).exists());
}
