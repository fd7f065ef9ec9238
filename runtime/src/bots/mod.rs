//! Telegram and Discord bots. A chat is an ordinary session: an incoming message becomes a command, and replies are
//! read from the log.

mod commands;
mod inbound;
mod menu;
pub mod modes;
mod outbound;
mod questions;
mod render;
mod senders;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use studio_domain::bots::bot_chat::{BotChat, BotChatEvent};
use studio_domain::{Actor, CommandError, Language, Problem, problem};
use studio_host::studio_yaml::{self, Channel, Profile};
use studio_messaging::{Discord, Platform, Telegram};
use studio_projections::bots::bot_chats::BotChatRow;
use studio_store::{Change, CommandOrigin};

use crate::cluster::leader;
use crate::{Context, Error, Result, backends};

const MIN_BACKOFF: Duration = Duration::from_secs(1);
const MAX_BACKOFF: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum BotLiveness {
    /// Another node is running it.
    Standby,
    #[default]
    Starting,
    Running,
    /// It has failed, and is tried again after a pause.
    Down,
}

#[derive(Debug, Clone, Default)]
pub struct BotState {
    pub liveness: BotLiveness,
    pub last_error: Option<String>,
}

pub(crate) type BotStates = parking_lot::Mutex<HashMap<String, BotState>>;

struct Bot {
    ctx: Context,
    id: String,
    /// The bot's account id, prefixed with its platform's name.
    account: String,
    platform: Box<dyn Platform>,
}

/// The bot's state on this node.
pub fn bot_state(ctx: &Context, id: &str) -> BotState {
    ctx.state().studio_yaml.bots.lock().get(id).cloned().unwrap_or_default()
}

impl Bot {
    fn new(ctx: Context, id: String) -> Result<Self> {
        let (settings, _) = settings(&ctx, &id)?;
        let token = &settings.adapter.token;
        let address = settings.adapter.api_url.as_deref();
        let platform = match settings.channel {
            Channel::Telegram => Telegram::new(token, address).map(|platform| Box::new(platform) as Box<dyn Platform>),
            Channel::Discord => Discord::new(token, address).map(|platform| Box::new(platform) as Box<dyn Platform>),
        };
        Ok(Self {
            ctx,
            id,
            account: settings.account(),
            platform: platform.map_err(|send_error| Error::Unavailable(Problem::from_text(send_error.to_string())))?,
        })
    }

    /// The bot's current settings and profile, which can change while it runs.
    fn settings(&self) -> Result<(studio_yaml::Bot, Profile)> {
        settings(&self.ctx, &self.id)
    }

    fn language(&self) -> Language {
        self.settings().map(|(settings, _)| settings.language).unwrap_or_default()
    }

    fn set_liveness(&self, liveness: BotLiveness) {
        self.ctx.state().studio_yaml.bots.lock().entry(self.id.clone()).or_default().liveness = liveness;
    }

    fn report_error(&self, error: impl std::fmt::Display) {
        tracing::warn!("the bot {}: {error}", self.id);
        self.ctx.state().studio_yaml.bots.lock().entry(self.id.clone()).or_default().last_error =
            Some(error.to_string());
    }

    fn stream_of(&self, chat: &str) -> String {
        stream_of(&self.account, chat)
    }

    async fn row(&self, chat: &str) -> Result<Option<BotChatRow>> {
        Ok(self.ctx.read().await?.without_timeout().get(&self.stream_of(chat)).await?)
    }

    async fn record(&self, origin: &CommandOrigin, chat: &str, event: BotChatEvent) -> Result<()> {
        let decide = |mut change: Change| async {
            let mut stream = change.extend(BotChat::stream(&self.stream_of(chat))).await?;
            change.decide(&mut stream, event.clone()).await.map(|()| change)
        };
        Ok(self.ctx.store().commit(origin, decide).await.map(drop)?)
    }

    async fn record_as_system(&self, chat: &str, event: BotChatEvent) -> Result<()> {
        self.record(&CommandOrigin::new(Actor::system()), chat, event).await
    }
}

fn stream_of(account: &str, chat: &str) -> String {
    studio_host::digest(format!("{account}/{chat}").as_bytes())[..32].to_owned()
}

fn settings(ctx: &Context, id: &str) -> Result<(studio_yaml::Bot, Profile)> {
    let studio_yaml = &backends::studio_yaml::current(ctx).studio_yaml;
    let bot = studio_yaml.bots.iter().find(|bot| bot.id == id);
    let with_profile = bot.and_then(|bot| Some((bot.clone(), studio_yaml.profile(&bot.profile_id)?.clone())));
    Ok(with_profile.ok_or_else(|| CommandError::NotFound(problem::bot_removed(id)))?)
}

/// Serves the bot whenever this node holds its lease.
pub(crate) async fn run_bot(ctx: Context, id: String) {
    struct StandbyOnDrop<'a>(&'a Bot);
    impl Drop for StandbyOnDrop<'_> {
        fn drop(&mut self) {
            self.0.set_liveness(BotLiveness::Standby);
        }
    }
    let bot = match Bot::new(ctx.clone(), id.clone()) {
        Ok(bot) => Arc::new(bot),
        Err(error) => {
            ctx.state()
                .studio_yaml
                .bots
                .lock()
                .insert(id, BotState { liveness: BotLiveness::Down, last_error: Some(error.to_string()) });
            return;
        }
    };
    ctx.state().studio_yaml.bots.lock().insert(id, BotState { liveness: BotLiveness::Standby, last_error: None });
    let serve = || async {
        let _standby_on_drop = StandbyOnDrop(&bot);
        bot.set_liveness(BotLiveness::Starting);
        tokio::select! {
            failed = inbound::listen(&bot) => failed.inspect_err(|error| bot.report_error(error)),
            () = menu::keep_published(&bot) => Ok(()),
        }
    };
    leader::run_as_leader(&ctx, &format!("bot {}", bot.account), serve).await;
}
