//! Secrets and messages by their place in a command, followed back through pipes, variables and files to their text.

use std::collections::HashSet;
use std::ops::Range;

use super::names::{Meaning, is_name_byte};
use super::programs::{self, Content, Place};
use super::{data, loose, values};
use crate::paths;
use crate::shell::written::{LITERAL, Step, Written};
use crate::shell::{Span, Value, split_echo_flags};

/// Of scripts within scripts, and of values that come from other values.
const DEEPEST: usize = 6;

#[derive(Default)]
pub struct Found {
    pub secrets: Vec<Range<usize>>,
    pub messages: Vec<Range<usize>>,
}

/// Scripts within the script are read up to byte `reach`.
pub fn find(script: &str, written: &Written, reach: usize) -> Found {
    find_at_depth(script, written, reach, 0)
}

fn find_at_depth(script: &str, written: &Written, reach: usize, depth: usize) -> Found {
    let mut found = Found::default();
    let head = &script[..script.floor_char_boundary(reach)];
    let loose = if written.has_error { loose::steps(head) } else { Vec::new() };
    for steps in [&written.steps, &loose] {
        let mut search = Search { script, steps, found: &mut found, followed: HashSet::new() };
        for step in steps.iter().take_while(|step| step.start < reach) {
            search.step(step);
            let assigned = step.assignments.iter().map(|(_, value)| value);
            for value in step.words.iter().chain(&step.inputs).chain(assigned).filter(|_| depth < DEEPEST) {
                search.nested(value, reach, depth + 1);
            }
        }
    }
    found
}

struct Search<'a> {
    script: &'a str,
    steps: &'a [Step],
    found: &'a mut Found,
    /// The variables and files whose text has been looked for.
    followed: HashSet<(String, Content)>,
}

impl<'a> Search<'a> {
    fn step(&mut self, step: &'a Step) {
        for (name, value) in &step.assignments {
            if value.known().is_some_and(|text| Meaning::of(name.of(self.script)).covers(text)) {
                self.cover(value, Content::Secret, 0);
            }
        }
        if step.writes.iter().any(|file| is_file_for_secret(&file.text)) {
            self.cover_all(self.output(step), Content::Secret, 0);
        }
        for (place, content) in programs::places(&step.words) {
            match place {
                Place::Argument(value) => self.cover(&value, content, 0),
                Place::File(file) => self.file(&file, content, 0),
                Place::Input => {
                    self.cover_all(self.input(step), content, 0);
                    step.reads.iter().for_each(|file| self.file(file, content, 0));
                }
                Place::PasswordInInput => {
                    let logins =
                        self.input(step).into_iter().filter(|value| !value.text.trim_end().contains([' ', '\n', '/']));
                    logins
                        .filter_map(|login| programs::secret_half(login, ':'))
                        .for_each(|it| self.cover(&it, content, 0));
                }
                Place::FirstLineOfInput => {
                    let line = |value: &Value| value.slice(0..value.text.find('\n').unwrap_or(value.text.len()));
                    self.input(step).into_iter().for_each(|value| self.cover(&line(value), content, 0));
                }
            }
        }
    }

    /// A word may be a script, as after `ssh host` or in a heredoc.
    fn nested(&mut self, value: &Value, reach: usize, depth: usize) {
        let start = value.origins.first().map_or(0, |origin| origin.span.start);
        let script = &value.text[..value.text.floor_char_boundary(reach.saturating_sub(start))];
        let mut words = script.as_bytes().split(|byte| !is_name_byte(*byte)).filter(|word| word.len() > 1);
        let is_known = |word: &[u8]| str::from_utf8(word).is_ok_and(data::is_program);
        if !script.contains([' ', ',']) || !words.any(is_known) {
            return;
        }
        let Found { secrets, messages } = find_at_depth(script, &Written::read(script), script.len(), depth);
        for (ranges, content) in [(secrets, Content::Secret), (messages, Content::Message)] {
            ranges.into_iter().for_each(|range| self.cover(&value.slice(range), content, 0));
        }
    }

