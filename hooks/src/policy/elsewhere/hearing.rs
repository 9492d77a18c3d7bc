//! One call, put to one policy after another. Each has a say only on some of its steps.

use std::collections::BTreeSet;

use checkrein_engine::binary::reach::InFolder;
use checkrein_engine::binary::rules::{Setting, Switch};
use checkrein_engine::{Command, Finding, Guard, Host, ToolCall, Verdict};

use super::project::Project;
use super::scope::{Source, is_about_project_files, sources};
use super::sites::{Site, Step};
use crate::policy::Policy;
use crate::policy::leniency::Leniency;

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Command(&'a Command<'a>),
    Call(&'a ToolCall),
}

pub struct Hearing<'a> {
    pub subject: Subject<'a>,
    pub steps: &'a [Step],
    pub host: &'a dyn Host,
    pub leniency: Option<Leniency>,
    /// The strictest so far.
    pub verdict: Verdict,
    /// Some policy has a gate before the call.
    pub reaches_gate: bool,
}

impl Hearing<'_> {
    /// The session's policy has a say on every step, except where another project's takes its place.
    pub fn hear_session(&mut self, session: &Policy, projects: &[Project]) {
        let all_are = |sites: &[Site], is_such: fn(&Project) -> bool| {
            let project = |site: &Site| projects.iter().find(|it| site.as_ref() == Some(&it.site));
            sites.iter().all(|site| project(site).is_some_and(is_such))
        };
        self.hear(&session.guard, None, |rule| {
            let (sources, is_about_files) = (sources(session, rule), is_about_project_files(session, rule));
            move |step: &Step| {
                sources.iter().any(|source| match source {
                    Source::BuiltIn | Source::User => !all_are(&step.acts_in, |it| it.has_other_settings),
                    Source::Project(_) => !is_about_files || !all_are(&step.has_files_in, |it| !it.is_part_of_session),
                    Source::Other => true,
                })
            }
        });
    }

    /// The built-in rules and the user's, at the project's levels. What is scratch or outside stays as for the session.
    pub fn hear_settings(&mut self, project: &Project) {
        self.hear(&project.policy.guard, None, |_| |step: &Step| project.is_among(&step.acts_in));
    }

    /// The project's rules, and the user's about project files, with their patterns starting at the project's root.
    pub fn hear_rules(&mut self, project: &Project, session: &Policy) {
        let policy = &project.policy;
        if policy.rule_layers.is_empty() {
            return;
        }
        self.hear(&policy.guard, Some(&project.root), |rule| {
            let is_about_files = is_about_project_files(policy, rule);
            let is_due = sources(policy, rule).iter().any(|source| match source {
                Source::Project(layer) => !(project.is_part_of_session && session.has_layer(layer)),
                Source::User => is_about_files,
                Source::BuiltIn | Source::Other => false,
            });
            move |step: &Step| {
                is_due && project.is_among(if is_about_files { &step.has_files_in } else { &step.acts_in })
            }
        });
    }

    /// `reach_of` tells, for a rule, on which steps it has a say.
    fn hear<Reaches: Fn(&Step) -> bool>(
        &mut self,
        guard: &Guard,
        root: Option<&str>,
        reach_of: impl Fn(&str) -> Reaches,
    ) {
        let mut verdict = self.judge(guard, root);
        self.reaches_gate |= verdict.reaches_gate();
        let (mut guard, mut silenced) = (guard.clone(), BTreeSet::new());
        // A finding can hide a milder one, which may show when its rule is off.
        while let Some(rule) = self.stray_rule(&verdict, &reach_of).filter(|rule| silenced.insert(rule.clone())) {
            guard.rules_mut().configure(Setting {
                name: rule,
                is_pack: false,
                switch: Switch::Off,
                is_untrusted: false,
            });
            verdict = self.judge(&guard, root);
        }
        if let Some(leniency) = &mut self.leniency {
            verdict = leniency.apply(&verdict, self.host);
        }
        if verdict.level() >= self.verdict.level() {
            self.verdict = verdict;
        }
    }

    /// A rule that fired only where it has no say.
    fn stray_rule<Reaches: Fn(&Step) -> bool>(
        &self,
        verdict: &Verdict,
        reach_of: impl Fn(&str) -> Reaches,
    ) -> Option<String> {
        // A verdict holds only a rule's first few findings, so after that many it may have fired on any later step.
        const MOST_LISTED: usize = 8;
        let is_stray = |rule: &&str| {
            let (reaches, findings) = (reach_of(rule), findings_of(verdict, rule));
            let is_in_reach = |finding: &&Finding| {
                let mut steps = self.steps.iter().filter(|step| step.span == finding.span).peekable();
                steps.peek().is_none() || steps.any(&reaches)
            };
            let may_be_cut_off = findings
                .get(MOST_LISTED - 1)
                .is_some_and(|last| self.steps.iter().skip_while(|step| step.span != last.span).any(&reaches));
            // What stands already is kept, so that it is still told if this verdict takes the place of that one.
            let stands = findings_of(&self.verdict, rule).iter().any(|earlier| earlier.level == findings[0].level);
            !(stands || may_be_cut_off || findings.iter().any(is_in_reach))
        };
        let rules: BTreeSet<_> = verdict.findings().iter().map(|finding| &*finding.rule).collect();
        rules.into_iter().find(is_stray).map(str::to_owned)
    }

    fn judge(&self, guard: &Guard, root: Option<&str>) -> Verdict {
        let rooted = InFolder::of_project(self.host, root.unwrap_or_else(|| self.host.project()));
        match self.subject {
            Subject::Command(command) if root.is_none() => guard.judge(command),
            Subject::Command(command) => {
                guard.judge(&Command::written_in(command.syntax(), command.text(), &rooted).with_input(command.input()))
            }
            Subject::Call(call) => guard.judge_call(call, &rooted),
        }
    }
}

fn findings_of<'v>(verdict: &'v Verdict, rule: &str) -> Vec<&'v Finding> {
    verdict.findings().iter().filter(|finding| finding.rule == rule).collect()
}
