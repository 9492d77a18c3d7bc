//! The words by which a person corrects an agent.
//!
//! Phrases and messages are brought to one form, words between single spaces, so that a plain search for
//! substrings matches whole words in any script.

use std::ops::Range;

use aho_corasick::AhoCorasick;
use serde::Deserialize;
use toml::Spanned;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::problem::{Problem, problem_at, toml_problem};

const BUILT_IN: [&str; 7] = [
    include_str!("../rules/lexicon/de.toml"),
    include_str!("../rules/lexicon/en.toml"),
    include_str!("../rules/lexicon/es.toml"),
    include_str!("../rules/lexicon/fr.toml"),
    include_str!("../rules/lexicon/ja.toml"),
    include_str!("../rules/lexicon/ru.toml"),
    include_str!("../rules/lexicon/zh.toml"),
];

/// A person's own words come before or after what they paste, so the middle of a long message is not read.
const OPENING: usize = 600;
const CLOSING: usize = 300;

/// What a message does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Signals([bool; NAMES.len()]);

const NAMES: [&str; 4] = ["correction", "friction", "directive", "praise"];

impl Signals {
    pub fn is_corrective(self) -> bool {
        matches!(self.0, [true, ..] | [_, true, ..])
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        NAMES.into_iter().zip(self.0).filter_map(|(name, is_present)| is_present.then_some(name))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    version: Option<Spanned<u32>>,
    correction: Vec<Spanned<String>>,
    friction: Vec<Spanned<String>>,
    directive: Vec<Spanned<String>>,
    praise: Vec<Spanned<String>>,
    except: Vec<Spanned<String>>,
}

pub struct Lexicon {
    phrases: AhoCorasick,
    /// For each phrase, its list's place in `NAMES`. The exceptions come after the last.
    lists: Vec<usize>,
}

impl Lexicon {
    /// The built-in lists and those in `files`. A faulty file is left out, and reported with its index.
    pub fn new(files: &[&str]) -> (Lexicon, Vec<(usize, Problem)>) {
        let mut phrases: Vec<_> = BUILT_IN.iter().flat_map(|text| read(text).expect("a test reads them")).collect();
        let mut problems = Vec::new();
        for (index, text) in files.iter().enumerate() {
            match read(text) {
                Ok(more) => phrases.extend(more),
                Err(problem) => problems.push((index, problem)),
            }
        }
        let (patterns, lists): (Vec<_>, _) = phrases.into_iter().unzip();
        (Lexicon { phrases: AhoCorasick::new(patterns).expect("the files are small"), lists }, problems)
    }

    pub fn signals(&self, message: &str) -> Signals {
        let text = normal_form(&own_words(message));
        let found = self.phrases.find_overlapping_iter(&text).map(|found| (self.lists[found.pattern()], found.range()));
        let (hits, exceptions): (Vec<_>, Vec<_>) = found.partition(|(list, _)| *list < NAMES.len());
        // Neighbours share a space, which is no overlap.
        let is_excepted = |hit: &Range<usize>| {
            exceptions.iter().any(|(_, exception)| exception.start + 1 < hit.end && hit.start + 1 < exception.end)
        };
        let mut signals = Signals::default();
        hits.iter().filter(|(_, hit)| !is_excepted(hit)).for_each(|(list, _)| signals.0[*list] = true);
        signals
    }
}

/// Each phrase of a file as it is searched for, with its list.
fn read(text: &str) -> Result<Vec<(String, usize)>, Problem> {
    let file: File = toml::from_str(text).map_err(|error| toml_problem(text, &error))?;
    if let Some(version) = file.version.filter(|version| *version.get_ref() != 1) {
        return Err(problem_at(text, version.span().start, "this checkrein reads only version 1"));
    }
    let lists = [file.correction, file.friction, file.directive, file.praise, file.except];
    let phrases = lists.iter().enumerate().flat_map(|(list, phrases)| phrases.iter().map(move |phrase| (phrase, list)));
    let compile = |(phrase, list): (&Spanned<String>, usize)| match pattern(phrase.get_ref()) {
        Ok(pattern) => Ok((pattern, list)),
        Err(message) => Err(problem_at(text, phrase.span().start, message)),
    };
    phrases.map(compile).collect()
}

fn pattern(phrase: &str) -> Result<String, &'static str> {
    let phrase = phrase.trim();
    let (stem, is_open) = phrase.strip_suffix('*').map_or((phrase, false), |stem| (stem, true));
    if stem.contains('*') {
        return Err("`*` can stand only at the end of a phrase");
    }
    let form = normal_form(stem.strip_prefix('^').unwrap_or(stem).trim_end_matches('$'));
    let words = form.trim_matches([' ', '|']);
    if words.is_empty() {
        return Err("a phrase needs a word");
    }
    let start = if stem.starts_with('^') { " | " } else { " " };
    let end = if stem.ends_with('$') { " | " } else { " " };
    Ok([start, words, if is_open { "" } else { end }].concat())
}

