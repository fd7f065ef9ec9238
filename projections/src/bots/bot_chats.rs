//! Each bot's chats, with everything that is needed to continue after a restart.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use studio_domain::bots::bot_chat::{BotChat, BotChatEvent};
use studio_domain::{Actor, Aggregate, Event, Position, SessionKey};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

/// Telegram redelivers at most this many updates.
const MAX_REMEMBERED_UPDATES: usize = 100;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BotChatRow {
    pub account: String,
    pub chat: String,
    /// The chat's new id, if the platform has changed it.
    pub moved_to: Option<String>,
    pub session: SessionKey,
    /// Earlier sessions whose replies may still be undelivered, each with the position at which the chat left it.
    earlier: Vec<(SessionKey, Position)>,
    /// The user who last wrote in the chat.
    pub user: Option<String>,
    /// The ids of the most recently handled updates. Updates need not arrive in order, so the last id alone is not
    /// enough.
    #[serde(rename = "heard")]
    pub handled_updates: Vec<String>,
    /// The position of the request of the last turn that was fully delivered.
    pub delivered: Position,
    /// The platform's messages that show the turn after `delivered`, by part.
    pub posted: BTreeMap<String, String>,
    /// The chat began before there were modes, and its bot has not been given the default mode since.
    pub keeps_full_mode: bool,
    position: Position,
}

impl BotChatRow {
    /// Oldest first.
    pub fn sessions(&self) -> impl Iterator<Item = &SessionKey> {
        self.earlier.iter().map(|(session, _)| session).chain([&self.session])
    }
}

impl Projection for BotChatRow {
    const NAME: &str = "chats";
    const VERSION: i64 = 5;
    const STREAMS: &[&str] = &[BotChat::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Text("account", |row| Some(&row.account))];
    const INDEXES: &[&str] = &["account"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::BotChat(event) = event else { return row };
        let mut row = match (row, event) {
            (None, BotChatEvent::Bound { account, chat, session_key: session, keeps_full_mode }) => Self {
                account: account.clone(),
                chat: chat.clone(),
                moved_to: None,
                session: session.clone(),
                earlier: Vec::new(),
                user: None,
                handled_updates: Vec::new(),
                delivered: entry.position,
                keeps_full_mode: *keeps_full_mode,
                posted: BTreeMap::new(),
                position: entry.position,
            },
            (row, _) => row?,
        };
        if matches!(event, BotChatEvent::Bound { .. } | BotChatEvent::UpdateHandled { .. })
            && entry.metadata.actor != Actor::system()
        {
            row.user = entry.metadata.actor.as_str().split(' ').next().map(str::to_owned);
        }
        match event {
            BotChatEvent::Bound { session_key: session, .. } if *session != row.session => {
                row.earlier.push((std::mem::replace(&mut row.session, session.clone()), entry.position));
            }
            BotChatEvent::UpdateHandled { update } => {
                row.handled_updates.push(update.clone());
                row.handled_updates.drain(..row.handled_updates.len().saturating_sub(MAX_REMEMBERED_UPDATES));
            }
            BotChatEvent::DefaultModeAdopted {} => row.keeps_full_mode = false,
            BotChatEvent::Moved { to } => row.moved_to = Some(to.clone()),
            BotChatEvent::Posted { part, message } => {
                row.posted.insert(part.clone(), message.clone());
            }
            BotChatEvent::Delivered { through } => {
                row.delivered = *through;
                row.posted = BTreeMap::new();
                row.earlier.retain(|(_, left_at)| left_at > through);
            }
            BotChatEvent::Bound { .. } | BotChatEvent::Refused { .. } => {}
        }
        Some(row)
    }
}

impl Reader<'_> {
    pub async fn bot_chats(&self, account: &str) -> Result<Vec<BotChatRow>> {
        self.select(Select::new(Page::ALL).where_in("account", Some(vec![account.to_owned()]))).await
    }
}
