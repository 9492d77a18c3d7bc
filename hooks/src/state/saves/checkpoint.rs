//! A checkpoint: all in a project that is not committed or not pushed. It covers what no guard can see.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use checkrein_engine::Host;
use checkrein_engine::binary::saves::{Doubt, FileState, Item, LARGEST_FILE, Need, Stake, uncommitted};
use jiff::{SignedDuration, Timestamp};

use super::capture::{Capture, worth_saving};
use super::gap::Gap;
use super::record::{History, Kept, Kind, Record, SavedFile};
use super::store::{Store, Stored, checksum};
use super::{commits, tips};
use crate::sys::files::RealPath;
use crate::sys::git::Queries;
use crate::sys::git_files::GitFiles;
use crate::sys::machine::Machine;
use crate::sys::{dirs, files, os_text};

/// For a file that git ignores or does not manage. A `.env` or a small database fits, and a data set does not.
const LARGEST_IGNORED: u64 = 16 << 20;
/// After this many packs of new commits, all unpushed ones are packed afresh.
const LONGEST_CHAIN: usize = 16;
/// A checkpoint with nothing new stands for the next one too, until it is this old.
const REUSED_FOR: SignedDuration = SignedDuration::from_hours(12);

pub struct Checkpoint {
    /// `None` if there was nothing to keep.
    pub stored: Option<Stored>,
    pub project: String,
    pub gaps: Vec<(Need, Gap)>,
}

