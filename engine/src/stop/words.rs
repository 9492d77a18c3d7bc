//! Text as the plain words that signals are written in.

/// Stands where a clause starts or ends.
pub const BREAK: &str = "|";
/// Stands for code, a quotation, a path or a file name, whose words say nothing about the speaker.
pub const THING: &str = "§";
const NUMBER: &str = "#";
/// In the compiled phrases. No word starts with it.
pub const END_OF_PHRASE: u8 = 0;

/// Lower-case words, with a break at each mark of punctuation and before the first, and two after the last.
pub fn normalised(text: &str) -> Vec<String> {
    let mut words = vec![BREAK.to_owned()];
    let add_break = |words: &mut Vec<String>| {
        if words.last().is_some_and(|last| last != BREAK) {
            words.push(BREAK.to_owned());
        }
    };
    let text = text
        .to_lowercase()
        .replace(['’', '‘'], "'")
        .replace(['—', '–', '→', '…', '·', '✅', '✔', '✓', '❌'], " ; ")
        .replace('=', " = ");
    for chunk in text.split_whitespace() {
        let is_word_part = |character: char| character.is_alphanumeric() || character == '§';
        let core = chunk.trim_matches(|character| !is_word_part(character));
        let (before, after) = chunk.split_once(core).filter(|_| !core.is_empty()).unwrap_or((chunk, ""));
        let parts_clauses = |marks: &str| marks.contains([',', ';', ':', '.', '!', '?', '(', ')', '=']);
        if parts_clauses(before) || matches!(chunk, "-" | "--" | "->") {
            add_break(&mut words);
        }
        if !core.is_empty() {
            words.push(word(core));
        }
        if parts_clauses(after) {
            add_break(&mut words);
        }
    }
    add_break(&mut words);
    words.push(BREAK.to_owned());
    words
}

fn word(core: &str) -> String {
    if core != "0" && core.chars().all(|character| character.is_ascii_digit() || matches!(character, ',' | '/' | '.')) {
        NUMBER.to_owned()
    } else if core.chars().all(|character| character.is_alphanumeric() || matches!(character, '\'' | '-')) {
        core.replace('-', "")
    } else if let Some((first, second)) = core.split_once('/')
        && [first, second].iter().all(|part| part.len() > 3 && part.chars().all(char::is_alphabetic))
    {
        // "read/query" is a choice of words. Were it a folder, it would seldom stand where a verb does.
        first.to_owned()
    } else {
        THING.to_owned()
    }
}

/// `line` with each code span and quotation blanked out by a [`THING`] of the same length in bytes.
pub fn masked(line: &str) -> String {
    let (mut masked, mut rest) = (String::with_capacity(line.len()), line);
    while let Some(start) = rest.find(['`', '"', '“']) {
        let from = &rest[start..];
        let (opening, closing) = match from.bytes().take_while(|byte| *byte == b'`').count() {
            0 if from.starts_with('"') => ("\"", "\""),
            0 => ("“", "”"),
            ticks => (&from[..ticks], &from[..ticks]),
        };
        let inside = &from[opening.len()..];
        masked.push_str(&rest[..start]);
        // A mark that is never closed quotes the rest of the line.
        let length = inside.find(closing).map_or(from.len(), |end| opening.len() + end + closing.len());
        let stand_in = if length >= THING.len() { THING } else { "" };
        masked.push_str(stand_in);
        masked.extend(std::iter::repeat_n('*', length - stand_in.len()));
        rest = &from[length..];
    }
    masked + rest
}
