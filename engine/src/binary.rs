//! All that the `checkrein` binary uses beyond the stable interface, apart from the methods that are
//! marked with the same feature. It may change in any release, so the binary pins the engine's version.

/// Differs between any two builds whose compiled rules or graphs could.
pub const BUILD: &str = env!("CHECKREIN_BUILD");

/// What `init` knows about kinds of projects, as TOML.
pub const PROJECT_KINDS: &str = include_str!("../rules/projects.toml");

/// Compiled packs, and the settings that switch their rules.
pub mod rules {
    pub use crate::examples::failing_examples;
    pub use crate::guard::{CommitFinding, CommittedFile};
    pub use crate::hints::hints;
    pub use crate::rules::format::{CommandCheck, Kind, Moment, Note, RuleInfo};
    pub use crate::rules::{Active, RuleSet, Setting, Switch};
    pub use crate::triggers::DueCheck;
}

/// What a call would destroy and write, for saves and checkpoints.
pub mod saves {
    pub use crate::guard::{Deed, Foresight, uncommitted};
    pub use crate::hazard::Hazard;
    pub use crate::stakes::*;
}

/// Where a call acts.
pub mod reach {
    pub use crate::in_folder::InFolder;
    pub use crate::reach::Reach;
}

/// What a graph holds, and what it changes in files.
pub mod graphs {
    pub use crate::call::patch_with;
    pub use crate::thesaurus::{
        Advice, Concept, Edit, Leeway, NewText, Preference, Scope, Style, edited, is_document, significant_lines,
    };
}

/// A conversation, and the judge of how its turns end.
pub mod stop {
    pub use crate::stop::*;
}

/// The words by which a person's message is known as a correction.
pub mod lexicon {
    pub use crate::lexicon::*;
}

/// Text for people and for logs.
pub mod text {
    pub use crate::accents::composed;
    pub use crate::hook_words::may_concern_hooks;
    pub use crate::problem::{problem_at, toml_problem, unknown};
    pub use crate::redact::{
        RedactedCommand, holds_named_secret, json::redact_json, prose::redact_prose, without_arguments,
    };
}

/// The syntax tree in outline, by which the parser is checked against others.
pub mod shell {
    pub use crate::shell::{WrittenCommand, is_only_bash, is_zsh, outline, written_commands};
}

/// Between Windows' spelling of a path and the one that a [`Host`](crate::Host) there gives and takes.
pub mod windows {
    pub use crate::windows_paths::{from_windows, to_windows};
}
