//! Putting a record back: planned first, so that the person sees what would happen. Nothing is deleted.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use checkrein_engine::binary::saves::Need;

use super::capture::Capture;
use super::commits::Receiver;
use super::record::{Content, History, Kind, LeftOut, Record, Role, SavedFile, SavedRef};
use super::store::{Store, Stored, checksum};
use crate::sys::git::Queries;
use crate::sys::{files, nodes, os, os_text};

const NO_HURRY: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub struct Selection {
    /// Only what is at or below these. With any, commits stay as they are.
    pub paths: Vec<PathBuf>,
    /// Files go into this folder, and the repository stays as it is.
    pub to: Option<PathBuf>,
}

pub struct Plan<'a> {
    stored: &'a Stored,
    pub files: Vec<FileStep<'a>>,
    pub refs: Vec<RefStep<'a>>,
    /// How many of the selected files are as they were saved.
    pub in_place: usize,
    /// What was left out of the save, and is gone.
    pub beyond_help: Vec<&'a LeftOut>,
}

pub struct FileStep<'a> {
    pub saved: &'a SavedFile,
    pub path: PathBuf,
    pub replaces: bool,
}

pub struct RefStep<'a> {
    history: &'a History,
    pub saved: &'a SavedRef,
    /// `None` for a stash.
    pub branch: Option<String>,
}

impl Selection {
    pub fn includes(&self, path: &str) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|wanted| os_text::to_path(path).starts_with(wanted))
    }

    fn destination(&self, path: &str, project: &str) -> PathBuf {
        let path = os_text::to_path(path);
        let Some(folder) = &self.to else { return path.into_owned() };
        let below = path.strip_prefix(os_text::to_path(project)).or_else(|_| path.strip_prefix("/"));
        folder.join(below.unwrap_or(&path))
    }
}

impl<'a> Plan<'a> {
    pub fn new(stored: &'a Stored, selection: &Selection) -> Self {
        let Record { kept, folder, .. } = &stored.record;
        let is_gone = |it: &&LeftOut| selection.includes(&it.path) && !is_taken(&os_text::to_path(&it.path));
        let beyond_help = kept.left_out.iter().filter(is_gone).collect();
        let mut plan = Plan { stored, files: Vec::new(), refs: Vec::new(), in_place: 0, beyond_help };
        let on_disk: BTreeSet<_> =
            kept.files.iter().filter(|file| file.role.blob().is_none()).map(|file| &file.path).collect();
        let git = Queries::until(Instant::now() + NO_HURRY);
        for saved in kept.files.iter().filter(|file| selection.includes(&file.path)) {
            let mut path = around_obstacles(&selection.destination(&saved.path, folder), saved);
            let mut is_in_place = holds(&path, saved) || (saved.role == Role::Filler && is_taken(&path));
            if let Some(blob) = saved.role.blob() {
                is_in_place |= selection.to.is_none() && is_staged(&git, &saved.path, blob);
                if on_disk.contains(&saved.path) || is_taken(&path) {
                    path = around_obstacles(&with_suffix(&path, ".staged"), saved);
                    is_in_place |= holds(&path, saved);
                }
            }
            if is_in_place {
                plan.in_place += 1;
            } else {
                plan.files.push(FileStep { saved, replaces: is_taken(&path), path });
            }
        }
        if selection.paths.is_empty() && selection.to.is_none() {
            kept.histories.iter().for_each(|history| plan.add_refs(history));
        }
        plan
    }

    fn add_refs(&mut self, history: &'a History) {
        let receiver = Receiver::new(history);
        // The oldest stash goes back first, so that they stand in their old order.
        for saved in history.refs.iter().rev().filter(|saved| !receiver.holds(saved)) {
            let branch = (!saved.is_stash()).then(|| receiver.free_branch(saved, self.stored.id()));
            self.refs.push(RefStep { history, saved, branch });
        }
    }

