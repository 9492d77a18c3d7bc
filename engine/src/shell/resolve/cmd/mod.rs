//! What differs when a script is cmd's: its variables, its `for`, and its own commands. Lists, pipelines and
//! redirections are walked as bash's are.

mod builtins;
mod variables;

use std::rc::Rc;

use super::windows::command_line::builtin_arguments;
use super::{Context, Resolved, Resolver};
use crate::options::Dialect;
use crate::shell::ast::{Command, CommandKind, List, Span, Statement, Word};
use crate::shell::cmd;
use crate::shell::state::{Status, World};
use crate::shell::value::Value;

impl Resolver<'_> {
    /// Cmd expands `%NAME%` in a whole line before it runs any of it, so `set D=x & rd %D%` sees the old value.
    pub(super) fn run_cmd(&mut self, script: Value, world: World, context: &Context) -> Resolved<Vec<World>> {
        self.spend_bytes(script.text.len())?;
        let parsed = cmd::parse(&script.text, self.depth);
        let context = &self.add_source(script, Dialect::Cmd, parsed.error, context)?;
        let on_same_line = |earlier: &Statement, later: &Statement| {
            let end = earlier.pipelines().flat_map(|it| &it.commands).last().map_or(0, |it| it.span.end);
            let start = later.first.commands.first().map_or(end, |it| it.span.start);
            !context.text(Span::new(end, start)).contains('\n')
        };
        let mut worlds = vec![world];
        for line in parsed.statements.chunk_by(on_same_line) {
            worlds = self.each(worlds, |resolver, world| {
                let context = Context { line_start: Some(Rc::clone(&world.shell)), ..context.clone() };
                resolver.nested(|resolver| resolver.list(line, vec![world], &context))
            })?;
        }
        Ok(worlds)
    }

    pub(super) fn cmd_command(&mut self, command: &Command, world: World, context: &Context) -> Resolved<Vec<World>> {
        let anchor = self.resolution.typed_at(context.source, command.span).unwrap_or(context.anchor);
        let context = &Context { anchor, ..context.clone() };
        let worlds = match &command.kind {
            CommandKind::Simple(simple) => {
                let words = simple.words.iter().map(|word| self.cmd_text(word.span, &world, context));
                let line = words.collect::<Resolved<Vec<_>>>()?.join(" ");
                return self.cmd_line(&line, world, context);
            }
            CommandKind::If { branches, otherwise } => {
                let mut worlds = Vec::new();
                for body in branches.iter().map(|(_, body)| body).chain([otherwise]) {
                    worlds.extend(self.nested(|resolver| resolver.list(body, vec![world.clone()], context))?);
                }
                self.merged(worlds)
            }
            CommandKind::For { names, items: Some(items), body } => {
                self.nested(|resolver| resolver.cmd_for(names, &items[0], body, world, &context.unordered()))?
            }
            CommandKind::Group(body) => self.nested(|resolver| resolver.list(body, vec![world], context))?,
            _ => vec![world],
        };
        self.last_launched = None;
        Ok(worlds)
    }

    /// The file that a redirection names.
    pub(super) fn cmd_target(&mut self, word: &Word, world: &World, context: &Context) -> Resolved<Value> {
        let text = self.cmd_text(word.span, world, context)?.replace('"', "");
        Ok(if text.trim_end_matches(':').eq_ignore_ascii_case("nul") { "/dev/null".into() } else { text.into() })
    }

    fn cmd_for(
        &mut self,
        header: &[Span],
        set: &Word,
        body: &List,
        world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        let Some((variable, options)) = header.split_last() else { return Ok(vec![world]) };
        let options =
            options.iter().map(|option| self.cmd_text(*option, &world, context)).collect::<Resolved<Vec<_>>>()?;
        let has = |name: &str| options.iter().any(|option| option.eq_ignore_ascii_case(name));
        let set = self.cmd_text(set.span, &world, context)?;
        let items = if has("/f") {
            self.lines_of_set(set.trim(), &world, context)?
        } else if has("/r") {
            let root = options.iter().find(|option| option.len() != 2 || !option.starts_with('/'));
            let root = root.map_or(".".to_owned(), |root| root.replace('"', ""));
            builtin_arguments(&set).iter().map(|name| format!("{root}\\**\\{name}")).collect()
        } else {
            builtin_arguments(&set)
        };
        let (name, mut worlds) = (variables::loop_variable(context.text(*variable)), vec![world]);
        for item in items {
            let stands_for_rest = !self.can_unroll();
            let item = if stands_for_rest { Value::unknown() } else { item.into() };
            worlds = self.each(worlds, |resolver, mut world| {
                resolver.edit(&mut world).set(&name, vec![item.clone()]);
                resolver.list(body, vec![world], context)
            })?;
            if stands_for_rest {
                break;
            }
        }
        Ok(worlds.into_iter().map(|world| world.with_status(Status::Either)).collect())
    }

    /// What `for /f` goes through: the output of a quoted command, or else text that is not known.
    fn lines_of_set(&mut self, set: &str, world: &World, context: &Context) -> Resolved<Vec<String>> {
        let Some(script) = set.strip_prefix(['\'', '`']).and_then(|rest| rest.strip_suffix(['\'', '`'])) else {
            return Ok(vec![Value::unknown().text]);
        };
        let (_, output) =
            self.capture(|resolver| resolver.run_script(script.into(), world.clone(), &context.captured()))?;
        Ok(output.text.lines().map(str::to_owned).collect())
    }
}
