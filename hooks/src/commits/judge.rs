//! What the rules and graphs of a repository find in one commit.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use checkrein_engine::binary::rules::{CommitFinding, CommittedFile};
use checkrein_engine::{Level, Thesaurus};

use super::breach::Breach;
use super::repository::{Commit, Repository};
use crate::policy::layer::{Layer, PROJECT_FOLDER};
use crate::policy::{Policy, graphs};
use crate::sys::machine::Machine;
use crate::sys::os_text;

/// Stands for a rule's id in what a graph finds.
const GRAPH_RULE: &str = "kg";

pub struct CommitJudge<'a> {
    repository: &'a Repository,
    /// For the root, and for each folder below it that has rules of its own and was touched.
    policies: BTreeMap<PathBuf, Policy>,
    thesaurus: Thesaurus,
}

impl<'a> CommitJudge<'a> {
    pub fn new(repository: &'a Repository, extra_graphs: &[String]) -> Self {
        let root = os_text::to_path(&repository.root).into_owned();
        let mut policy = Policy::load(&root, extra_graphs);
        let (thesaurus, trouble) = graphs::thesaurus(&policy.graphs_to_check_by());
        policy.problems.extend(trouble.problems);
        // Broken rules are to be reported even if there is no commit to judge.
        policy.guard();
        CommitJudge { repository, policies: BTreeMap::from([(root, policy)]), thesaurus }
    }

    /// The broken files that were met.
    pub fn problems(&self) -> BTreeSet<&String> {
        self.policies.values().flat_map(|policy| &policy.problems).collect()
    }

    /// The config files whose settings for rules wait for trust.
    pub fn untrusted_configs(&self) -> BTreeSet<PathBuf> {
        let waiting = self.policies.values().filter(|policy| !policy.awaiting_trust.is_empty());
        let layers = waiting.flat_map(|policy| &policy.layers);
        layers.filter(|it| !it.is_trusted && !it.config.settings.is_empty()).map(Layer::config_path).collect()
    }

    pub fn judge(&mut self, commit: &Commit) -> io::Result<Vec<Breach>> {
        let sides = self.repository.sides(commit)?;
        let mut sides = sides.iter().map(|files| self.by_rules(commit, files));
        let mut breaches = sides.next().unwrap_or_default();
        // What a merge only took over from one of its parents is not its doing.
        for other in sides {
            breaches.retain(|breach| other.iter().any(|it| it.rule == breach.rule && it.file == breach.file));
        }
        breaches.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        breaches.extend(self.by_graphs(commit));
        Ok(breaches)
    }

    fn by_rules(&mut self, commit: &Commit, files: &[CommittedFile]) -> Vec<Breach> {
        let root = os_text::to_path(&self.repository.root);
        let machine = Machine::at(Some(&self.repository.root));
        let mut folders: BTreeSet<&Path> =
            files.iter().flat_map(|it| Path::new(&it.path).ancestors().skip(1)).collect();
        folders.retain(|folder| folder.starts_with(&root) && folder.join(PROJECT_FOLDER).is_dir());
        folders.insert(&root);
        let mut breaches = Vec::new();
        for folder in folders {
            let policy = self.policies.entry(folder.to_owned()).or_insert_with(|| Policy::load(folder, &[]));
            let found = policy.guard().judge_commit(commit.message.as_deref(), files, &machine);
            let is_inside = |path: &String| os_text::to_path(path).starts_with(folder);
            let own = found.into_iter().filter(|found| found.path.as_ref().is_none_or(is_inside));
            // An inner folder's policy has the outer rules too.
            let new: Vec<_> = own.map(|it| self.breach(commit, it)).filter(|it| !breaches.contains(it)).collect();
            breaches.extend(new);
        }
        breaches
    }

    fn breach(&self, commit: &Commit, CommitFinding { finding, path, line }: CommitFinding) -> Breach {
        let relative = |path: &str| os_text::shown(path.trim_start_matches('/'));
        Breach {
            rule: finding.rule,
            level: finding.level,
            commit: commit.id.clone(),
            file: path.map(|path| relative(path.strip_prefix(&self.repository.root).unwrap_or(&path))),
            line,
            reason: finding.reason,
            instead: finding.instead,
        }
    }

    /// The lines of the message that the commit message filter would have changed or dropped.
    fn by_graphs(&self, commit: &Commit) -> Vec<Breach> {
        let message = commit.message.as_deref().unwrap_or("");
        let filtered = self.thesaurus.replace_commit_message(message.as_bytes(), "");
        let filtered = String::from_utf8_lossy(&filtered.text);
        let kept: BTreeSet<&str> = filtered.lines().collect();
        let breach = |(index, line): (usize, &str)| {
            let replaced = self.thesaurus.replace(line.as_bytes()).text;
            let instead = match String::from_utf8_lossy(&replaced).trim() {
                "" => "Leave the line out.".to_owned(),
                replaced => format!("Write \"{replaced}\"."),
            };
            let (rule, reason) = (GRAPH_RULE.to_owned(), format!("A graph does not allow \"{line}\" in the message."));
            let commit = commit.id.clone();
            Breach { rule, level: Level::Deny, commit, file: None, line: Some(index + 1), reason, instead }
        };
        let is_changed = |(_, line): &(usize, &str)| !line.trim().is_empty() && !kept.contains(line);
        message.lines().enumerate().filter(is_changed).map(breach).collect()
    }
}
