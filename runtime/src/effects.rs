//! Effects on this machine, such as writing a file. Each is carried out first and recorded afterwards, so the log
//! holds only what really happened.

use std::io;
use std::time::Duration;

use studio_domain::hermes::host_events::{Host, HostEvent};
use studio_domain::workspace::trash::{TrashEntry, TrashEvent};
use studio_domain::{Event, EventType, Position, TrashId};
use studio_store::{Change, CommandOrigin, Commit, Filter, new_id};
use tokio::sync::OnceCell;

use crate::hermes::homes::Home;
use crate::hermes::revisions;
use crate::{Context, Error, Result};

/// Runs blocking I/O on a thread where it does not hold up async tasks.
pub(crate) async fn run_blocking<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> Result<T> {
    Ok(tokio::task::spawn_blocking(work).await.map_err(|error| Error::Internal(error.to_string()))??)
}

/// Runs `work` as a task of its own, so that a caller who disconnects cannot leave it half done.
pub(crate) async fn run_to_end<T: Send + 'static>(work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
    tokio::spawn(work).await.map_err(|error| Error::Internal(error.to_string()))?
}

/// The result of an effect: a value for its caller, and the events that record it.
pub(crate) struct EffectResult<T> {
    pub outcome: T,
    pub events: Vec<HostEvent>,
    /// The revision that the effect restored, if any.
    pub restores: Option<Position>,
    /// The items that the effect moved into or out of the trash.
    pub trash: Vec<(TrashId, TrashEvent)>,
}

impl<T> EffectResult<T> {
    pub fn new(outcome: T, events: impl IntoIterator<Item = HostEvent>) -> Self {
        Self { outcome, events: events.into_iter().collect(), restores: None, trash: Vec::new() }
    }
}

pub struct RecordedEffect<T> {
    pub commit: Commit,
    /// `None` if the command repeated an idempotency key, in which case the effect was not run.
    pub outcome: Option<T>,
}

/// Runs the effect once, and records it together with the revisions that it made in `home`. Both happen in a spawned
/// task, so a caller who disconnects cannot leave an effect unrecorded.
pub(crate) async fn run_and_record<T: Send + Sync + 'static>(
    ctx: &Context,
    origin: &CommandOrigin,
    home: Option<&Home>,
    effect: impl Future<Output = Result<EffectResult<T>>> + Send + 'static,
) -> Result<RecordedEffect<T>> {
    let ctx = ctx.clone();
    let origin = origin.clone();
    let home = home.cloned();
    let work = async move {
        let mut locked_home = None;
        if let Some(home) = &home {
            let mut homes = ctx.state().tracked_homes.lock().await;
            revisions::record_outside_changes(&ctx, &mut homes, home, Duration::ZERO).await?;
            locked_home = Some((homes, home));
        }
        let effect = parking_lot::Mutex::new(Some(effect));
        let first_result = OnceCell::new();
        let run_effect = || async {
            let effect = effect.lock().take().ok_or_else(|| Error::Internal("an effect was had twice".into()))?;
            let result = effect.await?;
            let changes = match &locked_home {
                Some((homes, home)) => homes.changes(home, Duration::ZERO).await?,
                None => Vec::new(),
            };
            Ok::<_, Error>((result, changes))
        };
        // The store may call this again after a conflict, and must then reuse the effect's first result.
        let decide = |mut change: Change| async {
            let (result, changes) = first_result.get_or_try_init(run_effect).await?;
            let mut host = change.create(Host::stream(&new_id()));
            for event in &result.events {
                change.decide(&mut host, event.clone()).await?;
            }
            for (id, event) in &result.trash {
                change.execute(TrashEntry::stream(id), event.clone()).await?;
            }
            if let Some((homes, home)) = &locked_home {
                let author = revisions::Author::Sender { restores: result.restores };
                revisions::record_revisions(&ctx, &mut change, homes, home, changes, author).await?;
            }
            Ok::<_, Error>(change)
        };
        let commit = ctx.store().commit(&origin, decide).await?;
        let (result, changes) = first_result.into_inner().unzip();
        if let Some((homes, home)) = &mut locked_home {
            homes.accept(home, changes.unwrap_or_default());
        }
        Ok(RecordedEffect { commit, outcome: result.map(|result| result.outcome) })
    };
    run_to_end(work).await
}

/// Like [`run_and_record`], for a blocking effect on the files of a home.
pub(crate) async fn change_home<T: Send + Sync + 'static>(
    ctx: &Context,
    origin: &CommandOrigin,
    home: &Home,
    effect: impl FnOnce(&Home) -> io::Result<EffectResult<T>> + Send + 'static,
) -> Result<RecordedEffect<T>> {
    let owned_home = home.clone();
    run_and_record(ctx, origin, Some(home), run_blocking(move || effect(&owned_home))).await
}
pub(crate) async fn record_host_event(ctx: &Context, origin: &CommandOrigin, event: HostEvent) -> Result<Commit> {
    Ok(ctx.store().execute(origin, Host::stream(&new_id()), event).await?)
}

/// The latest host events of these types, newest first.
pub(crate) async fn host_events(ctx: &Context, types: &[EventType<'_>], limit: usize) -> Result<Vec<HostEvent>> {
    let event_types = types.iter().copied().map(String::from).collect();
    let entries = ctx.store().read(&Filter { event_types, newest_first: true, ..Filter::default() }, limit).await?;
    let host_events = entries.iter().filter_map(|entry| match entry.event() {
        Ok(Event::Host(event)) => Some(event),
        _ => None,
    });
    Ok(host_events.collect())
}
