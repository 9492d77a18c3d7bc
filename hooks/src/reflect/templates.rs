//! The user's own slash commands, whose text some clients store as if it had been typed.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::repository::working_tree;
use crate::clients::client::Client;
use crate::history::listener::SessionInfo;
use crate::history::typed;
use crate::sys::{dirs, files};

/// A template is known by its first words. A person could well type fewer than this.
const SHORTEST_OPENING: usize = 24;
const LONGEST_OPENING: usize = 120;

/// The fixed pieces of a template, each with whether the person's arguments follow it.
struct Template(Vec<(String, bool)>);

/// By client and project.
type Known = HashMap<(&'static str, Option<String>), Arc<[Template]>>;

#[derive(Default)]
pub struct Templates(Mutex<Known>);

impl Templates {
    /// `text`, or only the arguments if it is a filled-in template. `None` if there were none.
    pub fn without<'t>(&self, client: &'static Client, session: &SessionInfo, text: &'t str) -> Option<Cow<'t, str>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let templates =
            known.entry((client.name, session.folder.clone())).or_insert_with(|| load(client, session)).clone();
        drop(known);
        // Where templates start alike, the one that explains most of the text is meant.
        let readings = templates.iter().filter(|it| it.starts(text)).map(|it| it.arguments(text));
        match readings.min_by_key(|arguments| arguments.as_ref().map_or(usize::MAX, String::len)) {
            Some(arguments) => arguments.filter(|words| !words.is_empty()).map(Cow::Owned),
            None => Some(Cow::Borrowed(text)),
        }
    }
}

fn load(client: &'static Client, session: &SessionInfo) -> Arc<[Template]> {
    if !client.history.stores_templates_as_typed {
        return Arc::default();
    }
    let names = ["command", "commands", "prompts"];
    let folder = session.folder.as_deref().map(Path::new);
    let projects =
        folder.into_iter().chain(folder.and_then(working_tree)).map(|folder| folder.join(client.project_folder));
    let mut templates = Vec::new();
    for root in (client.user_folder)().into_iter().chain(projects) {
        names.iter().for_each(|name| search(client, &root.join(name), 2, &mut templates));
    }
    templates.into()
}

fn search(client: &'static Client, folder: &Path, depth: usize, templates: &mut Vec<Template>) {
    for path in dirs::listing(folder).unwrap_or_default() {
        if path.extension().is_some_and(|extension| extension == "md") {
            templates.extend(files::read_text(&path, 1 << 20).ok().and_then(|text| Template::new(client, &text)));
        } else if depth > 0 {
            search(client, &path, depth - 1, templates);
        }
    }
}

impl Template {
    fn new(client: &'static Client, file: &str) -> Option<Template> {
        let after_front_matter =
            file.strip_prefix("---").and_then(|rest| rest.split_once("\n---")).map(|(_, body)| body);
        // A message has been through this too.
        let body = typed::words(after_front_matter.unwrap_or(file), client.history.wording)?;
        let (mut pieces, mut start) = (Vec::new(), 0);
        for (at, _) in body.match_indices(['$', '!']) {
            if let Some((length, is_argument)) = gap(&body[at..]).filter(|_| at >= start) {
                pieces.push((body[start..at].trim().to_owned(), is_argument));
                start = at + length;
            }
        }
        // Arguments that the template has no place for are appended.
        pieces.push((body[start..].trim().to_owned(), pieces.iter().all(|(_, is_argument)| !is_argument)));
        Some(Template(pieces)).filter(|template| template.opening().is_some())
    }

    /// The start of the first piece that is long enough to know the template by.
    fn opening(&self) -> Option<&str> {
        let (piece, _) = self.0.iter().find(|(piece, _)| piece.len() >= SHORTEST_OPENING)?;
        Some(&piece[..piece.floor_char_boundary(LONGEST_OPENING)])
    }

    fn starts(&self, text: &str) -> bool {
        let first = &self.0[0].0;
        text.starts_with(&first[..first.floor_char_boundary(LONGEST_OPENING)])
            && self.opening().is_some_and(|it| text.contains(it))
    }

    /// `None` if the template has been edited since, so that the arguments cannot be told from it.
    fn arguments(&self, text: &str) -> Option<String> {
        let (mut rest, mut arguments, mut is_argument) = (text, Vec::new(), false);
        for (piece, is_followed_by_argument) in &self.0 {
            if !piece.is_empty() {
                let (gap, after) = rest.split_once(&**piece)?;
                arguments.extend(Some(gap.trim()).filter(|_| is_argument));
                (rest, is_argument) = (after, false);
            }
            is_argument |= is_followed_by_argument;
        }
        arguments.extend(Some(rest.trim()).filter(|_| is_argument));
        arguments.retain(|words| !words.is_empty());
        arguments.dedup();
        Some(arguments.join(" "))
    }
}

/// The length of the placeholder that `text` starts with, and whether it takes arguments or a command's output.
fn gap(text: &str) -> Option<(usize, bool)> {
    match text.as_bytes() {
        [b'!', b'`', ..] => Some((text[2..].find('`')? + 3, false)),
        [b'$', b'{', b'@' | b'1'..=b'9', ..] => Some((text.find('}')? + 1, true)),
        [b'$', b'@' | b'1'..=b'9', ..] => Some((2, true)),
        _ => text.starts_with("$ARGUMENTS").then_some(("$ARGUMENTS".len(), true)),
    }
}
