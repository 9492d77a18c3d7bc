//! `xargs`: a command completed from standard input.

use super::child::Child;
use super::{Context, Resolved, Resolver};
use crate::options::Arguments;
use crate::shell::invocation::Invocation;
use crate::shell::state::Shell;
use crate::shell::value::Value;

impl Resolver<'_> {
    pub(super) fn follow_xargs(&mut self, xargs: &Invocation, caller: &Shell, context: &Context) -> Resolved<()> {
        let arguments = &xargs.arguments;
        let placeholder =
            arguments.value("-I -J --replace").map(|value| &*value.text).or(arguments.has("--replace").then_some("{}"));
        let items = match context.input.as_deref().filter(|_| !arguments.has("--arg-file")) {
            Some(input) => items(input, arguments, placeholder.is_some()),
            None => vec![Value::unknown()],
        };
        let per_call = arguments.value("--max-args").and_then(|count| count.text.parse().ok());
        let per_call = if placeholder.is_some() { 1 } else { per_call.unwrap_or(usize::MAX).max(1) };
        let context = &context.without_input().unordered();
        if items.is_empty() && placeholder.is_none() && !arguments.has("--no-run-if-empty") {
            return self.launch(Child::by(xargs, arguments.operands.clone()), caller, context);
        }
        for batch in items.chunks(per_call).filter(|_| !arguments.operands.is_empty()) {
            let words = match placeholder {
                Some(placeholder) => self.substituted(&arguments.operands, placeholder, &batch[0])?,
                None => [&arguments.operands[..], batch].concat(),
            };
            self.launch(Child::by(xargs, words), caller, context)?;
            if !self.can_unroll() {
                break;
            }
        }
        Ok(())
    }

    /// `words` with `item` in place of each `placeholder`.
    pub(super) fn substituted(&mut self, words: &[Value], placeholder: &str, item: &Value) -> Resolved<Vec<Value>> {
        let substitute = |word: &Value| {
            let (mut filled, mut copied) = (Value::default(), 0);
            for (at, _) in word.text.match_indices(placeholder).filter(|_| !placeholder.is_empty()) {
                self.spend_bytes(item.text.len())?;
                filled.append(&word.slice(copied..at));
                filled.append(item);
                copied = at + placeholder.len();
            }
            filled.append(&word.tail(copied));
            Ok(if copied == 0 { word.clone() } else { filled })
        };
        words.iter().map(substitute).collect()
    }
}

fn items(input: &Value, arguments: &Arguments, by_line: bool) -> Vec<Value> {
    let delimiter = arguments.value("--delimiter").and_then(|delimiter| delimiter.text.parse::<char>().ok());
    let items: Vec<String> = if by_line || arguments.has("--null --delimiter") {
        input.text.split(['\0', '\n', delimiter.unwrap_or('\n')]).map(str::to_owned).collect()
    } else {
        shell_words::split(&input.text).unwrap_or_default()
    };
    items.into_iter().filter(|item| !item.is_empty()).map(|item| input.with_text(item)).collect()
}
