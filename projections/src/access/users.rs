//! The people who have an account. Everyone may know their names and roles.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use studio_domain::access::user::{User, is_same_name};
use studio_domain::access::visibility::Resource;
use studio_domain::{Aggregate, Event, Millis, Position, UserId};
use studio_store::Entry;

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UserRow {
    pub id: UserId,
    pub user: User,
    pub position: Position,
    /// `None` for the first owner, while the log has no event about them.
    pub created_at: Option<Millis>,
}

impl UserRow {
    fn first_owner() -> Self {
        Self { id: UserId::first_owner(), user: User::first_owner(), position: Position::START, created_at: None }
    }
}

impl Projection for UserRow {
    const NAME: &str = "users";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &[User::TYPE];
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn resource(_: &Entry) -> Resource {
        Resource::open()
    }

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::User(event) = event else { return row };
        let mut row = row.unwrap_or_else(|| Self {
            id: UserId::new(&entry.stream_id),
            user: User::default(),
            position: entry.position,
            created_at: Some(entry.occurred_at()),
        });
        row.user.apply(event.clone());
        Some(row)
    }
}

impl Reader<'_> {
    /// Oldest first.
    pub async fn users(&self) -> Result<Vec<UserRow>> {
        let mut rows: Vec<UserRow> = self.unrestricted().select(Select::new(Page::ALL)).await?;
        if !rows.iter().any(|row| row.id.is_first_owner()) {
            rows.push(UserRow::first_owner());
        }
        rows.reverse();
        Ok(rows)
    }

    pub async fn user(&self, id: &UserId) -> Result<Option<UserRow>> {
        Ok(self.unrestricted().get(id.as_str()).await?.or_else(|| id.is_first_owner().then(UserRow::first_owner)))
    }

    pub async fn user_named(&self, name: &str) -> Result<Option<UserRow>> {
        Ok(self.users().await?.into_iter().find(|row| is_same_name(&row.user.name, name)))
    }

    /// The names that these people have now. The first owner has none while they are alone.
    pub async fn names_of(&self, users: impl IntoIterator<Item = UserId>) -> Result<HashMap<UserId, String>> {
        let is_named = |user: &UserId| self.sight.is_some() || !user.is_first_owner();
        let mut ids: Vec<_> = users.into_iter().filter(is_named).map(|user| user.to_string()).collect();
        ids.sort_unstable();
        ids.dedup();
        if ids.is_empty() {
            return Ok(HashMap::new());
        }
        let rows = self.unrestricted().in_the_present().await?.by_id(ids, |row: &UserRow| row.id.to_string()).await?;
        Ok(rows.into_values().map(|row| (row.id, row.user.name)).collect())
    }
}
