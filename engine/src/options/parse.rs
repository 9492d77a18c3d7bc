//! The one option parser: clusters, attached values, unique prefixes, negation and `--`.

use std::rc::Rc;
use std::slice::Iter;

use super::grammar::{Declared, Takes, items};
use super::{Arguments, Given, Grammar, Runs, are_opposites};
use crate::shell::{MAYBE_EMPTY, Value};
use crate::wildcard;

/// No subcommand comes after more operands than this.
const MOST_DOUBTFUL: usize = 16;

/// For Windows' `/MIR` or `/R:3`, the name by which rules know it: `-mir`, `-r`. Git Bash needs the slash doubled.
fn slash_option(word: &str) -> Option<String> {
    let name = word.strip_prefix("//").or(word.strip_prefix('/'))?.split(':').next()?;
    let is_name = !name.is_empty() && !name.contains(['/', '\\']);
    is_name.then(|| format!("-{}", name.to_ascii_lowercase()))
}

impl Arguments {
    /// Reads `words`, which are what follows the name `program`.
    pub fn parse(program: &str, words: &[Value]) -> Arguments {
        Arguments::parse_by(Grammar::of_program(program).unwrap_or_default(), program, words)
    }

    /// The same by a grammar of the caller's.
    pub fn parse_by(grammar: Grammar, program: &str, words: &[Value]) -> Arguments {
        let mut parsed = Arguments { grammar: Rc::new(grammar), ..Arguments::default() };
        let mut name = program.to_owned();
        let mut rest = words.iter();
        while let Some(word) = rest.next() {
            let text = word.text.trim_end_matches(MAYBE_EMPTY);
            let is_shell = parsed.grammar.runs == Some(Runs::Shell);
            if text == "--" || text == "--end-of-options" {
                parsed.before_dashes = Some(parsed.operands.len());
                break;
            } else if parsed.grammar.slash_options
                && let Some(name) = slash_option(text)
            {
                let value = text.find(':').map(|colon| word.tail(colon + 1));
                parsed.options.push(Given {
                    spellings: name,
                    negated: false,
                    value,
                    next_operand: Some(parsed.operands.len()),
                });
            } else if text.len() > 1 && (text.starts_with('-') || (is_shell && text.starts_with('+'))) {
                parsed.read_option(word, text, &mut rest);
                let precedes_operand = rest.as_slice().first().is_some_and(|next| !next.text.starts_with('-'));
                let is_unknown = |given: &&mut Given| {
                    given.value.is_none()
                        && !parsed.grammar.negation
                        && parsed.grammar.declared().all(|declared| declared.spellings != given.spellings)
                };
                if precedes_operand && let Some(unknown) = parsed.options.last_mut().filter(is_unknown) {
                    unknown.next_operand = Some(parsed.operands.len());
                    parsed.doubtful_operands.extend(unknown.next_operand.filter(|index| *index < MOST_DOUBTFUL));
                }
            } else if text.is_empty() && !word.text.is_empty() && parsed.grammar.subcommands {
                // `git $OPTIONS reset`: an unset variable is no subcommand.
            } else if parsed.has_only_doubtful_operands() && parsed.descend(&mut name, text) {
                if parsed.subcommands.len() == 1 {
                    parsed.subcommand_at = words.len() - rest.len() - 1;
                }
            } else {
                parsed.operands.push(word.clone());
                if parsed
                    .grammar
                    .runs
                    .is_some_and(|runs| !matches!(runs, Runs::AfterDashes | Runs::Copier | Runs::Permissions))
                    && parsed.operands.len() > parsed.grammar.own_operands
                {
                    break;
                }
            }
        }
        parsed.operands.extend(rest.cloned());
        parsed
    }

    /// For an interpreter, the options that follow its script or its subcommand, as in `bun test -u`.
    pub fn passed_on(&self) -> Option<Arguments> {
        let has_options =
            self.grammar.runs == Some(Runs::Interpreter) && self.operands.iter().any(|it| it.text.starts_with('-'));
        has_options.then(|| Arguments::parse_by(Grammar::default(), "", &self.operands))
    }

    fn has_only_doubtful_operands(&self) -> bool {
        (0..self.operands.len()).all(|index| self.doubtful_operands.contains(&index))
    }

    /// Enters the subcommand `word`, if it is one.
    fn descend(&mut self, name: &mut String, word: &str) -> bool {
        let inner_name = format!("{name} {word}");
        let find = if self.grammar.subcommand_prefixes { Grammar::starting_with } else { Grammar::named };
        let Some(mut inner) = find(&inner_name).or_else(|| self.grammar.subcommands.then(Grammar::default)) else {
            return false;
        };
        inner.abbreviations |= self.grammar.abbreviations;
        inner.negation |= self.grammar.negation;
        self.grammar = Rc::new(inner);
        // What stood before a subcommand was an option's value after all.
        for option in &mut self.options {
            if let Some(value) = option.next_operand.take().and_then(|index| self.operands.get(index)) {
                option.value = Some(value.clone());
            }
        }
        self.operands.clear();
        self.doubtful_operands.clear();
        self.outer_options.append(&mut self.options);
        self.subcommands.push(word.to_owned());
        *name = inner_name;
        true
    }

