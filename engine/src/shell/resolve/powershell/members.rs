//! Properties, methods and indexes of values.

use super::arguments::{Argument, FALSE};
use super::interpreter::{Interpreter, Object};
use crate::paths;
use crate::shell::powershell::ast::{Accessor, Expression};
use crate::shell::resolve::windows::equivalent::{command, removal};
use crate::shell::resolve::{Context, DOWNLOAD, Resolved, TEMPORARY_NAME};
use crate::shell::state::World;
use crate::shell::value::{MAYBE_EMPTY, Value, is_known};

impl Interpreter<'_, '_> {
    pub(super) fn access(
        &mut self,
        object: &Expression,
        steps: &[Accessor],
        world: &mut World,
        context: &Context,
    ) -> Resolved<Vec<Value>> {
        let mut values = self.expression(object, world, context)?;
        let mut class = if let Expression::Type(name) = object { Some(name) } else { None };
        for step in steps {
            self.resolver.spend_step()?;
            values = match step {
                Accessor::Index(index) => {
                    let index = Value::joined(&self.expression(index, world, context)?, " ");
                    self.item(&values, &index.text)
                }
                Accessor::Member { name, arguments } => {
                    let name = Value::joined(&self.expression(name, world, context)?, " ").text.to_lowercase();
                    let given = arguments.iter().flatten().map(|argument| self.expression(argument, world, context));
                    let given = given.collect::<Resolved<Vec<_>>>()?;
                    match class.take() {
                        Some(class) => self.static_member(class, &name, &given, world, context)?,
                        None if arguments.is_some() => self.method(values, &name, &given, world, context)?,
                        None => self.property(&values, &name, &world.shell.folder),
                    }
                }
            };
            values = self.paid(values)?;
        }
        Ok(values)
    }

    fn item(&self, values: &[Value], index: &str) -> Vec<Value> {
        match values {
            [only] => self.entry(only, index),
            _ if !is_known(index) => Some(values.to_vec()),
            _ => index.parse().ok().and_then(|index: usize| values.get(index)).map(|item| vec![item.clone()]),
        }
        .unwrap_or_else(|| vec![Value::unknown()])
    }

    fn entry(&self, table: &Value, key: &str) -> Option<Vec<Value>> {
        let Object::Table(entries) = self.object(table)? else { return None };
        entries.iter().find(|(known, _)| known.eq_ignore_ascii_case(key)).map(|(_, values)| values.clone())
    }

    /// `name` is in lower case. An array's property is that of each item.
    pub(super) fn property(&self, values: &[Value], name: &str, folder: &str) -> Vec<Value> {
        let of_text = |value: &Value| match name {
            _ if self.object(value).is_some() => Value::unknown(),
            "fullname" | "path" | "pspath" | "providerpath" | "source" => value.clone(),
            "content" if value.text.starts_with(DOWNLOAD) => value.clone(),
            "name" => value.with_text(paths::file_name(&self.path(value, folder).text)),
            "parent" | "directory" | "directoryname" if !value.is_search => self.parent(value, folder),
            _ => Value::unknown(),
        };
        values.iter().flat_map(|value| self.entry(value, name).unwrap_or_else(|| vec![of_text(value)])).collect()
    }

    pub(super) fn parent(&self, path: &Value, folder: &str) -> Value {
        let path = self.path(path, folder);
        if is_known(paths::file_name(&path.text)) { paths::parent(&path.text).into() } else { Value::unknown() }
    }

    pub(super) fn method(
        &mut self,
        values: Vec<Value>,
        name: &str,
        given: &[Vec<Value>],
        world: &mut World,
        context: &Context,
    ) -> Resolved<Vec<Value>> {
        let paths = |this: &Self, values: &[Value]| this.paths(values, &world.shell.folder);
        let first = given.first().map_or(&[][..], Vec::as_slice);
        let commands = match (name, first) {
            ("tostring" | "trim" | "tolower" | "toupper" | "getenumerator" | "getnewclosure", []) => return Ok(values),
            ("tostring", _) if values.iter().all(|value| value.text == TEMPORARY_NAME) => return Ok(values),
            ("trimend", _) => {
                let ends = Value::joined(&given.concat(), "").text;
                return Ok(values
                    .iter()
                    .map(|it| it.with_text(it.text.trim_end_matches(|last| ends.contains(last))))
                    .collect());
            }
            ("replace", [old])
                if matches!(&*old.text, "/" | "\\")
                    && given[1..].concat().iter().all(|new| matches!(&*new.text, "/" | "\\")) =>
            {
                return Ok(values);
            }
            ("downloadstring", _) => return Ok(vec![DOWNLOAD.into()]),
            ("invoke", _) if values.len() == 1 => {
                let arguments: Vec<_> = given.iter().cloned().map(Argument::Plain).collect();
                return self.value_of(world, |this, world| this.call(&values[0], &arguments, false, world, context));
            }
            ("foreach", [block]) => {
                let run = |this: &mut Self, world| this.call(block, &[], true, world, context);
                return self.value_of(world, |this, world| this.for_each("_", values, world, run));
            }
            ("where", [_]) => return Ok(self.filtered(values, &[Argument::Plain(first.to_vec())])),
            ("delete", _)
                if values.iter().all(|value| !value.text.starts_with(MAYBE_EMPTY) && is_known(&value.text)) =>
            {
                removal(paths(self, &values), first.iter().any(|recursive| recursive.text != FALSE))
            }
            // Of `Scripting.FileSystemObject`.
            ("deletefolder" | "deletefile", _) => removal(paths(self, first), name == "deletefolder"),
            ("moveto", [_]) => vec![command("mv --", paths(self, &[&values, first].concat()))],
            _ => Vec::new(),
        };
        commands.into_iter().try_for_each(|words| self.resolver.launch_program(words, &world.shell, context))?;
        Ok(vec![Value::unknown()])
    }
}
