//! A settings file with hooks in the shape that several clients share.

use std::path::{Path, PathBuf};
use std::{fs, io};

use jsonc_parser::{Scanner, tokens::Token};
use serde_json::Value;

use super::dialect::Dialect;
use super::edit;
use super::handler::Handler;
use crate::clients::client::Client;
use crate::sys::files;

const LARGEST: u64 = 64 << 20;

pub struct Settings {
    pub client: &'static Client,
    pub dialect: &'static Dialect,
    pub path: PathBuf,
    pub text: String,
    pub value: Value,
    /// It is UTF-16 or has a byte order mark, and this client can read neither.
    pub needs_recoding: bool,
}

impl Settings {
    /// The file that we write, in one of the client's folders.
    pub fn in_folder(client: &'static Client, dialect: &'static Dialect, folder: &Path) -> io::Result<Settings> {
        Settings::load(client, dialect, &folder.join(dialect.file))
    }

    /// A missing or blank file reads as empty. Syntax that the client could not read is refused.
    pub fn load(client: &'static Client, dialect: &'static Dialect, path: &Path) -> io::Result<Settings> {
        let text = files::if_present(files::read_text(path, LARGEST))?.filter(|text| !text.trim().is_empty());
        let needs_recoding = !dialect.reads_byte_order_mark
            && text.as_ref().is_some_and(|text| fs::read(path).is_ok_and(|bytes| bytes != text.as_bytes()));
        let settings = Settings::parse(
            client,
            dialect,
            path,
            text.unwrap_or_else(|| dialect.empty_file.unwrap_or("{}\n").to_owned()),
        )?;
        Ok(Settings { needs_recoding, ..settings })
    }

    fn parse(client: &'static Client, dialect: &'static Dialect, path: &Path, text: String) -> io::Result<Settings> {
        let refusal = |cause: String| {
            io::Error::other(format!("{} {cause}; it was left as it is, so fix it and try again", path.display()))
        };
        let json = if dialect.allows_comments { &without_comments(&text) } else { &text };
        let value: Value = serde_json::from_str(json).map_err(|error| {
            let has_comment = json != &without_comments(json);
            let hint = if has_comment { format!(" ({} allows no comments)", client.title) } else { String::new() };
            refusal(format!("is not valid JSON: {error}{hint}"))
        })?;
        let is_misshapen = |event: &&str| {
            !value.is_object()
                || dialect.hooks_key.and_then(|key| value.get(key)).is_some_and(|hooks| !hooks.is_object())
                || dialect.events(&value).get(event).is_some_and(|groups| !groups.is_array())
        };
        if let Some(event) = client.protocol.events.iter().map(|(_, name)| *name).find(is_misshapen) {
            return Err(refusal(format!("is not an object with a list at {}", dialect.place_of(event))));
        }
        Ok(Settings { client, dialect, path: path.to_owned(), text, value, needs_recoding: false })
    }

    pub fn handlers(&self) -> Vec<Handler> {
        Handler::all(self.client, self.dialect, &self.value)
    }

    /// Whether it holds no more than a new file of ours, in a client where that should not stay.
    pub fn is_disposable(&self) -> bool {
        self.dialect.empty_value().is_some_and(|empty| empty == self.value) && !self.path.is_symlink()
    }

    pub fn our_handlers(&self) -> Vec<Handler> {
        self.handlers().into_iter().filter(|handler| handler.program().is_some()).collect()
    }

    /// With each of `added` appended to its event's groups, and without `removed`, which is in the file's order.
    /// The result is read back: one bad field makes a client drop the whole file.
    pub fn edited(&self, added: &[(&str, Value)], removed: &[&Handler]) -> io::Result<Settings> {
        let path = self.path.display();
        let expected = self.handlers().len() + added.len() - removed.len();
        let required = self.dialect.empty_value().filter(|_| !added.is_empty()).unwrap_or_default();
        let text = added
            .iter()
            .try_fold(self.text.clone(), |text, (event, group)| edit::with_group(&text, self.dialect, event, group))
            .and_then(|text| edit::with_keys(&text, &required))
            .and_then(|text| edit::without(&text, self.dialect, removed))
            .map_err(|error| io::Error::other(format!("{path}: {error}")))?;
        let edited = Settings::parse(self.client, self.dialect, &self.path, text)?;
        if edited.handlers().len() != expected {
            let cause = format!("{path} has a key twice, so it was left as it is; remove one and try again");
            return Err(io::Error::other(cause));
        }
        Ok(edited)
    }
}

/// A client's other settings, which may have comments. Null if they cannot be read.
pub fn peek(path: &Path) -> Value {
    let text = files::read_text(path, LARGEST).unwrap_or_default();
    serde_json::from_str(&without_comments(&text)).unwrap_or_default()
}

/// With spaces in place of comments, so that a syntax error keeps its line and column.
fn without_comments(text: &str) -> String {
    let (mut scanner, mut bytes) = (Scanner::new(text, &Default::default()), text.as_bytes().to_vec());
    while let Ok(Some(token)) = scanner.scan() {
        if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            let comment = &mut bytes[scanner.token_start()..scanner.token_end()];
            comment.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
