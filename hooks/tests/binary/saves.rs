//! Saves, checkpoints and `undo`. The commands here are really run, in the sandbox.

mod checkpoints;
mod cost;
mod faults;
mod own_work;
mod roundabout;
mod undo;
mod what_is_saved;
mod worktree;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::sandbox::{Reply, Sandbox};

const STORE: &str = ".local/state/checkrein/saves";

impl Sandbox {
    /// Sends the person's message.
    fn prompt(&self, text: &str) -> Reply {
        let event =
            json!({ "session_id": "s1", "cwd": self.folder, "hook_event_name": "UserPromptSubmit", "prompt": text });
        self.hook_bytes(&[], event.to_string().as_bytes())
    }

    /// Runs a command as the agent would, if the hook gives `decision`. An ask is approved.
    #[track_caller]
    fn act(&self, command: &str, decision: &str) -> Reply {
        let reply = self.bash(command);
        assert_eq!(reply.decision(), decision, "{command}: {}", reply.reason());
        if decision != "deny" {
            self.try_shell(command);
        }
        reply
    }

    fn saves(&self) -> Vec<Value> {
        let listing = self.run(&["undo", "--list", "--all", "--json"]).stdout;
        listing.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    fn undo(&self, arguments: &[&str]) -> String {
        let output = self.run(&[&["undo"], arguments].concat());
        assert_eq!(output.code, 0, "{output:?}");
        output.stdout
    }

    /// The files in one folder of the store.
    fn stored(&self, folder: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.home.join(STORE).join(folder)).into_iter().flatten();
        entries.map(|entry| entry.unwrap().path()).collect()
    }

    /// The kind, mode and content of all in the current folder but `.git`.
    fn tree(&self) -> String {
        self.shell("find . -name .git -prune -o -printf '%p %y %m %l\\n' -type f -exec cksum {} + | sort")
    }
}