    fn within(&self, span: Span) -> &'a [Step] {
        let index = |offset: usize| self.steps.partition_point(|step| step.start < offset);
        &self.steps[index(span.start)..index(span.end)]
    }

    /// The text that the line itself gives to `step` as its input.
    fn input(&self, step: &'a Step) -> Vec<&'a Value> {
        const MOST_STEPS: usize = 16;
        let upstream = self.within(step.upstream).iter().rev().take(MOST_STEPS);
        step.inputs.iter().chain(upstream.flat_map(printed)).collect()
    }

    fn output(&self, step: &'a Step) -> Vec<&'a Value> {
        if program(step) == "tee" { self.input(step) } else { printed(step).iter().collect() }
    }

    fn cover_all(&mut self, values: Vec<&Value>, content: Content, depth: usize) {
        values.into_iter().for_each(|value| self.cover(value, content, depth));
    }

    /// Covers the literal text of `value`, and the text that its expansions stand for.
    fn cover(&mut self, value: &Value, content: Content, depth: usize) {
        for run in value.origins.chunk_by(|a, b| a.source == LITERAL && b.source == LITERAL) {
            let span = Span::new(run[0].span.start, run[run.len() - 1].span.end);
            if run[0].source == LITERAL {
                // A heredoc's delimiter keeps its own line.
                let range = span.start..span.start + span.of(self.script).trim_end_matches('\n').len();
                match content {
                    Content::Secret => self.found.secrets.push(range),
                    Content::Message => self.found.messages.push(range),
                }
            } else if depth < DEEPEST {
                self.expansion(span, content, depth + 1);
            }
        }
    }

    fn expansion(&mut self, span: Span, content: Content, depth: usize) {
        for step in self.within(span) {
            self.cover_all(printed(step).iter().collect(), content, depth);
            if program(step) == "cat" {
                step.words[1..].iter().for_each(|file| self.file(file, content, depth));
            }
        }
        let (script, steps) = (self.script, self.steps);
        let name = span.of(script).trim_matches(['$', '{', '}']);
        if name.bytes().all(is_name_byte) && self.follows(format!("${name}"), content) {
            let assignments = steps.iter().flat_map(|step| &step.assignments);
            let assigned = assignments.filter(|(assigned, _)| assigned.of(script) == name).map(|(_, value)| value);
            let read =
                steps.iter().filter(|step| program(step) == "read" && step.words.iter().any(|word| word.text == name));
            self.cover_all(assigned.chain(read.flat_map(|step| &step.inputs)).collect(), content, depth);
        }
    }

    /// Covers what the line writes to `file`, or what is printed into it if it is `<(…)`.
    fn file(&mut self, file: &Value, content: Content, depth: usize) {
        if let [only] = &file.origins[..]
            && only.span.of(self.script).starts_with("<(")
        {
            return self.cover(file, content, depth);
        }
        if !self.follows(file.text.clone(), content) {
            return;
        }
        for step in self.steps {
            let named = if program(step) == "tee" { &step.words[1..] } else { &[] };
            if step.writes.iter().chain(named).any(|written| written.text == file.text) {
                self.cover_all(self.output(step), content, depth + 1);
            }
        }
    }

    /// Each is followed once, and not very many, so that a long script takes linear time.
    fn follows(&mut self, name: String, content: Content) -> bool {
        const MOST: usize = 64;
        self.followed.len() < MOST && self.followed.insert((name, content))
    }
}

fn program(step: &Step) -> &str {
    step.words.first().map_or("", |word| paths::file_name(&word.text))
}

/// The words that `step` only prints.
fn printed(step: &Step) -> &[Value] {
    match (program(step), &step.words[..]) {
        ("echo" | "yes", [_, rest @ ..]) => split_echo_flags(rest).1,
        ("printf", [_, format, rest @ ..]) if format.text.replace("\\n", "").replace("%s", "").trim().is_empty() => {
            rest
        }
        ("printf", [_, rest @ ..]) => rest,
        ("cat", _) => &step.inputs,
        _ => &[],
    }
}

/// `.pgpass`, `master.key` or `db_password.txt`, but not `token.rs`.
fn is_file_for_secret(path: &str) -> bool {
    let name = paths::file_name(path).trim_start_matches('.').trim_end_matches(".txt");
    name.ends_with(".key") || (!values::has_extension(name) && Meaning::of(name) == Meaning::Secret)
}
