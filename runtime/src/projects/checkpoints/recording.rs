//! Taking a checkpoint: scan the folder, work out who made each change, and append that to the log.

use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use studio_domain::history::redaction::RedactionEventType;
use studio_domain::projects::attribution::{Activity, Reach, attribute};
use studio_domain::projects::checkpoint::{ChangeAuthor, CheckpointEvent, Checkpoints, FileChange, is_same};
use studio_domain::{Position, SessionKey};
use studio_host::checkpoints::mirror::{Mirror, Scan};
use studio_projections::chat::runs::RunRow;
use studio_store::{Change, CommandOrigin};
use tokio::sync::OwnedMutexGuard;
use tokio::task::block_in_place;

use super::activities::Acting;
use super::contents::{self, Base};
use super::mirrors::{self, FolderState};
use super::{WatchedFolder, reading};
use crate::{Context, Error, Result};

const MAX_FILES_IN_EVENT: usize = 500;
const MAX_BYTES_IN_EVENT: u64 = 8 << 20;

/// A folder whose checkpoint has just been taken. No other is taken until this is dropped.
pub(crate) struct CheckedFolder {
    state: OwnedMutexGuard<FolderState>,
    /// There was no mirror to compare with.
    pub is_first: bool,
}

impl CheckedFolder {
    pub fn mirror(&self) -> Result<&Mirror> {
        self.state.mirror.as_ref().ok_or_else(|| Error::Internal("a checkpoint left no mirror".into()))
    }

    /// Ends an activity whose changes this checkpoint has.
    pub fn end(&self, acting: Acting) {
        acting.end_at(self.state.scanned.unwrap_or_else(Instant::now));
    }
}

pub(crate) async fn checkpoint(ctx: &Context, origin: &CommandOrigin, folder: &WatchedFolder) -> Result<CheckedFolder> {
    let mut state = mirrors::lock(ctx, &folder.id).await;
    let store = mirrors::store(ctx).await?;
    // If this fails or is cancelled, the next checkpoint opens the mirror afresh.
    let mut mirror = state.mirror.take().map_or_else(|| block_in_place(|| store.open(&folder.id)), Ok)?;
    let began = Instant::now();
    let mut scan = block_in_place(|| mirror.scan(&folder.tree))?;
    let activities = ctx.state().activities.since(state.scanned, began);
    let position = match mirror.position {
        None => Some(record_beginning(ctx, origin, folder).await?),
        Some(_) if scan.changes.is_empty() => None,
        Some(seen) => Some(Box::pin(record(ctx, origin, folder, &mirror, &mut scan, seen, activities)).await?),
    };
    let is_first = mirror.position.is_none();
    block_in_place(|| mirror.accept(scan, position))?;
    *state = FolderState { mirror: Some(mirror), scanned: Some(began) };
    Ok(CheckedFolder { state, is_first })
}

async fn record_beginning(ctx: &Context, origin: &CommandOrigin, folder: &WatchedFolder) -> Result<Position> {
    let decide = |mut change: Change| async {
        let mut stream = change.extend(Checkpoints::stream(&folder.id, None)).await?;
        change.decide(&mut stream, CheckpointEvent::Began {}).await?;
        Ok::<_, Error>(change)
    };
    Ok(ctx.store().commit(&origin.by_system(), decide).await?.position)
}

/// Returns the position up to which the mirror then agrees with the log.
async fn record(
    ctx: &Context,
    origin: &CommandOrigin,
    folder: &WatchedFolder,
    mirror: &Mirror,
    scan: &mut Scan,
    seen: Position,
    mut activities: Vec<Activity>,
) -> Result<Position> {
    let mut position = ctx.store().head().await?;
    let changes = without_recorded(ctx, folder, seen, std::mem::take(&mut scan.changes)).await?;
    activities.extend(turns_out_of_sight(ctx, folder).await?);
    let mut by_author = BTreeMap::<_, Vec<_>>::new();
    for change in changes {
        let attribution = attribute(folder.path(), &folder.path().join(&change.path), &activities);
        let change = FileChange { uncertain: change.uncertain || attribution.uncertain, ..change };
        for activity in &attribution.authors {
            by_author.entry((activity.author.clone(), activity.session.clone())).or_default().push(change.clone());
        }
        if attribution.authors.is_empty() {
            by_author.entry((ChangeAuthor::Other, None)).or_default().push(change);
        }
    }
    for ((author, session), changes) in by_author {
        for files in in_batches(changes) {
            let batch = Batch { folder, author: &author, session: session.as_ref(), files };
            position = batch.commit(ctx, origin, mirror, scan).await?;
        }
    }
    Ok(position)
}

