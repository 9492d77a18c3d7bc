//! Brace expansion: `-{a,n}` and `{1..3}`. Zsh's pattern `*.(c|h)` is spelled out in the same way.

use std::borrow::Cow;

use crate::limits::{self, Limit};
use crate::shell::ast::{Part, PartKind, Quoting, Word};
use crate::shell::value::UNKNOWN;

#[derive(Clone)]
pub(super) enum Atom<'a> {
    /// Unquoted text.
    Text(Cow<'a, str>),
    Part(&'a Part),
}

type Alternatives<'a> = Vec<Vec<Atom<'a>>>;

/// A `{` that is still open, or the word itself.
struct Group<'a> {
    /// The alternatives before each comma so far.
    finished: Vec<Alternatives<'a>>,
    current: Alternatives<'a>,
    expands: bool,
    /// It is a `(`.
    is_pattern: bool,
}

impl Group<'_> {
    fn new() -> Self {
        Group { finished: Vec::new(), current: vec![Vec::new()], expands: false, is_pattern: false }
    }
}

/// The words that `word` stands for, or `None` if it has no brace expansion.
pub(super) fn expand<'a>(word: &'a Word, source: &'a str, is_zsh: bool) -> Result<Option<Alternatives<'a>>, Limit> {
    let bare = |part: &Part| {
        (part.quoting == Quoting::Bare && matches!(part.kind, PartKind::Text)).then(|| part.span.of(source))
    };
    let has = |mark: &str| word.parts.iter().filter_map(bare).any(|text| text.contains(mark));
    let has_choices = is_zsh && has("(") && !["!(", "@(", "+("].into_iter().any(has);
    let marks: &[char] = if has_choices { &['{', ',', '}', '(', '|', ')'] } else { &['{', ',', '}'] };
    if !has_choices && !has("{") {
        return Ok(None);
    }
    let mut builder = Builder { word: Group::new(), open: Vec::new(), atoms: 0 };
    for part in &word.parts {
        let Some(text) = bare(part) else {
            builder.extend(vec![vec![Atom::Part(part)]])?;
            continue;
        };
        for piece in text.split_inclusive(marks) {
            let plain = piece.trim_end_matches(marks);
            builder.text(plain)?;
            if builder.open.len() > limits::NESTING {
                return Err(Limit::Nesting);
            }
            match (&piece[plain.len()..], builder.open.last_mut()) {
                (mark @ ("{" | "("), _) => builder.open.push(Group { is_pattern: mark == "(", ..Group::new() }),
                (",", Some(group @ Group { is_pattern: false, .. }))
                | ("|", Some(group @ Group { is_pattern: true, .. })) => {
                    group.finished.push(std::mem::replace(&mut group.current, vec![Vec::new()]))
                }
                ("}", Some(Group { is_pattern: false, .. })) | (")", Some(Group { is_pattern: true, .. })) => {
                    builder.close(true)?
                }
                (mark, _) => builder.text(mark)?,
            }
        }
    }
    while !builder.open.is_empty() {
        builder.close(false)?;
    }
    Ok(builder.word.expands.then_some(builder.word.current))
}

struct Builder<'a> {
    word: Group<'a>,
    open: Vec<Group<'a>>,
    atoms: usize,
}

impl<'a> Builder<'a> {
    fn innermost(&mut self) -> &mut Group<'a> {
        self.open.last_mut().unwrap_or(&mut self.word)
    }

    fn text(&mut self, text: &'a str) -> Result<(), Limit> {
        if text.is_empty() { Ok(()) } else { self.extend(vec![vec![Atom::Text(text.into())]]) }
    }

    /// Follows each alternative so far with each of `endings`.
    fn extend(&mut self, endings: Alternatives<'a>) -> Result<(), Limit> {
        let mut starts = std::mem::take(&mut self.innermost().current);
        let size = |alternatives: &Alternatives<'_>| alternatives.iter().map(Vec::len).sum::<usize>();
        self.atoms += starts.len() * size(&endings) + if endings.len() > 1 { endings.len() * size(&starts) } else { 0 };
        if starts.len() * endings.len() > limits::BRACE_WORDS || self.atoms > 32 * limits::BRACE_WORDS {
            return Err(Limit::BraceWords);
        }
        self.innermost().current = if let [ending] = &endings[..] {
            starts.iter_mut().for_each(|start| start.extend_from_slice(ending));
            starts
        } else {
            starts.iter().flat_map(|start| endings.iter().map(move |ending| [&start[..], ending].concat())).collect()
        };
        Ok(())
    }

    fn close(&mut self, is_closed: bool) -> Result<(), Limit> {
        let Some(Group { mut finished, current, expands, is_pattern }) = self.open.pop() else { return Ok(()) };
        let sequence = match (&finished[..], &current[..]) {
            ([], [only]) if let [Atom::Text(range)] = &only[..] => sequence(range),
            _ => None,
        };
        finished.push(current);
        let is_expansion = is_closed && (is_pattern || finished.len() > 1 || sequence.is_some());
        self.innermost().expands |= expands || is_expansion;
        if is_expansion {
            return self.extend(sequence.unwrap_or_else(|| finished.concat()));
        }
        for (index, alternatives) in finished.into_iter().enumerate() {
            let (opener, separator) = if is_pattern { ("(", "|") } else { ("{", ",") };
            self.text(if index == 0 { opener } else { separator })?;
            self.extend(alternatives)?;
        }
        self.text(if is_closed { "}" } else { "" })
    }
}

fn sequence<'a>(range: &str) -> Option<Alternatives<'a>> {
    // One number is as harmless as the next, so a long run is judged once.
    const MOST_NUMBERS: u64 = 10;
    let mut ends = range.split("..");
    let (first, last) = (ends.next()?, ends.next()?);
    let step = ends.next().map_or(Some(1), |step| step.parse::<i32>().ok())?.unsigned_abs().max(1) as usize;
    let run = |from: i64, to: i64| {
        (0..=(to - from).abs()).step_by(step).map(move |offset| from + offset * (to - from).signum())
    };
    let items: Vec<String> = match (first.parse::<i64>(), last.parse::<i64>(), first.as_bytes(), last.as_bytes()) {
        (Ok(from), Ok(to), ..) if from.abs_diff(to) >= MOST_NUMBERS => vec![format!("{first}{UNKNOWN}")],
        (Ok(from), Ok(to), ..) => {
            let width = if first.starts_with('0') { first.len() } else { 0 };
            run(from, to).map(|number| format!("{number:0width$}")).collect()
        }
        (.., &[from], &[to]) if from.is_ascii_alphabetic() && to.is_ascii_alphabetic() => {
            run(from.into(), to.into()).map(|code| char::from(code as u8).to_string()).collect()
        }
        _ => return None,
    };
    Some(items.into_iter().map(|item| vec![Atom::Text(item.into())]).collect())
}
