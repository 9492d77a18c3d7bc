//! The names of programs on Windows, which have an extension that may be left out, and any case.

use std::borrow::Cow;

use crate::names::{ACTING_VERBS, READING_VERBS, WINDOWS_EXTENSIONS, WINDOWS_PROGRAMS};
use crate::options::Dialect;
use crate::shell::invocation::Invocation;
use crate::shell::value::Value;

/// `name` without the extension that makes it a program, if it has one.
pub fn without_extension(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    let is_known = WINDOWS_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension));
    // Tomcat's `shutdown.bat` is not Windows' `shutdown`.
    let is_namesake =
        || dialect_of_script(name).is_some() && is_part_of_windows(stem.rsplit('\\').next().unwrap_or(stem));
    (is_known && !is_namesake()).then_some(stem)
}

fn is_part_of_windows(name: &str) -> bool {
    WINDOWS_PROGRAMS.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// The shell of Windows that runs the script at `path`, by its extension.
pub fn dialect_of_script(path: &str) -> Option<Dialect> {
    match &*path.rsplit_once('.')?.1.to_ascii_lowercase() {
        "ps1" => Some(Dialect::Powershell),
        "bat" | "cmd" => Some(Dialect::Cmd),
        _ => None,
    }
}

/// The name by which rules know the program in the file `name`. Its case is dropped if the program is for Windows.
pub fn program(name: &str, is_on_windows: bool) -> Cow<'_, str> {
    let has_capitals = |name: &str| name.bytes().any(|byte| byte.is_ascii_uppercase());
    let is_own = || has_capitals(name) && is_part_of_windows(name);
    let Some(stem) = without_extension(name).or_else(|| (is_on_windows || is_own()).then_some(name)) else {
        return name.into();
    };
    stem.rsplit('\\').next().unwrap_or(stem).to_ascii_lowercase().into()
}

/// `Verb-Noun`. A program such as `pre-commit` has a hyphen too, but no verb of PowerShell's.
pub fn is_cmdlet(name: &str) -> bool {
    let Some((verb, noun)) = name.split_once('-') else { return false };
    let is_verb = READING_VERBS.iter().chain(ACTING_VERBS).any(|known| known.eq_ignore_ascii_case(verb));
    is_verb && noun.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// `rd /s` or `del /s`, as only cmd takes them.
pub fn is_removal_of_cmd(words: &[Value]) -> bool {
    let Some((name, rest)) = words.split_first() else { return false };
    let is_any = |word: &Value, known: &[&str]| known.iter().any(|it| it.eq_ignore_ascii_case(&word.text));
    is_any(name, &["rd", "rmdir", "del", "erase"]) && rest.iter().any(|word| is_any(word, &["/s", "/s/q", "/q/s"]))
}

/// Whether a command that was typed for bash is one of PowerShell's or cmd's own.
pub fn is_foreign_to_bash(run: &Invocation) -> bool {
    let has_cmdlet =
        |name: &Value| name.text.starts_with(|first: char| first.is_ascii_uppercase()) && is_cmdlet(&name.text);
    run.started_by.is_none() && (run.words.first().is_some_and(has_cmdlet) || is_removal_of_cmd(&run.words))
}
