//! What a commit would hold: the index, and whatever the line stages on the way to it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::revision::{Extent, Revision, text_before};
use crate::guard::disk;
use crate::guard::effects::{self, Route, Target};
use crate::guard::evidence::WorkingTree;
use crate::guard::line::Line;
use crate::host::Host;
use crate::paths::{self, is_within};
use crate::rules::format::Effect;
use crate::shell::{Invocation, UNKNOWN, Value, is_known};
use crate::wildcard;

pub struct CommitFile {
    /// A new file is written, one that the last commit has is edited, and the rest are removed.
    pub target: Target,
    text: Text,
}

enum Text {
    Known(Rc<Revision>),
    /// `written` is what the line puts there, if it changes the file.
    InRepository {
        root: String,
        is_from_index: bool,
        written: Option<Option<String>>,
    },
}

impl CommitFile {
    #[cfg(feature = "binary")]
    pub fn known(path: &str, before: Option<&str>, after: Option<&str>) -> Self {
        let extent = if after.is_some() { Extent::Whole } else { Extent::Gone };
        let revision = Revision::new(before.unwrap_or("").to_owned(), after.unwrap_or("").to_owned(), extent);
        CommitFile { target: target(path, before.is_some(), after.is_some()), text: Text::Known(revision.into()) }
    }
}

fn target(path: &str, was_there: bool, is_there: bool) -> Target {
    let effect = match (was_there, is_there) {
        (_, false) => Effect::Remove,
        (true, true) => Effect::Edit,
        (false, true) => Effect::Write,
    };
    Target { route: Route::Commit, ..Target::plain(effect, path.to_owned()) }
}

/// One path that differs from the last commit.
#[derive(Clone, Copy, Default)]
struct Entry {
    is_committed: bool,
    is_ignored: bool,
    is_on_disk: bool,
    is_written_here: bool,
    staged: Option<Staged>,
}

#[derive(Clone, Copy, PartialEq)]
enum Staged {
    AsOnDisk,
    Earlier,
    Deletion,
}

impl Entry {
    fn is_tracked(&self) -> bool {
        self.staged.map_or(self.is_committed, |staged| staged != Staged::Deletion)
    }

    fn stage(&mut self) {
        self.staged = Some(if self.is_on_disk { Staged::AsOnDisk } else { Staged::Deletion });
    }
}

struct Index<'a> {
    host: &'a dyn Host,
    root: &'a str,
    entries: BTreeMap<String, Entry>,
}

/// For the `git commit` or `git add` at `index`.
pub fn files(line: &Line<'_>, index: usize) -> Option<Vec<CommitFile>> {
    let (host, git) = (line.host, &*line.invocations[index]);
    let is_elsewhere = git.environment.keys().any(|name| matches!(&**name, "GIT_DIR" | "GIT_INDEX_FILE"));
    let root =
        disk::working_tree(host, &git.folder).filter(|_| is_known(&git.folder) && !git.remote && !is_elsewhere)?;
    // A merge's commit holds other people's changes, and a trial holds none.
    if git.arguments.has("--dry-run") || host.git(root, &["rev-parse", "--quiet", "--verify", "MERGE_HEAD"]).is_some() {
        return None;
    }
    let mut staging = Index::read(host, root)?;
    let mut earlier: Vec<_> = line.changers_before(index).filter(|earlier| earlier.index < index).collect();
    earlier.reverse();
    for run in earlier.iter().map(|earlier| &earlier.invocation).filter(|run| !run.remote) {
        staging.follow(run);
        if run.program == "git" && run.arguments.subcommand() == "commit" {
            staging.entries.retain(|_, entry| entry.staged.take() != Some(Staged::AsOnDisk));
        }
    }
    staging.follow(git);
    if git.arguments.subcommand() == "add" && !git.arguments.operands.is_empty() {
        staging.entries.retain(|path, _| selects(&git.arguments.operands, &git.folder, root, path));
    }
    let file = |(path, entry): (&String, &Entry)| {
        let staged = entry.staged.filter(|staged| entry.is_committed || *staged != Staged::Deletion)?;
        let written = entry.is_written_here.then(|| text_before(line, Some(index), path));
        let text = Text::InRepository { root: root.to_owned(), is_from_index: staged == Staged::Earlier, written };
        Some(CommitFile { target: target(path, entry.is_committed, staged != Staged::Deletion), text })
    };
    Some(staging.entries.iter().filter_map(file).collect())
}

