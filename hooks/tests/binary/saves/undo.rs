use crate::recovery::at_terminal;
use crate::sandbox::{Sandbox, assert_has};

/// With `a.txt` and `lab/b.txt` removed, and the id of their save.
fn after_removal() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.shell("mkdir lab; echo one > a.txt; echo two > lab/b.txt");
    sandbox.act("rm a.txt lab/b.txt", "pass");
    let id = sandbox.saves()[0]["id"].as_str().unwrap().to_owned();
    (sandbox, id)
}

#[test]
fn the_list_says_when_which_command_and_which_files() {
    let (mut sandbox, id) = after_removal();
    let listing = sandbox.undo(&["--list"]);
    assert!(listing.starts_with(&format!("{id}  20")), "{listing}");
    assert_has(&listing, "  rm a.txt lab/b.txt\n          a.txt, lab/b.txt\n");
    assert_eq!(sandbox.saves()[0]["folder"], sandbox.folder.to_str().unwrap());
    sandbox.folder = sandbox.home.join("remote.git");
    assert_has(&sandbox.undo(&["--list"]), "--all lists 1 save");
    assert_has(&sandbox.undo(&["--list", "--all"]), &id);
    sandbox.undo(&[&id, "--path", "lab"]);
    assert_eq!(sandbox.shell("cd ../repo; git status --short -uall"), "?? lab/b.txt\n");
}

#[test]
fn a_dry_run_and_a_copy_leave_the_project_alone() {
    let (sandbox, id) = after_removal();
    let before = sandbox.tree();
    assert_has(&sandbox.undo(&["--dry-run"]), "restore    lab/b.txt");
    sandbox.undo(&[&id, "--to", "../rescued"]);
    assert_eq!((sandbox.tree(), sandbox.read("rescued/lab/b.txt")), (before, "two\n".to_owned()));
}

#[test]
fn what_an_undo_replaces_is_saved_and_a_second_undo_goes_no_further() {
    let (sandbox, _) = after_removal();
    sandbox.shell("echo newer > a.txt");
    sandbox.act("echo newest > a.txt", "pass");
    assert_has(&sandbox.undo(&[]), "replace    a.txt");
    assert_eq!(sandbox.read("repo/a.txt"), "newer\n");
    assert_has(&sandbox.run(&["undo"]).stderr, "since the last undo");
    sandbox.undo(&[sandbox.saves()[0]["id"].as_str().unwrap()]);
    assert_eq!(sandbox.read("repo/a.txt"), "newest\n");
}

#[test]
fn an_undo_that_names_no_save_passes_over_logs_and_names_older_losses() {
    let (sandbox, id) = after_removal();
    sandbox.shell("echo 1 | tee c.txt run.log");
    sandbox.act("rm c.txt", "pass");
    sandbox.act("echo 2 > run.log", "pass");
    let output = sandbox.undo(&[]);
    assert_has(&output, "restore    c.txt");
    assert_has(&output, &format!("Other saves hold files that are missing now:\n{id}"));
}

#[test]
fn nothing_in_the_way_is_deleted_or_written_through() {
    let (sandbox, _) = after_removal();
    sandbox.shell("mkdir a.txt ../elsewhere; echo new > a.txt/keep; rmdir lab; ln -s ../elsewhere lab");
    sandbox.undo(&[]);
    assert_eq!(sandbox.shell("cat a.txt/keep a.txt.restored lab.restored/b.txt; ls ../elsewhere"), "new\none\ntwo\n");
}

#[test]
fn at_a_terminal_it_asks_first() {
    let (sandbox, _) = after_removal();
    assert_has(&at_terminal(&sandbox, &["undo"], "n"), "Nothing was changed");
    assert!(!sandbox.folder.join("a.txt").exists());
    assert_has(&at_terminal(&sandbox, &["undo"], "y"), "Put back 2 files");
}

#[test]
fn a_wrong_id_or_path_is_an_error() {
    let (sandbox, id) = after_removal();
    for (arguments, cause) in [
        (vec!["undo", "nonsense"], "there is no save nonsense"),
        (vec!["undo", "../../log.jsonl"], "there is no save"),
        (vec!["undo", &id, "--path", "a.txt", "--path", "c.txt"], "no such file"),
        (vec!["undo", "--list", "--path", "c.txt"], "no save holds that path"),
        (vec!["undo", "--path", "c.txt"], "no save holds that path"),
    ] {
        let output = sandbox.run(&arguments);
        assert_eq!(output.code, 1);
        assert_has(&output.stderr, cause);
    }
}

#[test]
fn the_person_can_purge_the_store_and_the_agent_cannot() {
    let (sandbox, _) = after_removal();
    assert_eq!(sandbox.bash("checkrein undo").decision(), "pass");
    for command in ["checkrein undo --purge", "rm -rf ~/.local/state/checkrein/saves"] {
        assert_eq!(sandbox.bash(command).decision(), "deny");
    }
    assert_has(&sandbox.run(&["undo", "--purge"]).stderr, "run it in a terminal");
    at_terminal(&sandbox, &["undo", "--purge"], "n");
    assert_eq!(sandbox.saves().len(), 1);
    at_terminal(&sandbox, &["undo", "--purge"], "y");
    assert!(!sandbox.home.join(super::STORE).exists());
}

#[test]
fn the_store_is_private_and_holds_each_content_once() {
    let (sandbox, _) = after_removal();
    sandbox.shell("echo one > c.txt");
    sandbox.act("rm c.txt", "pass");
    assert_eq!((sandbox.saves().len(), sandbox.stored("content").len()), (2, 2));
    assert_eq!(sandbox.shell(&format!("find ~/{} -perm /077", super::STORE)), "");
}
