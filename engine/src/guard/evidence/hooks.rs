//! Whether a change to a hook's file takes a hook away.

use crate::guard::disk;
use crate::guard::effects::Target;
use crate::guard::subject::{Act, Subject};
use crate::host::{FileKind, Host};
use crate::paths;
use crate::rules::format::Effect;
use crate::shell::{is_known, readable};
use crate::stakes::{File, FileState, Item, Need, Stake};

/// The hook at `target`, unless the call writes one where there was none.
pub fn at_stake(host: &dyn Host, subject: &Subject<'_>, target: &Target) -> Option<Stake> {
    let is_remote = subject.invocation().is_some_and(|invocation| invocation.remote);
    let is_certain = !is_remote && !target.is_glob && is_known(&target.path);
    let is_new = is_certain && host.file_kind(&target.path) == Some(FileKind::Missing);
    if is_new && target.effect == Effect::Write && !stands_in_for_hook(host, subject, target) {
        return None;
    }
    let path = if is_certain { disk::real_but_last(host, &target.path) } else { readable(&target.path) };
    let file = File { size: host.file_size(&path).unwrap_or(0), path, state: FileState::Hook, tree: None };
    Some(Stake { item: Item::File(file), need: Need::Stop })
}

/// A script that does nothing, for an event that has a hook in git's own folder.
fn stands_in_for_hook(host: &dyn Host, subject: &Subject<'_>, target: &Target) -> bool {
    let is_idle = |line: &str| line.starts_with('#') || matches!(line.trim(), "" | "exit" | "exit 0" | "true" | ":");
    let written = match subject.act {
        Act::Run { invocation: run, .. } => {
            run.writes.iter().map(|it| &*it.content).chain(run.input.iter().map(|it| &*it.text)).collect()
        }
        Act::File { operation, .. } => operation.texts(),
        Act::Other { .. } => Vec::new(),
    };
    let is_stub = match &target.source {
        Some(source) => matches!(paths::file_name(&source.path), "true" | "null"),
        None => written.iter().flat_map(|text| text.lines()).all(is_idle),
    };
    is_stub && disk::exists(host, &format!("{}/.git/hooks/{}", host.project(), paths::file_name(&target.path)))
}
