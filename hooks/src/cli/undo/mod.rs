//! `checkrein undo`

mod apply;
mod list;

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, IsTerminal};
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use checkrein_engine::Host;
use checkrein_engine::binary::saves::readable_size;

use super::common::exit_code;
use crate::state::saves::record::{Kind, Role};
use crate::state::saves::restore::{Plan, Selection};
use crate::state::saves::store::{Store, Stored};
use crate::sys::machine::Machine;
use crate::sys::terminal::{confirm, counted, say, warn};
use crate::sys::{files, os_text};
use list::{heading, shown};

#[derive(clap::Args)]
pub struct Arguments {
    /// A save or checkpoint from --list. Without it, this project's latest that has something to put back
    #[arg(conflicts_with_all = ["list", "purge"])]
    id: Option<String>,
    /// Only this file or folder
    #[arg(long, value_name = "P", conflicts_with = "purge")]
    path: Vec<PathBuf>,
    /// Put the files into this folder, and leave the project as it is
    #[arg(long, value_name = "DIR", conflicts_with_all = ["list", "purge"])]
    to: Option<PathBuf>,
    /// Show what would be put back, and change nothing
    #[arg(long, conflicts_with_all = ["list", "purge"])]
    dry_run: bool,
    /// List this project's saves and checkpoints, newest first
    #[arg(long)]
    list: bool,
    /// With --list, those of every project
    #[arg(long, requires = "list")]
    all: bool,
    /// With --list, a line of JSON for each
    #[arg(long, requires = "list")]
    json: bool,
    /// Delete every save and checkpoint of every project
    #[arg(long, conflicts_with = "list")]
    purge: bool,
}

pub fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    let (store, machine) = (Store::open()?, Machine::at(None));
    if arguments.purge {
        return purge(&store);
    }
    let to = arguments.to.as_ref().map(|folder| path::absolute(folder).map(|it| real(&it, &machine))).transpose()?;
    let project = machine.real_path(machine.project()).unwrap_or_default();
    if let Some(id) = &arguments.id {
        let stored = find(&store, id)?;
        let held = |path: &PathBuf| {
            // From another folder, a path can be given as the list shows it.
            let spellings = [located(path, &machine)?, os_text::to_path(&stored.record.folder).join(path)];
            let found = spellings.into_iter().find(|it| stored.record.kept.mentions(it));
            found
                .ok_or_else(|| io::Error::other(format!("save {} holds no such file: {}", stored.id(), path.display())))
        };
        let paths = arguments.path.iter().map(held).collect::<io::Result<_>>()?;
        return apply::undo(&store, &stored, &Selection { paths, to }, &project, arguments.dry_run);
    }

    let paths: Vec<_> = arguments.path.iter().map(|path| located(path, &machine)).collect::<io::Result<_>>()?;
    let (mut records, errors) = store.records()?;
    errors.iter().for_each(warn);
    let is_held = |path: &PathBuf| records.iter().any(|stored| stored.record.kept.mentions(path));
    if let Some(path) = paths.iter().find(|path| !is_held(path)) {
        return Err(io::Error::other(format!("no save holds that path: {}", path.display())));
    }
    let total = records.len();
    records.retain(|stored| match paths[..] {
        [] => arguments.all || is_about(stored, &project),
        _ => paths.iter().any(|path| stored.record.kept.mentions(path)),
    });
    let others = total - records.len();
    if arguments.list {
        records.retain(|stored| !stored.record.kept.is_empty());
        return list::print(&records, others, arguments.json).map(|()| ExitCode::SUCCESS);
    }
    match (&records[..], others) {
        ([], 0) => Err(io::Error::other("nothing has been saved")),
        ([], _) => Err(io::Error::other(format!(
            "nothing is saved for {project}; `checkrein undo --list --all` shows other projects"
        ))),
        _ => undo_latest(&store, &records, &Selection { paths, to }, &project, arguments.dry_run),
    }
}

