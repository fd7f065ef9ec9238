//! Commands on the channels that jobs deliver to.

use serde_json::json;
use studio_domain::channel::{Channel, ChannelEvent, Destination, Kind};
use studio_domain::{ChannelId, Refusal};
use studio_host::assistant::{self, Bot};
use studio_messaging::{Bulletin, Fault, Hook, Outlet, Telegram};
use studio_store::{Change, Commit, Origin, new_id};
use tokio::sync::OnceCell;
use url::Url;

use crate::{Error, Result, Studio};

const MAX_CHANNELS: usize = 200;
const MAX_ADDRESS: usize = 2000;
const TEST: &str = "This is a test from Hermes Studio. Results of scheduled jobs will arrive here.";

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
        edit: impl Fn(Option<Destination>) -> Result<Destination, Refusal>,
    ) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let (is_new, id) = (id.is_none(), id.cloned().unwrap_or_else(|| ChannelId::new(new_id())));
            let mut channel = change.load(Channel::stream(&id)).await?;
            let destination = edit(if is_new { None } else { Some(channel.destination()?.clone()) })?;
            change.decide(&mut channel, ChannelEvent::Saved { destination }).await?;
            let reader = self.projections.read().await?;
            let (saved, mut others) = (channel.destination()?, reader.channels().await?);
            change.expect_at_most(0, "channel.saved", reader.position);
            others.retain(|other| other.id != id);
            if others.len() >= MAX_CHANNELS {
                return Err(Refusal::Conflict(format!("there are {MAX_CHANNELS} channels already; delete one")).into());
            } else if others.iter().any(|other| other.destination.name.to_lowercase() == saved.name.to_lowercase()) {
                return Err(Refusal::Conflict(format!("name: there is a channel called {} already", saved.name)).into());
            }
            match url.filter(|url| !url.trim().is_empty()) {
                _ if saved.kind == Kind::Telegram => {
                    drop(self.telegram_bot(saved).map_err(|why| Refusal::Invalid(format!("sender: {why}")))?)
                }
                Some(url) => change.set_secret(&Channel::secret(&id), Some(address(url)?.as_str()))?,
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
            let jobs = self.projections.read().await?.jobs().await?;
            let user = jobs
                .iter()
                .filter_map(|row| row.job.terms.as_ref())
                .find(|terms| terms.deliver.contains(&id.to_string()));
            if let Some(terms) = user {
                return Err(Refusal::Conflict(format!(
                    "the job {} delivers to this channel; change it first",
                    terms.name
                ))
                .into());
            }
            change.set_secret(&Channel::secret(id), None)?;
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    /// It is tried once, and the event says how that went.
    pub async fn test_channel(&self, origin: &Origin, id: &ChannelId) -> Result<Commit> {
        let (sent, data) = (OnceCell::new(), json!({ "event": "channel.tested", "text": TEST }));
        let bulletin = Bulletin { id: new_id(), markdown: TEST.into(), data };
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
