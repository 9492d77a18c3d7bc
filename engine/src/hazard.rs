//! The states of a repository in which an everyday git command destroys something.

/// A host that can rule one out from git's files spares the call the time that starting git takes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hazard {
    /// The index has content that HEAD lacks.
    StagedWork,
    /// Some of that is not on disk either.
    StagedVersion,
    /// The newest stash has such a version.
    StagedVersionInStash,
    /// A file of HEAD's is no longer in the index, or another kind of thing is in its place or its folder's.
    DisplacedFile,
    /// A file of HEAD's is no longer in the index, or there is no HEAD.
    StagedRemoval,
    /// The index has a submodule, or a file that is marked so that `git status` passes over it.
    OverlookedEntry,
    /// The index has something at or below one of these paths, which start at the top of the tree.
    Tracked(Vec<String>),
    /// Git takes another folder for the top of the tree.
    OtherTop,
    /// No other branch, tag or remote stands where HEAD does.
    UnsharedHead,
    /// This word names a revision.
    Revision(String),
    /// At its top, `revision` has one of `names`, and HEAD does not.
    Arrival { revision: String, names: Vec<String> },
}
