//! Whether a change to a client's settings leaves its hooks as they are.

use serde_json::{Map, Value as Json};

use crate::call::{FileOperation, Replacement};
use crate::guard::subject::{Act, Subject};
use crate::host::{FileKind, Host};
use crate::names::{HOOK_SWITCHES, HOOK_VARIABLES};
use crate::shell::is_known;
use crate::wildcard;

/// True only when both the old and the new text are known.
pub fn keeps_hooks(subject: &Subject<'_>, host: &dyn Host) -> bool {
    let Some(path) = subject.targets.first().map(|target| &*target.path) else { return false };
    let Some(old) = host.read_file(path) else { return false };
    let is_file = host.file_kind(path) == Some(FileKind::File);
    let Some(new) = text_after(subject, &old, is_file).filter(|new| is_known(new)) else { return false };
    governing(&new).is_some_and(|parts| governing(&old) == Some(parts))
}

/// What the one file that `subject` changes would hold, if that can be told.
fn text_after(subject: &Subject<'_>, old: &str, is_file: bool) -> Option<String> {
    match subject.act {
        Act::File { operation: FileOperation::Write { content, .. }, .. } => Some(content.clone()),
        Act::File { operation: FileOperation::Edit { replacements, .. }, .. } if !replacements.is_empty() => {
            let replace =
                |text: String, Replacement { old, new }: &_| text.contains(old).then(|| text.replace(old, new));
            replacements.iter().try_fold(old.to_owned(), replace)
        }
        Act::File { operation: FileOperation::Delete { .. } | FileOperation::Move { .. }, .. } if !is_file => {
            Some(String::new())
        }
        Act::Run { invocation, .. } if !invocation.remote && invocation.arguments.grammar.files.is_none() => {
            let path = &invocation.writes.first()?.path;
            invocation.writes.iter().try_fold(old.to_owned(), |text, write| {
                (write.path == *path).then(|| if write.append { text + &write.content } else { write.content.clone() })
            })
        }
        _ => None,
    }
}

/// The parts of a settings file that decide whether our hook runs and what it reads, or `None` if
/// the client could not read the file either.
fn governing(settings: &str) -> Option<Vec<(String, Json)>> {
    let settings = settings.trim_start_matches('\u{feff}');
    let keys = match serde_json::from_str(if settings.trim().is_empty() { "{}" } else { settings }) {
        Ok(Json::Object(keys)) => keys,
        _ => serde_json::to_value(settings.parse::<toml::Table>().ok()?).ok()?.as_object()?.clone(),
    };
    let mut parts = Vec::new();
    collect_governing("", keys, &mut parts);
    parts.sort_by(|a, b| a.0.cmp(&b.0));
    Some(parts)
}

/// `prefix` is the way to `keys`, such as `env.`.
fn collect_governing(prefix: &str, keys: Map<String, Json>, parts: &mut Vec<(String, Json)>) {
    let is_among = |patterns: &[&str], name: &str| patterns.iter().any(|pattern| wildcard::matches(pattern, name));
    for (name, value) in keys {
        let path = format!("{prefix}{name}");
        let governs = match prefix {
            "" if name.to_lowercase().contains("hook") => true,
            "env." => is_among(HOOK_VARIABLES, &name),
            _ => is_among(HOOK_SWITCHES, &path),
        };
        match value {
            _ if governs => parts.push((path, value)),
            Json::Object(keys) => collect_governing(&format!("{path}."), keys, parts),
            _ => {}
        }
    }
}
