//! Bots. A chat is an ordinary session: what is heard becomes a command, and replies are read from the log.

mod commands;
mod courier;
mod listener;
mod wording;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use studio_domain::chat::{Chat, ChatEvent};
use studio_domain::{Actor, Language, Refusal};
use studio_host::assistant::{self, Channel, Profile};
use studio_messaging::{Discord, Platform, Telegram};
use studio_projections::chats::ChatRow;
use studio_store::{Change, Origin};

use crate::{Error, Result, Studio};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Liveness {
    /// Another node holds it.
    Standby,
    #[default]
    Starting,
    Running,
    /// It is tried again after a pause.
    Down,
}

#[derive(Debug, Clone, Default)]
pub struct BotState {
    pub liveness: Liveness,
    pub last_error: Option<String>,
}

pub(crate) type States = parking_lot::Mutex<HashMap<String, BotState>>;

struct Bot {
    studio: Studio,
    id: String,
    /// With its platform's name before it.
    account: String,
    platform: Box<dyn Platform>,
}

impl Studio {
    /// On this node.
    pub fn bot_state(&self, id: &str) -> BotState {
        self.assistant.bots.lock().get(id).cloned().unwrap_or_default()
    }
}

impl Bot {
    fn new(studio: Studio, id: String) -> Result<Self> {
        let (settings, _) = settings(&studio, &id)?;
        let (token, address) = (&settings.adapter.token, settings.adapter.api_url.as_deref());
        let platform = match settings.channel {
            Channel::Telegram => Telegram::new(token, address).map(|platform| Box::new(platform) as Box<dyn Platform>),
            Channel::Discord => Discord::new(token, address).map(|platform| Box::new(platform) as Box<dyn Platform>),
        };
        Ok(Self {
            studio,
            id,
            account: settings.account(),
            platform: platform.map_err(|fault| Error::Unavailable(fault.to_string()))?,
        })
    }

    /// As they are now.
    fn settings(&self) -> Result<(assistant::Bot, Profile)> {
        settings(&self.studio, &self.id)
    }

    fn language(&self) -> Language {
        self.settings().map(|(settings, _)| settings.language).unwrap_or_default()
    }

    fn set(&self, liveness: Liveness) {
        self.studio.assistant.bots.lock().entry(self.id.clone()).or_default().liveness = liveness;
    }

    fn complain(&self, error: impl std::fmt::Display) {
        tracing::warn!("the bot {}: {error}", self.id);
        self.studio.assistant.bots.lock().entry(self.id.clone()).or_default().last_error = Some(error.to_string());
    }

    fn stream_of(&self, chat: &str) -> String {
        studio_host::digest(format!("{}/{chat}", self.account).as_bytes())[..32].to_owned()
    }

    async fn row(&self, chat: &str) -> Result<Option<ChatRow>> {
        Ok(self.studio.projections.read().await?.patiently().get(&self.stream_of(chat)).await?)
    }

    async fn record(&self, origin: &Origin, chat: &str, event: ChatEvent) -> Result<()> {
        let decide = |mut change: Change| async {
            let mut stream = change.extend(Chat::stream(&self.stream_of(chat))).await?;
            change.decide(&mut stream, event.clone()).await.map(|()| change)
        };
        Ok(self.studio.store.commit(origin, decide).await.map(drop)?)
    }

    async fn note(&self, chat: &str, event: ChatEvent) -> Result<()> {
        self.record(&Origin::new(Actor::system()), chat, event).await
    }
}

fn settings(studio: &Studio, id: &str) -> Result<(assistant::Bot, Profile)> {
    let assistant = &studio.lineup().assistant;
    let bot = assistant.bots.iter().find(|bot| bot.id == id);
    let found = bot.and_then(|bot| Some((bot.clone(), assistant.profile(&bot.profile_id)?.clone())));
    Ok(found.ok_or_else(|| Refusal::NotFound(format!("the bot {id} has been removed")))?)
}

/// Serves the bot whenever this node holds it.
pub(crate) async fn keep(studio: Studio, id: String) {
    struct Held<'a>(&'a Bot);
    impl Drop for Held<'_> {
        fn drop(&mut self) {
            self.0.set(Liveness::Standby);
        }
    }
    let bot = match Bot::new(studio.clone(), id.clone()) {
        Ok(bot) => Arc::new(bot),
        Err(error) => {
            studio
                .assistant
                .bots
                .lock()
                .insert(id, BotState { liveness: Liveness::Down, last_error: Some(error.to_string()) });
            return;
        }
    };
    studio.assistant.bots.lock().insert(id, BotState { liveness: Liveness::Standby, last_error: None });
    let serve = || async {
        let _held = Held(&bot);
        bot.set(Liveness::Starting);
        tokio::select! {
            failed = listener::listen(&bot) => failed.inspect_err(|error| bot.complain(error)),
            () = commands::keep_published(&bot) => Ok(()),
        }
    };
    studio.whenever_leased(&format!("bot {}", bot.account), serve).await;
}
