//! A simple command: assignments, then an alias, function, builtin or program.

use std::rc::Rc;

use super::child::Child;
use super::{Context, Resolved, Resolver};
use crate::shell::ast::{Assigned, Assignment, Simple, Span, Word};
use crate::shell::state::{Flow, Function, Status, World};
use crate::shell::value::{MAYBE_EMPTY, Value};

impl Resolver<'_> {
    pub(super) fn simple(
        &mut self,
        simple: &Simple,
        span: Span,
        mut world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        let anchor = self.resolution.typed_at(context.source, span).unwrap_or(context.anchor);
        let context = &Context { anchor, ..context.clone() };
        let mut words = self.fields(&simple.words, &mut world, context)?;
        // `$SUDO rm …` runs rm when the variable is not set.
        let unset = words.iter().take_while(|word| word.text.strip_prefix(MAYBE_EMPTY) == Some("")).count();
        words.drain(..unset);

        let outer_scope = world.shell.shadowed.len();
        for assignment in &simple.assignments {
            let name = context.text(assignment.name);
            let items = self.assigned(assignment, &mut world, context)?;
            if words.is_empty() {
                self.assign(name, items, &mut world, context);
            } else {
                self.shadow(name, &mut world);
                self.edit(&mut world).set(name, items);
                self.edit(&mut world).set_exported(name, true);
            }
        }
        if words.is_empty() {
            self.last_launched = None;
            return Ok(vec![world.with_status(Status::Either)]);
        }
        if matches!(&*words[0].text, "[" | "test") {
            self.assume_vetted(&simple.words, &mut world, context);
        }
        let mut worlds = self.dispatch(words, simple, world, context)?;
        if !simple.assignments.is_empty() {
            worlds.iter_mut().for_each(|world| self.unshadow(outer_scope, world));
        }
        Ok(worlds)
    }

    fn dispatch(
        &mut self,
        mut words: Vec<Value>,
        simple: &Simple,
        world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        let name = &words[0].text;
        if let Some(expansion) = world.shell.aliases.get(name)
            && simple.words.first().is_some_and(|word| context.text(word.span) == name)
        {
            let arguments = shell_words::join(words[1..].iter().map(|word| &word.text));
            let script = Value::from(format!("{expansion} {arguments}"));
            let expand = |resolver: &mut Self| resolver.run_script(script, world.clone(), context);
            if let Some(worlds) = self.once(format!("alias {name}"), expand)? {
                self.last_launched = None;
                return Ok(worlds);
            }
        }
        if let Some(function) = world.shell.functions.get(name).cloned() {
            let worlds = self.call_function(&function, name, &words[1..], world, context);
            self.last_launched = None;
            return worlds;
        }
        if name == "noglob" {
            words.iter_mut().for_each(|word| word.is_glob = false);
        }
        let is_modifier = self.is_zsh(context) && matches!(&*words[0].text, "-" | "noglob" | "nocorrect");
        if is_modifier && words.len() > 1 {
            words.remove(0);
        }
        if matches!(&*words[0].text, "builtin" | "command")
            && words.get(1).is_some_and(|next| !next.text.starts_with('-'))
        {
            words.remove(0);
        }
        let child = Child::of(&world.shell, words);
        let context = &Context { prints: context.prints && !world.shell.output_redirected, ..context.clone() };
        let launched = self.resolution.invocations.len();
        let worlds = self.builtin_or_program(child, &simple.declared, world, context);
        self.last_launched = Some(launched);
        worlds
    }

    pub(super) fn call_function(
        &mut self,
        function: &Function,
        name: &str,
        arguments: &[Value],
        mut world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        let script = Rc::clone(&self.resolution.sources[function.source]);
        let inner = Context { source: function.source, script, ..context.clone() };
        // Another script may be another process, which has the function only if it was exported.
        if context.source == function.source {
            self.check_recursion(name, context);
        }
        let unchanged = world.clone();
        let outer_scope = world.shell.shadowed.len();
        self.edit(&mut world).positional = arguments.iter().map(Value::detached).collect();
        let body = |resolver: &mut Self| resolver.command(&function.body, world, &inner);
        let Some(mut worlds) = self.once(name.to_owned(), body)? else {
            return Ok(vec![unchanged.with_status(Status::Either)]);
        };
        for world in &mut worlds {
            self.unshadow(outer_scope, world);
            self.edit(world).positional.clone_from(&unchanged.shell.positional);
            if world.flow == Flow::Returned {
                world.flow = Flow::Running;
            }
        }
        Ok(worlds)
    }

    /// The items that the variable holds after `assignment`.
    pub(super) fn assigned(
        &mut self,
        assignment: &Assignment,
        world: &mut World,
        context: &Context,
    ) -> Resolved<Vec<Value>> {
        if let Some(subscript) = &assignment.subscript {
            self.scalar(subscript, world, context)?;
        }
        let keeps_old = assignment.append || assignment.subscript.is_some();
        let mut items = if keeps_old {
            self.lookup(context.text(assignment.name), world, context).unwrap_or_default()
        } else {
            Vec::new()
        };
        self.spend_bytes(items.iter().map(|item| item.text.len() + 8).sum())?;
        match &assignment.value {
            Assigned::Array(words) => items.extend(self.fields(words, world, context)?.iter().map(Value::detached)),
            Assigned::Scalar(word) => {
                let value = self.scalar(word, world, context)?.detached();
                let first = usize::from(self.is_zsh(context));
                let position = |index: &Word| context.text(index.span).parse::<usize>().ok()?.checked_sub(first);
                let index = assignment.subscript.as_ref().map_or(Some(0), position);
                match index.and_then(|index: usize| items.get_mut(index)) {
                    Some(item) if assignment.append => item.append(&value),
                    Some(item) => *item = value,
                    None => items.push(value),
                }
            }
        }
        Ok(items)
    }

    /// Sets a variable. One that came from the client's environment stays exported.
    pub(super) fn assign(&mut self, name: &str, items: Vec<Value>, world: &mut World, context: &Context) {
        let inherited =
            !world.shell.variables.contains_key(name) && !context.remote && self.host.variable(name).is_some();
        self.edit(world).set(name, items);
        if inherited {
            self.edit(world).set_exported(name, true);
        }
    }

    pub(super) fn shadow(&mut self, name: &str, world: &mut World) {
        let shell = self.edit(world);
        shell.shadowed.push((name.to_owned(), shell.variables.get(name).cloned()));
    }

    pub(super) fn unshadow(&mut self, outer_scope: usize, world: &mut World) {
        let shell = self.edit(world);
        let hidden = shell.shadowed.split_off(outer_scope.min(shell.shadowed.len()));
        for (name, variable) in hidden.into_iter().rev() {
            shell.put(&name, variable);
        }
    }
}
