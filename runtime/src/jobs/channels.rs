//! Commands on the channels that jobs deliver to.

use serde_json::json;
use studio_domain::jobs::channel::{Channel, ChannelEvent, ChannelEventType, ChannelKind, Destination};
use studio_domain::{ChannelId, CommandError, Language, Problem, localized, problem};
use studio_host::studio_yaml::Bot;
use studio_messaging::{Hook, Notification, Notifier, SendError, Telegram};
use studio_projections::jobs::channels::ChannelRow;
use studio_projections::teams::dependents::DependencyKind;
use studio_store::{Change, CommandOrigin, Commit, new_id};
use tokio::sync::OnceCell;
use url::Url;

use crate::backends::studio_yaml;
use crate::teams::dependents;
use crate::version::{require_version, version_of};
use crate::{Context, Error, Result};

const MAX_CHANNELS: usize = 200;
const MAX_ADDRESS: usize = 2000;

/// Parses a channel's or a webhook's address. The address is a secret, so the error never quotes it.
pub(crate) fn parse_address(written: &str) -> Result<Url, CommandError> {
    let url = Url::parse(written.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && written.len() <= MAX_ADDRESS);
    url.ok_or_else(|| CommandError::Invalid(problem::bad_channel_address(MAX_ADDRESS)))
}

/// `None` leaves a field as it is.
pub struct ChannelChanges {
    /// Required for a new channel, and fixed from then on.
    pub kind: Option<ChannelKind>,
    pub name: Option<String>,
    pub url: Option<String>,
    pub sender: Option<String>,
    pub recipient: Option<String>,
    /// The version that the edit began from.
    pub version: Option<String>,
}

impl ChannelChanges {
    fn applied_to(&self, old: Option<Destination>) -> Result<Destination, CommandError> {
        let old = match (old, self.kind) {
            (Some(old), kind) if kind.is_none_or(|kind| kind == old.kind) => old,
            (None, Some(kind)) => Destination { name: String::new(), kind, sender: None, recipient: None },
            _ => return Err(CommandError::Invalid(problem::channel_kind_required())),
        };
        Ok(Destination {
            name: self.name.clone().unwrap_or(old.name),
            kind: old.kind,
            sender: self.sender.clone().or(old.sender),
            recipient: self.recipient.clone().or(old.recipient),
        })
    }
}

