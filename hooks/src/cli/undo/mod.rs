//! `checkrein undo`

mod list;

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use checkrein_engine::Host;
use checkrein_engine::binary::saves::readable_size;

use super::common::exit_code;
use crate::clients;
use crate::state::log::Decision;
use crate::state::saves::record::{Kind, Role};
use crate::state::saves::restore::{FileStep, Plan, RefStep, Selection};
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
    let mut selection = Selection {
        paths: arguments.path.iter().map(|path| located(path, &machine)).collect::<io::Result<_>>()?,
        to: arguments
            .to
            .as_ref()
            .map(|folder| located(&folder.join("-"), &machine).map(|it| it.with_file_name("")))
            .transpose()?,
    };
    if let Some(id) = &arguments.id {
        let stored = find(&store, id)?;
        // From another folder, a path can be given as the list shows it.
        let project = os_text::to_path(&stored.record.folder);
        selection
            .paths
            .extend(arguments.path.iter().filter(|_| !machine.path().starts_with(&project)).map(|it| project.join(it)));
        return undo(&store, &stored, &selection, arguments.dry_run);
    }
    let (mut records, errors) = store.records()?;
    errors.iter().for_each(warn);
    let project = machine.real_path(machine.project()).unwrap_or_default();
    let has_path = |stored: &Stored| stored.record.kept.files.iter().any(|file| selection.includes(&file.path));
    let total = records.len();
    records.retain(|stored| match selection.paths[..] {
        [] => arguments.all || is_about(stored, &project),
        _ => has_path(stored),
    });
    let others = total - records.len();
    if arguments.list {
        records.retain(|stored| !stored.record.kept.is_empty());
        return list::print(&records, others, arguments.json).map(|()| ExitCode::SUCCESS);
    }
    // Going on past an earlier undo would put older work over what that brought back.
    let is_whole_undo = |stored: &Stored| stored.record.kind == Kind::Undo && selection.paths.is_empty();
    let mut since_last_undo = records.iter().take_while(|stored| !is_whole_undo(stored));
    let is_due = |stored: &&Stored| stored.record.kind != Kind::Undo && Plan::new(stored, &selection).restores_work();
    match since_last_undo.find(is_due) {
        Some(stored) => undo(&store, stored, &selection, arguments.dry_run),
        None => Err(io::Error::other(match (&records[..], &selection.paths[..]) {
            ([], []) if others == 0 => "nothing has been saved".to_owned(),
            ([], []) => format!("nothing is saved for {project}; `checkrein undo --list --all` shows other projects"),
            ([], _) => "no save holds that path".to_owned(),
            _ if records.iter().any(is_whole_undo) => {
                "nothing was lost since the last undo; to go further back, name a save from `checkrein undo --list`"
                    .to_owned()
            }
            _ => "all that was saved is in place; see `checkrein undo --list`".to_owned(),
        })),
    }
}

