//! Putting files in the trash, taking them out, and keeping it within its bounds.

use std::io;
use std::time::{Duration, UNIX_EPOCH};

use studio_domain::history::redaction::RedactedText;
use studio_domain::projects::attribution::Reach;
use studio_domain::workspace::trash::{self, TrashArea, TrashEntry, TrashEvent, TrashReason, TrashedFile};
use studio_domain::{Actor, Millis, TrashId, problem};
use studio_host::fs::root::{Root, normalize_relative};
use studio_host::hermes::memory::Memory;
use studio_host::hermes::profiles::DEFAULT;
use studio_host::workspace::trash::{IN_HOME, Trash, TreeSize};
use studio_projections::workspace::trash::TrashRow;
use studio_store::{CommandOrigin, Commit, new_id, now};

use super::files::{self, WorkspaceFolder};
use crate::cluster::leader;
use crate::effects::{self, EffectResult, run_blocking};
use crate::hermes::homes::{self, Home};
use crate::hermes::profiles;
use crate::projects::checkpoints::activities;
use crate::{Context, Result};

const SWEEP_INTERVAL: Duration = Duration::from_secs(600);

/// One command's moves into and out of a profile's trash, with the events that record them.
pub(crate) struct TrashMoves {
    trash: Trash,
    lineage: String,
    area: TrashArea,
    events: Vec<(TrashId, TrashEvent)>,
}

impl TrashMoves {
    pub fn from_workspace(folder: &WorkspaceFolder) -> Self {
        Self {
            trash: folder.trash.clone(),
            lineage: folder.lineage.clone(),
            area: TrashArea::Workspace,
            events: Vec::new(),
        }
    }

    pub fn from_home(home: &Home) -> Self {
        let trash = Trash(home.folder.join(IN_HOME));
        Self { trash, lineage: home.lineage.clone(), area: TrashArea::Home, events: Vec::new() }
    }

    fn add_event(&mut self, id: String, path: &str, reason: TrashReason, TreeSize { is_folder, bytes }: TreeSize) {
        let item = TrashedFile { area: self.area, path: path.to_owned(), reason, is_folder, bytes };
        self.events.push((TrashId::new(id), TrashEvent::Added { lineage: self.lineage.clone(), item }));
    }

    pub fn remove(&mut self, root: &Root, path: &str, reason: TrashReason) -> io::Result<()> {
        let id = new_id();
        self.trash.move_in(&id, root, path).map(|size| self.add_event(id, path, reason, size))
    }

