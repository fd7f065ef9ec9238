//! Commands on the channels that jobs deliver to.

use serde_json::json;
use studio_domain::channel::{Channel, ChannelEvent, Destination, Kind};
use studio_domain::{ChannelId, Language, Refusal, say};
use studio_host::assistant::{self, Bot};
use studio_messaging::{Bulletin, Fault, Hook, Outlet, Telegram};
use studio_projections::channels::ChannelRow;
use studio_projections::uses::Usable;
use studio_store::{Change, Commit, Origin, new_id};
use tokio::sync::OnceCell;
use url::Url;

use crate::{Error, Result, Studio, require_version, version_of};

const MAX_CHANNELS: usize = 200;
const MAX_ADDRESS: usize = 2000;

/// The error never quotes it.
fn address(written: &str) -> Result<Url, Refusal> {
    let url = Url::parse(written.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && written.len() <= MAX_ADDRESS);
    url.ok_or_else(|| {
        Refusal::Invalid(format!("url must begin with https:// or http://, and have at most {MAX_ADDRESS} characters"))
    })
}

impl Studio {
    /// Without an id it is new. Without a `url`, it keeps the one that it has.
    pub async fn save_channel(
        &self,
        origin: &Origin,
        id: Option<&ChannelId>,
        url: Option<&str>,
        version: Option<&str>,
        edit: impl Fn(Option<Destination>) -> Result<Destination, Refusal>,
    ) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let (is_new, id) = (id.is_none(), id.cloned().unwrap_or_else(|| ChannelId::new(new_id())));
            let mut channel = change.load(Channel::stream(&id)).await?;
            if !is_new {
                require_version(version, &version_of(&(channel.destination()?, channel.address_changes)), "channel")?;
            }
            let destination = edit(if is_new { None } else { Some(channel.destination()?.clone()) })?;
            change.decide(&mut channel, ChannelEvent::Saved { destination }).await?;
            let reader = self.projections.read().await?;
            let (saved, mut others) = (channel.destination()?.clone(), reader.channels().await?);
            change.expect_at_most(0, "channel.saved", reader.position);
            others.retain(|other| other.id != id);
            if others.len() >= MAX_CHANNELS {
                return Err(Refusal::Conflict(format!("there are {MAX_CHANNELS} channels already; delete one")).into());
            } else if others.iter().any(|other| other.destination.name.to_lowercase() == saved.name.to_lowercase()) {
                return Err(Refusal::Conflict(format!("name: there is a channel called {} already", saved.name)).into());
            }
            match url.filter(|url| !url.trim().is_empty()) {
                _ if saved.kind == Kind::Telegram => {
                    drop(self.telegram_bot(&saved).map_err(|why| Refusal::Invalid(format!("sender: {why}")))?)
                }
                Some(url) => {
                    change.set_secret(&Channel::secret(&id), Some(address(url)?.as_str()))?;
                    if !is_new {
                        change.decide(&mut channel, ChannelEvent::AddressChanged {}).await?;
                    }
                }
                None if is_new => return Err(Refusal::Invalid("url is required".into()).into()),
                None => {}
            }
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    pub async fn delete_channel(&self, origin: &Origin, id: &ChannelId) -> Result<Commit> {
        let decide = |mut change: Change| async {
            change.execute(Channel::stream(id), ChannelEvent::Deleted {}).await?;
            self.require_unused(&mut change, Usable::Channel, id.as_str()).await?;
            change.set_secret(&Channel::secret(id), None)?;
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    /// It is tried once, and the event says how that went.
    pub async fn test_channel(&self, origin: &Origin, id: &ChannelId) -> Result<Commit> {
        let markdown = say!(
            self.language_of(id.as_str()).await?,
            "This is a test from Hermes Studio. Results of scheduled jobs will arrive here.",
            "这是来自 Hermes Studio 的测试消息。定时任务的结果将发送到这里。"
        );
        let (sent, data) = (OnceCell::new(), json!({ "event": "channel.tested", "text": markdown }));
        let bulletin = Bulletin { id: new_id(), markdown, data };
        let send = || async {
            let outlet = self.outlet(id.as_str()).await?;
            let sending = async {
                let outlet = outlet?;
                for part in outlet.parts(&bulletin) {
                    outlet.send(&bulletin, &part).await?;
                }
                Ok::<_, Fault>(())
            };
            Ok::<_, Error>(sending.await.err().map(|fault| fault.to_string()))
        };
        let decide = |mut change: Change| async {
            let mut channel = change.load(Channel::stream(id)).await?;
            channel.destination()?;
            let error = sent.get_or_try_init(send).await?.clone();
            change.decide(&mut channel, ChannelEvent::Tested { error }).await?;
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    fn telegram_bot(&self, destination: &Destination) -> Result<Bot, String> {
        let (id, lineup) = (destination.sender.as_deref().unwrap_or_default(), self.lineup());
        let bot = lineup.assistant.bots.iter().find(|bot| bot.id == id && bot.channel == assistant::Channel::Telegram);
        bot.cloned().ok_or_else(|| format!("there is no Telegram bot {id} in {}", lineup.path.display()))
    }

    /// A channel that a bot sends to has that bot's language.
    pub(crate) async fn language_of(&self, channel: &str) -> Result<Language> {
        let row = self.projections.read().await?.patiently().get::<ChannelRow>(channel).await?;
        let destination = row.map(|row| row.destination).filter(|destination| destination.kind == Kind::Telegram);
        Ok(destination
            .and_then(|destination| self.telegram_bot(&destination).ok())
            .map(|bot| bot.language)
            .unwrap_or_default())
    }

    /// For a channel's id, or for an entry of `deliver` that stood for no channel.
    pub(crate) async fn outlet(&self, entry: &str) -> Result<Result<Outlet, Fault>> {
        let (channels, refused) =
            (self.projections.read().await?.patiently().channels().await?, |why| Ok(Err(Fault::Refused(why))));
        let Some(channel) = channels.iter().rfind(|channel| channel.answers_to(entry)) else {
            return refused(
                Kind::named(entry)
                    .map_or("The channel has been deleted.".into(), |_| format!("No {entry} channel is set up.")),
            );
        };
        let Destination { kind, sender, recipient, .. } = channel.destination.clone();
        let recipient = recipient.unwrap_or_default();
        let hook = match kind {
            Kind::Telegram => {
                let bot = self
                    .telegram_bot(&channel.destination)
                    .map_err(|why| Fault::Refused(format!("It cannot be sent, as {why}.")));
                let bot = bot.and_then(|Bot { adapter, .. }| Telegram::new(&adapter.token, adapter.api_url.as_deref()));
                return Ok(bot.map(|bot| Outlet::telegram(bot, &recipient)));
            }
            Kind::Discord => Hook::Discord,
            Kind::Slack => Hook::Slack,
            Kind::Signal => Hook::Signal { account: sender, recipient },
            Kind::Webhook => Hook::Plain,
        };
        let url = match self.store.secret(&Channel::secret(&channel.id)).await {
            Err(error @ studio_store::Error::UnreadableSecret(_)) => {
                return refused(format!("It cannot be sent: {error}."));
            }
            url => url?,
        };
        match url.and_then(|url| address(&url).ok()) {
            Some(url) => Ok(Outlet::hook(hook, url)),
            None => refused("The channel has no address. Give it again.".into()),
        }
    }
}
