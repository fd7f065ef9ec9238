//! Polling for what people send.

use async_stream::try_stream;
use frankenstein::AsyncTelegramApi;
use frankenstein::methods::{AnswerCallbackQueryParams, GetUpdatesParams};
use frankenstein::response::MethodResponse;
use frankenstein::types::{AllowedUpdate, MaybeInaccessibleMessage, Message, User};
use frankenstein::updates::{Update, UpdateContent};
use futures::Stream;
use serde_json::Value;

use super::Telegram;
use crate::{File, Heard, Result, Signal};

const POLL_SECONDS: u32 = 25;

impl Telegram {
    /// Telegram keeps an update until a poll passes it, so the first poll gets all that was not yet recorded.
    pub(super) fn poll(&self) -> impl Stream<Item = Result<Signal>> + Send {
        try_stream! {
            let own_name = self.get_me().await?.result.username.unwrap_or_default();
            let (mut offset, mut is_first) = (None, true);
            loop {
                let wanted = (GetUpdatesParams::builder().maybe_offset(offset))
                    .timeout(if is_first { 0 } else { POLL_SECONDS })
                    .allowed_updates(vec![AllowedUpdate::Message, AllowedUpdate::CallbackQuery]);
                // Read one by one, so that one of a new shape cannot hold up the rest.
                let updates: MethodResponse<Vec<Value>> = self.request("getUpdates", Some(wanted.build())).await?;
                if std::mem::take(&mut is_first) {
                    yield Signal::Connected;
                }
                // After a quiet week the numbers begin anew, perhaps lower.
                offset = updates.result.last().and_then(|update| update["update_id"].as_i64()).map(|id| id + 1);
                for update in updates.result {
                    if let Some(moved) = migration(&update["message"]) {
                        yield moved;
                        continue;
                    }
                    match serde_json::from_value(update) {
                        Ok(update) => if let Some(heard) = self.hear(update, &own_name).await {
                            yield Signal::Heard(heard);
                        },
                        Err(error) => tracing::warn!("an update from Telegram cannot be read: {error}"),
                    }
                }
            }
        }
    }

    async fn hear(&self, Update { update_id, content }: Update, own_name: &str) -> Option<Heard> {
        let heard = |message: &Message, from: &User, text, files| {
            let topic = message.message_thread_id.filter(|_| message.is_topic_message == Some(true));
            Heard {
                id: update_id.into(),
                chat: format!("telegram:{}{}", message.chat.id, topic.map(|id| format!(":{id}")).unwrap_or_default()),
                user: format!("telegram:{}", from.id),
                handle: from.username.clone(),
                text,
                files,
            }
        };
        match content {
            UpdateContent::Message(message) => {
                Some(heard(&message, message.from.as_ref()?, addressed_to(own_name, words(&message))?, files(&message)))
            }
            UpdateContent::CallbackQuery(press) => {
                // It only stops the button's spinner, and fails for an old press.
                self.answer_callback_query(&AnswerCallbackQueryParams::builder().callback_query_id(press.id).build())
                    .await
                    .ok();
                let MaybeInaccessibleMessage::Message(message) = press.message? else { return None };
                Some(heard(&message, &press.from, format!("/{}", press.data?), Vec::new()))
            }
            _ => None,
        }
    }
}

/// Both the group and the supergroup that it has become get such a message, in either order.
fn migration(message: &Value) -> Option<Signal> {
    let own = message["chat"]["id"].as_i64()?;
    let to = message["migrate_to_chat_id"].as_i64().map(|to| (own, to));
    let (from, to) = to.or(message["migrate_from_chat_id"].as_i64().map(|from| (from, own)))?;
    Some(Signal::Moved { from: format!("telegram:{from}"), to: format!("telegram:{to}") })
}

/// What it says, or else what it shows, after what it replies to.
fn words(message: &Message) -> String {
    let written = |message: &Message| message.text.clone().or(message.caption.clone());
    let text = written(message)
        .or_else(|| message.location.as_ref().map(|it| format!("[A location: {}, {}]", it.latitude, it.longitude)))
        .or_else(|| message.sticker.as_ref().map(|it| format!("[A sticker: {}]", it.emoji.as_deref().unwrap_or("?"))))
        .or_else(|| message.contact.as_ref().map(|it| format!("[A contact: {}, {}]", it.first_name, it.phone_number)))
        .or_else(|| message.poll.as_ref().map(|it| format!("[A poll: {}]", it.question)))
        .unwrap_or_default();
    let quoted =
        message.quote.as_ref().map(|it| it.text.clone()).or_else(|| written(message.reply_to_message.as_ref()?));
    match quoted.filter(|_| !text.starts_with('/')) {
        Some(quoted) => format!("> {}\n\n{text}", format!("{quoted:.1000}").replace('\n', "\n> ")),
        None => text,
    }
}

/// In a group, a command can name its bot, as in `/new@some_bot`.
fn addressed_to(own_name: &str, text: String) -> Option<String> {
    let first = text.split_whitespace().next().filter(|_| text.starts_with('/')).unwrap_or_default();
    match first.split_once('@') {
        Some((command, bot)) => {
            bot.eq_ignore_ascii_case(own_name).then(|| format!("{command}{}", &text[first.len()..]))
        }
        None => Some(text),
    }
}

fn files(message: &Message) -> Vec<File> {
    let file = |id: &String, name: Option<&str>, kind: Option<&str>| File {
        name: name.unwrap_or("file").to_owned(),
        content_type: kind.unwrap_or("application/octet-stream").to_owned(),
        source: id.clone(),
    };
    let largest = message.photo.iter().flatten().max_by_key(|photo| photo.width);
    let found = [
        largest.map(|photo| file(&photo.file_id, Some("photo.jpg"), Some("image/jpeg"))),
        message.document.as_ref().map(|it| file(&it.file_id, it.file_name.as_deref(), it.mime_type.as_deref())),
        message.audio.as_ref().map(|it| file(&it.file_id, it.file_name.as_deref(), it.mime_type.as_deref())),
        message.video.as_ref().map(|it| file(&it.file_id, it.file_name.as_deref(), it.mime_type.as_deref())),
        message.video_note.as_ref().map(|it| file(&it.file_id, Some("video.mp4"), Some("video/mp4"))),
        message.voice.as_ref().map(|it| file(&it.file_id, Some("voice.ogg"), it.mime_type.as_deref())),
    ];
    found.into_iter().flatten().collect()
}
