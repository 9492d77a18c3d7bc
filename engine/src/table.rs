//! Sorted `key<TAB>json` lines, searched in place.
//!
//! The hook starts afresh for every command, so it cannot afford to load its rules. In this form
//! nothing is loaded: a lookup bisects the text and only the lines it finds are decoded.

/// Lays out `rows` for [`find`]. Rows with one key keep their order.
pub fn build(mut rows: Vec<(String, String)>) -> String {
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    rows.iter().flat_map(|(key, json)| [key, "\t", json, "\n"]).collect()
}

/// The rows from the first whose key is not before `key`.
pub fn rows_from<'a>(table: &'a str, key: &str) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
    let (mut low, mut high) = (0, table.len());
    while low < high {
        let middle = low + (high - low) / 2;
        let start = memchr::memrchr(b'\n', &table.as_bytes()[low..middle]).map_or(low, |at| low + at + 1);
        let line = &table[start..];
        if line.split('\t').next().is_some_and(|found| found < key) {
            low = line.find('\n').map_or(table.len(), |at| start + at + 1);
        } else {
            high = start;
        }
    }
    table[low..].lines().filter_map(|line| line.split_once('\t'))
}

pub fn find<'a>(table: &'a str, key: &str) -> impl Iterator<Item = &'a str> {
    rows_from(table, key).take_while(move |(found, _)| *found == key).map(|(_, json)| json)
}
