//! A cheap first test for each stored condition, so that hundreds of rules cost next to nothing.
//!
//! A prefilter is a list of needles, of which a call must have one for the condition to hold. Most
//! conditions fail here, and are then neither decoded nor have their regular expressions compiled.

use regex_syntax::hir::literal::{ExtractKind, Extractor};

use super::format::{Condition, REGEX_PREFIX};

/// Each needle starts with one of these, or with the dash of a flag.
pub const VARIABLE: char = '$';
pub const IN_OPERAND: char = '=';
pub const IN_PROGRAM: char = '^';
pub const IN_TEXT: char = '~';
pub const IN_LINE: char = '|';
pub const IN_MESSAGE: char = '"';
pub const IN_TOOL: char = '%';
/// In lower case.
pub const IN_PATH: char = '/';
/// In a file as the change would leave it.
pub const IN_RESULT: char = '+';

/// The needles of `condition`, separated by spaces. With none, it is always tried.
pub fn of(condition: &Condition) -> String {
    let flags = if condition.flags.is_empty() { &condition.all_flags } else { &condition.flags };
    let flags = flags.iter().filter_map(|flag| flag.split('=').next());
    let is_name = |name: &str| name.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it));
    // The index already selects by a literal program or subcommand.
    let first_words: Vec<_> = condition.subcommand.iter().filter_map(|it| it.split_whitespace().next()).collect();
    let has_patterns = first_words.iter().any(|word| !is_name(word));
    let candidates = [
        condition.env.keys().map(|name| is_name(name).then(|| format!("{VARIABLE}{name}"))).collect(),
        needles(IN_OPERAND, &condition.operand),
        flags.map(|flag| is_name(flag).then(|| flag.to_owned())).collect(),
        needles(IN_TEXT, &condition.text),
        needles(IN_LINE, &condition.line),
        needles(IN_MESSAGE, &condition.message),
        needles(IN_MESSAGE, &condition.subject),
        needles(IN_TOOL, &condition.tool).filter(|_| condition.tool.iter().all(|name| name.contains(':'))),
        needles(IN_RESULT, &condition.adds)
            .filter(|_| condition.staged.is_empty() && condition.operand_effect().is_none()),
        path_needles(condition),
        needles(IN_OPERAND, &first_words).filter(|_| has_patterns),
        needles(IN_PROGRAM, &condition.program).filter(|_| !condition.program.iter().all(|name| is_name(name))),
    ];
    candidates.into_iter().flatten().find(|needles| !needles.is_empty()).unwrap_or_default().join(" ")
}

fn path_needles(condition: &Condition) -> Option<Vec<String>> {
    let Condition { path, redirect, file, encloses, staged, .. } = condition;
    if !encloses.is_empty() || !staged.is_empty() || condition.operand_effect().is_some() {
        return None;
    }
    // What is in braces is a place or a choice, and a `.` or `~` stands for a folder.
    let plain = |pattern: &String| match pattern.rsplit_once('}') {
        _ if pattern.starts_with(REGEX_PREFIX) => pattern.clone(),
        braces => {
            let names = braces.map_or(&**pattern, |(_, rest)| rest).split('/');
            names.filter(|name| !matches!(*name, "." | "~")).collect::<Vec<_>>().join(" ")
        }
    };
    let patterns: Vec<_> = path.iter().chain(redirect.iter()).chain(file.iter()).map(plain).collect();
    Some(needles(IN_PATH, &patterns)?.iter().map(|needle| needle.to_lowercase()).collect())
}

fn needles(mark: char, patterns: &[impl AsRef<str>]) -> Option<Vec<String>> {
    let literals: Option<Vec<_>> = patterns.iter().map(|pattern| required_literals(pattern.as_ref())).collect();
    Some(literals?.concat().iter().map(|literal| format!("{mark}{literal}")).collect())
}

/// Texts of which everything that matches `pattern` contains one, if there are such.
pub fn required_literals(pattern: &str) -> Option<Vec<String>> {
    let Some(expression) = pattern.strip_prefix(REGEX_PREFIX) else {
        let before_class = pattern.split('[').next()?;
        return Some(vec![longest_word(&before_class.replace(['*', '?'], " "))?]);
    };
    let tree = regex_syntax::parse(expression).ok()?;
    let at_one_end = |kind| {
        let found = Extractor::new().kind(kind).limit_total(32).extract(&tree);
        let texts = found.literals()?.iter().map(|literal| String::from_utf8_lossy(literal.as_bytes()));
        texts.map(|text| longest_word(&text)).collect::<Option<Vec<_>>>()
    };
    let ends = [ExtractKind::Suffix, ExtractKind::Prefix].into_iter().filter_map(at_one_end);
    ends.max_by_key(|literals| literals.iter().map(String::len).min())
}

fn longest_word(text: &str) -> Option<String> {
    let words = text.split(|character: char| !character.is_ascii_graphic()).filter(|word| !word.is_empty());
    words.max_by_key(|word| word.len()).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::required_literals;

    #[test]
    fn literals_are_found_at_either_end() {
        let cases: [(_, &[_]); 5] = [
            ("*:release*", &[":release"]),
            ("re:^prod-(a|b)$", &["prod-a", "prod-b"]),
            ("re:main|master", &["main", "master"]),
            (r"re:\w+\.lock", &[".lock"]),
            ("re:a*", &[]),
        ];
        for (pattern, literals) in cases {
            assert_eq!(required_literals(pattern).unwrap_or_default(), literals, "{pattern}");
        }
    }

    #[test]
    fn no_match_of_a_random_expression_is_filtered_out() {
        let syntax = ["a", "b", "K", " ", "é", "|", "(", ")", "?", "*", "{0}", "[ab]", "^", "$", r"\b", "(?i)", "(?x)"];
        let letters = ["a", "b", "k", "K", "\u{212a}", " ", "é"];
        let (mut rng, mut matches) = (fastrand::Rng::with_seed(1), 0);
        let mut jumble = |pieces: &[&str]| (0..5).map(|_| pieces[rng.usize(..pieces.len())]).collect::<String>();
        for _ in 0..3000 {
            let expression = jumble(&syntax);
            let literals = required_literals(&format!("re:{expression}"));
            let (Ok(regex), Some(literals)) = (regex::Regex::new(&expression), literals) else { continue };
            for text in (0..30).map(|_| jumble(&letters)).filter(|text| regex.is_match(text)) {
                assert!(literals.iter().any(|literal| text.contains(literal)), "{expression} on {text}");
                matches += 1;
            }
        }
        assert!(matches > 500, "{matches}");
    }
}