    fn read_option(&mut self, word: &Value, text: &str, rest: &mut Iter<'_, Value>) {
        let name = text.split('=').next().unwrap_or(text);
        let is_long =
            text.starts_with("--") || self.grammar.whole_words || (name.len() > 2 && self.exactly(name).is_some());
        if !is_long {
            return self.read_cluster(word, text, rest);
        }
        let attached = (name.len() < text.len()).then(|| word.tail(name.len() + 1));
        self.options.push(match self.long_option(name) {
            Some((declared, negated)) => {
                let takes_next = declared.takes == Takes::Value && !negated;
                let value = attached.or_else(|| takes_next.then(|| rest.next().cloned()).flatten());
                Given { spellings: declared.spellings.to_owned(), negated, value, next_operand: None }
            }
            None => Given { spellings: name.to_owned(), negated: false, value: attached, next_operand: None },
        });
    }

    fn read_cluster(&mut self, word: &Value, text: &str, rest: &mut Iter<'_, Value>) {
        // No real cluster is this long; a word that is, is text.
        const LONGEST: usize = 64;
        let negated = text.starts_with('+');
        if self.grammar.options.is_empty() && text.len() > 2 {
            // With no grammar, `-rf` may be two flags and `-auto-approve` one.
            self.options.push(Given { spellings: text.to_owned(), negated, value: None, next_operand: None });
        }
        let letters = text.char_indices().skip(1).take_while(|(_, letter)| letter.is_ascii_alphanumeric());
        for (at, letter) in letters.take(LONGEST) {
            let spelling = format!("-{letter}");
            let Some(declared) = self.exactly(&spelling) else {
                self.options.push(Given { spellings: spelling, negated, value: None, next_operand: None });
                continue;
            };
            let attached = || (at + 1 < word.text.len()).then(|| word.tail(at + 1));
            let value = match declared.takes {
                Takes::Nothing => None,
                Takes::Value => attached().or_else(|| rest.next().cloned()),
                Takes::AttachedValue => attached().or_else(|| self.separate_value(rest)),
            };
            self.options.push(Given { spellings: declared.spellings.to_owned(), negated, value, next_operand: None });
            if declared.takes != Takes::Nothing {
                return;
            }
            self.expand_shortcut(&spelling);
        }
    }

    /// Adds the options that `spelling` stands for, as `git branch -D` does for `--delete --force`.
    fn expand_shortcut(&mut self, spelling: &str) {
        let meaning = |shortcut: &'static str| shortcut.strip_prefix(spelling)?.strip_prefix('|');
        for option in items(items(self.grammar.shortcuts, b' ').find_map(meaning).unwrap_or(""), b'|') {
            let spellings = self.exactly(option).map_or(option, |declared| declared.spellings).to_owned();
            self.options.push(Given { spellings, negated: false, value: None, next_operand: None });
        }
    }

    /// The next word, if it is a value that GNU's program takes attached and BSD's apart, as in `sed -i .bak`.
    fn separate_value(&self, rest: &mut Iter<'_, Value>) -> Option<Value> {
        let [next, _, ..] = rest.as_slice() else { return None };
        let is_first = self.operands.is_empty() && self.options.iter().all(|given| given.value.is_none());
        let fits = |pattern| next.text.is_empty() || (is_first && wildcard::matches(pattern, &next.text));
        let is_value = !next.text.contains('/') && items(self.grammar.separate_values, b' ').any(fits);
        is_value.then(|| rest.next().cloned())?
    }

    fn exactly(&self, name: &str) -> Option<Declared> {
        self.grammar.declared().find(|declared| items(declared.spellings, b'|').any(|spelling| spelling == name))
    }

    /// The option that `name` means, and whether it is negated. An ambiguous prefix means none.
    fn long_option(&self, name: &str) -> Option<(Declared, bool)> {
        if let Some(declared) = self.exactly(name) {
            return Some((declared, false));
        }
        let Grammar { abbreviations, negation, .. } = *self.grammar;
        let abbreviates = |prefix: Option<&str>, whole: Option<&str>| {
            abbreviations && prefix.zip(whole).is_some_and(|(prefix, whole)| whole.starts_with(prefix))
        };
        let mut candidates = Vec::new();
        for declared in self.grammar.declared() {
            for spelling in items(declared.spellings, b'|') {
                if negation && are_opposites(spelling, name) {
                    return Some((declared, true));
                }
                let negated = abbreviates(name.strip_prefix("--no-"), spelling.strip_prefix("--"))
                    || abbreviates(name.strip_prefix("--"), spelling.strip_prefix("--no-"));
                if abbreviates(Some(name), Some(spelling)) {
                    candidates.push((declared, false));
                } else if negation && negated {
                    candidates.push((declared, true));
                }
            }
        }
        candidates.dedup_by_key(|(declared, negated)| (declared.spellings, *negated));
        (candidates.len() == 1).then(|| candidates[0])
    }
}
