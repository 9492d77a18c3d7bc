//! The user's terms in what a file tool is about to write into a document.

use checkrein_engine::binary::graphs::{Advice, Leeway, NewText, is_document, patch_with};
use checkrein_engine::{Action, FileOperation, Thesaurus, ToolCall};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::decode;
use crate::clients::client::Client;
use crate::clients::event::ToolRequest;
use crate::json::Object;
use crate::policy::{Policy, review};
use crate::sys::machine::Machine;

pub struct NewCall {
    pub call: ToolCall,
    pub input: Box<RawValue>,
}

pub fn rewrite(
    call: &ToolCall,
    request: &ToolRequest,
    may_rewrite: bool,
    client: &Client,
    machine: &Machine,
    policy: &mut Policy,
) -> (Option<NewCall>, Advice) {
    let Action::Files(operations) = &call.action else { return Default::default() };
    let is_change = |operation: &&FileOperation| !matches!(operation, FileOperation::Read { .. });
    let changes_document = operations.iter().filter(is_change).flat_map(FileOperation::paths).any(is_document);
    if !changes_document || policy.graphs().is_empty() {
        return Default::default();
    }
    let patch_key = request.input.keys().find(|key| FileOperation::from_patch(&request.input.text(key)) == *operations);
    let leeway = match patch_key {
        _ if !may_rewrite || !request.input.whole().is_object() => Leeway::None,
        Some(_) => Leeway::WithinLines,
        None => Leeway::Any,
    };
    let search = |thesaurus: &Thesaurus| {
        Some(thesaurus.rewrite_files(operations, machine, leeway)).filter(|(_, advice)| !advice.is_empty())
    };
    let (texts, mut advice) = review::consult(policy, search).unwrap_or_default();
    let new_call = (!texts.is_empty()).then(|| new_call(request, patch_key, &texts, client)).flatten();
    let new_call = new_call.filter(|new| new.call.action == Action::Files(with_texts(operations, &texts)));
    if new_call.is_none() {
        advice.left.append(&mut advice.applied);
    }
    (new_call, advice)
}

fn new_call(request: &ToolRequest, patch_key: Option<&str>, texts: &[NewText], client: &Client) -> Option<NewCall> {
    let input = match patch_key {
        Some(key) => {
            let patch = patch_with(&request.input.text(key), |path, typed| replaced(texts, path, typed));
            request.input.with(key, &patch).ok()?
        }
        None => {
            let mut input: Value = request.input.whole().decode()?;
            put_texts(&mut input, texts);
            to_raw_value(&input).ok()?
        }
    };
    let (_, call) = decode::call(&ToolRequest::new(&request.tool, Object::parse(input.get()).ok()?), client).ok()??;
    Some(NewCall { call, input })
}

fn replaced<'t>(texts: &'t [NewText], path: &str, typed: &str) -> Option<&'t str> {
    texts.iter().find(|text| text.path == path && text.typed == typed).map(|text| &*text.replaced)
}

/// Clients differ in their keys, so a text is known by its value. Decoding the result shows whether that was right.
fn put_texts(input: &mut Value, texts: &[NewText]) {
    match input {
        Value::String(typed) => {
            if let Some(text) = texts.iter().find(|text| text.typed == *typed) {
                typed.clone_from(&text.replaced);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| put_texts(item, texts)),
        Value::Object(fields) => fields.values_mut().for_each(|value| put_texts(value, texts)),
        _ => {}
    }
}

/// What the call should do afterwards.
fn with_texts(operations: &[FileOperation], texts: &[NewText]) -> Vec<FileOperation> {
    let mut operations = operations.to_vec();
    let put = |path: &str, typed: &mut String| {
        if let Some(new) = replaced(texts, path, typed) {
            new.clone_into(typed);
        }
    };
    for operation in &mut operations {
        match operation {
            FileOperation::Write { path, content } => put(path, content),
            FileOperation::Edit { path, replacements } => replacements.iter_mut().for_each(|it| put(path, &mut it.new)),
            _ => {}
        }
    }
    operations
}
