//! One command: an alias, a function, a cmdlet or a program.

use super::arguments::{Argument, Bound, TRUE};
use super::cmdlet::{Cmdlet, Work};
use super::interpreter::{Interpreter, Object};
use super::listings::other_drive;
use crate::names::{READING_VERBS, UNIX_ALIASES};
use crate::paths;
use crate::shell::ast::{Quoting, Span};
use crate::shell::powershell::ast::{Command, ElementKind, Expression};
use crate::shell::resolve::child::Child;
use crate::shell::resolve::windows::command_line::program_arguments;
use crate::shell::resolve::windows::equivalent::{self, command};
use crate::shell::resolve::windows::names;
use crate::shell::resolve::{Context, Resolved, TEMPORARY_NAME};
use crate::shell::state::{Status, World};
use crate::shell::value::{MAYBE_EMPTY, UNKNOWN, Value};

/// A command's arguments, in both of the forms that it may take them in.
#[derive(Default)]
struct Given {
    arguments: Vec<Argument>,
    /// For a program, with its name first.
    words: Vec<Value>,
}

impl Interpreter<'_, '_> {
    pub(super) fn command(
        &mut self,
        command: &Command,
        input: Option<Vec<Value>>,
        mut world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        let Given { mut arguments, mut words } = self.given(command, &mut world, context)?;
        let Some(typed) = arguments.first().and_then(|name| name.values().first()).cloned() else {
            return Ok(vec![world]);
        };
        arguments.remove(0);
        let name = self.definition("alias", &typed.text, &world).unwrap_or(typed);
        let block =
            self.definition("function", &name.text, &world).or_else(|| self.is_block(&name).then(|| name.clone()));
        if let Some(block) = block {
            let run = |this: &mut Self, world| this.call(&block, &arguments, command.is_dotted, world, context);
            return match input {
                Some(items) => self.for_each("_", items, world, run),
                None => run(self, world),
            };
        }
        let lower = name.text.to_lowercase();
        // A cmdlet may have its module before it, and `cd..` is a function.
        let lower = lower.strip_prefix("microsoft.powershell.").and_then(|it| it.split('\\').nth(1)).unwrap_or(&lower);
        let lower = match lower {
            "cd.." | "cd\\" | "cd~" => {
                arguments.insert(0, Argument::Plain(vec![lower[2..].into()]));
                "cd"
            }
            "mkdir" | "md" => {
                arguments.push(Argument::Named("ItemType".to_owned(), Some(vec!["Directory".into()])));
                "new-item"
            }
            other => other,
        };
        let cmdlet =
            Cmdlet::named(lower).map(|cmdlet| (Bound::new(cmdlet.parameters, cmdlet.positional, &arguments), cmdlet));
        let asks_for_help = arguments.iter().any(|it| matches!(it, Argument::Named(name, _) if name == "?"));
        words.splice(..words.len().min(1), [name.clone()]);
        match cmdlet {
            _ if asks_for_help && (cmdlet.is_some() || names::is_cmdlet(&name.text)) => {}
            // PowerShell would refuse it, but a client does not always say which shell it runs.
            _ if names::is_removal_of_cmd(&words) => {
                self.program(equivalent::command("cmd /c", words), None, &world, context)?;
            }
            Some((bound, cmdlet)) if !(bound.has_stray_option && UNIX_ALIASES.contains(&lower)) => {
                return self.cmdlet(&cmdlet, &bound, &arguments, input.unwrap_or_default(), world, context);
            }
            None if names::is_cmdlet(&name.text) => return self.other_cmdlet(words, &arguments, input, world, context),
            _ => self.program(words, input.as_deref(), &world, context)?,
        }
        Ok(vec![world.with_status(Status::Either)])
    }

    fn given(&mut self, command: &Command, world: &mut World, context: &Context) -> Resolved<Given> {
        let mut given = Given::default();
        for element in &command.elements {
            let arguments = match &element.kind {
                ElementKind::Value(expression) => {
                    let values = self.expression(expression, world, context)?;
                    let words = self.program_words(expression, &values, &world.shell.folder);
                    given.words.extend(words.into_iter().map(|word| linked(word, element.span, context)));
                    given.arguments.push(Argument::Plain(values));
                    continue;
                }
                ElementKind::Parameter { name, value } => {
                    let value = value.as_ref().map(|value| self.expression(value, world, context)).transpose()?;
                    vec![Argument::Named(name.clone(), value)]
                }
                ElementKind::Splat(name) => {
                    let values = self.variable(name, world, context);
                    match values.first().and_then(|first| self.object(first)) {
                        Some(Object::Table(entries)) => entries
                            .iter()
                            .map(|(name, values)| Argument::Named(name.clone(), Some(values.clone())))
                            .collect(),
                        _ => values.iter().map(Argument::from_word).collect(),
                    }
                }
                ElementKind::Verbatim(line) => {
                    // Cmd reads the line itself, and so has to get its quotes.
                    let is_for_cmd =
                        given.words.first().is_some_and(|it| matches!(&*it.text.to_lowercase(), "cmd" | "cmd.exe"));
                    let words =
                        if is_for_cmd { line.split(' ').map(str::to_owned).collect() } else { program_arguments(line) };
                    words.into_iter().map(|word| Argument::Plain(vec![word.into()])).collect()
                }
            };
            let words = self.paid(arguments.iter().flat_map(Argument::words).collect())?;
            given.words.extend(words);
            given.arguments.extend(arguments);
        }
        Ok(given)
    }

