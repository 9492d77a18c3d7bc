//! Showing an agent's text to a person, and asking the person.

use std::io::{self, BufRead, Write};

/// `text` with anything that could move the cursor, recolour or reorder the screen spelled out.
pub fn harmless(text: &str) -> String {
    let is_unsafe = |character: char| {
        character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars()
        .map(
            |character| {
                if is_unsafe(character) { character.escape_default().to_string() } else { character.to_string() }
            },
        )
        .collect()
}

/// Like [`harmless`], but each line stays a line, indented by `indent`.
pub fn harmless_block(text: &str, indent: &str) -> String {
    text.split('\n')
        .map(|line| format!("{indent}{}", harmless(&line.replace('\t', "    "))))
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn confirm(question: &str) -> io::Result<bool> {
    write!(io::stdout(), "{question} [y/N] ")?;
    io::stdout().flush()?;
    let mut answer = String::new();
    io::stdin().lock().read_line(&mut answer)?;
    Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic when that is closed.
pub fn warn(message: impl std::fmt::Display) {
    _ = writeln!(io::stderr(), "checkrein: {}", harmless_block(&message.to_string(), ""));
}

/// Writes a line to standard output, and returns the error from the enclosing function if that fails.
macro_rules! say {
    ($($argument:tt)*) => {{
        use std::io::Write as _;
        writeln!(std::io::stdout(), $($argument)*)?
    }};
}
pub(crate) use say;

/// "1 rule", "2 rules".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
