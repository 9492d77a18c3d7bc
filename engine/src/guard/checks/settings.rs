//! Whether a change to a client's settings leaves its hooks as they are.

use serde_json::Value as Json;

use crate::host::Host;
use crate::paths;
use crate::shell::{FileWrite, Invocation, is_known};

/// True only when both the old and the new text are known.
pub fn keeps_hooks(invocation: &Invocation, host: &dyn Host) -> bool {
    let Some(first) =
        invocation.writes.first().filter(|_| !invocation.remote && invocation.arguments.grammar.files.is_none())
    else {
        return false;
    };
    let Some(old) = host.read_file(&paths::absolute(&invocation.folder, &first.path.text)) else { return false };
    let new = invocation
        .writes
        .iter()
        .try_fold(old.clone(), |text, write| after(&text, write).filter(|_| write.path == first.path));
    new.is_some_and(|new| is_known(&new) && governing(&new).is_some_and(|parts| governing(&old) == Some(parts)))
}

fn after(text: &str, write: &FileWrite) -> Option<String> {
    match &write.replaces {
        Some(old) => text.contains(old).then(|| text.replace(old, &write.content)),
        None if write.append => Some(format!("{text}{}", write.content)),
        None => Some(write.content.clone()),
    }
}

/// The parts of a settings file that decide whether our hook runs and what it reads, or `None` if
/// the client could not read the file either.
fn governing(settings: &str) -> Option<Vec<(String, Json)>> {
    let settings = settings.trim_start_matches('\u{feff}');
    let mut keys = match serde_json::from_str(if settings.trim().is_empty() { "{}" } else { settings }) {
        Ok(Json::Object(keys)) => keys,
        _ => serde_json::to_value(settings.parse::<toml::Table>().ok()?).ok()?.as_object()?.clone(),
    };
    let steers_us = |name: &str| {
        matches!(name, "HOME" | "PATH" | "CLAUDE_CODE_SIMPLE")
            || name.starts_with("XDG_")
            || name.starts_with("CHECKREIN_")
    };
    let environment = keys.remove("env").and_then(|variables| variables.as_object().cloned()).unwrap_or_default();
    let about_hooks = |name: &str, value: &Json| {
        name.to_lowercase().contains("hook")
            || (matches!(name, "enabledPlugins" | "features")
                && ["checkrein", "hook"].iter().any(|word| value.to_string().contains(word)))
    };
    let mut parts: Vec<_> = keys.into_iter().filter(|(name, value)| about_hooks(name, value)).collect();
    parts.extend(environment.into_iter().filter(|(name, _)| steers_us(name)));
    parts.sort_by(|a, b| a.0.cmp(&b.0));
    Some(parts)
}