    /// The files that are a reason for an undo.
    pub fn work(&self) -> impl Iterator<Item = &FileStep<'a>> {
        self.files.iter().filter(|step| matches!(step.saved.role, Role::Work | Role::Staged(_)))
    }

    /// The branch on which a checkpoint was taken, if its files would now be put on another.
    pub fn other_branch(&self) -> Option<&'a str> {
        let history = self.stored.record.kept.histories.first().filter(|_| self.work().next().is_some())?;
        let then = history.refs.iter().find(|saved| saved.is_current)?;
        let git = Queries::until(Instant::now() + NO_HURRY);
        let now = git.ask(&self.stored.record.folder, &["symbolic-ref", "--quiet", "HEAD"])?;
        then.branch().filter(|_| now.trim_end() != then.name)
    }

    /// Saves the files that would be replaced, whatever their size. It is an error if one cannot be.
    pub fn save_replaced(&self, store: &Store, session: &str) -> io::Result<Stored> {
        let mut capture = Capture::new(store, Instant::now() + NO_HURRY);
        (capture.largest_file, capture.room) = (u64::MAX, u64::MAX);
        for step in self.files.iter().filter(|step| step.replaces) {
            capture.add_file(&os_text::from_os(&step.path), Role::Work, Need::Stop).map_err(|gap| {
                io::Error::other(format!(
                    "{} could not be saved first ({gap}), so nothing was changed",
                    step.path.display()
                ))
            })?;
        }
        let cause = format!("checkrein undo {}", self.stored.id());
        store.put_record(Record::new(Kind::Undo, session, &self.stored.record.folder, &cause, capture.kept))
    }

    pub fn restore_file(&self, store: &Store, step: &FileStep<'_>) -> io::Result<()> {
        let FileStep { saved, path, .. } = step;
        let bytes = if let Content::Bytes(name) = &saved.content { store.content(name)? } else { Vec::new() };
        self.make_folders(path, &saved.path)?;
        match &saved.content {
            Content::Bytes(_) => files::write_atomically(path, &[&bytes], saved.mode, false),
            Content::Link(target) => nodes::put_link(path, &os_text::to_path(target)),
            Content::Folder => fs::create_dir_all(path).and_then(|()| os::set_mode(path, saved.mode)),
        }
    }

    /// Makes the missing folders above `path`, with the modes of those above `original`.
    fn make_folders(&self, path: &Path, original: &str) -> io::Result<()> {
        const OWNER: u32 = 0o700;
        let folders =
            path.ancestors().zip(Path::new(original).ancestors().map(Some).chain(std::iter::repeat(None))).skip(1);
        let missing: Vec<_> = folders.take_while(|(folder, _)| !folder.exists()).collect();
        for (folder, original) in missing.into_iter().rev() {
            fs::create_dir_all(folder).map_err(files::naming(folder))?;
            if let Some(mode) = original.and_then(|it| self.stored.record.kept.folder_modes.get(it.to_str()?)) {
                os::set_mode(folder, mode | OWNER)?;
            }
        }
        Ok(())
    }
}

impl RefStep<'_> {
    pub fn restore(&self, store: &Store) -> io::Result<()> {
        Receiver::new(self.history).restore(store, self.saved, self.branch.as_deref())
    }
}

fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// `path`, with `.restored` after each name at which there is now another kind of thing: a folder in a file's place,
/// or a file or link in a folder's. Making room would delete that, and following the link would write elsewhere.
fn around_obstacles(path: &Path, saved: &SavedFile) -> PathBuf {
    let (mut clear, count) = (PathBuf::new(), path.components().count());
    for (number, name) in (1..).zip(path.components()) {
        let needs_folder = number < count || saved.content == Content::Folder;
        let is_obstacle = |there: fs::Metadata| {
            if needs_folder { !there.is_dir() } else { !there.is_file() && !there.is_symlink() }
        };
        clear.push(name);
        while clear.symlink_metadata().is_ok_and(is_obstacle) {
            clear = with_suffix(&clear, ".restored");
        }
    }
    clear
}

fn holds(path: &Path, saved: &SavedFile) -> bool {
    let Ok(there) = path.symlink_metadata() else { return false };
    match &saved.content {
        Content::Folder => there.is_dir(),
        Content::Link(target) => fs::read_link(path).is_ok_and(|found| found == os_text::to_path(target)),
        Content::Bytes(name) => {
            let has_mode = os::mode(&there) == saved.mode || saved.role.blob().is_some();
            let has_bytes = || nodes::read(path, saved.size).is_ok_and(|bytes| checksum(bytes) == *name);
            there.is_file() && has_mode && has_bytes()
        }
    }
}

fn is_staged(git: &Queries, path: &str, blob: &str) -> bool {
    let path = os_text::to_path(path);
    let Some(folder) = path.ancestors().skip(1).find(|folder| folder.is_dir()) else { return false };
    let pathspec = format!(":(literal){}", os_text::from_os(path.strip_prefix(folder).unwrap_or(&path)));
    git.ask(&os_text::from_os(folder), &["ls-files", "--stage", "--", &pathspec]).is_some_and(|it| it.contains(blob))
}
