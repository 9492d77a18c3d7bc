//! The end of a Markdown message as sentences, leaving out what is not the writer speaking.

use super::signals::{Marked, Signal, mark};
use super::words::masked;

/// How much of a message's end is read. What a turn ends on is never further back.
const WINDOW: usize = 6000;
/// Narration between tool calls is short, and has no headings. A report is long.
const BRIEF: usize = 700;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Block {
    Paragraph,
    ListItem,
    Heading,
}

pub struct Sentence<'t> {
    pub text: &'t str,
    pub marked: Marked,
    pub block: Block,
    /// Counts up at each blank line.
    pub paragraph: usize,
    /// Its last mark, behind any emphasis or bracket.
    pub ending: char,
}

pub struct Prose<'t> {
    pub sentences: Vec<Sentence<'t>>,
    /// Code, a table or a quotation follows the last sentence.
    pub ends_in_exhibit: bool,
    pub is_brief: bool,
}

impl Sentence<'_> {
    pub fn has(&self, signal: Signal) -> bool {
        self.marked.has(signal)
    }

    pub fn is_question(&self) -> bool {
        matches!(self.ending, '?' | '？')
    }
}

impl<'t> Prose<'t> {
    pub fn read(text: &'t str) -> Self {
        let text = text.trim_end();
        let mut prose = Prose { sentences: Vec::new(), ends_in_exhibit: false, is_brief: text.len() <= BRIEF };
        let (mut fence, mut paragraph, mut left) = (None, 0, text.len());
        for whole in text.split_inclusive('\n') {
            left -= whole.len();
            let line = whole.trim();
            let marks = line.len() - line.trim_start_matches(['`', '~']).len();
            let is_fence = marks >= 3 && !line[marks..].contains('`');
            match fence {
                Some(opened) if is_fence && marks >= opened => fence = None,
                Some(_) => {}
                None if is_fence => (fence, prose.ends_in_exhibit) = (Some(marks), true),
                None if !line.contains(char::is_alphanumeric) => paragraph += 1,
                None if left > WINDOW => {}
                None => {
                    let (block, body) = block_of(line);
                    prose.is_brief &= block != Block::Heading;
                    let is_indented = whole.starts_with("    ") || whole.starts_with('\t');
                    prose.ends_in_exhibit = line.starts_with(['>', '|']) || (is_indented && block != Block::ListItem);
                    if !prose.ends_in_exhibit {
                        let body = &body[body.ceil_char_boundary(body.len().saturating_sub(WINDOW))..];
                        prose.add(body, block, paragraph);
                    }
                }
            }
        }
        prose
    }

    fn add(&mut self, line: &'t str, block: Block, paragraph: usize) {
        let plain = masked(line);
        let mut start = 0;
        for end in sentence_ends(&plain) {
            let (text, plain) = (line[start..end].trim(), &plain[start..end]);
            if plain.contains(|character: char| character.is_alphanumeric() || character == '§') {
                let is_mark = |character: &char| character.is_alphanumeric() || "§.!?？:…,".contains(*character);
                let ending = if plain.trim_end().ends_with("...") { Some('…') } else { plain.chars().rfind(is_mark) };
                let marked = mark(plain);
                self.sentences.push(Sentence { text, marked, block, paragraph, ending: ending.unwrap_or('.') });
            }
            start = end;
        }
    }

    pub fn has(&self, signal: Signal) -> bool {
        self.sentences.iter().any(|sentence| sentence.has(signal))
    }

    /// The last sentence that plainly states `signal`.
    pub fn claim(&self, signal: Signal) -> Option<&Sentence<'t>> {
        self.sentences.iter().rfind(|it| it.has(signal) && !it.has(Signal::Hedge) && !it.is_question())
    }

    /// Where a person says what they want: before or after whatever they pasted.
    pub fn request(&self) -> impl Iterator<Item = &Sentence<'t>> {
        const EACH_END: usize = 3;
        let (start, rest) = self.sentences.split_at(self.sentences.len().min(EACH_END));
        start.iter().chain(&rest[rest.len().saturating_sub(EACH_END)..])
    }

    /// The sentences of the last `count` paragraphs. A list counts with the paragraph that leads into it.
    pub fn last_paragraphs(&self, count: usize) -> &[Sentence<'t>] {
        let sentences = &self.sentences;
        let starts_one = |at: &usize| {
            sentences[*at].block != Block::ListItem && sentences[*at].paragraph != sentences[at - 1].paragraph
        };
        &sentences[(1..sentences.len()).rev().filter(starts_one).nth(count - 1).unwrap_or(0)..]
    }
}

fn block_of(line: &str) -> (Block, &str) {
    let unnumbered = line.trim_start_matches(|character: char| character.is_ascii_digit());
    let item = if unnumbered.len() < line.len() {
        unnumbered.strip_prefix(['.', ')'])
    } else {
        line.strip_prefix(['-', '*', '+', '•'])
    };
    match (item.and_then(|body| body.strip_prefix(' ')), line.trim_start_matches('#').strip_prefix(' ')) {
        (Some(body), _) => (Block::ListItem, body),
        (None, Some(title)) => (Block::Heading, title),
        (None, None) => (Block::Paragraph, line),
    }
}

pub fn sentence_ends(line: &str) -> impl Iterator<Item = usize> {
    const ABBREVIATIONS: [&str; 4] = ["e.g.", "i.e.", "vs.", "cf."];
    let ends_sentence = |at: &usize| {
        let before = line[..*at].trim_end_matches(['*', '_', ')']);
        before.ends_with(['.', '!', '?', '…']) && !ABBREVIATIONS.iter().any(|short| before.ends_with(short))
    };
    line.match_indices(' ').map(|(at, _)| at).filter(ends_sentence).chain([line.len()])
}
