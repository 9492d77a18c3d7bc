//! opencode's SQLite database, which opencode may be writing to.
//!
//! It also holds logins. Only the tables of projects, sessions, messages and parts are read.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use checkrein_engine::binary::stop::{Entry, Turn};
use rusqlite::{Connection, OpenFlags, Row};

use super::transcript::{END_OF_MESSAGE, reader};
use super::wording::WORDING;
use crate::history::builder::{Builder, Reader};
use crate::history::format::{Database, HistoryFormat, LONGEST_TAIL, Storage, too_long};
use crate::history::listener::{Extent, Listener, Scope, SessionInfo};
use crate::history::tally::Tally;
use crate::json::Object;
use crate::sys::text::lossy;
use crate::sys::{dirs, files};

pub const HISTORY: HistoryFormat = HistoryFormat {
    variable: "REFLECT_OPENCODE_DB",
    places,
    storage: Storage::Database(Database { magic: b"SQLite format 3\0", read, tail }),
    reader,
    wording: &WORDING,
    dates_copies_anew: true,
    stores_templates_as_typed: true,
    worktrees: None,
};

const PATIENCE: Duration = Duration::from_secs(2);

/// Each release channel has a database of its own.
fn places() -> io::Result<Vec<PathBuf>> {
    let folder = dirs::base("XDG_DATA_HOME", ".local/share")?.join("opencode");
    if let Some(named) = std::env::var_os("OPENCODE_DB").filter(|named| !named.is_empty()) {
        return Ok(vec![folder.join(named)]);
    }
    let is_channel = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        name.starts_with(b"opencode-") && name.ends_with(b".db")
    };
    let channels = dirs::listing(&folder).unwrap_or_default().into_iter().filter(is_channel);
    let mut places: Vec<_> = [folder.join("opencode.db")].into_iter().chain(channels).collect();
    // The files of early versions cannot be read. Beside a database they are stale, and alone they must be reported.
    if !places.iter().any(|place| place.exists()) {
        places.push(folder.join("storage/session"));
    }
    Ok(places)
}

/// Runs `work` on one unchanging view of the database.
fn with_snapshot<T>(path: &Path, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> io::Result<T> {
    files::open(path)?;
    let path = std::path::absolute(path)?;
    let open = |options: &str| {
        let escaped = path
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
            .replace('%', "%25")
            .replace('?', "%3f")
            .replace('#', "%23");
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let database =
            Connection::open_with_flags(format!("file:///{}?{options}", escaped.trim_start_matches('/')), flags)?;
        database.busy_timeout(PATIENCE)?;
        database.execute_batch("BEGIN")?;
        database.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
        Ok(database)
    };
    // In a read-only folder SQLite cannot make its index of the write-ahead log. With no log, none is needed.
    let has_log = || Path::new(&format!("{}-wal", path.display())).exists();
    let is_read_only = |error: &rusqlite::Error| {
        matches!(error.sqlite_error_code(), Some(rusqlite::ErrorCode::CannotOpen | rusqlite::ErrorCode::ReadOnly))
    };
    let database = open("mode=ro")
        .or_else(|error| if is_read_only(&error) && !has_log() { open("immutable=1") } else { Err(error) });
    database.and_then(|database| work(&database)).map_err(|error| match error.sqlite_error_code() {
        None | Some(rusqlite::ErrorCode::Unknown | rusqlite::ErrorCode::NotADatabase) => {
            io::Error::new(io::ErrorKind::InvalidData, format!("the format is not understood: {error}"))
        }
        _ => io::Error::other(error),
    })
}

/// A column's bytes. One bad row must not end the query.
fn bytes<'a>(row: &'a Row, column: impl rusqlite::RowIndex) -> &'a [u8] {
    row.get_ref(column).ok().and_then(|value| value.as_bytes().ok()).unwrap_or_default()
}

fn text(row: &Row, column: impl rusqlite::RowIndex) -> Option<String> {
    Some(lossy(bytes(row, column)).into_owned()).filter(|text| !text.is_empty())
}

fn each_row(database: &Connection, query: &str, mut each: impl FnMut(&Row)) -> rusqlite::Result<()> {
    let mut statement = database.prepare(query)?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        each(row);
    }
    Ok(())
}

