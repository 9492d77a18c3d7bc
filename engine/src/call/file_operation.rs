//! What a file tool does to one file.

/// One thing that a tool does to a file. A path may be relative to the call's folder, or start with `~/`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant says what its fields are")]
pub enum FileOperation {
    /// Reads the file at `path`.
    Read { path: String },
    /// Creates the file at `path` with `content`, or replaces it whole.
    Write { path: String, content: String },
    /// Makes `replacements` in the file at `path`, in order. With none, the change is not known.
    Edit { path: String, replacements: Vec<Replacement> },
    /// Removes the file at `path`.
    Delete { path: String },
    /// Renames the file at `path` to `to`.
    Move { path: String, to: String },
}

/// One change within a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Replacement {
    /// The text that is there.
    pub old: String,
    /// The text that takes its place.
    pub new: String,
}

impl FileOperation {
    /// The path that it acts on, and after that any path that it moves the file to.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let (path, to) = match self {
            Self::Move { path, to } => (path, Some(to)),
            Self::Read { path } | Self::Write { path, .. } | Self::Edit { path, .. } | Self::Delete { path } => {
                (path, None)
            }
        };
        [Some(path), to].into_iter().flatten().map(String::as_str)
    }

    #[cfg(feature = "binary")]
    pub fn paths_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Move { path, to } => vec![path, to],
            Self::Read { path } | Self::Write { path, .. } | Self::Edit { path, .. } | Self::Delete { path } => {
                vec![path]
            }
        }
    }

    /// The name by which a rule's `program` selects it, in every client.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Read { .. } => "Read",
            Self::Write { .. } => "Write",
            Self::Edit { .. } => "Edit",
            Self::Delete { .. } => "Delete",
            Self::Move { .. } => "Move",
        }
    }

    /// What it puts into the file.
    pub(crate) fn texts(&self) -> Vec<&str> {
        match self {
            Self::Write { content, .. } => vec![content],
            Self::Edit { replacements, .. } => replacements.iter().map(|it| &*it.new).collect(),
            _ => Vec::new(),
        }
    }
}
