//! One person's thumb up or down on a turn.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::{aggregate, trimmed_name};
use crate::event::events;
use crate::{CommandError, RunId, SessionKey, StreamId, UserId};

const MAX_NOTE: usize = 4000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Thumb {
    Up,
    Down,
}

events! {
    pub enum RatingEvent, RatingEventType {
        /// A null `thumb` takes the rating back.
        "turn.rated" text("note") => Rated { run: RunId, thumb: Option<Thumb>, note: Option<String> },
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Rating {
    thumb: Option<Thumb>,
    note: Option<String>,
}

aggregate!(Rating, "rating", RatingEvent, RatingEvent);

impl Rating {
    pub fn stream(run: &RunId, session: &SessionKey, user: &UserId) -> StreamId<Self> {
        StreamId::new(&format!("{run}.{user}"), Some(session))
    }

    fn decide(&self, RatingEvent::Rated { run, thumb, note }: RatingEvent) -> Result<Vec<RatingEvent>, CommandError> {
        let note = trimmed_name("note", note.filter(|_| thumb.is_some()), MAX_NOTE)?;
        Ok(Vec::from_iter(((thumb, &note) != (self.thumb, &self.note)).then_some(RatingEvent::Rated {
            run,
            thumb,
            note,
        })))
    }

    fn evolve(&mut self, RatingEvent::Rated { thumb, note, .. }: RatingEvent) {
        *self = Self { thumb, note };
    }
}
