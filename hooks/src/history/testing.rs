//! What the tests of all clients' readers share.

use checkrein_engine::binary::stop::Entry;
use checkrein_engine::{Action, FileOperation};
use serde_json::Value;

use super::builder::Builder;
use super::typed;
use crate::clients::{self, client::Client};

pub fn with(mut record: Value, key: &str, value: Value) -> Value {
    record[key] = value;
    record
}

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// One short line for each entry.
pub fn outline(entries: &[Entry]) -> Vec<String> {
    let line = |entry: &Entry| {
        let Entry::Call(record) = entry else { return format!("{entry:?}").replace('"', "") };
        let action = match &record.call.action {
            Action::Shell { command, folder: None } => format!("$ {command}"),
            Action::Shell { command, folder: Some(folder) } => format!("{folder}$ {command}"),
            Action::Files(all) if let [FileOperation::Read { path }] = &all[..] => format!("<{path}"),
            Action::Fetch { url } => format!("<{url}"),
            Action::Mcp { server, tool } => format!("{server}/{tool}"),
            Action::Files(all) => {
                all.iter().flat_map(FileOperation::paths).map(|path| format!("~{path}")).collect::<Vec<_>>().join(" ")
            }
            Action::Tasks { tasks, is_whole } => {
                let tasks = tasks.iter().map(|it| format!(" {}:{}:{}", it.id, it.title, it.is_open));
                format!("{}{}", if *is_whole { "plan" } else { "update" }, tasks.collect::<String>())
            }
            _ => record.call.name.clone(),
        };
        format!("{action} {:?} {}", record.status, record.output).trim().to_owned()
    };
    entries.iter().map(line).collect()
}

pub fn entries(client: &Client, records: &[Value]) -> Vec<Entry> {
    let (mut reader, mut builder) = ((client.history.reader)(), Builder::default());
    records.iter().for_each(|record| builder.read(&mut *reader, record.to_string().as_bytes()));
    builder.into_entries()
}

pub fn read(client: &Client, records: &[Value]) -> Vec<String> {
    outline(&entries(client, records))
}

/// In `owner`, only `kept` is typed of `text`. In every other client, all of it is.
pub fn assert_own_wording(owner: &Client, text: &str, kept: Option<&str>) {
    for client in clients::ALL {
        let expected = if client.name == owner.name { kept } else { Some(text) };
        assert_eq!(typed::words(text, client.history.wording).as_deref(), expected, "{}", client.name);
    }
}
