//! The mistakes in a rule that its types cannot catch. Each would make a rule that never fires, or always does.

use super::format::{Condition, Effect, REGEX_PREFIX, TOOL_KINDS};
use super::pack::Fault;
use crate::names::PLACES;
use crate::options::Grammar;
use crate::problem::{nearest, unknown};
use crate::wildcard;

pub fn each<T>(
    key: &'static str,
    items: impl IntoIterator<Item = T>,
    check: impl FnMut(T) -> Result<(), String>,
) -> Result<(), Fault> {
    items.into_iter().try_for_each(check).map_err(|message| (key, message))
}

pub fn condition(condition: &Condition) -> Result<(), Fault> {
    let Condition { program, text, folder, branch, branch_changes, .. } = condition;
    let selects = condition.concerns_arguments()
        || condition.concerns_files()
        || condition.reaches_other_tools()
        || condition.check.is_some()
        || [program, text, folder, branch, branch_changes].iter().any(|key| !key.is_empty());
    if !selects {
        let message = "the rule would stop every command; give it a `program`, `file` or another key to match";
        return Err(("id", message.to_owned()));
    }
    keys(condition)?;
    agreement(condition)?;
    condition.unless.iter().try_for_each(|exception| self::exception(exception).map_err(|(_, why)| ("unless", why)))
}

fn exception(exception: &Condition) -> Result<(), Fault> {
    if exception.loss.is_some() || exception.if_empty {
        return Err(("unless", "`loss` and `if_empty` belong to the rule, not to `unless`".to_owned()));
    }
    let is_negative = [&exception.unless_flags, &exception.unless_operand].iter().any(|key| !key.is_empty());
    match condition(exception) {
        Err(("id", _)) if is_negative => keys(exception),
        Err(("id", _)) => Err(("unless", "`unless` has nothing to match, so the rule would never fire".to_owned())),
        outcome => outcome,
    }
}

/// Keys that no one call can meet together.
fn agreement(condition: &Condition) -> Result<(), Fault> {
    let Condition { tool, adds, removes, effect, staged, program, subcommand, .. } = condition;
    let may_be = |kinds: &[&str]| {
        let is_kind = |name: &String| kinds.contains(&&**name) || !TOOL_KINDS.contains(&tool_kind(name));
        tool.is_empty() || tool.iter().any(is_kind)
    };
    let compares = !adds.is_empty() || !removes.is_empty();
    let commits = |words: &String| wildcard::has_wildcard(words) || ["commit", "add"].contains(&&**words);
    let may_be_git = |name: &String| name.starts_with(REGEX_PREFIX) || wildcard::matches(name, "git");
    let may_stage = (subcommand.is_empty() || subcommand.iter().any(commits))
        && (program.is_empty() || program.iter().any(may_be_git));
    let (key, message) = if condition.concerns_arguments() && !may_be(&["shell"]) {
        ("tool", "only a shell command has flags, operands, a line or a message; a tool's arguments go in `input`")
    } else if condition.concerns_files() && !may_be(&["shell", "read", "search", "write", "edit", "delete", "move"]) {
        ("tool", "this tool is not known to act on files; its arguments go in `input`")
    } else if compares && (effect[..] == [Effect::Read] || !may_be(&["shell", "write", "edit", "delete", "move"])) {
        ("adds", "a read adds and removes nothing; use `contains`")
    } else if !staged.is_empty() && !may_stage {
        ("staged", "`staged` is about `git commit` and `git add`; for a push or a pull request, use `branch_changes`")
    } else {
        return Ok(());
    };
    Err((key, message.to_owned()))
}

