//! What goes when files are removed or written over.

use super::disposable::{is_build_output, is_cache, is_in_cache, is_log};
use super::survey::Survey;
use crate::guard::disk::{self, Place};
use crate::guard::effects::{Route, Target};
use crate::guard::line::{Changer, Line};
use crate::guard::places::Places;
use crate::host::{self, FileKind, Host};
use crate::paths::{self, is_within};
use crate::rules::format::Effect;
use crate::shell::is_known;
use crate::stakes::{Doubt, File, FileState, Item, LARGEST_FILE, Need, Stake};
use crate::windows_paths;

/// The paths that some targets destroy, by how the call arrives at them.
#[derive(Default)]
pub struct Removal {
    /// Files that it names, to remove or to write over.
    named: Vec<String>,
    /// Files that it names to a command that would also take a folder.
    named_recursively: Vec<String>,
    /// Files that a pattern picks out.
    matched: Vec<String>,
    /// Folders, and all that `*` stands for.
    swept: Vec<String>,
    /// Each a folder, a name, and whether a folder of that name goes.
    searches: Vec<(String, String, bool)>,
    /// The source and the destination of each copy.
    copies: Vec<(String, String)>,
    /// Folders and patterns on a drive of Windows that the host cannot look into.
    out_of_sight: Vec<String>,
    has_unknown_path: bool,
}

impl Removal {
    /// `index` is the place on the line of the program that has the `targets`.
    pub fn of(line: &Line<'_>, index: Option<usize>, targets: &[Target]) -> Self {
        let (host, mut removal) = (line.host, Removal::default());
        let moves = index.map_or(Vec::new(), |index| moves_before(line, index));
        let is_move = targets.iter().any(|target| target.effect == Effect::Move);
        for target in targets.iter().filter(|target| destroys(target)) {
            if !is_known(&target.spelling.path) {
                removal.has_unknown_path |= target.effect != Effect::Write && !target.path.starts_with("/tmp/");
                continue;
            }
            if target.may_be_many()
                && windows_paths::is_out_of_sight(&target.path, host)
                && !is_disposable(&target.path)
            {
                removal.out_of_sight.push(target.path.clone());
            }
            let mut places = match (target.effect, &target.source) {
                (Effect::Write, Some(_)) => overwritten(host, target).into_iter().map(Place::Path).collect(),
                _ => disk::places(host, &target.spelling),
            };
            places.extend(moved_in(host, &moves, target).into_iter().map(Place::Path));
            places.into_iter().for_each(|place| removal.add(line, place, target));
            if !is_move {
                removal.copies.extend(disk::transfers(host, target));
            }
        }
        removal
    }

    fn add(&mut self, line: &Line<'_>, place: Place, target: &Target) {
        let host = line.host;
        let (Place::Path(path) | Place::Search { folder: path, .. }) = &place;
        let is_system = ["/dev", "/proc", "/sys"].iter().any(|folder| is_within(path, folder));
        if is_system || Places::new(host).is_scratch(path, line) {
            return;
        }
        let path = match place {
            Place::Path(path) => path,
            Place::Search { name, .. } if is_cache(&format!("/{name}")) => return,
            Place::Search { folder, name } => return self.searches.push((folder, name, target.takes_folders)),
        };
        let kind = host.file_kind(&path);
        let is_everything = target.spelling.is_glob && target.route == Route::Recursion;
        if is_everything && is_build_output(paths::parent(&path)) {
            self.swept.push(paths::parent(&path).to_owned());
        } else if kind == Some(FileKind::Folder) {
            self.swept.extend(target.takes_folders.then_some(path));
        } else if matches!(target.effect, Effect::Write | Effect::Edit) {
            // A write goes through a link, and a rename replaces it.
            self.named.extend((kind == Some(FileKind::Link)).then(|| disk::real(host, &path)));
            self.named.push(path);
        } else if is_everything {
            self.swept.push(path);
        } else if target.spelling.is_glob {
            self.matched.push(path);
        } else if target.route == Route::Recursion {
            self.named_recursively.push(path);
        } else {
            self.named.push(path);
        }
    }

