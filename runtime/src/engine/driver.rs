//! Moves one dispatch on whenever one of its runs ends or overruns.

use std::time::Duration;

use studio_domain::Actor;
use studio_domain::dispatch::{Dispatch, Purpose};
use studio_domain::run::RunEvent;
use studio_projections::dispatches::DispatchRow;
use studio_store::{Change, Entry, Loaded, Origin, now};

use super::{Advance, RETRY};
use crate::{Result, Studio};

pub(super) async fn drive(studio: Studio, row: DispatchRow) {
    if let Err(error) = follow(&studio, &row).await {
        tracing::warn!("this node has let go of dispatch {}: {error}", row.id);
        tokio::time::sleep(RETRY).await;
    }
}

async fn follow(studio: &Studio, row: &DispatchRow) -> Result<()> {
    let store = &studio.store;
    let origin = Origin::following(Actor::system(), &row.correlation_id, row.position);
    let mut tail = store.tail_from_now();
    // Kept between moves, so that a long workflow's last step costs no more than its first.
    let mut state = store.load(Dispatch::stream(&row.id)).await?;
    while state.ending.is_none() {
        let (seen, deadline) = (*store.watch_head().borrow(), parking_lot::Mutex::new(None));
        let decide = |change: Change| async {
            let mut advance = Advance::resume(studio, change, &row.id, store.refresh(state.clone()).await?).await?;
            *deadline.lock() = advance.observe().await?;
            advance.finish().await
        };
        let made = store.commit(&origin, decide).await?;
        state = store.refresh(state).await?;
        if state.ending.is_some() {
            break;
        }
        let is_ours = |entry: &Entry| made.entries.iter().any(|own| own.position == entry.position);
        let news = tail.wait_for(|entry| entry.position > seen && !is_ours(entry) && concerns(entry, row, &state));
        let patience = deadline.into_inner().map_or(Duration::MAX, |deadline| now().until(deadline));
        tokio::time::timeout(patience, news).await.ok();
    }
    Ok(())
}

fn concerns(entry: &Entry, row: &DispatchRow, state: &Loaded<Dispatch>) -> bool {
    match entry.event_type.as_str() {
        kind if kind == "run.started" || RunEvent::ENDINGS.contains(&kind) => {
            state.underway().any(|(_, attempt)| attempt.run.as_str() == entry.stream_id)
        }
        "crew.status_changed" => {
            matches!(&row.order.purpose, Purpose::Crew { crew, .. } if crew.as_str() == entry.stream_id)
        }
        _ => entry.stream_id == row.id.as_str(),
    }
}
