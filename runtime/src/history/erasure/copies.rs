//! Copies of removed content outside the log: which there are, and which of them remain after a removal.

use std::collections::BTreeSet;
use std::time::Duration;

use studio_domain::backends::backend;
use studio_domain::chat::session::Session;
use studio_domain::hermes::revision::RevisionEventType;
use studio_domain::history::backend_copies::{BackendCopies, BackendCopiesEvent, BackendCopy};
use studio_domain::history::redaction::{REDACTION_MARKER, RedactionEventType, RedactionPlan};
use studio_domain::teams::dispatch::Dispatch;
use studio_domain::{SessionKey, problem};
use studio_projections::Page;
use studio_projections::chat::runs::RunRow;
use studio_projections::chat::sessions::SessionRow;
use studio_projections::teams::dispatches::DispatchRow;
use studio_store::{Change, Commit};

use super::{ErasureReport, Originals, outbox};
use crate::chat::model_input::assemble;
use crate::storage::backups;
use crate::{Context, Error, Result};

/// How long a reply waits for backends to remove their copies.
const BACKEND_REMOVAL_TIMEOUT: Duration = Duration::from_secs(5);

/// The sessions that a removal affects: the `named` ones, those that were sent what the plan removes, and all their
/// forks. A fork counts because it is sent its parent's content as history, which Hermes stores when it compacts.
pub(super) async fn sessions_affected(
    ctx: &Context,
    plan: &RedactionPlan,
    named: &[SessionKey],
) -> Result<BTreeSet<SessionKey>> {
    let mut unvisited: Vec<_> = plan.sessions.iter().chain(named).cloned().collect();
    unvisited.extend(sessions_of_dependent_steps(ctx, plan.streams.iter().map(String::as_str).collect()).await?);
    let reader = ctx.read().await?;
    let mut sessions = BTreeSet::new();
    while let Some(key) = unvisited.pop() {
        if sessions.insert(key.clone()) {
            unvisited.extend(reader.forks(&key).await?.into_iter().map(|fork| fork.key));
        }
    }
    Ok(sessions)
}

/// Marks the session's copies at backends as outdated, which queues them for removal.
pub(super) async fn outdate_copies(change: &mut Change, key: &SessionKey, originals: Originals) -> Result<()> {
    // A turn that binds it to another copy meanwhile makes the change start again.
    let session = change.load(Session::stream(key)).await?;
    let original = session.origin().filter(|_| originals == Originals::Delete);
    let copies = session.copies(key).into_iter().chain(original);
    let copies = copies.map(|(backend, name)| BackendCopy { backend: backend.into(), backend_session: name.into() });
    Ok(change.execute(BackendCopies::stream(key), BackendCopiesEvent::Outdated { copies: copies.collect() }).await?)
}

