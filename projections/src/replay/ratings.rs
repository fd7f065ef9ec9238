//! Each person's thumb on a turn.

use serde::{Deserialize, Serialize};
use studio_domain::replay::rating::{Rating, RatingEvent, Thumb};
use studio_domain::{Aggregate, Event, Millis, Position, RunId, SessionKey, UserId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RatingRow {
    pub run: RunId,
    session_key: SessionKey,
    pub user: UserId,
    pub thumb: Option<Thumb>,
    pub note: Option<String>,
    pub at: Millis,
    position: Position,
}

impl Projection for RatingRow {
    const NAME: &str = "ratings";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &[Rating::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Text("session_key", |row| Some(row.session_key.as_str()))];
    const INDEXES: &[&str] = &["session_key"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, decoded @ DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Rating(RatingEvent::Rated { run, thumb, note }) = event.clone() else { return row };
        Some(Self {
            run,
            session_key: decoded.session()?,
            user: entry.user(),
            thumb,
            note,
            at: entry.occurred_at(),
            position: entry.position,
        })
    }
}

impl Reader<'_> {
    /// The ratings of a session's turns, those that it inherits among them. The newest comes first.
    pub async fn ratings_in(&self, session: &SessionKey) -> Result<Vec<RatingRow>> {
        let keys = self.lineage(session).await?.iter().map(|row| row.key.to_string()).collect();
        let mut rows: Vec<RatingRow> = self.select(Select::new(Page::ALL).where_in("session_key", Some(keys))).await?;
        rows.retain(|row| row.thumb.is_some());
        Ok(rows)
    }
}