    /// What a program gets for `expression`, which has these `values`.
    fn program_words(&self, expression: &Expression, values: &[Value], folder: &str) -> Vec<Value> {
        match (expression, values) {
            (Expression::Array(_), _) => vec![Value::joined(values, ",")],
            (Expression::Word(_), [word]) if word.text.starts_with('~') => vec![self.path(word, folder)],
            (Expression::Word(_), [word]) => {
                vec![Value { is_glob: word.is_glob || word.text.contains(['*', '?']), ..word.clone() }]
            }
            _ => values.to_vec(),
        }
    }

    fn only_pretends(&self, bound: &Bound, world: &World, context: &Context) -> bool {
        let preference = self.variable("WhatIfPreference", world, context);
        bound.get("WhatIf").unwrap_or(&preference).iter().any(|value| value.text == TRUE || value.text == "1")
    }

    /// A cmdlet whose work we do not follow. Any script block that it is given may run.
    fn other_cmdlet(
        &mut self,
        words: Vec<Value>,
        arguments: &[Argument],
        input: Option<Vec<Value>>,
        mut world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        let verb = words[0].text.split('-').next().unwrap_or("");
        let only_reads = READING_VERBS.iter().any(|known| known.eq_ignore_ascii_case(verb));
        let yielded = match &*words[0].text.to_lowercase() {
            "get-random" | "new-guid" => TEMPORARY_NAME.into(),
            "new-temporaryfile" => format!("/tmp/{TEMPORARY_NAME}").into(),
            _ => Value::unknown(),
        };
        for block in arguments.iter().flat_map(Argument::values) {
            if self.is_block(block) {
                self.value_of(&mut world, |this, world| this.call(block, &[], true, world, context))?;
            }
        }
        if !self.only_pretends(&Bound::new("", "", arguments), &world, context) {
            let input = input.map(|values| Value::joined(&values, "\n").into());
            self.resolver.record_own(words, only_reads, &world.shell, &Context { input, ..context.clone() })?;
        }
        self.output.push(yielded);
        Ok(vec![world.with_status(Status::Either)])
    }

    fn cmdlet(
        &mut self,
        cmdlet: &Cmdlet,
        bound: &Bound,
        arguments: &[Argument],
        input: Vec<Value>,
        mut world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        let folder = &world.shell.folder.clone();
        let blocks = || arguments.iter().flat_map(Argument::values);
        let yielded = match cmdlet.does {
            Work::ChangeFolder => {
                let words = command(cmdlet.builtin, self.given_paths(bound, &input, folder));
                let mut worlds =
                    self.resolver.builtin_or_program(Child::of(&world.shell, words), &[], world, context)?;
                if bound.text("ErrorAction").eq_ignore_ascii_case("stop") {
                    worlds.retain(|world| world.status != Status::Failure);
                }
                return Ok(worlds);
            }
            Work::Evaluate => {
                let script = self.as_text(Value::joined(bound.get("Command").unwrap_or(&input), "\n"));
                let block = self.compiled(script, context)?;
                return self.call(&block, &[], true, world, context);
            }
            Work::Each if blocks().any(|value| self.is_block(value)) => {
                let (blocks, context) =
                    (blocks().filter(|value| self.is_block(value)).collect::<Vec<_>>(), &context.unordered());
                let mut worlds = vec![world];
                for block in blocks {
                    let Some(world) = self.joined(worlds) else { return Ok(Vec::new()) };
                    worlds = self.for_each("_", input.clone(), world, |this, world| {
                        this.call(block, &[], true, world, context)
                    })?;
                }
                return Ok(worlds);
            }
            Work::Each => {
                match Value::joined(bound.get("MemberName").unwrap_or(bound.values("Process")), "").text.to_lowercase()
                {
                    name if name == "delete" => self.method(input, &name, &[], &mut world, context)?,
                    name => self.property(&input, &name, folder),
                }
            }
            Work::Invoke => self.invoke(bound, &world, context)?,
            Work::Filter => {
                for block in blocks() {
                    let run = |this: &mut Self, world| this.call(block, &[], true, world, context);
                    self.value_of(&mut world, |this, world| this.for_each("_", input.clone(), world, run))?;
                }
                self.filtered(input, arguments)
            }
            Work::Select => {
                let takes_some = ["First", "Last", "Skip", "SkipLast", "Index"].iter().any(|name| bound.is_given(name));
                let items = if takes_some { input.into_iter().map(|item| self.some_of(item)).collect() } else { input };
                match bound.text("ExpandProperty") {
                    "" => items,
                    name => self.property(&items, &name.to_lowercase(), folder),
                }
            }
            Work::List | Work::Locate => {
                let given = self.given_paths(bound, &input, folder);
                let given = if given.is_empty() { vec![".".into()] } else { given };
                let whole = given.iter().map(|path| self.located(path, folder)).collect();
                let found = self.selected(whole, bound, cmdlet.does == Work::List, folder);
                let is_of_files =
                    |path: &Value| other_drive(&path.text).is_none_or(|drive| !drive.eq_ignore_ascii_case("env"));
                found.into_iter().map(|path| if is_of_files(&path) { path } else { Value::unknown() }).collect()
            }
            Work::JoinPath => {
                let below = [bound.values("ChildPath"), bound.values("AdditionalChildPath"), &bound.rest].concat();
                let below = Value::joined(&below, "\\");
                let roots = bound.get("Path").unwrap_or(&input);
                self.resolver.spend_bytes(roots.len() * below.text.len())?;
                // It refuses a variable that is not set.
                let root = |root: &Value| root.with_text(root.text.replace(MAYBE_EMPTY, &UNKNOWN.to_string()));
                roots.iter().map(|it| Value::joined(&[root(it), below.clone()], "\\")).collect()
            }
            Work::SplitPath => {
                let part = |path: &Value| match &bound.named[..] {
                    _ if bound.has("Leaf") => path.with_text(paths::file_name(&path.text)),
                    named if named.len() <= 1 || bound.has("Parent") => self.parent(path, folder),
                    _ => Value::unknown(),
                };
                self.given_paths(bound, &input, folder).iter().map(part).collect()
            }
            Work::Output => [bound.get("InputObject").unwrap_or(&input), &bound.rest].concat(),
            Work::SetVariable => {
                self.assign(bound.text("Name"), bound.get("Value").unwrap_or(&input).to_vec(), &mut world);
                Vec::new()
            }
            Work::SetAlias => {
                self.define("alias", bound.text("Name"), bound.text("Value").into(), &mut world);
                Vec::new()
            }
            Work::ListProcesses if bound.is_given("Id") => vec![Value::unknown()],
            Work::ListProcesses => bound.get("Name").map_or(vec![Value::glob("*".to_owned())], <[Value]>::to_vec),
            _ => {
                self.acting_cmdlet(cmdlet, bound, &input, &mut world, context)?;
                Vec::new()
            }
        };
        let yielded = self.paid(yielded)?;
        self.output.extend(yielded);
        Ok(vec![world.with_status(Status::Either)])
    }

