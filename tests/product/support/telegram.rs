//! A stand-in for Telegram's Bot API, from its documentation. What the real one refuses is refused, and counted.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::home::serve;
use super::{eventually, items, text};

pub const TOKEN: &str = "4242:stand-in-secret";

#[derive(Default)]
pub struct Book {
    /// Those that no poll has passed.
    pub updates: Vec<Value>,
    last_update: i64,
    /// As they were last sent or edited.
    pub messages: Vec<Value>,
    pub edits: usize,
    pub commands: Value,
    pub breaches: Vec<String>,
    /// The chat is told to wait for three seconds when it has this many messages.
    pub throttle: Option<(i64, usize)>,
    /// Polls get updates and confirm none, as if each answer to them were lost.
    pub forgets_offsets: bool,
    /// A group, and the supergroup that it has become.
    migrated: Option<(i64, i64)>,
    open_from: HashMap<i64, Instant>,
}

#[derive(Clone)]
pub struct Telegram {
    pub url: String,
    pub book: Arc<Mutex<Book>>,
}

type Refusal = (u16, String, Option<u64>);

fn bad(why: &str) -> Refusal {
    (400, format!("Bad Request: {why}"), None)
}

impl Book {
    fn write(&mut self, mut message: Value) -> Result<Value, Refusal> {
        let (chat, length) =
            (message["chat_id"].as_i64().unwrap(), text(&message["text"]).encode_utf16().count() as u64);
        let count = self.messages.iter().filter(|known| known["chat_id"] == chat).count();
        if self.throttle.take_if(|throttle| *throttle == (chat, count)).is_some() {
            self.open_from.insert(chat, Instant::now() + Duration::from_secs(3));
            return Err((429, "expected".into(), Some(3)));
        }
        let is_outside = |entity: &Value| {
            entity["length"] == 0 || entity["offset"].as_u64().unwrap() + entity["length"].as_u64().unwrap() > length
        };
        let keys = message["reply_markup"]["inline_keyboard"].as_array().into_iter().flatten().flat_map(items);
        if self.open_from.get(&chat).is_some_and(|from| Instant::now() < *from) {
            return Err((429, "Too Many Requests".into(), Some(1)));
        } else if length > 4096 || text(&message["text"]).trim().is_empty() {
            return Err(bad("message is too long, or empty"));
        } else if items(&message["entities"]).iter().any(is_outside)
            || keys.into_iter().any(|key| text(&key["callback_data"]).len() > 64)
        {
            return Err(bad("an entity or a button is invalid"));
        }
        self.open_from.insert(chat, Instant::now() + Duration::from_millis(950));
        match message["message_id"].as_u64() {
            Some(id) if self.messages[id as usize - 1] == message => {
                return Err((400, "Bad Request: message is not modified".into(), None));
            }
            Some(id) => (self.messages[id as usize - 1], self.edits) = (message.clone(), self.edits + 1),
            None => {
                message["message_id"] = json!(self.messages.len() + 1);
                self.messages.push(message.clone());
            }
        }
        Ok(json!({ "message_id": message["message_id"], "date": 1, "chat": { "id": chat, "type": "private" } }))
    }
}

