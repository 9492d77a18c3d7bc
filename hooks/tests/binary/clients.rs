//! The clients and the Claude Code plugin, as far as they can be checked without the real client.

mod commands;
mod cursor;
mod doctor;
mod file_tools;
mod forms;
mod install;
mod layouts;
mod protection;
mod repeats;
mod replies;
mod senders;
mod skills;
mod stand_ins;

use crate::sandbox::Sandbox;

/// Each client with the file, from the home folder, that makes it call the hook.
const HOOK_FILES: [(&str, &str); 4] = [
    ("claude", ".claude/settings.json"),
    ("codex", ".codex/hooks.json"),
    ("gemini", ".gemini/settings.json"),
    ("opencode", ".config/opencode/plugins/checkrein.js"),
];

fn installed(client: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let output = sandbox.run(&["install", client]);
    assert_eq!(output.code, 0, "{output:?}");
    sandbox
}

/// Every file in the home folder but the repositories, with its checksum.
fn snapshot(sandbox: &Sandbox) -> String {
    sandbox.shell("cd; find . -name repo -prune -o -name remote.git -prune -o -type f -exec cksum {} + | sort")
}
