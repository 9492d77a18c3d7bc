//! Programs that a script starts, directly or through a cmdlet.

use std::rc::Rc;

use super::arguments::Bound;
use super::interpreter::{Interpreter, as_lines};
use crate::paths;
use crate::shell::resolve::windows::command_line::program_arguments;
use crate::shell::resolve::windows::equivalent::command;
use crate::shell::resolve::{Context, Resolved, Resolver};
use crate::shell::state::World;
use crate::shell::value::Value;

impl Interpreter<'_, '_> {
    pub(super) fn program(
        &mut self,
        words: Vec<Value>,
        input: Option<&[Value]>,
        world: &World,
        context: &Context,
    ) -> Resolved<()> {
        let input = input.map(|values| Rc::new(as_lines(values))).or_else(|| context.input.clone());
        let (words, context) =
            (words.into_iter().map(|word| self.as_text(word)).collect(), Context { input, ..context.clone() });
        self.yield_lines(|resolver| resolver.launch_program(words, &world.shell, &context))
    }

    pub(super) fn equivalent(&mut self, words: Vec<Value>, world: &World, context: &Context) -> Resolved<()> {
        self.yield_lines(|resolver| resolver.launch_equivalent(words, &world.shell, context))
    }

    fn yield_lines(&mut self, launch: impl FnOnce(&mut Resolver<'_>) -> Resolved<()>) -> Resolved<()> {
        let ((), output) = self.resolver.capture(launch)?;
        let lines = self.paid(output.text.lines().map(|line| output.with_text(line)).collect())?;
        self.output.extend(lines);
        Ok(())
    }

    /// `Start-Process` joins its list of arguments with spaces, and quotes none.
    pub(super) fn start_process(&mut self, bound: &Bound, mut world: World, context: &Context) -> Resolved<()> {
        let arguments = program_arguments(&Value::joined(bound.values("ArgumentList"), " ").text);
        let words = bound.values("FilePath").iter().cloned().chain(arguments.into_iter().map(Value::from)).collect();
        if let Some(folder) = bound.values("WorkingDirectory").first() {
            let folder = paths::absolute(&world.shell.folder, &self.path(folder, &world.shell.folder).text);
            self.resolver.edit(&mut world).folder = folder;
        }
        self.capture(|this| this.equivalent(words, &world, &context.unordered())).map(drop)
    }

    pub(super) fn request(&mut self, bound: &Bound, world: &World, context: &Context) -> Resolved<()> {
        let mut words = command("curl", bound.values("Uri").iter().cloned());
        let method = bound.values("Method").first().map(|method| method.text.to_uppercase().into());
        let file = bound.values("OutFile").first().map(|path| self.path(path, &world.shell.folder));
        for (option, value) in [("-X", method), ("-d", bound.values("Body").first().cloned()), ("-o", file)] {
            words.extend(value.into_iter().flat_map(|value| [option.into(), value]));
        }
        self.equivalent(words, world, context)
    }

    pub(super) fn stop_processes(
        &mut self,
        bound: &Bound,
        input: &[Value],
        world: &World,
        context: &Context,
    ) -> Resolved<()> {
        let pattern = |name: &Value| Value::from(name.text.replace('*', ".*"));
        let words = match bound.get("Id") {
            Some(ids) => command("kill", ids.iter().cloned()),
            None => command("pkill --", bound.get("Name").unwrap_or(input).iter().map(pattern)),
        };
        self.equivalent(words, world, context)
    }
}
