//! The environment as PowerShell and cmd see it.

use crate::shell::resolve::{Context, Resolver};
use crate::shell::state::{Variable, World};
use crate::shell::value::{MAYBE_EMPTY, Value};
use crate::{host, windows_paths};

/// Where Windows has its folders if the host does not say, as under WSL. `~` is the home folder.
const USUAL_FOLDERS: [(&str, &str); 17] = [
    ("USERPROFILE", "~"),
    ("HOMEPATH", "~"),
    ("HOMEDRIVE", "C:"),
    ("APPDATA", "~/AppData/Roaming"),
    ("LOCALAPPDATA", "~/AppData/Local"),
    ("ONEDRIVE", "~/OneDrive"),
    ("TEMP", "/tmp"),
    ("TMP", "/tmp"),
    ("SYSTEMDRIVE", "C:"),
    ("SYSTEMROOT", r"C:\Windows"),
    ("WINDIR", r"C:\Windows"),
    ("COMSPEC", r"C:\Windows\System32\cmd.exe"),
    ("PROGRAMFILES", r"C:\Program Files"),
    ("PROGRAMFILES(X86)", r"C:\Program Files (x86)"),
    ("PROGRAMDATA", r"C:\ProgramData"),
    ("ALLUSERSPROFILE", r"C:\ProgramData"),
    ("PUBLIC", r"C:\Users\Public"),
];

/// Windows ignores the case of a name, and rules have capitals. .NET's `Section__Key` is written as it is typed.
fn stored(name: &str) -> String {
    if name.contains("__") { name.to_owned() } else { name.to_ascii_uppercase() }
}

impl Resolver<'_> {
    pub(in crate::shell::resolve) fn environment_variable(
        &self,
        name: &str,
        world: &World,
        context: &Context,
    ) -> Value {
        let name = stored(name);
        if let Some(variable) = world.shell.variables.get(&name) {
            return variable.items.first().cloned().unwrap_or_default();
        }
        // As in bash, only paths are taken from the host, so that no secret can reach a message or the log.
        let inherited =
            self.host.variable(&name).filter(|text| windows_paths::is_whole_path(text) || text.starts_with('/'));
        match inherited.filter(|_| !context.remote).or_else(|| self.usual_folder(&name)) {
            Some(path) => path.into(),
            None if matches!(&*name, "USERNAME" | "COMPUTERNAME" | "DATE" | "TIME" | "ERRORLEVEL") => Value::unknown(),
            None => self
                .lookup(&name, world, context)
                .and_then(|mut items| items.pop())
                .unwrap_or(MAYBE_EMPTY.to_string().into()),
        }
    }

    fn usual_folder(&self, name: &str) -> Option<String> {
        let (_, folder) = USUAL_FOLDERS.iter().find(|(known, _)| *known == name)?;
        Some(folder.strip_prefix('~').map_or((*folder).to_owned(), |below| host::home(self.host) + below))
    }

    /// What bash is taken to have in a variable that only Windows sets, when the hook does not have it.
    pub(in crate::shell::resolve) fn profile_folder(&self, name: &str) -> Option<Value> {
        matches!(name, "USERPROFILE" | "APPDATA" | "LOCALAPPDATA").then(|| self.usual_folder(name))?.map(Value::from)
    }

    /// An empty value removes the variable.
    pub(in crate::shell::resolve) fn set_environment_variable(&mut self, name: &str, value: &str, world: &mut World) {
        let items = if value.is_empty() { Vec::new() } else { vec![value.into()] };
        self.edit(world).put(&stored(name), Some(Variable { items, exported: true }));
    }
}
