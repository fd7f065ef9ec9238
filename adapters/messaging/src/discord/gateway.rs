//! Listening on Discord's Gateway. It keeps nothing for a bot that is away, so each new session first reads what it missed.

use std::collections::HashMap;

use async_stream::try_stream;
use futures::{Stream, StreamExt};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use twilight_gateway::{ConfigBuilder, Intents, Message, Shard, ShardId, ShardState};

use super::{Discord, channel};
use crate::{Fault, File, Heard, Result, Signal};

const INTENTS: Intents = Intents::GUILD_MESSAGES.union(Intents::DIRECT_MESSAGES).union(Intents::MESSAGE_CONTENT);
const BACKLOG: usize = 1000;
const PAGE: usize = 100;
const THREADS: [u64; 3] = [10, 11, 12];
/// An ordinary message, and a reply.
const WRITTEN: [u64; 2] = [0, 19];
const BUTTON_PRESS: u64 = 3;
const DEFERRED_UPDATE: u64 = 6;

/// A task of its own, as the shard sends its heartbeats only while it is polled.
async fn pump(mut shard: Shard, events: mpsc::Sender<Result<Value>>) {
    while let Some(message) = shard.next().await {
        let event = match message {
            Ok(Message::Text(text)) => Ok(serde_json::from_str(&text).unwrap_or_default()),
            Ok(Message::Close(frame)) if shard.state() == ShardState::FatallyClosed => {
                Err(Fault::Refused(match frame.map_or(0, |frame| frame.code) {
                    4004 => "Discord refused adapter.token.".into(),
                    4014 => "Turn on the Message Content intent for this bot in Discord's developer portal.".into(),
                    code => format!("Discord closed the connection for good, with code {code}."),
                }))
            }
            Ok(Message::Close(_)) => Err(Fault::Away("The connection to Discord was closed.".into())),
            Err(error) => Err(Fault::Away(format!("The connection to Discord failed: {error}."))),
        };
        if events.send(event).await.is_err() {
            return;
        }
    }
}

/// The shard takes the process's default, and panics without one.
#[allow(deprecated, reason = "every other connection uses ring too")]
fn choose_cryptography() {
    // It fails only if it has been done before.
    rustls::crypto::ring::default_provider().install_default().ok();
}

fn id_of(thing: &Value) -> Option<u64> {
    thing["id"].as_str()?.parse().ok()
}

impl Discord {
    pub(super) fn signals(&self, mut heard: HashMap<String, u64>) -> impl Stream<Item = Result<Signal>> + Send {
        try_stream! {
            choose_cryptography();
            let address = self.call(Method::GET, "gateway/bot", None).await?["url"].as_str().unwrap_or_default().to_owned();
            let config = ConfigBuilder::new(self.token.clone(), INTENTS).proxy_url(address).build();
            let ((sender, mut events), mut task) = (mpsc::channel(BACKLOG), JoinSet::new());
            task.spawn(pump(Shard::with_config(ShardId::ONE, config), sender));
            while let Some(event) = events.recv().await {
                let event = match event {
                    Err(Fault::Away(why)) => {
                        yield Signal::Interrupted(why);
                        continue;
                    }
                    event => event?,
                };
                let news = match event["t"].as_str().unwrap_or_default() {
                    kind @ ("READY" | "RESUMED") => {
                        yield Signal::Connected;
                        if kind == "READY" { self.missed(&heard).await? } else { Vec::new() }
                    }
                    "MESSAGE_CREATE" => match self.chat_of(&event["d"]).await? {
                        Some(chat) => Vec::from_iter(written(chat, &event["d"])),
                        None => Vec::new(),
                    },
                    "INTERACTION_CREATE" if event["d"]["type"] == BUTTON_PRESS => Vec::from_iter(self.pressed(&event["d"]).await?),
                    _ => Vec::new(),
                };
                for message in news {
                    heard.entry(message.chat.clone()).and_modify(|last| *last = message.id.max(*last)).or_insert(message.id);
                    yield Signal::Heard(message);
                }
            }
        }
    }

