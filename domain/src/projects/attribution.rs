//! Who made a change. A checkpoint shows only that a file differs, so this goes by who was acting on the folder since the
//! checkpoint before.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::checkpoint::ChangeAuthor;
use super::write_targets::WriteTargets;
use crate::SessionKey;
/// A person is unlikely to have saved a file within so short a time.
const BRIEF: Duration = Duration::from_secs(5);

/// What an actor can have changed.
#[derive(Debug, Clone, PartialEq)]
pub enum Reach {
    /// These absolute paths, what is below them, and the folders that had to be made for them.
    Paths(Vec<PathBuf>),
    /// What a command or another call names, and anything in its folder if it runs an unknown program.
    Call(Arc<WriteTargets>),
    /// Anything in its folder.
    Anything,
    /// Anything, but it may as well have changed nothing, as with a process in the background.
    Doubtful,
}

/// Someone who was acting on a folder.
#[derive(Debug, Clone, PartialEq)]
pub struct Activity {
    pub author: ChangeAuthor,
    pub session: Option<SessionKey>,
    pub folder: PathBuf,
    pub reach: Reach,
    /// How long it has gone on.
    pub duration: Duration,
}

/// How strongly an activity is tied to a change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// It ran at that time, and its words say that it writes elsewhere.
    Coincides,
    Could,
    Names,
}

impl Activity {
    pub fn new(author: ChangeAuthor, session: Option<SessionKey>, folder: &Path, reach: Reach) -> Self {
        Self { author, session, folder: folder.to_owned(), reach, duration: Duration::ZERO }
    }

    fn evidence_for(&self, path: &Path) -> Option<Evidence> {
        match &self.reach {
            Reach::Paths(paths) => {
                paths.iter().any(|named| path.starts_with(named) || named.starts_with(path)).then_some(Evidence::Names)
            }
            _ if !path.starts_with(&self.folder) => None,
            Reach::Call(targets) if targets.has(&self.folder, path) => Some(Evidence::Names),
            Reach::Call(targets) if !targets.has_others => Some(Evidence::Coincides),
            Reach::Call(_) | Reach::Anything | Reach::Doubtful => Some(Evidence::Could),
        }
    }

    /// Whether that evidence rules out an editor that Studio cannot see.
    fn is_sure_with(&self, evidence: Evidence) -> bool {
        match (evidence, &self.reach) {
            (Evidence::Names, _) | (Evidence::Could, Reach::Anything) => true,
            (Evidence::Could, Reach::Call(_)) => self.duration <= BRIEF,
            _ => false,
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Attribution<'a> {
    /// The turns or the undo that the change is recorded for. If there are none, it is recorded as someone else's.
    pub authors: Vec<&'a Activity>,
    pub uncertain: bool,
}

/// Attributes a change at `path`, which is inside `folder`, to those with the strongest evidence.
pub fn attribute<'a>(folder: &Path, path: &Path, activities: &'a [Activity]) -> Attribution<'a> {
    let Some(strongest) = activities.iter().filter_map(|activity| activity.evidence_for(path)).max() else {
        return Attribution { authors: Vec::new(), uncertain: false };
    };
    let mut suspects: Vec<_> = activities.iter().filter(|it| it.evidence_for(path) == Some(strongest)).collect();
    let is_shared = suspects.iter().any(|suspect| suspect.author != suspects[0].author);
    let uncertain = is_shared || !suspects.iter().any(|suspect| suspect.is_sure_with(strongest));
    // A turn in a folder inside or around this one has the change in that folder's own checkpoints.
    suspects.retain(|suspect| suspect.author != ChangeAuthor::Other && suspect.folder == folder);
    suspects.sort_by_key(|suspect| &suspect.author);
    suspects.dedup_by_key(|suspect| suspect.author.clone());
    Attribution { uncertain: uncertain && !suspects.is_empty(), authors: suspects }
}
