//! Where clients differ that share one shape of settings: `hooks`, an event, its groups, and each group's handlers.

use std::path::PathBuf;

use checkrein_engine::Host;
use serde_json::Value;

use crate::clients::client::Client;

pub struct Dialect {
    /// The file that we write, in the client's folder.
    pub file: &'static str,
    /// More files that it reads in a project's folder.
    pub local_files: &'static [&'static str],
    /// An administrator's settings, on Linux and macOS: those that the user's override, and those that override all.
    pub default_files: fn() -> Vec<PathBuf>,
    pub managed_files: fn() -> Vec<PathBuf>,
    pub needs_client_flag: bool,
    pub timeout_units_per_second: u32,
    /// It takes the shell's exit code 127 for a denial, or for a push.
    pub blocks_on_missing_binary: bool,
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
        local_files: &[],
        default_files: Vec::new,
        managed_files: Vec::new,
        needs_client_flag: true,
        timeout_units_per_second: 1,
        blocks_on_missing_binary: false,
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

    /// Every file that the client reads hooks from, in rising order of precedence, and whether it is the project's.
    pub fn files(&self, client: &Client, host: &dyn Host) -> Vec<(PathBuf, bool)> {
        let local = self.local_files.iter().filter_map(|file| Some((client.folder(true, host).ok()?.join(file), true)));
        let system = |files: fn() -> Vec<PathBuf>| files().into_iter().map(|path| (path, false));
        let own = client.files_named(self.file, host).into_iter().chain(local);
        system(self.default_files).chain(own).chain(system(self.managed_files)).collect()
    }
}
