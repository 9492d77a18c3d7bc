//! Sorted `key<TAB>value` lines, searched in place.
//!
//! The hook starts afresh for every command, so it cannot afford to load its rules. In this form
//! nothing is loaded: a lookup bisects the text and only the lines it finds are decoded.

use memchr::{memchr, memrchr};

/// Lays out `rows` for [`find`]. Rows with one key keep their order.
pub fn build(mut rows: Vec<(String, String)>) -> String {
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    rows.iter().flat_map(|(key, json)| [key, "\t", json, "\n"]).collect()
}

/// The offset of the first row whose key is not before `key`.
fn bisect(table: &[u8], key: &str) -> usize {
    let (mut low, mut high) = (0, table.len());
    while low < high {
        let middle = low + (high - low) / 2;
        let start = memrchr(b'\n', &table[low..middle]).map_or(low, |at| low + at + 1);
        if table[start..].iter().take_while(|byte| **byte != b'\t').lt(key.as_bytes()) {
            low = memchr(b'\n', &table[middle..]).map_or(table.len(), |at| middle + at + 1);
        } else {
            high = start;
        }
    }
    low
}

/// The keys and values of the rows whose key starts with `prefix`.
pub fn rows_under<'a>(table: &'a [u8], prefix: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
    rows(table, prefix, move |rest| rest.starts_with(prefix.as_bytes()))
        .filter_map(|row| std::str::from_utf8(row).ok()?.split_once('\t'))
}

pub fn find<'a>(table: &'a [u8], key: &str) -> impl Iterator<Item = &'a str> {
    find_bytes(table, key).filter_map(|value| std::str::from_utf8(value).ok())
}

/// For a caller that passes over most values without reading them.
pub fn find_bytes<'a>(table: &'a [u8], key: &str) -> impl Iterator<Item = &'a [u8]> {
    let has_key = move |rest: &[u8]| rest.strip_prefix(key.as_bytes()).is_some_and(|after| after.starts_with(b"\t"));
    rows(table, key, has_key).filter_map(|row| row.get(key.len() + 1..))
}

fn rows<'a, F: Fn(&[u8]) -> bool>(
    table: &'a [u8],
    from: &str,
    is_wanted: F,
) -> impl Iterator<Item = &'a [u8]> + use<'a, F> {
    let mut rest = &table[bisect(table, from)..];
    std::iter::from_fn(move || {
        let end = is_wanted(rest).then(|| memchr(b'\n', rest))??;
        let line = &rest[..end];
        rest = &rest[end + 1..];
        Some(line)
    })
}
