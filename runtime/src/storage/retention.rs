//! Erasing what is past its age, after each change of the policy and once a day.

use std::collections::HashSet;
use std::time::Duration;

use studio_domain::gate::record::RecordEventType;
use studio_domain::history::redaction::blobs_in;
use studio_domain::storage::expiry::{Cutoff, ExpiredChat, expired_chats};
use studio_domain::storage::retention::{
    ExpiredCounts, Retention, RetentionEvent, RetentionEventType, RetentionPolicy, days_before,
};
use studio_domain::teams::dispatch::Dispatch;
use studio_domain::teams::task::Column;
use studio_domain::{Position, SessionKey};
use studio_projections::{Page, Reader};
use studio_store::{Change, CommandOrigin, Commit, Filter, now};

use crate::cluster::leader;
use crate::history::erasure;
use crate::projects::checkpoints::storage;
use crate::version::{require_version, version_of};
use crate::{Context, Error, Result};

const DAY: Duration = Duration::from_secs(24 * 3600);
/// A daily pass must be due at two looks that are this far apart. A clock that is wrong for a moment erases nothing.
const LOOK_INTERVAL: Duration = Duration::from_secs(600);
const REQUESTS_AT_ONCE: usize = 2000;

async fn add_event(change: &mut Change, event: RetentionEvent) -> Result<()> {
    let mut stream = change.extend(Retention::stream()).await?;
    Ok(change.decide(&mut stream, event).await?)
}

