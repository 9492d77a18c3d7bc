//! Control flow: lists, pipelines, branches and loops.

use std::rc::Rc;

use super::{Context, Resolved, Resolver};
use crate::options::Dialect;
use crate::shell::ast::{Command, CommandKind, Connector, List, Pipeline, Span, Statement, Word};
use crate::shell::state::{Flow, Function, Status, World, merged};
use crate::shell::value::Value;

/// The worlds whose last command may have ended with `wanted`, and all those in which it may not have.
pub(super) fn fork(worlds: Vec<World>, wanted: Status) -> (Vec<World>, Vec<World>) {
    let (mut taken, mut others) = (Vec::new(), Vec::new());
    for world in worlds {
        if world.flow != Flow::Running || world.status == wanted.negated() {
            others.push(world);
            continue;
        }
        if world.status == Status::Either {
            others.push(world.clone().with_status(wanted.negated()));
        }
        taken.push(world.with_status(wanted));
    }
    (taken, others)
}

/// After `mkdir x && cd x && make`, later commands are judged as if the chain ran to its end:
/// otherwise every one of them would be suspected of running in the wrong folder.
pub(super) fn assume_chain_completed(worlds: &mut Vec<World>) {
    let broke_off = |world: &World| world.flow == Flow::Running && world.status == Status::Failure;
    if worlds.iter().any(broke_off) && worlds.iter().any(|world| world.flow == Flow::Running && !broke_off(world)) {
        worlds.retain(|world| !broke_off(world));
        worlds.iter_mut().for_each(|world| world.status = Status::Either);
    }
}

/// A chain such as `[ -d x ] && cd x` is meant to break off.
fn starts_with_test(statement: &Statement, context: &Context) -> bool {
    match statement.first.commands.last().map(|command| &command.kind) {
        Some(CommandKind::Simple(simple)) => {
            simple.words.first().is_some_and(|word| matches!(context.text(word.span), "[" | "test"))
        }
        kind => matches!(kind, Some(CommandKind::Test(_))),
    }
}

