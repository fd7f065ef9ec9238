//! Who answers a turn in a room, and why.

use serde::Serialize;
use studio_domain::chat::room::MAX_ROOM_TURNS;
use studio_projections::chat::turns::{RoomNames, Turn};
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RoomTurn {
    /// The name of the agent that answers.
    speaker: String,
    emoji: String,
    /// It has no message of a person. Its `text` is a note that passes the word on.
    is_handed_over: bool,
    /// The agent that mentioned it, if it was not the person.
    #[schema(required)]
    mentioned_by: Option<String>,
    /// Those who were mentioned and do not answer, because one message can lead to only `limit` turns.
    unanswered: Vec<String>,
    limit: u32,
}

impl RoomTurn {
    pub fn of(turn: &Turn) -> Option<Self> {
        let RoomNames { speaker, emoji, mentioned_by, unanswered } = turn.room.clone()?;
        Some(Self {
            speaker,
            emoji,
            is_handed_over: turn.is_handed_over(),
            mentioned_by,
            unanswered,
            limit: MAX_ROOM_TURNS,
        })
    }
}
