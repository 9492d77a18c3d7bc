//! Prints the parser's outline of each script on standard input, and whether it takes it for zsh, for
//! `tests/oracles/check_parser.py`. Both input and output are JSON, one value a line.

use std::io::{self, Write};

use checkrein_engine::binary::shell::{is_zsh, outline};

fn main() -> io::Result<()> {
    let mut output = io::BufWriter::new(io::stdout());
    for line in io::stdin().lines() {
        let script: String = serde_json::from_str(&line?)?;
        let nodes: Option<Vec<_>> =
            outline(&script).map(|nodes| nodes.into_iter().map(|(kind, span)| (kind, span.start, span.end)).collect());
        writeln!(output, "{}", serde_json::to_string(&(nodes, is_zsh(&script)))?)?;
    }
    output.flush()
}
