//! Each bot's chats, with all that it takes to go on after a restart.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use studio_domain::chat::ChatEvent;
use studio_domain::{Actor, Event, Position, SessionKey};

use crate::projection::Column;
use crate::select::Select;
use crate::{Fact, Page, Projection, Reader, Result};

/// Telegram hands over at most this many updates again.
const REMEMBERED: usize = 100;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChatRow {
    pub account: String,
    pub chat: String,
    /// The id that the platform has given it since.
    pub moved_to: Option<String>,
    pub session: SessionKey,
    /// Those before it that may still owe a reply, each with the position at which it was left.
    earlier: Vec<(SessionKey, Position)>,
    /// Who was last heard in it.
    pub user: Option<String>,
    /// The latest ids. They need not arrive in order.
    pub heard: Vec<String>,
    pub delivered: Position,
    /// The messages of the turn after that, by part.
    pub posted: BTreeMap<String, String>,
    position: Position,
}

impl ChatRow {
    /// Oldest first.
    pub fn sessions(&self) -> impl Iterator<Item = &SessionKey> {
        self.earlier.iter().map(|(session, _)| session).chain([&self.session])
    }
}

impl Projection for ChatRow {
    const NAME: &str = "chats";
    const VERSION: i64 = 3;
    const STREAMS: &[&str] = &["chat"];
    const COLUMNS: &[Column<Self>] = &[Column::Text("account", |row| Some(&row.account))];
    const INDEXES: &[&str] = &["account"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, Fact { entry, event }: &Fact) -> Option<Self> {
        let Event::Chat(event) = event else { return row };
        let mut row = match (row, event) {
            (None, ChatEvent::Bound { account, chat, session_key: session }) => Self {
                account: account.clone(),
                chat: chat.clone(),
                moved_to: None,
                session: session.clone(),
                earlier: Vec::new(),
                user: None,
                heard: Vec::new(),
                delivered: entry.position,
                posted: BTreeMap::new(),
                position: entry.position,
            },
            (row, _) => row?,
        };
        if matches!(event, ChatEvent::Bound { .. } | ChatEvent::Heard { .. }) && entry.metadata.actor != Actor::system()
        {
            row.user = entry.metadata.actor.as_str().split(' ').next().map(str::to_owned);
        }
        match event {
            ChatEvent::Bound { session_key: session, .. } if *session != row.session => {
                row.earlier.push((std::mem::replace(&mut row.session, session.clone()), entry.position));
            }
            ChatEvent::Heard { update } => {
                row.heard.push(update.clone());
                row.heard.drain(..row.heard.len().saturating_sub(REMEMBERED));
            }
            ChatEvent::Moved { to } => row.moved_to = Some(to.clone()),
            ChatEvent::Posted { part, message } => drop(row.posted.insert(part.clone(), message.clone())),
            ChatEvent::Delivered { through } => {
                (row.delivered, row.posted) = (*through, BTreeMap::new());
                row.earlier.retain(|(_, left)| left > through);
            }
            ChatEvent::Bound { .. } | ChatEvent::Refused { .. } => {}
        }
        Some(row)
    }
}

impl Reader<'_> {
    pub async fn chats(&self, account: &str) -> Result<Vec<ChatRow>> {
        self.select(Select::new(Page::ALL).within("account", Some(vec![account.to_owned()]))).await
    }
}
