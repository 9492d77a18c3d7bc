//! The tests that a rule asks for by name, because patterns cannot express them.

mod settings;
mod sql;

use super::rule::Check;
use crate::host::{FileKind, Host};
use crate::paths;
use crate::shell::{DOWNLOAD, Invocation, UNHOOKED_COMMIT, Value, is_known};
use crate::wildcard::has_wildcard;

pub fn holds(check: Check, invocation: &Invocation, host: &dyn Host) -> bool {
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
            invocation.arguments.subcommand() != "checkout" || !holds(Check::NamesPaths, invocation, host)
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
        Check::ReplacesBranch => replaced_branch(invocation, host).is_some(),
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
    let is_path = cannot_be_revision || first.starts_with(":(") || (on_disk() && !exists(checkout, host, first));
    operands.split_at(usize::from(!is_path))
}

/// The existing branch that this command points elsewhere, and the revision it would point at.
pub fn replaced_branch<'a>(git: &'a Invocation, host: &dyn Host) -> Option<(&'a str, &'a str)> {
    let arguments = &git.arguments;
    let operands: Vec<&str> = arguments.operands.iter().map(|operand| &*operand.text).collect();
    let (branch, new_tip) = match (arguments.subcommand(), &operands[..]) {
        ("branch", [source, branch]) if arguments.has("-M -C --move --copy") => (*branch, *source),
        ("branch", [branch, start @ ..]) => (*branch, *start.first().unwrap_or(&"HEAD")),
        ("update-ref", [reference, new_tip, ..]) => (reference.strip_prefix("refs/heads/")?, *new_tip),
        (_, start) => (&*arguments.value("-B --force-create")?.text, *start.first().unwrap_or(&"HEAD")),
    };
    let reference = format!("refs/heads/{branch}");
    let is_itself = || {
        new_tip == branch
            || (new_tip == "HEAD"
                && ask_git(git, host, &["symbolic-ref", "HEAD"]).is_some_and(|head| head.trim() == reference))
    };
    (exists(git, host, &reference) && !is_itself()).then_some((branch, new_tip))
}
