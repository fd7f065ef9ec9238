//! Who made a change. A checkpoint shows only that a file differs, so this goes by who was acting on the folder since the
//! checkpoint before.

use std::path::{Path, PathBuf};

use super::checkpoint::ChangeAuthor;
use crate::SessionKey;

/// What an actor can have changed.
#[derive(Debug, Clone, PartialEq)]
pub enum Reach {
    /// These absolute paths, what is below them, and the folders that had to be made for them.
    Paths(Vec<PathBuf>),
    /// Anything in its folder, as a command can.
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
}

#[derive(Debug, PartialEq)]
pub struct Attribution<'a> {
    /// The turns or the undo that the change is recorded for. If there are none, it is recorded as someone else's.
    pub authors: Vec<&'a Activity>,
    pub uncertain: bool,
}

/// Attributes a change at `path`, which is inside `folder`. Those who named the path come before those who could have
/// changed anything.
pub fn attribute<'a>(folder: &Path, path: &Path, activities: &'a [Activity]) -> Attribution<'a> {
    let overlaps = |named: &PathBuf| path.starts_with(named) || named.starts_with(path);
    let has_named = |activity: &&Activity| matches!(&activity.reach, Reach::Paths(paths) if paths.iter().any(overlaps));
    let could_reach =
        |activity: &&Activity| !matches!(activity.reach, Reach::Paths(_)) && path.starts_with(&activity.folder);
    let mut suspects: Vec<_> = activities.iter().filter(has_named).collect();
    if suspects.is_empty() {
        suspects.extend(activities.iter().filter(could_reach));
    }
    let is_shared = suspects.iter().any(|suspect| suspect.author != suspects[0].author);
    let uncertain = is_shared || suspects.iter().all(|suspect| suspect.reach == Reach::Doubtful);
    // A turn in a folder inside or around this one has the change in that folder's own checkpoints.
    suspects.retain(|suspect| suspect.author != ChangeAuthor::Other && suspect.folder == folder);
    suspects.sort_by_key(|suspect| &suspect.author);
    suspects.dedup_by_key(|suspect| suspect.author.clone());
    Attribution { uncertain: uncertain && !suspects.is_empty(), authors: suspects }
}
