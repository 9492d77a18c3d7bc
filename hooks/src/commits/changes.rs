//! Git's raw listing of a difference, as `--raw -z` prints it.

const SUBMODULE_MODE: &str = "160000";

pub struct Change {
    /// From the repository's root.
    pub path: String,
    pub renamed_from: Option<String>,
    pub before: Version,
    pub after: Version,
}

pub enum Version {
    Absent,
    /// It is there, but has no text.
    Submodule,
    Blob(String),
}

impl Version {
    fn new(mode: &str, id: &str) -> Version {
        match mode.trim_start_matches([':', '0']) {
            "" => Version::Absent,
            SUBMODULE_MODE => Version::Submodule,
            _ => Version::Blob(id.to_owned()),
        }
    }

    pub fn blob(&self) -> Option<&str> {
        if let Version::Blob(id) = self { Some(id) } else { None }
    }
}

/// A path that is still in conflict is left out, since it cannot be committed.
pub fn parse(listing: &str) -> Option<Vec<Change>> {
    let (mut fields, mut changes) = (listing.split_terminator('\0'), Vec::new());
    while let Some(summary) = fields.next() {
        let [old_mode, new_mode, old_id, new_id, status] = summary.split(' ').collect::<Vec<_>>().try_into().ok()?;
        let renamed_from = if status.starts_with('R') { Some(fields.next()?.to_owned()) } else { None };
        let path = fields.next()?.to_owned();
        if status != "U" {
            let (before, after) = (Version::new(old_mode, old_id), Version::new(new_mode, new_id));
            changes.push(Change { path, renamed_from, before, after });
        }
    }
    Some(changes)
}
