//! Cursor: `~/.cursor/projects/<folder>/agent-transcripts/<id>/<id>.jsonl`, and the transcripts that we keep for it.
//!
//! Its own have no times, no ids and no results.

use std::io;
use std::path::{Path, PathBuf};

use checkrein_engine::binary::stop::{Entry, Status};

use super::install::user_folder;
use super::tools::TOOLS;
use crate::clients::tools::recorded_call;
use crate::history::builder::{Builder, Reader, RecordKind};
use crate::history::format::{HistoryFormat, Layout, Storage, Worktrees};
use crate::history::lines::is_jsonl;
use crate::history::typed::{self, wording};
use crate::json::{Json, Object};
use crate::sys::{dirs, os_text};

const FOLDER: &str = "agent-transcripts";

pub const HISTORY: HistoryFormat = HistoryFormat {
    variable: "REFLECT_CURSOR_SESSIONS",
    places,
    storage: Storage::Files(Layout {
        is_own: |record| record.has("role") && record.get("message").get("content").is_present() && !record.has("type"),
        depth: 3,
        subagent_depth: 3,
        is_transcript: |path| is_jsonl(path) && !path.parent().is_some_and(|folder| folder.ends_with("subagents")),
        folder_of,
    }),
    reader: || Box::new(Cursor),
    wording: &wording::NONE,
    dates_copies_anew: false,
    stores_templates_as_typed: false,
    worktrees: Some(Worktrees::Shared("/.cursor/worktrees/", 0)),
};

fn places() -> io::Result<Vec<PathBuf>> {
    let projects = dirs::listing(&user_folder()?.join("projects")).unwrap_or_default();
    Ok(projects.iter().map(|project| project.join(FOLDER)).filter(|folder| folder.is_dir()).collect())
}

/// A project is named by its path, with `-` for each `/`. Only the disk can tell which dashes were there before.
fn folder_of(transcript: &Path) -> Option<String> {
    let name = transcript.ancestors().find(|folder| folder.ends_with(FOLDER))?.parent()?.file_name()?.to_str()?;
    Some(existing("", name).map_or(name.to_owned(), |folder| os_text::shown(&folder)))
}

fn existing(folder: &str, name: &str) -> Option<String> {
    let inside =
        |name: &str| Some(format!("{folder}/{name}")).filter(|it| !name.is_empty() && os_text::to_path(it).is_dir());
    inside(name)
        .or_else(|| name.match_indices('-').find_map(|(at, _)| existing(&inside(&name[..at])?, &name[at + 1..])))
}

struct Cursor;

impl Reader for Cursor {
    fn read(&mut self, record: &Object, builder: &mut Builder) -> RecordKind {
        let content = record.get("message").get("content");
        builder.at(record.get("began"));
        match (record.word("role"), record.word("type")) {
            ("user", _) => {
                let Some(texts) = content.prompt() else { return RecordKind::UnknownPrompt };
                match texts.iter().find_map(|text| typed::inside(text, "user_query")) {
                    Some(query) => builder.prompt(&[query], &wording::NONE),
                    None => builder.prompt(&texts, &wording::NONE),
                }
                RecordKind::Prompt
            }
            ("assistant", _) => {
                builder.said(&content.text());
                content.items().map(Json::object).for_each(|block| answer(&block, record, builder));
                RecordKind::Answer
            }
            (_, "turn_ended") => {
                match record.word("status") {
                    "aborted" => builder.push(Entry::Interruption),
                    "error" => builder.push(Entry::ClientText(record.text("error").into_owned())),
                    _ => {}
                }
                RecordKind::Bookkeeping
            }
            _ => RecordKind::Unknown,
        }
    }
}

fn answer(block: &Object, record: &Object, builder: &mut Builder) {
    match block.word("type") {
        // The mark stands where the model's reasoning was.
        "text" => builder.said(block.text("text").trim_end_matches("[REDACTED]").trim_end()),
        "tool_use" => {
            let status = match block.word("status") {
                "succeeded" => Status::Succeeded,
                "failed" => Status::Failed,
                "refused" => Status::Refused,
                _ => Status::Unknown,
            };
            builder.begin("last", recorded_call(TOOLS, block.word("name"), &block.get("input").object()));
            builder.at(record.get("ended"));
            builder.settle("last", status, &block.text("output"));
        }
        _ => {}
    }
}
