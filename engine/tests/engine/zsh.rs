//! How the readings of bash and zsh go together. `tests/oracles/shells.py` holds the latter to a real zsh.

use checkrein_engine::{Command, Guard, Host};

use crate::{Project, thesaurus};

struct LoginShell(&'static str);

impl Host for LoginShell {
    fn folder(&self) -> &str {
        Project.folder()
    }

    fn variable(&self, name: &str) -> Option<String> {
        if name == "SHELL" { Some(self.0.to_owned()) } else { Project.variable(name) }
    }
}

#[test]
fn text_that_both_shells_accept_is_also_read_as_zsh_for_a_user_of_zsh() {
    let cases = [
        ("flags=(-q --force); git push $flags", false, true),
        ("rm -rf $HOME:h", false, true),
        // The client may still use bash.
        ("flags='-q --force'; git push $flags", true, true),
        ("bash -c 'flags=(-q --force); git push $flags'", false, false),
    ];
    for (script, in_bash, in_zsh) in cases {
        let is_stopped = |shell| {
            let verdict = Guard::default().judge(&Command::new(script, &LoginShell(shell)));
            verdict.findings().iter().any(|it| it.rule == "git.force-push" || it.detail.ends_with(" /home."))
        };
        assert_eq!((is_stopped("/bin/bash"), is_stopped("/bin/zsh")), (in_bash, in_zsh), "{script}");
    }
}

#[test]
fn valid_bash_keeps_its_reading() {
    let command = Command::new("repeat 2 echo a >! b", &LoginShell("/bin/zsh"));
    let runs: Vec<_> = command.runs().map(|run| (run.words.join(" "), run.writes.join(" "))).collect();
    assert_eq!(runs, [("repeat 2 echo a b".to_owned(), "!".to_owned())]);
}

#[test]
fn a_rule_that_both_readings_break_is_found_once() {
    let verdict = Guard::default().judge(&Command::new("echo a >! b; git push -f", &Project));
    assert_eq!(verdict.findings().len(), 1);
}

#[test]
fn a_line_whose_reading_is_a_guess_is_not_rewritten() {
    let terms = thesaurus(&[("bun add", "synonyms:: npm install\nscope:: command")]);
    let is_rewritten = |script: &str| terms.rewrite(&Command::new(script, &LoginShell("/bin/zsh"))).is_some();
    assert!(is_rewritten("npm install $name"));
    for other in ["for f (a b) echo $f", "fi", "echo a >! b", "zsh -c 'ls *(N)'", "fish -c 'if a; b; end'"] {
        assert!(!is_rewritten(&format!("npm install x\n{other}")), "{other}");
        assert!(!is_rewritten(&format!("{other}; npm install x")), "{other}");
    }
    assert!(!is_rewritten("tmux send-keys 'npm install x' Enter"));
}
