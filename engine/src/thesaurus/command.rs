//! Rewrites a shell command: the text that it carries, its message files, and the leading words of its invocations.

use super::edit::Advice;
use super::splice::Rewrite;
use super::{Thesaurus, message_files, passages, programs};
use crate::command::Command;

impl Thesaurus {
    /// `command` with its terms replaced, or `None` if nothing changes. Only the replaced bytes
    /// differ, and they are quoted so that the shell reads the same structure. A command that is not
    /// plain bash is left alone.
    pub fn rewrite<'h>(&self, command: &Command<'h>) -> Option<Rewrite<'h>> {
        self.rewrite_command(command, &mut Advice::default())
    }

    /// The same, with what the agent should be told.
    #[cfg(feature = "binary")]
    pub fn rewrite_and_advise<'h>(&self, command: &Command<'h>) -> (Option<Rewrite<'h>>, Advice) {
        let mut advice = Advice::default();
        (self.rewrite_command(command, &mut advice), advice)
    }

    fn rewrite_command<'h>(&self, command: &Command<'h>, advice: &mut Advice) -> Option<Rewrite<'h>> {
        if !command.resolution.is_plain_bash() {
            return None;
        }
        let scanner = self.scanner(command.text.len())?;
        let mut latest: Option<Rewrite<'h>> = None;
        for step in [passages::rewrite, message_files::rewrite, programs::rewrite] {
            if let Some(next) = step(&scanner, latest.as_ref().map_or(command, |latest| &latest.command), advice) {
                latest = Some(Rewrite { count: next.count + latest.map_or(0, |latest| latest.count), ..next });
            }
        }
        latest
    }
}
