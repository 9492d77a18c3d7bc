//! `$name` and `${name…}`.

use super::fields::Fields;
use super::zsh_parameter;
use crate::shell::ast::{Parameter, PartKind};
use crate::shell::resolve::{Context, Resolved, Resolver};
use crate::shell::state::World;
use crate::shell::value::{MAYBE_EMPTY, Value, is_known};
use crate::windows_paths;
use crate::{host, wildcard};

/// Variables that a shell always has, whatever the hook's own environment holds.
const ALWAYS_SET: [&str; 17] = [
    "?", "$", "!", "-", "#", "_", "USER", "LOGNAME", "UID", "EUID", "PPID", "RANDOM", "SECONDS", "BASHPID", "HOSTNAME",
    "PATH", "REPLY",
];

impl Resolver<'_> {
    /// The items of a variable, or `None` if nothing is known to have set it.
    pub(in crate::shell::resolve) fn lookup(&self, name: &str, world: &World, context: &Context) -> Option<Vec<Value>> {
        let shell = &world.shell;
        if let Some(variable) = shell.variables.get(name) {
            return Some(variable.items.clone());
        }
        let value = match name {
            "@" | "*" => return Some(shell.positional.clone()),
            "0" => shell.script_name.clone().unwrap_or_else(Value::unknown),
            "PWD" => shell.folder.as_str().into(),
            "SHELL" | "BASH" => "/bin/bash".into(),
            "HOME" => host::home(self.host).into(),
            _ if let Ok(number @ 1..) = name.parse::<usize>() => shell.positional.get(number - 1)?.clone(),
            _ if context.remote || ALWAYS_SET.contains(&name) => Value::unknown(),
            // Only paths are taken from the environment, so that no secret can reach a message or the log.
            _ => match self.host.variable(name).filter(|value| !value.is_empty())? {
                path if path.starts_with('/') => path.into(),
                path if self.host.is_windows() && windows_paths::is_whole_path(&path) => path.into(),
                _ => Value::unknown(),
            },
        };
        Some(vec![value])
    }

    pub(super) fn parameter(
        &mut self,
        parameter: &Parameter,
        quoted: bool,
        fields: &mut Fields,
        world: &mut World,
        context: &Context,
    ) -> Resolved<()> {
        let (name, operator) = (context.text(parameter.name), context.text(parameter.operator));
        let subscript =
            parameter.subscript.as_ref().map(|subscript| self.scalar(subscript, world, context)).transpose()?;
        let is_zsh = self.is_zsh(context);
        let selector = match &subscript {
            Some(subscript) => &subscript.text,
            None if matches!(name, "@" | "*") => name,
            None if is_zsh => "*",
            None => "0",
        };
        let items = match &parameter.nested {
            Some(nested) => Some(self.fields(std::slice::from_ref(nested), world, context)?),
            None => self.lookup(name, world, context),
        };
        let items = match items {
            Some(items) if is_zsh && parameter.prefix.is_none() => Some(zsh_parameter::selected(items, selector)),
            items => self.selected(items, parameter.prefix, selector, world, context),
        };

        let is_empty = |item: &Value| item.text.chars().all(|character| character == MAYBE_EMPTY);
        let is_absent = items
            .as_ref()
            .is_none_or(|items| items.is_empty() || (operator.starts_with(':') && items.iter().all(is_empty)));
        let items = match (operator.trim_start_matches(':'), is_absent) {
            ("-", true) | ("+", false) => return self.operand(parameter, quoted, fields, world, context),
            ("+", true) => vec![Value::default()],
            ("=", true) => {
                let value = self.scalar(&parameter.operand, world, context)?.detached();
                self.edit(world).set(name, vec![value.clone()]);
                vec![value]
            }
            ("?", true) => {
                self.scalar(&parameter.operand, world, context)?;
                self.edit(world).set(name, vec![Value::unknown()]);
                vec![Value::unknown()]
            }
            ("-" | "=" | "?", false) => items.unwrap_or_default(),
            _ => {
                let empty = if world.shell.rejects_unset { Value::unknown() } else { MAYBE_EMPTY.to_string().into() };
                let unset = self.profile_folder(name).unwrap_or(empty);
                let mut items = items.unwrap_or_else(|| vec![unset]);
                if !operator.is_empty() {
                    let operand = self.scalar(&parameter.operand, world, context)?;
                    let is_modifier = is_zsh && operator == ":" && operand.text.starts_with(char::is_alphabetic);
                    items = if is_modifier {
                        items
                            .iter()
                            .map(|item| zsh_parameter::modified(item, &operand.text, &world.shell.folder))
                            .collect()
                    } else {
                        transformed(items, selector, operator, &operand.text)
                    };
                }
                items
            }
        };
        self.spend_bytes(items.iter().map(|item| item.text.len() + 8).sum())?;
        if is_zsh {
            let (flags, splits) = (context.text(parameter.flags), world.shell.zsh_options.sh_word_split);
            zsh_parameter::push(items, flags, quoted, selector == "@", splits, fields);
        } else if selector == "@" {
            fields.push_items(&items, quoted);
        } else {
            fields.push_expansion(&Value::joined(&items, " "), quoted);
        }
        Ok(())
    }

    /// What a parameter's prefix and subscript pick out of its `items`.
    fn selected(
        &self,
        items: Option<Vec<Value>>,
        prefix: Option<u8>,
        selector: &str,
        world: &World,
        context: &Context,
    ) -> Option<Vec<Value>> {
        match (prefix, selector.parse::<usize>()) {
            (Some(b'!'), Ok(_))
                if let Some([target]) = items.as_deref()
                    && is_known(&target.text) =>
            {
                self.lookup(&target.text, world, context)
            }
            (Some(_), _) => Some(vec![Value::unknown()]),
            (None, _) if matches!(selector, "@" | "*") => items,
            (None, Ok(index)) => items.map(|items| match items.get(index) {
                // An array filled from unknown output has any number of items.
                None if items.iter().any(|item| item.known().is_none()) => vec![Value::unknown()],
                item => item.into_iter().cloned().collect(),
            }),
            (None, Err(_)) => Some(vec![Value::unknown()]),
        }
    }

    /// Expands the operand in place of the parameter. Its unquoted text is split like any expansion.
    fn operand(
        &mut self,
        parameter: &Parameter,
        quoted: bool,
        fields: &mut Fields,
        world: &mut World,
        context: &Context,
    ) -> Resolved<()> {
        if quoted
            || parameter
                .operand
                .parts
                .iter()
                .all(|part| matches!(part.kind, PartKind::Text) && part.span == parameter.operand.span)
        {
            let value = self.scalar(&parameter.operand, world, context)?;
            let stays_whole = self.is_zsh(context) && !value.text.is_empty() && !wildcard::has_wildcard(&value.text);
            fields.push_expansion(&value.detached(), quoted || stays_whole);
            return Ok(());
        }
        self.word(&parameter.operand, fields, world, context)
    }
}