/// The start and the end of a message, without fenced code.
fn own_words(message: &str) -> String {
    let prose = message.split("```").step_by(2).collect::<Vec<_>>().join("\n");
    if prose.len() <= OPENING + CLOSING {
        return prose;
    }
    let opening_end = prose.char_indices().nth(OPENING).map_or(prose.len(), |(at, _)| at);
    let closing_start = prose.char_indices().nth_back(CLOSING).map_or(0, |(at, _)| at);
    if closing_start <= opening_end {
        return prose;
    }
    // The filler keeps a cut word from passing for a whole one, or for the start of a clause.
    format!("{}0 0{}", &prose[..opening_end], &prose[closing_start..])
}

/// Lower-case words between single spaces, with `|` at both ends and wherever punctuation parts clauses.
fn normal_form(text: &str) -> String {
    // Unicode's tables would take most of the time, and ASCII needs none.
    if text.is_ascii() {
        spaced(text.bytes().map(|byte| byte.to_ascii_lowercase().into()))
    } else {
        spaced(text.nfkc().flat_map(char::to_lowercase))
    }
}

fn spaced(characters: impl Iterator<Item = char>) -> String {
    let mut form = String::with_capacity(2 * characters.size_hint().0);
    form.push_str(" | ");
    let end_word = |form: &mut String| form.extend((!form.ends_with(' ')).then_some(' '));
    for character in characters.chain(['.']) {
        match character {
            'a'..='z' => form.push(character),
            ' ' => end_word(&mut form),
            '\'' | '’' => {}
            'ς' => form.push('σ'),
            _ if is_unspaced(character) => {
                end_word(&mut form);
                form.extend([character, ' ']);
            }
            _ if character.is_alphanumeric() || character == '_' || is_combining_mark(character) => {
                form.push(character)
            }
            _ => {
                end_word(&mut form);
                if ".,;:!?()\n—。、¿¡،؟।".contains(character) && !form.ends_with("| ") {
                    form.push_str("| ");
                }
            }
        }
    }
    form
}

/// In scripts that put no space between words, or join endings to them, each character counts as a word.
fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{3ffff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corrections_are_whole_words_in_any_script() {
        let (lexicon, problems) = Lexicon::new(&["correction = ['λάθος', 'ผิด', '틀렸', 'błęd*', '^nie $']"]);
        assert!(problems.is_empty());
        let pasted = format!("{} that is WRONG", "log line ".repeat(200));
        for text in [
            "No, use bun",
            "ok. don’t push",
            "ＳＴＯＰ",
            "这个不对啊",
            "Опять!",
            "ΛΆΘΟΣ",
            "มันผิดนะ",
            "틀렸어요",
            "błędnie",
            "Nie.",
            &pasted,
        ] {
            assert!(lexicon.signals(text).is_corrective(), "{text}");
        }
        let buried = format!("{0} wrong {0}", "log line ".repeat(200));
        for text in [
            "there is no test yet",
            "add a stopwatch",
            "no problem",
            "see\n```\nwrong\n```",
            "要不要加测试",
            "nie wiem",
            "always test",
            &buried,
        ] {
            assert!(!lexicon.signals(text).is_corrective(), "{text}");
        }
        assert_eq!(lexicon.signals("Thanks again, never mind").names().collect::<Vec<_>>(), [""; 0]);
        assert_eq!(
            lexicon.signals("perfect, but never push").names().collect::<Vec<_>>(),
            ["correction", "directive", "praise"]
        );
    }

    #[test]
    fn a_faulty_file_is_named_with_its_line() {
        let (_, problems) =
            Lexicon::new(&["\ncorection = []", "praise = ['ok']", "friction = [\n'!',\n]", "version = 2"]);
        let lines: Vec<_> = problems.iter().map(|(index, problem)| (*index, problem.line)).collect();
        assert_eq!(lines, [(0, 2), (2, 2), (3, 1)]);
        assert!(problems[0].1.message.contains("did you mean `correction`"));
    }
}
