//! `checkrein undo --list`, for someone who has just lost work: when, which command, which files.

use std::io;

use jiff::tz::TimeZone;
use serde_json::json;

use crate::state::saves::record::{Kind, Record, Role, SavedRef};
use crate::state::saves::store::Stored;
use crate::sys::os_text;
use crate::sys::terminal::{counted, escape_controls, say};

const MOST_NAMED: usize = 6;
const LONGEST_CAUSE: usize = 100;

/// `others` is how many records were left out as being other projects'.
pub fn print(records: &[Stored], others: usize, as_json: bool) -> io::Result<()> {
    let has_several_projects = records.iter().any(|stored| stored.record.folder != records[0].record.folder);
    for stored in records {
        let Record { time, kind, session, folder, kept, .. } = &stored.record;
        let mut paths: Vec<_> =
            kept.files.iter().filter(|file| file.role != Role::Filler).map(|file| &file.path).collect();
        paths.dedup();
        if as_json {
            let (id, cause, refs, left_out) =
                (stored.id(), cause(&stored.record), kept.refs().collect::<Vec<_>>(), &kept.left_out);
            let files: Vec<_> = paths.iter().map(|path| os_text::shown(path)).collect();
            say!(
                "{}",
                json!({ "id": id, "time": time, "session": session, "folder": folder, "cause": cause, "kind": kind, "files": files, "refs": refs, "left_out": left_out })
            );
            continue;
        }
        say!("{}", heading(stored));
        let lines = [
            has_several_projects.then(|| format!("in {}", shown(folder, ""))),
            some_of("", paths.iter().map(|path| shown(path, folder)).collect()),
            some_of("commits of ", kept.refs().map(ref_name).collect()),
            some_of("not saved: ", kept.left_out.iter().map(|it| shown(&it.path, folder)).collect()),
        ];
        for line in lines.into_iter().flatten() {
            say!("          {line}");
        }
    }
    match (records, others) {
        _ if as_json => {}
        ([], 0) => say!("Nothing has been saved."),
        ([], _) => say!("Nothing is saved here. --all lists {} of other projects.", counted(others, "save")),
        _ => say!("\n`checkrein undo ID` puts one back, and with --dry-run shows what that would change."),
    }
    Ok(())
}

/// The id, the local time and the cause, on one line.
pub fn heading(stored: &Stored) -> String {
    let (time, cause) = (stored.record.time().to_zoned(TimeZone::system()), cause(&stored.record));
    let first_line = cause.lines().next().unwrap_or_default();
    let start = &first_line[..first_line.floor_char_boundary(LONGEST_CAUSE)];
    let more = if start.len() < cause.len() { " …" } else { "" };
    format!("{}  {}  {}{more}", stored.id(), time.strftime("%F %T"), escape_controls(start))
}

fn cause(record: &Record) -> String {
    match record.kind {
        Kind::Save | Kind::Undo => record.cause.clone(),
        Kind::Checkpoint if record.cause.is_empty() => "checkpoint".to_owned(),
        Kind::Checkpoint => format!("checkpoint at your message: {}", record.cause),
        Kind::Snapshot => format!("checkpoint before: {}", record.cause),
    }
}

/// Text that is safe for a terminal. A path in `project` is given from there.
pub fn shown(path: &str, project: &str) -> String {
    let below = path.strip_prefix(project).and_then(|rest| rest.strip_prefix('/')).filter(|_| !project.is_empty());
    escape_controls(&os_text::shown(below.unwrap_or(path)))
}

fn ref_name(saved: &SavedRef) -> String {
    shown(saved.name.trim_start_matches("refs/heads/").trim_start_matches("refs/remotes/"), "")
}

pub fn some_of(lead: &str, names: Vec<String>) -> Option<String> {
    match names.split_at_checked(MOST_NAMED) {
        _ if names.is_empty() => None,
        Some((named, more @ [_, ..])) => Some(format!("{lead}{} and {} more", named.join(", "), more.len())),
        _ => Some(format!("{lead}{}", names.join(", "))),
    }
}
