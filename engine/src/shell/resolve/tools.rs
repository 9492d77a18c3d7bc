//! A project's own tools, which package managers and interpreters start by name.
//!
//! Only listed names count. To `pnpm`, any other word may be its own subcommand or a script, as in `pnpm rm -r x`.

use crate::names::TOOLS;
use crate::paths;
use crate::shell::invocation::Invocation;
use crate::shell::value::Value;

/// The tool and its arguments in `pnpm prisma generate`, `yarn workspace db run prisma …` or `php artisan …`.
pub(super) fn tool_command(runner: &Invocation) -> Option<Vec<Value>> {
    let arguments = &runner.arguments;
    if !arguments.grammar.runs_tools || arguments.has(arguments.grammar.script_option) || arguments.has("-m") {
        return None;
    }
    let mut words = arguments.positional().enumerate();
    let name = loop {
        match words.next()? {
            (_, word) if TOOLS.contains(&paths::file_name(word)) => break word,
            (_, "workspace") => drop(words.next()),
            (_, "run" | "run-script" | "exec") => {}
            (index, _) if arguments.is_doubtful(index) => {}
            _ => return None,
        }
    };
    let start = 1 + runner.words[1..].iter().position(|word| word.text == name)?;
    Some(runner.words[start..].iter().filter(|word| word.text != "--").cloned().collect())
}
