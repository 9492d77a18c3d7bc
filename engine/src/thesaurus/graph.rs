//! Concepts gathered from Markdown files, thesaurus JSON and the starter graphs.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::concept::{Concept, tidy};
use crate::problem::Problem;
use crate::table;

static STARTERS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/starters.table"));

/// A collection of concepts, each a replacement with its synonyms.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub(super) concepts: Vec<Concept>,
}

#[derive(Deserialize)]
struct JsonEntry {
    nterm: String,
    display_value: Option<String>,
    url: Option<String>,
}

#[derive(Deserialize)]
struct JsonThesaurus {
    data: BTreeMap<String, JsonEntry>,
}

impl Graph {
    /// The names of the built-in graphs.
    pub fn starters() -> Vec<&'static str> {
        let mut names: Vec<_> = table::rows_under(STARTERS, "").map(|(name, _)| name).collect();
        names.dedup();
        names
    }

    /// Adds the built-in graph `name`, and says whether there is one.
    pub fn add_starter(&mut self, name: &str) -> bool {
        let files = table::find(STARTERS, name).filter_map(|json| serde_json::from_str::<(String, String)>(json).ok());
        let concepts = files.filter_map(|(stem, markdown)| Concept::from_markdown(&stem, &markdown).ok());
        let before = self.concepts.len();
        self.concepts.extend(concepts.map(|concept| Concept { source: name.to_owned(), ..concept }));
        self.concepts.len() > before
    }

    /// Adds the concept in a Markdown file. The name in `path`, less its extension, is the replacement.
    pub fn add_markdown(&mut self, path: &str, markdown: &str) -> Result<(), Problem> {
        let name = crate::paths::file_name(path);
        let concept = Concept::from_markdown(name.rsplit_once('.').map_or(name, |(stem, _)| stem), markdown)?;
        self.concepts.push(Concept { source: path.to_owned(), ..concept });
        Ok(())
    }

    /// Adds the concepts in the thesaurus JSON file at `path`.
    pub fn add_json(&mut self, path: &str, json: &str) -> Result<(), Problem> {
        let json = json.trim_start_matches('\u{feff}');
        // The older form is the `data` object alone.
        let entries = serde_json::from_str(json).map(|thesaurus: JsonThesaurus| thesaurus.data).or_else(|error| {
            serde_json::from_str(json).map_err(|flat_error| if json.contains("\"data\"") { error } else { flat_error })
        });
        let entries = entries.map_err(|error| {
            let message = error.to_string();
            Problem {
                line: error.line().max(1),
                message: message.replace(&format!(" at line {} ", error.line()), " at "),
            }
            .with_hint(json)
        })?;
        let mut synonyms_of = BTreeMap::<_, Vec<_>>::new();
        for (synonym, JsonEntry { nterm, display_value, url }) in entries {
            let text = tidy(&display_value.filter(|text| !text.trim().is_empty()).unwrap_or(nterm));
            let synonyms = synonyms_of.entry((text, tidy(&url.unwrap_or_default()))).or_default();
            synonyms.extend(Some(tidy(&synonym)).filter(|synonym| !synonym.is_empty()));
        }
        self.concepts.extend(synonyms_of.into_iter().filter(|((text, _), _)| !text.is_empty()).map(
            |((text, url), synonyms)| Concept {
                command: text.clone(),
                text,
                synonyms,
                url,
                source: path.to_owned(),
                ..Concept::default()
            },
        ));
        Ok(())
    }

    /// The concepts, in the order they were added.
    #[cfg(feature = "binary")]
    pub fn concepts(&self) -> &[Concept] {
        &self.concepts
    }
}