    /// All that goes. Named files are taken as they are, without the time that asking git would cost.
    pub fn stakes(&self, host: &dyn Host) -> Vec<Stake> {
        let mut stakes = self.unnamed_stakes(host);
        stakes.extend(self.named_recursively_stakes(host));
        let mut doubtful = Vec::new();
        for path in self.named.iter().filter(|path| !path.contains("/.git/") || !path.ends_with(".lock")) {
            let Some(size) = host.file_size(path) else { continue };
            let may_be_built = is_build_output(path) || is_build_output(paths::parent(path));
            if size > LARGEST_FILE || may_be_built || is_in_cache(path, host.project()) {
                doubtful.push(path.clone());
            } else {
                let file = File { path: path.clone(), size, state: FileState::Named, tree: None };
                stakes.push(Stake {
                    item: Item::File(file),
                    need: if is_log(path) { Need::Nothing } else { Need::Copy },
                });
            }
        }
        stakes.extend(survey(host, &doubtful).into_iter().map(|stake| stake.at_most(Need::Copy)));
        // A large file that is copied over one of the same size is most likely that file again.
        let is_repeat = |file: &File| file.size > 1 << 20 && self.size_of_source(host, file) == Some(file.size);
        for stake in stakes.iter_mut().filter(|it| it.need == Need::Copy && it.file().is_some_and(is_repeat)) {
            stake.need = Need::Nothing;
        }
        stakes.extend(self.has_unknown_path.then(|| Stake::unknown(Doubt::NoAnswer, Need::Copy)));
        stakes
    }

    /// The same, with git's word on the files that are written over. `rm file` says what it means, and is left out.
    pub fn work(&self, host: &dyn Host, writes: bool) -> Vec<Stake> {
        let mut stakes = self.unnamed_stakes(host);
        stakes.extend(self.named_recursively_stakes(host));
        stakes.extend(survey(host, if writes { &self.named } else { &[] }).into_iter().map(picked_out));
        stakes
    }

    /// What no repository has of the folders and patterns that lie outside the project.
    pub fn outside_data(&self, host: &dyn Host) -> Vec<Stake> {
        if let Some(path) = self.out_of_sight.first() {
            return vec![Stake::unknown(Doubt::OutOfSight(path.clone()), Need::Stop)];
        }
        let project = disk::real(host, host.project());
        // A session that was started in the home folder does not make all of that a project.
        let is_home = is_within(&disk::real(host, &host::home(host)), &project);
        let is_outside = |path: &str| is_home || !is_within(path, &project);
        let mut folders = self.swept.iter().chain(&self.matched).chain(self.searches.iter().map(|search| &search.0));
        if !folders.any(|path| is_outside(path)) {
            return Vec::new();
        }
        let goes_whole = |tree: &String| self.swept.iter().any(|path| is_within(tree, path));
        let is_data = |stake: &Stake| match &stake.item {
            Item::File(File { path, state: FileState::Unversioned | FileState::Ignored, tree, .. }) => {
                is_outside(path) && !tree.as_ref().is_some_and(goes_whole)
            }
            Item::Unknown(Doubt::TooMany(path)) => is_outside(path),
            Item::Unknown(Doubt::OutOfTime) => true,
            _ => false,
        };
        let data = self.unnamed_stakes(host).into_iter().filter(|stake| stake.need > Need::Nothing && is_data(stake));
        data.map(|stake| Stake { need: Need::Stop, ..stake }).collect()
    }

    fn unnamed_stakes(&self, host: &dyn Host) -> Vec<Stake> {
        let mut stakes = survey(host, &self.swept);
        stakes.extend(survey(host, &self.matched).into_iter().map(picked_out));
        for (folder, name, takes_folders) in &self.searches {
            let found = Survey::for_search(host, name, *takes_folders).of(std::slice::from_ref(folder));
            stakes.extend(found.into_iter().map(|stake| if *takes_folders { stake } else { picked_out(stake) }));
        }
        // A mirroring copy replaces such a file, and does not remove it.
        let is_replaced = |file: &File| self.size_of_source(host, file).is_some();
        for stake in stakes.iter_mut().filter(|it| it.need == Need::Copy && it.file().is_some_and(is_replaced)) {
            stake.need = Need::Nothing;
        }
        stakes
    }

    /// The size of what a copy puts in the place of `file`.
    fn size_of_source(&self, host: &dyn Host, file: &File) -> Option<u64> {
        let source = |(from, to): &(String, String)| Some(format!("{from}{}", file.path.strip_prefix(to)?));
        self.copies.iter().filter_map(source).find_map(|source| host.file_size(&source))
    }

