//! The patterns in rules: shell wildcards, or a regular expression after `re:`.

use std::cell::RefCell;
use std::collections::BTreeMap;

use regex::Regex;

use super::format::REGEX_PREFIX;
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
        let mut compiled = self.compiled.borrow_mut();
        let regex = compiled.entry(expression.to_owned()).or_insert_with(|| Regex::new(expression).ok());
        regex.as_ref().is_some_and(|regex| regex.is_match(&composed(text)))
    }

    pub fn any(&self, patterns: &[String], text: &str) -> bool {
        patterns.iter().any(|pattern| self.matches(pattern, text))
    }
}
