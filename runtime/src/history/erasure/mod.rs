//! Erasing a session or a dispatch, and removing one text from everywhere.

mod by_age;
mod copies;
pub(crate) mod log_files;
pub(crate) mod outbox;
mod plan;

use std::collections::BTreeSet;
use std::time::Duration;

use studio_domain::access::visibility::{Access, Resource};
use studio_domain::chat::run::RunEventType;
use studio_domain::chat::session::{Session, SessionCommand, SessionEventType};
use studio_domain::history::redaction::{RedactedText, Redaction, RedactionEvent, RedactionPlan};
use studio_domain::jobs::job::JobEventType;
use studio_domain::replay::case::CaseEventType;
use studio_domain::teams::dispatch::{Dispatch, DispatchEventType, DispatchPurpose};
use studio_domain::{Aggregate, CommandError, DispatchId, Position, Problem, SessionKey, problem};
use studio_store::{Change, CommandOrigin, Filter};

pub(crate) use self::by_age::{
    erase_expired_chat, erase_model_requests, latest_removal_of_content, sessions_informed_by,
};
pub(crate) use self::outbox::{clean_files_after_removals, remove_outdated_copies};
use self::plan::{
    Part, deliveries_that_started, erase_model_input, parts_of_runs, parts_of_session, plan_erasure, plan_redaction,
    review_cards,
};
use super::fingerprints;
use crate::access::people;
use crate::chat::{sessions, versions};
use crate::replay::{cases, replays};
use crate::teams::dispatches;
use crate::workspace::trash;
use crate::{Context, Result};

const STOP_TIMEOUT: Duration = Duration::from_secs(30);

pub struct ErasureReport {
    pub position: Position,
    pub events: usize,
    pub sessions: usize,
    /// A sentence for each copy that may be left.
    pub unreached: Vec<String>,
}

/// What becomes of the conversations in Hermes that imported sessions were read from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Originals {
    Keep,
    Delete,
}

/// What one `log.redacted` is about.
struct Removal<'a> {
    session: Option<&'a SessionKey>,
    dispatch: Option<&'a DispatchId>,
    /// The sessions that are erased completely.
    erased: Vec<SessionKey>,
    originals: Originals,
}

