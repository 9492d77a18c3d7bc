//! What a call is about to do, for the binary to save and to remember.

use super::authorship::{Deed, deeds};
use super::disk;
use super::evidence::{Precautions, Survey, destroyed, staged_in_linked_trees};
use super::line::Line;
use super::subject::Subject;
use crate::call::{Action, ToolCall};
use crate::command::Command;
use crate::host::Host;
use crate::in_folder::InFolder;
use crate::stakes::Stake;

#[derive(Default)]
pub struct Foresight {
    /// All that it would destroy.
    pub stakes: Vec<Stake>,
    pub deeds: Vec<Deed>,
}

impl Foresight {
    pub fn of_command(command: &Command<'_>) -> Self {
        let mut foresight = Foresight::default();
        for reading in command.resolution.readings() {
            let line = Line::new(reading, command.host);
            foresight.extend(Foresight::of(&line, Subject::runs(&line)));
        }
        foresight
    }

    pub fn of_call(call: &ToolCall, host: &dyn Host) -> Self {
        match &call.action {
            Action::Shell { command, folder } => Foresight::of_command(&Command::written_in(
                call.syntax,
                command,
                &InFolder::new(host, folder.as_deref().unwrap_or(".")),
            )),
            Action::Files(operations) => {
                Foresight::of(&Line::new(&Default::default(), host), Subject::files(&call.name, operations, host))
            }
            _ => Foresight::default(),
        }
    }

    pub fn extend(&mut self, other: Foresight) {
        self.stakes.extend(other.stakes);
        self.deeds.extend(other.deeds);
    }

    fn of<'a>(line: &Line<'_>, subjects: impl Iterator<Item = Subject<'a>>) -> Self {
        let (mut foresight, mut precautions) = (Foresight::default(), Precautions::default());
        for subject in subjects {
            let stakes = destroyed(line, &subject);
            precautions.note(line, &subject, &stakes);
            foresight.stakes.extend(stakes);
            foresight.deeds.extend(deeds(line, &subject));
        }
        foresight.stakes.extend(precautions.stakes(line));
        foresight.deeds.dedup();
        foresight
    }
}

/// All in the project that no commit has.
pub fn uncommitted(host: &dyn Host) -> Vec<Stake> {
    let project = disk::real(host, host.project());
    let mut stakes = Survey::for_checkpoint(host).of(std::slice::from_ref(&project));
    stakes.extend(staged_in_linked_trees(host, &project));
    stakes
}
