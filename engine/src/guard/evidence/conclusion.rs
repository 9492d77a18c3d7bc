//! What the stakes mean for a rule, and the sentence that says so.

use crate::paths::{self, is_within};
use crate::stakes::{Doubt, File, FileState, Item, MOST_FILES, Need, Stake, readable_size};

pub enum Evidence {
    Safe,
    /// `is_complete` is false if there may be more.
    AtStake {
        stakes: Vec<Stake>,
        is_complete: bool,
    },
    Unknown(Doubt),
}

impl Evidence {
    /// Counts only what can stop a call.
    pub fn of(stakes: Vec<Stake>) -> Self {
        let (mut known, mut doubts) = (Vec::new(), Vec::new());
        for stake in stakes.into_iter().filter(|stake| stake.need >= Need::CopyOrStop) {
            match stake.item {
                Item::Unknown(doubt) => doubts.push(doubt),
                _ => known.push(stake),
            }
        }
        // What a copy would excuse is not the reason for a stop.
        let stops = known.iter().any(|stake| stake.need == Need::Stop);
        match doubts.into_iter().next() {
            Some(doubt) if !stops || matches!(doubt, Doubt::TooMany(_)) => Evidence::Unknown(doubt),
            None if known.is_empty() => Evidence::Safe,
            doubt => Evidence::AtStake { stakes: known, is_complete: doubt.is_none() },
        }
    }
}

pub fn describe_doubt(doubt: &Doubt) -> String {
    match doubt {
        Doubt::NoAnswer | Doubt::Anywhere(_) => String::new(),
        Doubt::NoAnswerAbout(path) => format!("Git failed to say what {path} holds."),
        Doubt::OutOfTime => "There was not enough time to find out whether anything would be lost.".to_owned(),
        Doubt::OutOfSight(path) => format!("{path} is on a drive that cannot be looked into from here."),
        Doubt::TooMany(path) => format!("At stake: more than {MOST_FILES} files in {path}."),
        Doubt::Stale => "An earlier command on this line may change what is at stake; on a line of its own this \
                         passes if nothing would be lost."
            .to_owned(),
        Doubt::StaleAbout(path) => format!("An earlier command on this line may put changes into {path}."),
        Doubt::Fetched => "An earlier command on this line fetches that branch.".to_owned(),
        Doubt::Mainline(branch) => format!("{branch} is a main branch."),
    }
}

/// Paths in `project` are given from there.
pub fn describe_stakes(stakes: &[Stake], project: &str, with_subjects: bool) -> String {
    const MOST_NAMED: usize = 10;
    const LONGEST_SUBJECT: usize = 60;
    let short = |path: &str| path.strip_prefix(&format!("{project}/")).unwrap_or(path).to_owned();
    let (mut kinds, mut data): (Vec<(&str, Vec<String>)>, Vec<&File>) = Default::default();
    for stake in stakes {
        let (kind, names) = match &stake.item {
            Item::File(file) => match file.state {
                FileState::Changed => ("changes to", vec![short(&file.path)]),
                FileState::Overlooked => ("changes that git was told to overlook in", vec![short(&file.path)]),
                FileState::Hook => ("the hook", vec![short(&file.path)]),
                FileState::Untracked => ("the untracked files", vec![short(&file.path)]),
                _ => {
                    data.push(file);
                    continue;
                }
            },
            Item::Staged(staged) => ("changes to", vec![short(&staged.path)]),
            Item::Commits(commits) => match commits.holder.as_ref().filter(|holder| holder.starts_with("stash@")) {
                Some(stash) if !with_subjects => ("the stash", vec![stash.clone()]),
                None if !with_subjects => {
                    ("the commits", commits.listed.iter().map(|(id, _)| format!("{id:.7}")).collect())
                }
                Some(stash) => ("the stash", vec![format!("{stash} ({})", commits.listed[0].1)]),
                None => {
                    let name = |(id, subject): &(String, String)| format!("{id:.7} ({subject:.LONGEST_SUBJECT$})");
                    ("the commits", commits.listed.iter().map(name).collect())
                }
            },
            Item::Unknown(_) => continue,
        };
        match kinds.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, known)) => known.extend(names),
            None => kinds.push((kind, names)),
        }
    }
    let listed = kinds.into_iter().map(|(kind, mut names)| {
        names.dedup();
        match names.split_at_checked(MOST_NAMED) {
            Some((named, more @ [_, ..])) => format!("{kind} {} and {} more", named.join(", "), more.len()),
            _ => format!("{kind} {}", names.join(", ")),
        }
    });
    format!("At stake: {}.", listed.chain(summary(&data)).collect::<Vec<_>>().join("; "))
}

/// The count, the size, and the deepest folder that holds them all.
fn summary(files: &[&File]) -> Option<String> {
    let holds_all = |folder: &&str| files.iter().all(|file| is_within(&file.path, folder));
    let folder = paths::ancestors(&files.first()?.path).skip(1).find(holds_all)?;
    let size = readable_size(files.iter().map(|file| file.size).sum());
    Some(match files {
        [only] => format!("1 file ({size}), {}", only.path),
        _ => format!("{} files ({size}) in {folder}", files.len()),
    })
}