    /// A cmdlet that does something outside the script. It is recorded, and then its equivalent is.
    fn acting_cmdlet(
        &mut self,
        cmdlet: &Cmdlet,
        bound: &Bound,
        input: &[Value],
        world: &mut World,
        context: &Context,
    ) -> Resolved<()> {
        if !matches!(cmdlet.does, Work::Read | Work::Search | Work::Print | Work::Request)
            && self.only_pretends(bound, world, context)
        {
            return Ok(());
        }
        let context = &self.resolver.record_own(command(cmdlet.name, bound.words()), true, &world.shell, context)?;
        match cmdlet.does {
            Work::Print => {
                let words = command("echo", [bound.get("Object").unwrap_or(input), &bound.rest].concat());
                self.capture(|this| this.equivalent(words, world, context)).map(drop)
            }
            Work::Start => self.start_process(bound, world.clone(), context),
            Work::Request => self.request(bound, world, context),
            Work::StopProcesses => self.stop_processes(bound, input, world, context),
            work => {
                if cmdlet.name == "Tee-Object" {
                    self.output.extend_from_slice(input);
                }
                self.file_cmdlet(work, bound, input, world, context)
            }
        }
    }

    /// What the block of `Invoke-Command` or `Start-Job` yields.
    fn invoke(&mut self, bound: &Bound, world: &World, context: &Context) -> Resolved<Vec<Value>> {
        let blocks: Vec<_> = bound.values("ScriptBlock").iter().chain(&bound.rest).collect();
        let remote = context.remote
            || blocks.iter().any(|value| !self.is_block(value))
            || ["ComputerName", "Session", "HostName", "VMName", "ContainerId"].iter().any(|name| bound.is_given(name));
        let (mut world, context) = (world.clone(), &Context { remote, ..context.clone() });
        if remote {
            self.resolver.edit(&mut world).folder = format!("/{UNKNOWN}");
        }
        let arguments: Vec<_> =
            bound.values("ArgumentList").iter().map(|it| Argument::Plain(vec![it.clone()])).collect();
        let run = |this: &mut Self| {
            blocks.iter().try_for_each(|it| this.call(it, &arguments, false, world.clone(), context).map(drop))
        };
        Ok(self.capture(run)?.1)
    }
}

/// `word` with a link to its place in `span`, if it is typed there as it is. A shell that runs it needs that for its order.
fn linked(mut word: Value, span: Span, context: &Context) -> Value {
    if let Some(at) = context.text(span).find(&word.text).filter(|_| word.origins.is_empty()) {
        let (text, start) = (std::mem::take(&mut word.text), span.start + at);
        word.push_typed(&text, context.source, Span::new(start, start + text.len()), Quoting::Single);
    }
    word
}
