//! What several checkpoints add up to for each path, and what an undo can do about it.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::checkpoint::{FileChange, FileVersion, is_same};
use crate::Position;

/// Changes of one path that followed each other with nobody else's in between.
#[derive(Debug, Clone, PartialEq)]
pub struct Stretch {
    /// The checkpoint that has `before`.
    pub checkpoint: Position,
    /// The checkpoint that has `after`.
    pub last_checkpoint: Position,
    pub before: Option<FileVersion>,
    pub after: Option<FileVersion>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct NetChange {
    pub path: String,
    pub first: Stretch,
    /// Someone else changed the path before each of these.
    pub later: Vec<Stretch>,
    pub uncertain: bool,
}

/// Why an undo leaves a path alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ConflictReason {
    /// Someone else has changed it since, or in between.
    ChangedSince,
    /// Someone else may have made the change.
    Uncertain,
    /// Its earlier content was too large, or has been dropped or erased.
    NotKept,
    /// Git ignores it now.
    Ignored,
    /// The folder that it was in is gone, as a worktree is after its merge.
    FolderGone,
    /// It could not be written.
    NotWritten,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UndoStep {
    AlreadyUndone,
    Restore,
    Leave(ConflictReason),
}

/// How much the user has said about a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Consent {
    Unasked,
    /// They have named it, which settles whose change it was.
    Named,
    /// They want it as it was, whoever has changed it since.
    Forced,
}

impl NetChange {
    pub fn before(&self) -> Option<&FileVersion> {
        self.first.before.as_ref()
    }

    pub fn after(&self) -> Option<&FileVersion> {
        self.last().after.as_ref()
    }

    pub fn last(&self) -> &Stretch {
        self.later.last().unwrap_or(&self.first)
    }

    pub fn stretches(&self) -> impl DoubleEndedIterator<Item = &Stretch> {
        [&self.first].into_iter().chain(&self.later)
    }

    /// Such a change is undone, but not listed.
    pub fn is_of_folder(&self) -> bool {
        [self.before(), self.after()].into_iter().flatten().all(FileVersion::is_folder)
    }

    /// What an undo does, given what is at the path now.
    pub fn undo_step(&self, now: Option<&FileVersion>, consent: Consent) -> UndoStep {
        let is_kept =
            |version: Option<&FileVersion>| version.is_none_or(|it| it.is_folder() || it.content_hash().is_some());
        if is_same(now, self.before()) {
            UndoStep::AlreadyUndone
        } else if !is_kept(self.before()) {
            UndoStep::Leave(ConflictReason::NotKept)
        } else if consent == Consent::Forced {
            UndoStep::Restore
        } else if !is_kept(self.after()) {
            UndoStep::Leave(ConflictReason::NotKept)
        } else if !self.later.is_empty() || !is_same(now, self.after()) {
            UndoStep::Leave(ConflictReason::ChangedSince)
        } else if self.uncertain && consent == Consent::Unasked {
            UndoStep::Leave(ConflictReason::Uncertain)
        } else {
            UndoStep::Restore
        }
    }
}

/// Adds up changes that are in the order of the log. The result is by path, without the paths that ended as they began.
pub fn add_up(changes: impl IntoIterator<Item = (Position, FileChange)>) -> Vec<NetChange> {
    let mut by_path = BTreeMap::<String, (Vec<Stretch>, bool)>::new();
    for (checkpoint, FileChange { path, before, after, uncertain }) in changes {
        let (stretches, any_uncertain) = by_path.entry(path).or_default();
        *any_uncertain |= uncertain;
        match stretches.last_mut() {
            Some(last) if last.after == before || is_same(last.after.as_ref(), before.as_ref()) => {
                (last.after, last.last_checkpoint) = (after, checkpoint);
            }
            // A change that was recorded for two turns.
            Some(last) if last.before == before && last.after == after => {}
            _ => stretches.push(Stretch { checkpoint, last_checkpoint: checkpoint, before, after }),
        }
    }
    let net_change = |(path, (stretches, uncertain)): (String, (Vec<Stretch>, bool))| {
        let mut stretches = stretches.into_iter().filter(|it| !is_same(it.before.as_ref(), it.after.as_ref()));
        Some(NetChange { path, first: stretches.next()?, later: stretches.collect(), uncertain })
    };
    by_path.into_iter().filter_map(net_change).collect()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
    Renamed,
}

/// A change as it is listed.
#[derive(Debug, Clone, PartialEq)]
pub struct ListedChange<'a> {
    pub change: &'a NetChange,
    pub kind: ChangeKind,
    pub renamed_from: Option<&'a NetChange>,
}

/// Leaves out folders, and shows a file that was deleted and added with the same content as renamed.
pub fn list(changes: &[NetChange]) -> Vec<ListedChange<'_>> {
    fn file(version: Option<&FileVersion>) -> Option<&FileVersion> {
        version.filter(|version| !version.is_folder())
    }
    let mut deleted = HashMap::<_, Vec<_>>::new();
    for change in changes.iter().rev().filter(|change| file(change.after()).is_none()) {
        if let Some(hash) = file(change.before()).filter(|old| old.size > 0).and_then(FileVersion::content_hash) {
            deleted.entry(hash).or_default().push(change);
        }
    }
    let mut listed = Vec::new();
    for change in changes {
        let (kind, renamed_from) = match (file(change.before()), file(change.after())) {
            (None, None) => continue,
            (Some(_), None) => (ChangeKind::Deleted, None),
            (Some(_), Some(_)) => (ChangeKind::Modified, None),
            (None, Some(new)) => match new.content_hash().and_then(|hash| deleted.get_mut(hash)?.pop()) {
                Some(old) => (ChangeKind::Renamed, Some(old)),
                None => (ChangeKind::Added, None),
            },
        };
        listed.push(ListedChange { change, kind, renamed_from });
    }
    let moved: HashSet<_> = listed.iter().filter_map(|it| Some(it.renamed_from?.path.as_str())).collect();
    listed.retain(|it| !moved.contains(it.change.path.as_str()));
    listed
}
