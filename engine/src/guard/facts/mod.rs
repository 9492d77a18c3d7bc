//! What conditions ask about one subject, beyond its own words. Each fact is worked out once, and only if it is asked for.

mod branch;
mod commit;
mod inside;
mod message;
mod reads;
mod revision;
mod substitutions;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use super::effects::{Route, Target};
use super::line::Line;
use super::subject::Subject;
use crate::rules::format::Effect;
use branch::{branch_changes, branches};
pub use commit::CommitFile;
pub use message::Message;
pub use revision::{Extent, Revision, exists, text_before};

/// `None` is an answer too: not known.
type Answers<Question, T> = RefCell<BTreeMap<Question, Option<Rc<T>>>>;

pub struct Facts<'a> {
    pub line: &'a Line<'a>,
    pub subject: Subject<'a>,
    reads: OnceCell<Vec<Target>>,
    inside: OnceCell<Vec<Target>>,
    commit: OnceCell<Option<Vec<CommitFile>>>,
    message: OnceCell<Option<Message>>,
    branches: Answers<String, [String]>,
    branch_changes: Answers<String, [String]>,
    revisions: Answers<(String, Effect), Revision>,
}

impl<'a> Facts<'a> {
    pub fn new(line: &'a Line<'a>, subject: Subject<'a>) -> Self {
        Facts {
            line,
            subject,
            reads: OnceCell::new(),
            inside: OnceCell::new(),
            commit: OnceCell::new(),
            message: OnceCell::new(),
            branches: RefCell::default(),
            branch_changes: RefCell::default(),
            revisions: RefCell::default(),
        }
    }

    /// For a commit that has been made, where the repository need not be asked.
    #[cfg(feature = "binary")]
    pub fn of_commit(self, message: Option<&str>, files: Vec<CommitFile>) -> Self {
        Facts { message: message.map(Message::of_commit).into(), commit: Some(files).into(), ..self }
    }

    /// The files whose text it shows, or hands to a program.
    pub fn reads(&self) -> &[Target] {
        self.reads.get_or_init(|| reads::of(&self.subject, self.line.host))
    }

    /// The files on the disk that its patterns and folders stand for.
    pub fn inside(&self) -> &[Target] {
        self.inside.get_or_init(|| inside::files(&self.subject, self.line.host))
    }

    /// What the commit would hold, if that is known.
    pub fn commit(&self) -> Option<&[CommitFile]> {
        self.commit.get_or_init(|| commit::files(self.line, self.subject.index()?)).as_deref()
    }

    /// `None` if the command gives none, and leaves it to an editor or an earlier commit.
    pub fn message(&self) -> Option<&Message> {
        self.message.get_or_init(|| Message::of(self.line, self.subject.index()?)).as_ref()
    }

    /// The branches that it acts on, in the repository around `folder`.
    pub fn branches(&self, folder: &str) -> Option<Rc<[String]>> {
        let find = || branches(self.line, self.subject.index(), folder).map(Rc::from);
        self.branches.borrow_mut().entry(folder.to_owned()).or_insert_with(find).clone()
    }

    pub fn branch_changes(&self, folder: &str) -> Option<Rc<[String]>> {
        let find = || branch_changes(self.line.host, self.subject.invocation(), folder).map(Rc::from);
        self.branch_changes.borrow_mut().entry(folder.to_owned()).or_insert_with(find).clone()
    }

    /// The text at `target` before and after.
    pub fn revision(&self, target: &Target) -> Option<Rc<Revision>> {
        let find = || match target.route {
            Route::Commit => commit::revision(self.line.host, self.commit()?, &target.path),
            _ => Revision::of(self.line, &self.subject, target).map(Rc::new),
        };
        let key = (target.path.clone(), target.effect);
        self.revisions.borrow_mut().entry(key).or_insert_with(find).clone()
    }
}
