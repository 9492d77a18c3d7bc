//! Showing what an undo would put back, asking, and doing it.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use super::list::{heading, shown};
use crate::cli::common::exit_code;
use crate::clients;
use crate::state::log::Decision;
use crate::state::saves::record::{Content, Role};
use crate::state::saves::restore::{FileStep, Plan, RefStep, Selection};
use crate::state::saves::store::{Store, Stored};
use crate::sys::terminal::{confirm, counted, say, warn};
use crate::sys::{files, os_text};

/// `here` is the project in which the command runs.
pub fn undo(
    store: &Store,
    stored: &Stored,
    selection: &Selection,
    here: &str,
    is_dry_run: bool,
) -> io::Result<ExitCode> {
    let (plan, folder) = (Plan::new(stored, selection), &stored.record.folder);
    say!("{}", heading(stored));
    if selection.to.is_none() && !os_text::to_path(folder).exists() {
        say!("  in {}, which is gone and is made anew. If it has moved, add --to and its new path.", shown(folder, ""));
    } else if folder != here {
        say!("  in {}", shown(folder, ""));
    }
    let (fillers, files): (Vec<_>, Vec<_>) = plan.files.iter().partition(|step| step.saved.role == Role::Filler);
    let mut is_whole = plan.beyond_help.is_empty();
    for step in files {
        let damage = if let Content::Bytes(name) = &step.saved.content { store.content(name).err() } else { None };
        is_whole &= damage.is_none();
        say!("  {}", describe_file(step, damage, folder));
    }
    if !fillers.is_empty() {
        say!("  restore    {} more that git has, or that are empty", fillers.len());
    }
    for step in &plan.refs {
        say!("  {}", describe_ref(step));
    }
    for left_out in &plan.beyond_help {
        say!("  not saved  {} ({})", shown(&left_out.path, folder), shown(&left_out.why, ""));
    }

    if plan.files.is_empty() && plan.refs.is_empty() {
        if plan.in_place == 0 && is_whole && selection.to.is_some() {
            return Err(io::Error::other("it holds no files, and commits come back only without --to"));
        }
        say!("{}", if is_whole { "All that it holds is in place." } else { "It holds nothing else that is missing." });
        Ok(exit_code(is_whole))
    } else if is_dry_run || (io::stdin().is_terminal() && !confirm("Put this back?")?) {
        say!("Nothing was changed.");
        Ok(exit_code(is_dry_run && is_whole))
    } else {
        Ok(exit_code(restore(store, stored, &plan, selection)? && is_whole))
    }
}

/// Whether all of `plan` was carried out.
fn restore(store: &Store, stored: &Stored, plan: &Plan<'_>, selection: &Selection) -> io::Result<bool> {
    let session = clients::current_session().unwrap_or_default();
    let replaces = plan.files.iter().any(|step| step.replaces);
    let replaced = replaces.then(|| plan.save_replaced(store, &session)).transpose()?;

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
    } else if files + refs > 0 && selection.to.is_none() && selection.paths.is_empty() {
        // An empty record still marks how far back an `undo` that names no save has gone.
        _ = plan.save_replaced(store, &session);
    }
    tracing::info!(
        event = "undo",
        decision = Decision::Restore.name(),
        save = stored.id(),
        message = done,
        cwd = stored.record.folder,
        session
    );
    Ok(files + refs == plan.files.len() + plan.refs.len())
}

fn describe_file(step: &FileStep<'_>, damage: Option<io::Error>, project: &str) -> String {
    let path = os_text::from_os(&step.path);
    if let Some(damage) = damage {
        return format!("cannot     {} ({damage})", shown(&path, project));
    }
    let note = match step.saved.role {
        Role::Staged(_) | Role::SpareStaged(_) => " (the version that was staged)",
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