impl Resolver<'_> {
    pub(super) fn list(
        &mut self,
        list: &[Statement],
        mut worlds: Vec<World>,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        for statement in list {
            worlds = self.each(worlds, |resolver, world| {
                if !statement.background {
                    return resolver.statement(statement, world, context);
                }
                let context = &context.unordered();
                resolver.job(&world, context, |resolver, inner| resolver.statement(statement, inner, context))?;
                Ok(vec![world.with_status(Status::Success)])
            })?;
        }
        Ok(worlds)
    }

    /// Runs `body` in the background, where nothing that it does holds up the shell.
    fn job(
        &mut self,
        world: &World,
        context: &Context,
        body: impl FnOnce(&mut Self, World) -> Resolved<Vec<World>>,
    ) -> Resolved<()> {
        self.jobs.started += 1;
        let jobs = self.jobs;
        self.subshell(world, context, body)?;
        self.jobs = jobs;
        Ok(())
    }

    pub(super) fn merged(&mut self, worlds: Vec<World>) -> Vec<World> {
        merged(worlds, &mut self.expanded_bytes)
    }

    pub(super) fn resumed(&mut self, mut worlds: Vec<World>) -> Vec<World> {
        for world in worlds.iter_mut().filter(|world| world.flow == Flow::LeftLoop) {
            world.flow = Flow::Running;
        }
        self.merged(worlds)
    }

    /// Takes `step` in each world that is still running.
    pub(super) fn each(
        &mut self,
        worlds: Vec<World>,
        mut step: impl FnMut(&mut Self, World) -> Resolved<Vec<World>>,
    ) -> Resolved<Vec<World>> {
        let mut next = Vec::new();
        for world in worlds {
            if world.flow == Flow::Running {
                next.extend(step(self, world)?);
            } else {
                next.push(world);
            }
        }
        Ok(self.merged(next))
    }

    fn statement(&mut self, statement: &Statement, world: World, context: &Context) -> Resolved<Vec<World>> {
        let mut worlds = self.pipeline(&statement.first, world, context)?;
        for (connector, pipeline) in &statement.rest {
            self.jobs.note_branch();
            let (taken, skipped) = fork(worlds, Status::of(*connector == Connector::And));
            worlds = self.each(taken, |resolver, world| resolver.pipeline(pipeline, world, context))?;
            worlds.extend(skipped);
            worlds = self.merged(worlds);
        }
        if !statement.rest.is_empty() && !starts_with_test(statement, context) {
            assume_chain_completed(&mut worlds);
        }
        Ok(worlds)
    }

    fn pipeline(&mut self, pipeline: &Pipeline, world: World, context: &Context) -> Resolved<Vec<World>> {
        let mut worlds = match &pipeline.commands[..] {
            [] => vec![world],
            [only] => self.command(only, world, context)?,
            [feeding @ .., last] => {
                let mut piped = context.captured().unordered();
                self.jobs.started += 1;
                for command in feeding {
                    let stage = |resolver: &mut Self, inner| resolver.command(command, inner, &piped);
                    let ((), output) = self.capture(|resolver| resolver.subshell(&world, &piped, stage))?;
                    piped.input = Some(Rc::new(output));
                }
                piped.prints = context.prints;
                // Zsh runs the last stage itself, so what that sets stays set.
                let worlds = if self.is_zsh(context) {
                    self.command(last, world, &piped)?
                } else {
                    self.subshell(&world, &piped, |resolver, inner| resolver.command(last, inner, &piped))?;
                    vec![world]
                };
                self.jobs.started -= 1;
                worlds.into_iter().map(|world| world.with_status(Status::Either)).collect()
            }
        };
        if pipeline.negated {
            worlds.iter_mut().for_each(|world| world.status = world.status.negated());
        }
        Ok(worlds)
    }

    /// Runs a command whose redirections are already in `context`.
    pub(super) fn bare_command(&mut self, command: &Command, world: World, context: &Context) -> Resolved<Vec<World>> {
        self.spend_step()?;
        match &command.kind {
            _ if context.dialect == Some(Dialect::Cmd) => self.cmd_command(command, world, context),
            CommandKind::Simple(simple) => self.simple(simple, command.span, world, context),
            compound => {
                let before = self.jobs;
                let worlds = self.nested(|resolver| resolver.compound(compound, world, context));
                self.check_loop(command, before, context);
                self.last_launched = None;
                worlds
            }
        }
    }

    fn compound(&mut self, kind: &CommandKind, mut world: World, context: &Context) -> Resolved<Vec<World>> {
        if !matches!(kind, CommandKind::Group(_) | CommandKind::Subshell(_) | CommandKind::Function { .. }) {
            self.jobs.note_branch();
        }
        match kind {
            CommandKind::Simple(_) => {}
            CommandKind::Always { body, cleanup } => return self.always(body, cleanup, world, context),
            CommandKind::Group(body) => return self.list(body, vec![world], context),
            CommandKind::Subshell(body) => {
                self.subshell(&world, context, |resolver, inner| resolver.list(body, vec![inner], context))?;
            }
            CommandKind::Coprocess(body) => {
                let context = &context.captured().unordered();
                self.job(&world, context, |resolver, inner| resolver.command(body, inner, context))?;
            }
            CommandKind::If { branches, otherwise } => return self.if_clause(branches, otherwise, world, context),
            CommandKind::While { until, condition, body } => {
                return self.while_loop(!until, condition, body, world, &context.unordered());
            }
            CommandKind::For { names, items, body } => {
                let items = match items {
                    Some(words) => self.fields(words, &mut world, context)?,
                    None => world.shell.positional.clone(),
                };
                return self.for_loop(names, items, body, world, &context.unordered());
            }
            CommandKind::ArithmeticFor { header, body } => {
                self.arithmetic(header, &mut world, context)?;
                return self.list(body, vec![world], &context.unordered()).map(|worlds| self.resumed(worlds));
            }
            CommandKind::Case { subject, arms } => return self.case_clause(subject, arms, world, context),
            CommandKind::Function { names, body, arguments } => {
                let function = Function { source: context.source, body: Rc::clone(body) };
                if names.is_empty() {
                    let name = format!("function at {}:{}", context.source, body.span.start);
                    let arguments = self.fields(arguments, &mut world, context)?;
                    return self.call_function(&function, &name, &arguments, world, context);
                }
                for name in names {
                    self.edit(&mut world).functions.insert(context.text(*name).to_owned(), function.clone());
                }
            }
            CommandKind::Arithmetic(expression) => self.arithmetic(expression, &mut world, context)?,
            CommandKind::Test(words) => {
                return self.double_bracket_test(words, world, context).map(|world| vec![world]);
            }
        }
        Ok(vec![world.with_status(Status::Either)])
    }

    /// `cleanup` runs however `body` was left, and the way out is then taken up again.
    fn always(&mut self, body: &List, cleanup: &List, world: World, context: &Context) -> Resolved<Vec<World>> {
        let mut finished = Vec::new();
        for world in self.list(body, vec![world], context)? {
            let (flow, status) = (world.flow, world.status);
            let cleaned = self.list(cleanup, vec![World { flow: Flow::Running, ..world }], context)?;
            let resume =
                |world: World| if world.flow == Flow::Running { World { flow, status, ..world } } else { world };
            finished.extend(cleaned.into_iter().map(resume));
        }
        Ok(self.merged(finished))
    }

    fn if_clause(
        &mut self,
        branches: &[(List, List)],
        otherwise: &List,
        world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        let (mut undecided, mut finished) = (vec![world], Vec::new());
        for (condition, body) in branches {
            let (taken, others) = fork(self.list(condition, undecided, context)?, Status::Success);
            finished.extend(self.list(body, taken, context)?);
            undecided = others;
        }
        let undecided = undecided.into_iter().map(|world| world.with_status(Status::Success)).collect();
        finished.extend(self.list(otherwise, undecided, context)?);
        Ok(self.merged(finished))
    }

    fn case_clause(
        &mut self,
        subject: &Word,
        arms: &[(Vec<Word>, List)],
        mut world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        self.scalar(subject, &mut world, context)?;
        self.assume_vetted(std::slice::from_ref(subject), &mut world, context);
        let mut finished = Vec::new();
        for (patterns, body) in arms {
            for pattern in patterns {
                self.scalar(pattern, &mut world, context)?;
            }
            finished.extend(self.list(body, vec![world.clone()], context)?);
        }
        let has_default =
            arms.iter().flat_map(|(patterns, _)| patterns).any(|pattern| context.text(pattern.span) == "*");
        finished.extend((!has_default).then(|| world.with_status(Status::Success)));
        Ok(self.merged(finished))
    }

    fn while_loop(
        &mut self,
        on_success: bool,
        condition: &List,
        body: &List,
        world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        let (mut worlds, mut finished) = (vec![world], Vec::new());
        // A second round shows what a retry does with the values that the first one set.
        for _ in 0..2 {
            let (taken, others) = fork(self.list(condition, worlds, context)?, Status::of(on_success));
            finished.extend(others);
            let before: Vec<_> = taken.iter().map(|world| Rc::clone(&world.shell)).collect();
            worlds = self.list(body, taken, context).map(|worlds| self.resumed(worlds))?;
            if !self.can_unroll() || worlds.iter().all(|world| before.contains(&world.shell)) {
                break;
            }
        }
        finished.extend(worlds);
        Ok(self.resumed(finished.into_iter().map(|world| world.with_status(Status::Either)).collect()))
    }

    fn for_loop(
        &mut self,
        names: &[Span],
        items: Vec<Value>,
        body: &List,
        world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        let is_number = |item: &Value| !item.text.is_empty() && item.text.bytes().all(|byte| byte.is_ascii_digit());
        let mut worlds = vec![world];
        for round in items.chunks(names.len()) {
            let stands_for_rest =
                items.len() > 1 && (!self.can_unroll() || (is_number(&round[0]) && items.iter().all(is_number)));
            worlds = self.each(worlds, |resolver, mut world| {
                for (index, name) in names.iter().enumerate() {
                    let item = round.get(index).map(Value::detached).unwrap_or_default();
                    let item = if stands_for_rest { Value::unknown() } else { item };
                    resolver.edit(&mut world).set(context.text(*name), vec![item]);
                }
                resolver.list(body, vec![world], context)
            })?;
            worlds = self.resumed(worlds);
            if stands_for_rest {
                break;
            }
        }
        Ok(worlds)
    }
}