    /// `None` where the bot may not look.
    async fn look_up(&self, path: &str) -> Result<Option<Value>> {
        loop {
            match self.call(Method::GET, path, None).await {
                Err(Fault::TooFast(pause)) => tokio::time::sleep(pause).await,
                Err(Fault::Refused(why)) => {
                    tracing::warn!("{path}: {why}");
                    return Ok(None);
                }
                outcome => return outcome.map(Some),
            }
        }
    }

    async fn missed(&self, heard: &HashMap<String, u64>) -> Result<Vec<Heard>> {
        let mut missed = Vec::new();
        for (chat, last) in heard {
            let mut after = Some(*last);
            while let Some(last) = after.take().filter(|_| missed.len() < BACKLOG) {
                let page =
                    self.look_up(&format!("channels/{}/messages?after={last}&limit={PAGE}", channel(chat))).await?;
                let page = page.as_ref().and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
                missed.extend(page.iter().filter_map(|message| written(chat.clone(), message)));
                after = page.iter().filter_map(id_of).max().filter(|_| page.len() == PAGE);
            }
        }
        missed.sort_by_key(|message| message.id);
        Ok(missed)
    }

    async fn chat_of(&self, event: &Value) -> Result<Option<String>> {
        let Some(id) = event["channel_id"].as_str() else { return Ok(None) };
        let Some(guild) = event["guild_id"].as_str() else { return Ok(Some(format!("discord:@me:{id}"))) };
        if let Some(known) = self.chats.lock().get(id) {
            return Ok(Some(known.clone()));
        }
        let found = self.look_up(&format!("channels/{id}")).await?.unwrap_or_default();
        // An ordinary channel's parent is its category.
        let parent = found["parent_id"].as_str().filter(|_| THREADS.iter().any(|kind| found["type"] == *kind));
        let chat = format!("discord:{guild}:{}{id}", parent.map(|parent| format!("{parent}:")).unwrap_or_default());
        self.chats.lock().insert(id.to_owned(), chat.clone());
        Ok(Some(chat))
    }

    async fn pressed(&self, press: &Value) -> Result<Option<Heard>> {
        let path = format!(
            "interactions/{}/{}/callback",
            id_of(press).unwrap_or_default(),
            press["token"].as_str().unwrap_or_default()
        );
        // It only stops the button's spinner, and fails for an old press.
        self.call(Method::POST, &path, Some(json!({ "type": DEFERRED_UPDATE }))).await.ok();
        let user = press["member"].get("user").unwrap_or(&press["user"]);
        let command = format!("!{}", press["data"]["custom_id"].as_str().unwrap_or_default());
        Ok(self.chat_of(press).await?.and_then(|chat| from(user, chat, press, command)))
    }
}

fn from(user: &Value, chat: String, event: &Value, text: String) -> Option<Heard> {
    let handle = user["username"].as_str().map(str::to_owned);
    Some(Heard { id: id_of(event)?, chat, user: format!("discord:{}", id_of(user)?), handle, text, files: Vec::new() })
}

/// By a person.
fn written(chat: String, message: &Value) -> Option<Heard> {
    if message["author"]["bot"] == true || !WRITTEN.contains(&message["type"].as_u64().unwrap_or(0)) {
        return None;
    }
    let file = |file: &Value| {
        let content_type = file["content_type"].as_str().unwrap_or("application/octet-stream").to_owned();
        Some(File {
            name: file["filename"].as_str()?.to_owned(),
            content_type,
            source: file["url"].as_str()?.to_owned(),
        })
    };
    let files = message["attachments"].as_array().into_iter().flatten().filter_map(file).collect();
    Some(Heard { files, ..from(&message["author"], chat, message, message["content"].as_str()?.to_owned())? })
}
