//! A stand-in for Discord's Gateway and REST API, from their documentation. Channel 30 is a thread of channel 20.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::routing::{any, get};
use axum::{Json, Router};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::home::serve;
use super::{eventually, items, text};

pub const TOKEN: &str = "stand-in.discord.secret";

#[derive(Default)]
pub struct Book {
    url: String,
    /// Each is a name and its data. Its sequence number is its place, from 1.
    events: Vec<(&'static str, Value)>,
    /// The bot's own, as they were last sent or edited.
    pub messages: Vec<Value>,
    writes: Vec<(String, Instant)>,
    pub breaches: Vec<String>,
    /// The bot is told to wait for two seconds when it has sent this many messages.
    pub throttle: Option<usize>,
    paused_until: Option<Instant>,
    pub drops_connection: bool,
    pub resumed: usize,
    pub acknowledged: usize,
    pub typing: usize,
}

#[derive(Clone)]
pub struct Discord {
    pub url: String,
    pub book: Arc<Mutex<Book>>,
}

async fn session(mut socket: WebSocket, book: Arc<Mutex<Book>>) -> Option<()> {
    let frame = |value: Value| Message::text(value.to_string());
    socket.send(frame(json!({ "op": 10, "d": { "heartbeat_interval": 41250 } }))).await.ok()?;
    let mut sent = None;
    while !std::mem::take(&mut book.lock().drops_connection) {
        if let Ok(heard) = tokio::time::timeout(Duration::from_millis(30), socket.recv()).await {
            let heard: Value = serde_json::from_str(heard?.ok()?.to_text().ok()?).ok()?;
            if heard["op"] == 1 {
                socket.send(frame(json!({ "op": 11 }))).await.ok()?;
                continue;
            }
            let mut book = book.lock();
            assert!(text(&heard["d"]["token"]).ends_with(TOKEN));
            // A new session is told nothing of what came before it.
            sent = Some(heard["d"]["seq"].as_u64().map_or(book.events.len(), |seq| seq as usize));
            book.resumed += usize::from(heard["op"] == 6);
            let ready = json!({ "session_id": "one", "resume_gateway_url": book.url.replace("http", "ws") });
            book.events.push(if heard["op"] == 6 { ("RESUMED", json!({})) } else { ("READY", ready) });
        }
        while let Some((name, data)) = sent.and_then(|count| book.lock().events.get(count).cloned()) {
            sent = sent.map(|count| count + 1);
            socket.send(frame(json!({ "op": 0, "s": sent, "t": name, "d": data }))).await.ok()?;
        }
    }
    None
}

impl Book {
    fn write(&mut self, channel: &str, id: Option<&str>, mut message: Value) -> (u16, Value) {
        let now = Instant::now();
        if self.throttle.take_if(|count| id.is_none() && *count == self.messages.len()).is_some() {
            self.paused_until = Some(now + Duration::from_secs(2));
            return (429, json!({ "message": "You are being rate limited.", "retry_after": 2.0, "global": false }));
        }
        let recent =
            self.writes.iter().filter(|(to, at)| to == channel && at.elapsed() < Duration::from_secs(5)).count();
        let content = text(&message["content"]);
        let breach = match () {
            () if recent >= 5 || self.paused_until.is_some_and(|until| now < until) => "too fast",
            () if content.chars().count() > 2000 || content.trim().is_empty() => "the content's length",
            () if content.matches("```").count() % 2 == 1 => "an open code block",
            () if message["allowed_mentions"]["parse"] != json!([]) => "mentions would ping",
            () if message["nonce"].as_str().is_some_and(|nonce| nonce.len() > 25) => "the nonce's length",
            () => "",
        };
        if !breach.is_empty() {
            self.breaches.push(breach.into());
            return (400, json!({ "message": "Invalid Form Body", "code": 50035 }));
        }
        self.writes.push((channel.into(), now));
        let place = id.map_or(self.messages.len(), |id| id.parse().unwrap());
        (message["id"], message["channel_id"]) = (json!(place.to_string()), json!(channel));
        self.messages.splice(place..self.messages.len().min(place + 1), [message.clone()]);
        (200, message)
    }
}

async fn call(
    State(book): State<Arc<Mutex<Book>>>,
    Path(path): Path<String>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> (StatusCode, Json<Value>) {
    let (mut book, body) = (book.lock(), serde_json::from_str(&body).unwrap_or_default());
    let (status, reply) = match (method.as_str(), &path.split('/').collect::<Vec<_>>()[..]) {
        _ if headers["authorization"] != format!("Bot {TOKEN}") => (401, json!({ "message": "401: Unauthorized" })),
        ("GET", ["gateway", "bot"]) => (200, json!({ "url": book.url.replace("http", "ws"), "shards": 1 })),
        ("GET", ["channels", "30"]) => (200, json!({ "id": "30", "type": 11, "parent_id": "20" })),
        // A channel's parent is its category.
        ("GET", ["channels", id]) => (200, json!({ "id": id, "type": 0, "parent_id": "20" })),
        ("GET", ["channels", id, "messages"]) => {
            let after = uri.query().unwrap().split(['=', '&']).nth(1).unwrap();
            let is_later = |(name, message): &&(&str, Value)| {
                *name == "MESSAGE_CREATE" && message["channel_id"] == *id && text(&message["id"]) > after
            };
            (200, book.events.iter().rev().filter(is_later).map(|(_, message)| message.clone()).collect())
        }
        ("POST", ["channels", id, "messages"]) => book.write(id, None, body),
        ("PATCH", ["channels", id, "messages", message]) => book.write(id, Some(message), body),
        ("POST", ["channels", _, "typing"]) => (204, json!(std::mem::replace(&mut book.typing, 1))),
        ("POST", ["interactions", _, _, "callback"]) => (204, json!(std::mem::replace(&mut book.acknowledged, 1))),
        _ => (404, json!({ "message": "404: Not Found" })),
    };
    (StatusCode::from_u16(status).unwrap(), Json(reply))
}

impl Discord {
    pub async fn start() -> Self {
        let book = Arc::new(Mutex::new(Book::default()));
        let gateway = async |State(book): State<Arc<Mutex<Book>>>, upgrade: WebSocketUpgrade| {
            upgrade.on_upgrade(async |socket| session(socket, book).await.unwrap_or_default())
        };
        let routes = Router::new()
            .route("/", get(gateway))
            .route("/api/v10/{*path}", any(call))
            .route("/notes.txt", get("High water at six."));
        let url = serve(routes.with_state(book.clone())).await;
        book.lock().url.clone_from(&url);
        Self { url, book }
    }

    fn dispatch(&self, name: &'static str, channel: &str, mut event: Value) {
        let mut book = self.book.lock();
        (event["id"], event["channel_id"], event["guild_id"]) =
            (json!((1000 + book.events.len()).to_string()), json!(channel), json!("10"));
        book.events.push((name, event));
    }

    pub fn say(&self, channel: &str, words: &str, attachments: Value) {
        let message = json!({ "type": 0, "author": { "id": "7", "username": "user7" }, "content": words, "attachments": attachments });
        self.dispatch("MESSAGE_CREATE", channel, message);
    }

    pub fn press(&self, message: &Value, label: &str) {
        let button =
            items(&message["components"][0]["components"]).iter().find(|button| button["label"] == label).unwrap();
        let press = json!({ "type": 3, "token": "t", "member": { "user": { "id": "7", "username": "user7" } }, "data": { "custom_id": button["custom_id"] } });
        self.dispatch("INTERACTION_CREATE", text(&message["channel_id"]), press);
    }

    pub async fn shown(&self, channel: &str, words: &str) -> Value {
        let is_it = |message: &&Value| message["channel_id"] == channel && text(&message["content"]).contains(words);
        eventually(&format!("the channel shows {words}"), async || {
            self.book.lock().messages.iter().rfind(is_it).cloned()
        })
        .await
    }
}
