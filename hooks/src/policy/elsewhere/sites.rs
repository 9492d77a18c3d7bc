//! Finds the projects, other than the session's, in which a call acts.
//!
//! A site is the nearest folder with a `.git` or a `.checkrein`: from there down, one set of layers applies.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use checkrein_engine::binary::reach::Reach;

use crate::policy::layer::PROJECT_FOLDER;
use crate::sys::{checkouts, os_text};

/// `None` is the session's own site, or a place in no project at all.
pub type Site = Option<PathBuf>;

/// The sites of one program or file operation.
pub struct Step {
    pub span: Range<usize>,
    /// Where it runs, and where the files are that it is known to act on.
    pub acts_in: Vec<Site>,
    /// Where its files are, with those that it may only read. If it names none, where it runs.
    pub has_files_in: Vec<Site>,
}

/// `None` if all of it stays at the site of `start`. What stays in `start` itself takes no look at the disk.
pub fn steps(reaches: &[Reach], start: &Path) -> Option<Vec<Step>> {
    let mut finder = Finder { start, found: BTreeMap::new() };
    let leaves = reaches.iter().any(|Reach { folder, files, operands, .. }| {
        folder.iter().any(|folder| finder.site(&os_text::to_path(folder)).is_some())
            || files.iter().chain(operands).any(|file| finder.site_of_file(file).is_some())
    });
    leaves.then(|| reaches.iter().map(|reach| finder.step(reach)).collect())
}

struct Finder<'a> {
    start: &'a Path,
    found: BTreeMap<PathBuf, Site>,
}

impl Finder<'_> {
    fn step(&mut self, Reach { span, folder, files, operands }: &Reach) -> Step {
        let runs_in = folder.as_deref().map(|folder| self.site(&os_text::to_path(folder)));
        let mut has_files_in: Vec<_> = files.iter().map(|file| self.site_of_file(file)).collect();
        let acts_in = runs_in.iter().chain(&has_files_in).cloned().collect();
        let is_file = |operand: &&String| operand.contains(['*', '?']) || os_text::to_path(operand).exists();
        has_files_in.extend(operands.iter().filter(is_file).map(|file| self.site_of_file(file)));
        if has_files_in.is_empty() {
            has_files_in.extend(runs_in);
        }
        Step { span: span.clone(), acts_in, has_files_in }
    }

    fn site_of_file(&mut self, file: &str) -> Site {
        let file = os_text::to_path(file);
        if file == self.start || file.starts_with("/dev/null") { None } else { self.site(file.parent()?) }
    }

    fn site(&mut self, folder: &Path) -> Site {
        if folder == self.start {
            return None;
        }
        self.found.entry(folder.to_owned()).or_insert_with(|| look_for_site(folder, self.start)).clone()
    }
}

/// Goes down from where the two paths part, so that a path which does not exist costs one look, however long it is.
fn look_for_site(folder: &Path, start: &Path) -> Site {
    let fork = start.ancestors().find(|above| folder.starts_with(above))?;
    let (mut path, mut innermost) = (fork.to_owned(), None);
    for name in folder.strip_prefix(fork).ok()? {
        path.push(name);
        if !path.is_dir() {
            break;
        }
        if is_site(&path) {
            innermost = Some(path.clone());
        }
    }
    let has_left_a_site = || start.ancestors().take_while(|above| *above != fork).any(is_site);
    if innermost.is_none() && has_left_a_site() {
        return fork.ancestors().find(|above| is_site(above)).map(Path::to_owned);
    }
    innermost
}

fn is_site(folder: &Path) -> bool {
    checkouts::is_checkout(folder) || folder.join(PROJECT_FOLDER).is_dir()
}
