//! Advances one dispatch whenever one of its runs ends or passes its time limit.

use std::time::Duration;

use studio_domain::chat::run::RunEvent;
use studio_domain::teams::crew::CrewEventType;
use studio_domain::teams::dispatch::{Dispatch, DispatchEventType, DispatchPurpose};
use studio_domain::{Actor, Aggregate, UserId};
use studio_projections::teams::dispatches::DispatchRow;
use studio_store::{Change, CommandOrigin, Entry, Filter, Loaded, now};

use super::RETRY;
use super::advance::Advance;
use crate::access::people;
use crate::{Context, Result};

pub(super) async fn drive(ctx: Context, row: DispatchRow) {
    if let Err(error) = follow(&ctx, &row).await {
        tracing::warn!("this node has let go of dispatch {}: {error}", row.id);
        tokio::time::sleep(RETRY).await;
    }
}

async fn follow(ctx: &Context, row: &DispatchRow) -> Result<()> {
    let store = ctx.store();

    let mut tail = store.tail_from_now();
    // The state is kept between iterations, so that a long workflow's last step costs no more than its first.
    let mut state = store.load(Dispatch::stream(&row.id)).await?;
    while state.ending.is_none() {
        let seen = *store.watch_head().borrow();
        let deadline = parking_lot::Mutex::new(None);
        let user = requester(ctx, row).await?;
        let decide = |change: Change| async {
            let current = store.refresh(state.clone()).await?;
            // Someone else has stepped in since. Their event wakes the loop, which then acts for them.
            if requester(ctx, row).await? != user {
                return Ok(change);
            }
            let mut advance = Advance::resume(ctx, change, &row.id, current).await?;
            *deadline.lock() = advance.settle_steps().await?;
            advance.finish().await
        };
        let origin = CommandOrigin::caused_by(Actor::system(), &row.correlation_id, row.position).on_behalf_of(&user);
        let commit = store.commit(&origin, decide).await?;
        state = store.refresh(state).await?;
        if state.ending.is_some() {
            break;
        }
        let is_own_event = |entry: &Entry| commit.entries.iter().any(|written| written.position == entry.position);
        let relevant_event =
            tail.wait_for(|entry| entry.position > seen && !is_own_event(entry) && concerns(entry, row, &state));
        let time_limit = deadline.into_inner().map_or(Duration::MAX, |deadline| now().until(deadline));
        tokio::time::timeout(time_limit, relevant_event).await.ok();
    }
    Ok(())
}

/// Whoever has last started, retried or edited the dispatch. Each of those can change what its steps are told, so the
/// steps must not keep the rights of an earlier person.
async fn requester(ctx: &Context, row: &DispatchRow) -> Result<UserId> {
    if people::is_alone(ctx).await? {
        return Ok(UserId::first_owner());
    }
    let latest = Filter {
        stream_type: Some(Dispatch::TYPE.into()),
        stream_id: Some(row.id.to_string()),
        event_types: [
            DispatchEventType::Started,
            DispatchEventType::Retried,
            DispatchEventType::GoalChanged,
            DispatchEventType::StepEdited,
        ]
        .map(String::from)
        .into(),
        newest_first: true,
        ..Filter::default()
    };
    Ok(ctx.store().read(&latest, 1).await?.pop().ok_or_else(Dispatch::not_found)?.user())
}

fn concerns(entry: &Entry, row: &DispatchRow, state: &Loaded<Dispatch>) -> bool {
    match entry.event_type() {
        kind if RunEvent::STARTS_OF_WORK.contains(&kind) || RunEvent::ENDINGS.contains(&kind) => {
            state.running_steps().any(|(_, attempt)| attempt.run.as_str() == entry.stream_id)
        }
        CrewEventType::StatusChanged => {
            matches!(&row.spec.purpose, DispatchPurpose::Crew { crew, .. } if crew.as_str() == entry.stream_id)
        }
        _ => entry.stream_id == row.id.as_str(),
    }
}
