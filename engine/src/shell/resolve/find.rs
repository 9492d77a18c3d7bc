//! `find`: its actions, applied to paths that stand for what it would match.
//!
//! With no test that narrows the search, the match is everything under the starting point. With a
//! name, it is that name in the starting point, which is where the protected things are.

use super::child::Child;
use super::{Context, Resolved, Resolver};
use crate::shell::invocation::Invocation;
use crate::shell::state::Shell;
use crate::shell::value::{UNKNOWN, Value};

const NAMING: [&str; 6] = ["-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename"];
const NARROWING: [&str; 11] =
    ["-regex", "-iregex", "-empty", "-size", "-perm", "-inum", "-samefile", "-lname", "-ilname", "-xtype", "-links"];

const HOOKS: [&str; 4] = ["pre-commit", "commit-msg", "pre-push", "prepare-commit-msg"];

/// What the tests so far have selected.
#[derive(Default)]
struct Selection<'a> {
    patterns: Vec<&'a str>,
    narrowed: bool,
    is_shallow: bool,
}

impl Selection<'_> {
    fn is_everything(&self) -> bool {
        self.patterns.is_empty() && !self.narrowed
    }

    fn paths(&self, roots: &[Value]) -> Vec<Value> {
        let under = |root: &str, pattern: &str| match pattern.strip_prefix("*/") {
            _ if self.narrowed && matches!(pattern, "" | "*") => format!("{root}/{UNKNOWN}/{UNKNOWN}"),
            _ if HOOKS.contains(&pattern) && !root.contains(".git") => format!("{root}/.git/hooks/{pattern}"),
            _ if pattern.is_empty() => format!("{root}/*"),
            Some(tail) => format!("{root}/{tail}"),
            None if pattern.starts_with(&format!("{root}/")) => pattern.to_owned(),
            None => format!("{root}/{pattern}"),
        };
        let patterns = if self.patterns.is_empty() { &[""][..] } else { &self.patterns };
        let pairs = roots.iter().flat_map(|root| patterns.iter().map(move |pattern| (root, pattern)));
        let path = |(root, pattern): (&Value, &&str)| Value {
            is_search: !pattern.is_empty() && !self.is_shallow,
            ..Value::glob(under(root.text.trim_end_matches('/'), pattern))
        };
        pairs.take(1024).map(path).collect()
    }
}

impl Resolver<'_> {
    pub(super) fn follow_find(&mut self, find: &Invocation, caller: &Shell, context: &Context) -> Resolved<()> {
        let is_mode =
            |word: &&Value| matches!(&*word.text, "-H" | "-L" | "-P" | "-E" | "-x" | "-O1" | "-O2" | "-O3" | "--");
        let words = &find.words[1 + find.words[1..].iter().take_while(is_mode).count()..];
        let (roots, mut rest) =
            words.split_at(words.iter().take_while(|word| !word.text.starts_with(['-', '(', '!'])).count());
        let roots = if roots.is_empty() { &[".".into()][..] } else { roots };

        let mut selection = Selection::default();
        // For each open parenthesis, whether it is negated.
        let (mut groups, mut negate_next, mut has_action) = (Vec::new(), false, false);
        while let Some(word) = rest.split_off_first() {
            let negated = std::mem::take(&mut negate_next) ^ groups.last().copied().unwrap_or(false);
            match &*word.text {
                "!" | "-not" => negate_next = true,
                "(" => groups.push(negated),
                ")" => drop(groups.pop()),
                "-o" | "-or" | "," if groups.is_empty() => {
                    selection = Selection { is_shallow: selection.is_shallow, ..Selection::default() }
                }
                "-maxdepth" => selection.is_shallow = rest.split_off_first().is_some_and(|depth| depth.text == "1"),
                "-type" => {
                    selection.narrowed |=
                        rest.split_off_first().is_some_and(|kind| !negated && !kind.text.contains(['f', 'd']))
                }
                test if NAMING.contains(&test) => {
                    selection.patterns.extend(rest.split_off_first().filter(|_| !negated).map(|pattern| &*pattern.text))
                }
                test if NARROWING.contains(&test) => selection.narrowed |= !negated,
                "-delete" => {
                    let removal = ["rm", if selection.is_everything() { "-rf" } else { "-f" }, "--"].map(Value::from);
                    self.launch(Child::by(find, [&removal[..], &selection.paths(roots)].concat()), caller, context)?;
                    has_action = true;
                }
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let (command, after) =
                        rest.split_at(rest.iter().take_while(|word| !matches!(&*word.text, ";" | "+")).count());
                    for path in selection.paths(roots) {
                        let words = self.substituted(command, "{}", &path)?;
                        let mut child = Child::by(find, words);
                        if word.text.ends_with("dir") && !command.iter().any(|word| word.text.contains("{}")) {
                            child.folder = format!("/{UNKNOWN}");
                        }
                        self.launch(child, caller, context)?;
                    }
                    // The command is a test too: only what it accepts goes on.
                    (selection.narrowed, has_action, rest) = (true, true, after);
                }
                _ => {}
            }
        }
        if !has_action {
            let mut listing = Value::joined(&selection.paths(roots), "\n");
            listing.text.push('\n');
            self.emit(&listing);
        }
        Ok(())
    }
}
