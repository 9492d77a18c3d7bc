//! The mistakes in a rule that its types cannot catch. Each would make a rule that never fires, or always does.

use super::example_host::ExampleHost;
use super::format::{Condition, Gate, REGEX_PREFIX};
use crate::command::Command;
use crate::names::PLACES;
use crate::options::Grammar;
use crate::problem::{nearest, unknown};
use crate::shell::decides_exit;
use crate::wildcard;

/// The key that is at fault, and why.
type Fault = (&'static str, String);

fn each<T>(
    key: &'static str,
    items: impl IntoIterator<Item = T>,
    check: impl FnMut(T) -> Result<(), String>,
) -> Result<(), Fault> {
    items.into_iter().try_for_each(check).map_err(|message| (key, message))
}

pub fn condition(condition: &Condition) -> Result<(), Fault> {
    let Condition { program, subcommand, flags, all_flags, unless_flags, operand, unless_operand, text, .. } =
        condition;
    let selects = condition.concerns_arguments() || condition.concerns_files() || condition.check.is_some();
    if !selects && program.is_empty() && text.is_empty() {
        let message = "the rule would stop every command; give it a `program`, `file` or another key to match";
        return Err(("id", message.to_owned()));
    }
    for (key, patterns) in
        [("program", program), ("operand", operand), ("unless_operand", unless_operand), ("text", text)]
    {
        each(key, patterns.iter(), |pattern| check_pattern(pattern))?;
    }
    for (key, settings) in [("env", &condition.env), ("git_config", &condition.git_config)] {
        let values = settings.values().flat_map(|values| values.iter());
        if !settings.is_empty() && values.clone().next().is_none() {
            return Err((key, format!("`{key}` has an empty list of values; \"*\" stands for any")));
        }
        each(key, settings.keys().chain(values), |pattern| check_pattern(pattern))?;
    }
    each("git_config", condition.git_config.keys(), |name| check_git_key(name))?;
    each("sets_git_config", condition.sets_git_config.iter(), |name| check_pattern(name).and(check_git_key(name)))?;
    each("program", program.iter(), |name| check_program(name))?;
    let words = subcommand.iter().flat_map(|words| words.split_whitespace());
    if !subcommand.is_empty() && words.clone().next().is_none() {
        return Err(("subcommand", "`subcommand` is blank; leave it out to match any".to_owned()));
    }
    each("subcommand", words, |word| check_pattern(word).and(check_subcommand(word)))?;
    for (key, flags) in [("flags", flags), ("all_flags", all_flags), ("unless_flags", unless_flags)] {
        each(key, flags.iter(), |flag| check_flag(flag, condition, key != "unless_flags"))?;
    }
    let Condition { path, encloses, unless_path, redirect, file, .. } = condition;
    for (key, paths) in
        [("path", path), ("encloses", encloses), ("unless_path", unless_path), ("redirect", redirect), ("file", file)]
    {
        each(key, paths.iter(), |path| check_path(path))?;
    }
    check_git_subcommands(condition).map_err(|message| ("subcommand", message))
}

/// Why no agent could ever meet `gate`, if that is so.
pub fn unmeetable(gate: &Gate) -> Option<String> {
    gate.run.iter().find_map(|text| {
        let command = Command::new(text, &ExampleHost);
        let runs = &command.resolution.invocations;
        if let Some((_, expected)) = command.syntax_error() {
            Some(format!("`{text}` is not a whole command: bash expects {expected}"))
        } else if runs.iter().all(|run| run.words.is_empty()) {
            Some(format!("`{text}` starts no program"))
        } else if runs.iter().any(|run| !run.is_wrapper && !decides_exit(&command.resolution, run.span)) {
            Some(format!("`{text}` can succeed although a part of it fails; join the parts with `&&`"))
        } else {
            None
        }
    })
}

fn check_git_key(name: &str) -> Result<(), String> {
    if name.contains(char::is_uppercase) && !name.starts_with(REGEX_PREFIX) {
        return Err(format!("git's keys are compared in lower case; did you mean `{}`?", name.to_lowercase()));
    }
    Ok(())
}

fn check_program(name: &str) -> Result<(), String> {
    if name.contains([' ', '/']) && !name.starts_with(REGEX_PREFIX) {
        return Err(format!(
            "`{name}` is not a program's bare name; words after the name go in `subcommand` or `flags`"
        ));
    }
    Ok(())
}

fn check_pattern(pattern: &str) -> Result<(), String> {
    match pattern.strip_prefix(REGEX_PREFIX) {
        Some(expression) => regex::Regex::new(expression).map(drop).map_err(|error| {
            let report = error.to_string();
            let cause = report.lines().last().unwrap_or("").trim_start_matches("error: ");
            format!("`{expression}` is not a valid regular expression: {cause}")
        }),
        None if pattern.starts_with('^') || pattern.contains("\\.") => {
            Err(format!("`{pattern}` looks like a regular expression; did you mean `{REGEX_PREFIX}{pattern}`?"))
        }
        None => wildcard::compile(pattern)
            .map(drop)
            .map_err(|error| format!("`{pattern}` is not a valid pattern: {}", error.msg)),
    }
}

fn check_subcommand(word: &str) -> Result<(), String> {
    if word.starts_with('-') { Err(format!("`{word}` is an option, which goes in `flags`")) } else { Ok(()) }
}

/// A near miss of one of git's own commands is a typo. Anything else may be an extension.
fn check_git_subcommands(condition: &Condition) -> Result<(), String> {
    let Some(git) = Grammar::named("git").filter(|_| condition.program[..] == ["git"]) else { return Ok(()) };
    let names = condition.subcommand.iter().filter_map(|words| words.split(' ').next());
    let is_typo = |name: &&str| {
        name.len() > 3
            && !wildcard::has_wildcard(name)
            && git.builtins.split(' ').map(|known| strsim::damerau_levenshtein(name, known)).min() == Some(1)
    };
    names.into_iter().find(is_typo).map_or(Ok(()), |name| Err(unknown("git command", name, git.builtins.split(' '))))
}

fn check_flag(flag: &str, condition: &Condition, must_exist: bool) -> Result<(), String> {
    let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
    if !name.starts_with('-') || name.contains(' ') {
        return Err(format!("`{flag}` is not one option; write each like `--force`, `-f` or `--mode=fast`"));
    }
    check_pattern(value)?;
    // Only git's grammars list every option.
    let grammars = condition.subcommand.iter().map(|words| {
        Grammar::named(&format!("git {}", words.split(' ').next()?)).filter(|grammar| !grammar.options.is_empty())
    });
    let grammars = grammars.collect::<Option<Vec<_>>>().unwrap_or_default();
    if !must_exist || grammars.is_empty() || condition.program[..] != ["git"] {
        return Ok(());
    }
    let known: Vec<&str> =
        grammars.iter().flat_map(Grammar::declared).flat_map(|declared| declared.spellings.split('|')).collect();
    let stem = |spelling: &str| spelling.replacen("--no-", "--", 1);
    // A name far from all of them may belong to a newer git.
    let is_typo = name.starts_with("--")
        && nearest(name, &known).is_some()
        && !known.iter().any(|spelling| stem(spelling) == stem(name));
    if is_typo { Err(unknown("option", name, known)) } else { Ok(()) }
}

fn check_path(path: &str) -> Result<(), String> {
    let first = path.split('/').next().unwrap_or(path);
    let placeholders = PLACES.iter().map(|place| place.name).chain(["{project}"]);
    if first.starts_with('{') && !placeholders.clone().any(|placeholder| placeholder == first) {
        return Err(unknown("place", first, placeholders));
    }
    if path.is_empty()
        || path.starts_with(['^', '$'])
        || path.starts_with(REGEX_PREFIX)
        || path[first.len()..].contains('{')
    {
        return Err(format!(
            "`{path}` is not a path pattern; those use `*`, `?`, `[a-z]` and `**`, and may start with `~` or `{{project}}`"
        ));
    }
    path.split('/').try_for_each(check_pattern)
}
