//! Carrying out an undo's plan. Each step can be repeated, so after a crash the plan is simply carried out again.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use studio_domain::hermes::revision::RevisionEventType;
use studio_domain::projects::attribution::{Activity, Reach};
use studio_domain::projects::checkpoint::{ChangeAuthor, FileVersion, is_same};
use studio_domain::projects::net_change::ConflictReason;
use studio_domain::projects::turn_changes::{TurnChanges, TurnChangesEvent};
use studio_domain::projects::undo::{
    PlannedRestore, Undo, UndoConflict, UndoEvent, UndoEventType, UndoOutcome, UndoPlan,
};
use studio_domain::{Position, UndoId};
use studio_host::checkpoints::restore;
use studio_projections::chat::runs::RunRow;
use studio_store::{Change, CommandOrigin, Filter, Idempotency};
use tokio::task::block_in_place;

use super::StoredUndo;
use crate::hermes::restore::{self as revisions, Reversal};
use crate::projects::checkpoints::{WatchedFolder, contents, reading, recording};
use crate::{Context, Error, Result};

const RETRY: Duration = Duration::from_secs(1);
/// Undos are carried out one at a time on each node, so an unfinished one is among the latest.
const RECENT_EVENTS: usize = 100;

/// How a file of the Hermes home is named among a project's.
pub(in crate::projects) fn home_path(path: &str) -> String {
    format!("~/.hermes/{path}")
}

/// A planned restore, with what the path is to hold.
type Restore<'a> = (&'a PlannedRestore, Option<FileVersion>);

async fn restores_by_folder<'a>(ctx: &Context, plan: &'a UndoPlan) -> Result<BTreeMap<PathBuf, Vec<Restore<'a>>>> {
    let mut by_checkpoint = BTreeMap::<_, Vec<_>>::new();
    for file in &plan.files {
        by_checkpoint.entry(file.checkpoint).or_default().push(file);
    }
    let mut by_folder = BTreeMap::<_, Vec<_>>::new();
    for (position, files) in by_checkpoint {
        let checkpoint = reading::at(ctx, position).await?;
        let mut versions: HashMap<_, _> = checkpoint.files.into_iter().map(|file| (file.path, file.before)).collect();
        let restores = files.into_iter().filter_map(|file| Some((file, versions.remove(&file.path)?)));
        by_folder.entry(checkpoint.folder).or_default().extend(restores);
    }
    Ok(by_folder)
}

async fn restore_file(ctx: &Context, folder: &Path, (file, wanted): &Restore<'_>) -> Result<Option<ConflictReason>> {
    let content = match wanted.as_ref().filter(|wanted| !wanted.is_folder()) {
        Some(wanted) => contents::load(ctx, wanted).await?,
        None => Some(Vec::new()),
    };
    Ok(block_in_place(|| {
        if restore::stamp_at(folder, &file.path).is_some_and(|stamp| Some(stamp) != file.stamp) {
            let is_done = is_same(restore::version_at(folder, &file.path).as_ref(), wanted.as_ref());
            return (!is_done).then_some(ConflictReason::ChangedSince);
        }
        let Some(content) = content else { return Some(ConflictReason::NotKept) };
        let failure = restore::put(folder, &file.path, wanted.as_ref(), &content).err().filter(|_| !file.is_folder)?;
        tracing::warn!("{} was not restored in {}: {failure}", file.path, folder.display());
        Some(ConflictReason::NotWritten)
    }))
}

struct Execution<'a> {
    ctx: &'a Context,
    id: &'a UndoId,
    undo: &'a StoredUndo,
    origin: CommandOrigin,
    outcome: UndoOutcome,
}