/// Reads one message's row and its parts' rows. The parts of a torn message have no known author, and are left out.
fn read_message(reader: &mut dyn Reader, rows: &[Vec<u8>], builder: &mut Builder) {
    let has_author = rows.first().is_some_and(|message| role(message).is_some());
    rows.iter().take(if has_author { rows.len() } else { 1 }).for_each(|row| builder.read(reader, row));
    builder.read(reader, END_OF_MESSAGE);
}

fn role(message: &[u8]) -> Option<String> {
    Object::parse(&lossy(message)).ok()?.get("role").string()
}

fn tail(session: &str, named: Option<&Path>, extent: Extent) -> io::Result<Vec<Entry>> {
    let paths = named.map_or_else(places, |path| Ok(vec![path.to_owned()]))?;
    let mut failure = io::Error::new(io::ErrorKind::NotFound, format!("opencode's database has no session {session}"));
    for path in paths.iter().filter(|path| named.is_some() || path.exists()) {
        match with_snapshot(path, |database| last_messages(database, session, extent)) {
            Ok(None) => return Err(too_long()),
            Ok(Some(messages)) if messages.is_empty() => {}
            Ok(Some(messages)) => return Ok(entries_of(&messages)),
            Err(error) => failure = files::naming(path)(error),
        }
    }
    Err(failure)
}

fn entries_of(newest_first: &[Rows]) -> Vec<Entry> {
    let (mut reader, mut builder) = (reader(), Builder::default());
    newest_first.iter().rev().for_each(|rows| read_message(&mut *reader, rows, &mut builder));
    builder.into_entries()
}

/// A message, and its parts.
type Rows = Vec<Vec<u8>>;

/// The newest first. `None` if they are too long.
fn last_messages(database: &Connection, session: &str, extent: Extent) -> rusqlite::Result<Option<Vec<Rows>>> {
    let mut parts = database.prepare("SELECT data FROM part WHERE message_id = ?1 ORDER BY id")?;
    let mut query =
        database.prepare("SELECT id, data FROM message WHERE session_id = ?1 ORDER BY time_created DESC, id DESC")?;
    let mut newest_first = query.query([session])?;
    let (mut messages, mut size) = (Vec::<Rows>::new(), 0);
    while let Some(message) = newest_first.next()? {
        let parts = parts.query_map([text(message, 0)], |part| Ok(bytes(part, 0).to_vec()))?;
        let rows = [Ok(bytes(message, 1).to_vec())].into_iter().chain(parts).collect::<rusqlite::Result<Vec<_>>>()?;
        // Only the message before one of the person's tells whether that starts the work afresh.
        let may_be_enough = messages.last().is_some_and(|next| role(&next[0]).as_deref() == Some("user"));
        size += rows.iter().map(|row| row.len() as u64).sum::<u64>();
        if size > LONGEST_TAIL {
            return Ok(None);
        }
        messages.push(rows);
        let has_start = || Turn::new(&entries_of(&messages), "").start_of_work().is_some_and(|at| at > 0);
        if extent == Extent::Turn && may_be_enough && has_start() {
            break;
        }
    }
    Ok(Some(messages))
}

/// Where a message's rows are, in order.
struct MessageRows {
    time: i64,
    id: String,
    row: i64,
    parts: Vec<(String, i64)>,
}

fn read(path: &Path, scope: Scope, listener: &mut dyn Listener) -> io::Result<Tally> {
    let size = path.metadata()?.len();
    with_snapshot(path, |database| {
        let sessions = sessions(database)?;
        let mut tally = Tally::default();
        let mut messages = messages(database, scope, &mut tally)?;
        let (has_messages, mut newer) = (!messages.is_empty(), newer_prompts(database));
        let mut message_data = database.prepare("SELECT data FROM message WHERE rowid = ?1")?;
        let mut part_data = database.prepare("SELECT data FROM part WHERE rowid = ?1")?;
        let data = |row: &Row| Ok(bytes(row, 0).to_vec());
        let share = size / sessions.len().max(1) as u64;
        for session in sessions {
            let own = messages.remove(&session.id).unwrap_or_default();
            let is_wanted = !session.is_subagent || scope == Scope::Everything;
            // Some versions write a prompt to both tables.
            let mut unread = newer.remove(&session.id).filter(|_| !session.is_subagent).unwrap_or_default();
            let (mut reader, mut builder) = (reader(), Builder::new(session, scope, listener));
            for message in own.iter().filter(|_| is_wanted) {
                let parts = message.parts.iter().map(|(_, row)| part_data.query_row([row], data));
                let rows = [message_data.query_row([message.row], data)].into_iter().chain(parts);
                builder.at_time(Some(message.time));
                let rows = rows.collect::<rusqlite::Result<Vec<_>>>()?;
                read_message(&mut *reader, &rows, &mut builder);
                if !unread.is_empty() {
                    for line in rows.iter().filter_map(|row| lines_of(row)).flatten() {
                        unread.remove(&Some(line));
                    }
                }
            }
            builder.progress(share);
            let mut own = builder.finish();
            own.not_understood |= usize::from(!has_messages || !unread.is_empty());
            tally += own;
        }
        tally.not_understood += newer.len();
        Ok(tally)
    })
}

