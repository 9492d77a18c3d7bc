//! The tests that a rule asks for by name, because patterns cannot express them.

mod settings;
mod sql;

use super::git_arguments::{ask_git, checkout_operands, cleans_hooks, replaced_branch};
use super::line::Line;
use super::subject::{Act, Subject};
use crate::rules::format::Check;
use crate::shell::{DOWNLOAD, UNHOOKED_COMMIT, Value, WORKING_TREE_DIFF};

pub fn holds(check: Check, line: &Line<'_>, subject: &Subject<'_>) -> bool {
    let host = line.host;
    let Act::Run { invocation, index } = subject.act else {
        return check == Check::ChangesHooks && !settings::keeps_hooks(subject, host);
    };
    match check {
        Check::ChangesHooks => !settings::keeps_hooks(subject, host),
        Check::CleansHooks => cleans_hooks(invocation, host) == Some(true),
        Check::DestructiveSql => {
            let arguments = &invocation.arguments;
            let options = arguments.options.iter().filter_map(|option| option.value.as_ref());
            options
                .chain(&arguments.operands)
                .chain(invocation.input.as_deref())
                .any(|sql| sql::destroys_data(&sql.text))
        }
        Check::ForksItself => invocation.forks_itself,
        Check::HasInput => invocation.input.is_some(),
        Check::NamesPaths => {
            invocation.arguments.has("--pathspec-from-file") || !checkout_operands(invocation, host).1.is_empty()
        }
        Check::NamesNoPaths => {
            invocation.arguments.subcommand() != "checkout" || !holds(Check::NamesPaths, line, subject)
        }
        Check::Prints => invocation.prints,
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
