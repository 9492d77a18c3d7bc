//! What the guard concludes.

use std::fmt;
use std::ops::Range;

use crate::rules::format::Level;
use crate::stakes::Stake;

/// One rule that fired on one program or file operation. Its `Display` is the message for the agent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The rule's stable id.
    pub rule: String,
    /// How strict the rule is.
    pub level: Level,
    /// What would be lost.
    pub reason: String,
    /// The paths, files or commits concerned, if the rule names any.
    pub detail: String,
    /// The safe way to the same end, if the rule gives one.
    pub instead: String,
    /// The bytes of the command that the rule fired on. Empty for a file operation.
    pub span: Range<usize>,
    /// The detail for a record, which holds no commit's message, if that may differ.
    pub(super) detail_without_subjects: Option<String>,
    /// All that would be lost, if the rule is about a loss and that is known.
    pub(super) stakes: Vec<Stake>,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "checkrein rule {}: {}", self.rule, self.reason)?;
        [&self.detail, &self.instead].iter().filter(|text| !text.is_empty()).try_for_each(|text| write!(f, " {text}"))
    }
}

/// The rules that a command breaks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    findings: Vec<Finding>,
    pub(super) reaches_gate: bool,
}

impl Verdict {
    /// The strictest level among the findings, or `None` if the command passes.
    pub fn level(&self) -> Option<Level> {
        self.findings.first().map(|finding| finding.level)
    }

    /// The findings, strictest first and otherwise in the order that the command runs.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether another such finding would say nothing new. One that a copy may excuse speaks for no other.
    pub(super) fn has(&self, rule: &str, level: Level, span: &Range<usize>) -> bool {
        const MOST_PER_RULE: usize = 8;
        let mut same = self.firm().filter(|finding| finding.rule == rule && finding.level == level);
        same.clone().count() >= MOST_PER_RULE || same.any(|finding| finding.span == *span)
    }

    /// Whether the same place has a finding stricter than `level`.
    pub(super) fn settles(&self, level: Level, span: &Range<usize>) -> bool {
        self.firm().any(|finding| finding.level > level && finding.span == *span)
    }

    fn firm(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.findings.iter().filter(|finding| finding.stakes.is_empty())
    }

    pub(super) fn add(&mut self, mut finding: Finding) {
        const MOST_EXCUSABLE: usize = 100;
        if self.findings.len() >= MOST_EXCUSABLE {
            finding.stakes.clear();
        }
        let at = self.findings.partition_point(|earlier| earlier.level >= finding.level);
        self.findings.insert(at, finding);
    }
}

#[cfg(feature = "binary")]
impl Verdict {
    /// The verdict with commits named by their ids alone.
    pub fn without_subjects(&self) -> Verdict {
        let mut findings = self.findings.clone();
        for finding in &mut findings {
            if let Some(detail) = finding.detail_without_subjects.take() {
                finding.detail = detail;
            }
        }
        Verdict { findings, ..*self }
    }

    /// The verdict without the findings that are `excused` by their rule and all that is at stake.
    pub fn without(&self, mut excused: impl FnMut(&str, &[Stake]) -> bool) -> Verdict {
        let stands = |finding: &&Finding| finding.stakes.is_empty() || !excused(&finding.rule, &finding.stakes);
        Verdict { findings: self.findings.iter().filter(stands).cloned().collect(), ..*self }
    }

    /// Whether a gate is `before` this call, so that the session's past has a say.
    pub fn reaches_gate(&self) -> bool {
        self.reaches_gate
    }

    pub(crate) fn add_gate(&mut self, rule: String, level: Level, reason: String, instead: String, span: Range<usize>) {
        let (detail, detail_without_subjects, stakes) = Default::default();
        self.add(Finding { rule, level, reason, detail, instead, span, detail_without_subjects, stakes });
    }
}
