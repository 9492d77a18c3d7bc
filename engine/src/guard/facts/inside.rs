//! The files that go with a folder or a pattern, so that a rule about a file holds for `rm -r` and `rm *` too.

use crate::guard::disk::{self, Place};
use crate::guard::effects::Target;
use crate::guard::evidence::{is_build_output, is_cache};
use crate::guard::subject::Subject;
use crate::host::{FileKind, Host};
use crate::paths;
use crate::rules::format::Effect;
use crate::shell::is_known;
use crate::wildcard;

/// How many entries are looked at for one program.
const MOST_ENTRIES: usize = 10_000;

pub fn files(subject: &Subject<'_>, host: &dyn Host) -> Vec<Target> {
    let is_here = subject.invocation().is_none_or(|run| !run.remote);
    let (mut found, mut entries) = (Vec::new(), 0);
    for target in subject.targets.iter().filter(|it| is_here && it.may_be_many() && !it.if_empty && is_known(&it.path))
    {
        let effect = if target.effect == Effect::RemoveTree { Effect::Remove } else { target.effect };
        for place in disk::places(host, &target.spelling) {
            let (top, name) = match place {
                Place::Path(path) => (path, None),
                Place::Search { folder, name } => (folder, Some(name)),
            };
            let mut pending = vec![(host.file_kind(&top), top)];
            while let Some((kind, path)) = pending.pop().filter(|_| entries < MOST_ENTRIES) {
                entries += 1;
                if kind != Some(FileKind::Folder) {
                    let is_named = name.as_ref().is_none_or(|name| wildcard::matches(name, paths::file_name(&path)));
                    found.extend(is_named.then(|| Target { route: target.route, ..Target::plain(effect, path) }));
                } else if (target.goes_whole() || name.is_some()) && !is_generated(&path, host) {
                    let listing = host.list_folder(&path).into_iter().flatten();
                    pending.extend(listing.map(|(entry, kind)| (Some(kind), format!("{path}/{entry}"))));
                }
            }
        }
    }
    found
}

/// A rule about `*.test.ts` does not mean those in `node_modules`.
fn is_generated(folder: &str, host: &dyn Host) -> bool {
    !paths::is_within(host.project(), folder)
        && (is_cache(folder) || is_build_output(folder) || folder.ends_with("/.git"))
}
