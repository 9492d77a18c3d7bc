//! A file's text before and after a change, by any route that shows it.

use std::cell::OnceCell;

use super::substitutions;
use crate::call::{FileOperation, Replacement};
use crate::guard::disk;
use crate::guard::effects::{Route, Target};
use crate::guard::line::{Changer, Line};
use crate::guard::subject::{Act, Subject};
use crate::host::{FileKind, Host};
use crate::paths;
use crate::rules::format::Effect;
use crate::shell::{Invocation, UNKNOWN, is_known};

/// How many earlier writes on one line are followed back.
const DEEPEST: usize = 32;

#[derive(Default)]
pub struct Revision {
    before: OnceCell<String>,
    /// A working tree and an object in it, which git is asked for only if the text is needed.
    committed: Option<(String, String)>,
    /// It has a hole for what is only known at run time.
    pub after: String,
    pub extent: Extent,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Extent {
    #[default]
    Whole,
    /// Only the parts that change are known.
    Parts,
    /// There is no file afterwards.
    Gone,
}

impl Revision {
    pub fn new(before: String, after: String, extent: Extent) -> Self {
        Revision { before: before.into(), committed: None, after, extent }
    }

    pub fn since_commit(root: &str, object: String, after: String, extent: Extent) -> Self {
        Revision { before: OnceCell::new(), committed: Some((root.to_owned(), object)), after, extent }
    }

    pub fn before(&self, host: &dyn Host) -> &str {
        let ask = |(root, object): &(String, String)| host.git(root, &["cat-file", "blob", object]);
        self.before.get_or_init(|| self.committed.as_ref().and_then(ask).unwrap_or_else(unknown))
    }

