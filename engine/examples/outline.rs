//! Prints the parser's outline of each script on standard input, for `tests/oracles/check_parser.py`.
//! Both input and output are JSON, one value a line.

use std::io::{self, Write};

fn main() -> io::Result<()> {
    let mut output = io::BufWriter::new(io::stdout());
    for line in io::stdin().lines() {
        let nodes = checkrein_engine::binary::shell::outline(&serde_json::from_str::<String>(&line?)?);
        let nodes: Option<Vec<_>> =
            nodes.map(|nodes| nodes.into_iter().map(|(kind, span)| (kind, span.start, span.end)).collect());
        writeln!(output, "{}", serde_json::to_string(&nodes)?)?;
    }
    output.flush()
}
