//! Taking a change out of a file that someone has edited since, with the user looking on.

use std::path::PathBuf;

use studio_domain::projects::checkpoint::FileVersion;
use studio_domain::projects::net_change::NetChange;
use studio_domain::{CommandError, UndoId, problem};
use studio_host::checkpoints::compare;
use studio_host::fs::root::{Root, Text};
use studio_host::fs::text;
use studio_store::CommandOrigin;

use crate::access::own_folder;
use crate::effects::run_blocking;
use crate::projects::checkpoints::{contents, reading};
use crate::workspace::files::{self, ChangedFiles, FileChange, WorkspaceFolder};
use crate::{Context, Result};

pub struct ProposedMerge {
    pub current: Text,
    /// The file without the change. Where both touched the same lines, it has conflict markers.
    pub merged: String,
    pub has_conflicts: bool,
}

async fn find_change(ctx: &Context, id: &UndoId, path: &str) -> Result<(PathBuf, NetChange)> {
    let by_folder = reading::add_up(super::find(ctx, id).await?.checkpoints_taken_back(ctx).await?);
    let of_path =
        |(folder, changes): (PathBuf, Vec<NetChange>)| Some((folder, changes.into_iter().find(|it| it.path == path)?));
    let missing = || CommandError::NotFound(problem::not_among_changes(format!("{path:.200}")));
    let (folder, change) = by_folder.into_iter().find_map(of_path).ok_or_else(missing)?;
    own_folder::require_reach(ctx, &folder).await.map(|()| (folder, change))
}

/// Where there was no file, the text is empty.
async fn text_of(ctx: &Context, path: &str, version: Option<&FileVersion>) -> Result<String> {
    let Some(version) = version.filter(|version| !version.is_folder()) else { return Ok(String::new()) };
    let bytes = contents::load(ctx, version).await?.ok_or(CommandError::Conflict(problem::content_not_kept(path)))?;
    Ok(text::decode(&bytes).ok_or(CommandError::Invalid(problem::not_text(path)))?)
}

pub async fn propose(ctx: &Context, id: &UndoId, path: &str) -> Result<ProposedMerge> {
    let (folder, change) = find_change(ctx, id, path).await?;
    let mut texts = Vec::new();
    for stretch in change.stretches().rev() {
        texts.push((
            text_of(ctx, path, stretch.before.as_ref()).await?,
            text_of(ctx, path, stretch.after.as_ref()).await?,
        ));
    }
    run_blocking(move || {
        let current = Root::open(&folder)?.read_text(&change.path)?;
        let (mut merged, mut has_conflicts) = (current.content.clone(), false);
        for (before, after) in texts {
            let (without, conflicted) = compare::without_change(&before, &after, &merged);
            merged = without;
            has_conflicts |= conflicted;
        }
        Ok(ProposedMerge { current, merged, has_conflicts })
    })
    .await
}

/// Saves the merged text, unless the file has changed since `version`. What it replaces goes to the trash.
pub async fn save(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &UndoId,
    path: String,
    content: String,
    version: String,
) -> Result<ChangedFiles> {
    let (folder, _) = find_change(ctx, id, &path).await?;
    let write = FileChange::Write { path, content, version: Some(version), keep_old: true };
    files::change(ctx, origin, &WorkspaceFolder::at(ctx, folder).await?, write).await
}