    /// Runs `write`, and keeps a copy of the file that it replaces with `new`. No copy is kept of a file that is
    /// missing, empty or the same.
    pub fn replace<T>(
        &mut self,
        root: &Root,
        path: &str,
        new: &[u8],
        write: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<T> {
        let is_same = |size| size == new.len() as u64 && root.read(path, size).is_ok_and(|old| old == new);
        if !root.info(path).is_ok_and(|old| !old.is_folder && old.size > 0 && !is_same(old.size)) {
            return write();
        }
        let id = new_id();
        let size = self.trash.copy_in(&id, root, path)?;
        let written = write().or_else(|error| self.trash.purge(&id).and(Err(error)))?;
        self.add_event(id, path, TrashReason::Replaced, size);
        Ok(written)
    }

    /// Moves everything back out of the trash, for a command that has failed halfway.
    pub fn undo(&mut self, root: &Root) -> io::Result<()> {
        while let Some((id, TrashEvent::Added { item, .. })) = self.events.pop() {
            if root.has(&item.path)? {
                root.remove(&item.path)?;
            }
            self.trash.move_out(id.as_str(), root, &item.path)?;
        }
        Ok(())
    }

    pub fn attach_to<T>(self, result: EffectResult<T>) -> EffectResult<T> {
        EffectResult { trash: self.events, ..result }
    }

    fn restore(&mut self, root: &Root, TrashRow { id, item, .. }: TrashRow, replace: bool) -> io::Result<()> {
        let path = normalize_relative(&item.path)?;
        self.trash.find(id.as_str())?;
        if replace && root.has(&path)? {
            self.remove(root, &path, TrashReason::Replaced)?;
        }
        self.trash.move_out(id.as_str(), root, &path).or_else(|error| self.undo(root).and(Err(error)))?;
        self.events.push((id, TrashEvent::Restored {}));
        Ok(())
    }
}

fn root_of(area: TrashArea, workspace: &WorkspaceFolder, home: Option<&Home>) -> io::Result<Root> {
    match (area, home) {
        (TrashArea::Workspace, _) => workspace.create(),
        (TrashArea::Home, Some(home)) => Ok(Memory::in_home(&home.folder)?.0),
        (TrashArea::Home, None) => Err(io::Error::other(problem::home_gone())),
    }
}

async fn trash_in(ctx: &Context, folder: &WorkspaceFolder) -> Result<Vec<TrashRow>> {
    Ok(ctx.read().await?.trash(&folder.lineage).await?)
}

async fn find_trashed(ctx: &Context, folder: &WorkspaceFolder, id: &TrashId) -> Result<TrashRow> {
    Ok(trash_in(ctx, folder).await?.into_iter().find(|row| row.id == *id).ok_or_else(TrashEntry::not_found)?)
}

/// Puts an item back. With `replace`, whatever is at its path now goes to the trash.
pub async fn restore(
    ctx: &Context,
    origin: &CommandOrigin,
    folder: &WorkspaceFolder,
    id: &TrashId,
    replace: bool,
) -> Result<Commit> {
    let path = folder.path.clone();
    let folder = folder.clone();
    let id = id.clone();
    let effect = {
        let ctx = ctx.clone();
        async move {
            let row = find_trashed(&ctx, &folder, &id).await?;
            let home = homes::find(&ctx, Some(&folder.profile)).await.ok();
            run_blocking(move || {
                let mut trash_moves = TrashMoves { area: row.item.area, ..TrashMoves::from_workspace(&folder) };
                trash_moves.restore(&root_of(row.item.area, &folder, home.as_ref())?, row, replace)?;
                Ok(trash_moves.attach_to(EffectResult::new((), None)))
            })
            .await
        }
    };
    let _held = ctx.state().tracked_homes.lock().await;
    let work = effects::run_and_record(ctx, origin, None, effect);
    Ok(activities::apart_from_turns(ctx, &path, Reach::Doubtful, work).await?.commit)
}

/// Deletes one item for good, or all of them if `id` is `None`.
pub async fn purge(
    ctx: &Context,
    origin: &CommandOrigin,
    folder: &WorkspaceFolder,
    id: Option<TrashId>,
) -> Result<Commit> {
    let folder = folder.clone();
    let effect = {
        let ctx = ctx.clone();
        async move {
            let rows = match id {
                Some(id) => vec![find_trashed(&ctx, &folder, &id).await?],
                None => trash_in(&ctx, &folder).await?,
            };
            delete_items(folder, rows).await
        }
    };
    let _held = ctx.state().tracked_homes.lock().await;
    Ok(effects::run_and_record(ctx, origin, None, effect).await?.commit)
}

/// The workspace of every profile. The default profile's is included even without a Hermes home.
pub(super) async fn profile_workspaces(ctx: &Context) -> Result<Vec<WorkspaceFolder>> {
    let mut folders = Vec::from_iter(files::find_folder(ctx, Some(DEFAULT)).await.ok());
    for home in profiles::all_homes(ctx).await?.iter().filter(|home| home.profile != DEFAULT) {
        folders.extend(files::find_folder(ctx, Some(&home.profile)).await.ok());
    }
    Ok(folders)
}

/// Every folder that has a trash. Of those that are no profile's, only the trash is known.
async fn all_workspaces(ctx: &Context) -> Result<Vec<WorkspaceFolder>> {
    let mut folders = profile_workspaces(ctx).await?;
    for entry in std::fs::read_dir(ctx.config().data_folder.join(files::OWN_TRASHES)).into_iter().flatten().flatten() {
        folders.push(WorkspaceFolder::with_own_trash(ctx, entry.path(), &entry.file_name().to_string_lossy()));
    }
    Ok(folders)
}

/// A sentence for each item in the trash that contains the text. Like the workspace's files, these are for the user to
/// delete.
pub(crate) async fn items_containing(ctx: &Context, text: &str) -> Result<Vec<String>> {
    let mut sentences = Vec::new();
    for folder in all_workspaces(ctx).await? {
        let rows = trash_in(ctx, &folder).await?;
        let redacted_text = RedactedText::new(text)?;
        let holding = run_blocking(move || {
            let contains_text =
                |row: &TrashRow| folder.trash.holds(row.id.as_str(), redacted_text.spellings()).unwrap_or(false);
            let sentence = |row: TrashRow| problem::copy_in_trash(&row.item.path, &folder.profile).to_string();
            Ok(rows.into_iter().filter(contains_text).map(sentence).collect::<Vec<_>>())
        });
        sentences.extend(holding.await?);
    }
    Ok(sentences)
}

async fn sweep(ctx: &Context, folder: WorkspaceFolder) -> Result<()> {
    let _held = ctx.state().tracked_homes.lock().await;
    let mut rows = ctx.read().await?.without_timeout().trash(&folder.lineage).await?;
    let sizes: Vec<_> = rows.iter().map(|row| (row.added_at, row.item.bytes)).collect();
    let mut stays = trash::items_to_keep(&sizes, now()).into_iter();
    let overdue: Vec<_> = rows.extract_if(.., |_| stays.next() == Some(false)).collect();
    if !overdue.is_empty() {
        effects::run_and_record(ctx, &CommandOrigin::new(Actor::system()), None, delete_items(folder.clone(), overdue))
            .await?;
    }
    // An item that was moved in just before a crash has no event, so the folder itself is checked too.
    run_blocking(move || {
        for (id, added) in folder.trash.ids()? {
            let added = Millis(added.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64);
            if trash::is_expired(added, now()) && rows.iter().all(|row| row.id.as_str() != id) {
                folder.trash.purge(&id)?;
            }
        }
        Ok(())
    })
    .await
}

async fn delete_items(folder: WorkspaceFolder, rows: Vec<TrashRow>) -> Result<EffectResult<()>> {
    run_blocking(move || {
        let mut trash_moves = TrashMoves::from_workspace(&folder);
        for row in rows {
            folder.trash.purge(row.id.as_str())?;
            trash_moves.events.push((row.id, TrashEvent::Purged {}));
        }
        Ok(trash_moves.attach_to(EffectResult::new((), None)))
    })
    .await
}

pub(crate) async fn run_trash_sweeper(ctx: Context) {
    let sweep = || async {
        loop {
            for folder in all_workspaces(&ctx).await? {
                if let Err(error) = sweep(&ctx, folder).await {
                    tracing::warn!("old items were not removed from the trash: {error}");
                }
            }
            tokio::time::sleep(SWEEP_INTERVAL).await;
        }
    };
    leader::run_as_leader(&ctx, "sweep of the trash", sweep).await;
}
