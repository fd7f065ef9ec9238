//! Personal API tokens.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::access::api_token::{ApiToken, ApiTokenEvent};
use studio_domain::access::role::TokenScope;
use studio_domain::{Aggregate, ApiTokenId, Event, Millis, Position, UserId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ApiTokenRow {
    pub id: ApiTokenId,
    pub user: UserId,
    pub name: String,
    pub scopes: Vec<TokenScope>,
    pub created_at: Millis,
    pub expires_at: Option<Millis>,
    pub revoked: bool,
    pub position: Position,
}

impl Projection for ApiTokenRow {
    const NAME: &str = "api_tokens";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &[ApiToken::TYPE];
    const COLUMNS: &[Column<Self>] =
        &[Column::Text("user_id", |row| Some(row.user.as_str())), Column::Int("revoked", |row| row.revoked.into())];
    const INDEXES: &[&str] = &["user_id, position"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::ApiToken(event) = event else { return row };
        Some(match event.clone() {
            ApiTokenEvent::Created { name, scopes, expires_at } => Self {
                id: ApiTokenId::new(&entry.stream_id),
                user: entry.user(),
                name,
                scopes,
                created_at: entry.occurred_at(),
                expires_at,
                revoked: false,
                position: entry.position,
            },
            ApiTokenEvent::Revoked {} => Self { revoked: true, ..row? },
        })
    }
}

impl Reader<'_> {
    /// Those that have not been revoked, newest first.
    pub async fn api_tokens(&self, user: &UserId) -> Result<Vec<ApiTokenRow>> {
        let of_user = Select::new(Page::ALL).where_in("user_id", Some(vec![user.to_string()]));
        self.select(of_user.equal("revoked", json!(0))).await
    }
}
