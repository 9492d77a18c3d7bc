//! What we know about a cmdlet, from `rules/powershell/`. `rules/README.md` describes each key.

use serde::Deserialize;

use crate::table;

static CMDLETS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/cmdlets.table"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Cmdlet {
    pub name: &'static str,
    #[serde(default)]
    pub parameters: &'static str,
    #[serde(default)]
    pub positional: &'static str,
    pub does: Work,
    #[serde(default)]
    pub builtin: &'static str,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Work {
    Remove,
    Move,
    Copy,
    Rename,
    Create,
    Write,
    Append,
    Read,
    Search,
    List,
    /// Yields the whole path of what it is given, or of the current folder.
    Locate,
    JoinPath,
    SplitPath,
    ChangeFolder,
    Each,
    Filter,
    /// Passes on its input, or a part of it.
    Select,
    Output,
    Print,
    Evaluate,
    /// Runs a script block, perhaps on another machine.
    Invoke,
    Start,
    Request,
    SetVariable,
    SetAlias,
    ListProcesses,
    StopProcesses,
}

impl Cmdlet {
    /// `name` is in lower case, and may be an alias.
    pub fn named(name: &str) -> Option<Cmdlet> {
        table::find(CMDLETS, name).next().and_then(|json| serde_json::from_str(json).ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cmdlet_decodes_and_is_found_by_its_own_name() {
        for (name, _) in table::rows_under(CMDLETS, "") {
            let cmdlet = Cmdlet::named(name).unwrap_or_else(|| panic!("{name}"));
            assert_eq!(table::find(CMDLETS, name).count(), 1, "{name} is described twice");
            assert!(Cmdlet::named(&cmdlet.name.to_lowercase()).is_some_and(|found| found.name == cmdlet.name));
        }
    }
}
