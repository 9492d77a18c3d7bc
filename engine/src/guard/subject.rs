//! What a rule is tried on: one program that would run, or one operation of another tool.

use std::borrow::Cow;
use std::ops::Range;

use super::effects::{self, Target};
use super::line::Line;
use crate::call::{Action, FileOperation};
use crate::host::Host;
use crate::shell::Invocation;

pub struct Subject<'a> {
    pub act: Act<'a>,
    /// What it does to which files.
    pub targets: Vec<Target>,
}

#[derive(Clone, Copy)]
pub enum Act<'a> {
    /// `index` is its place on the line.
    Run { invocation: &'a Invocation, index: usize },
    /// `tool` is the client's name for it.
    File { tool: &'a str, operation: &'a FileOperation },
    /// A search, a fetch, a sub-agent, a skill, the task list or an MCP tool.
    Other { tool: &'a str, action: &'a Action },
}

impl<'a> Subject<'a> {
    /// Each program on the line that does more than print its help.
    pub fn runs(line: &Line<'a>) -> impl Iterator<Item = Self> {
        let runs = line.invocations.iter().enumerate();
        let acting = runs.filter(|(_, run)| !run.arguments.asks_for_help() || !run.writes.is_empty());
        acting.map(|(index, invocation)| Subject {
            act: Act::Run { invocation, index },
            targets: effects::of_run(invocation, line.host),
        })
    }

    /// Each of a tool's operations that changes a file.
    pub fn files(tool: &'a str, operations: &'a [FileOperation], host: &dyn Host) -> impl Iterator<Item = Self> {
        let subject = move |operation| Subject {
            act: Act::File { tool, operation },
            targets: effects::of_operation(operation, host),
        };
        operations.iter().map(subject).filter(|subject| !subject.targets.is_empty())
    }

    /// All that a call does, unless it is a command.
    pub fn of_tool(tool: &'a str, action: &'a Action, host: &dyn Host) -> Vec<Self> {
        let subject =
            |operation| Subject { act: Act::File { tool, operation }, targets: effects::of_operation(operation, host) };
        match action {
            Action::Files(operations) => operations.iter().map(subject).collect(),
            Action::Shell { .. } | Action::Other => Vec::new(),
            _ => vec![Subject { act: Act::Other { tool, action }, targets: Vec::new() }],
        }
    }

    /// Whether it runs a command or changes a file. A rule is about the others only if it says so.
    pub fn runs_or_changes(&self) -> bool {
        self.invocation().is_some() || !self.targets.is_empty()
    }

    pub fn takes_message(&self) -> bool {
        self.invocation().is_some_and(|run| !run.arguments.grammar.messages.is_empty())
    }

    /// The names by which `tool` selects it, with its kind first.
    pub fn tool_names(&self) -> Vec<Cow<'static, str>> {
        let (kind, name) = match self.act {
            Act::Run { .. } => ("shell", None),
            Act::File { operation, .. } => return vec![operation.name().to_lowercase().into()],
            Act::Other { action: Action::Search { .. }, .. } => ("search", None),
            Act::Other { action: Action::Fetch { url }, .. } => ("fetch", Some(host_of(url))),
            Act::Other { action: Action::Agent { name }, .. } => ("agent", Some(name.clone())),
            Act::Other { tool: name, action: Action::Mcp { server, tool } } => return mcp_names(name, server, tool),
            Act::Other { action: Action::Skill { name }, .. } => ("skill", Some(name.clone())),
            Act::Other { action: Action::WebSearch { .. }, .. } => ("web-search", None),
            Act::Other { .. } => ("tasks", None),
        };
        [kind.into()].into_iter().chain(name.map(|name| format!("{kind}:{name}").into())).collect()
    }

    /// Its place on the line.
    pub fn index(&self) -> Option<usize> {
        if let Act::Run { index, .. } = self.act { Some(index) } else { None }
    }

    pub fn invocation(&self) -> Option<&'a Invocation> {
        match self.act {
            Act::Run { invocation, .. } => Some(invocation),
            Act::File { .. } | Act::Other { .. } => None,
        }
    }

    pub fn span(&self) -> Range<usize> {
        self.invocation().map_or(0..0, |invocation| invocation.span.range())
    }

    /// The names by which `program` selects it.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        let (name, alias) = match self.act {
            Act::Run { invocation, .. } => {
                // Windows' programs are known in lower case, and also as they are typed.
                let typed = invocation.words.first().and_then(|name| name.text.get(..invocation.program.len()));
                let is_other_case =
                    |typed: &&str| *typed != invocation.program && typed.eq_ignore_ascii_case(&invocation.program);
                (Some(&*invocation.program), typed.filter(is_other_case))
            }
            Act::File { tool, operation } => {
                (Some(operation.name()), Some(tool).filter(|tool| *tool != operation.name()))
            }
            Act::Other { .. } => (None, None),
        };
        name.into_iter().chain(alias)
    }

    /// The arguments, the input and whatever is written to a file.
    pub fn texts<'t>(&'t self, line: &'t Line<'_>) -> Vec<&'t str> {
        match self.act {
            Act::Run { invocation, .. } => {
                let values = invocation.words.iter().skip(1).chain(invocation.input.as_deref());
                values.map(|value| &*value.text).chain(invocation.writes.iter().map(|write| &*write.content)).collect()
            }
            Act::File { operation, .. } => operation.texts(),
            Act::Other { action: Action::Fetch { url: text } | Action::WebSearch { query: text }, .. } => vec![text],
            Act::Other { action: Action::Search { names, text, .. }, .. } => vec![text.as_ref().unwrap_or(names)],
            Act::Other { .. } => line.input().iter().map(|(_, value)| &**value).collect(),
        }
    }
}

fn host_of(url: &str) -> String {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#', '\\']).next().unwrap_or(rest).rsplit('@').next().unwrap_or(rest);
    let host = authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(authority, |(host, _)| host);
    host.trim_end_matches('.').to_lowercase()
}

/// Some clients join the two names by one mark, which either may hold too. So each place for the cut counts.
fn mcp_names(name: &str, server: &str, tool: &str) -> Vec<Cow<'static, str>> {
    let mut joinings = ['_', '-'].into_iter().map(|mark| (mark, format!("{server}{mark}{tool}")));
    let Some((mark, joined)) = joinings.find(|(_, joined)| name.ends_with(joined)) else {
        return vec!["mcp".into(), format!("mcp:{server}/{tool}").into()];
    };
    let cuts = joined.match_indices(mark).map(|(at, _)| format!("mcp:{}/{}", &joined[..at], &joined[at + 1..]).into());
    ["mcp".into()].into_iter().chain(cuts).collect()
}
