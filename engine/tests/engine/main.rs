//! The library, through its own interface.

mod calls;
mod invariants;
mod letter_case;
mod limits;
mod properties;
mod prose;
mod redaction;
mod resolver;
mod rewriting;
mod rules;
mod text;
mod windows;
mod zsh;

use checkrein_engine::{Graph, Host, Thesaurus};

struct Project;

impl Host for Project {
    fn folder(&self) -> &str {
        "/home/dev/project"
    }

    fn variable(&self, name: &str) -> Option<String> {
        match name {
            "HOME" => Some("/home/dev".to_owned()),
            "API_KEY" => Some("hunter2".to_owned()),
            _ => None,
        }
    }

    fn has_program(&self, name: &str) -> bool {
        name == "bun"
    }
}

/// Each concept is a file name and its Markdown.
fn thesaurus(concepts: &[(&str, &str)]) -> Thesaurus {
    let mut graph = Graph::default();
    for (name, markdown) in concepts {
        graph.add_markdown(&format!("{name}.md"), markdown).unwrap();
    }
    Thesaurus::new(&graph)
}

/// A string of `length` pieces drawn from `pieces`.
fn jumble(rng: &mut fastrand::Rng, pieces: &[&str], length: usize) -> String {
    (0..length).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}

/// The arguments that real bash gives each call of the function `show` in `script`.
fn shown_by_bash(script: &str) -> Vec<Vec<String>> {
    let folder = tempfile::tempdir().unwrap();
    let prelude = r#"exec 9>&1; show() { printf '%s\0' show "$@" >&9; printf '\1' >&9; }; export -f show"#;
    let mut bash = std::process::Command::new("bash");
    bash.args(["-c", &format!("{prelude}\n{script}")]).current_dir(&folder).env_clear();
    let output = bash.env("HOME", "/home/dev").env("PATH", "/usr/bin:/bin").env("LC_ALL", "C.UTF-8").output().unwrap();
    let calls = String::from_utf8(output.stdout).unwrap();
    calls.split_terminator('\u{1}').map(|call| call.split_terminator('\0').map(str::to_owned).collect()).collect()
}
