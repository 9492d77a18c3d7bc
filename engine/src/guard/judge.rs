//! From a call to its verdict.

use super::facts::Facts;
use super::line::Line;
use super::lookup;
use super::matcher::{Depth, Grounds, Matcher};
use super::subject::Subject;
use super::verdict::{Finding, Verdict};
use crate::call::{Action, ToolCall};
use crate::command::Command;
use crate::host::Host;
use crate::in_folder::InFolder;
use crate::limits::Limit;
use crate::problem::Problem;
use crate::rules::RuleSet;
use crate::rules::format::{Level, RuleInfo};

/// A set of rules. The default holds the built-in packs.
#[derive(Clone, Default)]
pub struct Guard {
    rules: RuleSet,
}

impl Guard {
    /// Adds the pack `name` from the text of its TOML file, and returns what is wrong with that.
    /// A faulty rule is left out, and the others are in force.
    ///
    /// ```
    /// # use checkrein_engine::{Action, FileOperation, Guard, Host, Level, ToolCall};
    /// # struct Project;
    /// # impl Host for Project { fn folder(&self) -> &str { "/home/dev/project" } }
    /// let mut guard = Guard::default();
    /// let problems = guard.add_pack("team", "[[rule]]\nid = 'team.locks'\nfile = '*.lock'");
    /// assert!(problems.is_empty());
    /// let write = FileOperation::Write { path: "Cargo.lock".into(), content: String::new() };
    /// let verdict = guard.judge_call(&ToolCall::new("save_file", Action::Files(vec![write])), &Project);
    /// assert_eq!(verdict.level(), Some(Level::Deny));
    /// ```
    #[must_use = "a faulty rule is not in force"]
    pub fn add_pack(&mut self, name: &str, toml: &str) -> Vec<Problem> {
        let (table, problems) = RuleSet::compile(&[(name.to_owned(), toml.to_owned())]);
        self.rules.add(table);
        problems.into_iter().map(|(_, problem)| problem).collect()
    }

    /// Every rule that `command` breaks.
    pub fn judge(&self, command: &Command<'_>) -> Verdict {
        if let Some(limit) = command.resolution.exceeded {
            return past(limit);
        }
        let mut verdict = Verdict::default();
        for reading in command.resolution.readings() {
            let line = Line::new(reading, command.host).with_input(&command.input);
            verdict = self.verdict(verdict, &line, Subject::runs(&line));
        }
        verdict
    }

    /// Every rule that `call` breaks.
    pub fn judge_call(&self, call: &ToolCall, host: &dyn Host) -> Verdict {
        match &call.action {
            Action::Shell { command, folder } => {
                let host = InFolder::new(host, folder.as_deref().unwrap_or("."));
                self.judge(&Command { input: call.input.clone(), ..Command::written_in(call.syntax, command, &host) })
            }
            action => {
                let nothing = Default::default();
                let line = Line::new(&nothing, host).with_input(&call.input);
                self.verdict(Verdict::default(), &line, Subject::of_tool(&call.name, action, host).into_iter())
            }
        }
    }

    /// `verdict`, with the findings on `subjects` added.
    fn verdict<'a>(
        &self,
        mut verdict: Verdict,
        line: &'a Line<'a>,
        subjects: impl Iterator<Item = Subject<'a>>,
    ) -> Verdict {
        let matcher = Matcher::new(line);
        for subject in subjects {
            let (span, facts) = (subject.span(), Facts::new(line, subject));
            for candidate in self.rules.candidates(&lookup::keys(&facts), |needles| lookup::passes(&facts, needles)) {
                let depth = if candidate.is_built_in() { Depth::Named } else { Depth::Inside };
                if candidate.is_gate {
                    verdict.reaches_gate =
                        verdict.reaches_gate || matcher.affected(&candidate.condition, &facts, depth).is_some();
                    continue;
                }
                // A rule about the whole line has one finding, however many programs are on it.
                let is_about_line = !candidate.condition.line.is_empty() && candidate.condition.program.is_empty();
                let span = if is_about_line { 0..line.text().len() } else { span.clone() };
                // A walk of the disk for a milder finding would only hold up a denial.
                let is_moot = candidate.condition.loss.is_some() && verdict.settles(candidate.level, &span);
                if is_moot || verdict.has(candidate.rule, candidate.level, &span) {
                    continue;
                }
                let Some(Grounds { detail, detail_without_subjects, stakes }) =
                    matcher.fires(&candidate.condition, &facts, depth)
                else {
                    continue;
                };
                let Some(RuleInfo { id, reason, instead, .. }) = candidate.info() else { continue };
                verdict.add(Finding {
                    rule: id,
                    level: candidate.level,
                    reason,
                    detail,
                    detail_without_subjects,
                    instead,
                    span,
                    stakes,
                });
            }
        }
        verdict
    }
}

#[cfg(feature = "binary")]
impl Guard {
    pub fn rules(&self) -> &RuleSet {
        &self.rules
    }

    pub fn rules_mut(&mut self) -> &mut RuleSet {
        &mut self.rules
    }
}

fn past(limit: Limit) -> Verdict {
    let mut verdict = Verdict::default();
    verdict.add(Finding {
        rule: "limit".to_owned(),
        level: Level::Deny,
        reason: format!("The command is past {limit}, so it cannot be checked."),
        detail: String::new(),
        detail_without_subjects: None,
        instead: "Split it into smaller commands, and write large content with the file tools.".to_owned(),
        span: 0..0,
        stakes: Vec::new(),
    });
    verdict
}
