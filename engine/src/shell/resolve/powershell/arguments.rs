//! A command's arguments, and the parameters that they are bound to: by name, by the start of a name, or by position.

use crate::shell::value::Value;

/// What every cmdlet takes, in the notation of `parameters`.
const COMMON: &str = "WhatIf|wi Confirm|cf Verbose|vb Debug|db ErrorAction|ea= ErrorVariable|ev= WarningAction|wa= \
    WarningVariable|wv= InformationAction|infa= InformationVariable|iv= ProgressAction|proga= OutVariable|ov= \
    OutBuffer|ob= PipelineVariable|pv=";

pub(super) const TRUE: &str = "True";
pub(super) const FALSE: &str = "False";

#[derive(Clone)]
pub(super) enum Argument {
    /// `-Name`, with the value that is attached to it.
    Named(String, Option<Vec<Value>>),
    Plain(Vec<Value>),
}

impl Argument {
    /// One that arrives as text, as a script's do.
    pub fn from_word(word: &Value) -> Argument {
        match word.text.strip_prefix('-').filter(|name| name.starts_with(char::is_alphabetic)) {
            Some(name) => Argument::Named(name.to_owned(), None),
            None => Argument::Plain(vec![word.clone()]),
        }
    }

    pub fn values(&self) -> &[Value] {
        match self {
            Argument::Named(_, values) => values.as_deref().unwrap_or_default(),
            Argument::Plain(values) => values,
        }
    }

    /// The words that a program gets for it.
    pub fn words(&self) -> Vec<Value> {
        match self {
            Argument::Named(name, None) => vec![format!("-{name}").into()],
            Argument::Named(name, Some(values)) => vec![format!("-{name}:{}", Value::joined(values, ",").text).into()],
            Argument::Plain(values) => values.clone(),
        }
    }
}

#[derive(Default)]
pub(super) struct Bound {
    /// By each parameter's first name. A switch has `True` or `False`.
    pub named: Vec<(String, Vec<Value>)>,
    /// What no parameter took.
    pub rest: Vec<Value>,
    /// It has an option that fits no parameter or several, as the `-rf` of a Unix program does.
    pub has_stray_option: bool,
}

impl Bound {
    /// `parameters` has each one's names joined by `|`, and then `=` if it takes a value.
    pub fn new(parameters: &str, positional: &str, arguments: &[Argument]) -> Bound {
        let (mut bound, mut plain, mut rest) = (Bound::default(), Vec::new(), arguments.iter());
        while let Some(argument) = rest.next() {
            let Argument::Named(given, attached) = argument else {
                let is_option = |value: &Value| value.text.len() > 1 && value.text.starts_with('-');
                bound.has_stray_option |= argument.values().iter().any(is_option);
                plain.push(argument.values());
                continue;
            };
            let declared = declared(parameters, given).or_else(|| declared(COMMON, given)).flatten();
            bound.has_stray_option |= declared.is_none();
            let Some(declared) = declared else { continue };
            let values = match attached {
                Some(values) => values.clone(),
                None if declared.ends_with('=') => rest.next().map(Argument::words).unwrap_or_default(),
                None => vec![TRUE.into()],
            };
            bound.named.push((declared.split(['|', '=']).next().unwrap_or(declared).to_owned(), values));
        }
        let mut plain = plain.into_iter();
        for name in positional.split_whitespace() {
            let is_given = bound.is_given(name) || (name == "Path" && bound.is_given("LiteralPath"));
            if !is_given && let Some(values) = plain.next() {
                bound.named.push((name.to_owned(), values.to_vec()));
            }
        }
        bound.rest = plain.flatten().cloned().collect();
        bound
    }

    pub fn is_given(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn get(&self, name: &str) -> Option<&[Value]> {
        self.named.iter().find(|(known, _)| known == name).map(|(_, values)| &values[..])
    }

    pub fn values(&self, name: &str) -> &[Value] {
        self.get(name).unwrap_or_default()
    }

    pub fn text(&self, name: &str) -> &str {
        self.values(name).first().map_or("", |value| &value.text)
    }

    /// Whether the switch may be on.
    pub fn has(&self, switch: &str) -> bool {
        !matches!(self.text(switch), "" | "0" | FALSE)
    }

    /// The arguments with each parameter's name in full.
    pub fn words(&self) -> impl Iterator<Item = Value> {
        let words = self.named.iter().flat_map(|(name, values)| {
            let values = values.iter().filter(|value| value.text != TRUE).cloned();
            [format!("-{name}").into()].into_iter().chain(values)
        });
        words.chain(self.rest.iter().cloned())
    }
}

/// The entry of `parameters` that `given` means. It is `Some(None)` if that could be several.
fn declared<'p>(parameters: &'p str, given: &str) -> Option<Option<&'p str>> {
    let having = |fits: &dyn Fn(&str) -> bool| -> Vec<&'p str> {
        parameters.split_whitespace().filter(|entry| entry.trim_end_matches('=').split('|').any(fits)).collect()
    };
    let exact = having(&|name| name.eq_ignore_ascii_case(given));
    let by_start = || having(&|name| name.get(..given.len()).is_some_and(|start| start.eq_ignore_ascii_case(given)));
    match (if exact.is_empty() { by_start() } else { exact })[..] {
        [] => None,
        [only] => Some(Some(only)),
        _ => Some(None),
    }
}
