//! Where and how each login began. Whether it still holds is known only from its token.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use studio_domain::access::login::{Login, LoginEvent, LoginMethod};
use studio_domain::{Aggregate, Event, LoginId, Millis, Position};

use crate::framework::projection::Column;
use crate::{DecodedEvent, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LoginRow {
    pub id: LoginId,
    pub address: String,
    pub device: Option<String>,
    pub method: Option<LoginMethod>,
    pub began_at: Millis,
    pub position: Position,
}

impl Projection for LoginRow {
    const NAME: &str = "logins";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &[Login::TYPE];
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Login(LoginEvent::Succeeded { address, device, method, .. }) = event.clone() else { return row };
        let (began_at, position) = (entry.occurred_at(), entry.position);
        Some(Self { id: LoginId::new(&entry.stream_id), address, device, method, began_at, position })
    }
}

impl Reader<'_> {
    pub async fn logins(&self, ids: Vec<String>) -> Result<HashMap<String, LoginRow>> {
        self.by_id(ids, |row: &LoginRow| row.id.to_string()).await
    }
}