/// Changes the channel with this id, or creates one if there is no id.
pub async fn save(
    ctx: &Context,
    origin: &CommandOrigin,
    id: Option<&ChannelId>,
    changes: &ChannelChanges,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let is_new = id.is_none();
        let id = id.cloned().unwrap_or_else(|| ChannelId::new(new_id()));
        let mut channel = change.load(Channel::stream(&id)).await?;
        if !is_new {
            require_version(
                changes.version.as_deref(),
                &version_of(&(channel.destination()?, channel.address_changes)),
                "channel",
            )?;
        }
        let destination = changes.applied_to(if is_new { None } else { Some(channel.destination()?.clone()) })?;
        change.decide(&mut channel, ChannelEvent::Saved { destination }).await?;
        let reader = ctx.read().await?;
        let saved = channel.destination()?.clone();
        let mut others = reader.channels().await?;
        change.expect_at_most(0, ChannelEventType::Saved, reader.position);
        others.retain(|other| other.id != id);
        if others.len() >= MAX_CHANNELS {
            return Err(CommandError::Conflict(problem::too_many(MAX_CHANNELS, "channels")).into());
        } else if others.iter().any(|other| other.destination.name.to_lowercase() == saved.name.to_lowercase()) {
            return Err(CommandError::Conflict(problem::channel_name_taken(&saved.name).about("name")).into());
        }
        match changes.url.as_deref().filter(|url| !url.trim().is_empty()) {
            _ if saved.kind == ChannelKind::Telegram => {
                drop(telegram_bot(ctx, &saved).map_err(|why| CommandError::Invalid(why.about("sender")))?)
            }
            Some(url) => {
                change.set_secret(&Channel::secret_id(&id), Some(parse_address(url)?.as_str()))?;
                if !is_new {
                    change.decide(&mut channel, ChannelEvent::AddressChanged {}).await?;
                }
            }
            None if is_new => return Err(CommandError::Invalid(problem::is_required("url")).into()),
            None => {}
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn delete(ctx: &Context, origin: &CommandOrigin, id: &ChannelId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        change.execute(Channel::stream(id), ChannelEvent::Deleted {}).await?;
        dependents::require_unused(ctx, &mut change, DependencyKind::Channel, id.as_str()).await?;
        change.set_secret(&Channel::secret_id(id), None)?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// Sends a test message. It is tried once, and the recorded event has the result.
pub async fn send_test(ctx: &Context, origin: &CommandOrigin, id: &ChannelId) -> Result<Commit> {
    let language = language_of(ctx, id.as_str()).await?;
    let markdown =
        localized!(language, "This is a test from Hermes Studio. Results of scheduled jobs will arrive here.");
    let sent = OnceCell::new();
    let data = json!({ "event": ChannelEventType::Tested.0, "text": markdown });
    let notification = Notification { id: new_id(), markdown, data };
    let send = || async {
        let notifier = notifier_for(ctx, id.as_str()).await?;
        let sending = async {
            let notifier = notifier?;
            for part in notifier.parts(&notification) {
                notifier.send(&notification, &part).await?;
            }
            Ok::<_, SendError>(())
        };
        Ok::<_, Error>(sending.await.err().map(|send_error| send_error.to_string()))
    };
    let decide = |mut change: Change| async {
        let mut channel = change.load(Channel::stream(id)).await?;
        channel.destination()?;
        let error = sent.get_or_try_init(send).await?.clone();
        change.decide(&mut channel, ChannelEvent::Tested { error }).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

fn telegram_bot(ctx: &Context, destination: &Destination) -> Result<Bot, Problem> {
    let id = destination.sender.as_deref().unwrap_or_default();
    let loaded_yaml = studio_yaml::current(ctx);
    let bot = loaded_yaml
        .studio_yaml
        .bots
        .iter()
        .find(|bot| bot.id == id && bot.channel == studio_host::studio_yaml::Channel::Telegram);
    bot.cloned().ok_or_else(|| problem::no_such_bot(id, loaded_yaml.path.display()))
}

/// A channel that a bot sends to has that bot's language.
pub(crate) async fn language_of(ctx: &Context, channel: &str) -> Result<Language> {
    let row = ctx.read().await?.without_timeout().get::<ChannelRow>(channel).await?;
    let destination = row.map(|row| row.destination).filter(|destination| destination.kind == ChannelKind::Telegram);
    Ok(destination
        .and_then(|destination| telegram_bot(ctx, &destination).ok())
        .map(|bot| bot.language)
        .unwrap_or_default())
}

/// The notifier for a channel's id, or for an entry of a job's `deliver` list that matched no channel when the run
/// ended.
pub(crate) async fn notifier_for(ctx: &Context, entry: &str) -> Result<Result<Notifier, SendError>> {
    let channels = ctx.read().await?.without_timeout().channels().await?;
    let refused = |why| Ok(Err(SendError::Rejected(why)));
    let Some(channel) = channels.iter().rfind(|channel| channel.matches_entry(entry)) else {
        return refused(
            ChannelKind::from_name(entry)
                .map_or(problem::channel_deleted().to_string(), |_| problem::no_channel_of_kind(entry).to_string()),
        );
    };
    let Destination { kind, sender, recipient, .. } = channel.destination.clone();
    let recipient = recipient.unwrap_or_default();
    let hook = match kind {
        ChannelKind::Telegram => {
            let bot = telegram_bot(ctx, &channel.destination)
                .map_err(|why| SendError::Rejected(problem::cannot_be_sent_as(&why).to_string()));
            let bot = bot.and_then(|Bot { adapter, .. }| Telegram::new(&adapter.token, adapter.api_url.as_deref()));
            return Ok(bot.map(|bot| Notifier::telegram(bot, &recipient)));
        }
        ChannelKind::Discord => Hook::Discord,
        ChannelKind::Slack => Hook::Slack,
        ChannelKind::Signal => Hook::Signal { account: sender, recipient },
        ChannelKind::Webhook => Hook::Plain,
    };
    let url = match ctx.store().secret(&Channel::secret_id(&channel.id)).await {
        Err(error @ studio_store::Error::UnreadableSecret(_)) => {
            return refused(problem::cannot_be_sent(&error).to_string());
        }
        url => url?,
    };
    match url.and_then(|url| parse_address(&url).ok()) {
        Some(url) => Ok(Notifier::hook(hook, url)),
        None => refused(problem::channel_without_address().to_string()),
    }
}
