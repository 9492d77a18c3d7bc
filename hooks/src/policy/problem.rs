//! A mistake in one of the user's files, as they are told it.

use std::path::Path;

use checkrein_engine::Problem;

pub fn located(path: &Path, problem: &Problem) -> String {
    format!("{}:{}: {}", path.display(), problem.line, problem.message)
}
