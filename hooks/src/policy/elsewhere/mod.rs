//! A call that acts outside the session's project: in a worktree, in a repository below, or in one beside it.
//!
//! Each project gets a policy of its own, since one guard has one root for its patterns and one level for each rule.
//! Each judges the whole call, which keeps what comes earlier on a line in view, and is heard only on its own steps.
//! The strictest verdict wins.

mod hearing;
mod project;
mod scope;
mod sites;
mod steps;

use std::collections::{BTreeMap, BTreeSet};

use checkrein_engine::binary::reach::Reach;
use checkrein_engine::{Action, Command, Host, Level, ToolCall, Verdict};

use super::Policy;
use super::layer::Layer;
use hearing::{Hearing, Subject};
use project::Project;
use sites::{Site, Step};

impl Policy {
    /// `None` if the command stays in the session's project.
    pub(super) fn judge_elsewhere(&mut self, command: &Command<'_>) -> Option<Verdict> {
        let steps = sites::steps(&Reach::of_command(command), &self.folder)?;
        Some(self.judge_steps(Subject::Command(command), &steps, command.host()))
    }

    /// `None` if the call stays in the session's project.
    pub(super) fn judge_call_elsewhere(&mut self, call: &ToolCall, host: &dyn Host) -> Option<Verdict> {
        let operations = match &call.action {
            Action::Files(operations) => operations,
            Action::Search { .. } => {
                let steps = sites::steps(&Reach::of_call(call, host), &self.folder)?;
                return Some(self.judge_steps(Subject::Call(call), &steps, host));
            }
            _ => return None,
        };
        let reaches = Reach::of_call(call, host);
        // A finding does not say which operation it is about, so those of each site are judged as a call of their own.
        let mut by_site: BTreeMap<Vec<Site>, (Step, Vec<_>)> = BTreeMap::new();
        for (step, operation) in sites::steps(&reaches, &self.folder)?.into_iter().zip(operations) {
            by_site.entry(step.acts_in.clone()).or_insert((step, Vec::new())).1.push(operation.clone());
        }
        let verdicts = by_site.into_values().map(|(step, operations)| {
            let mut part = call.clone();
            part.action = Action::Files(operations);
            self.judge_steps(Subject::Call(&part), &[step], host)
        });
        verdicts.max_by_key(Verdict::level)
    }

    fn judge_steps(&mut self, subject: Subject<'_>, steps: &[Step], host: &dyn Host) -> Verdict {
        let sites: BTreeSet<_> =
            steps.iter().flat_map(|step| step.acts_in.iter().chain(&step.has_files_in)).flatten().collect();
        let mut projects: Vec<_> = sites.into_iter().map(|site| Project::load(site, self, host)).collect();
        let mut hearing = Hearing {
            subject,
            steps,
            host,
            leniency: self.leniency.take(),
            verdict: Verdict::default(),
            reaches_gate: false,
        };

        // As within one project, no project's rules are read if the call is denied without them.
        self.load_rules(self.own_layers());
        hearing.hear_session(self, &projects);
        projects.iter().filter(|project| project.has_other_settings).for_each(|it| hearing.hear_settings(it));
        if hearing.verdict.level() != Some(Level::Deny) {
            let rule_sets = self.rule_layers.len();
            self.load_rules(self.layers.len());
            if self.rule_layers.len() > rule_sets {
                hearing.hear_session(self, &projects);
            }
            for project in &mut projects {
                project.policy.load_rules(project.policy.layers.len());
                hearing.hear_rules(project, self);
            }
        }

        self.leniency = hearing.leniency;
        self.reaches_gate_elsewhere |= hearing.reaches_gate;
        let mut acted_in = steps.iter().flat_map(|step| &step.acts_in).flatten();
        if let Some(project) = acted_in.find_map(|site| projects.iter().find(|it| it.site == *site)) {
            self.other_project = Some(project.root.clone());
        }
        for Project { policy, .. } in projects {
            add_new(&mut self.problems, policy.problems);
            add_new(&mut self.awaiting_trust, policy.awaiting_trust);
        }
        hearing.verdict
    }

    fn has_layer(&self, layer: &Layer) -> bool {
        self.layers.iter().any(|own| own.folder == layer.folder)
    }

    fn layers_missing_from<'a>(&'a self, other: &Policy) -> Vec<&'a Layer> {
        self.layers.iter().filter(|layer| !other.has_layer(layer)).collect()
    }
}

fn add_new(known: &mut Vec<String>, mut more: Vec<String>) {
    more.retain(|line| !known.contains(line));
    known.extend(more);
}
