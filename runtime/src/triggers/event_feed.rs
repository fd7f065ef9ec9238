//! The events of some types, in order, for one trigger or webhook. Its place is kept so that a restart reads little again.
//! That is only a shortcut: the log says what has been delivered.

use std::collections::VecDeque;
use std::sync::Arc;

use studio_domain::Position;
use studio_store::{Entry, Filter, Pages};

use crate::{Context, Result};

pub(super) struct EventFeed<'a> {
    ctx: &'a Context,
    name: String,
    event_types: Vec<String>,
    /// Every matching event up to here has been returned, or is still to be read from `pages` or `page`.
    read_through: Position,
    pages: Option<Pages>,
    page: VecDeque<Arc<Entry>>,
    /// The event that was returned last. It counts as handled once the next is asked for.
    unsaved: Option<Arc<Entry>>,
}

impl<'a> EventFeed<'a> {
    pub async fn new(ctx: &'a Context, name: String, event_types: Vec<String>, after: Position) -> Result<Self> {
        let read_through = ctx.projections().cursor(&name).await?.max(after);
        Ok(Self { ctx, name, event_types, read_through, pages: None, page: VecDeque::new(), unsaved: None })
    }

    pub async fn next(&mut self) -> Result<Arc<Entry>> {
        loop {
            if let Some(entry) = self.page.pop_front() {
                self.unsaved = Some(entry.clone());
                return Ok(entry);
            }
            if let Some(handled) = self.unsaved.take() {
                self.ctx.projections().save_cursor(&self.name, &handled).await?;
            }
            if let Some(pages) = &mut self.pages
                && let Some(page) = pages.next().await?
            {
                self.page = page.into();
                continue;
            }
            let store = self.ctx.store();
            if self.pages.is_some() {
                let mut tail = store.tail(self.read_through, None);
                let next = tail.wait_for(|entry| self.event_types.contains(&entry.event_type)).await;
                self.read_through = next.position.previous();
            }
            let (after, until) = (self.read_through, store.head().await?);
            let filter =
                Filter { after, until: Some(until), event_types: self.event_types.clone(), ..Filter::default() };
            (self.pages, self.read_through) = (Some(store.small_pages(filter)), until);
        }
    }
}
