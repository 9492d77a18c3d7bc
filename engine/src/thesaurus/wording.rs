//! Fits a replacement to its place in a sentence: its capitals, its article and its line break.

use std::ops::Range;

use bstr::ByteSlice;

/// Which capitals of the term the replacement takes over.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Capitals {
    None = b'n',
    All = b'a',
    /// The term has capitals of its own, so only a sentence's first letter says anything.
    OfSentence = b's',
}

/// Whether `words` start with the sound of a vowel, as far as English spelling shows it.
pub fn takes_an(words: &str) -> bool {
    const SILENT_H: [&str; 5] = ["heir", "honest", "honor", "honour", "hour"];
    const AS_IN_YOU: [&str; 11] = ["eu", "ewe", "ubi", "unan", "uni", "ura", "uri", "usa", "use", "usu", "uti"];
    const AS_IN_UNDER: [&str; 4] = ["unid", "unim", "unin", "uniss"];
    let words = words.trim_start_matches(|character: char| !character.is_alphanumeric());
    let word = words.split(|character: char| !character.is_alphanumeric()).next().unwrap_or_default();
    let lower = word.to_lowercase();
    let starts_with = |starts: &[&str]| starts.iter().any(|start| lower.starts_with(start));
    match word.bytes().take_while(u8::is_ascii_digit).count() {
        0 if is_spelled_out(word) => lower.starts_with(['a', 'e', 'f', 'h', 'i', 'l', 'm', 'n', 'o', 'r', 's', 'x']),
        0 if lower == "one" || lower == "once" => false,
        0 if starts_with(&SILENT_H) || starts_with(&AS_IN_UNDER) => true,
        0 => !starts_with(&AS_IN_YOU) && lower.starts_with(|first| "aeiouàáâäèéêëíîïóôöúü".contains(first)),
        digits => word.starts_with('8') || (digits % 3 == 2 && starts_with(&["11", "18"])),
    }
}

/// Whether a word is said letter by letter: `npm`, `SQLite` and `URLs` are, `README` is not.
fn is_spelled_out(word: &str) -> bool {
    let is_vowel = |letter: char| "aeiouyAEIOUY".contains(letter) || !letter.is_ascii();
    let capitals = &word[..word.bytes().take_while(u8::is_ascii_uppercase).count()];
    let letters = word.split(|character: char| character.is_ascii_digit()).next().unwrap_or_default();
    let is_short = letters.len() == 1 || matches!(letters, "ui" | "url" | "uuid" | "uv" | "ux");
    let reads_as_word = capitals.len() >= 4 && capitals[1..3].contains(is_vowel) && !capitals.starts_with('U');
    is_short || !letters.contains(is_vowel) || (capitals.len() >= 2 && !reads_as_word)
}

fn is_opening_mark(character: char) -> bool {
    "*_\"'([“‘«".contains(character)
}

/// The "a" or "an" that the folded text `before` a term ends with.
pub fn article_at_end(before: &[u8]) -> Option<Range<usize>> {
    // Most terms follow a space, and trimming would decode a character to see it.
    let spaced = if before.ends_with(b" ") { before } else { before.trim_end_with(is_opening_mark) };
    let rest = spaced.strip_suffix(b"a ").or_else(|| spaced.strip_suffix(b"an "))?;
    let is_word = rest.trim_end_with(is_opening_mark).last().is_none_or(u8::is_ascii_whitespace);
    is_word.then(|| rest.len()..spaced.len() - 1)
}

/// What `article` must become before the words `new`, if anything. `before` is the text before it.
pub fn changed_article(article: &[u8], takes_an: bool, before: &[u8], new: &[u8]) -> Option<&'static str> {
    const LONGEST_ACRONYM: usize = 5;
    let is_shouted = new.len() > LONGEST_ACRONYM && !new.iter().any(u8::is_ascii_lowercase);
    match (article, takes_an) {
        (b"a", true) => Some("an"),
        (b"an", false) => Some("a"),
        // Elsewhere it is a label, as in "plan A".
        (b"A", true) if starts_sentence(before) && is_shouted => Some("AN"),
        (b"A", true) if starts_sentence(before) => Some("An"),
        (b"An" | b"AN", false) => Some("A"),
        _ => None,
    }
}

fn starts_sentence(before: &[u8]) -> bool {
    const NEAR: usize = 256;
    let near = &before[before.len().saturating_sub(NEAR)..];
    let is_filler =
        |character: char| character.is_whitespace() || is_opening_mark(character) || character == '\u{feff}';
    let words = near.trim_end_with(is_filler);
    let line = words.rsplit_str("\n").next().unwrap_or_default();
    let is_marker = line.iter().all(|byte| b"#>-+) \t".contains(byte) || byte.is_ascii_digit());
    let follows_heading = line.starts_with(b"#") && near[words.len()..].contains(&b'\n');
    is_marker
        || follows_heading
        || matches!(words.last(), Some(b'.' | b'!' | b'?' | b':' | b'|'))
        || near[words.len()..].find_iter("\n").count() > 1
}

/// `replacement` with the capitals of `term`. `before` is the text before the term.
pub fn in_case_of(term: &str, replacement: &str, capitals: Capitals, before: &[u8]) -> String {
    let has_capital = |word: &str| word.starts_with(char::is_uppercase);
    let capitalised = |word: &str| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        // A name such as iPhone keeps its own spelling.
        let is_name = rest.split(' ').next().is_some_and(|rest| rest.contains(char::is_uppercase));
        if is_name { word.to_owned() } else { first.to_uppercase() + rest }
    };
    let words: Vec<&str> = term.split_whitespace().collect();
    match capitals {
        _ if !has_capital(term) => replacement.to_owned(),
        Capitals::All if term.chars().count() > 1 && !term.contains(char::is_lowercase) => replacement.to_uppercase(),
        Capitals::All if words.len() > 1 && words.iter().all(|word| has_capital(word)) => {
            replacement.split(' ').map(capitalised).collect::<Vec<_>>().join(" ")
        }
        Capitals::All => capitalised(replacement),
        Capitals::OfSentence if starts_sentence(before) => capitalised(replacement),
        Capitals::OfSentence | Capitals::None => replacement.to_owned(),
    }
}

/// `replacement` with `gap` in place of the space after as many words as `head` has, or else of its last space.
pub fn wrapped(replacement: &[u8], head: &[u8], gap: &[u8]) -> Vec<u8> {
    match replacement.find_iter(" ").take(head.find_iter(" ").count() + 1).last() {
        Some(space) => [&replacement[..space], gap, &replacement[space + 1..]].concat(),
        None => replacement.to_vec(),
    }
}
