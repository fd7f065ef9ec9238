//! A handle on the log that loads and appends only what one person may.

use std::sync::Arc;

use futures::future::BoxFuture;
use studio_domain::Event;
use studio_domain::access::visibility::Resource;

use crate::{Change, Result, Store};

pub trait StreamGuard: Send + Sync {
    /// A stream that this says no to is loaded as if it had no events.
    fn may_load<'a>(&'a self, resource: &'a Resource) -> BoxFuture<'a, Result<bool>>;

    /// Fails if the change must not be appended.
    fn check_events(&self, events: Vec<(Resource, Event)>) -> BoxFuture<'_, Result<()>>;
}

impl Store {
    /// The same log, behind a guard. Reading events by a [`crate::Filter`] is not guarded.
    pub fn guarded_by(&self, guard: Arc<dyn StreamGuard>) -> Self {
        Self { state: self.state.clone(), guard: Some(guard) }
    }

    pub(crate) async fn may_load(&self, resource: impl FnOnce() -> Resource) -> Result<bool> {
        if let Some(guard) = &self.guard { guard.may_load(&resource()).await } else { Ok(true) }
    }

    pub(crate) async fn check_change(&self, change: &Change) -> Result<()> {
        let Some(guard) = &self.guard else { return Ok(()) };
        let mut events = Vec::new();
        for pending in &change.events {
            let stream = &pending.stream;
            let event = Event::decode(stream.kind, &pending.event_type, &pending.event_version, &pending.payload)?;
            events.push((Resource::of_stream(stream.kind, &stream.id, pending.subject.as_ref()), event));
        }
        guard.check_events(events).await
    }
}
