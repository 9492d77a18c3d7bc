//! Word expansion: braces, tilde, parameters, substitutions, splitting and quote removal.

mod braces;
mod fields;
mod parameter;
mod zsh_parameter;
mod zsh_pattern;

use std::rc::Rc;

use super::{Context, Resolved, Resolver};
use crate::shell::ast::{List, Part, PartKind, Quoting, Span, Word};
use crate::shell::state::World;
use crate::shell::value::{UNKNOWN, Value};
use braces::Atom;
use fields::Fields;

impl Resolver<'_> {
    /// The arguments that `words` become.
    pub(super) fn fields(&mut self, words: &[Word], world: &mut World, context: &Context) -> Resolved<Vec<Value>> {
        let separators = world.shell.variables.get("IFS").and_then(|ifs| ifs.items.first()).and_then(Value::known);
        let mut fields = Fields::split_on(separators.unwrap_or(" \t\n"));
        let is_zsh = self.is_zsh(context);
        for word in words {
            let first = fields.done.len();
            if let Some(alternatives) = braces::expand(word, &context.script.text, is_zsh)? {
                for atoms in alternatives {
                    self.brace_alternative(&atoms, &mut fields, world, context)?;
                    fields.end_word(None);
                }
            } else {
                self.word(word, &mut fields, world, context)?;
                let is_literal =
                    word.parts.iter().all(|part| matches!(part.kind, PartKind::Text | PartKind::Escape(_)));
                fields.end_word(is_literal.then_some((context.source, word.span)));
            }
            if is_zsh {
                let values = fields.done.split_off(first);
                let host = (!context.remote && self.can_unroll()).then_some(self.host);
                fields.done.extend(zsh_pattern::as_plain_patterns(
                    values,
                    word,
                    &context.script.text,
                    &world.shell,
                    host,
                ));
            }
        }
        Ok(fields.finish())
    }

    /// The value of `word` where nothing is split: an assignment, a redirection, a heredoc.
    pub(super) fn scalar(&mut self, word: &Word, world: &mut World, context: &Context) -> Resolved<Value> {
        let mut fields = Fields::unsplit();
        self.word(word, &mut fields, world, context)?;
        Ok(fields.finish().pop().unwrap_or_default())
    }

    /// Runs the substitutions in an arithmetic expression, and forgets the variables it may set.
    pub(super) fn arithmetic(&mut self, expression: &Word, world: &mut World, context: &Context) -> Resolved<()> {
        let text = self.nested(|resolver| resolver.scalar(expression, world, context))?.text;
        self.forget_assigned(&text, world);
        Ok(())
    }

    /// Makes unknown each variable that the arithmetic in `text` may set.
    pub(super) fn forget_assigned(&mut self, text: &str, world: &mut World) {
        if text.contains('=') || text.contains("++") || text.contains("--") {
            let names = text.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
            for name in names.filter(|name| name.starts_with(|first: char| !first.is_ascii_digit())) {
                self.edit(world).set(name, vec![Value::unknown()]);
            }
        }
    }

    fn word(&mut self, word: &Word, fields: &mut Fields, world: &mut World, context: &Context) -> Resolved<()> {
        let mut parts = &word.parts[..];
        if let [first @ Part { quoting: Quoting::Bare, kind: PartKind::Text, span }, rest @ ..] = parts {
            let used = self.tilde(context.text(first.span), rest.is_empty(), fields, world, context);
            let after =
                Part { span: Span::new(span.start + used, span.end), quoting: Quoting::Bare, kind: PartKind::Text };
            self.part(&after, fields, world, context)?;
            parts = rest;
        }
        parts.iter().try_for_each(|part| self.part(part, fields, world, context))
    }

    fn brace_alternative(
        &mut self,
        atoms: &[Atom<'_>],
        fields: &mut Fields,
        world: &mut World,
        context: &Context,
    ) -> Resolved<()> {
        for (index, atom) in atoms.iter().enumerate() {
            match atom {
                Atom::Part(part) => self.part(part, fields, world, context)?,
                Atom::Text(text) => {
                    self.spend_bytes(text.len() + 8)?;
                    let used = if index == 0 { self.tilde(text, atoms.len() == 1, fields, world, context) } else { 0 };
                    fields.push_pattern(&text[used..]);
                }
            }
        }
        Ok(())
    }

    /// Expands a `~` that starts `text` or follows its `name=`, and returns the bytes used.
    fn tilde(&self, text: &str, is_whole_word: bool, fields: &mut Fields, world: &World, context: &Context) -> usize {
        let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let Some((before, after)) = text.split_once('~') else { return 0 };
        let user = after.split('/').next().unwrap_or(after);
        if !(before.is_empty() || before.strip_suffix('=').is_some_and(is_name))
            || !(is_whole_word || after.contains('/'))
        {
            return 0;
        }
        let variable = |name| self.lookup(name, world, context).and_then(|items| items.into_iter().next());
        let folder = match user {
            "" => variable("HOME")
                .filter(|home| !home.text.is_empty())
                .or_else(|| Some(crate::host::home(self.host).into())),
            "+" => variable("PWD"),
            "-" => variable("OLDPWD"),
            "root" => Some("/root".into()),
            _ if user.starts_with(char::is_alphabetic) && is_name(user) => Some(format!("/home/{user}").into()),
            _ => return 0,
        };
        fields.push(&before.into());
        fields.push(&folder.unwrap_or_else(Value::unknown));
        before.len() + 1 + user.len()
    }

    fn part(&mut self, part: &Part, fields: &mut Fields, world: &mut World, context: &Context) -> Resolved<()> {
        let quoted = part.quoting != Quoting::Bare;
        let value = match &part.kind {
            PartKind::Text => {
                fields.push_typed(context.text(part.span), part, context.source);
                return self.spend_bytes(part.span.len());
            }
            PartKind::Escape(character) => {
                fields.push_typed(character.encode_utf8(&mut [0; 4]), part, context.source);
                return self.spend_bytes(1);
            }
            PartKind::Parameter(parameter) => {
                return self.nested(|resolver| resolver.parameter(parameter, quoted, fields, world, context));
            }
            PartKind::Substitution(body) => without_final_newlines(self.substitution(body, world, context)?),
            PartKind::Backquoted(script) => {
                let (script, context) = (self.scalar(script, world, context)?, &context.captured());
                let body = |resolver: &mut Self, inner| resolver.run_script(script, inner, context);
                without_final_newlines(self.capture(|resolver| resolver.subshell(world, context, body))?.1)
            }
            PartKind::ProcessSubstitution(body) => {
                let output = self.substitution(body, world, context)?;
                let path = format!("/dev/fd/{}", 63 + self.files.len());
                self.files.insert(path.clone(), Rc::new(output));
                path.into()
            }
            PartKind::ProgramFolder => format!("/{UNKNOWN}/bin/").into(),
            PartKind::NumberRange => "[0-9]*".into(),
            // They apply to the finished word, and are only text where there are no patterns.
            PartKind::Qualifiers if fields.splits() => return Ok(()),
            PartKind::Qualifiers => context.text(part.span).into(),
            PartKind::Opaque(inside) => self.arithmetic(inside, world, context).map(|()| Value::unknown())?,
        };
        fields.push_expansion(&value, quoted);
        self.spend_bytes(value.text.len())
    }

    fn substitution(&mut self, body: &List, world: &World, context: &Context) -> Resolved<Value> {
        let context = &context.captured();
        let run = |resolver: &mut Self, inner| resolver.nested(|resolver| resolver.list(body, vec![inner], context));
        let ((), output) = self.capture(|resolver| resolver.subshell(world, context, run))?;
        // `$(< file)` runs no program, and yields the file.
        let reads_file = output.text.is_empty()
            && matches!(&body[..], [only] if only.first.commands.iter().any(|command| !command.redirects.is_empty()));
        Ok(if reads_file { Value::unknown() } else { output })
    }
}

fn without_final_newlines(output: Value) -> Value {
    output.slice(0..output.text.trim_end_matches('\n').len())
}
