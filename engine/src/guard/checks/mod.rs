//! The tests that a rule asks for by name, because patterns cannot express them.

mod settings;
mod sql;

use super::evidence::Line;
use super::rule::Check;
use crate::host::{FileKind, Host};
use crate::paths;
use crate::shell::{DOWNLOAD, Invocation, UNHOOKED_COMMIT, Value, WORKING_TREE_DIFF, is_known};
use crate::wildcard::has_wildcard;

pub fn holds(check: Check, line: &Line<'_>, index: usize) -> bool {
    let (invocation, host) = (&*line.invocations[index], line.host);
    match check {
        Check::ChangesHooks => !settings::keeps_hooks(invocation, host),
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
            invocation.arguments.subcommand() != "checkout" || !holds(Check::NamesPaths, line, index)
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
                    .any(|(earlier, _)| matches!(earlier.arguments.subcommand(), "checkout" | "switch"))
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

/// Asks git about the repository that `invocation` would work on, if we can tell which that is.
pub fn ask_git(invocation: &Invocation, host: &dyn Host, arguments: &[&str]) -> Option<String> {
    let is_local =
        !invocation.remote && is_known(&invocation.folder) && arguments.iter().all(|argument| is_known(argument));
    is_local.then(|| host.git(&invocation.folder, arguments))?
}

fn exists(invocation: &Invocation, host: &dyn Host, revision: &str) -> bool {
    ask_git(invocation, host, &["rev-parse", "--quiet", "--verify", "--end-of-options", revision]).is_some()
}

/// The operands of `git checkout` as git reads them: a revision, if there is one, and paths.
pub fn checkout_operands<'a>(checkout: &'a Invocation, host: &dyn Host) -> (&'a [Value], &'a [Value]) {
    let operands = &checkout.arguments.operands;
    if let Some(revisions) = checkout.arguments.before_dashes {
        return operands.split_at(revisions);
    }
    let Some(Value { text: first, .. }) = operands.first() else { return (&[], &[]) };
    let cannot_be_revision = first.starts_with(['.', '/'])
        || first.ends_with('/')
        || has_wildcard(first)
        || (first.starts_with(':') && first.len() <= 2);
    let on_disk = || {
        !checkout.remote
            && host.file_kind(&paths::absolute(&checkout.folder, first)).is_some_and(|kind| kind != FileKind::Missing)
    };
    let is_path = cannot_be_revision
        || [":(", ":!", ":^"].iter().any(|magic| first.starts_with(magic))
        || (on_disk() && !exists(checkout, host, first));
    operands.split_at(usize::from(!is_path))
}

/// The existing branch that this command sets, and the revision it would point at if that is here yet.
pub fn replaced_branch<'a>(git: &'a Invocation, host: &dyn Host) -> Option<(&'a str, Option<&'a str>)> {
    let arguments = &git.arguments;
    let operands: Vec<&str> = arguments.operands.iter().map(|operand| &*operand.text).collect();
    let start = |rest: &[&'a str]| Some(*rest.first().unwrap_or(&"HEAD"));
    let (branch, new_tip) = match (arguments.subcommand(), &operands[..]) {
        ("branch", [source, branch]) if arguments.has("-M -C --move --copy") => (*branch, Some(*source)),
        ("branch", [branch, rest @ ..]) => (*branch, start(rest)),
        ("update-ref", [reference, new_tip, ..]) => (reference.strip_prefix("refs/heads/")?, Some(*new_tip)),
        ("fetch", [_, refspecs @ ..]) => {
            let mut forced = refspecs.iter().filter(|refspec| refspec.starts_with('+') || arguments.has("--force"));
            (forced.find_map(|refspec| refspec.split_once(':'))?.1.trim_start_matches("refs/heads/"), None)
        }
        ("worktree", [_, _, rest @ ..]) | (_, rest) => (&*arguments.value("-B --force-create")?.text, start(rest)),
    };
    exists(git, host, &format!("refs/heads/{branch}")).then_some((branch, new_tip))
}
