//! `checkrein hook`

use std::io;

use crate::clients::Client;
use crate::hook::emit;
use crate::hook::{self, Options};
use crate::policy::Policy;
use crate::state::log;
use crate::sys::machine::Machine;
use crate::sys::terminal::escape_controls;

/// Only for `--help`. The flags themselves are read by [`Flags::read`].
#[derive(clap::Args)]
pub struct Arguments {
    /// The client that sends the event
    #[arg(long, default_value = "claude", value_parser = Client::ALL.map(Client::name))]
    client: String,
    #[command(flatten)]
    graphs: super::Graphs,
}

#[derive(Default)]
struct Flags {
    client: Client,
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
                ("--client", Some(name)) if let Some(client) = Client::named(name) => flags.client = client,
                ("--json" | "--with-guard", None) => {}
                ("--client", Some(other)) => flags
                    .mistakes
                    .push(format!("`hook` does not know the client `{other}`, and answers as it does Claude Code")),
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

pub fn run(words: &[String]) {
    let (flags, mut bytes) = (Flags::read(words), Vec::with_capacity(2048));
    let read = match &flags.event {
        _ if flags.is_for_other_event => hook::read(&b"{}"[..], &mut bytes),
        Some(event) => hook::read(event.as_bytes(), &mut bytes),
        None => hook::read(io::stdin(), &mut bytes),
    };
    let decide = || {
        flags.mistakes.iter().for_each(|mistake| log::fault("hook", mistake));
        let (client, mut outcome) = read.and_then(|()| hook::handle(&bytes, flags.client, &flags.options))?;
        outcome
            .for_user
            .extend(flags.mistakes.iter().map(|mistake| format!("checkrein: {}", escape_controls(mistake))));
        Ok((client, outcome))
    };
    let fails_closed = || Policy::load(Machine::at(Some("/")).path(), &[]).fails_closed();
    emit::emit(io::stdout(), flags.client, &bytes, decide, fails_closed);
}
