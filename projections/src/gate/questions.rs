//! The questions that turns have asked, open and settled.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::chat::run::{Run, RunEvent};
use studio_domain::gate::question::QuestionPrompt;
use studio_domain::{Actor, Aggregate, Event, Millis, Position, QuestionId, RunId, SessionKey};
use utoipa::ToSchema;

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum QuestionStatus {
    Pending,
    Answered,
    Expired,
    /// Its turn ended while it waited.
    Cancelled,
}

impl QuestionStatus {
    fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Answered => "answered",
            Self::Expired => "expired",
            Self::Cancelled => "cancelled",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct QuestionRow {
    pub id: QuestionId,
    pub session_key: SessionKey,
    pub run_id: RunId,
    pub position: Position,
    pub prompt: QuestionPrompt,
    pub status: QuestionStatus,
    pub answer: Option<String>,
    pub answered_by: Option<Actor>,
    pub asked_at: Millis,
    pub expires_at: Option<Millis>,
    pub settled_at: Option<Millis>,
}

impl Projection for QuestionRow {
    const NAME: &str = "questions";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[Run::TYPE];
    const COLUMNS: &[Column<Self>] = &[
        Column::Text("session_key", |row| Some(row.session_key.as_str())),
        Column::Text("run_id", |row| Some(row.run_id.as_str())),
        Column::Text("status", |row| Some(row.status.as_str())),
    ];
    const INDEXES: &[&str] = &["session_key, position", "status, position", "run_id", "position"];

    fn position(&self) -> Position {
        self.position
    }

    fn key(decoded: &DecodedEvent) -> Option<String> {
        let Event::Run(event) = &decoded.event else { return None };
        event.question_id().map(ToString::to_string)
    }

    fn reduce(row: Option<Self>, decoded: &DecodedEvent) -> Option<Self> {
        let DecodedEvent { event: Event::Run(event), entry } = decoded else { return row };
        let settled = |row, status| Self { status, settled_at: Some(entry.occurred_at()), ..row };
        Some(match event.clone() {
            RunEvent::QuestionAsked { question_id, prompt, expires_at } => Self {
                id: question_id,
                session_key: decoded.session()?,
                run_id: RunId::new(&entry.stream_id),
                position: entry.position,
                prompt,
                status: QuestionStatus::Pending,
                answer: None,
                answered_by: None,
                asked_at: entry.occurred_at(),
                expires_at,
                settled_at: None,
            },
            RunEvent::QuestionAnswered { answer, .. } => Self {
                answer: Some(answer),
                answered_by: Some(entry.metadata.actor.clone()),
                ..settled(row?, QuestionStatus::Answered)
            },
            RunEvent::QuestionExpired { .. } => settled(row?, QuestionStatus::Expired),
            RunEvent::QuestionCancelled { .. } => settled(row?, QuestionStatus::Cancelled),
            _ => row?,
        })
    }
}

impl Reader<'_> {
    /// Newest first.
    pub async fn questions(
        &self,
        status: Option<QuestionStatus>,
        session: Option<&SessionKey>,
        page: Page,
    ) -> Result<Vec<QuestionRow>> {
        let select = Select::new(page).where_in("session_key", session.map(|key| vec![key.to_string()]));
        self.select(select.equal("status", json!(status))).await
    }
}
