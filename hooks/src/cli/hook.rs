//! `checkrein hook`

use std::ffi::OsStr;
use std::io;

use clap::builder::PossibleValuesParser;

use super::common::Graphs;
use crate::clients::client::Client;
use crate::clients::response::Response;
use crate::clients::{self, DEFAULT};
use crate::hash::hashed;
use crate::hook::context::Options;
use crate::hook::emit::Outcome;
use crate::hook::{self, emit};
use crate::policy::Policy;
use crate::state::log;

/// Only for `--help`. The flags themselves are read by [`Flags::read`].
#[derive(clap::Args)]
pub struct Arguments {
    /// The client that sends the event
    #[arg(long, default_value = DEFAULT.name, value_parser = PossibleValuesParser::new(clients::with_hooks().map(|(client, _)| client.name)))]
    client: String,
    #[command(flatten)]
    graphs: Graphs,
}

#[derive(Default)]
struct Flags {
    client: Option<&'static Client>,
    options: Options,
    /// Terraphim's `--input`: the event, in place of standard input.
    event: Option<String>,
    is_for_other_event: bool,
    mistakes: Vec<String>,
}

impl Flags {
    /// A bad flag is reported and passed over, so that it never costs a denial.
    fn read(words: &[String]) -> Flags {
        let (mut flags, mut words) = (Flags::default(), words.iter());
        while let Some(word) = words.next() {
            let (name, attached) = word.split_once('=').map_or((&**word, None), |(name, value)| (name, Some(value)));
            let takes_value = matches!(name, "--kg" | "--client" | "--hook-type" | "--role" | "--input");
            match (name, attached.or_else(|| takes_value.then(|| words.next().map(String::as_str)).flatten())) {
                ("--kg", Some(graph)) => flags.options.graphs.push(graph.to_owned()),
                ("--client", Some(name))
                    if let Some((client, _)) = clients::with_hooks().find(|(it, _)| it.name == name) =>
                {
                    flags.client = Some(client)
                }
                ("--json" | "--with-guard", None) => {}
                ("--client", Some(other)) => flags.mistakes.push(format!(
                    "`hook` does not know the client `{other}`, and answers as it does {}",
                    DEFAULT.title
                )),
                ("--hook-type", Some("pre-tool-use")) | ("--role", Some(_)) => flags.options.for_terraphim = true,
                ("--hook-type", Some(_)) => flags.is_for_other_event = true,
                ("--input", Some(event)) => flags.event = Some(event.to_owned()),
                _ if takes_value => flags.mistakes.push(format!("`hook {name}` needs a value")),
                _ => flags.mistakes.push(format!("`hook` has no option `{word}`")),
            }
        }
        flags
    }
}

pub fn run(program: &OsStr, words: &[String]) {
    let (mut flags, mut bytes) = (Flags::read(words), Vec::with_capacity(2048));
    flags.options.command_line = hashed((program, words));
    let read = match &flags.event {
        _ if flags.is_for_other_event => Ok(()),
        Some(event) => hook::read(event.as_bytes(), &mut bytes),
        None => hook::read(io::stdin(), &mut bytes),
    };
    let client = flags.client.unwrap_or(DEFAULT);
    let decide = || {
        flags.mistakes.iter().for_each(|mistake| log::fault("hook", mistake));
        let mut outcome = match flags.is_for_other_event {
            true => Outcome::new(client, Response::NoOpinion),
            false => read.and_then(|()| hook::handle(&bytes, client, &flags.options))?,
        };
        flags.mistakes.iter().for_each(|mistake| outcome.notices.tell(mistake));
        Ok(outcome)
    };
    let fails_closed = || Policy::users_own().fails_closed();
    emit::emit(io::stdout(), client, &bytes, decide, fails_closed);
}
