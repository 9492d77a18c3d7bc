//! Whether a script of ours that a client loads is intact, and runs the hook.

use std::path::Path;

use checkrein_engine::Host;

use super::check::{Check, Findings, problem};
use super::registration::{switched_off, twice, unportable};
use super::trial::{self, Trial};
use crate::clients::client::Client;
use crate::install::checksum::FileState;
use crate::install::portable;
use crate::install::script::{InstalledScript, Script};

pub fn examine(client: &Client, script: &Script, host: &dyn Host) -> Findings {
    let (mut paths, mut checks) = (Vec::new(), Vec::new());
    for (path, is_project) in client.files_named(script.file, host) {
        match script.read(&path) {
            Ok(installed) if installed.state == FileState::Missing => continue,
            Ok(installed) => {
                checks.push(check(client, &installed, &path, is_project, host));
                let shared = installed.command.first().filter(|_| is_project);
                checks.extend(shared.and_then(|program| unportable(client, &path, program)));
            }
            Err(error) => checks.push(problem(error, "make the file readable")),
        }
        paths.push(path);
    }
    checks.extend(script.off_switch.and_then(|switch| switched_off(client, "plugins", switch, host)));
    checks.extend(twice(client, &paths, false));
    Findings { is_set_up: !paths.is_empty(), checks }
}

fn check(client: &Client, script: &InstalledScript, path: &Path, is_project: bool, host: &dyn Host) -> Check {
    let (shown, fix) = (path.display(), client.advice_to_install(is_project));
    let (FileState::Current | FileState::Outdated, Some(program)) = (&script.state, script.command.first()) else {
        let cause = format!("{shown} was edited, and {} skips a broken plugin without a word", client.title);
        return problem(cause, format!("move it away, and {fix}"));
    };
    if let Some(missing) = trial::missing_binary(path, program, host) {
        if program == portable::PROGRAM {
            return trial::not_on_path(client, path);
        }
        problem(format!("{missing}, so commands go unchecked"), fix)
    } else if script.state == FileState::Outdated {
        problem(format!("{shown} is from another version of checkrein"), fix)
    } else {
        Trial { client, path, is_project, program, command: &shell_words::join(&script.command) }.run(host)
    }
}
