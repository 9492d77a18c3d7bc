//! Whether a variable on a commit or push makes a hook skip its checks.
//!
//! The hook's own text decides where it reads the variable. A script that it starts may read one too, so a name
//! that says as much also counts.

use std::collections::BTreeSet;

use crate::guard::git_hooks;
use crate::host::Host;
use crate::names::{CHECK_WORDS, SKIP_WORDS, UNRELATED_WORDS};
use crate::options::Changes;
use crate::shell::{self, Invocation, is_known};
use crate::wildcard::matches;

const MOST_VARIABLES: usize = 16;

pub fn is_given(git: &Invocation, host: &dyn Host) -> bool {
    // A path or an empty value is no switch, and git's own variables are not the hook's.
    let may_switch = |(name, value): &(&String, &String)| {
        !value.is_empty() && !value.contains('/') && (!name.starts_with("GIT_") || name_says_so(name, value))
    };
    let variables: Vec<_> = git.environment.iter().filter(may_switch).collect();
    if variables.is_empty() {
        return false;
    }
    let hooks = git_hooks::texts(git, host);
    if hooks.as_ref().is_some_and(Vec::is_empty) {
        return false;
    }
    let readers = |name: &'_ str| hooks.iter().flatten().filter(|hook| hook.contains(name)).collect::<Vec<_>>();
    let mut read = variables.iter().filter(|(name, _)| !readers(name).is_empty()).take(MOST_VARIABLES);
    variables.iter().any(|(name, value)| name_says_so(name, value))
        || read.any(|(name, value)| readers(name).iter().any(|hook| skips(hook, name, value, host)))
}

fn is_false(value: &str) -> bool {
    ["0", "false", "no", "off"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

fn is_true(value: &str) -> bool {
    ["1", "true", "yes", "y", "on"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// `SKIP_TESTS=1`, or `RUN_LINT=0`.
fn name_says_so(name: &str, value: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let has = |words: &[&str]| name.split('_').any(|given| words.iter().any(|word| matches(word, given)));
    has(CHECK_WORDS) && !has(UNRELATED_WORDS) && has(SKIP_WORDS) != is_false(value)
}

fn skips(hook: &str, name: &str, value: &str, host: &dyn Host) -> bool {
    // Other values may just be what the hook needs, such as a token without which it refuses.
    let counts_refusals = is_true(value) || is_false(value);
    let steps =
        |value: &str| count_steps(&format!("{name}={}\n{hook}", shell_words::quote(value)), counts_refusals, host);
    let usual = steps("");
    if ["0", "false", "1", "true", value].into_iter().any(|value| is_known(value) && steps(value) != usual) {
        return steps(value) < usual;
    }
    // The hook is in another language, or its test is one that we do not decide.
    is_true(value) && leaves_early(hook, name)
}

/// The places at which `script` may start a program, or refuse.
fn count_steps(script: &str, counts_refusals: bool, host: &dyn Host) -> usize {
    let is_step = |run: &Invocation| match &*run.program {
        "exit" | "return" => counts_refusals && run.words.get(1).is_some_and(|status| status.text != "0"),
        "" => false,
        _ => run.arguments.grammar.changes != Some(Changes::Nothing) || run.program == "grep",
    };
    let runs = shell::resolve(script, host).invocations;
    runs.iter().filter(|run| is_step(run)).map(|run| run.span.start).collect::<BTreeSet<_>>().len()
}

/// Whether a line that tests the variable for true, or the block indented below it, ends the script with success.
fn leaves_early(script: &str, name: &str) -> bool {
    const LONGEST_BLOCK: usize = 8;
    let lines: Vec<&str> = script.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let leaves = |line: &&str| {
        let line = line.replace(name, "").to_lowercase();
        ["exit 0", "exit(0)", "exit()", "return 0", "skip"].iter().any(|words| line.contains(words))
    };
    lines.iter().enumerate().filter(|(_, line)| tests_for_true(line, name)).any(|(at, line)| {
        let mut block = lines[at + 1..].iter().take(LONGEST_BLOCK).take_while(|below| indent(below) > indent(line));
        leaves(line) || block.any(leaves)
    })
}

fn tests_for_true(line: &str, name: &str) -> bool {
    let words = line.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty());
    let mut from_name = words.skip_while(|word| *word != name).take_while(|word| *word != "exit");
    let is_negated = ["-z ", "!=", "-ne ", "not ", "(!"].iter().any(|mark| line.contains(mark));
    // The last value is the one compared with, as in `"${QUICK:-0}" -eq 1`.
    from_name.next().is_some()
        && from_name.filter(|word| is_true(word) || is_false(word)).last().is_some_and(is_false) == is_negated
}