fn transformed(items: Vec<Value>, selector: &str, operator: &str, operand: &str) -> Vec<Value> {
    if let (":", "@" | "*", Ok(1)) = (operator, selector, operand.parse::<usize>()) {
        return items;
    }
    let change = |item: &Value| match item.known() {
        Some(text) if is_known(operand) => {
            transform(text, operator, operand).map_or_else(Value::unknown, |text| item.with_text(text))
        }
        None if item.text.chars().all(|character| character == MAYBE_EMPTY) => item.clone(),
        _ => Value::unknown(),
    };
    items.iter().map(change).collect()
}

fn transform(text: &str, operator: &str, operand: &str) -> Option<String> {
    // Trimming tries every cut, so it is kept to text of the size of a path.
    const LONGEST: usize = 512;
    if text.len() > LONGEST || operand.len() > LONGEST {
        return None;
    }
    let mut cuts = (0..=text.len()).filter(|&cut| text.is_char_boundary(cut));
    let head_matches = |cut: &usize| wildcard::matches(operand, &text[..*cut]);
    let tail_matches = |cut: &usize| wildcard::matches(operand, &text[*cut..]);
    let (old, new) = operand.split_once('/').unwrap_or((operand, ""));
    let is_plain = !old.is_empty() && !wildcard::has_wildcard(old) && !old.starts_with(['#', '%']);
    Some(match operator {
        "#" => text[cuts.find(head_matches).unwrap_or(0)..].to_owned(),
        "##" => text[cuts.rfind(head_matches).unwrap_or(0)..].to_owned(),
        "%" => text[..cuts.rfind(tail_matches).unwrap_or(text.len())].to_owned(),
        "%%" => text[..cuts.find(tail_matches).unwrap_or(text.len())].to_owned(),
        "/" if is_plain => text.replacen(old, new, 1),
        "//" if is_plain => text.replace(old, new),
        "^^" if operand.is_empty() => text.to_uppercase(),
        ",," if operand.is_empty() => text.to_lowercase(),
        ":" => {
            let (offset, length) =
                operand.split_once(':').map_or((operand, None), |(offset, length)| (offset, Some(length)));
            let length = length.map_or(Some(usize::MAX), |length| length.parse().ok())?;
            text.chars().skip(offset.parse().ok()?).take(length).collect()
        }
        _ => return None,
    })
}
