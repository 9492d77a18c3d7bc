//! Starting a program, and following it into whatever it starts in turn.

use std::rc::Rc;

use super::child::Child;
use super::tools::tool_command;
use super::windows::names;
use super::wrapper::is_remote;
use super::{Context, Resolved, Resolver};
use crate::host::FileKind;
use crate::options::{Arguments, Grammar, Runs};
use crate::paths;
use crate::shell::invocation::Invocation;
use crate::shell::state::Shell;
use crate::shell::value::{Value, is_known};

impl Resolver<'_> {
    /// Records `child`, and what it runs. `caller` is the shell whose functions it may inherit.
    pub(super) fn launch(&mut self, child: Child, caller: &Shell, context: &Context) -> Resolved<()> {
        if child.words.is_empty() {
            return Ok(());
        }
        let Some(commands) = separate_commands(&child.words) else { return self.launch_one(child, caller, context) };
        let Child { environment, folder, .. } = child;
        commands.into_iter().try_for_each(|words| {
            self.launch_one(
                Child { words, environment: Rc::clone(&environment), folder: folder.clone() },
                caller,
                context,
            )
        })
    }

    fn launch_one(&mut self, child: Child, caller: &Shell, context: &Context) -> Resolved<()> {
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
        let Child { mut words, environment, folder } = child;
        let (first, rest) = words.split_first_mut().expect("a child has a program");
        let stored_name = self.stored_name(&first.text, &folder, context)?;
        let name = stored_name.as_deref().unwrap_or(paths::file_name(&first.text));
        let name = &*names::program(name, context.is_windows_shell() || self.host.is_windows());
        self.respell_paths(name, rest, &folder, context);
        let (program, arguments) = match super::git::dashed_subcommand(name) {
            Some(subcommand) => ("git", Arguments::parse("git", &[&[subcommand.into()], &*rest].concat())),
            None if name == "hub" => ("git", Arguments::parse("git", rest)),
            None => (name, Arguments::parse(name, rest)),
        };
        self.jobs.note_program(program);
        let program = program.to_owned();
        let mut invocation = Invocation {
            program,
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
            started_by: context.started_by,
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

    /// The real name of a program that is called in other capitals, as `GIT` can be on a volume that ignores case.
    fn stored_name(&mut self, program: &str, folder: &str, context: &Context) -> Resolved<Option<String>> {
        let name = paths::file_name(program);
        if !name.bytes().any(|byte| byte.is_ascii_uppercase())
            || context.remote
            || context.is_windows_shell()
            || !is_known(program)
        {
            return Ok(None);
        }
        self.spend_on_paths(1)?;
        let search = self.host.variable("PATH").unwrap_or_default();
        let folders = if program.contains('/') { vec![paths::parent(program)] } else { search.split(':').collect() };
        let mut candidates = folders.into_iter().map(|above| paths::absolute(&paths::absolute(folder, above), name));
        let found = candidates.find(|path| self.host.file_kind(path).is_some_and(|kind| kind != FileKind::Missing));
        let found = found.filter(|path| self.host.ignores_case(path));
        let entries = found.and_then(|path| self.host.list_folder(paths::parent(&path))).unwrap_or_default();
        Ok(entries.into_iter().map(|(entry, _)| entry).find(|entry| entry.eq_ignore_ascii_case(name)))
    }

    fn follow(&mut self, invocation: &Invocation, caller: &Shell, context: &Context) -> Resolved<()> {
        let grammar = &invocation.arguments.grammar;
        if invocation.arguments.has(grammar.idle_with) {
            return Ok(());
        }
        let mut context = context.clone();
        context.started_by = Some(self.resolution.invocations.len() - 1);
        context.dialect = grammar.dialect;
        context.remote |= is_remote(invocation);
        context.replaceable &= !context.remote && !grammar.own_path && !grammar.elsewhere;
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
            Some(Runs::Powershell) => self.follow_powershell(invocation, &context),
            Some(Runs::Cmd) => self.follow_cmd(invocation, &context),
            Some(Runs::Copier) => self.follow_copier(invocation, &context),
            Some(Runs::Permissions) => self.follow_permissions(invocation, &context),
            Some(Runs::EachFile) => self.follow_forfiles(invocation, &context),
            Some(Runs::Xargs) => self.follow_xargs(invocation, caller, &context),
            Some(Runs::Find) => self.follow_find(invocation, caller, &context),
            Some(_) => self.follow_wrapper(invocation, caller, &context),
            None if grammar.runs_input || !grammar.script_option.is_empty() => {
                self.follow_wrapper(invocation, caller, &context)
            }
            None if !self.files.is_empty() => self.follow_written_script(invocation, &context),
            None => Ok(()),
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
        let path = &invocation.words[0];
        let own_dialect = names::dialect_of_script(&path.text);
        let path = if own_dialect.is_some() { &self.windows_path(path, &invocation.folder) } else { path };
        let is_found = own_dialect.is_some() || path.text.contains('/');
        let Some(script) = self.written_file(&invocation.folder, &path.text).filter(|_| is_found) else {
            return Ok(());
        };
        let first_line = script.text.lines().next().unwrap_or("");
        let mut context = Context { dialect: own_dialect, ..context.clone() };
        if own_dialect.is_none() && first_line.starts_with("#!") {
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
    pub(super) fn run_file(&mut self, script: Value, shell: Shell, context: &Context) -> Resolved<()> {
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

/// The commands of a program that takes several at once, as in `tmux a \; b`, each with the program's name before it.
fn separate_commands(words: &[Value]) -> Option<Vec<Vec<Value>>> {
    let ends_command = |word: &Value| word.text.ends_with(';') && !word.text.ends_with("\\;");
    let (program, arguments) = words.split_first().filter(|(_, arguments)| arguments.iter().any(ends_command))?;
    Grammar::of_program(paths::file_name(&program.text)).filter(|grammar| grammar.semicolons)?;
    let without_semicolon = |word: &Value| {
        if ends_command(word) {
            (word.text != ";").then(|| word.slice(0..word.text.len() - 1))
        } else {
            Some(word.clone())
        }
    };
    let command =
        |words: &[Value]| [program.clone()].into_iter().chain(words.iter().filter_map(without_semicolon)).collect();
    Some(arguments.split_inclusive(ends_command).map(command).collect())
}
