//! Control flow: lists, branches, loops, pipelines and calls of script blocks.

use std::rc::Rc;

use super::arguments::{Argument, Bound, FALSE};
use super::interpreter::{Interpreter, Object, as_lines};
use crate::shell::ast::Connector;
use crate::shell::invocation::FileWrite;
use crate::shell::powershell::ast::{
    Expression, List, Pipeline, Stage, StageKind, Statement, StatementKind, only_expression,
};
use crate::shell::resolve::flow::{assume_chain_completed, fork};
use crate::shell::resolve::{Call, Context, Resolved};
use crate::shell::state::{Flow, Status, World};
use crate::shell::value::Value;

impl Interpreter<'_, '_> {
    pub(super) fn list(
        &mut self,
        list: &[Statement],
        mut worlds: Vec<World>,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        for statement in list {
            worlds = self.each(worlds, |this, world| this.nested(|this| this.statement(statement, world, context)))?;
        }
        Ok(worlds)
    }

    /// What `list` yields.
    pub(super) fn list_value(
        &mut self,
        list: &[Statement],
        world: &mut World,
        context: &Context,
    ) -> Resolved<Vec<Value>> {
        self.value_of(world, |this, world| this.list(list, vec![world], &context.captured()))
    }

    /// Takes `step` in each world that is still running.
    fn each(
        &mut self,
        worlds: Vec<World>,
        mut step: impl FnMut(&mut Self, World) -> Resolved<Vec<World>>,
    ) -> Resolved<Vec<World>> {
        let mut next = Vec::new();
        for world in worlds {
            next.extend(if world.flow == Flow::Running { step(self, world)? } else { vec![world] });
        }
        Ok(self.resolver.merged(next))
    }

    fn statement(&mut self, statement: &Statement, mut world: World, context: &Context) -> Resolved<Vec<World>> {
        self.resolver.spend_step()?;
        match &statement.kind {
            StatementKind::Chain { first, rest, background: false } => return self.chain(first, rest, world, context),
            StatementKind::Chain { first, rest, .. } => {
                drop(self.chain(first, rest, world.clone(), &context.unordered())?)
            }
            StatementKind::Assignment { target, operator, value } => {
                let items = self.list_value(value, &mut world, context)?;
                self.assign_to(target, operator, items, &mut world, context)?;
                if let (Expression::Variable(name), "") = (target, &**operator) {
                    let is_array =
                        matches!(only_expression(value), Some(Expression::Unary { operator, .. }) if operator == ",");
                    self.mark_as_array(name, is_array, &mut world);
                }
            }
            StatementKind::If { branches, otherwise } => return self.if_statement(branches, otherwise, world, context),
            StatementKind::Loop { header, body } => {
                let context = &context.unordered();
                self.list_value(header, &mut world, context)?;
                return self.list(body, vec![world], context).map(|worlds| self.resolver.resumed(worlds));
            }
            StatementKind::ForEach { variable, items, body } => {
                let (items, context) = (self.list_value(items, &mut world, context)?, &context.unordered());
                return self.for_each(variable, items, world, |this, world| this.list(body, vec![world], context));
            }
            StatementKind::Switch { subject, arms } => {
                let subject = self.list_value(subject, &mut world, context)?;
                self.assign("_", subject, &mut world);
                let mut worlds = vec![world.clone()];
                for (test, body) in arms {
                    self.expression(test, &mut world, context)?;
                    worlds.extend(self.list(body, vec![world.clone()], context)?);
                }
                return Ok(self.resolver.resumed(worlds));
            }
            StatementKind::Try { body, handlers, cleanup } => {
                return self.try_statement(body, handlers, cleanup, world, context);
            }
            StatementKind::Function { name, block } => {
                let block = self.stored(Object::Block(Rc::clone(block), context.source));
                self.define("function", name, block, &mut world);
            }
            StatementKind::Leave { flow, value } => {
                let worlds = self.list(value, vec![world], context)?;
                return Ok(worlds.into_iter().map(|world| World { flow: *flow, ..world }).collect());
            }
        }
        Ok(vec![world.with_status(Status::Either)])
    }