    fn named_recursively_stakes(&self, host: &dyn Host) -> impl Iterator<Item = Stake> {
        survey(host, &self.named_recursively).into_iter().map(|stake| stake.at_most(Need::CopyOrStop))
    }
}

/// Whether its name alone shows that nothing at `path` is missed.
fn is_disposable(path: &str) -> bool {
    is_log(path)
        || is_in_cache(path, "/")
        || paths::ancestors(path).any(is_build_output)
        || windows_paths::is_temporary(path)
}

fn survey(host: &dyn Host, paths: &[String]) -> Vec<Stake> {
    if paths.is_empty() { Vec::new() } else { Survey::new(host).of(paths) }
}

/// Untracked files that are picked out by name, as in `rm *.orig`, are the litter that was meant.
fn picked_out(stake: Stake) -> Stake {
    if stake.state() == Some(FileState::Untracked) { stake.at_most(Need::Copy) } else { stake }
}

/// A file tool's edit names the text that it replaces, so nothing is gone for good.
pub fn destroys(target: &Target) -> bool {
    match target.effect {
        _ if target.if_empty || target.route == Route::Archive => false,
        Effect::Remove | Effect::RemoveTree | Effect::Write => true,
        Effect::Edit => target.route != Route::Tool,
        _ => false,
    }
}

/// The files that a copy or a move lands on.
fn overwritten(host: &dyn Host, target: &Target) -> Vec<String> {
    let is_occupied = |path: &String| disk::exists(host, path);
    let mut paths = vec![disk::real_but_last(host, &target.spelling.path)];
    if disk::transfers(host, target).iter().any(|(_, to)| is_occupied(to)) {
        paths.extend(disk::transferred_files(host, target).into_iter().map(|(_, to)| to));
    }
    paths.dedup();
    paths.into_iter().filter(is_occupied).collect()
}

fn moves_before(line: &Line<'_>, index: usize) -> Vec<(String, String)> {
    let movers = line.changers_before(index).map(|changer| &changer.targets);
    let movers = movers.filter(|targets| targets.iter().any(|target| target.effect == Effect::Move));
    let known = movers.flatten().filter(|target| is_known(&target.path));
    known.flat_map(|target| disk::transfers(line.host, target)).collect()
}

/// Where the things are now that earlier `moves` will have put in the way of `target`.
fn moved_in(host: &dyn Host, moves: &[(String, String)], target: &Target) -> Vec<String> {
    if moves.is_empty() {
        return Vec::new();
    }
    let path = disk::real_but_last(host, &target.path);
    let origin = |(from, to): &(String, String)| match path.strip_prefix(to) {
        Some(below) if is_within(&path, to) => Some(format!("{from}{below}")),
        _ => (is_within(to, &path) || (target.is_glob && crate::wildcard::matches(&path, to))).then(|| from.clone()),
    };
    moves.iter().filter_map(origin).filter(|path| disk::exists(host, path)).collect()
}

/// A doubt if an earlier command writes into a folder that goes, or applies saved changes, and git tracks files there.
pub fn gained_work(line: &Line<'_>, index: usize, removed: &Target) -> Option<Stake> {
    let (host, path) = (line.host, &*removed.path);
    if removed.effect != Effect::RemoveTree || !is_known(path) {
        return None;
    }
    let adds_work = line.changers_before(index).any(|Changer { invocation, targets, .. }| {
        let writes_here = |target: &Target| {
            matches!(target.effect, Effect::Write | Effect::Append | Effect::Edit) && is_within(&target.path, path)
        };
        let words: Vec<_> =
            [&*invocation.program].into_iter().chain(invocation.arguments.positional().take(2)).collect();
        matches!(
            words[..],
            ["git", "stash", "pop" | "apply"] | ["git", "apply", ..] | ["git", "reset", _] | ["patch", ..]
        ) || targets.iter().any(writes_here)
    });
    let is_tracked = || {
        let real = disk::real(host, path);
        let root = disk::working_tree(host, &real).filter(|_| disk::exists(host, &real));
        root.is_some_and(|root| host.git(root, &["ls-files", "--", &real]).is_none_or(|files| !files.is_empty()))
    };
    (adds_work && is_tracked()).then(|| Stake::unknown(Doubt::StaleAbout(path.to_owned()), Need::Stop))
}
