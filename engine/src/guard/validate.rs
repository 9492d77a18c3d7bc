//! The mistakes in a condition that its types cannot catch. Each would make a rule that never fires, or always does.

use super::patterns::{self, REGEX_PREFIX};
use super::places::NAMED;
use super::rule::Condition;
use crate::options::Grammar;
use crate::problem::unknown;
use crate::wildcard;

type Fault = (&'static str, String);

pub fn validate(condition: &Condition) -> Result<(), Fault> {
    let Condition { program, subcommand, flags, all_flags, unless_flags, operand, unless_operand, text, .. } =
        condition;
    let selects = [program, subcommand, flags, all_flags, operand, text, &condition.sets_git_config]
        .iter()
        .any(|key| !key.is_empty());
    if !selects
        && condition.env.is_empty()
        && condition.git_config.is_empty()
        && !condition.concerns_files()
        && condition.check.is_none()
    {
        return Err((
            "id",
            "the rule would stop every command; give it a `program`, `file` or another key to match".to_owned(),
        ));
    }
    for (key, patterns) in
        [("program", program), ("operand", operand), ("unless_operand", unless_operand), ("text", text)]
    {
        patterns.iter().try_for_each(|pattern| check_pattern(pattern)).map_err(|message| (key, message))?;
    }
    for (key, settings) in [("env", &condition.env), ("git_config", &condition.git_config)] {
        settings
            .values()
            .flat_map(|values| values.iter())
            .try_for_each(|pattern| check_pattern(pattern))
            .map_err(|message| (key, message))?;
    }
    if let Some(name) = condition
        .git_config
        .keys()
        .chain(condition.sets_git_config.iter())
        .find(|name| name.contains(char::is_uppercase))
    {
        return Err((
            "git_config",
            format!("git's keys are compared in lower case; did you mean `{}`?", name.to_lowercase()),
        ));
    }
    if let Some(name) = program.iter().find(|name| name.contains([' ', '/']) && !name.starts_with(REGEX_PREFIX)) {
        return Err((
            "program",
            format!("`{name}` is not a program's bare name; words after the name go in `subcommand` or `flags`"),
        ));
    }
    for word in subcommand.iter().flat_map(|words| words.split_whitespace()) {
        check_pattern(word).and_then(|()| check_subcommand(word)).map_err(|message| ("subcommand", message))?;
    }
    for (key, flags) in [("flags", flags), ("all_flags", all_flags), ("unless_flags", unless_flags)] {
        flags
            .iter()
            .try_for_each(|flag| check_flag(flag, condition, key != "unless_flags"))
            .map_err(|message| (key, message))?;
    }
    let Condition { path, encloses, unless_path, redirect, file, .. } = condition;
    for (key, paths) in
        [("path", path), ("encloses", encloses), ("unless_path", unless_path), ("redirect", redirect), ("file", file)]
    {
        paths.iter().try_for_each(|path| check_path(path)).map_err(|message| (key, message))?;
    }
    check_git_subcommands(condition).map_err(|message| ("subcommand", message))
}

fn check_pattern(pattern: &str) -> Result<(), String> {
    match pattern.strip_prefix(REGEX_PREFIX) {
        Some(expression) => patterns::compile(expression).map(drop).map_err(|error| {
            format!(
                "`{expression}` is not a valid regular expression: {}",
                error.to_string().lines().last().unwrap_or("").trim_start_matches("error: ")
            )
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
    let Some(grammars) = grammars
        .collect::<Option<Vec<_>>>()
        .filter(|found| must_exist && !found.is_empty() && condition.program[..] == ["git"])
    else {
        return Ok(());
    };
    let known: Vec<&str> =
        grammars.iter().flat_map(Grammar::declared).flat_map(|declared| declared.spellings.split('|')).collect();
    let stem = |spelling: &str| spelling.replacen("--no-", "--", 1);
    let message = unknown("option", name, known.iter().copied());
    // A name far from all of them may belong to a newer git.
    let is_typo = name.starts_with("--")
        && message.contains("did you mean")
        && !known.iter().any(|spelling| stem(spelling) == stem(name));
    if is_typo { Err(message) } else { Ok(()) }
}

fn check_path(path: &str) -> Result<(), String> {
    let first = path.split('/').next().unwrap_or(path);
    let placeholders = NAMED.iter().map(|named| named.0).chain(["{project}"]);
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