    fn assign_to(
        &mut self,
        target: &Expression,
        operator: &str,
        value: Vec<Value>,
        world: &mut World,
        context: &Context,
    ) -> Resolved<()> {
        match target {
            Expression::Variable(name) if operator.is_empty() => self.assign(name, value, world),
            Expression::Variable(name) if operator == "+" && self.is_array(name, world) => {
                let items = self.paid([self.variable(name, world, context), value].concat())?;
                self.assign(name, items, world);
            }
            Expression::Variable(name) => {
                let value = self.operated(self.variable(name, world, context), operator, value)?;
                self.assign(name, value, world);
            }
            Expression::Unary { operand, .. } => self.assign_to(operand, operator, value, world, context)?,
            Expression::Array(targets) => {
                let mut items = value.into_iter();
                for target in targets {
                    self.assign_to(
                        target,
                        operator,
                        vec![items.next().unwrap_or_else(Value::unknown)],
                        world,
                        context,
                    )?;
                }
            }
            _ => drop(self.expression(target, world, context)?),
        }
        Ok(())
    }

    fn if_statement(
        &mut self,
        branches: &[(List, List)],
        otherwise: &List,
        mut world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        let mut worlds = Vec::new();
        for (test, body) in branches {
            self.list_value(test, &mut world, context)?;
            test.iter().for_each(|statement| self.assume_vetted(context.text(statement.span), &mut world, context));
            worlds.extend(self.list(body, vec![world.clone()], context)?);
        }
        worlds.extend(self.list(otherwise, vec![world], context)?);
        Ok(self.resolver.merged(worlds))
    }

    fn try_statement(
        &mut self,
        body: &List,
        handlers: &[List],
        cleanup: &List,
        world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        let mut worlds = self.list(body, vec![world], context)?;
        let failed: Vec<_> = self.joined(worlds.clone()).into_iter().collect();
        for handler in handlers {
            worlds.extend(self.list(handler, failed.clone(), context)?);
        }
        let mut finished = Vec::new();
        for world in self.resolver.merged(worlds) {
            let flow = world.flow;
            let cleaned = self.list(cleanup, vec![World { flow: Flow::Running, ..world }], context)?;
            finished
                .extend(cleaned.into_iter().map(|it| if it.flow == Flow::Running { World { flow, ..it } } else { it }));
        }
        Ok(finished)
    }

    /// Runs `body` with each item in `variable`, or once for all that remain when the loop is long.
    pub(super) fn for_each(
        &mut self,
        variable: &str,
        items: Vec<Value>,
        world: World,
        mut body: impl FnMut(&mut Self, World) -> Resolved<Vec<World>>,
    ) -> Resolved<Vec<World>> {
        let (is_single, mut worlds) = (items.len() == 1, vec![world]);
        // What seems to yield nothing may be something that we do not follow.
        let items = if items.is_empty() { vec![Value::unknown()] } else { items };
        for item in items {
            let stands_for_rest = !is_single && !self.resolver.can_unroll();
            let item = if stands_for_rest { Value::unknown() } else { item };
            worlds = self.each(worlds, |this, mut world| {
                this.assign(variable, vec![item.clone()], &mut world);
                body(this, world)
            })?;
            worlds = self.resolver.resumed(worlds);
            if stands_for_rest {
                break;
            }
        }
        Ok(worlds)
    }

    fn chain(
        &mut self,
        first: &Pipeline,
        rest: &[(Connector, Pipeline)],
        world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        let mut worlds = self.pipeline(first, world, context)?;
        for (connector, pipeline) in rest {
            let (taken, skipped) = fork(worlds, Status::of(*connector == Connector::And));
            worlds = self.each(taken, |this, world| this.pipeline(pipeline, world, context))?;
            worlds.extend(skipped);
            worlds = self.resolver.merged(worlds);
        }
        if !rest.is_empty() {
            assume_chain_completed(&mut worlds);
        }
        Ok(worlds)
    }

    fn pipeline(&mut self, stages: &[Stage], mut world: World, context: &Context) -> Resolved<Vec<World>> {
        let Some((last, feeding)) = stages.split_last() else { return Ok(vec![world]) };
        let mut input = None;
        for stage in feeding {
            let piped = input.take();
            input =
                Some(self.value_of(&mut world, |this, world| this.stage(stage, piped, world, &context.captured()))?);
        }
        self.stage(last, input, world, context)
    }

