//! The tests that a rule asks for by name, because patterns cannot express them.

mod database;
mod hook_config;
mod settings;
mod skip_variable;
mod sql;

use super::effects::Target;
use super::git_arguments::{ask_git, checkout_operands, cleans_hooks, replaced_branch};
use super::line::{Changer, Line};
use super::subject::{Act, Subject};
use super::{disk, git_hooks};
use crate::rules::format::Check;
use crate::shell::{DOWNLOAD, Invocation, UNHOOKED_COMMIT, Value, WORKING_TREE_DIFF, is_known};

/// `targets` are the paths that the rule is about.
pub fn holds(check: Check, line: &Line<'_>, subject: &Subject<'_>, targets: &[Target]) -> bool {
    let host = line.host;
    match (check, subject.act) {
        (Check::BareRepository, _) => targets.iter().any(|target| disk::is_in_bare_repository(host, &target.path)),
        (Check::ChangesHooks, _) => !settings::keeps_hooks(subject, host),
        (Check::WeakensHookConfig, _) => targets.iter().any(|target| hook_config::is_weakened(subject, target, host)),
        (_, Act::Run { index, .. }) => holds_for_run(check, line, index),
        (_, Act::File { .. } | Act::Other { .. }) => false,
    }
}

fn holds_for_run(check: Check, line: &Line<'_>, index: usize) -> bool {
    let (host, invocation) = (line.host, &*line.invocations[index]);
    match check {
        Check::BareRepository | Check::ChangesHooks | Check::WeakensHookConfig => false,
        Check::CleansHooks => cleans_hooks(invocation, host) == Some(true),
        Check::DestructiveSql => {
            let arguments = &invocation.arguments;
            let options = arguments.options.iter().filter_map(|option| option.value.as_ref());
            let mut texts = options.chain(&arguments.operands).chain(invocation.input.as_deref());
            texts.any(|sql| sql::destroys_data(&sql.text) && !database::stays_in_test_database(invocation, &sql.text))
        }
        Check::ForksItself => invocation.forks_itself,
        Check::HasHooks => git_hooks::texts(invocation, host).is_none_or(|hooks| !hooks.is_empty()),
        Check::HeadIsPushed => {
            let commits = |earlier: &Changer| {
                earlier.invocation.program == "git" && earlier.invocation.arguments.subcommand() == "commit"
            };
            let query = ["for-each-ref", "--count=1", "--contains=HEAD", "refs/remotes"];
            !line.changers_before(index).any(commits)
                && ask_git(invocation, host, &query).is_some_and(|refs| !refs.is_empty())
        }
        Check::HasInput => invocation.input.is_some(),
        Check::HasKnownInput => invocation.input.as_ref().is_some_and(|input| is_known(&input.text)),
        Check::KillsEverything => kills_everything(invocation),
        Check::NamesPaths => {
            invocation.arguments.has("--pathspec-from-file") || !checkout_operands(invocation, host).1.is_empty()
        }
        Check::NamesNoPaths => {
            invocation.arguments.subcommand() != "checkout" || !holds_for_run(Check::NamesPaths, line, index)
        }
        Check::Prints => invocation.prints,
        Check::RealDatabase => !database::is_for_tests(line, index),
        Check::ReplacesHookSetting => git_hooks::replaces_setting(invocation, host),
        Check::SkipVariable => skip_variable::is_given(invocation, host),
        Check::RunsDownload => {
            let (arguments, is_download) = (&invocation.arguments, |value: &Value| value.text.starts_with(DOWNLOAD));
            let reads_code = arguments.grammar.language.is_some()
                && arguments.options.is_empty()
                && arguments.operands.first().is_none_or(|path| path.text == "-");
            invocation.words.first().is_some_and(is_download)
                || (reads_code && invocation.input.as_deref().is_some_and(is_download))
        }
        Check::ReplacesBranch => replaced_branch(invocation, host).is_some_and(|(branch, new_tip)| {
            let is_switched = || {
                line.changers_before(index)
                    .any(|earlier| matches!(earlier.invocation.arguments.subcommand(), "checkout" | "switch"))
            };
            let is_current = || {
                ask_git(invocation, host, &["symbolic-ref", "HEAD"])
                    .is_some_and(|head| head.trim().strip_prefix("refs/heads/") == Some(branch))
            };
            new_tip != Some(branch) && (new_tip != Some("HEAD") || is_switched() || !is_current())
        }),
        Check::RevertsWorkingTree => {
            invocation.input.as_deref().is_some_and(|patch| patch.text.starts_with(WORKING_TREE_DIFF))
        }
        Check::CleansUnforced => ask_git(invocation, host, &["config", "--type=bool", "--get", "clean.requireForce"])
            .is_some_and(|value| value.trim() == "false"),
        Check::UnhookedCommit => invocation.words.iter().any(|word| word.text.contains(UNHOOKED_COMMIT)),
    }
}

/// To `kill`, a first `-1` is a signal, and a later one is every process.
fn kills_everything(kill: &Invocation) -> bool {
    let words: Vec<&str> = kill.words.iter().skip(1).map(|word| &*word.text).collect();
    let (signal, processes) = match &words[..] {
        ["-s" | "-n", signal, processes @ ..] => (*signal, processes),
        [signal, processes @ ..] if signal.starts_with('-') => (&signal[1..], processes),
        processes => ("TERM", processes),
    };
    let is_mild = matches!(signal.trim_start_matches("SIG"), "1" | "HUP" | "USR1" | "USR2");
    !matches!(signal, "0" | "l" | "L") && (processes.contains(&"-1") || (processes.contains(&"1") && !is_mild))
}
