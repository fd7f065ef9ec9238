//! Following the log as one person.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::Stream;
use studio_domain::access::sharing::{Sharing, SharingEvent};
use studio_domain::access::visibility::Resource;
use studio_domain::chat::run::Run;
use studio_domain::{Aggregate, Event, Position};
use studio_projections::approvals::requests::ApprovalRow;
use studio_store::{Entry, Tail};
use tokio::sync::watch;

use crate::{Context, Result};

/// An admin's look ends without an event, so what is known is not kept for longer than this.
const KNOWN_FOR: Duration = Duration::from_secs(10);

pub struct VisibleTail {
    tail: Tail,
    /// `None` for someone who sees everything.
    filter: Option<Box<Checker>>,
}

struct Checker {
    ctx: Context,
    shares: watch::Receiver<Position>,
    known: HashMap<Resource, bool>,
    known_since: Instant,
    /// The entry whose check was cancelled or has failed.
    unchecked: Option<Arc<Entry>>,
}

impl Checker {
    async fn may_see(&mut self, entry: &Entry) -> Result<bool> {
        if self.shares.has_changed().unwrap_or(true) || self.known_since.elapsed() > KNOWN_FOR {
            self.shares.mark_unchanged();
            self.known.clear();
            self.known_since = Instant::now();
        }
        let resource = entry.resource();
        let is_visible = match self.known.get(&resource) {
            // The first event of a stream can be what shows its resource to this person.
            Some(&known) if known || entry.sequence > 1 => known,
            _ => self.ctx.read().await?.without_timeout().access_to(&resource).await?.is_some(),
        };
        self.known.insert(resource, is_visible);
        Ok(is_visible || self.is_addressed_to_person(entry).await?)
    }

    /// Someone is told when they lose a chat, and an admin of a request that needs an approver.
    async fn is_addressed_to_person(&self, entry: &Entry) -> Result<bool> {
        let person = self.ctx.person();
        let may_be_request =
            person.role.is_admin() && entry.stream_type == Run::TYPE && entry.event_type.starts_with("approval.");
        if !may_be_request && entry.stream_type != Sharing::TYPE {
            return Ok(false);
        }
        Ok(match entry.event()? {
            Event::Sharing(SharingEvent::Withdrawn { with }) => person.holders().contains(&with.holder()),
            Event::Run(event) => match event.approval_id() {
                Some(id) => self.ctx.read().await?.without_timeout().get::<ApprovalRow>(id.as_str()).await?.is_some(),
                None => false,
            },
            _ => false,
        })
    }
}

impl VisibleTail {
    pub(super) fn new(ctx: &Context, tail: Tail) -> Self {
        let checker = || Checker {
            ctx: ctx.clone(),
            shares: ctx.store().watch_shares(),
            known: HashMap::new(),
            known_since: Instant::now(),
            unchecked: None,
        };
        Self { tail, filter: ctx.is_restricted().then(checker).map(Box::new) }
    }

    /// Safe to cancel, and to call again after an error.
    pub async fn next(&mut self) -> Result<Arc<Entry>> {
        let Some(checker) = &mut self.filter else { return Ok(self.tail.next().await?) };
        loop {
            let entry = if let Some(entry) = checker.unchecked.clone() { entry } else { self.tail.next().await? };
            checker.unchecked = Some(entry.clone());
            let is_visible = Box::pin(checker.may_see(&entry)).await?;
            checker.unchecked = None;
            if is_visible {
                return Ok(entry);
            }
        }
    }

    /// The same entries as a stream. It never ends, and continues after an error.
    pub fn into_stream(self) -> impl Stream<Item = Result<Arc<Entry>>> + Send {
        futures::stream::unfold(self, |mut tail| async { Some((tail.next().await, tail)) })
    }
}
