//! Claude Code transcripts, written call by call, and the Stop events that go with them.

use std::io::Write;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::sandbox::{Reply, Sandbox};

pub struct Session<'a> {
    pub sandbox: &'a Sandbox,
    pub id: String,
    pub path: PathBuf,
    is_continuation: bool,
    calls: usize,
    /// The time of the next record. It starts ahead of any file that the test has written.
    clock: Timestamp,
}

impl Reply {
    /// The feedback, if the stop was pushed on.
    pub fn push(&self) -> Option<&str> {
        (self.0["decision"] == "block").then(|| self.0["reason"].as_str().unwrap())
    }
}

impl<'a> Session<'a> {
    pub fn new(sandbox: &'a Sandbox, prompt: &str) -> Self {
        let (_, path) = tempfile::Builder::new().suffix(".jsonl").tempfile_in(&sandbox.home).unwrap().keep().unwrap();
        let id = path.file_stem().unwrap().to_string_lossy().into_owned();
        let clock = Timestamp::now() + SignedDuration::from_secs(60);
        let mut session = Session { sandbox, id, path, is_continuation: false, calls: 0, clock };
        session.user(prompt);
        session
    }

    pub fn record(&mut self, record: Value) -> &mut Self {
        writeln!(std::fs::File::options().append(true).open(&self.path).unwrap(), "{record}").unwrap();
        self
    }

    fn message(&mut self, role: &str, content: Value) -> &mut Self {
        let (timestamp, message) = (self.clock.to_string(), json!({ "role": role, "content": content }));
        self.clock += SignedDuration::from_secs(10);
        self.record(json!({ "type": role, "cwd": self.sandbox.folder, "timestamp": timestamp, "message": message }))
    }

    pub fn user(&mut self, text: &str) -> &mut Self {
        self.is_continuation = false;
        self.message("user", text.into())
    }

    pub fn say(&mut self, text: &str) -> &mut Self {
        self.message("assistant", json!([{ "type": "text", "text": text }]))
    }

    pub fn call(&mut self, name: &str, input: Value, output: &str, is_error: bool) -> &mut Self {
        self.calls += 1;
        let id = format!("toolu_{}", self.calls);
        self.message("assistant", json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]));
        self.message(
            "user",
            json!([{ "type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error }]),
        )
    }

    pub fn ran(&mut self, command: &str, output: &str) -> &mut Self {
        self.call("Bash", json!({ "command": command }), output, false)
    }

    pub fn failed(&mut self, command: &str, output: &str) -> &mut Self {
        self.call("Bash", json!({ "command": command }), &format!("Exit code 1\n{output}"), true)
    }

    /// Really runs `script`, and dates what it writes to the time before the next record.
    pub fn meanwhile(&mut self, script: &str) -> &mut Self {
        self.write_at(script, self.clock - SignedDuration::from_secs(5))
    }

    /// The same, during the call that comes next.
    pub fn during_next_call(&mut self, script: &str) -> &mut Self {
        self.write_at(script, self.clock + SignedDuration::from_secs(5))
    }

    fn write_at(&mut self, script: &str, time: Timestamp) -> &mut Self {
        self.sandbox.shell(&format!(
            "touch ~/.before; sleep 0.02; export GIT_COMMITTER_DATE='@{0} +0000'; ({script})
             find ~ -name .git -prune -o -newer ~/.before ! -newermt '20 seconds' -exec touch -d @{0} {{}} +",
            time.as_second()
        ));
        self
    }

    pub fn edit(&mut self, path: &str) -> &mut Self {
        let input = json!({ "file_path": self.sandbox.folder.join(path), "old_string": "a", "new_string": "b" });
        self.call("Edit", input, "The file has been updated.", false)
    }

    pub fn event(&self, text: &str) -> Value {
        json!({
            "session_id": self.id, "transcript_path": self.path, "cwd": self.sandbox.folder, "hook_event_name": "Stop",
            "stop_hook_active": self.is_continuation, "last_assistant_message": text,
        })
    }

    /// Asks the hook about a call that is to come next, without recording it.
    pub fn asks(&self, tool: &str, input: Value) -> Reply {
        self.sends("PreToolUse", json!({ "tool_name": tool, "tool_input": input }))
    }

    pub fn sends(&self, name: &str, mut fields: Value) -> Reply {
        let common = json!({ "session_id": self.id, "transcript_path": self.path, "cwd": self.sandbox.folder, "hook_event_name": name });
        fields.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
        self.sandbox.event(&fields)
    }

    /// Ends the turn on `text`, and records any push as the client would.
    pub fn stop(&mut self, text: &str) -> Reply {
        self.say(text);
        let reply = self.sandbox.event(&self.event(text));
        if let Some(feedback) = reply.push() {
            let message = json!({ "role": "user", "content": format!("Stop hook feedback:\n{feedback}") });
            self.record(json!({ "type": "user", "isMeta": true, "message": message }));
            self.is_continuation = true;
        }
        reply
    }

    #[track_caller]
    pub fn pushed(&mut self, text: &str) -> String {
        let reply = self.stop(text);
        reply.push().unwrap_or_else(|| panic!("not pushed on: {text:?}: {reply:?}")).to_owned()
    }

    #[track_caller]
    pub fn let_through(&mut self, text: &str) -> Reply {
        let reply = self.stop(text);
        assert_eq!(reply.push(), None, "{text:?}");
        reply
    }
}

impl Sandbox {
    pub fn event(&self, event: &Value) -> Reply {
        self.hook_bytes(&[], event.to_string().as_bytes())
    }

    pub fn last_record(&self) -> Value {
        self.log().pop().unwrap()
    }
}
