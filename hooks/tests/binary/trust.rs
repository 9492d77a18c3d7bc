//! Trust across a repository's worktrees, and what `trust` shows of a change.

use std::fs;

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_has};

const LOOSENING: &str = "[rules]\n'git.force-push' = 'off'\n";
const PINS: &str = ".local/state/checkrein/trust.json";

/// `repo`, with its worktree `tree`.
fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("repo/.checkrein/config.toml", LOOSENING);
    sandbox.shell("git add .; git commit -qm config; git worktree add -qd ../tree");
    sandbox
}

fn is_trusted(sandbox: &mut Sandbox, folder: &str) -> bool {
    sandbox.folder = sandbox.home.join(folder);
    sandbox.bash("git push -f").decision() == "pass"
}

fn trust(sandbox: &mut Sandbox, folder: &str, flags: &[&str]) -> String {
    sandbox.folder = sandbox.home.join(folder);
    let output = sandbox.run(&[&["trust"], flags].concat());
    assert_eq!(output.code, 0, "{output:?}");
    output.stdout
}

#[test]
fn the_same_content_is_trusted_in_each_worktree_and_nowhere_else() {
    let mut sandbox = repository();
    sandbox
        .shell("git clone -q . ../clone; cp -R ../tree ../impostor; mkdir ../tree/sub; cp -R .checkrein ../tree/sub");
    trust(&mut sandbox, "repo", &[]);
    assert_eq!(
        ["repo", "tree", "clone", "impostor"].map(|it| is_trusted(&mut sandbox, it)),
        [true, true, false, false]
    );
    assert_has(&trust(&mut sandbox, "tree/sub", &["--dry-run"]), "It is not trusted");

    sandbox.write("tree/.checkrein/config.toml", format!("{LOOSENING}# edited"));
    assert_eq!(["repo", "tree"].map(|it| is_trusted(&mut sandbox, it)), [true, false]);
    assert_has(sandbox.bash("git push -f").for_user(), "has changed since");
    trust(&mut sandbox, "tree", &[]);
    assert_eq!(["repo", "tree"].map(|it| is_trusted(&mut sandbox, it)), [true, true]);

    trust(&mut sandbox, "tree", &["--revoke"]);
    assert_eq!(["repo", "tree"].map(|it| is_trusted(&mut sandbox, it)), [false, false]);
    assert_eq!(fs::read_dir(sandbox.home.join(".local/state/checkrein/trusted")).unwrap().count(), 0);
}

#[test]
fn trust_outlasts_its_worktree_until_newer_files_are_trusted() {
    let mut sandbox = repository();
    trust(&mut sandbox, "tree", &[]);
    sandbox.shell("cd ../repo; git worktree remove ../tree");
    assert!(is_trusted(&mut sandbox, "repo"));
    sandbox.write("repo/.checkrein/config.toml", "");
    trust(&mut sandbox, "repo", &[]);
    sandbox.write("repo/.checkrein/config.toml", LOOSENING);
    assert!(!is_trusted(&mut sandbox, "repo"));
}

#[test]
fn trust_shows_what_changed_since_last_time() {
    let mut sandbox = repository();
    sandbox.write("repo/.checkrein/rules/gone.toml", "# old\n");
    sandbox.write("repo/.checkrein/rules/same.toml", "# same\n");
    assert!(!trust(&mut sandbox, "repo", &[]).contains("Changed"));
    sandbox.write("repo/.checkrein/config.toml", format!("{LOOSENING}'hooks.no-verify' = 'off'\n"));
    sandbox.write("repo/.checkrein/kg/new.md", "synonyms:: a\u{1b}[2J\nAPI_TOKEN=hunter2hunter2");
    sandbox.shell("rm .checkrein/rules/gone.toml");
    let shown = trust(&mut sandbox, "repo", &["--dry-run"]);
    for part in [
        "config.toml: changed\n      [rules]\n      'git.force-push' = 'off'\n    + 'hooks.no-verify' = 'off'\n",
        "kg/new.md: new\n    + synonyms:: a\\u{1b}[2J\n",
        "rules/gone.toml: removed\n    - # old\n",
    ] {
        assert_has(&shown, part);
    }
    assert!(!shown.contains("same") && !shown.contains("hunter2"), "{shown}");

    let in_worktree = trust(&mut sandbox, "tree", &["--dry-run"]);
    assert_has(&in_worktree, "/repo/.checkrein:\n  rules/gone.toml: removed");
    assert_has(&trust(&mut sandbox, "repo", &[]), "config.toml: changed");
    assert!(!trust(&mut sandbox, "repo", &[]).contains("Changed"));
}

#[test]
fn a_pin_of_the_first_release_reaches_worktrees_and_has_no_copy() {
    let mut sandbox = repository();
    trust(&mut sandbox, "repo", &[]);
    let mut pins: Value = sandbox.read(PINS).parse().unwrap();
    assert!(pins.as_object_mut().unwrap().remove("places").is_some() && pins["v"] == 1);
    sandbox.write(PINS, pins.to_string());
    sandbox.shell("rm -r ~/.local/state/checkrein/trusted");
    assert!(is_trusted(&mut sandbox, "tree"));

    sandbox.write("tree/.checkrein/config.toml", "");
    assert_has(&trust(&mut sandbox, "tree", &["--dry-run"]), "There is no copy");
    trust(&mut sandbox, "repo", &[]);
    assert_has(&trust(&mut sandbox, "tree", &["--dry-run"]), "- 'git.force-push' = 'off'");
}
