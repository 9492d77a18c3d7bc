//! The values of expressions, as far as the script itself decides them.

use std::rc::Rc;

use super::interpreter::{Interpreter, Object};
use crate::shell::powershell::ast::Expression;
use crate::shell::resolve::{Context, Resolved};
use crate::shell::state::World;
use crate::shell::value::{MAYBE_EMPTY, Value, is_known};

impl Interpreter<'_, '_> {
    pub(super) fn expression(
        &mut self,
        expression: &Expression,
        world: &mut World,
        context: &Context,
    ) -> Resolved<Vec<Value>> {
        let values = match expression {
            Expression::Text(text) => vec![text.as_str().into()],
            Expression::Word(parts) | Expression::Template(parts) => {
                let mut text = Value::default();
                for part in parts {
                    text.append(&Value::joined(&self.expression(part, world, context)?, " "));
                }
                vec![text]
            }
            Expression::Variable(name) => self.variable(name, world, context),
            Expression::Group(list) => self.list_value(list, world, context)?,
            Expression::Array(items) => {
                let items = items.iter().map(|item| self.expression(item, world, context));
                items.collect::<Resolved<Vec<_>>>()?.concat()
            }
            Expression::Block(block) => vec![self.stored(Object::Block(Rc::clone(block), context.source))],
            Expression::Table(entries) => {
                let mut table = Vec::new();
                for (key, value) in entries {
                    let key = Value::joined(&self.expression(key, world, context)?, " ").text;
                    table.push((key, self.list_value(value, world, context)?));
                }
                vec![self.stored(Object::Table(table.into()))]
            }
            Expression::Type(_) => vec![Value::unknown()],
            Expression::Unary { operator, operand } => {
                let values = self.nested(|this| this.expression(operand, world, context))?;
                if let ("++" | "--", Expression::Variable(name)) = (&**operator, &**operand) {
                    self.assign(name, vec![Value::unknown()], world);
                }
                match &**operator {
                    "" | "," => values,
                    "-join" => vec![Value::joined(&values, "")],
                    _ => vec![Value::unknown()],
                }
            }
            Expression::Operation { first, rest } => {
                let mut values = self.expression(first, world, context)?;
                for (operator, operand) in rest {
                    let operand = self.expression(operand, world, context)?;
                    values = self.operated(values, operator, operand)?;
                }
                values
            }
            Expression::Access { object, steps } => self.nested(|this| this.access(object, steps, world, context))?,
        };
        self.paid(values)
    }

    pub(super) fn operated(&mut self, left: Vec<Value>, operator: &str, right: Vec<Value>) -> Resolved<Vec<Value>> {
        let is_number = |value: &Value| value.text.parse::<f64>().is_ok();
        if matches!(operator, "-f" | "-join") {
            // One side is repeated as often as the other says.
            let size = |values: &[Value]| values.iter().map(|value| value.text.len() + 1).sum::<usize>();
            let repeats =
                if operator == "-f" { left.iter().map(|it| it.text.matches('{').count()).sum() } else { left.len() };
            self.resolver.spend_bytes(size(&right).saturating_mul(repeats))?;
        }
        let values = match (operator, &left[..], &right[..]) {
            // An array of one item cannot be told from that item, but two whole paths are not joined into one.
            ("+", [text], [more]) if !is_number(text) && !crate::windows_paths::is_absolute(&more.text) => {
                vec![Value::joined(&[text.clone(), more.clone()], "")]
            }
            ("+", [number], _) if is_number(number) => vec![Value::unknown()],
            ("+" | ":", ..) => [left, right].concat(),
            ("-join", _, [separator]) => vec![Value::joined(&left, &separator.text)],
            ("-f", [template], _) => vec![formatted(template, &right)],
            ("-split", [text], [separator])
                if is_known(&text.text) && matches!(&*separator.text, " " | "," | ";" | "\n") =>
            {
                text.text.split(&separator.text).map(Value::from).collect()
            }
            ("??", [first], _) if !first.text.starts_with(MAYBE_EMPTY) => left,
            // `test ? a : b` may be either.
            ("??" | "?", ..) => right,
            _ => vec![Value::unknown()],
        };
        self.paid(values)
    }
}

/// `'{0}\out' -f $root`
fn formatted(template: &Value, items: &[Value]) -> Value {
    let mut pieces = template.text.split('{');
    let mut text = Value::from(pieces.next().unwrap_or(""));
    for piece in pieces {
        let (index, after) = piece.split_once('}').unwrap_or(("", piece));
        text.append(index.parse().ok().and_then(|index: usize| items.get(index)).unwrap_or(&Value::unknown()));
        text.text.push_str(after);
    }
    text
}
