//! The files whose text a call shows, or hands to a program.

use crate::call::{Action, FileOperation};
use crate::guard::effects::{self, Target};
use crate::guard::subject::{Act, Subject};
use crate::host::Host;
use crate::names::{READERS, SEARCHERS};
use crate::rules::format::Effect;
use crate::shell::{Invocation, Value};
use crate::wildcard;

pub fn of(subject: &Subject<'_>, host: &dyn Host) -> Vec<Target> {
    match subject.act {
        Act::Run { invocation, .. } => {
            let operands =
                if subject.targets.iter().any(|it| it.effect == Effect::Edit) { vec![] } else { read(invocation) };
            effects::of_paths(invocation, host, Effect::Read, operands.iter().chain(&invocation.reads))
        }
        Act::File { operation: FileOperation::Read { path }, .. } => effects::of_read(path, false, host),
        Act::Other { action: Action::Search { path, names, text: Some(_) }, .. } => {
            let folder = if path.is_empty() { "." } else { path };
            let named = wildcard::choices(names.trim_start_matches("**/")).into_iter().filter(|name| !name.is_empty());
            let named = named.flat_map(|name| effects::of_read(&format!("{folder}/{name}"), true, host));
            effects::of_read(folder, false, host).into_iter().chain(named).collect()
        }
        _ => Vec::new(),
    }
}

/// The operands that name files which the program prints.
fn read(run: &Invocation) -> Vec<Value> {
    let (arguments, operands) = (&run.arguments, &run.arguments.operands[..]);
    match &*run.program {
        "git" if matches!(arguments.subcommand(), "show" | "cat-file" | "diff" | "blame") => {
            let shows_names = arguments.has("--stat --name-only --name-status --quiet --numstat");
            let path = |operand: &Value| operand.tail(operand.text.find(':').map_or(0, |at| at + 1));
            operands.iter().filter(|_| !shows_names).map(path).collect()
        }
        program if READERS.contains(&program) => operands.to_vec(),
        program if SEARCHERS.contains(&program) => {
            let has_script = arguments.values("-e -f").next().is_some();
            // A number before the pattern is an option's value, as in `grep -A 3`.
            let is_count = |(index, operand): &(usize, &Value)| {
                arguments.is_doubtful(*index) && operand.text.parse::<u32>().is_ok()
            };
            let from_pattern = operands.iter().enumerate().skip_while(|it| is_count(it) && operands.len() > it.0 + 2);
            from_pattern.skip(usize::from(!has_script)).map(|(_, operand)| operand.clone()).collect()
        }
        _ => Vec::new(),
    }
}
