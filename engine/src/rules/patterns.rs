//! The patterns in rules: shell wildcards, or a regular expression after `re:`.

use std::cell::RefCell;
use std::collections::BTreeMap;

use regex::Regex;

use super::format::REGEX_PREFIX;
use super::prefilter::required_literals;
use crate::accents::composed;
use crate::wildcard;

/// Compiling an expression costs as much as the rest of a call, so it waits until one is reached.
#[derive(Default)]
pub struct Patterns {
    compiled: RefCell<BTreeMap<String, Option<Regex>>>,
}

impl Patterns {
    pub fn matches(&self, pattern: &str, text: &str) -> bool {
        let Some(expression) = pattern.strip_prefix(REGEX_PREFIX) else { return wildcard::matches(pattern, text) };
        self.with_regex(expression, |regex| regex.is_match(&composed(text)))
    }

    /// For sentences, where plain words may stand anywhere.
    pub fn any_in_prose(&self, patterns: &[String], text: &str) -> bool {
        let text = composed(text);
        patterns.iter().any(|pattern| match pattern.strip_prefix(REGEX_PREFIX) {
            Some(_) => may_match(pattern, &text) && self.matches(pattern, &text),
            None => text.contains(&**pattern) || wildcard::matches(pattern, &text),
        })
    }

    /// Where each match starts in a file's text. `^` and `$` hold at each line, and `*` stays within one.
    pub fn find_in_file(&self, pattern: &str, text: &str) -> Vec<usize> {
        let text = composed(text.trim_start_matches('\u{feff}'));
        let pieces: Vec<_> = pattern.split('*').filter(|piece| !piece.is_empty()).collect();
        let expression = match (pattern.strip_prefix(REGEX_PREFIX), &pieces[..]) {
            (Some(_), _) if !may_match(pattern, &text) => return Vec::new(),
            (Some(expression), _) => expression.to_owned(),
            (None, []) => "^.+".to_owned(),
            (None, [literal]) => return text.match_indices(literal).map(|(at, _)| at).collect(),
            (None, _) if !pieces.iter().all(|piece| text.contains(piece)) => return Vec::new(),
            (None, _) => pieces.iter().map(|piece| regex::escape(piece)).collect::<Vec<_>>().join(".*?"),
        };
        self.with_regex(&format!("(?mR){expression}"), |regex| regex.find_iter(&text).map(|it| it.start()).collect())
    }

    fn with_regex<T: Default>(&self, expression: &str, apply: impl FnOnce(&Regex) -> T) -> T {
        let mut compiled = self.compiled.borrow_mut();
        let regex = compiled.entry(expression.to_owned()).or_insert_with(|| Regex::new(expression).ok());
        regex.as_ref().map(apply).unwrap_or_default()
    }

    pub fn any(&self, patterns: &[String], text: &str) -> bool {
        patterns.iter().any(|pattern| self.matches(pattern, text))
    }
}

/// Parsing an expression costs far less than compiling it.
fn may_match(pattern: &str, text: &str) -> bool {
    required_literals(pattern).is_none_or(|literals| literals.iter().any(|literal| text.contains(literal)))
}
