//! What the guard concludes.

use std::fmt;
use std::ops::Range;

use crate::rules::format::Level;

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

    pub(super) fn has(&self, rule: &str, level: Level, span: &Range<usize>) -> bool {
        // Past a few findings of one rule, more say nothing new.
        const MOST_PER_RULE: usize = 8;
        let mut same_rule = self.findings.iter().filter(|finding| finding.rule == rule && finding.level == level);
        same_rule.clone().count() >= MOST_PER_RULE || same_rule.any(|finding| finding.span == *span)
    }

    pub(super) fn add(&mut self, finding: Finding) {
        let at = self.findings.partition_point(|earlier| earlier.level >= finding.level);
        self.findings.insert(at, finding);
    }
}