impl<'a> Index<'a> {
    fn read(host: &'a dyn Host, root: &'a str) -> Option<Self> {
        let status = WorkingTree { host, root }.status(root, &[], true)?;
        let mut entries = BTreeMap::new();
        for change in status.changes {
            let staged = match (change.staged, change.unstaged) {
                (b'.', _) => None,
                (b'D', _) => Some(Staged::Deletion),
                (_, b'.') => Some(Staged::AsOnDisk),
                _ => Some(Staged::Earlier),
            };
            let (is_committed, is_on_disk) =
                (change.staged != b'A' && change.unstaged != b'A', disk::exists(host, &change.path));
            entries.insert(change.path, Entry { is_committed, is_on_disk, staged, ..Entry::default() });
        }
        for (paths, is_ignored) in [(status.untracked, false), (status.ignored, true)] {
            for path in paths {
                let entry = entries.entry(path).or_default();
                (entry.is_on_disk, entry.is_ignored) = (true, is_ignored);
            }
        }
        Some(Index { host, root, entries })
    }

    fn follow(&mut self, run: &Invocation) {
        let arguments = &run.arguments;
        let is_git = run.program == "git" && disk::working_tree(self.host, &run.folder) == Some(self.root);
        let subcommand = if is_git && !arguments.has("--dry-run") { arguments.subcommand() } else { "" };
        let keeps_file = subcommand == "rm" && arguments.has("--cached");
        for target in effects::of_run(run, self.host).iter().filter(|_| !keeps_file) {
            self.note_change(target, matches!(subcommand, "rm" | "mv"));
        }
        let is_selected = |path: &str| selects(&arguments.operands, &run.folder, self.root, path);
        let is_whole = arguments.operands.is_empty();
        // As in `git add $(git diff --name-only)`.
        let is_listed_by_git = arguments
            .operands
            .iter()
            .any(|it| it.text.strip_prefix("./").is_some_and(|rest| rest.chars().eq([UNKNOWN])));
        if keeps_file || (subcommand == "add" && arguments.has("--force")) {
            let named = arguments.operands.iter().map(|operand| paths::absolute(&run.folder, &operand.text));
            for path in named.filter(|path| self.host.file_size(path).is_some()).collect::<Vec<_>>() {
                let entry = self.entry_for(&path);
                self.entries.entry(path).or_insert(entry);
            }
        }
        for (path, entry) in &mut self.entries {
            match subcommand {
                "add" | "stage" if arguments.has("--intent-to-add") => {}
                "add" | "stage" if is_listed_by_git && entry.is_tracked() => entry.stage(),
                "add" | "stage" if is_selected(path) || (is_whole && arguments.has("-A --all -u --update")) => {
                    let takes_new = !arguments.has("-u --update") && (!entry.is_ignored || arguments.has("-f --force"));
                    if entry.is_tracked() || takes_new {
                        entry.stage();
                    }
                }
                "rm" if keeps_file && is_selected(path) => entry.staged = Some(Staged::Deletion),
                "reset" if !arguments.has("--soft") && (is_selected(path) || names_no_path(run)) => entry.staged = None,
                "restore" if arguments.has("--staged") && is_selected(path) => entry.staged = None,
                "commit" if entry.is_tracked() && (arguments.has("--all") || is_selected(path)) => entry.stage(),
                "commit" if !is_whole && !arguments.has("--include") && !is_selected(path) => entry.staged = None,
                _ => {}
            }
        }
    }

    /// For a path that `git status` did not list.
    fn entry_for(&self, path: &str) -> Entry {
        let is_in_ignored = paths::ancestors(path).any(|above| self.entries.get(above).is_some_and(|it| it.is_ignored));
        let is_on_disk = disk::exists(self.host, path);
        let would_be_ignored = || self.host.git(self.root, &["check-ignore", "--", path]).is_some();
        let is_ignored = is_in_ignored || (!is_on_disk && would_be_ignored());
        Entry { is_committed: is_on_disk && !is_ignored, is_ignored, is_on_disk, ..Entry::default() }
    }

