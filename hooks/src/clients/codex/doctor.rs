//! Whether Codex CLI may run the hook, and the user has trusted it. Otherwise it is skipped without a word.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::doctor::check::{Check, Findings, problem};
use crate::doctor::registration::{ClientSettings, Registration};
use crate::hash::hex;
use crate::sys::files::RealPath;
use crate::sys::{files, os_text};

const LARGEST: u64 = 16 << 20;
const DEFAULT_TIMEOUT: u64 = 600;
const SYSTEM_FOLDER: &str = "/etc/codex";
const MANAGED_ONLY: &str = "allow_managed_hooks_only";

struct Config {
    path: PathBuf,
    value: Value,
}

fn config(path: PathBuf) -> io::Result<Config> {
    let text = files::if_present(files::read_text(&path, LARGEST))?.unwrap_or_default();
    // The error's own display quotes the line, which may hold a key.
    let value = toml::from_str(&text).map_err(|error| {
        let line = 1 + text[..error.span().map_or(0, |span| span.start)].matches('\n').count();
        io::Error::other(format!("{}:{line}: {}", path.display(), error.message()))
    })?;
    Ok(Config { path, value })
}

pub fn diagnose(found: &ClientSettings, findings: &mut Findings) {
    let ClientSettings { client, host, registrations, .. } = found;
    let read = |for_project| client.folder(for_project, *host).and_then(|folder| config(folder.join("config.toml")));
    let (users, projects) = match read(false).and_then(|users| Ok((users, read(true)?))) {
        Ok(configs) => configs,
        Err(error) => {
            return findings.checks.push(problem(error, "correct the file: Codex CLI keeps its trust in hooks there"));
        }
    };
    let is_project_trusted = users.value["projects"][os_text::shown(host.project())]["trust_level"] == "trusted";
    let in_force: &[_] = if is_project_trusted { &[&projects, &users] } else { &[&users] };
    let mut checks =
        switched_off(in_force).unwrap_or_else(|error| vec![problem(error, "have your administrator correct the file")]);
    if !is_project_trusted && registrations.iter().any(|registration| registration.is_project) {
        let cause = format!("Codex CLI has not trusted the project {}, so it skips its hooks", host.project());
        checks.push(problem(cause, "start `codex` there, and trust the folder when it asks"));
    }
    checks.extend(registrations.iter().filter_map(|registration| distrust(registration, &users.value)));
    if checks.is_empty() && !registrations.is_empty() {
        checks.push(Check::Fine("Codex CLI: you have trusted the hook".to_owned()));
    }
    findings.checks.extend(checks);
}

/// `own` are the user's and the project's configs, in falling order of precedence.
fn switched_off(own: &[&Config]) -> io::Result<Vec<Check>> {
    let system = |name| config(Path::new(SYSTEM_FOLDER).join(name));
    let (requirements, managed, defaults) =
        (system("requirements.toml")?, system("managed_config.toml")?, system("config.toml")?);
    let by = |setting: &str, Config { path, .. }: &Config| {
        let who = if path.starts_with(SYSTEM_FOLDER) { "have your administrator " } else { "" };
        problem(format!("hooks are switched off {setting} in {}", path.display()), format!("{who}remove that setting"))
    };
    let layers = [&[&requirements, &managed], own, &[&defaults]].concat();
    let mut problems = Vec::new();
    if let Some((false, config)) = layers.into_iter().find_map(|config| Some((hooks_feature(config)?, config))) {
        problems.push(by("under [features]", config));
    }
    if requirements.value[MANAGED_ONLY] == true {
        problems.push(by(&format!("by {MANAGED_ONLY}"), &requirements));
    }
    Ok(problems)
}

fn hooks_feature(Config { value, .. }: &Config) -> Option<bool> {
    let features = value.get("features").or_else(|| value.get("feature_requirements"))?;
    ["hooks", "codex_hooks"].iter().find_map(|name| features[name].as_bool())
}

fn distrust(Registration { path, handler, .. }: &Registration, config: &Value) -> Option<Check> {
    let event = match &*handler.event {
        "PreToolUse" => "pre_tool_use",
        "Stop" => "stop",
        "UserPromptSubmit" => "user_prompt_submit",
        "PostToolUse" => "post_tool_use",
        "SessionStart" => "session_start",
        _ => return None,
    };
    let key = |path: &Path| format!("{}:{event}:{}:{}", path.display(), handler.place.0, handler.place.1);
    // Codex resolves the links in CODEX_HOME.
    let resolved = path.parent().and_then(|folder| Some(folder.real().ok()?.join(path.file_name()?)));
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
    if let Some(matcher) = matcher.filter(|_| !matches!(event, "stop" | "user_prompt_submit")) {
        identity["matcher"] = matcher.into();
    }
    identity.sort_all_objects();
    Some(format!("sha256:{}", hex(&Sha256::digest(identity.to_string()))))
}
