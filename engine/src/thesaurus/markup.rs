//! Which files are documents, and which parts of one are prose.

use std::collections::BTreeSet;
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use super::edit::Edit;
use super::layout;
use crate::paths;

#[derive(Clone, Copy, PartialEq)]
pub enum Markup {
    Markdown,
    /// reStructuredText, AsciiDoc and Org, which set code off by lines.
    Directives,
    Plain,
}

/// How much of a link is left alone.
#[derive(Clone, Copy, PartialEq)]
pub enum Links {
    /// Its text too, raw HTML, and a heading that the document links to.
    Whole,
    /// Only what makes it lead somewhere.
    Targets,
}

/// Whether a file of this name holds prose, and not code or data.
pub fn is_document(path: &str) -> bool {
    Markup::of(path).is_some()
}

impl Markup {
    pub fn of(path: &str) -> Option<Markup> {
        const BARE_NAMES: [&str; 7] = ["changelog", "changes", "contributing", "news", "notes", "readme", "todo"];
        const DATA_NAMES: [&str; 4] = ["cmakelists", "constraints", "requirements", "robots"];
        let name = paths::file_name(path).to_ascii_lowercase();
        let is_data = |name: &str| DATA_NAMES.iter().any(|data| name.contains(data));
        match name.rsplit_once('.') {
            Some((_, "md" | "markdown" | "mdown" | "mkd" | "mdx" | "mdc" | "qmd" | "rmd")) => Some(Markup::Markdown),
            Some((_, "rst" | "adoc" | "asciidoc" | "org")) => Some(Markup::Directives),
            Some((stem, "txt" | "text")) if !is_data(stem) && !is_data(paths::file_name(paths::parent(path))) => {
                Some(Markup::Plain)
            }
            None if BARE_NAMES.contains(&&*name) => Some(Markup::Plain),
            _ => None,
        }
    }

    /// Takes out the edits to `text` that touch anything but prose.
    pub fn keep_in_prose(self, edits: &mut Vec<Edit<'_>>, text: &str, links: Links) {
        if edits.is_empty() {
            return;
        }
        let fed = layout::with_line_feeds(text.as_bytes());
        let fed = String::from_utf8_lossy(&fed);
        let start = front_matter_end(&fed);
        let mut layers = vec![prose_lines(self, &fed[start..])];
        layers.extend((self == Markup::Markdown).then(|| markdown_prose(&fed[start..], links)));
        let is_prose = |at: usize| {
            let covers = |ranges: &Vec<Range<usize>>| {
                let next = ranges.partition_point(|range| range.end + start <= at);
                ranges.get(next).is_some_and(|range| range.start + start <= at)
            };
            layers.iter().all(covers)
        };
        edits.retain(|edit| {
            let first = edit.range.end - text.as_bytes()[edit.range.clone()].trim_ascii_start().len();
            is_prose(first) && (edit.is_drop() || is_prose(edit.range.end - 1))
        });
    }
}

/// Where the text starts, after any byte order mark and any block between `---` or `+++` lines.
fn front_matter_end(text: &str) -> usize {
    let body = text.trim_start_matches('\u{feff}');
    let mut lines = with_offsets(body.split_inclusive('\n'));
    let fence = lines.next().map(|(_, line)| line.trim_end()).filter(|line| matches!(*line, "---" | "+++"));
    let closing = fence.and_then(|fence| lines.find(|(_, line)| [fence, "..."].contains(&line.trim_end())));
    text.len() - body.len() + closing.map_or(0, |(range, _)| range.end)
}

/// Each of the pieces that make up a text, with its place in that.
pub fn with_offsets<'t>(pieces: impl Iterator<Item = &'t str>) -> impl Iterator<Item = (Range<usize>, &'t str)> {
    pieces.scan(0, |end, piece| {
        *end += piece.len();
        Some((*end - piece.len()..*end, piece))
    })
}

/// The lines that are no properties, templates, imports or directives, and are in no delimited block.
fn prose_lines(markup: Markup, text: &str) -> Vec<Range<usize>> {
    let (mut closer, mut previous) = (None, "");
    let is_prose = |line: &str| {
        let content = line.trim();
        let is_property = content.split_once(":: ").is_some_and(|(key, _)| !key.trim_start_matches("- ").contains(' '));
        let is_import =
            line.starts_with("export const ") || (line.starts_with("import ") && line.contains(['\'', '"']));
        !is_property && !is_import && !line.contains("{{") && !line.contains("{%")
    };
    let mut ranges = Vec::new();
    for (range, line) in with_offsets(text.split_inclusive('\n')) {
        let lower = line.trim().to_ascii_lowercase();
        let is_in_block = closer.is_some();
        closer = match closer {
            _ if markup != Markup::Directives => None,
            Some(closer) => (!lower.starts_with(closer)).then_some(closer),
            None if lower.starts_with("#+begin") => Some("#+end"),
            // Under a line of words, dashes underline a title.
            None if previous.is_empty() || previous.starts_with(['[', '.']) => {
                ["----", "....", "++++"].into_iter().find(|fence| lower == *fence)
            }
            None => None,
        };
        let is_directive = markup == Markup::Directives
            && (line.starts_with([' ', '\t', ':', '[', '#', '>'])
                || line.starts_with("..")
                || line.contains("[[")
                || line.contains('~'));
        if is_prose(line) && !is_in_block && !is_directive {
            ranges.push(range);
        }
        previous = line.trim();
    }
    ranges
}

fn markdown_prose(text: &str, links: Links) -> Vec<Range<usize>> {
    const VERBATIM: [&str; 4] = ["code", "kbd", "samp", "tt"];
    const LONGEST_VERBATIM: usize = 4096;
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_MATH
        | Options::ENABLE_WIKILINKS
        | Options::ENABLE_HEADING_ATTRIBUTES;
    let anchors: BTreeSet<&str> = text.split("(#").skip(1).filter_map(|rest| rest.split(')').next()).collect();
    let (mut prose, mut skipped_until) = (Vec::new(), 0);
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        let skipped = match event {
            Event::Start(Tag::CodeBlock(_)) => range.end,
            Event::Start(Tag::Link { link_type, .. } | Tag::Image { link_type, .. })
                if links == Links::Whole || !matches!(link_type, LinkType::Inline | LinkType::Reference) =>
            {
                range.end
            }
            Event::Start(Tag::Heading { .. })
                if links == Links::Whole && anchors.contains(&*anchor(&text[range.clone()])) =>
            {
                range.end
            }
            Event::InlineHtml(tag) if range.start >= skipped_until => {
                let name = tag.strip_prefix('<').and_then(|rest| rest.split([' ', '>']).next()).unwrap_or_default();
                let near = &text[range.end..text.floor_char_boundary(range.end + LONGEST_VERBATIM)];
                let closing = VERBATIM.contains(&name).then(|| near.find(&format!("</{name}>")));
                range.end + closing.flatten().unwrap_or(0)
            }
            Event::Text(_) | Event::Html(_) => {
                if range.start >= skipped_until && (links == Links::Targets || matches!(event, Event::Text(_))) {
                    prose.push(range);
                }
                continue;
            }
            _ => continue,
        };
        skipped_until = skipped_until.max(skipped);
    }
    prose
}

/// The name by which a link finds `heading`.
fn anchor(heading: &str) -> String {
    let title = heading.lines().next().unwrap_or_default().trim_matches(['#', ' ']).to_lowercase();
    title.replace(|it: char| !it.is_alphanumeric() && !"-_ ".contains(it), "").replace(' ', "-")
}