pub async fn set(
    ctx: &Context,
    origin: &CommandOrigin,
    policy: RetentionPolicy,
    version: Option<&str>,
) -> Result<Commit> {
    let policy = policy.checked()?;
    let decide = |mut change: Change| async {
        let reader = ctx.read().await?;
        change.expect_at_most(0, RetentionEventType::Set, reader.position);
        let current = reader.retention().await?.policy;
        require_version(version, &version_of(&current), "setting")?;
        if current != policy {
            add_event(&mut change, RetentionEvent::Set { policy }).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

async fn cutoff(ctx: &Context, days: u32) -> Result<Cutoff> {
    let time = days_before(now(), days);
    Ok(Cutoff { time, position: ctx.store().all_older_through(time).await? })
}

/// What a policy would erase now, of everyone's data. The requests of the chats that go are counted too.
pub async fn preview(ctx: &Context, policy: RetentionPolicy) -> Result<ExpiredCounts> {
    let (ctx, policy) = (&ctx.unrestricted(), policy.checked()?);
    let mut counts = ExpiredCounts::default();
    if let Some(days) = policy.chat_days {
        counts.chats = find_expired_chats(ctx, &ctx.read().await?, cutoff(ctx, days).await?).await?.len() as u64;
    }
    if let Some(days) = policy.model_request_days {
        counts.model_requests = find_expired_requests(ctx, cutoff(ctx, days).await?).await?.len() as u64;
    }
    if let Some(days) = policy.checkpoint_days {
        counts.checkpoints = storage::count_kept(ctx, cutoff(ctx, days).await?.position).await?;
    }
    Ok(counts)
}

/// The sessions of open turns, of unfinished crew runs and missions, of cards in review, of unmerged worktrees and
/// of saved tests.
async fn sessions_in_use(ctx: &Context, reader: &Reader<'_>) -> Result<HashSet<SessionKey>> {
    let mut keys: HashSet<_> = reader.open_runs(None).await?.into_iter().map(|run| run.session_key).collect();
    keys.extend(reader.worktrees(None, true, Page::ALL).await?.into_iter().map(|row| row.session_key));
    keys.extend(reader.cases_in_suites().await?.into_iter().map(|case| case.session_key));
    let mut dispatches: Vec<_> = reader.open_dispatches(None).await?.into_iter().map(|row| row.id).collect();
    for card in reader.tasks(Some(Column::Review)).await? {
        keys.extend(card.session_key);
        dispatches.extend(card.dispatch);
    }
    for id in dispatches {
        let dispatch = ctx.store().load(Dispatch::stream(&id)).await?;
        keys.extend(dispatch.progress.iter().flat_map(|step| &step.attempts).map(|attempt| attempt.session.clone()));
    }
    Ok(keys)
}

async fn find_expired_chats(ctx: &Context, reader: &Reader<'_>, cutoff: Cutoff) -> Result<Vec<ExpiredChat>> {
    let mut sessions = reader.session_ages().await?;
    for session in sessions.iter_mut().filter(|it| it.is_of_team && !it.is_erased && it.is_older_than(cutoff)) {
        session.informed = erasure::sessions_informed_by(ctx, &session.key).await?;
    }
    Ok(expired_chats(&sessions, cutoff, &sessions_in_use(ctx, reader).await?))
}

/// The positions of the requests that still have their content. Open turns and saved tests keep theirs.
async fn find_expired_requests(ctx: &Context, cutoff: Cutoff) -> Result<Vec<Position>> {
    let reader = ctx.read().await?;
    let mut in_use: HashSet<_> = reader.open_runs(None).await?.iter().map(|run| run.id.to_string()).collect();
    in_use.extend(reader.cases_in_suites().await?.iter().map(|case| case.run.to_string()));
    let until = Some(cutoff.position);
    let mut pages = ctx.store().pages(Filter {
        until,
        event_types: vec![RecordEventType::ModelCallStarted.into()],
        ..Filter::default()
    });
    let mut positions = Vec::new();
    while let Some(entries) = pages.next().await? {
        for entry in entries.iter().filter(|entry| !in_use.contains(&entry.stream_id)) {
            positions.extend(blobs_in(&entry.event_type, &entry.json()?).next().map(|_| entry.position));
        }
    }
    Ok(positions)
}

/// Whether the policy is still the one that a pass began with.
async fn still_holds(ctx: &Context, policy: RetentionPolicy) -> Result<bool> {
    Ok(ctx.read().await?.retention().await?.policy == policy)
}

async fn erase_chats(ctx: &Context, policy: RetentionPolicy, cutoff: Cutoff) -> Result<u64> {
    let reader = ctx.read().await?;
    let mut erased = 0;
    for chat in find_expired_chats(ctx, &reader, cutoff).await? {
        if !still_holds(ctx, policy).await? {
            break;
        }
        match erasure::erase_expired_chat(ctx, &chat, reader.position).await {
            Ok(()) => erased += 1,
            Err(Error::Refused(why)) => tracing::info!("the chat {} is left for the next pass: {why}", chat.key),
            Err(error) => return Err(error),
        }
    }
    Ok(erased)
}

async fn apply(ctx: &Context, policy: RetentionPolicy) -> Result<()> {
    let mut erased = ExpiredCounts::default();
    if let Some(days) = policy.model_request_days {
        let cutoff = cutoff(ctx, days).await?;
        for positions in find_expired_requests(ctx, cutoff).await?.chunks(REQUESTS_AT_ONCE) {
            if still_holds(ctx, policy).await? {
                erasure::erase_model_requests(ctx, &ctx.origin(), cutoff.time, positions).await?;
                erased.model_requests += positions.len() as u64;
            }
        }
    }
    if let Some(days) = policy.checkpoint_days
        && still_holds(ctx, policy).await?
    {
        let until = cutoff(ctx, days).await?.position;
        erased.checkpoints = storage::drop_older(ctx, &ctx.origin(), until).await?;
        ctx.store().truncate_wal().await?;
    }
    if let Some(days) = policy.chat_days {
        erased.chats = erase_chats(ctx, policy, cutoff(ctx, days).await?).await?;
    }
    // A policy that was set meanwhile has not had its pass.
    let decide = |mut change: Change| async {
        change.expect_at_most(0, RetentionEventType::Set, ctx.store().head().await?);
        if still_holds(ctx, policy).await? {
            add_event(&mut change, RetentionEvent::Applied { erased }).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(&ctx.origin(), decide).await.map(drop)
}

pub(crate) async fn run_retention(ctx: Context) {
    let work = || async {
        let mut was_due = false;
        loop {
            let mut tail = ctx.store().tail_from_now();
            let row = ctx.read().await?.without_timeout().retention().await?;
            // A last pass in the future was timed by a wrong clock.
            let is_due = row.last_pass.is_none_or(|(at, _)| at + DAY <= now() || at > now() + DAY);
            if !row.policy.is_off() && is_due && (was_due || row.last_pass.is_none()) {
                apply(&ctx, row.policy).await?;
                was_due = false;
            } else {
                let new_policy = tail.wait_for(|entry| entry.event_type == RetentionEventType::Set);
                was_due = tokio::time::timeout(LOOK_INTERVAL, new_policy).await.is_err() && is_due;
            }
        }
    };
    leader::run_as_leader(&ctx, "retention", work).await;
}
