//! What a call would destroy, as data. The prose for a finding is made from it last.

pub enum Evidence {
    Safe,
    AtStake(Vec<Stake>),
    Unknown(Doubt),
}

/// One thing that exists nowhere else.
#[derive(Clone)]
pub enum Stake {
    /// A file with changes that no commit has.
    Changed(String),
    /// A file that git was told to overlook, and that may have changes.
    Overlooked(String),
    /// A submodule, which may have changes.
    Submodule(String),
    Untracked(String),
    Commit {
        id: String,
        subject: String,
    },
    Stash {
        name: String,
        subject: String,
    },
}

/// Why the repository cannot show that a call is safe.
pub enum Doubt {
    /// Git failed, or the folder, the paths or the repository are not known.
    NoAnswer,
    /// Git could not say what this path holds.
    NoAnswerAbout(String),
    /// An earlier command on the line may change the answer.
    Stale,
    /// An earlier command on the line may put changes into this folder.
    StaleAbout(String),
}

impl Evidence {
    /// From the answers of git, or `None` if it gave none.
    pub fn of(stakes: Option<Vec<Stake>>) -> Self {
        match stakes {
            None => Evidence::Unknown(Doubt::NoAnswer),
            Some(stakes) if stakes.is_empty() => Evidence::Safe,
            Some(stakes) => Evidence::AtStake(stakes),
        }
    }

    pub fn is_safe(&self) -> bool {
        matches!(self, Evidence::Safe)
    }

    /// Unless it is safe, what a finding says of it.
    pub fn objection(&self) -> Option<String> {
        match self {
            Evidence::Safe => None,
            Evidence::AtStake(stakes) => Some(listed(stakes)),
            Evidence::Unknown(doubt) => Some(doubt.described()),
        }
    }
}

impl Doubt {
    fn described(&self) -> String {
        match self {
            Doubt::NoAnswer => String::new(),
            Doubt::NoAnswerAbout(path) => format!("Git failed, or took too long, to say what {path} holds."),
            Doubt::Stale => "An earlier command on this line may change what is at stake; on a line of its own this \
                             passes if nothing would be lost."
                .to_owned(),
            Doubt::StaleAbout(path) => format!("An earlier command on this line may put changes into {path}."),
        }
    }
}

impl Stake {
    /// From a line of `git rev-list --oneline`.
    pub fn commit(line: &str) -> Self {
        let (id, subject) = line.split_once(' ').unwrap_or((line, ""));
        Stake::Commit { id: id.to_owned(), subject: subject.to_owned() }
    }

    /// What its kind is called, and its own name.
    fn described(&self) -> (&'static str, String) {
        const LONGEST_SUBJECT: usize = 60;
        match self {
            Stake::Changed(path) => ("changes to", path.clone()),
            Stake::Overlooked(path) => ("any changes that git was told to overlook in", path.clone()),
            Stake::Submodule(path) => ("any changes inside the submodules", path.clone()),
            Stake::Untracked(path) => ("the untracked files", path.clone()),
            Stake::Commit { id, subject } => ("the commits", format!("{id} ({subject:.LONGEST_SUBJECT$})")),
            Stake::Stash { name, subject } => ("the stash", format!("{name} ({subject})")),
        }
    }
}

fn listed(stakes: &[Stake]) -> String {
    const MOST_NAMED: usize = 10;
    let mut kinds: Vec<(&str, Vec<String>)> = Vec::new();
    for (kind, name) in stakes.iter().map(Stake::described) {
        match kinds.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, names)) => names.push(name),
            None => kinds.push((kind, vec![name])),
        }
    }
    let describe = |(kind, names): &(&str, Vec<String>)| match names.split_at_checked(MOST_NAMED) {
        Some((named, more @ [_, ..])) => format!("{kind} {} and {} more", named.join(", "), more.len()),
        _ => format!("{kind} {}", names.join(", ")),
    };
    format!("At stake: {}.", kinds.iter().map(describe).collect::<Vec<_>>().join("; "))
}
