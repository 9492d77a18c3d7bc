//! Prints the parser's outline of each script on standard input, and whether it takes it for zsh, for
//! `tests/oracles/check_parser.py`. Both input and output are JSON, one value a line.
//!
//! With the argument `powershell` it prints whether each is valid as that, and its commands, for `check_powershell.py`.

use std::io::{self, Write};

use checkrein_engine::binary::shell::{WrittenCommand, is_zsh, outline, written_commands};

fn main() -> io::Result<()> {
    let mut output = io::BufWriter::new(io::stdout());
    let is_powershell = std::env::args().nth(1).is_some_and(|language| language == "powershell");
    for line in io::stdin().lines() {
        let script: String = serde_json::from_str(&line?)?;
        if is_powershell {
            let (commands, is_valid) = written_commands(&script);
            let flat = |command: WrittenCommand| {
                Vec::from_iter(command.into_iter().map(|(at, text)| (at.start, at.end, text)))
            };
            writeln!(
                output,
                "{}",
                serde_json::to_string(&(is_valid, Vec::from_iter(commands.into_iter().map(flat))))?
            )?;
            continue;
        }
        let nodes: Option<Vec<_>> =
            outline(&script).map(|nodes| nodes.into_iter().map(|(kind, span)| (kind, span.start, span.end)).collect());
        writeln!(output, "{}", serde_json::to_string(&(nodes, is_zsh(&script)))?)?;
    }
    output.flush()
}