    fn note_change(&mut self, target: &Target, is_staged: bool) {
        let is_plain = is_known(&target.path) && !target.is_glob && !target.if_empty;
        let changes_text = !matches!(target.effect, Effect::Disarm | Effect::PermissionsTree);
        if !is_plain || !changes_text || !is_within(&target.path, self.root) {
            return;
        }
        let stays = matches!(target.effect, Effect::Write | Effect::Append | Effect::Edit);
        if !self.entries.contains_key(&target.path) && !disk::is_folder(self.host, &target.path) {
            self.entries.insert(target.path.clone(), self.entry_for(&target.path));
        }
        let is_reached = |path: &str| path == target.path || (!stays && is_within(path, &target.path));
        for (_, entry) in self.entries.iter_mut().filter(|(path, _)| is_reached(path)) {
            (entry.is_on_disk, entry.is_written_here) = (stays, true);
            match entry.staged {
                _ if is_staged => entry.stage(),
                Some(Staged::AsOnDisk) => entry.staged = Some(Staged::Earlier),
                _ => {}
            }
        }
    }
}

fn names_no_path(reset: &Invocation) -> bool {
    reset.arguments.operands.iter().all(|operand| operand.text == "HEAD")
}

/// Whether git's `pathspecs`, given in `folder`, take in `path`.
fn selects(pathspecs: &[Value], folder: &str, root: &str, path: &str) -> bool {
    let covers = |pathspec: &str| {
        let pattern = match pathspec.strip_prefix(":/").or(pathspec.strip_prefix(":(top)")) {
            Some(from_root) => paths::absolute(root, from_root),
            None => paths::absolute(folder, pathspec),
        };
        is_within(path, &pattern) || paths::ancestors(path).any(|above| wildcard::matches(&pattern, above))
    };
    let excluded =
        |it: &'_ Value| [":!", ":^", ":(exclude)"].iter().find_map(|mark| Some(covers(it.text.strip_prefix(mark)?)));
    // The shell's `*` leaves out names that start with a dot.
    let is_hidden = |it: &Value| it.is_glob && it.text == "*" && path[folder.len().min(path.len())..].starts_with("/.");
    let mut included = pathspecs.iter().filter(|it| excluded(it).is_none()).peekable();
    let is_included = if included.peek().is_some() {
        included.any(|it| covers(&it.text) && !is_hidden(it))
    } else {
        !pathspecs.is_empty()
    };
    is_included && !pathspecs.iter().any(|it| excluded(it) == Some(true))
}

/// The text of `path` in the last commit and in this one. A renamed file is compared with its other self.
pub fn revision(host: &dyn Host, files: &[CommitFile], path: &str) -> Option<Rc<Revision>> {
    const MOST_COMPARED: usize = 20;
    let file = files.iter().find(|file| file.target.path == path)?;
    let own = file.revision(host)?;
    let wanted = match file.target.effect {
        Effect::Write => Effect::Remove,
        Effect::Remove => Effect::Write,
        _ => return Some(own),
    };
    let mut others: Vec<_> = files.iter().filter(|other| other.target.effect == wanted).collect();
    others.sort_by_key(|other| paths::file_name(&other.target.path) != paths::file_name(path));
    let renamed = others.into_iter().take(MOST_COMPARED).filter_map(|other| other.revision(host)).find_map(|other| {
        let (old, new) = if wanted == Effect::Remove { (&other, &own) } else { (&own, &other) };
        is_similar(old.before(host), &new.after)
            .then(|| Revision::new(old.before(host).to_owned(), new.after.clone(), own.extent))
    });
    Some(renamed.map_or(own, Rc::new))
}

fn is_similar(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| text.lines().collect::<BTreeSet<_>>());
    2 * old.intersection(&new).count() > old.len().max(new.len())
}

impl CommitFile {
    fn revision(&self, host: &dyn Host) -> Option<Rc<Revision>> {
        let (root, is_from_index, written) = match &self.text {
            Text::Known(revision) => return Some(Rc::clone(revision)),
            Text::InRepository { root, is_from_index, written } => (root, *is_from_index, written),
        };
        let Target { path, effect, .. } = &self.target;
        let name = path.strip_prefix(root.trim_end_matches('/'))?.trim_start_matches('/');
        let (after, extent) = match written {
            _ if *effect == Effect::Remove => (String::new(), Extent::Gone),
            _ if is_from_index => (host.git(root, &["cat-file", "blob", &format!(":{name}")])?, Extent::Whole),
            Some(text) => (text.clone()?, Extent::Whole),
            None => (host.read_file(path)?, Extent::Whole),
        };
        Some(Rc::new(match effect {
            Effect::Write => Revision::new(String::new(), after, extent),
            _ => Revision::since_commit(root, format!("HEAD:{name}"), after, extent),
        }))
    }
}