    pub fn of(line: &Line<'_>, subject: &Subject<'_>, target: &Target) -> Option<Revision> {
        let index = subject.index();
        let is_remote = subject.invocation().is_some_and(|run| run.remote);
        let is_plain = !is_remote && !target.is_glob && is_known(&target.path);
        let present = is_plain.then(|| text_before(line, index, &target.path)).flatten();
        let is_moved_away = (target.route == Route::Archive && index.is_none()) || target.effect == Effect::Move;
        Some(match (target.effect, subject.act) {
            _ if is_moved_away => return None,
            (Effect::Read | Effect::Operand | Effect::LaterOperand, _) => {
                Revision::new(present.clone()?, present?, Extent::Whole)
            }
            (Effect::Remove, _) | (_, Act::File { operation: FileOperation::Delete { .. }, .. }) => {
                Revision::new(present?, String::new(), Extent::Gone)
            }
            (Effect::Write, _) if let Some(source) = &target.source => {
                let text = text_before(line, index, &paths::absolute("/", &source.path)).filter(|_| !source.is_glob)?;
                // A file that only gets a new name gains nothing, unless this very line wrote it.
                let is_moved = subject.targets.iter().any(|other| other.effect == Effect::Move);
                let is_renamed = is_moved && exists(line, index, &target.path) != Some(true);
                let before = if is_renamed { line.host.read_file(&source.path) } else { present };
                Revision::new(before.unwrap_or_default(), text, Extent::Whole)
            }
            (_, Act::File { operation: FileOperation::Write { content, .. }, .. }) => {
                Revision::new(present.unwrap_or_default(), content.clone(), Extent::Whole)
            }
            (_, Act::File { operation: FileOperation::Edit { replacements, .. }, .. }) if !replacements.is_empty() => {
                edited(present, replacements)
            }
            (Effect::Write, Act::Run { invocation, .. }) => {
                Revision::new(present.unwrap_or_default(), written(invocation, target), Extent::Whole)
            }
            (Effect::Append, Act::Run { invocation, .. }) => match present {
                Some(text) => Revision::new(text.clone(), text + &written(invocation, target), Extent::Whole),
                None => Revision::new(String::new(), written(invocation, target), Extent::Parts),
            },
            (Effect::Edit, Act::Run { invocation, .. }) => {
                let arguments = &invocation.arguments;
                let scripts: Vec<_> = arguments.values("-e -E").collect();
                let scripts = if scripts.is_empty() { vec![arguments.operands.first()?] } else { scripts };
                let (old, new) = scripts.into_iter().map(|script| substitutions::of(&script.text)).unzip();
                Revision::new(old, new, Extent::Parts)
            }
            _ => return None,
        })
    }
}

pub fn unknown() -> String {
    UNKNOWN.to_string()
}

/// Clients also match loosely, so a text that is not in the file does not show that the edit will fail.
fn edited(present: Option<String>, replacements: &[Replacement]) -> Revision {
    let before = present.map(|text| text.replace("\r\n", "\n"));
    let apply = |text: String, replacement: &Replacement| {
        let [old, new] = [&replacement.old, &replacement.new].map(|text| text.replace("\r\n", "\n"));
        if old.is_empty() { Some(text + &new) } else { text.contains(&old).then(|| text.replace(&old, &new)) }
    };
    match before.clone().and_then(|text| replacements.iter().try_fold(text, apply)).zip(before) {
        Some((after, before)) => Revision::new(before, after, Extent::Whole),
        None => {
            let (old, new) = replacements.iter().map(|it| (format!("{}\n", it.old), format!("{}\n", it.new))).unzip();
            Revision::new(old, new, Extent::Parts)
        }
    }
}

/// What `run` puts into `target`.
fn written(run: &Invocation, target: &Target) -> String {
    let redirected = run.writes.iter().find(|write| paths::absolute(&run.folder, &write.path.text) == target.path);
    match (redirected, &run.input) {
        (Some(write), _) => write.content.clone(),
        (None, Some(input)) if run.program == "tee" => input.text.clone(),
        _ => unknown(),
    }
}

/// The latest command before the one at `index` that changes `path`.
fn last_change<'l>(line: &'l Line<'_>, index: Option<usize>, path: &str) -> Option<(&'l Changer, &'l Target)> {
    let is_change = |it: &&Target| it.path == path && !matches!(it.effect, Effect::Disarm | Effect::PermissionsTree);
    let mut earlier = line.writers_before(index?).filter(|earlier| !earlier.invocation.remote);
    earlier.find_map(|earlier| Some((earlier, earlier.targets.iter().rfind(is_change)?)))
}

/// What `path` holds by the time that the command at `index` runs.
pub fn text_before(line: &Line<'_>, index: Option<usize>, path: &str) -> Option<String> {
    text_at_depth(line, index, path, 0)
}

fn text_at_depth(line: &Line<'_>, index: Option<usize>, path: &str, depth: usize) -> Option<String> {
    let Some((changer, target)) = last_change(line, index, path) else { return line.host.read_file(path) };
    let earlier = |path: &str| (depth < DEEPEST).then(|| text_at_depth(line, Some(changer.index), path, depth + 1))?;
    match (target.effect, &target.source) {
        (Effect::Write, Some(source)) => earlier(&paths::absolute("/", &source.path)),
        (Effect::Write, None) => Some(written(&changer.invocation, target)),
        (Effect::Append, _) => Some(earlier(path).unwrap_or_else(unknown) + &written(&changer.invocation, target)),
        (Effect::Edit, _) => None,
        _ => Some(String::new()),
    }
}

/// Whether something is at `path` by the time that the command at `index` runs.
pub fn exists(line: &Line<'_>, index: Option<usize>, path: &str) -> Option<bool> {
    match last_change(line, index, path) {
        Some((_, target)) => Some(matches!(target.effect, Effect::Write | Effect::Append | Effect::Edit)),
        None if !is_known(path) => None,
        // A host that lists no such file, but knows the project, has none.
        None => match line.host.file_kind(path) {
            Some(kind) => Some(kind != FileKind::Missing),
            None => disk::is_working_tree(line.host, line.host.project()).then_some(false),
        },
    }
}