async fn call(
    State(book): State<Arc<Mutex<Book>>>,
    Path((bot, method)): Path<(String, String)>,
    body: String,
) -> (StatusCode, Json<Value>) {
    let asked: Value = serde_json::from_str(&body).unwrap_or_default();
    let is_command = |entry: &Value| {
        text(&entry["command"]).len() <= 32
            && text(&entry["command"]).chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'))
    };
    if let Some((_, to)) = book.lock().migrated.filter(|(from, _)| asked["chat_id"] == *from) {
        let why = "Bad Request: group chat was upgraded to a supergroup chat";
        let refusal =
            json!({ "ok": false, "error_code": 400, "description": why, "parameters": { "migrate_to_chat_id": to } });
        return (StatusCode::BAD_REQUEST, Json(refusal));
    }
    let outcome = match method.as_str() {
        _ if bot != format!("bot{TOKEN}") => Err((401, "Unauthorized".into(), None)),
        "getMe" => Ok(json!({ "id": 4242, "is_bot": true, "first_name": "Bot", "username": "tide_bot" })),
        "getUpdates" => {
            let offset = asked["offset"].as_i64().filter(|_| !book.lock().forgets_offsets);
            book.lock().updates.retain(|update| update["update_id"].as_i64() >= offset);
            let until = Instant::now() + Duration::from_secs(asked["timeout"].as_u64().unwrap_or(0));
            loop {
                tokio::time::sleep(Duration::from_millis(50)).await;
                if Instant::now() > until || !book.lock().updates.is_empty() {
                    break Ok(json!(book.lock().updates));
                }
            }
        }
        "sendMessage" | "editMessageText" => book.lock().write(asked),
        "setMyCommands" if items(&asked["commands"]).iter().all(is_command) => {
            book.lock().commands = asked["commands"].clone();
            Ok(json!(true))
        }
        "getFile" => Ok(
            json!({ "file_id": asked["file_id"], "file_unique_id": "u", "file_path": format!("files/{}", text(&asked["file_id"])) }),
        ),
        "sendChatAction" | "answerCallbackQuery" => Ok(json!(true)),
        _ => Err(bad(&method)),
    };
    match outcome {
        Ok(result) => (StatusCode::OK, Json(json!({ "ok": true, "result": result }))),
        Err((code, why, pause)) => {
            book.lock().breaches.extend((why != "expected" && !why.contains("not modified")).then(|| why.clone()));
            let refusal =
                json!({ "ok": false, "error_code": code, "description": why, "parameters": { "retry_after": pause } });
            (StatusCode::from_u16(code).unwrap(), Json(refusal))
        }
    }
}

fn user(id: i64) -> Value {
    json!({ "id": id, "is_bot": false, "first_name": "User", "username": format!("user{id}") })
}

impl Telegram {
    pub async fn start() -> Self {
        let book = Arc::new(Mutex::new(Book::default()));
        let file = async |Path((_, name)): Path<(String, String)>| format!("contents of {name}");
        let routes = Router::new().route("/{bot}/{method}", post(call)).route("/file/{bot}/files/{name}", get(file));
        Self { url: serve(routes.with_state(book.clone())).await, book }
    }

    pub fn update(&self, kind: &str, content: Value) {
        let mut book = self.book.lock();
        book.last_update += 1;
        let update = json!({ "update_id": book.last_update, kind: content });
        book.updates.push(update);
    }

    /// In the user's own chat with the bot.
    pub fn send(&self, from: i64, mut message: Value) {
        let envelope =
            json!({ "message_id": 1, "date": 1, "from": user(from), "chat": { "id": from, "type": "private" } });
        message.as_object_mut().unwrap().extend(envelope.as_object().unwrap().clone());
        self.update("message", message);
    }

    pub fn send_in_group(&self, group: i64, mut message: Value) {
        let envelope =
            json!({ "message_id": 1, "date": 1, "from": user(99), "chat": { "id": group, "type": "group" } });
        message.as_object_mut().unwrap().extend(envelope.as_object().unwrap().clone());
        self.update("message", message);
    }

    pub fn migrate(&self, group: i64, supergroup: i64) {
        self.book.lock().migrated = Some((group, supergroup));
        self.send_in_group(supergroup, json!({ "migrate_from_chat_id": group }));
        self.send_in_group(group, json!({ "migrate_to_chat_id": supergroup }));
    }

    pub fn say(&self, from: i64, words: &str) {
        self.send(from, json!({ "text": words }));
    }

    pub fn press(&self, from: i64, message: &Value, label: &str) {
        let key = items(&message["reply_markup"]["inline_keyboard"])
            .iter()
            .flat_map(items)
            .find(|key| key["text"] == label)
            .unwrap();
        let under = json!({ "message_id": message["message_id"], "date": 1, "chat": { "id": message["chat_id"], "type": "private" } });
        self.update("callback_query", json!({ "id": "1", "from": user(from), "chat_instance": "1", "message": under, "data": key["callback_data"] }));
    }

    pub fn texts(&self, chat: i64) -> Vec<String> {
        self.book
            .lock()
            .messages
            .iter()
            .filter(|message| message["chat_id"] == chat)
            .map(|message| text(&message["text"]).to_owned())
            .collect()
    }

    pub async fn shown(&self, chat: i64, words: &str) -> Value {
        let is_it = |message: &&Value| message["chat_id"] == chat && text(&message["text"]).contains(words);
        eventually(&format!("the chat shows {words}"), async || self.book.lock().messages.iter().rfind(is_it).cloned())
            .await
    }
}
