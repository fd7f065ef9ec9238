//! A place that jobs deliver to. Its address is a secret, and is in no event.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::{aggregate, name};
use crate::event::events;
use crate::{ChannelId, Refusal, StreamId};

const MAX_TEXT: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ChannelKind)]
pub enum Kind {
    Telegram,
    Discord,
    Slack,
    Signal,
    Webhook,
}

impl Kind {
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

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| name.eq_ignore_ascii_case(kind.as_str()))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Destination {
    pub name: String,
    pub kind: Kind,
    /// For Telegram, a bot's id in `studio.yaml`. For Signal, the account's number, if the daemon has several.
    #[schema(required)]
    pub sender: Option<String>,
    /// For Telegram, a chat's number, with `:TOPIC` if it has topics. For Signal, a number or `group:ID`.
    #[schema(required)]
    pub recipient: Option<String>,
}

impl Destination {
    fn checked(self) -> Result<Self, Refusal> {
        let invalid = |why: &str| Err(Refusal::Invalid(why.into()));
        let (sender, recipient) =
            (name("sender", self.sender, MAX_TEXT)?, name("recipient", self.recipient, MAX_TEXT)?);
        let recipient = recipient.map(|chat| chat.trim_start_matches("telegram:").to_owned());
        let is_chat = |chat: &String| chat.splitn(2, ':').all(|number| number.parse::<i64>().is_ok());
        let name = name("name", Some(self.name), MAX_TEXT)?.unwrap_or_else(|| self.kind.as_str().to_owned());
        match self.kind {
            Kind::Telegram if sender.is_none() => invalid("sender: the id of a Telegram bot is required"),
            Kind::Telegram if !recipient.as_ref().is_some_and(is_chat) => invalid("recipient must be a chat's number"),
            Kind::Signal if recipient.is_none() => invalid("recipient: a phone number or group:ID is required"),
            Kind::Telegram | Kind::Signal => Ok(Self { name, sender, recipient, ..self }),
            _ => Ok(Self { name, sender: None, recipient: None, ..self }),
        }
    }
}

events! {
    pub enum ChannelEvent {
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

    /// The id of its address among the secrets.
    pub fn secret(id: &ChannelId) -> String {
        format!("channel/{id}")
    }

    pub fn not_found() -> Refusal {
        Refusal::NotFound("there is no such channel".into())
    }

    pub fn destination(&self) -> Result<&Destination, Refusal> {
        self.destination.as_ref().ok_or_else(Self::not_found)
    }

    fn decide(&self, event: ChannelEvent) -> Result<Vec<ChannelEvent>, Refusal> {
        Ok(vec![match event {
            ChannelEvent::Saved { destination } => ChannelEvent::Saved { destination: destination.checked()? },
            other => self.destination().map(|_| other)?,
        }])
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
