//! Makes a pack from the rule files of the hookify plugin.
//!
//! Many real files never fire in hookify, for a slip that it passes over in silence. So each is read for what its
//! author meant, and every way in which the result differs is named.

mod calls;
mod clause;
mod differences;
mod expression;
mod find;
mod header;
mod patterns;
mod rule;
mod tools;
mod turns;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::entry::{Entry, commented, merged};
use crate::policy::layer::LARGEST_RULE_FILE;
use crate::sys::files;
use crate::sys::terminal::escape_controls;
use differences::Differences;
use rule::{Event, HookifyRule};

const LARGEST_FILE: u64 = 1 << 20;

pub struct Import {
    /// Sound, whatever was left out.
    pub pack: String,
    /// Each starts with the file that it is about.
    pub remarks: Vec<String>,
    pub imported: usize,
    pub left_out: usize,
    ids: BTreeSet<String>,
}

pub fn import(paths: &[PathBuf]) -> Import {
    let pack = "version = 1\ndescription = \"Imported from hookify\"\n".to_owned();
    let mut import = Import { pack, remarks: Vec::new(), imported: 0, left_out: 0, ids: BTreeSet::new() };
    let mut seen = BTreeSet::new();
    for found in paths.iter().flat_map(|path| find::rule_files(path)) {
        let read = found.and_then(|path| Ok((files::read_lines(&path, LARGEST_FILE)?, path)));
        match read {
            Ok((text, path)) if seen.insert(text.clone()) => import.add(&path, &text),
            // A folder of worktrees has each file many times.
            Ok((_, path)) => import.remark(&path, "it is the same as an earlier file"),
            Err(error) => {
                import.remarks.push(format!("{error}; not imported"));
                import.left_out += 1;
            }
        }
    }
    import
}

impl Import {
    fn add(&mut self, path: &Path, text: &str) {
        let mut differences = Differences::default();
        match self.translate(path, text, &mut differences) {
            Ok(toml) => {
                self.pack += &toml;
                self.imported += 1;
                differences.into_lines().iter().for_each(|difference| self.remark(path, difference));
            }
            Err(cause) => {
                self.left_out += 1;
                self.remark(path, &format!("not imported: {cause}"));
            }
        }
    }

    fn remark(&mut self, path: &Path, remark: &str) {
        self.remarks.push(escape_controls(&format!("{}: {remark}", path.display())));
    }

    fn translate(&mut self, path: &Path, text: &str, differences: &mut Differences) -> Result<String, String> {
        let (header, message) = header::read(text, differences)?;
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = file_name.trim_start_matches("hookify.").trim_end_matches(".md").trim_end_matches(".local");
        let name = header.values.get("name").map_or(stem, String::as_str).to_owned();
        let rule =
            HookifyRule { project_name: find::project_name(path), ..HookifyRule::read(header, message, differences)? };
        let mut toml = String::new();
        for event in &rule.events {
            let (kind, keys) = match event {
                Event::Stop => turns::at_stop(&rule, differences)?,
                Event::Prompt | Event::SessionStart => ("note", turns::note(&rule, differences)?),
                _ => calls::entry(&rule, *event, differences)?,
            };
            let entry =
                Entry { kind, comment: escape_controls(&format!("From {file_name}")), keys: self.with_id(&name, keys) };
            if let Some(fault) = entry.fault() {
                return Err(fault);
            }
            if kind == "note" {
                differences.add("in a project, a note waits for `checkrein trust`");
            }
            toml += &format!("\n{}", if rule.is_enabled { entry.to_toml() } else { commented(&entry.to_toml()) });
        }
        if !rule.is_enabled {
            differences.add("it is switched off, so it is written as a comment");
        }
        if (self.pack.len() + toml.len()) as u64 > LARGEST_RULE_FILE {
            return Err("the pack would be too large to load; import it by itself".to_owned());
        }
        Ok(toml)
    }

    /// Hookify's names may hold anything, and need not differ.
    fn with_id(&mut self, name: &str, keys: Value) -> Value {
        let words: Vec<&str> = name.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let base = format!("hookify.{}", if words.is_empty() { "unnamed".to_owned() } else { words.join("-") });
        let mut id = base.clone();
        for number in 2.. {
            if self.ids.insert(id.clone()) {
                break;
            }
            id = format!("{base}-{number}");
        }
        merged([json!({ "id": id }), keys])
    }
}
