//! A commit message file as git will read it: which lines are comments, and whether it is still the template.

use std::path::PathBuf;
use std::{env, fs};

use checkrein_engine::Thesaurus;
use checkrein_engine::binary::graphs::significant_lines;

use crate::sys::{git, os};

/// The first git to read `core.commentString`.
const COMMENT_STRINGS_SINCE: (u32, u32) = (2, 45);

/// The new message, and the number of replacements.
pub fn filtered(thesaurus: &Thesaurus, message: &[u8]) -> (Vec<u8>, usize) {
    let settings = Settings::read();
    let comment = settings.comment_prefix(message);
    let replaced = thesaurus.replace_commit_message(message, if settings.strips_comments() { &comment } else { "" });
    // Git aborts on a template that was not edited, and would take a filtered one for an edit.
    let is_template = || {
        settings
            .template()
            .is_some_and(|template| significant_lines(&template, &comment) == significant_lines(message, &comment))
    };
    if replaced.count > 0 && is_template() { (message.to_vec(), 0) } else { (replaced.text, replaced.count) }
}

struct Settings {
    /// Keys in lower case with their values, in the order in which git reads them.
    config: Vec<(String, String)>,
    /// Those of the `git commit` that runs this hook.
    arguments: Vec<String>,
}

impl Settings {
    fn read() -> Self {
        let lines =
            git::lines(&["config", "--get-regexp", r"^(core\.comment(char|string)|commit\.(cleanup|template))$"]);
        let entries = lines.iter().filter_map(|line| line.split_once(' '));
        let config = entries.map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
        Settings { config, arguments: commit_arguments().unwrap_or_default() }
    }

    fn last(&self, is_wanted: impl Fn(&str) -> bool) -> Option<&str> {
        self.config.iter().rfind(|(key, _)| is_wanted(key)).map(|(_, value)| &**value)
    }

    /// The last value that `git commit` was given for it.
    fn option(&self, long: &str, short: Option<char>) -> Option<&str> {
        /// Those that take no value, and so may stand before `short` in one word.
        const FLAGS: [char; 6] = ['a', 'e', 'n', 'q', 's', 'v'];
        self.arguments.iter().enumerate().rev().find_map(|(index, word)| {
            let after_short = || word.strip_prefix('-')?.trim_start_matches(FLAGS).strip_prefix(short?);
            match word.strip_prefix(long).or_else(after_short)? {
                "" => self.arguments.get(index + 1).map(String::as_str),
                attached => Some(attached.trim_start_matches('=')),
            }
        })
    }

    fn comment_prefix(&self, message: &[u8]) -> String {
        let reads_strings = || git::version().is_ok_and(|version| version >= COMMENT_STRINGS_SINCE);
        match self.last(|key| key == "core.commentchar" || (key == "core.commentstring" && reads_strings())) {
            // Git picked a character that starts no line of the message, and its own notes have it alone on a line.
            Some(auto) if auto.eq_ignore_ascii_case("auto") => {
                let alone = message
                    .rsplit(|byte| matches!(byte, b'\n' | b'\r'))
                    .find(|line| matches!(line, [mark] if b"#;@!$%^&|:".contains(mark)));
                alone.map_or(String::new(), |mark| String::from_utf8_lossy(mark).into_owned())
            }
            other => other.unwrap_or("#").to_owned(),
        }
    }

    /// By default it does so only after an editor, and it tells a hook when there was none.
    fn strips_comments(&self) -> bool {
        match self.option("--cleanup", None).or(self.last(|key| key == "commit.cleanup")) {
            Some("strip") => true,
            Some("whitespace" | "verbatim" | "scissors") => false,
            _ => env::var_os("GIT_EDITOR").is_none_or(|editor| editor != ":"),
        }
    }

    fn template(&self) -> Option<Vec<u8>> {
        if self.option("--message", Some('m')).or(self.option("--file", Some('F'))).is_some() {
            return None;
        }
        // A hook runs at the top of the working tree, and the option's path starts where git was called.
        let prefix = PathBuf::from(env::var_os("GIT_PREFIX").unwrap_or_default());
        let named = self.option("--template", Some('t')).map(|path| prefix.join(path));
        let configured = || {
            self.last(|key| key == "commit.template")?;
            git::line(&["config", "--path", "commit.template"]).map(PathBuf::from)
        };
        fs::read(named.or_else(configured)?).ok()
    }
}

/// Git does not pass its options on to a hook. Linux shows them among this process's ancestors.
fn commit_arguments() -> Option<Vec<String>> {
    const DEEPEST: usize = 8;
    let is_commit =
        |words: &Vec<String>| words[0].rsplit('/').next() == Some("git") && words.iter().any(|word| word == "commit");
    os::ancestors_arguments().take(DEEPEST).find(is_commit)
}
