//! Programs whose job is to run the command in their arguments.

use std::rc::Rc;

use super::child::Child;
use super::{Context, Resolved, Resolver, keys};
use crate::options::Runs;
use crate::paths;
use crate::shell::invocation::Invocation;
use crate::shell::state::{Environment, Shell};
use crate::shell::value::{UNKNOWN, Value};

impl Resolver<'_> {
    pub(super) fn follow_wrapper(&mut self, wrapper: &Invocation, caller: &Shell, context: &Context) -> Resolved<()> {
        let (arguments, grammar) = (&wrapper.arguments, &wrapper.arguments.grammar);
        let child = wrapped_child(wrapper, &wrapper.folder);
        // Another terminal is most likely in this folder too, but may be in any.
        let is_elsewhere = grammar.elsewhere && !arguments.has(grammar.here_with);
        let elsewhere = is_elsewhere.then(|| wrapped_child(wrapper, &format!("/{UNKNOWN}")));
        let elsewhere = elsewhere.filter(|other| other.folder != child.folder);
        [child].into_iter().chain(elsewhere).try_for_each(|child| self.run_wrapped(wrapper, child, caller, context))
    }

    fn run_wrapped(
        &mut self,
        wrapper: &Invocation,
        mut child: Child,
        caller: &Shell,
        context: &Context,
    ) -> Resolved<()> {
        let (arguments, grammar) = (&wrapper.arguments, &wrapper.arguments.grammar);
        let words = std::mem::take(&mut child.words);
        let scripts = match grammar.runs {
            _ if arguments.has(grammar.script_option) => arguments.values(grammar.script_option).cloned().collect(),
            Some(runs) if !words.is_empty() => match runs {
                Runs::Script => vec![Value::joined(&words, " ")],
                Runs::Scripts => words,
                Runs::ScriptOrCommand if words.len() == 1 => words,
                Runs::Keys => vec![keys::pressed(&words, arguments.has("-l"))],
                Runs::Typing => vec![keys::typed(&Value::joined(&words, " "))],
                _ => return self.launch(Child { words, ..child }, caller, context),
            },
            // With no command, `ssh host` and `sudo -s` start a shell on their input.
            _ if (grammar.runs_input || grammar.remote || arguments.has("--shell --login"))
                && let Some(input) = &context.input =>
            {
                return self.run_shell(Value::clone(input), child.into_shell(), &context.without_input());
            }
            _ => Vec::new(),
        };
        scripts.into_iter().try_for_each(|script| self.run_shell(script, child.clone().into_shell(), context))
    }
}

/// Whether the command that `wrapper` starts runs on another machine or in a container.
pub(super) fn is_remote(wrapper: &Invocation) -> bool {
    wrapper.arguments.grammar.remote || wrapper.arguments.has(wrapper.arguments.grammar.remote_with)
}

/// The command in a wrapper's operands, with the environment and folder that the wrapper gives it from `folder`.
fn wrapped_child(wrapper: &Invocation, folder: &str) -> Child {
    let (arguments, grammar) = (&wrapper.arguments, &wrapper.arguments.grammar);
    let split =
        arguments.values(grammar.split_option).flat_map(|text| shell_words::split(&text.text).unwrap_or_default());
    let own = if grammar.runs == Some(Runs::AfterDashes) {
        arguments.before_dashes.unwrap_or(0)
    } else {
        grammar.own_operands
    };
    let mut operands = arguments.operands.get(own..).unwrap_or_default();
    if !grammar.rest_option.is_empty() {
        let option =
            wrapper.words.iter().position(|word| grammar.rest_option.split(' ').any(|option| option == word.text));
        operands = option.map_or(&[], |at| &wrapper.words[at + 1..]);
    }
    if grammar.own_operands > 0 && operands.first().is_some_and(|first| first.text == "--") {
        operands = &operands[1..];
    }
    let mut child = Child::by(wrapper, split.map(Value::from).chain(operands.iter().cloned()).collect());
    folder.clone_into(&mut child.folder);
    let lone_dash = child.words.first().is_some_and(|first| first.text == "-");
    if is_remote(wrapper) || lone_dash || arguments.has(grammar.clear_option) {
        child.environment = Environment::default();
    }
    if is_remote(wrapper) {
        child.folder = format!("/{UNKNOWN}");
    }
    if grammar.roams {
        child.folder = paths::absolute(&child.folder, &format!("./{UNKNOWN}"));
    }
    for folder in arguments.values(grammar.folder_option) {
        child.folder = paths::absolute(&child.folder, &folder.text);
    }
    for name in arguments.values(grammar.unset_option) {
        Rc::make_mut(&mut child.environment).remove(&name.text);
    }
    let is_setting = |word: &&Value| grammar.assignments && (word.text.contains('=') || word.text == "-");
    let settings: Vec<_> = child.words.drain(..child.words.iter().take_while(is_setting).count()).collect();
    for (name, value) in
        arguments.values(grammar.set_option).chain(&settings).filter_map(|setting| setting.text.split_once('='))
    {
        Rc::make_mut(&mut child.environment).insert(name.to_owned(), value.to_owned());
    }
    // `npx rimraf@5` runs rimraf.
    if let Some(program) = child.words.first_mut().filter(|it| grammar.own_path && !it.text.contains(' '))
        && let Some(version @ 1..) = program.text.rfind('@')
    {
        *program = program.slice(0..version);
    }
    // And `npx @railway/cli` runs railway.
    if let Some(program) = child.words.first_mut().filter(|it| it.text.starts_with('@') && it.text.ends_with("/cli")) {
        *program = program.slice(1..program.text.len() - "/cli".len());
    }
    child
}
