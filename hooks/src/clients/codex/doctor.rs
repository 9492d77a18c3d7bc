//! Whether the user has trusted the hook in Codex CLI, which otherwise skips it without a word.

use std::io;
use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::doctor::check::{Check, Findings, problem};
use crate::doctor::registration::{ClientSettings, Registration};
use crate::hash::hex;
use crate::sys::files;

const LARGEST: u64 = 16 << 20;
const DEFAULT_TIMEOUT: u64 = 600;

fn config(folder: &Path) -> io::Result<Value> {
    let path = folder.join("config.toml");
    let text = files::if_present(files::read_text(&path, LARGEST))?.unwrap_or_default();
    // The error's own display quotes the line, which may hold a key.
    toml::from_str(&text).map_err(|error| {
        let line = 1 + text[..error.span().map_or(0, |span| span.start)].matches('\n').count();
        io::Error::other(format!("{}:{line}: {}", path.display(), error.message()))
    })
}

pub fn diagnose(found: &ClientSettings, findings: &mut Findings) {
    let ClientSettings { client, host, registrations, .. } = found;
    let read = |for_project| client.folder(for_project, *host).and_then(|folder| config(&folder));
    let (users, projects) = match read(false).and_then(|users| Ok((users, read(true)?))) {
        Ok(configs) => configs,
        Err(error) => {
            return findings.checks.push(problem(error, "correct the file: Codex CLI keeps its trust in hooks there"));
        }
    };
    let mut checks = Vec::new();
    let is_project_trusted = users["projects"][host.project()]["trust_level"] == "trusted";
    let mut in_force = [Some(&projects).filter(|_| is_project_trusted), Some(&users)].into_iter().flatten();
    let feature = |config: &Value| ["hooks", "codex_hooks"].iter().find_map(|name| config["features"][name].as_bool());
    if in_force.find_map(feature) == Some(false) {
        checks
            .push(problem("hooks are switched off under [features] in Codex CLI's config.toml", "remove that setting"));
    }
    if !is_project_trusted && registrations.iter().any(|registration| registration.is_project) {
        let cause = format!("Codex CLI has not trusted the project {}, so it skips its hooks", host.project());
        checks.push(problem(cause, "start `codex` there, and trust the folder when it asks"));
    }
    checks.extend(registrations.iter().filter_map(|registration| distrust(registration, &users)));
    if checks.is_empty() && !registrations.is_empty() {
        checks.push(Check::Fine("Codex CLI: you have trusted the hook".to_owned()));
    }
    findings.checks.extend(checks);
}

fn distrust(Registration { path, handler, .. }: &Registration, config: &Value) -> Option<Check> {
    let event = match &*handler.event {
        "PreToolUse" => "pre_tool_use",
        "Stop" => "stop",
        "UserPromptSubmit" => "user_prompt_submit",
        _ => return None,
    };
    let key = |path: &Path| format!("{}:{event}:{}:{}", path.display(), handler.place.0, handler.place.1);
    // Codex resolves the links in CODEX_HOME.
    let resolved = path.parent().and_then(|folder| Some(folder.canonicalize().ok()?.join(path.file_name()?)));
    let states = &config["hooks"]["state"];
    let state = states.get(key(path)).or_else(|| states.get(key(&resolved?))).unwrap_or(&Value::Null);
    let hook = format!("the {} hook in {}", handler.event, path.display());
    let cause = match (state["trusted_hash"].as_str(), hash(event, handler.matcher.as_deref(), &handler.fields)) {
        _ if state["enabled"] == false => format!("{hook} is switched off in Codex CLI"),
        (None, _) => format!("Codex CLI has not trusted {hook}, so it skips it"),
        (Some(trusted), Some(present)) if trusted == present => return None,
        (Some(_), Some(_)) => format!("Codex CLI has not trusted {hook} since it changed, so it skips it"),
        (Some(_), None) => {
            return Some(Check::Note(format!(
                "{hook} has fields of your own; /hooks in Codex CLI shows if it is still trusted"
            )));
        }
    };
    Some(problem(cause, "start `codex`, and trust and enable it with /hooks"))
}

/// Codex's fingerprint of a hook: its definition with the defaults filled in, as JSON with sorted keys.
/// `None` if it has a field whose part in that we do not know.
fn hash(event: &str, matcher: Option<&str>, fields: &Value) -> Option<String> {
    let mut hook = json!({ "async": false, "timeout": DEFAULT_TIMEOUT });
    for (name, value) in fields.as_object()? {
        let known = ["type", "command", "timeout", "async"].into_iter().find(|known| known == name)?;
        hook[known] = value.clone();
    }
    let mut identity = json!({ "event_name": event, "hooks": [hook] });
    if let Some(matcher) = matcher.filter(|_| event == "pre_tool_use") {
        identity["matcher"] = matcher.into();
    }
    identity.sort_all_objects();
    Some(format!("sha256:{}", hex(&Sha256::digest(identity.to_string()))))
}