/// Waits briefly for the backends' copies to be removed, and reports the copies that remain.
pub(super) async fn report_removal(ctx: &Context, commit: Commit, originals: Originals) -> Result<ErasureReport> {
    let redacted =
        commit.find(RedactionEventType::Redacted).ok_or_else(|| Error::Internal("a redaction left no event".into()))?;
    let changed = ctx.store().replaced_by(redacted).await?;
    let mut unreached = outbox::clean_files(ctx).await?;
    let sessions: BTreeSet<_> = commit.entries.iter().filter_map(|entry| entry.subject.as_ref()).collect();
    // If this commit names no session, removals that an earlier request began are reported again, to an admin.
    let concerns = |key: &SessionKey| sessions.contains(key) || sessions.is_empty() && ctx.person().role.is_admin();
    let deadline = tokio::time::Instant::now() + BACKEND_REMOVAL_TIMEOUT;
    let pending = loop {
        let mut pending = ctx.read().await?.outdated_copies().await?;
        pending.retain(|row| concerns(&row.session_key));
        if pending.is_empty() || tokio::time::Instant::now() > deadline {
            break pending;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    };
    let remaining: Vec<_> =
        pending.iter().flat_map(|row| row.copies.to_remove.iter().map(|copy| (&row.session_key, copy))).collect();
    for (key, copy) in remaining {
        unreached.push(problem::copy_pending(describe_session(ctx, key).await?, &copy.backend).to_string());
    }
    for key in &sessions {
        unreached.extend(copies_left_alone(ctx, key, originals).await?);
    }
    if changed.iter().any(|entry| entry.event_type == RevisionEventType::Recorded) {
        unreached.push(problem::copy_in_home_files().to_string());
    }
    let streams = changed.iter().map(|entry| entry.stream_id.clone()).collect();
    let jobs = ctx.read().await?.jobs_by_id(streams).await?;
    let at_gateway = jobs.values().filter(|row| row.job.is_at_gateway());
    unreached.extend(at_gateway.map(|row| problem::copy_in_gateway_job(&row.id, row.job.name()).to_string()));
    let began = changed.iter().map(|entry| entry.position).min();
    let backups = backups::own_backups(ctx).await.unwrap_or_default();
    let holding = backups.iter().filter(|backup| began.is_some_and(|began| began <= backup.facts.head)).count();
    unreached.extend((holding > 0).then(|| problem::copy_in_backups(holding).to_string()));
    Ok(ErasureReport { position: commit.position, events: changed.len(), sessions: sessions.len(), unreached })
}

/// Names a session by its key, for scripts, and by its title if it has one, for people.
async fn describe_session(ctx: &Context, key: &SessionKey) -> Result<String> {
    let row = ctx.read().await?.get::<SessionRow>(key.as_str()).await?;
    Ok(
        match row.filter(|row| {
            !row.erased && row.name() != key.as_str() && (row.owner == ctx.person().id || row.is_for_work())
        }) {
            Some(row) => problem::named_session(key, row.name()).to_string(),
            None => problem::unnamed_session(key).to_string(),
        },
    )
}

async fn copies_left_alone(ctx: &Context, key: &SessionKey, originals: Originals) -> Result<Vec<String>> {
    let session = ctx.store().load(Session::stream(key)).await?;
    let mut remaining = Vec::new();
    let copies = ctx.store().load(BackendCopies::stream(key)).await?;
    let named = describe_session(ctx, key).await?;
    let is_original_gone = session.origin().is_some_and(|(_, name)| copies.removed.contains(name));
    if session.import.as_ref().is_some_and(|import| import.source == "cron") {
        remaining.push(problem::copy_in_cron_output(&named).to_string());
    }
    if let Some((_, name)) = session.origin().filter(|_| originals == Originals::Keep && !is_original_gone) {
        remaining.push(problem::copy_in_original(name).to_string());
    }
    let backends: BTreeSet<_> = session.copies(key).into_iter().map(|(id, _)| id).collect();
    for id in backends.into_iter().filter(|id| backend::is_program(id) && session.is_bound_to(id)) {
        remaining.push(problem::copy_kept_by_agent(&named, id).to_string());
    }
    Ok(remaining)
}

/// A sentence for each parent or fork that still has content which the erased session showed or produced.
pub(super) async fn copies_in_relatives(ctx: &Context, key: &SessionKey) -> Result<Vec<String>> {
    let reader = ctx.read().await?;
    let mut remaining = Vec::new();
    for parent in ancestors(ctx, key).await?.iter().filter(|parent| !parent.erased) {
        remaining.push(problem::copy_in_parent(parent.name()).to_string());
    }
    for fork in reader.forks(key).await?.iter().filter(|fork| !fork.erased) {
        let runs = reader.runs(&fork.key, Page::ALL).await?;
        if let Some(resent) = runs.iter().find(|run| run.redoes.is_some())
            && ![REDACTION_MARKER, ""].contains(&assemble::prompt_of(ctx, resent).await?.text.as_str())
        {
            remaining.push(problem::copy_in_fork(fork.name()).to_string());
        }
    }
    Ok(remaining)
}

/// The sessions that this one was forked from, nearest first, including deleted ones.
pub(super) async fn ancestors(ctx: &Context, key: &SessionKey) -> Result<Vec<SessionRow>> {
    let reader = ctx.read().await?;
    let mut ancestors = Vec::new();
    let mut fork = reader.get::<SessionRow>(key.as_str()).await?.and_then(|row| row.fork);
    while let Some(parent) = fork.take()
        && let Some(row) = reader.get::<SessionRow>(parent.parent.as_str()).await?
    {
        fork.clone_from(&row.fork);
        ancestors.push(row);
    }
    Ok(ancestors)
}

/// The sessions whose steps were sent what has changed: a predecessor's result, or the goal or plan.
pub(super) async fn sessions_of_dependent_steps(ctx: &Context, streams: BTreeSet<&str>) -> Result<Vec<SessionKey>> {
    let reader = ctx.read().await?;
    let mut dispatches = BTreeSet::new();
    let mut sessions = Vec::new();
    for stream in &streams {
        dispatches.extend(reader.get::<RunRow>(stream).await?.and_then(|run| run.dispatch));
        dispatches.extend(reader.get::<DispatchRow>(stream).await?.map(|row| row.id));
    }
    for id in dispatches {
        let dispatch = ctx.store().load(Dispatch::stream(&id)).await?;
        let has_changed =
            |on: &usize| dispatch.progress[*on].attempts.iter().any(|attempt| streams.contains(attempt.run.as_str()));
        for (step, progress) in dispatch.steps.iter().zip(&dispatch.progress) {
            if streams.contains(id.as_str()) || step.after.iter().any(has_changed) {
                sessions.extend(progress.attempts.iter().map(|attempt| attempt.session.clone()));
            }
        }
    }
    Ok(sessions)
}
