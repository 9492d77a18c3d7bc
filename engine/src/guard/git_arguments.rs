//! What a git command's arguments mean in the repository at hand.

use super::disk;
use crate::hazard::Hazard;
use crate::host::{FileKind, Host};
use crate::paths::{self, is_within};
use crate::shell::{Invocation, Value, decode_escape, is_known};
use crate::wildcard::has_wildcard;

/// Asks git about the repository that `invocation` would work on, if we can tell which that is.
pub fn ask_git(invocation: &Invocation, host: &dyn Host, arguments: &[&str]) -> Option<String> {
    can_ask_git(invocation, arguments).then(|| host.git(&invocation.folder, arguments))?
}

pub fn can_ask_git(invocation: &Invocation, arguments: &[&str]) -> bool {
    !invocation.remote && is_known(&invocation.folder) && arguments.iter().all(|argument| is_known(argument))
}

/// Whether that repository may be in this state, so that git has to be asked.
pub fn may_have(invocation: &Invocation, host: &dyn Host, hazard: Hazard) -> bool {
    can_ask_git(invocation, &[]) && {
        let folder = disk::real(host, &invocation.folder);
        disk::working_tree(host, &folder).is_none_or(|root| !host.rules_out(root, hazard))
    }
}

fn exists(invocation: &Invocation, host: &dyn Host, revision: &str) -> bool {
    // Before 2.30, `rev-parse` has no `--end-of-options`.
    !revision.starts_with('-')
        && may_have(invocation, host, Hazard::Revision(revision.to_owned()))
        && ask_git(invocation, host, &["rev-parse", "--quiet", "--verify", revision]).is_some()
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
        // A folder that is not known is most likely the project.
        let folder = if is_known(&checkout.folder) { &checkout.folder } else { host.project() };
        !checkout.remote
            && host.file_kind(&paths::absolute(folder, first)).is_some_and(|kind| kind != FileKind::Missing)
    };
    let is_path = cannot_be_revision
        || [":(", ":!", ":^"].iter().any(|magic| first.starts_with(magic))
        || (on_disk() && !exists(checkout, host, first));
    operands.split_at(usize::from(!is_path))
}

/// The branch that this command sets, if it exists or may exist, and the revision it would point at if that is here yet.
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
    let is_unknown = !git.remote && !can_ask_git(git, &[branch]);
    (is_unknown || exists(git, host, &format!("refs/heads/{branch}"))).then_some((branch, new_tip))
}

/// A second `--force` makes `git clean` remove other repositories and working trees too.
fn is_doubly_forced(clean: &Invocation) -> bool {
    clean.arguments.options.iter().filter(|option| option.is_any("--force")).count() > 1
}

/// What this `git clean` would remove. Ignored files count only as `ignored`, which is `-x` or `-X`, says.
pub fn cleaned(clean: &Invocation, host: &dyn Host, ignored: Option<&str>) -> Option<Vec<String>> {
    let arguments = &clean.arguments;
    let mut query = vec!["clean", "--dry-run", "--force"];
    query.extend(
        [arguments.has("-d").then_some("-d"), is_doubly_forced(clean).then_some("--force"), ignored]
            .into_iter()
            .flatten(),
    );
    query.extend(arguments.values("--exclude").flat_map(|pattern| ["--exclude", &pattern.text]));
    query.extend(["--"].into_iter().chain(arguments.operands.iter().map(|operand| &*operand.text)));
    let listing = ask_git(clean, host, &query)?;
    Some(listing.lines().filter_map(|line| line.strip_prefix("Would remove ")).map(unquoted).collect())
}

/// Git puts a name with a control character, a quote or a backslash into C's quotes.
fn unquoted(name: &str) -> String {
    let Some(mut rest) = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) else { return name.to_owned() };
    let mut text = String::new();
    while let Some(at) = rest.find('\\') {
        let (character, length) = decode_escape(&rest.as_bytes()[at..]).unwrap_or(('\\', 1));
        text.extend(rest[..at].chars().chain([character]));
        rest = &rest[at + length..];
    }
    text + rest
}

/// Whether this `git clean` removes the hooks, which managers such as Husky keep in an ignored folder.
pub fn cleans_hooks(clean: &Invocation, host: &dyn Host) -> Option<bool> {
    let folder = ask_git(clean, host, &["config", "--local", "--get", "core.hooksPath"])?;
    let folder =
        paths::absolute(ask_git(clean, host, &["rev-parse", "--show-toplevel"])?.trim_end(), folder.trim_end());
    let removed = cleaned(clean, host, Some(if clean.arguments.has("-X") { "-X" } else { "-x" }))?;
    Some(
        removed
            .iter()
            .map(|path| paths::absolute(&clean.folder, path))
            .any(|path| is_within(&folder, &path) || is_within(&path, &folder)),
    )
}
