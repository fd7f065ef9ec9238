//! Taking back a turn or an undo.

pub(crate) mod apply;
pub mod merge;
pub(super) mod plan;

use std::collections::BTreeSet;

use studio_domain::chat::run::Run;
use studio_domain::projects::checkpoint::ChangeAuthor;
use studio_domain::projects::undo::{Undo, UndoEvent, UndoEventType, UndoOutcome, UndoPlan};
use studio_domain::{Aggregate, CommandError, Position, RunId, SessionKey, UndoId, problem};
use studio_projections::chat::runs::RunRow;
use studio_store::{Change, CommandOrigin, Commit, Entry, Filter, new_id};

pub use self::plan::PathChoice;
use super::checkpoints::reading::{self, Checkpoint};
use crate::access::own_folder;
use crate::{Context, Error, Result, effects};

pub enum UndoTarget {
    Turn(RunId),
    /// Brings back what that undo took away.
    Undo(UndoId),
    /// What that undo left alone.
    LeftBy(UndoId),
}

pub struct FinishedUndo {
    pub id: UndoId,
    pub outcome: UndoOutcome,
    /// The commit that started it.
    pub commit: Commit,
    pub position: Position,
}

/// An undo as the log has it.
pub(super) struct StoredUndo {
    pub started: std::sync::Arc<Entry>,
    pub plan: UndoPlan,
    pub outcome: Option<UndoOutcome>,
}

pub(super) async fn find(ctx: &Context, id: &UndoId) -> Result<StoredUndo> {
    let own_events =
        Filter { stream_type: Some(Undo::TYPE.into()), stream_id: Some(id.to_string()), ..Filter::default() };
    let started = ctx.store().read(&own_events, 1).await?;
    let started = ctx.read().await?.visible_among(started).await?.pop().ok_or_else(Undo::not_found)?;
    let undo = ctx.store().load(Undo::stream(id, None)).await?;
    Ok(StoredUndo { started, plan: undo.plan.clone().ok_or_else(Undo::not_found)?, outcome: undo.outcome.clone() })
}

impl StoredUndo {
    pub async fn checkpoints_taken_back(&self, ctx: &Context) -> Result<Vec<Checkpoint>> {
        let mut checkpoints = Vec::new();
        for position in self.plan.checkpoints.iter().collect::<BTreeSet<_>>() {
            checkpoints.push(reading::at(ctx, *position).await?);
        }
        Ok(checkpoints)
    }
}

async fn plan_for(
    ctx: &Context,
    origin: &CommandOrigin,
    target: &UndoTarget,
    choice: &PathChoice,
) -> Result<(Option<SessionKey>, UndoPlan)> {
    match target {
        UndoTarget::Turn(id) => {
            let run = ctx.read().await?.get::<RunRow>(id.as_str()).await?.ok_or_else(Run::not_found)?;
            if run.ended_at.is_none() {
                return Err(CommandError::Conflict(problem::turn_still_open()).into());
            }
            let plan = plan::plan_files(ctx, origin, reading::of_run(ctx, &run, None).await?, choice).await?;
            Ok((Some(run.session_key), UndoPlan { runs: vec![run.id], ..plan }))
        }
        UndoTarget::Undo(id) => {
            let StoredUndo { started, plan: earlier, outcome } = find(ctx, id).await?;
            let author = ChangeAuthor::Undo(id.clone());
            let own = Filter { after: started.position, subject: started.subject.clone(), ..reading::recorded() };
            let plan =
                plan::plan_files(ctx, origin, reading::read(ctx, own, |it| it.author == author).await?, choice).await?;
            let made = outcome.filter(|_| choice.paths.is_none()).map(|outcome| outcome.revisions).unwrap_or_default();
            let revisions = made.into_iter().rev().collect();
            let (undoes, is_redo) = (Some(id.clone()), !earlier.is_redo);
            let is_partial = plan.is_partial || (!is_redo && earlier.is_partial);
            Ok((
                started.subject.clone(),
                UndoPlan { runs: earlier.runs, undoes, is_redo, is_partial, revisions, ..plan },
            ))
        }
        UndoTarget::LeftBy(id) => {
            let earlier = find(ctx, id).await?;
            let plan = plan::plan_files(ctx, origin, earlier.checkpoints_taken_back(ctx).await?, choice).await?;
            let UndoPlan { runs, undoes, is_redo, .. } = earlier.plan;
            Ok((earlier.started.subject.clone(), UndoPlan { runs, undoes, is_redo, ..plan }))
        }
    }
}

/// Adds an undo's plan to a change. [`finish_started`] must follow the commit.
pub(super) async fn start(
    ctx: &Context,
    change: &mut Change,
    session: Option<&SessionKey>,
    plan: UndoPlan,
) -> Result<()> {
    if !ctx.person().role.is_admin() {
        if !plan.revisions.is_empty() {
            return Err(CommandError::Forbidden(problem::admins_only()).into());
        }
        for position in plan.checkpoints.iter().collect::<BTreeSet<_>>() {
            own_folder::require_reach(ctx, &reading::at(ctx, *position).await?.folder).await?;
        }
    }
    let mut undo = change.create(Undo::stream(&UndoId::new(new_id()), session));
    Ok(change.decide(&mut undo, UndoEvent::Started { node: ctx.state().node_id.clone(), plan }).await?)
}

pub(super) async fn finish_started(ctx: &Context, commit: Commit) -> Result<FinishedUndo> {
    let id = UndoId::new(&commit.find(UndoEventType::Started).ok_or_else(Undo::not_found)?.stream_id);
    let outcome = apply::finish(&ctx.unrestricted(), &id).await?;
    Ok(FinishedUndo { id, outcome, commit, position: ctx.store().head().await? })
}

pub async fn undo(
    ctx: &Context,
    origin: &CommandOrigin,
    target: UndoTarget,
    choice: PathChoice,
) -> Result<FinishedUndo> {
    let (ctx, origin) = (ctx.clone(), origin.clone());
    effects::run_to_end(async move {
        let _one_at_a_time = ctx.state().undoing.lock().await;
        let decide = |mut change: Change| async {
            let (session, plan) = plan_for(&ctx, &origin, &target, &choice).await?;
            start(&ctx, &mut change, session.as_ref(), plan).await?;
            Ok::<_, Error>(change)
        };
        finish_started(&ctx, ctx.store().commit(&origin, decide).await?).await
    })
    .await
}