fn keys(condition: &Condition) -> Result<(), Fault> {
    let Condition { program, subcommand, flags, all_flags, unless_flags, .. } = condition;
    let patterns = [
        ("program", program),
        ("operand", &condition.operand),
        ("unless_operand", &condition.unless_operand),
        ("text", &condition.text),
        ("line", &condition.line),
        ("branch", &condition.branch),
        ("message", &condition.message),
        ("subject", &condition.subject),
    ];
    for (key, patterns) in patterns {
        each(key, patterns.iter(), |pattern| check_pattern(pattern))?;
    }
    for (key, patterns) in
        [("adds", &condition.adds), ("removes", &condition.removes), ("contains", &condition.contains)]
    {
        each(key, patterns.iter(), |pattern| check_content(pattern))?;
    }
    each("tool", condition.tool.iter(), |name| check_pattern(name).and(check_tool(name)))?;
    each("wrapper", condition.wrapper.iter().flat_map(|words| words.split(' ')), check_pattern)?;
    for (key, settings) in [("env", &condition.env), ("git_config", &condition.git_config), ("input", &condition.input)]
    {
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
    let paths = [
        ("path", &condition.path),
        ("encloses", &condition.encloses),
        ("unless_path", &condition.unless_path),
        ("redirect", &condition.redirect),
        ("file", &condition.file),
        ("folder", &condition.folder),
        ("staged", &condition.staged),
        ("branch_changes", &condition.branch_changes),
    ];
    for (key, paths) in paths {
        each(key, paths.iter(), |path| check_path(path))?;
    }
    check_git_subcommands(condition).map_err(|message| ("subcommand", message))
}

fn tool_kind(name: &str) -> &str {
    name.split(':').next().unwrap_or(name)
}

pub fn check_tool(name: &str) -> Result<(), String> {
    let kind = tool_kind(name);
    if let Some((server, tool)) = name.strip_prefix("mcp__").map(|rest| rest.split_once("__").unwrap_or((rest, "*"))) {
        return Err(format!("`{name}` is one client's spelling; did you mean `mcp:{server}/{tool}`?"));
    }
    match name.split_once(':') {
        _ if kind == "re" || wildcard::has_wildcard(kind) => Ok(()),
        _ if kind.eq_ignore_ascii_case("bash") => Err(format!("unknown tool `{name}`; did you mean `shell`?")),
        _ if !TOOL_KINDS.contains(&kind) => Err(unknown("tool", kind, TOOL_KINDS)),
        Some(("mcp", rest)) if !rest.contains(['/', '*']) => {
            Err(format!("`{name}` names no tool; did you mean `{name}/*`?"))
        }
        Some(("fetch", rest)) if rest.contains('/') => {
            Err(format!("`{name}` must name a host alone; match a whole address with `text`"))
        }
        Some(("mcp" | "fetch" | "agent" | "skill", _)) | None => Ok(()),
        Some(_) => Err(format!("`{kind}` takes no name; a file goes in `path`, and a command in `program`")),
    }
}

fn check_content(pattern: &str) -> Result<(), String> {
    if pattern.strip_prefix(REGEX_PREFIX).unwrap_or(pattern).is_empty() {
        return Err("the pattern is empty".to_owned());
    }
    if !pattern.starts_with(REGEX_PREFIX) && ["\\s", "\\b", "\\(", "\\w"].iter().any(|it| pattern.contains(it)) {
        return Err(format!("`{pattern}` looks like a regular expression; did you mean `{REGEX_PREFIX}{pattern}`?"));
    }
    // Code is full of brackets and question marks, so only `*` is special there.
    check_pattern(&if pattern.starts_with(REGEX_PREFIX) { pattern.to_owned() } else { pattern.replace('[', "") })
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

pub fn check_pattern(pattern: &str) -> Result<(), String> {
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

pub fn check_path(path: &str) -> Result<(), String> {
    if path.starts_with(REGEX_PREFIX) {
        return check_pattern(path);
    }
    wildcard::choices(path).iter().try_for_each(|path| check_one_path(path))
}

fn check_one_path(path: &str) -> Result<(), String> {
    let first = path.split('/').next().unwrap_or(path);
    let placeholders = PLACES.iter().map(|place| place.name).chain(["{project}"]);
    if first.starts_with('{') && !placeholders.clone().any(|placeholder| placeholder == first) {
        return Err(unknown("place", first, placeholders));
    }
    if path.get(1..3) == Some(":\\") {
        return Err(format!("`{path}` has backslashes; did you mean `{}`?", path.replace('\\', "/")));
    }
    if path.is_empty() || path.starts_with(['^', '$']) || path[first.len()..].contains('{') {
        return Err(format!(
            "`{path}` is not a path pattern; those use `*`, `?`, `[a-z]`, `{{a,b}}` and `**`, and may start with `~` or `{{project}}`"
        ));
    }
    path.split('/').try_for_each(check_pattern)
}