impl Execution<'_> {
    fn note(&mut self, path: String, conflict: Option<ConflictReason>) {
        match conflict {
            Some(reason) => self.outcome.conflicts.push(UndoConflict { path, reason }),
            None => self.outcome.restored.push(path),
        }
    }

    async fn restore_in(&mut self, path: &Path, mut restores: Vec<Restore<'_>>) -> Result<()> {
        let Self { ctx, id, undo, .. } = *self;
        let folder = match WatchedFolder::open(ctx, path).await {
            Err(Error::Refused(_)) => {
                restores.iter().for_each(|(file, _)| self.note(file.path.clone(), Some(ConflictReason::FolderGone)));
                return Ok(());
            }
            opened => opened?,
        };
        let reach = Reach::Paths(restores.iter().map(|(file, _)| path.join(&file.path)).collect());
        let (author, session) = (ChangeAuthor::Undo(id.clone()), undo.started.subject.clone());
        let activity = Activity::new(author, session, path, reach);
        let acting = ctx.state().activities.begin(activity, Some(folder.clone()));
        // Removals come first, from the inside of a folder outwards. What is written comes after its folder.
        restores.sort_by(|(one, _), (other, _)| one.path.cmp(&other.path));
        let (removals, writes): (Vec<_>, Vec<_>) = restores.into_iter().partition(|(_, wanted)| wanted.is_none());
        for restore in removals.iter().rev().chain(&writes) {
            let conflict = restore_file(ctx, path, restore).await?;
            if !restore.0.is_folder {
                self.note(restore.0.path.clone(), conflict);
            }
        }
        match recording::checkpoint(ctx, &self.origin, &folder).await {
            Ok(checked) => checked.end(acting),
            Err(Error::Refused(why)) => tracing::warn!("what undo {id} changed is in no checkpoint: {why}"),
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// The key makes sure that a revision is undone once, however often the plan is carried out.
    async fn undo_revision(&mut self, revision: Position) -> Result<()> {
        let key = Idempotency::new(format!("{}/{revision}", self.id).as_bytes(), &[]);
        let path = home_path(&revisions::find(self.ctx, revision).await?.revision.path);
        let origin = self.origin.clone().with_idempotency(key);
        match revisions::reverse(self.ctx, &origin, revision, Reversal::Undo, Vec::new()).await {
            Ok(recorded) => {
                let made =
                    recorded.commit.entries.iter().filter(|entry| entry.event_type == RevisionEventType::Recorded);
                self.outcome.revisions.extend(made.map(|entry| entry.position));
                self.note(path, None);
            }
            Err(Error::Refused(why)) if revisions::is_nothing_to_do(&why) => {}
            Err(Error::Refused(_) | Error::NoHome) => self.note(path, Some(ConflictReason::ChangedSince)),
            Err(error) => return Err(error),
        }
        Ok(())
    }

    async fn record(&self) -> Result<()> {
        let Self { ctx, id, undo: StoredUndo { started, plan, .. }, origin, outcome } = self;
        let whole = !plan.is_partial && outcome.conflicts.is_empty();
        let mark = match &plan.undoes {
            Some(undone) if plan.is_redo => TurnChangesEvent::Redone { undo: undone.clone() },
            _ => TurnChangesEvent::Undone { undo: (*id).clone(), whole },
        };
        let decide = |mut change: Change| async {
            let mut undo = change.load(Undo::stream(id, started.subject.as_ref())).await?;
            let is_news = undo.outcome.is_none() && !outcome.restored.is_empty();
            change.decide(&mut undo, UndoEvent::Finished { outcome: outcome.clone() }).await?;
            for run in plan.runs.iter().filter(|_| is_news) {
                let Some(run) = ctx.row_at::<RunRow>(run.as_str(), started.position).await? else { continue };
                let mut changes = change.load(TurnChanges::stream(&run.id, &run.session_key)).await?;
                if changes.path.is_some() {
                    change.decide(&mut changes, mark.clone()).await?;
                }
            }
            Ok::<_, Error>(change)
        };
        ctx.store().commit(origin, decide).await.map(drop)
    }
}

/// The caller holds the node's lock on undoing.
pub(super) async fn finish(ctx: &Context, id: &UndoId) -> Result<UndoOutcome> {
    let undo = super::find(ctx, id).await?;
    if let Some(outcome) = undo.outcome {
        return Ok(outcome);
    }
    let metadata = &undo.started.metadata;
    let origin = CommandOrigin::caused_by(metadata.actor.clone(), &metadata.correlation_id, undo.started.position)
        .on_behalf_of(&undo.started.user());
    let outcome = UndoOutcome { conflicts: undo.plan.conflicts.clone(), ..UndoOutcome::default() };
    let mut execution = Execution { ctx, id, undo: &undo, origin, outcome };
    for (folder, restores) in restores_by_folder(ctx, &undo.plan).await? {
        execution.restore_in(&folder, restores).await?;
    }
    for revision in &undo.plan.revisions {
        execution.undo_revision(*revision).await?;
    }
    execution.outcome.restored.sort();
    execution.outcome.restored.dedup();
    execution.record().await.map(|()| execution.outcome)
}

async fn unfinished(ctx: &Context) -> Result<BTreeSet<UndoId>> {
    let event_types = vec![UndoEventType::Started.into(), UndoEventType::Finished.into()];
    let recent =
        ctx.store().read(&Filter { event_types, newest_first: true, ..Filter::default() }, RECENT_EVENTS).await?;
    let mut ids = BTreeSet::new();
    for entry in recent.iter().rev() {
        let id = UndoId::new(&entry.stream_id);
        if entry.event_type == UndoEventType::Started {
            ids.insert(id)
        } else {
            ids.remove(&id)
        };
    }
    Ok(ids)
}

/// A turn that is sent again after a rewind must find the files restored.
pub(crate) async fn wait_until_all_finished(ctx: &Context) -> Result<()> {
    while !unfinished(ctx).await?.is_empty() {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(())
}

/// Finishes the undos whose node has died or has failed at them. Returns whether none is left.
pub(crate) async fn finish_abandoned(ctx: &Context) -> bool {
    let finish_all = async {
        let _one_at_a_time = ctx.state().undoing.lock().await;
        let mut others = ctx.store().leases.live_nodes().await?;
        others.retain(|node| *node != ctx.state().node_id);
        for id in unfinished(ctx).await? {
            if ctx.store().load(Undo::stream(&id, None)).await?.node.as_ref().is_none_or(|node| !others.contains(node))
            {
                finish(ctx, &id).await?;
            }
        }
        Ok::<_, Error>(unfinished(ctx).await?.is_empty())
    };
    finish_all.await.inspect_err(|error| tracing::warn!("an undo is not finished yet: {error}")).unwrap_or(false)
}

pub(crate) async fn run_recovery(ctx: Context) {
    let mut tail = ctx.store().tail_from_now();
    loop {
        while !finish_abandoned(&ctx).await {
            tokio::time::sleep(RETRY).await;
        }
        tail.wait_for(|entry| entry.event_type == UndoEventType::Started).await;
    }
}