/// `None` for a session in the home folder or above it, which is no project.
pub fn take(
    folder: &Machine,
    kind: Kind,
    session: &str,
    cause: &str,
    time: Duration,
) -> io::Result<Option<Checkpoint>> {
    let (store, deadline) = (Store::open()?, Instant::now() + time);
    let machine = folder.until(deadline);
    let project = machine.real_path(machine.project()).unwrap_or_default();
    if dirs::home()?.real().is_ok_and(|home| home.starts_with(os_text::to_path(&project))) {
        return Ok(None);
    }
    let pointer = latest_path(&store, &project);
    let (stakes, (latest, history)) = thread::scope(|scope| {
        let history = scope.spawn(|| {
            let latest = fs::read_to_string(&pointer).ok().and_then(|name| store.record(&name).ok());
            let earlier = latest.as_ref().and_then(|latest| latest.record.kept.histories.first());
            let history = history(&store, &project, earlier, deadline);
            (latest, history)
        });
        (uncommitted(&machine), history.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });

    let nothing = Kept::default();
    let mut capture = Capture::new(&store, deadline).knowing(latest.as_ref().map_or(&nothing, |it| &it.record.kept));
    worth_saving(stakes).iter().for_each(|stake| add(&mut capture, stake, &project));
    let (history, gap) = history;
    capture.kept.histories.extend(history);
    let Capture { kept, mut gaps, .. } = capture;
    gaps.extend(gap.map(|gap| (Need::Copy, gap)));

    let is_current = |latest: &Stored| {
        let Record { kept: earlier, .. } = &latest.record;
        let is_recent = Timestamp::now().duration_since(latest.record.time()) < REUSED_FOR;
        is_recent && latest.record.session == session && has_same_content(earlier, &kept)
    };
    let stored = if latest.as_ref().is_some_and(is_current) {
        latest
    } else if kept.is_empty() && kept.left_out.is_empty() {
        None
    } else {
        let stored = store.put_record(Record::new(kind, session, &project, cause, kept))?;
        point_to(&pointer, &stored.name)?;
        Some(stored)
    };
    Ok(Some(Checkpoint { stored, project, gaps }))
}

fn latest_path(store: &Store, project: &str) -> PathBuf {
    store.folder.join("latest").join(checksum(project))
}

/// A torn pointer costs only time. Replacing a file by renaming makes some file systems wait for the disk.
fn point_to(pointer: &Path, name: &str) -> io::Result<()> {
    _ = fs::remove_file(pointer);
    files::write_private(pointer, &[name.as_bytes()])
}

/// A file that has only now settled has a stamp that spares the next checkpoint reading it, if it is large.
fn has_same_content(earlier: &Kept, now: &Kept) -> bool {
    const WORTH_A_STAMP: u64 = 64 << 10;
    let is_same = |(earlier, now): (&SavedFile, &SavedFile)| {
        let stamp = if now.size < WORTH_A_STAMP { earlier.stamp.clone() } else { now.stamp.clone() };
        *earlier == SavedFile { stamp, ..now.clone() }
    };
    (&earlier.histories, &earlier.left_out, earlier.files.len()) == (&now.histories, &now.left_out, now.files.len())
        && earlier.files.iter().zip(&now.files).all(is_same)
}

fn add(capture: &mut Capture<'_>, stake: &Stake, project: &str) {
    let state = stake.file().map(|file| file.state);
    let is_ignored = matches!(state, Some(FileState::Ignored | FileState::Unversioned));
    capture.largest_file = if is_ignored { LARGEST_IGNORED } else { LARGEST_FILE };
    match &stake.item {
        Item::File(_) if stake.need == Need::Nothing => {}
        Item::Unknown(Doubt::NoAnswerAbout(path)) => {
            capture.leave_out(path, Need::Stop, Gap::Failed(format!("git failed to say what {path} holds")));
        }
        _ => capture.add(stake, project),
    }
}

/// Where the branches, the stashes and the detached HEADs stand, with as many of the unpushed commits as fit.
fn history(
    store: &Store,
    project: &str,
    earlier: Option<&History>,
    deadline: Instant,
) -> (Option<History>, Option<Gap>) {
    let git = Queries::until(deadline);
    let is_repository = os_text::to_path(project).join(".git").exists();
    let Some(refs) = is_repository.then(|| tips::local(&git, project)).flatten().filter(|refs| !refs.is_empty()) else {
        return (None, git.is_out_of_time().then_some(Gap::OutOfTime));
    };
    let earlier = earlier.filter(|earlier| earlier.packs.iter().all(|pack| store.renew(pack)));
    // With no packs there was no time for them, which there may be now.
    let earlier = earlier.filter(|earlier| !earlier.packs.is_empty());
    if let Some(same) = earlier.filter(|earlier| earlier.refs == refs) {
        return (Some(same.clone()), None);
    }
    let mut history = match commits::history(&git, project, refs) {
        Ok(history) => history,
        Err(gap) => return (None, Some(gap)),
    };
    let pushed = tips::pushed(&git, project);
    let on_top_of = |earlier: &History| {
        let bases: Vec<_> = earlier.refs.iter().map(|saved| saved.id.clone()).chain(pushed.clone()).collect();
        let tips = history.refs.iter().map(|saved| &*saved.id);
        let pack = match GitFiles::of(&os_text::to_path(project)).and_then(|files| files.pack(tips, &bases)) {
            Some(small) => store.put_content(&small).ok()?,
            None => commits::pack(store, &git, &history, &bases).ok()?,
        };
        Some(([&earlier.packs[..], &[pack]].concat(), earlier.is_whole))
    };
    let afresh = || match commits::pack(store, &git, &history, &pushed) {
        Ok(pack) => Ok((vec![pack], true)),
        // What is there now is too much, but what comes after it can be kept.
        Err(Gap::TooLarge(_)) => {
            let present: Vec<_> = history.refs.iter().map(|saved| saved.id.clone()).collect();
            Ok((vec![commits::pack(store, &git, &history, &present)?], false))
        }
        Err(gap) => Err(gap),
    };
    match earlier.filter(|earlier| earlier.packs.len() < LONGEST_CHAIN).and_then(on_top_of).map_or_else(afresh, Ok) {
        Ok((packs, has_all)) => {
            (history.packs, history.is_whole) = (packs, has_all && pushed.is_empty());
            (Some(history), None)
        }
        Err(gap) => (Some(history), Some(gap)),
    }
}
