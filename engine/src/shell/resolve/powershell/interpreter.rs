//! The state of a walk, and the values that are not text.

use std::rc::Rc;

use super::arguments::Argument;
use crate::options::Dialect;
use crate::shell::powershell::{self, ast::Block};
use crate::shell::resolve::{Context, Resolved, Resolver};
use crate::shell::state::{self, Flow, World};
use crate::shell::value::{SourceId, Value};

/// Starts the value that stands for an [`Object`], before its index. To all else it is text that is not known.
const OBJECT: &str = "\u{FDD0}object ";

#[derive(Clone)]
pub(super) enum Object {
    Block(Rc<Block>, SourceId),
    Table(Rc<[(String, Vec<Value>)]>),
}

pub(super) struct Interpreter<'r, 'h> {
    pub resolver: &'r mut Resolver<'h>,
    objects: Vec<Object>,
    /// What the statements have yielded since the innermost capture began.
    pub output: Vec<Value>,
    /// What is assigned now is forgotten when a function returns.
    pub is_in_function: bool,
}

impl Resolver<'_> {
    pub(in crate::shell::resolve) fn run_powershell(
        &mut self,
        script: Value,
        world: World,
        context: &Context,
    ) -> Resolved<Vec<World>> {
        let mut interpreter =
            Interpreter { resolver: self, objects: Vec::new(), output: Vec::new(), is_in_function: false };
        let arguments: Vec<_> = world.shell.positional.iter().map(Argument::from_word).collect();
        let block = interpreter.compiled(script, context)?;
        let worlds = interpreter.call(&block, &arguments, true, world, context)?;
        let output = as_lines(&interpreter.output);
        self.emit(&output);
        Ok(worlds)
    }
}

/// `values` as a program or a file gets them.
pub(super) fn as_lines(values: &[Value]) -> Value {
    let mut text = Value::joined(values, "\n");
    text.text.push_str(if values.is_empty() { "" } else { "\n" });
    text
}

impl Interpreter<'_, '_> {
    /// The script block that `script` is the text of.
    pub fn compiled(&mut self, script: Value, context: &Context) -> Resolved<Value> {
        self.resolver.spend_bytes(script.text.len())?;
        let (block, error) = powershell::parse(&script.text, self.resolver.depth);
        let context = self.resolver.add_source(script, Dialect::Powershell, error, context)?;
        Ok(self.stored(Object::Block(Rc::new(block), context.source)))
    }

    pub fn stored(&mut self, object: Object) -> Value {
        self.objects.push(object);
        format!("{OBJECT}{}", self.objects.len() - 1).into()
    }

    pub fn object(&self, value: &Value) -> Option<Object> {
        self.objects.get(value.text.strip_prefix(OBJECT)?.parse::<usize>().ok()?).cloned()
    }

    pub fn is_block(&self, value: &Value) -> bool {
        matches!(self.object(value), Some(Object::Block(..)))
    }

    /// A script block's code, or any other value as it is.
    pub fn as_text(&self, value: Value) -> Value {
        match self.object(&value) {
            Some(Object::Block(block, source)) => block.span.of(&self.resolver.resolution.sources[source].text).into(),
            _ => value,
        }
    }

    pub fn capture<T>(&mut self, body: impl FnOnce(&mut Self) -> Resolved<T>) -> Resolved<(T, Vec<Value>)> {
        let outer = std::mem::take(&mut self.output);
        let result = body(self)?;
        Ok((result, std::mem::replace(&mut self.output, outer)))
    }

    /// What `body` yields, for a place where there can be only one world. The ways that it goes are joined into `world`.
    pub fn value_of(
        &mut self,
        world: &mut World,
        body: impl FnOnce(&mut Self, World) -> Resolved<Vec<World>>,
    ) -> Resolved<Vec<Value>> {
        let (worlds, output) = self.capture(|this| body(this, world.clone()))?;
        if let Some(joined) = self.joined(worlds) {
            *world = joined;
        }
        Ok(output)
    }

    /// One running world for all of `worlds`.
    pub fn joined(&mut self, worlds: Vec<World>) -> Option<World> {
        let running = worlds.into_iter().map(|world| World { flow: Flow::Running, ..world }).collect();
        state::at_most(1, running, &mut self.resolver.expanded_bytes).pop()
    }

    pub fn nested<T>(&mut self, body: impl FnOnce(&mut Self) -> Resolved<T>) -> Resolved<T> {
        self.resolver.descend()?;
        let result = body(self);
        self.resolver.depth -= 1;
        result
    }

    /// Charges `values` to the budget.
    pub fn paid(&mut self, values: Vec<Value>) -> Resolved<Vec<Value>> {
        self.resolver.spend_bytes(values.iter().map(|value| value.text.len() + 64).sum())?;
        Ok(values)
    }
}
