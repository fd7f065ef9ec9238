//! A destination that jobs deliver their results to. Its address is a secret, so no event contains it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::{aggregate, trimmed_name};
use crate::event::events;
use crate::{ChannelId, CommandError, StreamId, problem};

const MAX_TEXT: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ChannelKind)]
pub enum ChannelKind {
    Telegram,
    Discord,
    Slack,
    Signal,
    Webhook,
}

impl ChannelKind {
    pub const ALL: [Self; 5] = [Self::Telegram, Self::Discord, Self::Slack, Self::Signal, Self::Webhook];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Telegram => "telegram",
            Self::Discord => "discord",
            Self::Slack => "slack",
            Self::Signal => "signal",
            Self::Webhook => "webhook",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| name.eq_ignore_ascii_case(kind.as_str()))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Destination {
    pub name: String,
    pub kind: ChannelKind,
    /// For Telegram, a bot's id in `studio.yaml`. For Signal, the account's number, if the daemon has several.
    #[schema(required)]
    pub sender: Option<String>,
    /// For Telegram, a chat's number, with `:TOPIC` if it has topics. For Signal, a number or `group:ID`.
    #[schema(required)]
    pub recipient: Option<String>,
}

impl Destination {
    fn validated(self) -> Result<Self, CommandError> {
        let sender = trimmed_name("sender", self.sender, MAX_TEXT)?;
        let recipient = trimmed_name("recipient", self.recipient, MAX_TEXT)?;
        let recipient = recipient.map(|chat| chat.trim_start_matches("telegram:").to_owned());
        let is_chat = |chat: &String| chat.splitn(2, ':').all(|number| number.parse::<i64>().is_ok());
        let name = trimmed_name("name", Some(self.name), MAX_TEXT)?.unwrap_or_else(|| self.kind.as_str().to_owned());
        match self.kind {
            ChannelKind::Telegram if sender.is_none() => {
                Err(CommandError::Invalid(problem::channel_without_bot().about("sender")))
            }
            ChannelKind::Telegram if !recipient.as_ref().is_some_and(is_chat) => {
                Err(CommandError::Invalid(problem::bad_chat_number()))
            }
            ChannelKind::Signal if recipient.is_none() => {
                Err(CommandError::Invalid(problem::channel_without_number().about("recipient")))
            }
            ChannelKind::Telegram | ChannelKind::Signal => Ok(Self { name, sender, recipient, ..self }),
            _ => Ok(Self { name, sender: None, recipient: None, ..self }),
        }
    }
}

events! {
    pub enum ChannelEvent, ChannelEventType {
        "channel.saved" text("destination.name", "destination.sender", "destination.recipient")
            => Saved { destination: Destination },
        "channel.address_changed" => AddressChanged {},
        "channel.tested" text("error") => Tested { error: Option<String> },
        "channel.deleted" => Deleted {},
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Channel {
    destination: Option<Destination>,
    pub address_changes: u64,
}

aggregate!(Channel, "channel", ChannelEvent, ChannelEvent);

impl Channel {
    pub fn stream(id: &ChannelId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    /// The id under which the channel's address is stored among the secrets.
    pub fn secret_id(id: &ChannelId) -> String {
        format!("channel/{id}")
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("channel"))
    }

    pub fn destination(&self) -> Result<&Destination, CommandError> {
        self.destination.as_ref().ok_or_else(Self::not_found)
    }

    fn decide(&self, event: ChannelEvent) -> Result<Vec<ChannelEvent>, CommandError> {
        match event {
            ChannelEvent::Saved { destination } => {
                Ok(vec![ChannelEvent::Saved { destination: destination.validated()? }])
            }
            _ if self.destination.is_none() => Err(Self::not_found()),
            other => Ok(vec![other]),
        }
    }

    fn evolve(&mut self, event: ChannelEvent) {
        match event {
            ChannelEvent::Saved { destination } => self.destination = Some(destination),
            ChannelEvent::AddressChanged {} => self.address_changes += 1,
            ChannelEvent::Tested { .. } => {}
            ChannelEvent::Deleted {} => self.destination = None,
        }
    }
}
