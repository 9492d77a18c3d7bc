//! The XML-like tags in a message, and where each element ends. They are not well formed, so no parser fits.
//!
//! Clients escape nothing, so an element may hold its own tags, paired or not. In doubt it reaches further.

use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Opening,
    Closing,
    Empty,
}

pub struct Tag<'a> {
    pub name: &'a str,
    pub attributes: &'a str,
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
    /// The index of the tag that ends the element which this one starts.
    pub last: Option<usize>,
}

pub fn tags(text: &str) -> Vec<Tag<'_>> {
    let mut tags = Vec::new();
    let mut end = 0;
    for (start, _) in text.match_indices('<') {
        if end <= start {
            let Some(length) = text[start..].find('>') else { break };
            end = start + length + 1;
        }
        tags.extend(Tag::at(text, start, end));
    }
    pair(text, &mut tags);
    tags
}

impl<'a> Tag<'a> {
    fn at(text: &'a str, start: usize, end: usize) -> Option<Self> {
        let inner = &text[start + 1..end - 1];
        let (kind, inner) = match inner.strip_prefix('/') {
            Some(inner) => (Kind::Closing, inner),
            None => inner.strip_suffix('/').map_or((Kind::Opening, inner), |inner| (Kind::Empty, inner)),
        };
        let length = inner.find(|character: char| !character.is_ascii_alphanumeric() && !"-_:".contains(character));
        let (name, attributes) = inner.split_at(length.unwrap_or(inner.len()));
        let is_tag = name.starts_with(char::is_alphabetic) && attributes.chars().next().is_none_or(char::is_whitespace);
        is_tag.then_some(Tag { name, attributes, kind, start, end, last: None })
    }
}

/// The closing tags of one name that follow a place in the text.
struct Closings {
    /// How many elements are open at the place, counted from the end of the text.
    depth: isize,
    /// The nearest that leaves the fewest open, and how many that is.
    outermost: (usize, isize),
    furthest: usize,
}

/// One pass from the end keeps this linear.
fn pair(text: &str, tags: &mut [Tag]) {
    let mut by_name: HashMap<&str, Closings> = HashMap::new();
    for (index, tag) in tags.iter_mut().enumerate().rev() {
        match tag.kind {
            Kind::Empty => tag.last = Some(index),
            Kind::Closing => {
                let later =
                    by_name.entry(tag.name).or_insert(Closings { depth: 0, outermost: (index, 0), furthest: index });
                let before = &text[..tag.start];
                let is_quoted = before.ends_with([' ', '`', '"', '\'']) && !before.ends_with("  ");
                if later.depth + isize::from(is_quoted) <= later.outermost.1 {
                    later.outermost = (index, later.depth);
                }
                later.depth += 1;
            }
            Kind::Opening => {
                let Some(later) = by_name.get_mut(tag.name) else { continue };
                let (outermost, depth) = later.outermost;
                tag.last = Some(if depth < later.depth { outermost } else { later.furthest });
                later.depth -= 1;
            }
        }
    }
}
