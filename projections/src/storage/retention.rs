//! The retention policy, and what it has to know of the chats.

use serde::{Deserialize, Serialize};
use studio_domain::storage::expiry::SessionAge;
use studio_domain::storage::retention::{ExpiredCounts, Retention, RetentionEvent, RetentionPolicy};
use studio_domain::{Aggregate, Event, Millis, Position, SessionKey};
use studio_store::sql::{Row, Sql};

use crate::chat::sessions::SessionRow;
use crate::framework::projection::Column;
use crate::{DecodedEvent, Projection, Reader, Result};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RetentionRow {
    pub policy: RetentionPolicy,
    /// The time of the last pass under this policy, and what it erased.
    pub last_pass: Option<(Millis, ExpiredCounts)>,
    position: Position,
}

impl Projection for RetentionRow {
    const NAME: &str = "retention";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &[Retention::TYPE];
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Retention(event) = event else { return row };
        let mut row = row.unwrap_or(Self { position: entry.position, ..Self::default() });
        match event {
            RetentionEvent::Set { policy } => (row.policy, row.last_pass) = (*policy, None),
            RetentionEvent::Applied { erased } => row.last_pass = Some((entry.recorded_at, *erased)),
        }
        Some(row)
    }
}

impl Reader<'_> {
    pub async fn retention(&self) -> Result<RetentionRow> {
        Ok(self.get(&Retention::stream().id).await?.unwrap_or_default())
    }

    /// Of every session, whoever may see it. Oldest first. `informed` is left empty.
    pub async fn session_ages(&self) -> Result<Vec<SessionAge>> {
        const AGES: &str = "SELECT id, parent, chat, updated_at, pinned, erased, for_testing, position, team FROM sessions ORDER BY position";
        let age = |row: &Row| {
            Ok(SessionAge {
                key: SessionKey::new(row.get::<String>(0)?),
                parent: row.get::<Option<String>>(1)?.map(SessionKey::new),
                chat: row.get::<Option<String>>(2)?.map(SessionKey::new),
                last_used: Millis(row.get(3)?),
                position: Position(row.get(7)?),
                is_of_team: row.get::<Option<&str>>(8)?.is_some(),
                informed: Vec::new(),
                is_pinned: row.get::<i64>(4)? == 1,
                is_erased: row.get::<i64>(5)? == 1,
                is_for_testing: row.get::<i64>(6)? == 1,
            })
        };
        self.query::<SessionRow>(&Sql::new(AGES)).await?.iter().map(age).collect()
    }
}
