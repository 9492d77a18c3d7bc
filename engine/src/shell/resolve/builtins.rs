//! The builtins that change the shell's own state or run more of its code.

use std::rc::Rc;

use super::child::Child;
use super::{Context, Resolved, Resolver, output, test};
use crate::host::FileKind;
use crate::options::{Arguments, Runs};
use crate::shell::ast::Assignment;
use crate::shell::invocation::Invocation;
use crate::shell::state::{Environment, Flow, Status, Variable, World};
use crate::shell::value::{MAYBE_EMPTY, UNKNOWN, Value, is_known};
use crate::{paths, windows_paths};

const BUILTINS: [&str; 33] = [
    "cd",
    "pushd",
    "popd",
    "export",
    "declare",
    "typeset",
    "local",
    "readonly",
    "unset",
    "set",
    "shift",
    "read",
    "mapfile",
    "readarray",
    "getopts",
    "eval",
    "source",
    ".",
    "trap",
    "alias",
    "exit",
    "return",
    "break",
    "continue",
    "true",
    ":",
    "false",
    "test",
    "[",
    "shopt",
    "setopt",
    "unsetopt",
    "let",
];

impl Resolver<'_> {
    pub(super) fn builtin_or_program(
        &mut self,
        mut child: Child,
        declared: &[Assignment],
        mut world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        let Some(name) = BUILTINS.into_iter().find(|name| *name == child.words[0].text) else {
            match &child.words[..] {
                [exec] if exec.text == "exec" => {
                    self.edit(&mut world).output_redirected |= !context.prints || context.hides_errors
                }
                [printf, flag, name, rest @ ..] if printf.text == "printf" && flag.text == "-v" => {
                    self.edit(&mut world).set(&name.text, vec![output::printf(rest).detached()]);
                }
                _ => {}
            }
            self.launch(child, &world.shell, context)?;
            return Ok(vec![world.with_status(Status::Either)]);
        };
        if name == "export" {
            // It starts nothing, and a long list of exports would otherwise be judged once for each of them.
            child.environment = Environment::default();
        }
        let invocation = self.record(child, context)?;
        let (words, arguments) = (&invocation.words[1..], &invocation.arguments);
        world.status = Status::Success;
        match name {
            "cd" | "pushd" | "popd" => return Ok(self.change_folder(name, arguments, world, context)),
            "eval" => return self.run_script(Value::joined(words, " "), world, context),
            "source" | "." => return self.source(words, world, context),
            "export" | "declare" | "typeset" | "local" | "readonly" => {
                self.declare(name, words, declared, &mut world, context)?
            }
            "unset" => self.unset(arguments, &mut world),
            "set" => self.set(words, &mut world),
            "setopt" | "unsetopt" => {
                let options = &mut self.edit(&mut world).zsh_options;
                words.iter().for_each(|option| options.set(&option.text, name == "setopt"));
            }
            "let" => {
                words.iter().for_each(|expression| self.forget_assigned(&expression.text, &mut world));
                world.status = Status::Either;
            }
            "shift" => {
                let count = words.first().and_then(|count| count.text.parse().ok()).unwrap_or(1);
                let positional = &mut self.edit(&mut world).positional;
                positional.drain(..positional.len().min(count));
            }
            "read" | "mapfile" | "readarray" | "getopts" => self.read(name, arguments, &mut world, context),
            "trap" => self.trap(arguments, &mut world),
            "alias" => {
                let definitions = words.iter().filter_map(|word| word.text.split_once('='));
                self.edit(&mut world)
                    .aliases
                    .extend(definitions.map(|(name, text)| (name.to_owned(), text.to_owned())));
            }
            "exit" => world.flow = Flow::Exited,
            // Outside a function `return` fails, and the script goes on.
            "return" if !self.calls.is_empty() => (world.flow, world.status) = (Flow::Returned, Status::Either),
            "break" | "continue" => world.flow = Flow::LeftLoop,
            "true" | ":" => {}
            "false" => world.status = Status::Failure,
            "test" => world.status = test::outcome(words),
            "[" => world.status = test::outcome(&words[..words.len().saturating_sub(1)]),
            _ => world.status = Status::Either,
        }
        Ok(vec![world])
    }

    fn change_folder(
        &mut self,
        builtin: &str,
        arguments: &Arguments,
        mut world: World,
        context: &Context,
    ) -> Vec<World> {
        let variable = |name| self.lookup(name, &world, context).and_then(|items| items.into_iter().next());
        let target = match arguments.operands.first() {
            _ if builtin == "popd" => self.edit(&mut world).pushed_folders.pop().map(Value::from),
            None => variable("HOME"),
            Some(dash) if dash.text == "-" => variable("OLDPWD"),
            Some(target) => Some(target.clone()).filter(|target| !target.is_glob),
        };
        let old = world.shell.folder.clone();
        let new = paths::absolute(&old, &target.unwrap_or_else(Value::unknown).text);
        // After `cd typo; rm -rf *`, or a clone that failed, the shell is still where it was.
        let makes_no_folder = |earlier: &Rc<Invocation>| {
            BUILTINS.contains(&&*earlier.program)
                || earlier.program == "echo"
                || earlier.arguments.subcommand() == "clone"
                || matches!(earlier.arguments.grammar.runs, Some(Runs::Powershell | Runs::Cmd))
        };
        let is_missing = !context.remote
            && !world.shell.stops_on_error
            && is_known(&new)
            && self.can_unroll()
            && self.resolution.invocations.iter().rev().all(makes_no_folder)
            && self.host.file_kind(&new) == Some(FileKind::Missing)
            && !windows_paths::is_out_of_sight(&new, self.host);
        let failed = is_missing.then(|| world.clone().with_status(Status::Failure));
        let shell = self.edit(&mut world);
        shell.set("OLDPWD", vec![old.as_str().into()]);
        shell.put("PWD", None);
        shell.pushed_folders.extend((builtin == "pushd").then_some(old));
        shell.folder = new;
        world.status = if is_missing { Status::Success } else { Status::Either };
        [world].into_iter().chain(failed).collect()
    }

    fn source(&mut self, words: &[Value], world: World, context: &Context) -> Resolved<Vec<World>> {
        let script = words.first().and_then(|path| self.script_file(&world.shell.folder, &path.text, context));
        let run = |resolver: &mut Self| match script {
            Some(script) => resolver.run_script(script, world.clone(), &context.without_input()),
            None => Ok(vec![world.clone()]),
        };
        let name = format!("source {}", words.first().map_or("", |path| &path.text));
        let mut worlds = self.once(name, run)?.unwrap_or_else(|| vec![world.clone()]);
        let virtualenv = words.first().and_then(|path| path.text.strip_suffix("bin/activate"));
        for world in &mut worlds {
            if let Some(folder) = virtualenv.map(|folder| paths::absolute(&world.shell.folder, folder)) {
                let exported = |text: &str| Some(Variable { items: vec![text.into()], exported: true });
                self.edit(world).put("VIRTUAL_ENV_PROMPT", exported(paths::file_name(&folder)));
                self.edit(world).put("VIRTUAL_ENV", exported(&folder));
            }
            world.status = Status::Either;
            if world.flow == Flow::Returned {
                world.flow = Flow::Running;
            }
        }
        Ok(worlds)
    }

    fn declare(
        &mut self,
        builtin: &str,
        words: &[Value],
        declared: &[Assignment],
        world: &mut World,
        context: &Context,
    ) -> Resolved<()> {
        let (flags, operands): (Vec<_>, Vec<_>) = words.iter().partition(|word| word.text.starts_with(['-', '+']));
        let has = |sign: char, letter: char| {
            flags.iter().any(|flag| flag.text.starts_with(sign) && flag.text.contains(letter))
        };
        if has('-', 'f') || has('-', 'p') {
            return Ok(());
        }
        let exported = match builtin {
            "export" => Some(!has('-', 'n')),
            _ => has('-', 'x').then_some(true).or(has('+', 'x').then_some(false)),
        };
        let is_local = !matches!(builtin, "export" | "readonly") && !has('-', 'g') && !self.calls.is_empty();
        let mut variables = Vec::new();
        for assignment in declared {
            variables.push((context.text(assignment.name), Some(self.assigned(assignment, world, context)?)));
        }
        variables.extend(operands.iter().map(|operand| match operand.text.split_once('=') {
            Some((name, value)) => (name, Some(vec![value.into()])),
            None => (&*operand.text, None),
        }));
        for (name, items) in variables {
            if is_local {
                self.shadow(name, world);
            }
            if let Some(items) = items {
                self.assign(name, items, world, context);
            } else if !world.shell.variables.contains_key(name) {
                // `export NAME` keeps whatever value the client passed down.
                let inherited =
                    self.lookup(name, world, context).unwrap_or_else(|| vec![MAYBE_EMPTY.to_string().into()]);
                self.edit(world).set(name, inherited);
            }
            if let Some(exported) = exported {
                self.edit(world).set_exported(name, exported);
            }
        }
        Ok(())
    }

    fn unset(&mut self, arguments: &Arguments, world: &mut World) {
        let shell = self.edit(world);
        for name in &arguments.operands {
            if arguments.has("-f") {
                shell.functions.remove(&name.text);
            } else {
                shell.put(&name.text, Some(Variable::default()));
            }
        }
    }

    fn set(&mut self, words: &[Value], world: &mut World) {
        let shell = self.edit(world);
        let mut rest = words;
        while let [flag, after @ ..] = rest
            && flag.text.starts_with(['-', '+'])
        {
            rest = after;
            if flag.text == "--" {
                shell.positional.clear();
                break;
            }
            let named =
                if flag.text.ends_with('o') { rest.split_off_first().map_or("", |name| &name.text) } else { "" };
            let on = flag.text.starts_with('-');
            if flag.text.contains('a') || named == "allexport" {
                shell.exports_all = on;
            }
            if flag.text.contains('e') || named == "errexit" {
                shell.stops_on_error = on;
            }
            if flag.text.contains('u') || named == "nounset" {
                shell.rejects_unset = on;
            }
        }
        if !rest.is_empty() {
            shell.positional = rest.iter().map(Value::detached).collect();
        }
    }

    fn read(&mut self, builtin: &str, arguments: &Arguments, world: &mut World, context: &Context) {
        let only_line =
            context.input.as_deref().filter(|input| builtin == "read" && input.text.lines().nth(1).is_none());
        let mut line = only_line.map(|input| input.with_text(input.text.trim()));
        let shell = self.edit(world);
        for (index, name) in arguments.operands.iter().enumerate() {
            let is_last = index + 1 == arguments.operands.len();
            let field = line.take().filter(|_| is_last).unwrap_or_else(Value::unknown);
            shell.set(&name.text, vec![field]);
        }
        for name in arguments.values("-a") {
            shell.set(&name.text, vec![UNKNOWN.to_string().into()]);
        }
        world.status = Status::Either;
    }

    fn trap(&mut self, arguments: &Arguments, world: &mut World) {
        let Some((handler, signals)) = arguments.operands.split_first() else { return };
        let traps = &mut self.edit(world).traps;
        for signal in signals {
            // A handler that is reset later may still have run before that.
            if handler.text != "-" {
                traps.insert(signal.text.clone(), handler.clone());
            }
        }
    }
}
