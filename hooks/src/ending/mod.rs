//! The judge's ruling on the end of a turn, for the hook, a loop, `judge` and a replay alike.

mod model;
pub mod pushes;
pub mod scores;

use checkrein_engine::binary::stop::{Cause, Ruling, Turn, Unmet};

use crate::policy::services::Model;
use crate::policy::{JudgeMode, Policy};
use crate::sys::machine::Machine;

pub struct Ending<'a> {
    pub turn: &'a Turn<'a>,
    pub machine: &'a Machine,
    pub mode: JudgeMode,
    /// Whether they hold the agent or only warn the person.
    pub unmet_gates: Vec<Unmet>,
}

impl<'a> Ending<'a> {
    pub fn new(turn: &'a Turn<'a>, policy: &mut Policy, machine: &'a Machine) -> Self {
        let mut unmet_gates = turn.unmet_gates(policy.guard(), machine);
        let mut elsewhere = policy.unmet_gates_elsewhere(turn, machine);
        elsewhere.retain(|other| unmet_gates.iter().all(|own| own.id != other.id));
        unmet_gates.append(&mut elsewhere);
        // A sub-agent reports to the agent, whose own words are then judged.
        let mode = if turn.is_subagent { JudgeMode::Off } else { policy.judge_mode() };
        Ending { turn, machine, mode, unmet_gates }
    }

    /// A model, if there is one, reads the words in place of the offline judge. The error is its failure.
    pub fn rule(&self, model: Option<&Model>) -> Result<Ruling, String> {
        if let Some(ruling) = self.turn.exemption(self.machine).or_else(|| self.objection()) {
            return Ok(ruling);
        }
        let is_strict = self.mode == JudgeMode::Strict;
        match model {
            _ if self.mode == JudgeMode::Off => Ok(Ruling::new(Cause::JudgeOff, "")),
            Some(model) => model::rule(model, self.turn, is_strict),
            None => Ok(self.turn.closing(is_strict)),
        }
    }

    /// What the record holds against ending now: a gate, or a failure that the message passes over.
    pub fn objection(&self) -> Option<Ruling> {
        let holding: Vec<_> = self.unmet_gates.iter().filter(|gate| !gate.only_warns).cloned().collect();
        match self.mode {
            _ if !holding.is_empty() => Some(Ruling::new(Cause::Gates(holding), "")),
            JudgeMode::Off => None,
            _ => self.turn.contradiction(self.machine),
        }
    }

    /// A gate is not talked out of its pushes, unless the agent needs the person.
    pub fn insists(&self, ruling: &Ruling) -> bool {
        matches!(ruling.cause, Cause::Gates(_))
            && !matches!(self.turn.closing(false).cause, Cause::Question | Cause::Request)
    }
}
