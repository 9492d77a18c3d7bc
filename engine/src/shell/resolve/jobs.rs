//! The jobs that a script starts and waits for.

use crate::names::JOB_BRAKES;

/// Counts of what the walk has met. Two of them tell what lies between their places.
#[derive(Clone, Copy, Default)]
pub(super) struct Jobs {
    /// Background jobs, and the pipelines that the walk is inside.
    pub started: usize,
    /// Commands that wait for jobs, end them, or leave a loop.
    brakes: usize,
    pub branches: usize,
}

impl Jobs {
    pub fn note_program(&mut self, program: &str) {
        self.brakes += usize::from(JOB_BRAKES.contains(&program));
    }

    pub fn note_branch(&mut self) {
        self.branches += 1;
    }

    pub fn pile_up_since(self, earlier: Jobs) -> bool {
        self.started > earlier.started && self.brakes == earlier.brakes
    }
}
