//! What a call would destroy, as data. The guard makes its prose from this, and the binary its saves.

/// The largest file, and the most bytes and files in all, that one save holds.
pub const LARGEST_FILE: u64 = 64 << 20;
pub const LARGEST_SAVE: u64 = 256 << 20;
pub const MOST_FILES: usize = 10_000;

/// In a path from the binary, this plus a byte stands for that byte where it is no part of a character.
pub const FIRST_STAND_IN: u32 = 0x10_ff00;

/// One thing that a call would destroy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stake {
    pub item: Item,
    pub need: Need,
}

/// What a loss calls for. Later variants are stricter, and everything is saved if the call goes ahead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// It is elsewhere too, or of little worth. It is saved if there is room.
    Nothing,
    /// A copy, but the call passes without one.
    Copy,
    /// A copy, without which the call is stopped.
    CopyOrStop,
    /// The call is stopped, unless this is the agent's own work.
    Stop,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    File(File),
    Staged(Staged),
    Commits(Commits),
    /// There may be more than can be told.
    Unknown(Doubt),
}

/// A regular file, a link or an empty folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Absolute, and behind any links to folders.
    pub path: String,
    pub size: u64,
    pub state: FileState,
    /// The working tree that it is in, if git was asked.
    pub tree: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileState {
    /// Tracked, with content that no commit has.
    Changed,
    /// Changed, but git was told to overlook that.
    Overlooked,
    Untracked,
    Ignored,
    /// In no repository.
    Unversioned,
    /// Part of a repository's own folder.
    GitData,
    /// As a commit has it. It makes a restored folder whole.
    Committed,
    /// A git hook, which guards more than its own text.
    Hook,
    /// The call names it, and git was not asked.
    Named,
}

/// A version of a file that is in the index, and neither in a commit nor in the working tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Staged {
    pub path: String,
    pub tree: String,
    pub blob: String,
    /// As git writes it, such as `0o100644`.
    pub mode: u32,
}

/// Commits that would be left with no branch, tag or remote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commits {
    /// A folder in the repository.
    pub folder: String,
    /// The ref that has them now, such as `refs/heads/fix`, `stash@{1}` or `HEAD`.
    /// `None` if the repository itself goes, whose files are then saved.
    pub holder: Option<String>,
    /// The id and subject of each, the tip first. Never empty.
    pub listed: Vec<(String, String)>,
    /// The commits on which they rest.
    pub bases: Vec<String>,
}

/// Why it cannot be shown that a call is safe.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// Git failed, or the folder, the paths or the repository are not known.
    NoAnswer,
    /// Git could not say what this path holds.
    NoAnswerAbout(String),
    OutOfTime,
    /// This path is on a drive or share of Windows that is not mounted here.
    OutOfSight(String),
    /// This folder holds more files than are looked at.
    TooMany(String),
    /// An earlier command on the line may change the answer.
    Stale,
    /// An earlier command on the line may put changes into this folder.
    StaleAbout(String),
    /// Anything in this working tree may go. Only a save minds this, and no rule.
    Anywhere(String),
    /// An earlier command on the line fetches the branch that a push would overwrite.
    Fetched,
    /// This remote branch is one that work is merged into.
    Mainline(String),
}

impl Stake {
    pub(crate) fn unknown(doubt: Doubt, need: Need) -> Self {
        Stake { item: Item::Unknown(doubt), need }
    }

    pub fn file(&self) -> Option<&File> {
        if let Item::File(file) = &self.item { Some(file) } else { None }
    }

    pub(crate) fn state(&self) -> Option<FileState> {
        self.file().map(|file| file.state)
    }

    pub(crate) fn at_most(self, need: Need) -> Self {
        Stake { need: self.need.min(need), ..self }
    }
}

impl Doubt {
    /// Whether the loss may be anywhere in the project.
    pub fn calls_for_checkpoint(&self) -> bool {
        matches!(self, Doubt::NoAnswer | Doubt::Stale | Doubt::StaleAbout(_))
    }
}

impl Commits {
    pub fn tip(&self) -> &str {
        &self.listed[0].0
    }
}

/// "3 bytes", "1.2 MiB".
pub fn readable_size(bytes: u64) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.into_iter().find(|(bits, _)| bytes >> bits > 0) {
        Some((bits, unit)) => format!("{:.1} {unit}", bytes as f64 / (1u64 << bits) as f64).replace(".0 ", " "),
        None if bytes == 1 => "1 byte".to_owned(),
        None => format!("{bytes} bytes"),
    }
}