/// The log can be ahead of the mirror: another node has taken a checkpoint, or this one died just after it took one.
async fn without_recorded(
    ctx: &Context,
    folder: &WatchedFolder,
    seen: Position,
    mut changes: Vec<FileChange>,
) -> Result<Vec<FileChange>> {
    let later = reading::read(ctx, reading::of_folder(&folder.id, seen), |_| true).await?;
    let recorded: HashMap<_, _> = later.into_iter().flat_map(|it| it.files).map(|it| (it.path, it.after)).collect();
    changes.retain_mut(|change| {
        let Some(known) = recorded.get(&change.path) else { return true };
        change.before.clone_from(known);
        *known != change.after && !is_same(known.as_ref(), change.after.as_ref())
    });
    Ok(changes)
}

/// The turns that are working in the folder, and whose tool calls another node follows.
async fn turns_out_of_sight(ctx: &Context, folder: &WatchedFolder) -> Result<Vec<Activity>> {
    let all = ctx.unrestricted();
    let reader = all.read().await?.without_timeout();
    let mut rows = reader.turns_working_in(&folder.id).await?;
    rows.retain(|row| !ctx.state().activities.followed.lock().contains(&row.run_id));
    let mut activities = Vec::new();
    for row in rows {
        let run = reader.get::<RunRow>(row.run_id.as_str()).await?;
        activities.extend(run.filter(|run| run.claimed_by.is_some() && run.ended_at.is_none()).map(|run| {
            Activity::new(ChangeAuthor::Turn(run.id), Some(run.session_key), folder.path(), Reach::Doubtful)
        }));
    }
    Ok(activities)
}

pub(super) fn kept_bytes(change: &FileChange) -> u64 {
    [&change.before, &change.after].into_iter().flatten().filter(|it| it.blob.is_some()).map(|it| it.size).sum()
}

fn in_batches(changes: Vec<FileChange>) -> impl Iterator<Item = Vec<FileChange>> {
    let mut changes = changes.into_iter().peekable();
    std::iter::from_fn(move || {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while let Some(change) = changes.next_if(|_| batch.len() < MAX_FILES_IN_EVENT && bytes < MAX_BYTES_IN_EVENT) {
            bytes += kept_bytes(&change);
            batch.push(change);
        }
        (!batch.is_empty()).then_some(batch)
    })
}

/// The changes of one event.
struct Batch<'a> {
    folder: &'a WatchedFolder,
    author: &'a ChangeAuthor,
    session: Option<&'a SessionKey>,
    files: Vec<FileChange>,
}

impl Batch<'_> {
    async fn commit(
        &self,
        ctx: &Context,
        origin: &CommandOrigin,
        mirror: &Mirror,
        scan: &mut Scan,
    ) -> Result<Position> {
        let bases = parking_lot::Mutex::new(Vec::new());
        let scanned = &*scan;
        let decide = |mut change: Change| async {
            // A base that is being redacted must not be put back.
            change.expect_at_most(0, RedactionEventType::Redacted, ctx.store().head().await?);
            let mut files = self.files.clone();
            for file in &mut files {
                let mut base = Base::new(scanned.base_of(&file.path));
                for version in [&mut file.before, &mut file.after].into_iter().flatten() {
                    contents::store(ctx, &mut change, mirror, version, &mut base).await?;
                }
                bases.lock().extend(base.hash.map(|hash| (file.path.clone(), hash)));
            }
            let mut stream = change.extend(Checkpoints::stream(&self.folder.id, self.session)).await?;
            let folder = self.folder.path().to_string_lossy().into_owned();
            change
                .decide(&mut stream, CheckpointEvent::Recorded { folder, author: self.author.clone(), files })
                .await?;
            Ok::<_, Error>(change)
        };
        let position = ctx.store().commit(&origin.by_system(), decide).await?.position;
        for (path, base) in bases.into_inner() {
            scan.set_base(&path, base);
        }
        Ok(position)
    }
}