/// As records have it: absolute, and behind the links to the folders above it.
fn located(path: &Path, machine: &Machine) -> io::Result<PathBuf> {
    let path = path::absolute(path)?;
    let real =
        |path: &Path| os_text::to_path(&machine.real_path(&os_text::from_os(path)).unwrap_or_default()).into_owned();
    Ok(match path.parent().zip(path.file_name()) {
        Some((folder, name)) => real(folder).join(name),
        None => real(&path),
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

fn undo(store: &Store, stored: &Stored, selection: &Selection, is_dry_run: bool) -> io::Result<ExitCode> {
    let (plan, kept) = (Plan::new(stored, selection), &stored.record.kept);
    say!("{}", heading(stored));
    for left_out in kept.left_out.iter().filter(|it| selection.includes(&it.path)).take(10) {
        say!("  not saved  {} ({})", shown(&left_out.path, &stored.record.folder), shown(&left_out.why, ""));
    }
    if plan.files.is_empty() && plan.refs.is_empty() {
        if plan.in_place == 0 && (selection.to.is_some() || !selection.paths.is_empty()) {
            return Err(io::Error::other("it holds no such file; commits come back only without --path and --to"));
        }
        say!("All that it holds is in place, so there is nothing to put back.");
        return Ok(ExitCode::SUCCESS);
    }
    let (fillers, work): (Vec<_>, Vec<_>) = plan.files.iter().partition(|step| step.saved.role == Role::Filler);
    let lines = work.iter().map(|step| describe_file(step, stored)).chain(plan.refs.iter().map(describe_ref));
    for line in lines.chain(
        (!fillers.is_empty()).then(|| format!("restore    {} more that git has, or that are empty", fillers.len())),
    ) {
        say!("  {line}");
    }
    if is_dry_run {
        say!("Nothing was changed.");
        return Ok(ExitCode::SUCCESS);
    }
    if io::stdin().is_terminal() && io::stdout().is_terminal() && !confirm("Put this back?")? {
        say!("Nothing was changed.");
        return Ok(ExitCode::FAILURE);
    }
    apply(store, stored, &plan, selection)
}

fn apply(store: &Store, stored: &Stored, plan: &Plan<'_>, selection: &Selection) -> io::Result<ExitCode> {
    let session = clients::current_session().unwrap_or_default();
    let replaces = plan.files.iter().any(|step| step.replaces);
    // Its record also marks how far back a bare `undo` has gone, which a copy or a single path does not change.
    let is_whole = selection.to.is_none() && selection.paths.is_empty();
    let replaced = (replaces || is_whole).then(|| plan.save_replaced(store, &session)).transpose();
    let replaced = if replaces { replaced? } else { None };

    let (mut files, mut refs) = (0, 0);
    for step in &plan.files {
        let result = plan.restore_file(store, step).map_err(files::naming(&step.path));
        result.map_or_else(|error| warn(format_args!("not put back: {error}")), |()| files += 1);
    }
    for step in &plan.refs {
        let name = &step.saved.name;
        step.restore(store).map_or_else(|error| warn(format_args!("not put back: {name}: {error}")), |()| refs += 1);
    }
    let done = [(files, "file"), (refs, "ref")].into_iter().filter(|(count, _)| *count > 0);
    let done = done.map(|(count, noun)| counted(count, noun)).collect::<Vec<_>>().join(" and ");
    say!("Put back {}.", if done.is_empty() { "nothing" } else { &done });
    if let Some(replaced) = replaced {
        say!("What that replaced is saved: `checkrein undo {}` brings it back.", replaced.id());
    }
    tracing::info!(
        event = "undo",
        decision = Decision::Restore.name(),
        save = stored.id(),
        message = done,
        cwd = stored.record.folder,
        session
    );
    Ok(exit_code(files + refs == plan.files.len() + plan.refs.len()))
}

fn describe_file(step: &FileStep<'_>, stored: &Stored) -> String {
    let (path, project) = (os_text::from_os(&step.path), &stored.record.folder);
    let note = match step.saved.role {
        Role::Staged(_) => " (the version that was staged)",
        _ if path.contains(".restored") && !step.saved.path.contains(".restored") => {
            " (something else is in its place)"
        }
        _ => "",
    };
    format!("{:9}  {}{note}", if step.replaces { "replace" } else { "restore" }, shown(&path, project))
}

fn describe_ref(step: &RefStep<'_>) -> String {
    let commit = shown(&format!("{:.7} ({:.60})", step.saved.id, step.saved.subject), "");
    match &step.branch {
        Some(branch) => format!("branch     {} at {commit}", shown(branch, "")),
        None => format!("stash      {commit}"),
    }
}

fn purge(store: &Store) -> io::Result<ExitCode> {
    if !io::stdin().is_terminal() {
        return Err(io::Error::other("`undo --purge` is for the person: run it in a terminal"));
    }
    let contents = fs::read_dir(store.content_folder()).into_iter().flatten().flatten();
    let size = readable_size(contents.filter_map(|entry| entry.metadata().ok()).map(|file| file.len()).sum());
    let saves = counted(store.record_names()?.len(), "save");
    let is_confirmed = confirm(&format!("Delete {saves} ({size}) of every project, for good?"))?;
    if is_confirmed {
        files::if_present(fs::remove_dir_all(&store.folder)).map_err(files::naming(&store.folder))?;
    }
    say!("{}", if is_confirmed { "Deleted." } else { "Nothing was deleted." });
    Ok(exit_code(is_confirmed))
}
