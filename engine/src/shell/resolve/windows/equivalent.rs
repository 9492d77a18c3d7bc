//! A command of Windows is followed by the Unix command that does the same, so that one rule covers both.

use std::rc::Rc;

use crate::options::{Arguments, Changes, Grammar};
use crate::shell::resolve::child::Child;
use crate::shell::resolve::{Context, Resolved, Resolver};
use crate::shell::state::Shell;
use crate::shell::value::Value;

/// `start` is the program and its options, with spaces between them.
pub fn command(start: &str, operands: impl IntoIterator<Item = Value>) -> Vec<Value> {
    start.split(' ').map(Value::from).chain(operands).collect()
}

/// The `rm` for `paths`. To take every file at any depth is to take the tree.
pub fn removal(paths: Vec<Value>, is_recursive: bool) -> Vec<Vec<Value>> {
    let is_every_file = |path: &Value| path.is_search && crate::paths::file_name(&path.text) == "*";
    let (trees, files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| is_recursive || is_every_file(path));
    let tree = |path: Value| Value { is_search: path.is_search && !is_every_file(&path), ..path };
    let groups = [("rm -r -f --", trees.into_iter().map(tree).collect()), ("rm -f --", files)];
    groups.into_iter().filter(|(_, paths)| !paths.is_empty()).map(|(start, paths)| command(start, paths)).collect()
}

/// The `mv` that gives `path` another name in its own folder.
pub fn renaming(path: Value, name: &Value) -> Vec<Value> {
    let renamed =
        name.with_text(format!("{}/{}", crate::paths::parent(&path.text), crate::paths::file_name(&name.text)));
    command("mv --", [path, renamed])
}

impl Resolver<'_> {
    /// Records one of a shell's own commands, and gives the context for its equivalents. With `is_idle` it changes
    /// nothing but through them.
    pub(in crate::shell::resolve) fn record_own(
        &mut self,
        words: Vec<Value>,
        is_idle: bool,
        shell: &Shell,
        context: &Context,
    ) -> Resolved<Context> {
        drop(self.record(Child::of(shell, words), context)?);
        let index = self.resolution.invocations.len() - 1;
        let own = Rc::make_mut(&mut self.resolution.invocations[index]);
        let grammar = Grammar { whole_words: true, changes: is_idle.then_some(Changes::Nothing), ..Grammar::default() };
        own.arguments = Arguments::parse_by(grammar, "", &own.words[1..]);
        self.last_launched = Some(index);
        Ok(Context { started_by: Some(index), ..context.clone() })
    }

    pub(in crate::shell::resolve) fn launch_equivalent(
        &mut self,
        words: Vec<Value>,
        shell: &Shell,
        context: &Context,
    ) -> Resolved<()> {
        if let Some(own) = context.started_by {
            Rc::make_mut(&mut self.resolution.invocations[own]).is_wrapper = true;
        }
        self.launch_program(words, shell, context)
    }

    pub(in crate::shell::resolve) fn launch_program(
        &mut self,
        words: Vec<Value>,
        shell: &Shell,
        context: &Context,
    ) -> Resolved<()> {
        let index = self.resolution.invocations.len();
        self.launch(Child::of(shell, words), &Shell::default(), context)?;
        self.last_launched = (index < self.resolution.invocations.len()).then_some(index);
        Ok(())
    }
}
