//! `test`, `[` and `[[`: decided when every operand is known, and otherwise either way.

use super::{Context, Resolved, Resolver};
use crate::shell::ast::{PartKind, Word};
use crate::shell::state::{Status, World};
use crate::shell::value::Value;
use crate::wildcard::has_wildcard;

pub(super) fn outcome(words: &[Value]) -> Status {
    let plain = |word| Value::known(word).filter(|text| !has_wildcard(text));
    match words.iter().take(4).map(plain).collect::<Option<Vec<_>>>().as_deref() {
        Some(["-n", text]) => Status::of(!text.is_empty()),
        Some(["-z", text]) => Status::of(text.is_empty()),
        Some([left, "=" | "==", right]) if !right.contains('(') => Status::of(left == right),
        Some([left, "!=", right]) if !right.contains('(') => Status::of(left != right),
        _ => Status::Either,
    }
}

impl Resolver<'_> {
    pub(super) fn double_bracket_test(
        &mut self,
        words: &[Word],
        mut world: World,
        context: &Context,
    ) -> Resolved<World> {
        let values = words.iter().map(|word| self.scalar(word, &mut world, context)).collect::<Resolved<Vec<_>>>()?;
        self.assume_vetted(words, &mut world, context);
        Ok(world.with_status(outcome(&values)))
    }

    /// A script that tests a variable has thought about it: from here on it is not taken to be
    /// empty, nor to stand for every file that its glob matched.
    pub(super) fn assume_vetted(&mut self, words: &[Word], world: &mut World, context: &Context) {
        for part in words.iter().flat_map(|word| &word.parts) {
            if let PartKind::Parameter(parameter) = &part.kind {
                self.assume_set(context.text(parameter.name), world, context);
            }
        }
    }

    pub(super) fn assume_set(&mut self, name: &str, world: &mut World, context: &Context) {
        let items = self.lookup(name, world, context);
        if items
            .is_none_or(|items| items.iter().any(|item| item.is_glob || item.text.contains(crate::shell::MAYBE_EMPTY)))
        {
            self.edit(world).set(name, vec![Value::unknown()]);
        }
    }
}
