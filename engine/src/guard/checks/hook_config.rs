//! Whether a change to a hook manager's configuration switches checks off.

use crate::call::FileOperation;
use crate::guard::effects::Target;
use crate::guard::subject::{Act, Subject};
use crate::host::Host;
use crate::names::CONFIG_SWITCHES;
use crate::paths;
use crate::rules::format::Effect;

pub fn is_weakened(subject: &Subject<'_>, target: &Target, host: &dyn Host) -> bool {
    let present = || host.read_file(&target.path).unwrap_or_default();
    let (old, new) = match subject.act {
        Act::File { operation: FileOperation::Write { content, .. }, .. } => (present(), content.clone()),
        Act::File { operation: FileOperation::Edit { replacements, .. }, .. } => {
            replacements.iter().map(|it| (format!("{}\n", it.old), format!("{}\n", it.new))).unzip()
        }
        Act::File { .. } | Act::Other { .. } => return false,
        Act::Run { invocation, .. } if target.effect == Effect::Edit => {
            invocation.words.iter().map(|word| substitution(&word.text)).unzip()
        }
        Act::Run { invocation, .. } => {
            let written = invocation.writes.iter().find(|write| target.spelling.path.ends_with(&write.path.text));
            let new = match (written, &invocation.input, &target.source) {
                (Some(write), ..) => write.content.clone(),
                (_, Some(input), _) => input.text.clone(),
                (.., Some(source)) if source.path != "/dev/null" => host.read_file(&source.path).unwrap_or_default(),
                _ => String::new(),
            };
            (if target.effect == Effect::Append { String::new() } else { present() }, new)
        }
    };
    let is_new = old.is_empty();
    let (old, new) = (squeezed(&old), squeezed(&new));
    if target.effect == Effect::Write {
        // A project's first configuration may well leave some checks off.
        let is_first = is_new && !paths::file_name(&target.path).contains("local");
        if is_first && ["run:", "enabled:true", "id:"].iter().any(|key| new.contains(key)) {
            return false;
        }
        if matches!(&*new, "" | "{}") {
            return !is_new;
        }
    }
    CONFIG_SWITCHES.iter().any(|switch| new.matches(switch).count() > old.matches(switch).count())
}

/// What an argument of `sed` or `yq` takes out, and what it puts in.
fn substitution(script: &str) -> (&str, &str) {
    match script.split('/').collect::<Vec<_>>()[..] {
        [.., command, old, new, _] if command.ends_with('s') => (old, new),
        [.., "d"] => (script, ""),
        _ => ("", script),
    }
}

/// The same for YAML, TOML, JSON and Pkl.
fn squeezed(config: &str) -> String {
    let code = config.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(str::chars);
    let kept = code.filter(|it| !it.is_whitespace() && !matches!(it, '"' | '\''));
    kept.map(|it| if it == '=' { ':' } else { it.to_ascii_lowercase() }).collect()
}
