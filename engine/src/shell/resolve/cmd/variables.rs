//! `%NAME%`, `!NAME!`, a loop's `%x`, and the caret.

use std::rc::Rc;

use crate::shell::ast::Span;
use crate::shell::resolve::{Context, Resolved, Resolver};
use crate::shell::state::World;
use crate::shell::value::UNKNOWN;

/// The name under which a loop's `%x` or `%%x` is kept.
pub(super) fn loop_variable(typed: &str) -> String {
    format!("%{}", typed.trim_start_matches('%'))
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "_()".contains(character)
}

impl Resolver<'_> {
    /// The text at `span` with its variables expanded and its carets gone. Quotes stay.
    pub(super) fn cmd_text(&mut self, span: Span, world: &World, context: &Context) -> Resolved<String> {
        let (mut rest, mut text, mut is_quoted) = (context.text(span), String::new(), false);
        while let Some(first) = rest.chars().next() {
            if let Some((value, after)) = self.cmd_variable(rest, world, context) {
                self.spend_bytes(value.len())?;
                text.push_str(&value);
                rest = after;
                continue;
            }
            let mut characters = rest[first.len_utf8()..].chars();
            is_quoted ^= first == '"';
            if first == '^' && !is_quoted {
                text.extend(characters.find(|next| *next != '\r').filter(|next| *next != '\n'));
            } else {
                text.push(first);
            }
            rest = characters.as_str();
        }
        self.spend_bytes(text.len())?;
        Ok(text)
    }

    /// The value of the variable that starts `text`, and what follows it.
    fn cmd_variable<'t>(&self, text: &'t str, world: &World, context: &Context) -> Option<(String, &'t str)> {
        let mark = text.chars().next().filter(|first| matches!(first, '%' | '!'))?;
        let inside = &text[1..];
        let (name, after) = inside.split_at(inside.find(|next| !is_in_name(next)).unwrap_or(inside.len()));
        if name.len() > 1 || !world.shell.variables.contains_key(&loop_variable(name)) {
            let earlier = context.line_start.as_ref().filter(|_| mark == '%');
            let world = earlier.map_or(world.clone(), |shell| World { shell: Rc::clone(shell), ..*world });
            match after.strip_prefix(mark) {
                _ if name.is_empty() => {}
                Some(after) if name.eq_ignore_ascii_case("cd") => return Some((world.shell.folder.clone(), after)),
                Some(after) => return Some((self.environment_variable(name, &world, context).text, after)),
                // `%NAME:old=new%` and `%NAME:~1,2%`
                None if after.starts_with(':') => return Some((UNKNOWN.into(), after.split_once(mark)?.1)),
                None => {}
            }
        }
        (mark == '%').then(|| loop_item(inside.strip_prefix('%').unwrap_or(inside), world))?
    }
}

/// For `x`, `~x` or `~nxx` at the start of `text`: the loop's item, and what follows. A batch file's `~dp0` is not known.
fn loop_item<'t>(text: &'t str, world: &World) -> Option<(String, &'t str)> {
    let (letters, most_modifiers) = text.strip_prefix('~').map_or((text, 0), |rest| (rest, 4));
    let modifiers = letters.bytes().take(most_modifiers).take_while(|byte| b"fdpnxs".contains(byte)).count();
    (0..=modifiers).rev().find_map(|at| {
        let (name, after) = letters[at..].split_at_checked(1)?;
        let item = world.shell.variables.get(&loop_variable(name)).and_then(|variable| variable.items.first());
        match (item, &letters[..at]) {
            (Some(item), "" | "f" | "nx") => Some((item.text.clone(), after)),
            (None, _) if most_modifiers == 0 || name.parse::<u8>().is_err() => None,
            _ => Some((UNKNOWN.into(), after)),
        }
    })
}