    fn stage(
        &mut self,
        stage: &Stage,
        input: Option<Vec<Value>>,
        mut world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        let anchor = self.resolver.resolution.typed_at(context.source, stage.span).unwrap_or(context.anchor);
        let is_diverted = stage.redirects.iter().any(|redirect| redirect.takes_output);
        let context = &Context { anchor, prints: context.prints && !is_diverted, ..context.clone() };
        let (folder, mut writes) = (world.shell.folder.clone(), Vec::new());
        for redirect in &stage.redirects {
            let Some(target) = &redirect.target else { continue };
            let target = self.expression(target, &mut world, context)?;
            let is_file = |path: &Value| !path.text.eq_ignore_ascii_case("nul") && path.text != "/dev/null";
            let path = target.iter().find(|path| is_file(path)).map(|path| self.path(path, &folder));
            writes.extend(path.map(|path| {
                (redirect.takes_output, FileWrite { path, append: redirect.append, content: String::new() })
            }));
        }
        self.resolver.last_launched = None;
        let (worlds, output) = self.capture(|this| match &stage.kind {
            StageKind::Command(command) => this.command(command, input, world, context),
            StageKind::Expression(expression) => {
                let values = this.expression(expression, &mut world, context)?;
                this.output.extend(values);
                this.resolver.last_launched = None;
                Ok(vec![world.with_status(Status::Either)])
            }
        })?;
        for (_, write) in writes.iter_mut().filter(|(takes_output, _)| *takes_output) {
            write.content = as_lines(&output).text;
            self.resolver.store_file(&folder, &write.path.text, &write.content, write.append);
        }
        if !writes.is_empty() {
            self.resolver.spend_on_paths(writes.len())?;
            let writes = writes.into_iter().map(|(_, write)| write).collect();
            self.resolver.note_redirections(writes, Vec::new(), folder, stage.span, context);
        }
        if !is_diverted {
            self.output.extend(output);
        }
        Ok(worlds)
    }

    /// Runs `block`, if it is a script block that is not running already. With `is_dotted`, what it assigns stays.
    pub(super) fn call(
        &mut self,
        block: &Value,
        arguments: &[Argument],
        is_dotted: bool,
        mut world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        let Some(Object::Block(block, source)) = self.object(block) else { return Ok(vec![world]) };
        let name = format!("block at {source}:{}", block.span.start);
        if self.resolver.calls.iter().any(|call| call.name == name) {
            return Ok(vec![world]);
        }
        let context =
            &Context { source, script: Rc::clone(&self.resolver.resolution.sources[source]), ..context.clone() };
        let (outer_scope, was_in_function) = (world.shell.shadowed.len(), self.is_in_function);
        self.is_in_function |= !is_dotted;
        self.resolver.calls.push(Call { name, jobs: self.resolver.jobs });

        let (mut declared, mut positional) = (String::new(), String::new());
        for parameter in &block.parameters {
            declared.extend([&*parameter.name, if parameter.is_switch { " " } else { "= " }]);
            positional.extend([if parameter.is_switch { "" } else { &parameter.name }, " "]);
        }
        self.resolver.spend_bytes(declared.len() * (1 + arguments.len() + block.parameters.len()))?;
        let bound = Bound::new(&declared, &positional, arguments);
        for parameter in &block.parameters {
            let value = match (bound.get(&parameter.name), &parameter.default) {
                (Some(given), _) => given.to_vec(),
                (None, Some(default)) => self.nested(|this| this.expression(default, &mut world, context))?,
                (None, None) => vec![if parameter.is_switch { FALSE.into() } else { Value::unknown() }],
            };
            self.assign(&parameter.name, value, &mut world);
        }
        if !arguments.is_empty() {
            let unbound =
                if declared.is_empty() { arguments.iter().flat_map(Argument::words).collect() } else { bound.rest };
            self.assign("args", unbound, &mut world);
        }
        let mut worlds = self.list(&block.body, vec![world], context)?;

        self.resolver.calls.pop();
        self.is_in_function = was_in_function;
        for world in &mut worlds {
            if !is_dotted {
                self.resolver.unshadow(outer_scope, world);
            }
            if world.flow == Flow::Returned {
                world.flow = Flow::Running;
            }
        }
        self.resolver.last_launched = None;
        Ok(worlds)
    }
}
