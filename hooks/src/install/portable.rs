//! A hook command that works on any machine, for settings that a team shares.
//!
//! A missing program makes the shell exit 127, which one client takes for a denial and others hardly mention. So the
//! command falls back on printing a reply that has only a notice, which lets the call through in every client.

use crate::clients::client::Client;
use crate::clients::response::Reply;

/// Found on `PATH`.
pub const PROGRAM: &str = "checkrein";

/// It stands in single quotes, in whichever shell the client uses, so it has no quote, backslash or `$`.
const NOTICE: &str = "checkrein is set up here, but the program was not found or did not run, so nothing is being \
    checked. Install checkrein, put it on your PATH, and run: checkrein doctor";

/// What follows the hook's own command.
pub fn fallback(client: &Client) -> String {
    format!(" || echo '{}'", (client.protocol.add_notice)(Reply::default(), NOTICE).into_json())
}

/// `command` without a last `|| echo '…'` of a JSON object, whatever its words are.
pub fn without_fallback(command: &str) -> &str {
    match command.rsplit_once(" || echo '{") {
        Some((hook, rest)) if rest.strip_suffix("}'").is_some_and(|text| !text.contains('\'')) => hook,
        _ => command,
    }
}

/// What to do when both the user's and the project's settings have the hook.
pub fn advice_on_twice(client: &Client) -> String {
    let name = client.name;
    let keep_one = format!("keep one: run `checkrein uninstall {name}`, with --project for the project's");
    if client.setup.as_ref().is_some_and(|setup| setup.registrar.runs_same_command_once()) {
        format!("make both the same with `checkrein install {name} --portable`, so that it runs once; or {keep_one}")
    } else {
        keep_one
    }
}