async fn wait_until_stopped<F: Future<Output = Result<bool>>>(
    has_stopped: impl Fn() -> F,
    on_timeout: Problem,
) -> Result<()> {
    let wait = async {
        while !has_stopped().await? {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Ok(())
    };
    tokio::time::timeout(STOP_TIMEOUT, wait).await.map_err(|_| CommandError::Conflict(on_timeout))?
}

async fn delete_and_wait(ctx: &Context, keys: &[SessionKey]) -> Result<()> {
    for key in keys {
        sessions::delete(ctx, &ctx.origin(), key).await?;
        let has_no_open_runs = || async { Ok(ctx.read().await?.open_runs(Some(key)).await?.is_empty()) };
        wait_until_stopped(has_no_open_runs, problem::turn_not_stopped_yet()).await?;
    }
    Ok(())
}

/// Deletes the replays of these sessions' turns, which repeat their content, and returns their sessions.
async fn stop_replays(ctx: &Context, change: &mut Change, keys: &[SessionKey]) -> Result<Vec<SessionKey>> {
    let reader = ctx.read().await?;
    change.expect_at_most(0, SessionEventType::MadeForTesting, reader.position);
    let replays = replays::made_from(&reader, keys).await?;
    delete_and_wait(ctx, &replays).await.map(|()| replays)
}

/// Deletes the session, waits for its runs to stop, and then takes out all that was written in it and in its
/// other versions. `with_parents`
/// does the same for the sessions that it was forked from.
pub async fn erase_session(
    ctx: &Context,
    origin: &CommandOrigin,
    key: &SessionKey,
    with_parents: bool,
    originals: Originals,
) -> Result<ErasureReport> {
    let parents = if with_parents { copies::ancestors(&ctx.unrestricted(), key).await? } else { Vec::new() };
    for key in [key].into_iter().chain(parents.iter().map(|parent| &parent.key)) {
        people::require_access(ctx, &Resource::session(key), Access::Manage).await?;
    }
    // Other people's forks may hold copies, which must go too.
    let (caller, ctx) = (ctx, &ctx.unrestricted());
    let commit = ctx.store().commit(origin, |change| add_erasure(ctx, change, key, with_parents, originals)).await?;
    let mut report = copies::report_removal(ctx, commit, originals).await?;
    for version in ctx.read().await?.chat_versions(key).await?.0 {
        let mut copies = copies::copies_in_relatives(caller, &version.key).await?;
        copies.retain(|copy| !report.unreached.contains(copy));
        report.unreached.extend(copies);
    }
    Ok(report)
}

async fn add_erasure(
    ctx: &Context,
    mut change: Change,
    key: &SessionKey,
    with_parents: bool,
    originals: Originals,
) -> Result<Change> {
    let parents = if with_parents { copies::ancestors(ctx, key).await? } else { Vec::new() };
    let named: Vec<_> = parents.into_iter().map(|parent| parent.key).chain([key.clone()]).collect();
    let mut erased = Vec::from_iter(versions::with_other_versions(ctx, &mut change, &named).await?);
    delete_and_wait(ctx, &erased).await?;
    erased.extend(stop_replays(ctx, &mut change, &erased).await?);

    let removal = Removal { session: Some(key), dispatch: None, erased: erased.clone(), originals };

    let plan = async {
        let mut parts = Vec::new();
        for key in &erased {
            parts.extend(parts_of_session(ctx, key).await?);
        }
        plan_erasure(ctx, parts).await
    };
    rewrite_log(ctx, change, removal, plan).await
}

/// Stops the dispatch, and erases its goal, its plan and its steps' turns. Sessions that were created for it are erased
/// completely.
pub async fn erase_dispatch(ctx: &Context, origin: &CommandOrigin, id: &DispatchId) -> Result<ErasureReport> {
    ctx.store().load(Dispatch::stream(id)).await?.spec()?;
    let ctx = &ctx.unrestricted();
    let decide = |mut change: Change| async {
        let user_origin = ctx.origin();
        dispatches::stop(ctx, &user_origin, id).await?;
        let has_ended = || async { Ok(ctx.store().load(Dispatch::stream(id)).await?.ending.is_some()) };
        wait_until_stopped(has_ended, problem::dispatch_not_ended_yet()).await?;
        let dispatch = ctx.store().load(Dispatch::stream(id)).await?;
        let attempts = || dispatch.progress.iter().flat_map(|progress| &progress.attempts);
        let is_for_crew = matches!(dispatch.spec()?.purpose, DispatchPurpose::Crew { .. });
        let mut erased = Vec::new();
        let mut parts = vec![Part::All(Filter {
            stream_type: Some(Dispatch::TYPE.into()),
            stream_id: Some(id.to_string()),
            ..Filter::default()
        })];
        for key in attempts().map(|attempt| &attempt.session).collect::<BTreeSet<_>>() {
            if !is_for_crew {
                sessions::delete(ctx, &user_origin, key).await?;
                erased.push(key.clone());
            }
            let reader = ctx.read().await?;
            if !reader.open_runs(Some(key)).await?.is_empty() {
                return Err(CommandError::Conflict(problem::session_in_another_turn()).into());
            }
            if is_for_crew {
                parts.extend(parts_of_runs(ctx, key, attempts().map(|attempt| attempt.run.clone()).collect()).await?);
            } else {
                parts.extend(parts_of_session(ctx, key).await?);
            }
        }
        let sessions = Vec::from_iter(attempts().map(|attempt| attempt.session.clone()).collect::<BTreeSet<_>>());
        for replay in stop_replays(ctx, &mut change, &sessions).await? {
            parts.extend(parts_of_session(ctx, &replay).await?);
            erased.push(replay);
        }
        parts.extend(deliveries_that_started(ctx, "dispatchId", id.as_str()).await?);
        if is_for_crew {
            parts.extend(review_cards(ctx, id).await?);
        }
        let removal = Removal { session: None, dispatch: Some(id), erased, originals: Originals::Keep };
        rewrite_log(ctx, change, removal, plan_erasure(ctx, parts)).await
    };
    copies::report_removal(ctx, ctx.store().commit(origin, decide).await?, Originals::Keep).await
}

pub async fn redact(ctx: &Context, origin: &CommandOrigin, text: &str, originals: Originals) -> Result<ErasureReport> {
    let ctx = &ctx.unrestricted();
    let redacted_text = RedactedText::new(text)?;
    let unwritable_log = parking_lot::Mutex::new(None);
    let decide = |change: Change| async {
        let removal = Removal { session: None, dispatch: None, erased: Vec::new(), originals };
        let plan = async {
            let mut plan = plan_redaction(ctx, &redacted_text).await?;
            plan.sessions.extend(imports_that_had(ctx, text).await?);
            *unwritable_log.lock() = log_files::hide_in_logs(ctx, &redacted_text).await.err();
            Ok(plan)
        };
        fingerprints::store_fingerprint(ctx, rewrite_log(ctx, change, removal, plan).await?, text).await
    };
    let mut report = copies::report_removal(ctx, ctx.store().commit(origin, decide).await?, originals).await?;
    report.unreached.extend(unwritable_log.into_inner().map(|error| problem::copy_in_logs(&error).to_string()));
    report.unreached.extend(trash::items_containing(ctx, text).await?);
    Ok(report)
}

/// The imported sessions that lost this text in an earlier redaction. Their originals may still have it.
async fn imports_that_had(ctx: &Context, text: &str) -> Result<Vec<SessionKey>> {
    let mut sessions = BTreeSet::new();
    let mut imports = Vec::new();
    for redaction in fingerprints::earlier_redactions_of(ctx, text).await? {
        sessions.extend(ctx.store().replaced_by(&redaction).await?.iter().filter_map(|entry| entry.subject.clone()));
    }
    for key in sessions {
        if ctx.store().load(Session::stream(&key)).await?.origin().is_some() {
            imports.push(key);
        }
    }
    Ok(imports)
}

async fn rewrite_log(
    ctx: &Context,
    mut change: Change,
    removal: Removal<'_>,
    plan: impl Future<Output = Result<RedactionPlan>>,
) -> Result<Change> {
    let Removal { session, dispatch, erased, originals } = removal;
    // The stream's version and the head are taken before the log is read. The change then starts again if another
    // redaction happens meanwhile, or a new turn, fork or job run that may have been given the content.
    let mut stream = change.extend(Redaction::stream(session)).await?;
    let since = ctx.store().head().await?;
    let mut plan = plan.await?;
    let affected = copies::sessions_affected(ctx, &plan, &erased).await?;
    // A redaction has searched every request for its text. An erasure cannot tell which ones repeat what it removes.
    if session.is_some() || dispatch.is_some() {
        erase_model_input(ctx, &mut plan, &affected).await?;
        change.expect_at_most(0, CaseEventType::Saved, since);
        for key in plan.sessions.iter().filter(|key| !erased.contains(key)) {
            cases::delete_erased(ctx, &mut change, key, &plan.streams).await?;
        }
    }
    for key in &affected {
        copies::outdate_copies(&mut change, key, originals).await?;
    }
    for key in &erased {
        change.execute(Session::stream(key), SessionCommand::Erase).await?;
    }
    change.expect_none_in(affected.into_iter().collect(), RunEventType::Requested, since);
    change.expect_at_most(0, SessionEventType::Forked, since);
    change.expect_at_most(0, DispatchEventType::Retried, since);
    if plan.changes_a_job {
        change.expect_at_most(0, JobEventType::Began, since);
    }
    let replacements = change.replace_payloads(plan);
    let redacted = RedactionEvent::Redacted {
        session_key: session.cloned(),
        dispatch: dispatch.cloned(),
        requests_before: None,
        replacements,
    };
    change.decide(&mut stream, redacted).await?;
    Ok(change)
}
