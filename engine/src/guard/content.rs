//! The keys of a condition that a file's text decides.

use std::collections::BTreeMap;

use super::facts::{Extent, Revision};
use crate::accents::composed;
use crate::host::Host;
use crate::rules::format::Condition;
use crate::rules::patterns::Patterns;
use crate::shell::is_known;

/// `None` if the part of the text that is known does not settle it.
pub fn holds(condition: &Condition, revision: &Revision, patterns: &Patterns, host: &dyn Host) -> Option<bool> {
    let Condition { adds, removes, contains, longer_than, .. } = condition;
    let (after, before) = (&*revision.after, || revision.before(host));
    let count = |pattern: &String, text: &str| patterns.find_in_file(pattern, text).len();
    let has_more =
        |pattern: &String| Some(count(pattern, after)).is_some_and(|now| now > 0 && now > count(pattern, before()));
    let has_fewer = |pattern: &String| count(pattern, after) < count(pattern, before());
    let is_whole = revision.extent == Extent::Whole && is_known(after);
    let is_left = revision.extent != Extent::Gone;
    // A finding in the known part stands. The lack of one counts only if nothing is missing.
    let found = |is_found: bool, is_complete: bool| (is_found || is_complete).then_some(is_found);

    if !adds.is_empty() && !found(adds.iter().any(has_more), is_known(after))? {
        return Some(false);
    }
    if !removes.is_empty() && !is_known(after).then(|| removes.iter().any(has_fewer))? {
        return Some(false);
    }
    if !contains.is_empty() && !found(is_left && contains.iter().any(|it| count(it, after) > 0), is_whole)? {
        return Some(false);
    }
    if longer_than.is_some() && !found(is_left && Some(after.lines().count()) > *longer_than, is_whole)? {
        return Some(false);
    }
    (adds.is_empty() || is_known(before())).then_some(true)
}

/// The first line with a match for `adds` that the file did not have.
pub fn added_line(condition: &Condition, revision: &Revision, patterns: &Patterns, host: &dyn Host) -> Option<usize> {
    let after = composed(revision.after.trim_start_matches('\u{feff}'));
    let mut starts: Vec<_> = condition.adds.iter().flat_map(|pattern| patterns.find_in_file(pattern, &after)).collect();
    starts.sort_unstable();
    let mut earlier = BTreeMap::<&str, usize>::new();
    revision.before(host).lines().for_each(|line| *earlier.entry(line.trim()).or_default() += 1);
    let (mut end, mut first) = (0, None);
    for (index, line) in after.split_inclusive('\n').enumerate().filter(|_| revision.extent == Extent::Whole) {
        let has_match = starts.get(starts.partition_point(|at| *at < end)).is_some_and(|at| *at < end + line.len());
        end += line.len();
        match earlier.get_mut(line.trim()).filter(|left| **left > 0) {
            _ if !has_match => {}
            Some(left) => (*left, first) = (*left - 1, first.or(Some(index + 1))),
            None => return Some(index + 1),
        }
    }
    first
}
