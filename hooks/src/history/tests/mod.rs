mod clients;
mod opencode;
mod tail;
mod typed;

use checkrein_engine::Action;
use checkrein_engine::binary::stop::Entry;
use serde_json::Value;

use super::{Harness, decode};

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// One short line for each entry.
fn outline(entries: &[Entry]) -> Vec<String> {
    let line = |entry: &Entry| {
        let Entry::Call(call) = entry else { return format!("{entry:?}").replace('"', "") };
        let action = match &call.call.action {
            Action::Shell { command, folder: None } => format!("$ {command}"),
            Action::Shell { command, folder: Some(folder) } => format!("{folder}$ {command}"),
            Action::Files(changes) => {
                let mut paths: Vec<_> =
                    changes.iter().flat_map(|it| it.paths()).map(|path| format!("~{path}")).collect();
                paths.dedup();
                paths.join(" ")
            }
            Action::Plan { tasks, is_whole } => {
                let tasks = tasks.iter().map(|it| format!(" {}:{}:{}", it.id, it.title, it.is_open));
                format!("{}{}", if *is_whole { "plan" } else { "update" }, tasks.collect::<String>())
            }
            _ => call.call.name.clone(),
        };
        format!("{action} {:?} {}", call.status, call.output).trim().to_owned()
    };
    entries.iter().map(line).collect()
}

fn read(harness: Harness, records: &[Value]) -> Vec<String> {
    outline(&decode(harness, lines(records).as_bytes()))
}
