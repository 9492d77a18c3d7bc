//! What a call shows of its own work, so that the agent may later discard that and nothing else.

use super::disk;
use super::effects::{Route, Target};
use super::line::{Changed, Line};
use super::subject::{Act, Subject};
use crate::call::FileOperation;
use crate::names::REWRITERS;
use crate::paths;
use crate::rules::format::Effect;
use crate::shell::{Invocation, is_known};

/// Paths are real.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    /// `size` is what the file will have, if the call tells.
    Wrote {
        path: String,
        is_new: bool,
        size: Option<u64>,
    },
    /// A folder that was not there.
    Made {
        folder: String,
    },
    Moved {
        from: String,
        to: String,
    },
    /// A formatter, a patch or the like, which changes files of its own choosing in the project.
    Rewrote,
    /// A program that may write anywhere.
    RanProgram,
}

pub fn deeds(line: &Line<'_>, subject: &Subject<'_>) -> Vec<Deed> {
    let (host, mut deeds) = (line.host, Vec::new());
    let wrote = |path: String, size| Deed::Wrote { is_new: !disk::exists(host, &path), path, size };
    if let Act::Run { invocation, .. } = subject.act {
        if invocation.remote {
            return deeds;
        }
        let created = invocation.created_paths().into_iter().filter(|path| is_known(path) && !disk::exists(host, path));
        for path in created.map(|path| disk::real(host, &path)) {
            // `mkdir -p` makes the folders above it too.
            let missing = paths::ancestors(&path).take_while(|above| !disk::exists(host, above));
            deeds.extend(missing.last().map(|folder| Deed::Made { folder: folder.to_owned() }));
            deeds.extend((invocation.program == "touch").then(|| wrote(path, Some(0))));
        }
        let is_opaque = invocation.program != "git" && line.changed_by(invocation, &[]) == Changed::ANYTHING;
        deeds.extend(rewrites(invocation, &subject.targets).then_some(Deed::Rewrote));
        deeds.extend(is_opaque.then_some(Deed::RanProgram));
    }
    let moves = subject.targets.iter().any(|target| target.effect == Effect::Move);
    let is_written = |target: &&Target| matches!(target.effect, Effect::Write | Effect::Append | Effect::Edit);
    for target in subject.targets.iter().filter(is_written).filter(|it| is_known(&it.path) && !it.if_empty) {
        match &target.source {
            Some(source) if moves => {
                let mut transfers = disk::transfers(host, target);
                // The source may be one that the same line makes.
                transfers.extend(
                    transfers.is_empty().then(|| [&source.path, &target.path].map(|it| disk::real(host, it)).into()),
                );
                deeds.extend(transfers.into_iter().map(|(from, to)| Deed::Moved { from, to }));
            }
            _ if target.route == Route::Archive => {}
            Some(_) => {
                let copies = disk::transferred_files(host, target);
                deeds.extend(copies.is_empty().then(|| wrote(disk::real(host, &target.path), None)));
                deeds.extend(copies.into_iter().map(|(from, to)| wrote(to, host.file_size(&from))));
            }
            None if target.spelling.is_glob => {
                let matched = disk::places(host, &target.spelling).into_iter().filter_map(disk::Place::into_path);
                deeds.extend(matched.map(|path| wrote(path, None)));
            }
            None => deeds.push(wrote(disk::real(host, &target.path), size_after(line, subject, target))),
        }
    }
    deeds
}

fn rewrites(invocation: &Invocation, targets: &[Target]) -> bool {
    let (program, arguments) = (&*invocation.program, &invocation.arguments);
    let is_listed = |entry: &&str| match entry.strip_prefix(program) {
        Some(rest) if let Some(subcommand) = rest.strip_prefix(':') => {
            arguments.positional().next() == Some(subcommand)
        }
        rest => rest == Some(""),
    };
    let takes_from_commit = match (program, arguments.subcommand()) {
        ("git", "checkout") => arguments.before_dashes == Some(1),
        ("git", "restore") => arguments.has("--source"),
        _ => false,
    };
    takes_from_commit
        || REWRITERS.iter().any(is_listed)
        || targets.iter().any(|target| target.effect == Effect::Edit && !is_known(&target.path))
}

/// Known only where the call spells out all that it writes, once.
fn size_after(line: &Line<'_>, subject: &Subject<'_>, target: &Target) -> Option<u64> {
    match subject.act {
        Act::File { operation: FileOperation::Write { content, .. }, .. } => Some(content.len() as u64),
        Act::Run { invocation, index } if line.changers_before(index).all(|earlier| earlier.targets.is_empty()) => {
            let before =
                if target.effect == Effect::Append { line.host.file_size(&target.path).unwrap_or(0) } else { 0 };
            Some(before + printed(invocation)?.len() as u64)
        }
        _ => None,
    }
}

fn printed(invocation: &Invocation) -> Option<&str> {
    let [write] = &invocation.writes[..] else { return None };
    let is_exact = matches!(&*invocation.program, "echo" | "cat")
        && !invocation.is_unordered
        && !invocation.words.iter().any(|word| word.is_glob)
        && !write.content.is_empty()
        && is_known(&write.content);
    is_exact.then_some(&*write.content)
}
