//! Our entry in Claude Code's settings. The file is edited as a syntax tree, so all else keeps its bytes.

use std::io;
use std::path::{Path, PathBuf};

use checkrein_engine::Host;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};
use serde_json::Value;

use super::{Plan, Step};
use crate::client::claude::{MATCHER, PRE_TOOL_USE};
use crate::machine::Machine;
use crate::{dirs, files};

const LARGEST: u64 = 64 << 20;

pub fn is_present() -> bool {
    dirs::find_program("claude").is_some()
        || dirs::base("CLAUDE_CONFIG_DIR", ".claude").is_ok_and(|folder| folder.is_dir())
}

pub fn settings_path(for_project: bool, machine: &Machine) -> io::Result<PathBuf> {
    let folder = if for_project {
        Path::new(machine.project()).join(".claude")
    } else {
        dirs::base("CLAUDE_CONFIG_DIR", ".claude")?
    };
    Ok(folder.join("settings.json"))
}

/// One registration of checkrein.
pub struct Entry {
    pub matcher: String,
    /// The command as a shell would be given it, with any `args` joined on.
    pub command: String,
    pub fields: Value,
    /// Its group's index among the event's groups, and its own within the group.
    place: (usize, usize),
}

pub struct Settings {
    path: PathBuf,
    text: String,
    pub value: Value,
}

/// The word of `command` that names checkrein, if it runs the hook.
pub fn program_in(command: &str) -> Option<String> {
    let is_ours = |word: &str| {
        Path::new(word).file_name().is_some_and(|name| name == "checkrein")
            || super::own_path().is_ok_and(|own| own == word)
    };
    let words = shell_words::split(command).ok()?;
    words.windows(2).find(|pair| pair[1] == "hook" && is_ours(&pair[0])).map(|pair| pair[0].clone())
}

impl Settings {
    /// A missing or blank file reads as empty. Anything that Claude Code could not read is refused.
    pub fn load(path: &Path) -> io::Result<Settings> {
        let text = files::if_present(files::read_text(path, LARGEST))?
            .filter(|text| !text.trim().is_empty())
            .unwrap_or_else(|| "{}\n".to_owned());
        let refusal = |cause: String| {
            io::Error::other(format!("{} {cause}; it was left as it is, so fix it and try again", path.display()))
        };
        let value: Value =
            serde_json::from_str(&text).map_err(|error| refusal(format!("is not valid JSON: {error}")))?;
        let (hooks, groups) = (value.get("hooks"), value["hooks"].get(PRE_TOOL_USE));
        if !value.is_object()
            || hooks.is_some_and(|hooks| !hooks.is_object())
            || groups.is_some_and(|groups| !groups.is_array())
        {
            return Err(refusal(format!("is not an object with a list at hooks.{PRE_TOOL_USE}")));
        }
        Ok(Settings { path: path.to_owned(), text, value })
    }

    /// Every PreToolUse hook, ours or not.
    pub fn entries(&self) -> Vec<Entry> {
        let items = |list: &Value| list.as_array().cloned().unwrap_or_default().into_iter().enumerate();
        let mut entries = Vec::new();
        for (group_index, group) in items(&self.value["hooks"][PRE_TOOL_USE]) {
            for (index, fields) in items(&group["hooks"]) {
                let mut command = fields["command"].as_str().unwrap_or_default().to_owned();
                if let Some(arguments) = fields["args"].as_array() {
                    command =
                        shell_words::join([&*command].into_iter().chain(arguments.iter().filter_map(Value::as_str)));
                }
                entries.push(Entry {
                    matcher: group["matcher"].as_str().unwrap_or_default().to_owned(),
                    command,
                    fields,
                    place: (group_index, index),
                });
            }
        }
        entries
    }

    pub fn our_entries(&self) -> Vec<Entry> {
        self.entries().into_iter().filter(|entry| program_in(&entry.command).is_some()).collect()
    }

    fn tree(&self) -> io::Result<CstRootNode> {
        CstRootNode::parse(&self.text, &ParseOptions::default())
            .map_err(|error| io::Error::other(format!("{}: {error}", self.path.display())))
    }

