//! The rules of the boards' columns.

use serde::{Deserialize, Serialize};
use studio_domain::teams::board::Board;
use studio_domain::{Aggregate, Event, Position, ProjectId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BoardRow {
    pub project: Option<ProjectId>,
    pub board: Board,
    position: Position,
}

impl Projection for BoardRow {
    const NAME: &str = "boards";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &[Board::TYPE];
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Board(event) = event else { return row };
        let new = || Self { project: event.project().cloned(), board: Board::default(), position: entry.position };
        let mut row = row.unwrap_or_else(new);
        row.board.evolve(event.clone());
        Some(row)
    }
}

impl Reader<'_> {
    /// The boards that have ever had a rule.
    pub async fn boards(&self) -> Result<Vec<BoardRow>> {
        self.select(Select::new(Page::ALL)).await
    }
}
