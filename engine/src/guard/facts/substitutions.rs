//! What a script for `sed -i` or Perl takes out of a file and puts in, as far as it spells that out.

/// The old texts and the new ones, a line each.
pub fn of(script: &str) -> (String, String) {
    let (mut old, mut new, mut rest) = (String::new(), String::new(), script);
    while !rest.is_empty() {
        let mut address = String::new();
        rest = rest.trim_start_matches([' ', ';', '\n', '{', '}']);
        // Line numbers and patterns come before the command's letter.
        loop {
            rest = rest.trim_start_matches(|it: char| it.is_ascii_digit() || "$,!~+ ".contains(it));
            let Some(pattern) = rest.strip_prefix('/') else { break };
            (address, rest) = field(pattern, '/');
        }
        let mut characters = rest.chars();
        match (characters.next(), characters.clone().next()) {
            (Some('s'), Some(delimiter)) if delimiter.is_ascii_punctuation() => {
                let (pattern, after) = field(&characters.as_str()[1..], delimiter);
                let (replacement, after) = field(after, delimiter);
                old.extend([&pattern, "\n"]);
                new.extend([&replacement.replace('&', &pattern), "\n"]);
                rest = after.trim_start_matches(char::is_alphanumeric);
            }
            (Some('a' | 'i' | 'c'), _) => {
                new.extend([field(characters.as_str().trim_start_matches(['\\', '\n']), '\0').0.trim_start(), "\n"]);
                break;
            }
            (Some('d'), _) => {
                old.extend([&address, "\n"]);
                rest = characters.as_str();
            }
            _ => rest = characters.as_str(),
        }
    }
    (old, new)
}

/// The text up to `delimiter` without its backslashes, and what follows that.
fn field(text: &str, delimiter: char) -> (String, &str) {
    let (mut plain, mut characters) = (String::new(), text.chars());
    while let Some(character) = characters.next().filter(|character| *character != delimiter) {
        match character {
            '\\' => plain.extend(characters.next().map(|escaped| if escaped == 'n' { '\n' } else { escaped })),
            _ => plain.push(character),
        }
    }
    (plain, characters.as_str())
}
