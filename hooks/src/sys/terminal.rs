//! Showing an agent's text to a person, and asking the person.

use std::io::{self, BufRead, Write};

/// Whether `character` could move the cursor, recolour or reorder the screen.
fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn spelled_out(text: &str, spell: impl Fn(char) -> String) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unsafe(character) { shown.push_str(&spell(character)) } else { shown.push(character) }
    }
    shown
}

/// `text` with anything that could act on a terminal spelled out.
pub fn escape_controls(text: &str) -> String {
    spelled_out(text, |character| character.escape_default().to_string())
}

/// Like [`escape_controls`], but each line stays a line, indented by `indent`.
pub fn escape_block(text: &str, indent: &str) -> String {
    text.split('\n')
        .map(|line| format!("{indent}{}", escape_controls(&line.replace('\t', "    "))))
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
    _ = writeln!(io::stderr(), "checkrein: {}", escape_block(&message.to_string(), ""));
}

/// Writes a line to standard output, with all but its layout spelled out in a way that keeps JSON's value. JSON itself
/// lets through the 8-bit controls, which terminals obey too.
pub fn write_line(line: std::fmt::Arguments<'_>) -> io::Result<()> {
    let spell = |character| match character {
        '\n' | '\t' => String::from(character),
        _ => format!("\\u{:04x}", u32::from(character)),
    };
    writeln!(io::stdout(), "{}", spelled_out(&line.to_string(), spell))
}

/// Calls [`write_line`], and returns the error from the enclosing function if that fails.
macro_rules! say {
    () => {
        $crate::sys::terminal::say!("")
    };
    ($($argument:tt)*) => {
        $crate::sys::terminal::write_line(format_args!($($argument)*))?
    };
}
pub(crate) use say;

/// "1 rule", "2 rules".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
