//! The baseline for `checkrein replace`: `aho_corasick` alone, with no word boundaries or protected spans.
//!
//!     bare_replace TERMS [--exact-case] < input > output
//!
//! TERMS has a term and its replacement on each line, with a tab between them.

use std::error::Error;
use std::io::{self, Read, Write};

use aho_corasick::{AhoCorasick, MatchKind};

fn main() -> Result<(), Box<dyn Error>> {
    let table = std::fs::read_to_string(std::env::args().nth(1).ok_or("name the file of terms")?)?;
    let (terms, replacements): (Vec<_>, Vec<_>) = table.lines().filter_map(|line| line.split_once('\t')).unzip();
    let ignores_case = std::env::args().all(|argument| argument != "--exact-case");
    let searcher = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .ascii_case_insensitive(ignores_case)
        .build(terms)?;
    let mut text = Vec::new();
    io::stdin().read_to_end(&mut text)?;
    Ok(io::stdout().write_all(&searcher.replace_all_bytes(&text, &replacements))?)
}
