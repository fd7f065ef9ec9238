//! Changes, undos and worktrees, as several routes give them.

use serde::{Deserialize, Serialize};
use studio_domain::projects::net_change::ChangeKind;
use studio_domain::projects::turn_changes::ChangeTotals;
use studio_domain::projects::undo::UndoConflict;
use studio_domain::projects::worktree::{self, WorktreeState};
use studio_domain::{Millis, Position, ProjectId, SessionKey, UndoId, WorktreeId};
use studio_projections::projects::turn_changes::TurnChangesRow;
use studio_projections::projects::worktrees::WorktreeRow;
use studio_runtime::projects::changes::{ContentSource, FileSide, Review, ReviewedFile};
use studio_runtime::projects::undo::FinishedUndo;
use utoipa::{IntoParams, ToSchema};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OneFileQuery {
    /// Gives only this file, with its diff however large that is.
    pub path: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ChangedSide {
    size: u64,
    /// Permission bits, in octal.
    mode: String,
    /// The content of a link is its target.
    is_link: bool,
    /// False if the content was too large to keep, or has been dropped or erased.
    kept: bool,
    /// The content is at `GET /api/checkpoints/{checkpoint}/file`.
    #[serde(skip_serializing_if = "Option::is_none")]
    checkpoint: Option<Position>,
    /// The content is at `GET /api/projects/{id}/git/objects/{gitObject}`. With neither, it is the file as it is now.
    #[serde(skip_serializing_if = "Option::is_none")]
    git_object: Option<String>,
}

impl From<FileSide> for ChangedSide {
    fn from(FileSide { size, mode, is_link, source }: FileSide) -> Self {
        let kept = source.is_some();
        let (checkpoint, git_object) = match source {
            Some(ContentSource::Checkpoint(position)) => (Some(position), None),
            Some(ContentSource::GitObject(id)) => (None, Some(id)),
            Some(ContentSource::Folder) | None => (None, None),
        };
        Self { size, mode: format!("{mode:o}"), is_link, kept, checkpoint, git_object }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ChangedFile {
    /// Relative to the project.
    path: String,
    kind: ChangeKind,
    /// A renamed file's earlier path.
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<String>,
    /// In the unified format. It is absent for a binary file, for one that was not kept, and with `diffOmitted`.
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
    /// The diff is too large for a list. Ask for it with `path`.
    diff_omitted: bool,
    binary: bool,
    added_lines: usize,
    removed_lines: usize,
    before: Option<ChangedSide>,
    after: Option<ChangedSide>,
    /// Someone else may have made this change. An undo takes it back only if it is named in `paths`.
    uncertain: bool,
    /// Someone else changed the file in between, and the diff has that change too.
    mixed: bool,
}

impl From<ReviewedFile> for ChangedFile {
    fn from(file: ReviewedFile) -> Self {
        let is_kept = [&file.before, &file.after].into_iter().flatten().all(|side| side.source.is_some());
        let (added_lines, removed_lines) = file.text.as_ref().map_or((0, 0), |it| (it.added_lines, it.removed_lines));
        Self {
            path: file.path,
            kind: file.kind,
            from: file.renamed_from,
            binary: is_kept && file.text.is_none(),
            diff: file.text.filter(|_| !file.is_diff_omitted).map(|text| text.diff),
            diff_omitted: file.is_diff_omitted,
            added_lines,
            removed_lines,
            before: file.before.map(Into::into),
            after: file.after.map(Into::into),
            uncertain: file.uncertain,
            mixed: file.is_mixed,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct ChangeList {
    ok: bool,
    changes: Vec<ChangedFile>,
    totals: ChangeTotals,
    /// Why some changes were not recorded.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "crate::http::language::optional_error")]
    missed: Option<String>,
}

impl From<Review> for ChangeList {
    fn from(Review { files, totals, missed, .. }: Review) -> Self {
        Self { ok: true, changes: files.into_iter().map(Into::into).collect(), totals, missed }
    }
}

/// What an ended turn did to files.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TurnChanges {
    #[serde(flatten)]
    totals: ChangeTotals,
    /// Why some changes were not recorded.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "crate::http::language::optional_error")]
    missed: Option<String>,
    /// The latest undo that is in force.
    #[serde(skip_serializing_if = "Option::is_none")]
    undo_id: Option<UndoId>,
    /// Nothing of them is left.
    undone: bool,
}

impl TurnChanges {
    /// `None` while the turn goes on, and if it changed nothing.
    pub fn of(row: TurnChangesRow) -> Option<Self> {
        let totals = row.totals.filter(|totals| totals.files > 0 || row.missed.is_some())?;
        let (undo_id, undone) = row.undos.last().cloned().unzip();
        Some(Self { totals, missed: row.missed, undo_id, undone: undone.unwrap_or(false) })
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct UndoResult {
    /// Undoing this undo brings the changes back.
    undo_id: UndoId,
    /// Memory and skills begin with `~/.hermes/`.
    restored: Vec<String>,
    /// These were left alone.
    conflicts: Vec<String>,
    /// Why each was left alone.
    reasons: Vec<UndoConflict>,
}

impl From<FinishedUndo> for UndoResult {
    fn from(FinishedUndo { id, outcome, .. }: FinishedUndo) -> Self {
        let conflicts = outcome.conflicts.iter().map(|conflict| conflict.path.clone()).collect();
        Self { undo_id: id, restored: outcome.restored, conflicts, reasons: outcome.conflicts }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Worktree {
    id: WorktreeId,
    project_id: ProjectId,
    session_key: SessionKey,
    state: WorktreeState,
    branch: String,
    /// Null until it is made.
    base_branch: Option<String>,
    path: Option<String>,
    /// The commit that it was merged or discarded at.
    commit: Option<String>,
    created_at: Millis,
}

impl From<WorktreeRow> for Worktree {
    fn from(WorktreeRow { id, project, session_key, worktree, requested_at, .. }: WorktreeRow) -> Self {
        let (base_branch, path) = worktree.checkout.map(|checkout| (checkout.base_branch, checkout.path)).unzip();
        Self {
            branch: worktree::Worktree::branch(&id),
            id,
            project_id: project,
            session_key,
            state: worktree.state,
            base_branch,
            path,
            commit: worktree.commit,
            created_at: requested_at,
        }
    }
}
