//! What the last build held, and what has been reflected on.
//!
//! A time would not do as the watermark: a message can be written down late, come from another machine, or have no
//! time. So each session in a corpus is marked by a digest of its messages up to then.

use std::collections::BTreeSet;
use std::path::{self, Path, PathBuf};
use std::{env, io};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::state::versioned::{self, Unreadable};
use crate::sys::{dirs, files};

const LARGEST: u64 = 256 << 20;
const BUILT: &str = "built.json";
const REFLECTED: &str = "reflected.json";

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Mark(u64);

impl Mark {
    pub fn of(digest: &Sha256) -> Mark {
        // Few enough bits to survive any reader of JSON.
        Mark(digest.clone().finalize()[..6].iter().fold(0, |mark, byte| mark << 8 | u64::from(*byte)))
    }
}

pub type Marks = BTreeSet<Mark>;

#[derive(Serialize, Deserialize)]
pub struct Build {
    /// When the corpus was built, in seconds since the epoch.
    pub built: i64,
    pub corpus: String,
    pub marks: Marks,
}

pub struct State {
    pub folder: PathBuf,
    /// The user chose the folder.
    pub is_chosen: bool,
}

impl State {
    pub fn at(chosen: Option<&Path>) -> io::Result<State> {
        let chosen = chosen
            .map(PathBuf::from)
            .or_else(|| env::var_os("REFLECT_STATE_DIR").filter(|it| !it.is_empty()).map(PathBuf::from));
        Ok(match chosen {
            Some(folder) => State { folder: path::absolute(folder)?, is_chosen: true },
            None => State { folder: dirs::state()?.join("reflect"), is_chosen: false },
        })
    }

    pub fn corpus(&self) -> PathBuf {
        self.folder.join("corpus.md")
    }

    /// The agent writes the reports, and the guard keeps it out of checkrein's own state folder.
    pub fn reports(&self) -> io::Result<PathBuf> {
        if self.is_chosen {
            return Ok(self.folder.join("reports"));
        }
        Ok(dirs::base("XDG_DATA_HOME", ".local/share")?.join("checkrein/reports"))
    }

    pub fn built(&self) -> io::Result<Option<Build>> {
        self.read(BUILT, "run `checkrein reflect build` again")
    }

    pub fn reflected(&self) -> io::Result<Option<Build>> {
        self.read(REFLECTED, "delete it to reflect on the whole history again")
    }

    /// A repository of dotfiles may hold the whole home folder, now or later.
    pub fn hide_from_git(&self) -> io::Result<()> {
        if self.is_chosen { Ok(()) } else { files::write_private(&self.folder.join(".gitignore"), &[b"*\n"]) }
    }

    pub fn record_build(&self, corpus: &Path, marks: Marks) -> io::Result<()> {
        let corpus = corpus.to_string_lossy().into_owned();
        self.write(BUILT, &Build { built: Timestamp::now().as_second(), corpus, marks })
    }

    /// Marks what the last build held, and returns how many sessions that was and when.
    pub fn mark_reflected(&self) -> io::Result<(usize, i64)> {
        let missing = || io::Error::other("there is no build to mark; run `checkrein reflect build` first");
        let mut record = self.built()?.ok_or_else(missing)?;
        let count = record.marks.len();
        record.marks.extend(self.reflected()?.into_iter().flat_map(|earlier| earlier.marks));
        self.write(REFLECTED, &record)?;
        Ok((count, record.built))
    }

    fn read(&self, name: &str, remedy: &str) -> io::Result<Option<Build>> {
        let path = self.folder.join(name);
        let Some(text) = files::if_present(files::read_text(&path, LARGEST))? else { return Ok(None) };
        let record = versioned::decode(text.as_bytes()).map_err(|unreadable| match unreadable {
            Unreadable::Newer(version) => format!("it has version {version}, from a newer checkrein"),
            Unreadable::Damaged(error) => format!("it is damaged ({error}); {remedy}"),
        });
        record.map_err(|message| files::naming(&path)(io::Error::other(message)))
    }

    fn write(&self, name: &str, record: &Build) -> io::Result<()> {
        files::write_private(&self.folder.join(name), &[&versioned::encode(record)?, b"\n"])
    }
}
