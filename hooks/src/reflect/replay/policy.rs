//! The policy in a folder: what the hook would load there, and the candidates on top.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use checkrein_engine::Guard;
use checkrein_engine::binary::rules::{RuleSet, Setting, Switch};

use crate::policy::graphs::{self, GraphName};
use crate::policy::{Policy, layer};
use crate::sys::files;

/// No file can give a pack this name, which tells a candidate from the installed rule whose id it has.
const PACK: &str = "/candidates";

pub struct Candidates<'a> {
    table: Arc<[u8]>,
    rules: Vec<String>,
    graphs: &'a [String],
}

impl<'a> Candidates<'a> {
    /// A fault is an error here, since a replay without the faulty rule would look as if it never fired.
    pub fn load(rule_files: &[PathBuf], graphs: &'a [String]) -> io::Result<Self> {
        let (_, mut problems) = layer::compile(rule_files.iter().map(PathBuf::as_path));
        let texts = rule_files.iter().filter_map(|path| files::read_lines(path, layer::LARGEST_RULE_FILE).ok());
        let (table, _) = RuleSet::compile(&texts.map(|text| (PACK.to_owned(), text)).collect::<Vec<_>>());
        let mut candidates = Candidates { table: table.into_bytes().into(), rules: Vec::new(), graphs };
        if !graphs.is_empty() {
            problems.extend(graphs::read(&candidates.graph_names()).1.problems);
        }
        if !problems.is_empty() {
            return Err(io::Error::other(problems.join("\n")));
        }
        let mut guard = Guard::default();
        guard.rules_mut().add(candidates.table.clone());
        candidates.rules =
            guard.rules().list().into_iter().filter(|(set, _)| *set > 0).map(|(_, rule)| rule.id).collect();
        Ok(candidates)
    }

    fn graph_names(&self) -> Vec<GraphName> {
        let here = std::env::current_dir().unwrap_or_default();
        self.graphs.iter().map(|name| GraphName::parse(name, &here)).collect()
    }

    pub fn has_rule(&self, id: &str) -> bool {
        self.rules.iter().any(|rule| rule == id)
    }

    /// As the report names them.
    pub fn names(&self) -> Vec<String> {
        self.rules.iter().cloned().chain(self.graph_names().iter().map(rule_name)).collect()
    }

    pub fn policy(&self, folder: &Path) -> Policy {
        let mut policy = Policy::load(folder, self.graphs);
        let guard = policy.guard();
        if !self.rules.is_empty() {
            guard.rules_mut().add(self.table.clone());
            // A draft takes the place of the rule that it revises.
            let setting = |name, is_pack, switch| Setting { name, is_pack, switch, is_untrusted: false };
            for rule in &self.rules {
                guard.rules_mut().configure(setting(rule.clone(), false, Switch::Off));
            }
            guard.rules_mut().configure(setting(PACK.to_owned(), true, Switch::On));
        }
        policy
    }
}

/// A graph stands where a rule does.
pub fn rule_name(graph: &GraphName) -> String {
    format!("kg:{graph}")
}

/// Whether a rule looks at the repository before it fires.
pub fn weighs_evidence(guard: &Guard, rule: &str) -> bool {
    let asks = |condition: &String| {
        let keys: serde_json::Value = serde_json::from_str(condition).unwrap_or_default();
        keys.get("loss").is_some() || keys.get("check").is_some()
    };
    guard.rules().conditions(rule).iter().any(asks)
}
