//! Listening on Discord's Gateway. Discord keeps no events for a bot that is offline, so each new session first reads
//! the messages that it missed.

use std::collections::HashMap;

use async_stream::try_stream;
use futures::{Stream, StreamExt};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use twilight_gateway::{ConfigBuilder, Intents, Message, Shard, ShardId, ShardState};

use super::channel;
use crate::{Discord, File, IncomingMessage, PlatformEvent, Result, SendError};

const INTENTS: Intents = Intents::GUILD_MESSAGES.union(Intents::DIRECT_MESSAGES).union(Intents::MESSAGE_CONTENT);
const MAX_BACKLOG: usize = 1000;
const PAGE_SIZE: usize = 100;
const THREAD_CHANNEL_TYPES: [u64; 3] = [10, 11, 12];
/// An ordinary message, and a reply.
const USER_MESSAGE_TYPES: [u64; 2] = [0, 19];
const BUTTON_PRESS: u64 = 3;
const DEFERRED_UPDATE: u64 = 6;

/// Runs as its own task, because the shard sends its heartbeats only while it is polled.
async fn forward_events(mut shard: Shard, events: mpsc::Sender<Result<Value>>) {
    while let Some(message) = shard.next().await {
        let event = match message {
            Ok(Message::Text(text)) => Ok(serde_json::from_str(&text).unwrap_or_default()),
            Ok(Message::Close(frame)) if shard.state() == ShardState::FatallyClosed => {
                Err(SendError::Rejected(match frame.map_or(0, |frame| frame.code) {
                    4004 => "Discord refused adapter.token.".into(),
                    4014 => "Turn on the Message Content intent for this bot in Discord's developer portal.".into(),
                    code => format!("Discord closed the connection for good, with code {code}."),
                }))
            }
            Ok(Message::Close(_)) => Err(SendError::Unreachable("The connection to Discord was closed.".into())),
            Err(error) => Err(SendError::Unreachable(format!("The connection to Discord failed: {error}."))),
        };
        if events.send(event).await.is_err() {
            return;
        }
    }
}

/// The shard uses the process's default provider, and panics if there is none.
#[allow(deprecated, reason = "every other connection uses ring too")]
fn install_crypto_provider() {
    // This fails only if it has been done before.
    rustls::crypto::ring::default_provider().install_default().ok();
}

fn id_of(object: &Value) -> Option<u64> {
    object["id"].as_str()?.parse().ok()
}

impl Discord {
    pub(super) fn events(
        &self,
        mut last_ids: HashMap<String, u64>,
    ) -> impl Stream<Item = Result<PlatformEvent>> + Send {
        try_stream! {
            install_crypto_provider();
            let gateway = self.call(Method::GET, "gateway/bot", None).await?;
            let address = gateway["url"].as_str().unwrap_or_default().to_owned();
            let config = ConfigBuilder::new(self.token.clone(), INTENTS).proxy_url(address).build();
            let (sender, mut events) = mpsc::channel(MAX_BACKLOG);
            let mut task = JoinSet::new();
            task.spawn(forward_events(Shard::with_config(ShardId::ONE, config), sender));
            while let Some(event) = events.recv().await {
                let event = match event {
                    Err(SendError::Unreachable(why)) => {
                        yield PlatformEvent::Interrupted(why);
                        continue;
                    }
                    event => event?,
                };
                let messages = match event["t"].as_str().unwrap_or_default() {
                    kind @ ("READY" | "RESUMED") => {
                        yield PlatformEvent::Connected;
                        if kind == "READY" { self.missed_messages(&last_ids).await? } else { Vec::new() }
                    }
                    "MESSAGE_CREATE" => match self.chat_of(&event["d"]).await? {
                        Some(chat) => Vec::from_iter(parse_message(chat, &event["d"])),
                        None => Vec::new(),
                    },
                    "INTERACTION_CREATE" if event["d"]["type"] == BUTTON_PRESS => {
                        Vec::from_iter(self.handle_button_press(&event["d"]).await?)
                    }
                    _ => Vec::new(),
                };
                for message in messages {
                    let last = last_ids.entry(message.chat.clone()).or_insert(message.id);
                    *last = message.id.max(*last);
                    yield PlatformEvent::Message(message);
                }
            }
        }
    }

    /// Reads a resource, waiting out rate limits. `None` if the bot is not allowed to read it.
    async fn look_up(&self, path: &str) -> Result<Option<Value>> {
        loop {
            match self.call(Method::GET, path, None).await {
                Err(SendError::RateLimited(pause)) => tokio::time::sleep(pause).await,
                Err(SendError::Rejected(why)) => {
                    tracing::warn!("{path}: {why}");
                    return Ok(None);
                }
                outcome => return outcome.map(Some),
            }
        }
    }

    async fn missed_messages(&self, last_ids: &HashMap<String, u64>) -> Result<Vec<IncomingMessage>> {
        let mut missed = Vec::new();
        for (chat, last) in last_ids {
            let mut after = Some(*last);
            while let Some(last) = after.take().filter(|_| missed.len() < MAX_BACKLOG) {
                let page = self
                    .look_up(&format!("channels/{}/messages?after={last}&limit={PAGE_SIZE}", channel(chat)))
                    .await?;
                let page = page.as_ref().and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
                missed.extend(page.iter().filter_map(|message| parse_message(chat.clone(), message)));
                after = page.iter().filter_map(id_of).max().filter(|_| page.len() == PAGE_SIZE);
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
        let parent =
            found["parent_id"].as_str().filter(|_| THREAD_CHANNEL_TYPES.iter().any(|kind| found["type"] == *kind));
        let chat = format!("discord:{guild}:{}{id}", parent.map(|parent| format!("{parent}:")).unwrap_or_default());
        self.chats.lock().insert(id.to_owned(), chat.clone());
        Ok(Some(chat))
    }

    async fn handle_button_press(&self, press: &Value) -> Result<Option<IncomingMessage>> {
        let path = format!(
            "interactions/{}/{}/callback",
            id_of(press).unwrap_or_default(),
            press["token"].as_str().unwrap_or_default()
        );
        // This only stops the button's spinner, and fails for an old press.
        self.call(Method::POST, &path, Some(json!({ "type": DEFERRED_UPDATE }))).await.ok();
        let user = press["member"].get("user").unwrap_or(&press["user"]);
        let command = format!("!{}", press["data"]["custom_id"].as_str().unwrap_or_default());
        Ok(self.chat_of(press).await?.and_then(|chat| incoming_message(user, chat, press, command)))
    }
}

fn incoming_message(user: &Value, chat: String, event: &Value, text: String) -> Option<IncomingMessage> {
    let handle = user["username"].as_str().map(str::to_owned);
    Some(IncomingMessage {
        id: id_of(event)?,
        chat,
        user: format!("discord:{}", id_of(user)?),
        handle,
        text,
        files: Vec::new(),
    })
}

/// `None` unless a person wrote the message.
fn parse_message(chat: String, message: &Value) -> Option<IncomingMessage> {
    if message["author"]["bot"] == true || !USER_MESSAGE_TYPES.contains(&message["type"].as_u64().unwrap_or(0)) {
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
    Some(IncomingMessage {
        files,
        ..incoming_message(&message["author"], chat, message, message["content"].as_str()?.to_owned())?
    })
}