    /// Reads the result back before it is written: one bad field makes Claude Code drop the whole file.
    fn plan(&self, tree: &CstRootNode, entries: usize, summary: String) -> io::Result<Plan> {
        let text = tree.to_string();
        let edited = Settings { path: self.path.clone(), value: serde_json::from_str(&text)?, text };
        if edited.our_entries().len() != entries {
            return Err(io::Error::other(format!(
                "{} has a key twice, so it was left as it is; remove one and try again",
                self.path.display()
            )));
        }
        Ok(Plan {
            steps: vec![Step::Write { path: edited.path, content: edited.text.into_bytes(), mode: 0o644 }],
            summary,
        })
    }
}

impl Entry {
    /// Whether Claude Code sends this entry the calls of `tool`.
    pub fn receives(&self, tool: &str) -> bool {
        matches!(&*self.matcher, "" | "*" | ".*")
            || self.matcher.split('|').any(|name| name.trim_matches(['^', '$', '(', ')', ' ']) == tool)
    }

    /// Why Claude Code would not heed this entry on every call.
    pub fn flaw(&self) -> Option<&'static str> {
        if !self.receives("Bash") {
            Some("its matcher leaves out Bash")
        } else if self.fields["async"] == true {
            Some("it is async, so its denials are ignored")
        } else if self.fields.get("if").is_some() {
            Some("its `if` lets commands past it")
        } else if !self.receives("Write") || !self.receives("Edit") {
            Some("its matcher leaves out Write and Edit, so rules about files do not apply to them")
        } else {
            None
        }
    }

    /// A field of the wrong type, for which Claude Code silently drops every hook in the file.
    pub fn mistyped_field(&self) -> Option<&'static str> {
        type Test = fn(&Value) -> bool;
        let types: [(&str, Test); 5] = [
            ("type", Value::is_string),
            ("command", Value::is_string),
            ("timeout", Value::is_number),
            ("args", Value::is_array),
            ("async", Value::is_boolean),
        ];
        types
            .into_iter()
            .find(|(name, has_type)| self.fields.get(name).is_some_and(|value| !has_type(value)))
            .map(|(name, _)| name)
    }
}

pub fn install(path: &Path, program: &str) -> io::Result<Plan> {
    let settings = Settings::load(path)?;
    let entries = settings.our_entries();
    if let [only] = &entries[..]
        && program_in(&only.command).as_deref() == Some(program)
        && only.flaw().is_none()
        && only.mistyped_field().is_none()
    {
        return Ok(Plan::nothing(format!("The hook is already in {}.", path.display())));
    }
    // Flags that the user added to an earlier entry, such as --kg, are kept.
    let flags = entries
        .first()
        .and_then(|entry| entry.command.split_once(" hook "))
        .map_or(String::new(), |(_, flags)| format!(" {flags}"));
    let command = format!("{} hook{flags}", shell_words::quote(program));
    let tree = settings.tree()?;
    let groups = tree.object_value_or_set().object_value_or_set("hooks").array_value_or_set(PRE_TOOL_USE);
    let group: CstInputValue =
        json!({ "matcher": MATCHER, "hooks": [{ "type": "command", "command": command, "timeout": 10 }] });
    groups.append(group);
    remove(&tree, &entries);
    settings.plan(&tree, 1, format!("Registered the hook in {}.", path.display()))
}

pub fn uninstall(path: &Path) -> io::Result<Plan> {
    let settings = Settings::load(path)?;
    let entries = settings.our_entries();
    if entries.is_empty() {
        return Ok(Plan::nothing(format!("The hook is not in {}.", path.display())));
    }
    let tree = settings.tree()?;
    remove(&tree, &entries);
    settings.plan(&tree, 0, format!("Removed the hook from {}.", path.display()))
}

/// Takes `entries` out, and with them each container that this leaves empty.
fn remove(tree: &CstRootNode, entries: &[Entry]) -> Option<()> {
    let root = tree.object_value()?;
    let hooks = root.object_value("hooks")?;
    let groups = hooks.array_value(PRE_TOOL_USE)?;
    for (group_index, index) in entries.iter().rev().map(|entry| entry.place) {
        let group: CstObject = groups.elements().get(group_index).and_then(CstNode::as_object)?;
        let members = group.array_value("hooks")?.elements();
        if members.len() == 1 { group.remove() } else { members.get(index)?.clone().remove() }
    }
    if groups.elements().is_empty() {
        hooks.get(PRE_TOOL_USE)?.remove();
    }
    if hooks.properties().is_empty() {
        root.get("hooks")?.remove();
    }
    Some(())
}
