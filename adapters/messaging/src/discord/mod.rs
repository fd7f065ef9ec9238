//! Discord. A chat is `discord:@me:CHANNEL`, `discord:GUILD:CHANNEL` or `discord:GUILD:CHANNEL:THREAD`.
//!
//! These few calls do not go through twilight-http, which retries a 429 by itself without reading its `retry_after`.

mod gateway;
mod split;

use std::collections::HashMap;
use std::time::Duration;

use async_trait::async_trait;
use futures::stream::BoxStream;
use reqwest::Method;
use serde_json::{Value, json};

pub(crate) use self::split::split;
use crate::http::HttpClient;
use crate::{Button, File, OutgoingPost, Platform, PlatformEvent, Result};

const BUTTONS_IN_A_ROW: usize = 5;
const MAX_BUTTON_ID: usize = 100;
const SUPPRESS_EMBEDS: u32 = 1 << 2;

pub struct Discord {
    http: HttpClient,
    address: String,
    token: String,
    /// Each chat's id, by Discord's channel id.
    chats: parking_lot::Mutex<HashMap<String, String>>,
}

impl Discord {
    pub fn new(token: &str, address: Option<&str>) -> Result<Self> {
        let host = address
            .unwrap_or("https://discord.com")
            .trim_end_matches('/')
            .trim_end_matches("/v10")
            .trim_end_matches("/api");
        Ok(Self {
            http: HttpClient::new("Discord")?,
            address: format!("{host}/api/v10"),
            token: token.to_owned(),
            chats: Default::default(),
        })
    }

    async fn call(&self, method: Method, path: &str, body: Option<Value>) -> Result<Value> {
        let request = self.http.client.request(method, format!("{}/{path}", self.address));
        let request = request.header("authorization", format!("Bot {}", self.token));
        self.http.json(if let Some(body) = body { request.json(&body) } else { request }).await
    }
}

fn channel(chat: &str) -> &str {
    chat.rsplit(':').next().unwrap_or_default()
}

fn body(OutgoingPost { text, buttons, .. }: &OutgoingPost) -> Value {
    let button = |Button { label, command }: &Button| {
        let label = format!("{label:.80}");
        json!({ "type": 2, "style": 2, "label": label, "custom_id": command })
    };
    let buttons: Vec<_> = buttons.iter().filter(|button| button.command.len() <= MAX_BUTTON_ID).map(button).collect();
    let rows: Value =
        buttons.chunks(BUTTONS_IN_A_ROW).take(5).map(|row| json!({ "type": 1, "components": row })).collect();
    let mut body = message(text);
    body["components"] = rows;
    body
}

/// A message that pings nobody, and for which Discord fetches no link previews.
pub(crate) fn message(text: &str) -> Value {
    json!({ "content": text, "allowed_mentions": { "parse": [] }, "flags": SUPPRESS_EMBEDS })
}

#[async_trait]
impl Platform for Discord {
    fn listen(&self, last_ids: Vec<(String, u64)>) -> BoxStream<'_, Result<PlatformEvent>> {
        Box::pin(self.events(last_ids.into_iter().collect()))
    }

    fn split(&self, markdown: &str) -> Vec<OutgoingPost> {
        split(markdown).into_iter().map(|text| OutgoingPost { text, ..OutgoingPost::default() }).collect()
    }

    async fn post(&self, chat: &str, post: &OutgoingPost, nonce: &str) -> Result<String> {
        let mut body = body(post);
        body["nonce"] = json!(format!("{nonce:.25}"));
        body["enforce_nonce"] = json!(true);
        let sent = self.call(Method::POST, &format!("channels/{}/messages", channel(chat)), Some(body)).await?;
        Ok(sent["id"].as_str().unwrap_or_default().to_owned())
    }

    async fn edit(&self, chat: &str, message: &str, post: &OutgoingPost) -> Result<()> {
        self.call(Method::PATCH, &format!("channels/{}/messages/{message}", channel(chat)), Some(body(post)))
            .await
            .map(drop)
    }

    async fn show_typing(&self, chat: &str) -> Result<()> {
        self.call(Method::POST, &format!("channels/{}/typing", channel(chat)), Some(json!({}))).await.map(drop)
    }

    async fn download(&self, file: &File) -> Result<Vec<u8>> {
        self.http.download(&file.source).await
    }

    /// A channel accepts five messages in five seconds.
    fn min_interval(&self, _: &str) -> Duration {
        Duration::from_secs(1)
    }

    fn prefix(&self) -> char {
        '!'
    }
}
