//! A volume that ignores case. `tests/oracles/letter_case.py` tries a real one.

use std::cell::Cell;

use checkrein_engine::{Command, FileKind, Guard, Host};

struct Volume {
    ignores_case: bool,
    was_asked: Cell<bool>,
}

const PROGRAMS: [&str; 3] = ["git", "rm", "Rscript"];

impl Host for Volume {
    fn folder(&self) -> &str {
        "/Users/dev/project"
    }

    fn variable(&self, name: &str) -> Option<String> {
        [("HOME", "/Users/dev"), ("PATH", "/opt/bin:/usr/bin")].iter().find(|it| it.0 == name).map(|it| it.1.to_owned())
    }

    fn file_kind(&self, path: &str) -> Option<FileKind> {
        let name = path.strip_prefix("/usr/bin/")?;
        let is_there = PROGRAMS.iter().any(|it| *it == name || (self.ignores_case && it.eq_ignore_ascii_case(name)));
        Some(if is_there { FileKind::File } else { FileKind::Missing })
    }

    fn list_folder(&self, path: &str) -> Option<Vec<(String, FileKind)>> {
        (path == "/usr/bin").then(|| PROGRAMS.map(|name| (name.to_owned(), FileKind::File)).into())
    }

    fn ignores_case(&self, _: &str) -> bool {
        self.was_asked.set(true);
        self.ignores_case
    }
}

/// The rules that `script` breaks, and whether the host was asked about case.
fn judged(script: &str, ignores_case: bool) -> (Vec<String>, bool) {
    let (mut guard, volume) = (Guard::default(), Volume { ignores_case, was_asked: Cell::new(false) });
    assert!(guard.add_pack("team", "[[rule]]\nid = 'team.r'\nprogram = 'Rscript'").is_empty());
    let verdict = guard.judge(&Command::new(script, &volume));
    (verdict.findings().iter().map(|finding| finding.rule.clone()).collect(), volume.was_asked.get())
}

#[test]
fn other_capitals_match_only_where_the_volume_ignores_case() {
    let cases = [
        ("rm -rf .GIT", "fs.git-dir"),
        (": > .git/head", "fs.git-dir"),
        ("rm .git/Hooks/pre-commit", "hooks.tamper"),
        ("rm -rf ../PROJECT", "fs.project"),
        ("rm -rf /users/DEV", "fs.home"),
        ("rm -rf /library", "fs.system"),
        ("GIT push -f", "git.force-push"),
        ("sudo /usr/bin/Rm -rf /", "fs.root"),
        ("RSCRIPT a.R", "team.r"),
    ];
    for (script, rule) in cases {
        let breaks = |ignores_case| judged(script, ignores_case).0.iter().any(|broken| broken == rule);
        assert_eq!((breaks(true), breaks(false)), (true, false), "{script}");
    }
    assert_eq!(judged("Rscript a.R", true).0, ["team.r"]);
}

#[test]
fn exceptions_ignore_case_too_but_the_shells_patterns_do_not() {
    for script in ["rm .git/hooks/pre-commit.SAMPLE", "rm .git/index.LOCK", "mv .GI? /tmp"] {
        assert_eq!(judged(script, true).0, [""; 0], "{script}");
    }
}

#[test]
fn the_volume_is_not_asked_about_an_ordinary_call() {
    for script in ["git status", "echo a > NOTES.md", "rm .git/hooks/pre-commit"] {
        assert!(!judged(script, true).1, "{script}");
    }
}