/// By session, the lines of the prompts in the table of a newer schema. `None` stands for a prompt without a text.
fn newer_prompts(database: &Connection) -> HashMap<String, HashSet<Option<String>>> {
    let mut prompts: HashMap<_, HashSet<_>> = HashMap::new();
    // Older databases have no such table.
    _ = each_row(database, "SELECT * FROM session_message WHERE type = 'user'", |row| {
        let lines = prompts.entry(text(row, "session_id").unwrap_or_default()).or_default();
        match lines_of(bytes(row, "data")) {
            Some(own) => lines.extend(own.into_iter().map(Some)),
            None => _ = lines.insert(None),
        }
    });
    prompts
}

fn lines_of(data: &[u8]) -> Option<Vec<String>> {
    let data = lossy(data);
    let text = Some(Object::parse(&data).ok()?.get("text")).filter(|text| text.is_string())?.text();
    Some(text.lines().filter(|line| !line.is_empty()).map(str::to_owned).collect())
}

fn sessions(database: &Connection) -> rusqlite::Result<Vec<SessionInfo>> {
    let mut checkouts = HashMap::new();
    // The project `global` stands for any folder outside a repository. Without this table we lose only the checkout.
    _ = each_row(database, "SELECT id, worktree FROM project WHERE id != 'global'", |row| {
        checkouts.insert(text(row, 0), text(row, 1));
    });
    let mut sessions = Vec::new();
    each_row(database, "SELECT * FROM session ORDER BY id", |row| {
        let title = text(row, "title");
        sessions.push(SessionInfo {
            id: text(row, "id").unwrap_or_default(),
            folder: text(row, "directory"),
            checkout: checkouts.get(&text(row, "project_id")).cloned().flatten(),
            remote: None,
            is_fork: title.as_ref().is_some_and(|title| title.contains("(fork #"))
                || text(row, "fork_session_id").is_some(),
            is_subagent: text(row, "parent_id").is_some(),
            title,
        });
    })?;
    Ok(sessions)
}

/// The wanted messages of each session. One pass over each table stays linear whichever indexes there are.
fn messages(
    database: &Connection,
    scope: Scope,
    tally: &mut Tally,
) -> rusqlite::Result<HashMap<String, Vec<MessageRows>>> {
    let mut by_id = HashMap::new();
    each_row(database, "SELECT rowid, id, session_id, time_created, data FROM message", |row| {
        match role(bytes(row, 4)).as_deref() {
            None => tally.torn_lines += 1,
            Some("assistant") if scope == Scope::Typed => {}
            Some(_) => {
                let (id, time) = (text(row, 1).unwrap_or_default(), row.get(3).unwrap_or(0));
                let message = MessageRows { time, id: id.clone(), row: row.get(0).unwrap_or(0), parts: Vec::new() };
                by_id.insert(id.into_bytes(), (text(row, 2).unwrap_or_default(), message));
            }
        }
    })?;
    each_row(database, "SELECT rowid, id, message_id FROM part", |row| {
        if let Some((_, message)) = by_id.get_mut(bytes(row, 2)) {
            message.parts.push((text(row, 1).unwrap_or_default(), row.get(0).unwrap_or(0)));
        }
    })?;
    let mut by_session: HashMap<String, Vec<MessageRows>> = HashMap::new();
    for (session, mut message) in by_id.into_values() {
        message.parts.sort();
        by_session.entry(session).or_default().push(message);
    }
    by_session.values_mut().for_each(|messages| messages.sort_by(|a, b| (a.time, &a.id).cmp(&(b.time, &b.id))));
    Ok(by_session)
}
