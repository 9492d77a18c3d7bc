//! Which repository a session worked in. Worktrees and clones of one count as one, also after they are deleted.
//!
//! Git is not run: its files say enough, and the folder is often gone.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::clients;
use crate::history::format::Worktrees;
use crate::history::listener::SessionInfo;
use crate::sys::files::RealPath;
use crate::sys::{dirs, files};

const UNKNOWN: &str = "unknown";
/// Where tools other than our clients put worktrees.
static OTHER_WORKTREES: [Worktrees; 6] = [
    Worktrees::OfCheckout("/.worktrees/"),
    Worktrees::OfCheckout("/.conductor/"),
    Worktrees::OfCheckout("-worktrees/"),
    Worktrees::OfCheckout(".worktrees/"),
    Worktrees::OfCheckout("__worktrees/"),
    Worktrees::Shared("/conductor/workspaces/", 0),
];

/// The working tree around `folder`. A repository of dotfiles does not own all that is in the home folder.
pub fn working_tree(folder: &Path) -> Option<&Path> {
    let is_home = |tree: &Path| dirs::home().is_ok_and(|home| home == tree);
    let tree = folder.ancestors().find(|above| above.is_absolute() && above.join(".git").exists())?;
    Some(tree).filter(|tree| *tree == folder || !is_home(tree))
}

/// The name of each session's repository: the path of its main checkout, where that is known.
pub fn names<'a>(sessions: impl Iterator<Item = &'a SessionInfo> + Clone) -> Vec<String> {
    let folder =
        |session: &'a SessionInfo| session.checkout.as_deref().or(session.folder.as_deref()).unwrap_or(UNKNOWN);
    let folders: BTreeSet<&str> = sessions.clone().map(folder).collect();
    let mut disk = Disk::default();
    let mut roots: HashMap<&str, PathBuf> =
        folders.iter().filter_map(|it| Some((*it, disk.checkout(Path::new(it))?))).collect();
    for folder in folders {
        roots.entry(folder).or_insert_with(|| disk.guess(folder));
    }
    let mut remotes: BTreeMap<&Path, String> =
        disk.remotes.iter().map(|(root, remote)| (&**root, remote.clone())).collect();
    for session in sessions.clone() {
        if let Some(remote) = session.remote.as_deref().and_then(plain_remote) {
            remotes.entry(&roots[folder(session)]).or_insert(remote);
        }
    }
    // Of the checkouts with one remote, the shortest path that still exists stands for all.
    let mut by_remote: HashMap<&str, &Path> = HashMap::new();
    let rank = |root: &Path| (!disk.checkouts.contains(root), root.as_os_str().len());
    for (root, remote) in &remotes {
        let best = by_remote.entry(remote).or_insert(root);
        *best = std::cmp::min_by_key(*best, root, |root| rank(root));
    }
    let name = |session| {
        let root = &*roots[folder(session)];
        remotes.get(root).map_or(root, |remote| by_remote[&**remote]).to_string_lossy().into_owned()
    };
    sessions.map(name).collect()
}

/// What the repositories that still exist say.
#[derive(Default)]
struct Disk {
    checkouts: BTreeSet<PathBuf>,
    remotes: BTreeMap<PathBuf, String>,
    /// Git remembers a deleted worktree until it is pruned.
    worktrees: HashMap<PathBuf, PathBuf>,
}

impl Disk {
    fn checkout(&mut self, folder: &Path) -> Option<PathBuf> {
        let tree = working_tree(folder)?;
        let link = read(&tree.join(".git")).and_then(|text| Some(tree.join(text.strip_prefix("gitdir:")?.trim())));
        let own = link.unwrap_or_else(|| tree.join(".git"));
        let common = read(&own.join("commondir")).map(|common| own.join(common));
        // A worktree whose record is gone still says where that was.
        let common =
            common.or_else(|| own.parent().filter(|it| it.ends_with("worktrees"))?.parent().map(Path::to_owned));
        let root = match &common {
            Some(common) => {
                real(common).parent().filter(|_| real(common).ends_with(".git")).map_or(real(common), Path::to_owned)
            }
            None => real(tree),
        };
        if self.checkouts.insert(root.clone()) {
            let common = common.unwrap_or(own);
            self.remotes.extend(origin(&common).map(|remote| (root.clone(), remote)));
            for record in fs::read_dir(common.join("worktrees")).into_iter().flatten().flatten() {
                let link = read(&record.path().join("gitdir")).map(|link| real(&record.path().join(link)));
                self.worktrees.extend(link.and_then(|link| Some((link.parent()?.to_owned(), root.clone()))));
            }
        }
        Some(root)
    }

    /// For a folder that is gone, or was on another machine.
    fn guess(&self, folder: &str) -> PathBuf {
        if let Some(root) = Path::new(folder).ancestors().find_map(|above| self.worktrees.get(above)) {
            return root.clone();
        }
        let known = || clients::ALL.iter().flat_map(|client| &client.history.worktrees).chain(&OTHER_WORKTREES);
        let by_name = known().find_map(|worktrees| {
            let Worktrees::Shared(piece, index) = worktrees else { return None };
            let (above, below) = folder.split_once(piece)?;
            let name = below.split('/').nth(*index)?;
            let namesakes: Vec<_> = self.checkouts.iter().filter(|root| root.ends_with(name)).collect();
            Some(if let [only] = namesakes[..] { only.clone() } else { format!("{above}{piece}{name}").into() })
        });
        let checkout = known().find_map(|worktrees| {
            let Worktrees::OfCheckout(piece) = worktrees else { return None };
            Some(folder.split_once(piece)?.0)
        });
        by_name.unwrap_or_else(|| real(Path::new(checkout.unwrap_or(folder))))
    }
}

fn read(path: &Path) -> Option<String> {
    files::read_text(path, 1 << 20).ok().map(|text| text.trim().to_owned())
}

/// Without links, or at least without `..`.
fn real(path: &Path) -> PathBuf {
    let step = |mut real: PathBuf, component| {
        if component != Component::ParentDir || !real.pop() {
            real.push(component);
        }
        real
    };
    let resolved = path.real().ok().filter(|_| path.is_absolute());
    resolved.unwrap_or_else(|| path.components().fold(PathBuf::new(), step))
}

fn origin(git_folder: &Path) -> Option<String> {
    let config = read(&git_folder.join("config"))?;
    let section = config.split_once("[remote \"origin\"]")?.1.split("\n[").next()?;
    plain_remote(section.lines().filter_map(|line| line.split_once('=')).find(|(key, _)| key.trim() == "url")?.1)
}

/// The same for every spelling of one address. A local path names nothing by itself.
fn plain_remote(url: &str) -> Option<String> {
    let url = Some(url.trim()).filter(|url| url.contains(':'))?;
    let address = url.rsplit("://").next()?.rsplit('@').next()?;
    Some(address.trim_end_matches('/').trim_end_matches(".git").replace(':', "/").to_lowercase())
}
