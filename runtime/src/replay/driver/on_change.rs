//! Running the suites that are set to run when a memory file, a skill or a persona changes, or when a change to one waits
//! for review.

use std::time::Duration;

use studio_domain::hermes::revision::RevisionEventType;
use studio_domain::replay::proposal::ProposalEventType;
use studio_domain::replay::suite::SuiteEventType;
use studio_domain::replay::suite_run::{SuiteRunCause, SuiteRunEventType};
use studio_domain::teams::agent::AgentEventType;
use studio_domain::{Actor, Position, UserId};
use studio_projections::Page;
use studio_projections::replay::suite_runs::SuiteRunRow;
use studio_projections::replay::suites::SuiteRow;
use studio_store::{CommandOrigin, Entry};

use crate::access::people;
use crate::replay::learning_changes::Teachers;
use crate::replay::suite_runs::{self, RunChoices};
use crate::{Context, Error, Principal, Result};

/// The files of one skill are written one after another, and should be tried in one run.
const QUIET_TIME: Duration = Duration::from_secs(1);
const RUNS_SEARCHED: i64 = 50;

pub(super) async fn watch(ctx: &Context) -> Result<()> {
    let mut tail = ctx.store().tail_from_now();
    let may_make_due = |entry: &Entry| {
        matches!(
            entry.event_type(),
            RevisionEventType::Recorded
                | AgentEventType::Edited
                | ProposalEventType::Made
                | SuiteEventType::Changed
                | SuiteRunEventType::Completed
                | SuiteRunEventType::Stopped
                | SuiteRunEventType::BisectionEnded
        )
    };
    loop {
        for suite in ctx.read().await?.without_timeout().suites().await? {
            let Some((user, since)) = &suite.watched else { continue };
            match start_if_due(ctx, &suite, user, *since).await {
                // It is running already, or has no cases.
                Err(Error::Refused(why)) => tracing::debug!("the suite {} does not run: {why}", suite.id),
                started => started?,
            }
        }
        tail.wait_for(may_make_due).await;
        while tokio::time::timeout(QUIET_TIME, tail.wait_for(may_make_due)).await.is_ok() {}
    }
}

async fn start_if_due(ctx: &Context, suite: &SuiteRow, user: &UserId, since: Position) -> Result<()> {
    let Some(person) = people::find(ctx, user).await?.filter(|person| person.role.is_admin()) else { return Ok(()) };
    let ctx = &ctx.acting_as(Principal::Person(person.into()));
    let reader = ctx.read().await?.without_timeout();
    let cases = reader.cases_of(&suite.id).await?;
    let teachers = Teachers::of(ctx, &suite.spec.grid, &cases).await?;
    // A person's run of one case, or on another model, has not tested a change.
    let is_whole = |run: &SuiteRunRow| {
        run.spec.cause == SuiteRunCause::Change
            || (run.spec.grid == suite.spec.grid && run.spec.cases.len() >= cases.len())
    };
    let runs = reader.suite_runs(&suite.id, Page::last(RUNS_SEARCHED)).await?;
    let last_run = runs.into_iter().find(is_whole).map(|run| run.position);
    let changed = teachers.changes(ctx, since.max(last_run.unwrap_or_default()), None).await?.pop();
    let mut due = changed.map(|change| (SuiteRunCause::Change, change.position));
    for proposal in reader.pending_proposals().await?.into_iter().rev() {
        let can_be_tried = !proposal.change.files.is_empty() && teachers.lineages.contains(&proposal.change.lineage);
        if due.is_none()
            && can_be_tried
            && reader.suite_runs_on(&proposal.id).await?.iter().all(|run| run.spec.suite != suite.id)
        {
            due = Some((SuiteRunCause::Proposal { proposal: proposal.id }, proposal.position));
        }
    }
    let Some((cause, position)) = due else { return Ok(()) };
    let correlation =
        ctx.store().entry(position).await?.map(|entry| entry.metadata.correlation_id.clone()).unwrap_or_default();
    let origin = CommandOrigin::caused_by(Actor::system(), &correlation, position).on_behalf_of(user);
    suite_runs::start(ctx, &origin, &suite.id, &RunChoices::default(), cause).await.map(drop)
}