/// Puts back the newest of `records` that has something to put back, and names older ones that hold missing files.
fn undo_latest(
    store: &Store,
    records: &[Stored],
    selection: &Selection,
    project: &str,
    is_dry_run: bool,
) -> io::Result<ExitCode> {
    const MOST_LOOKED_AT: usize = 30;
    const MOST_NAMED: usize = 3;
    let is_undo = |stored: &Stored| stored.record.kind == Kind::Undo;
    // Going on past an earlier undo would put older work over what that brought back.
    let since_last_undo = records.iter().take_while(|stored| !is_undo(stored) || !selection.paths.is_empty());
    let is_due = |stored: &&Stored| {
        let plan = Plan::new(stored, selection);
        let is_asked_for = !selection.paths.is_empty() && !plan.files.is_empty();
        is_asked_for || plan.work().next().is_some() || !plan.refs.is_empty() || !plan.beyond_help.is_empty()
    };
    let latest = since_last_undo.filter(|stored| !is_undo(stored)).find(is_due);
    let is_bare = selection.paths.is_empty() && selection.to.is_none();
    let result = match latest {
        Some(stored) if is_bare && let Some(branch) = Plan::new(stored, selection).other_branch() => {
            let (id, branch) = (stored.id(), shown(branch, ""));
            Err(io::Error::other(format!(
                "the latest checkpoint was taken on the branch {branch}; switch back, or run `checkrein undo {id}` to put its files on this one"
            )))
        }
        Some(stored) => apply::undo(store, stored, selection, project, is_dry_run),
        None if records.iter().any(is_undo) => Err(io::Error::other(
            "no save since the last undo has anything to put back; to go further back, name one from `checkrein undo --list`",
        )),
        None => Err(io::Error::other("all that was saved is in place; see `checkrein undo --list`")),
    };

    let mut named: BTreeSet<&str> = latest.iter().flat_map(|it| &it.record.kept.files).map(|it| &*it.path).collect();
    let mut others = Vec::new();
    for stored in records.iter().take(MOST_LOOKED_AT) {
        let work = stored.record.kept.files.iter().filter(|it| it.role == Role::Work && selection.includes(&it.path));
        let missing =
            work.filter(|it| os_text::to_path(&it.path).symlink_metadata().is_err() && named.insert(&it.path));
        let names = list::some_of("", missing.map(|file| shown(&file.path, project)).collect());
        others.extend(names.map(|names| (stored, names)));
    }
    others.truncate(MOST_NAMED);
    if !others.is_empty() {
        say!("\nOther saves hold files that are missing now:");
    }
    for (stored, files) in others {
        say!("{}\n          {files}", heading(stored));
    }
    result
}

fn real(path: &Path, machine: &Machine) -> PathBuf {
    os_text::to_path(&machine.real_path(&os_text::from_os(path)).unwrap_or_default()).into_owned()
}

/// As records have it: absolute, and behind the links to the folders above it.
fn located(path: &Path, machine: &Machine) -> io::Result<PathBuf> {
    let path = path::absolute(path)?;
    Ok(match path.parent().zip(path.file_name()) {
        Some((folder, name)) => real(folder, machine).join(name),
        None => real(&path, machine),
    })
}

fn is_about(stored: &Stored, project: &str) -> bool {
    let is_inside = |path: &str| Path::new(path).starts_with(project);
    stored.record.folder == project
        || (project.len() > 1 && stored.record.kept.files.iter().any(|it| is_inside(&it.path)))
}

fn find(store: &Store, id: &str) -> io::Result<Stored> {
    let names = store.record_names()?;
    match &names.iter().filter(|name| !id.is_empty() && name.starts_with(id)).collect::<Vec<_>>()[..] {
        [name] => store.record(name),
        [] => Err(io::Error::other(format!("there is no save {id}; see `checkrein undo --list --all`"))),
        several => Err(io::Error::other(format!("several saves start with {id}; name one of {several:?}"))),
    }
}

fn purge(store: &Store) -> io::Result<ExitCode> {
    if !io::stdin().is_terminal() {
        return Err(io::Error::other("`undo --purge` is for the person: run it in a terminal"));
    }
    let size = readable_size(store.size());
    let saves = counted(store.record_names()?.len(), "save");
    let is_confirmed = confirm(&format!("Delete {saves} ({size}) of every project, for good?"))?;
    if is_confirmed {
        files::if_present(fs::remove_dir_all(&store.folder)).map_err(files::naming(&store.folder))?;
    }
    say!("{}", if is_confirmed { "Deleted." } else { "Nothing was deleted." });
    Ok(exit_code(is_confirmed))
}
