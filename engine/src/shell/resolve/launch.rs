//! Starting a program, and following it into whatever it starts in turn.

use std::rc::Rc;

use super::child::Child;
use super::tools::tool_command;
use super::{Context, Resolved, Resolver};
use crate::options::{Arguments, Grammar, Runs};
use crate::paths;
use crate::shell::invocation::Invocation;
use crate::shell::state::{Environment, Shell};
use crate::shell::value::{UNKNOWN, Value};

impl Resolver<'_> {
    /// Records `child`, and what it runs. `caller` is the shell whose functions it may inherit.
    pub(super) fn launch(&mut self, child: Child, caller: &Shell, context: &Context) -> Resolved<()> {
        if child.words.is_empty() {
            return Ok(());
        }
        let invocation = self.record(child, context)?;
        let before = self.resolution.invocations.len();
        if !invocation.arguments.asks_for_help() {
            self.nested(|resolver| resolver.follow(&invocation, caller, context))?;
        }
        let is_wrapper = self.resolution.invocations.len() > before && invocation.arguments.grammar.language.is_none();
        if !is_wrapper {
            self.write_output(&invocation);
        } else if invocation.program != "git" || invocation.arguments.grammar.script_option.is_empty() {
            drop(invocation);
            Rc::make_mut(&mut self.resolution.invocations[before - 1]).is_wrapper = true;
        }
        Ok(())
    }

    pub(super) fn record(&mut self, child: Child, context: &Context) -> Resolved<Rc<Invocation>> {
        self.spend_step()?;
        self.spend_bytes(child.words.iter().map(|word| word.text.len() + 8).sum())?;
        let Child { words, environment, folder } = child;
        let name = paths::file_name(&words[0].text);
        let name = name.strip_suffix(".exe").unwrap_or(name);
        let (program, arguments) = match super::git::dashed_subcommand(name) {
            Some(subcommand) => ("git", Arguments::parse("git", &[&[subcommand.into()], &words[1..]].concat())),
            None if name == "hub" => ("git", Arguments::parse("git", &words[1..])),
            None => (name, Arguments::parse(name, &words[1..])),
        };
        self.jobs.note_program(program);
        let mut invocation = Invocation {
            program: program.to_owned(),
            arguments,
            words,
            environment,
            folder,
            input: context.input.clone(),
            span: context.anchor,
            prints: context.prints,
            remote: context.remote,
            replaceable: context.replaceable,
            is_unordered: context.is_unordered,
            ..Invocation::default()
        };
        if invocation.program == "git" {
            self.apply_git_options(&mut invocation, context);
        }
        let settings = invocation.git_config.iter().map(|(key, value)| key.len() + value.len() + 64);
        self.spend_bytes(invocation.folder.len() + 16 * invocation.environment.len() + settings.sum::<usize>())?;
        if invocation.arguments.grammar.files.is_some() {
            self.spend_on_paths(invocation.arguments.operands.len())?;
        }
        let invocation = Rc::new(invocation);
        self.resolution.invocations.push(Rc::clone(&invocation));
        Ok(invocation)
    }

    fn follow(&mut self, invocation: &Invocation, caller: &Shell, context: &Context) -> Resolved<()> {
        let grammar = &invocation.arguments.grammar;
        if invocation.arguments.has(grammar.idle_with) {
            return Ok(());
        }
        let mut context = context.clone();
        context.dialect = grammar.dialect;
        context.remote |= grammar.remote;
        context.replaceable &= !grammar.remote && !grammar.own_path;
        if invocation.program == "git" {
            context.git_config.clone_from(&invocation.git_config);
            self.follow_git(invocation, caller, &context)?;
        }
        if let Some(words) = tool_command(invocation) {
            context.replaceable = false;
            return self.launch(Child::by(invocation, words), caller, &context);
        }
        match grammar.runs {
            Some(Runs::Shell) => self.follow_shell(invocation, caller, &context),
            Some(Runs::Interpreter) => self.follow_one_liner(invocation, &context),
            Some(Runs::Xargs) => self.follow_xargs(invocation, caller, &context),
            Some(Runs::Find) => self.follow_find(invocation, caller, &context),
            Some(Runs::Command | Runs::AfterDashes | Runs::Script) => self.follow_wrapper(invocation, caller, &context),
            None if !grammar.script_option.is_empty() => self.follow_wrapper(invocation, caller, &context),
            None if invocation.words[0].text.contains('/') => self.follow_written_script(invocation, &context),
            None => Ok(()),
        }
    }

    fn follow_wrapper(&mut self, wrapper: &Invocation, caller: &Shell, context: &Context) -> Resolved<()> {
        let (arguments, grammar) = (&wrapper.arguments, &wrapper.arguments.grammar);
        let mut child = wrapped_child(wrapper);
        let words = std::mem::take(&mut child.words);
        for script in arguments.values(grammar.script_option) {
            self.run_shell(script.clone(), child.clone().into_shell(), context)?;
        }
        match grammar.runs {
            _ if arguments.has(grammar.script_option) => Ok(()),
            Some(Runs::Script) if !words.is_empty() => {
                self.run_shell(Value::joined(&words, " "), child.into_shell(), context)
            }
            Some(Runs::Command | Runs::AfterDashes) if !words.is_empty() => {
                self.launch(Child { words, ..child }, caller, context)
            }
            // With no command, `ssh host` and `sudo -s` start a shell on their input.
            Some(_)
                if (grammar.remote || arguments.has("--shell --login"))
                    && let Some(input) = &context.input =>
            {
                self.run_shell(Value::clone(input), child.into_shell(), &context.without_input())
            }
            _ => Ok(()),
        }
    }

    fn follow_shell(&mut self, invocation: &Invocation, caller: &Shell, context: &Context) -> Resolved<()> {
        let arguments = &invocation.arguments;
        let mut operands = &arguments.operands[..];
        if operands.first().is_some_and(|first| first.text == "-") {
            operands = &operands[1..];
        }
        let (script, name, context) = if arguments.has("-c") {
            (operands.split_off_first().cloned(), operands.split_off_first(), context.clone())
        } else if arguments.has("-s") || operands.is_empty() {
            (context.input.as_deref().cloned(), None, context.without_input())
        } else {
            let path = operands.split_off_first();
            (
                path.and_then(|path| self.script_file(&invocation.folder, &path.text, context)),
                path,
                context.without_input(),
            )
        };
        let Some(script) = script else { return Ok(()) };
        let shell = Shell {
            script_name: name.map(Value::detached),
            functions: caller.functions.clone(),
            rejects_unset: arguments.has("-u"),
            ..Child::by(invocation, operands.to_vec()).into_shell()
        };
        self.run_file(script, shell, &context)
    }

    /// `./script.sh`, when this same line wrote it.
    fn follow_written_script(&mut self, invocation: &Invocation, context: &Context) -> Resolved<()> {
        let Some(script) = self.written_file(&invocation.folder, &invocation.words[0].text) else { return Ok(()) };
        let first_line = script.text.lines().next().unwrap_or("");
        let mut context = context.clone();
        if first_line.starts_with("#!") {
            let Some(shell) = first_line.split(' ').find(|word| word.ends_with("sh")) else { return Ok(()) };
            context.dialect = Grammar::of_program(paths::file_name(shell)).and_then(|grammar| grammar.dialect);
        }
        let shell = Shell {
            script_name: Some(invocation.words[0].detached()),
            ..Child::by(invocation, invocation.words[1..].to_vec()).into_shell()
        };
        self.run_file(script.detached(), shell, &context)
    }

    /// Runs a script that might start itself again.
    fn run_file(&mut self, script: Value, shell: Shell, context: &Context) -> Resolved<()> {
        self.check_recursion(&script.text, context);
        self.once(script.text.clone(), |resolver| resolver.run_shell(script, shell, context)).map(drop)
    }

    /// The text of the script at `path`, if the line itself supplies it.
    pub(super) fn script_file(&self, folder: &str, path: &str, context: &Context) -> Option<Value> {
        match path {
            "-" | "/dev/stdin" | "/dev/fd/0" => context.input.as_deref().cloned(),
            _ => self.written_file(folder, path).as_deref().cloned(),
        }
    }
}

/// The command in a wrapper's operands, with the environment and folder that the wrapper gives it.
fn wrapped_child(wrapper: &Invocation) -> Child {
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
    let lone_dash = child.words.first().is_some_and(|first| first.text == "-");
    if grammar.remote || lone_dash || arguments.has(grammar.clear_option) {
        child.environment = Environment::default();
    }
    if grammar.remote {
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
    if let Some(program) = child.words.first_mut().filter(|_| grammar.own_path)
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
