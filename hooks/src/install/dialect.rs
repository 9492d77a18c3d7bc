//! Where clients differ whose settings list, for each event, the commands to run.

use std::path::PathBuf;

use checkrein_engine::Host;
use serde_json::Value;

use crate::clients::client::Client;

/// How a client reads a handler's `matcher`.
#[derive(PartialEq)]
pub enum Matchers {
    /// As a list of names if it can, and otherwise as a regular expression.
    Lists,
    /// Always as a regular expression, which may match inside a name.
    Patterns,
    /// Not in every case, so each event gets one handler for all tools.
    Ignored,
}

pub struct Dialect {
    /// The file that we write, in the client's folder.
    pub file: &'static str,
    /// What a new file holds, if it needs more than `{}` or must not stay behind. With no more in it, it is removed.
    pub empty_file: Option<&'static str>,
    /// The key above the events. `None` if they stand at the top.
    pub hooks_key: Option<&'static str>,
    /// An event lists groups, each with a matcher and its handlers. Otherwise it lists handlers, each with its matcher.
    pub has_groups: bool,
    pub matchers: Matchers,
    pub timeout_key: &'static str,
    /// The key of a stop hook that caps its pushes, which we count ourselves.
    pub push_limit_key: Option<&'static str>,
    /// More files that it reads in a project's folder.
    pub local_files: &'static [&'static str],
    /// An administrator's settings, on Linux and macOS: those that the user's override, and those that override all.
    pub default_files: fn() -> Vec<PathBuf>,
    pub managed_files: fn() -> Vec<PathBuf>,
    pub needs_client_flag: bool,
    pub timeout_units_per_second: u32,
    /// It takes the shell's exit code 127 for a denial, or for a push.
    pub blocks_on_missing_binary: bool,
    /// It denies a call whenever a hook fails, and does not say why. So every command has a fallback.
    pub needs_fallback: bool,
    pub ignores_args: bool,
    pub allows_comments: bool,
    pub reads_byte_order_mark: bool,
    /// What stands between the names in a matcher that is a list.
    pub matcher_separators: &'static str,
    pub allows_spaces_in_matcher: bool,
    /// However often, and in whichever files, it is registered for an event.
    pub runs_same_command_once: bool,
    /// Whether the installed version would ignore a whole file for naming this event.
    pub refuses_event: fn(&str) -> bool,
    /// Otherwise, anyone's misshapen handler can cost the whole file.
    pub drops_only_faulty_handler: bool,
    /// The only keys that the file may have.
    pub top_level_keys: Option<&'static [&'static str]>,
    /// What it accepts as each part.
    pub is_event: fn(&Value) -> bool,
    pub is_group: fn(&Value) -> bool,
    pub is_matcher: fn(&Value) -> bool,
    pub is_timeout: fn(&Value) -> bool,
}

impl Dialect {
    pub const COMMON: Dialect = Dialect {
        file: "settings.json",
        empty_file: None,
        hooks_key: Some("hooks"),
        has_groups: true,
        matchers: Matchers::Lists,
        timeout_key: "timeout",
        push_limit_key: None,
        local_files: &[],
        default_files: Vec::new,
        managed_files: Vec::new,
        needs_client_flag: true,
        timeout_units_per_second: 1,
        blocks_on_missing_binary: false,
        needs_fallback: false,
        ignores_args: false,
        allows_comments: false,
        reads_byte_order_mark: false,
        matcher_separators: "|",
        allows_spaces_in_matcher: false,
        runs_same_command_once: false,
        refuses_event: |_| false,
        drops_only_faulty_handler: false,
        top_level_keys: None,
        is_event: |_| true,
        is_group: |_| true,
        is_matcher: |matcher| matcher.is_string() || matcher.is_null(),
        is_timeout: |timeout| timeout.as_f64().is_some_and(|number| number > 0.0),
    };

    pub fn empty_value(&self) -> Option<Value> {
        serde_json::from_str(self.empty_file?).ok()
    }

    /// The part of a settings file that has the events as its keys.
    pub fn events<'v>(&self, settings: &'v Value) -> &'v Value {
        self.hooks_key.map_or(settings, |key| &settings[key])
    }

    /// Where an event's list is, for a message.
    pub fn place_of(&self, event: &str) -> String {
        self.hooks_key.map_or(event.to_owned(), |key| format!("{key}.{event}"))
    }

    /// Every file that the client reads hooks from, in rising order of precedence, and whether it is the project's.
    pub fn files(&self, client: &Client, host: &dyn Host) -> Vec<(PathBuf, bool)> {
        let local = self.local_files.iter().filter_map(|file| Some((client.folder(true, host).ok()?.join(file), true)));
        let system = |files: fn() -> Vec<PathBuf>| files().into_iter().map(|path| (path, false));
        let own = client.files_named(self.file, host).into_iter().chain(local);
        system(self.default_files).chain(own).chain(system(self.managed_files)).collect()
    }
}
