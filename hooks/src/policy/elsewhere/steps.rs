//! The gates and checks of the other projects that a call or a turn acts in.

use checkrein_engine::binary::reach::{InFolder, Reach};
use checkrein_engine::binary::rules::DueCheck;
use checkrein_engine::binary::stop::{self, Entry, Turn, Unmet};
use checkrein_engine::{Action, Host, Level, ToolCall, Verdict};

use super::project::Project;
use super::sites;
use crate::policy::Policy;
use crate::sys::os_text;

impl Policy {
    /// Whether some gate is before the call that has just got `verdict`, and could add to that.
    pub fn reaches_gate(&mut self, verdict: &Verdict) -> bool {
        (std::mem::take(&mut self.reaches_gate_elsewhere) || verdict.reaches_gate())
            && verdict.level() != Some(Level::Deny)
    }

    /// Adds the gates that hold `call`, in whichever project it acts.
    pub fn hold(&mut self, call: &ToolCall, past: Option<&[Entry]>, host: &dyn Host, verdict: &mut Verdict) {
        stop::hold(call, past, self.guard(), host, verdict);
        for mut project in self.other_projects(&Reach::of_call(call, host), host) {
            stop::hold(call, past, project.policy.guard(), &InFolder::of_project(host, &project.root), verdict);
        }
    }

    /// The open gates of the other projects in which the turn's file tools and commands worked.
    pub fn unmet_gates_elsewhere(&mut self, turn: &Turn<'_>, host: &dyn Host) -> Vec<Unmet> {
        let may_change = |call: &&ToolCall| call.changes_files() || matches!(call.action, Action::Shell { .. });
        let calls = turn.calls_of_work().map(|record| &record.call).filter(may_change);
        let reaches: Vec<_> = calls.flat_map(|call| Reach::of_call(call, host)).collect();
        let mut all = Vec::new();
        for mut project in self.other_projects(&reaches, host) {
            let unmet = turn.unmet_gates(project.policy.guard(), &InFolder::of_project(host, &project.root));
            let placed = |gate: Unmet| Unmet { cause: format!("in {}, {}", project.root, gate.cause), ..gate };
            all.extend(unmet.into_iter().filter(|gate| !gate.cause.is_empty()).map(placed));
        }
        all
    }

    /// Each check that is due after `call`, with the root of the project in which it runs.
    pub fn checks_after(&mut self, call: &ToolCall, host: &dyn Host) -> Vec<(String, DueCheck)> {
        let mut own = self.own_checks_after(call, host);
        let mut others = Vec::new();
        for mut project in self.other_projects(&Reach::of_call(call, host), host) {
            let mut due = project.policy.own_checks_after(call, &InFolder::of_project(host, &project.root));
            if project.is_part_of_session {
                due.retain(|due| project.policy.layer_of(due.check.source).is_some_and(|layer| !self.has_layer(layer)));
            } else {
                let is_theirs = |file: &String| os_text::to_path(file).starts_with(os_text::to_path(&project.root));
                own.retain_mut(|due| {
                    due.files.extract_if(.., |file| is_theirs(file)).count() == 0 || !due.files.is_empty()
                });
            }
            others.extend(due.into_iter().map(|due| (project.root.clone(), due)));
            self.awaiting_trust.append(&mut project.policy.awaiting_trust);
        }
        own.into_iter().map(|due| (host.project().to_owned(), due)).chain(others).collect()
    }

    fn other_projects(&self, reaches: &[Reach], host: &dyn Host) -> Vec<Project> {
        let steps = sites::steps(reaches, &self.folder).unwrap_or_default();
        let sites: std::collections::BTreeSet<_> = steps.iter().flat_map(|step| &step.acts_in).flatten().collect();
        sites.into_iter().map(|site| Project::load(site, self, host)).collect()
    }
}
