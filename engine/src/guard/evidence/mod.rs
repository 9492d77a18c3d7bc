//! Looks at the disk and the repository, to see what a call would really destroy.
//!
//! Once a rule has fired, only a positive "nothing" lets a command through. When git cannot answer, or the
//! answer may be stale by the time the command runs, the rule stands.

mod commits;
mod conclusion;
mod discards;
mod disposable;
mod earlier;
mod files;
mod filters;
mod history;
mod hooks;
#[cfg(feature = "binary")]
mod linked_trees;
#[cfg(feature = "binary")]
mod precautions;
mod remotes;
mod removal;
mod repository;
mod staging;
mod stashes;
mod status;
mod survey;

use super::effects::Target;
use super::line::Line;
use super::subject::{Act, Subject};
use crate::rules::format::{Effect, Loss};
use crate::shell::Invocation;
use crate::stakes::{Doubt, Item, LARGEST_FILE, LARGEST_SAVE, MOST_FILES, Need, Stake};
pub use conclusion::{Evidence, describe_doubt, describe_stakes};
#[cfg(feature = "binary")]
pub use disposable::is_in_cache;
pub use disposable::{is_build_output, is_cache};
use earlier::Earlier;
#[cfg(feature = "binary")]
pub use linked_trees::staged_in_linked_trees;
#[cfg(feature = "binary")]
pub use precautions::Precautions;
use removal::Removal;
pub use status::WorkingTree;
#[cfg(feature = "binary")]
pub use survey::Survey;

/// What `subject` would destroy of the kind `loss`. `targets` are the paths that the rule is about.
pub fn weigh(loss: Loss, line: &Line<'_>, subject: &Subject<'_>, targets: &[Target]) -> Evidence {
    let (host, index) = (line.host, subject.index());
    let is_remote = subject.invocation().is_some_and(|invocation| invocation.remote);
    Evidence::of(match (loss, subject.act) {
        // Unlike git's discards, clean-up is routine: on another machine, or with no known path, it passes.
        (Loss::Uncommitted | Loss::OutsideData, _) if is_remote => Vec::new(),
        (Loss::Uncommitted, _) => {
            let writes = targets.iter().any(|target| target.effect == Effect::Write);
            let mut stakes = relieved(Removal::of(line, index, targets).work(host, writes), line, index);
            stakes.extend(targets.iter().filter_map(|target| removal::gained_work(line, index?, target)));
            stakes
        }
        (Loss::Hook, _) => targets.iter().filter_map(|target| hooks::at_stake(host, subject, target)).collect(),
        (Loss::OutsideData, _) => Removal::of(line, index, targets).outside_data(host),
        (Loss::TooLargeToSave, _) => too_large(destroyed(line, subject)),
        (_, Act::Run { invocation, .. }) => discards::stakes(loss, invocation, line, index),
        // A file tool names no revision or branch, so the question is about the repository as a whole.
        (_, Act::File { .. } | Act::Other { .. }) => discards::stakes(
            loss,
            &Invocation { folder: host.folder().to_owned(), ..Invocation::default() },
            line,
            None,
        ),
    })
}

/// All that `subject` would destroy on this machine, whether or not a rule is about it.
pub fn destroyed(line: &Line<'_>, subject: &Subject<'_>) -> Vec<Stake> {
    let mut stakes = match subject.act {
        Act::Run { invocation, .. } if invocation.remote => return Vec::new(),
        Act::Run { invocation, index } if invocation.program == "git" => discards::destroyed(line, index),
        _ => Vec::new(),
    };
    if subject.targets.iter().any(removal::destroys) {
        let removed = Removal::of(line, subject.index(), &subject.targets).stakes(line.host);
        stakes.extend(relieved(removed, line, subject.index()));
    }
    stakes
}

fn relieved(stakes: Vec<Stake>, line: &Line<'_>, index: Option<usize>) -> Vec<Stake> {
    let Some(index) = index.filter(|_| stakes.iter().any(|stake| stake.need > Need::Copy)) else { return stakes };
    let earlier = Earlier::than(line, index);
    stakes.into_iter().map(|stake| earlier.relieve(stake, line.host)).collect()
}

/// The stakes that keep the others from fitting into one save.
fn too_large(mut stakes: Vec<Stake>) -> Vec<Stake> {
    stakes.retain(|stake| match stake.item {
        Item::File(_) | Item::Unknown(Doubt::TooMany(_)) => stake.need > Need::Nothing,
        _ => false,
    });
    let size = |stake: &Stake| stake.file().map_or(u64::MAX, |file| file.size);
    let total = stakes.iter().map(size).fold(0, u64::saturating_add);
    if stakes.len() <= MOST_FILES && total <= LARGEST_SAVE {
        stakes.retain(|stake| size(stake) > LARGEST_FILE);
    }
    stakes.into_iter().map(|stake| Stake { need: Need::Stop, ..stake }).collect()
}
