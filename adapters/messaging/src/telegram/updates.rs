//! Polling for what people send.

use async_stream::try_stream;
use frankenstein::AsyncTelegramApi;
use frankenstein::methods::{AnswerCallbackQueryParams, GetUpdatesParams};
use frankenstein::response::MethodResponse;
use frankenstein::types::{AllowedUpdate, MaybeInaccessibleMessage, Message, User};
use frankenstein::updates::{Update, UpdateContent};
use futures::Stream;
use serde_json::Value;

use crate::{File, IncomingMessage, PlatformEvent, Result, Telegram};

const POLL_SECONDS: u32 = 25;

impl Telegram {
    /// Telegram keeps an update until a poll acknowledges it, so the first poll gets everything that was not yet
    /// recorded.
    pub(super) fn poll(&self) -> impl Stream<Item = Result<PlatformEvent>> + Send {
        try_stream! {
            let bot_name = self.get_me().await?.result.username.unwrap_or_default();
            let mut offset = None;
            let mut is_first = true;
            loop {
                let parameters = GetUpdatesParams::builder()
                    .maybe_offset(offset)
                    .timeout(if is_first { 0 } else { POLL_SECONDS })
                    .allowed_updates(vec![AllowedUpdate::Message, AllowedUpdate::CallbackQuery]);
                // Each update is parsed separately, so that one in a new shape cannot hold up the rest.
                let updates: MethodResponse<Vec<Value>> = self.request("getUpdates", Some(parameters.build())).await?;
                if std::mem::take(&mut is_first) {
                    yield PlatformEvent::Connected;
                }
                // After a quiet week, Telegram restarts the ids, perhaps lower.
                offset = updates.result.last().and_then(|update| update["update_id"].as_i64()).map(|id| id + 1);
                for update in updates.result {
                    if let Some(moved) = migration(&update["message"]) {
                        yield moved;
                        continue;
                    }
                    match serde_json::from_value(update) {
                        Ok(update) => if let Some(incoming) = self.parse_update(update, &bot_name).await {
                            yield PlatformEvent::Message(incoming);
                        },
                        Err(error) => tracing::warn!("an update from Telegram cannot be read: {error}"),
                    }
                }
            }
        }
    }

    async fn parse_update(&self, Update { update_id, content }: Update, bot_name: &str) -> Option<IncomingMessage> {
        let incoming = |message: &Message, from: &User, text, files| {
            let topic = message.message_thread_id.filter(|_| message.is_topic_message == Some(true));
            IncomingMessage {
                id: update_id.into(),
                chat: format!("telegram:{}{}", message.chat.id, topic.map(|id| format!(":{id}")).unwrap_or_default()),
                user: format!("telegram:{}", from.id),
                handle: from.username.clone(),
                text,
                files,
            }
        };
        match content {
            UpdateContent::Message(message) => Some(incoming(
                &message,
                message.from.as_ref()?,
                addressed_to(bot_name, message_text(&message))?,
                files(&message),
            )),
            UpdateContent::CallbackQuery(press) => {
                // This only stops the button's spinner, and fails for an old press.
                self.answer_callback_query(&AnswerCallbackQueryParams::builder().callback_query_id(press.id).build())
                    .await
                    .ok();
                let MaybeInaccessibleMessage::Message(message) = press.message? else { return None };
                Some(incoming(&message, &press.from, format!("/{}", press.data?), Vec::new()))
            }
            _ => None,
        }
    }
}

/// A group has become a supergroup. Both get such a message, in either order.
fn migration(message: &Value) -> Option<PlatformEvent> {
    let this_chat = message["chat"]["id"].as_i64()?;
    let to = message["migrate_to_chat_id"].as_i64().map(|to| (this_chat, to));
    let (from, to) = to.or(message["migrate_from_chat_id"].as_i64().map(|from| (from, this_chat)))?;
    Some(PlatformEvent::Moved { from: format!("telegram:{from}"), to: format!("telegram:{to}") })
}

/// The message's text, or else a description of what it shows. A reply is preceded by the text that it replies to.
fn message_text(message: &Message) -> String {
    let written = |message: &Message| message.text.clone().or(message.caption.clone());
    let text = written(message)
        .or_else(|| {
            message
                .location
                .as_ref()
                .map(|location| format!("[A location: {}, {}]", location.latitude, location.longitude))
        })
        .or_else(|| {
            message.sticker.as_ref().map(|sticker| format!("[A sticker: {}]", sticker.emoji.as_deref().unwrap_or("?")))
        })
        .or_else(|| {
            message
                .contact
                .as_ref()
                .map(|contact| format!("[A contact: {}, {}]", contact.first_name, contact.phone_number))
        })
        .or_else(|| message.poll.as_ref().map(|poll| format!("[A poll: {}]", poll.question)))
        .unwrap_or_default();
    let quoted =
        message.quote.as_ref().map(|quote| quote.text.clone()).or_else(|| written(message.reply_to_message.as_ref()?));
    match quoted.filter(|_| !text.starts_with('/')) {
        Some(quoted) => format!("> {}\n\n{text}", format!("{quoted:.1000}").replace('\n', "\n> ")),
        None => text,
    }
}

/// In a group, a command can name its bot, as in `/new@some_bot`. This strips the name, or returns `None` if it is
/// another bot's.
fn addressed_to(bot_name: &str, text: String) -> Option<String> {
    let first = text.split_whitespace().next().filter(|_| text.starts_with('/')).unwrap_or_default();
    match first.split_once('@') {
        Some((command, bot)) => {
            bot.eq_ignore_ascii_case(bot_name).then(|| format!("{command}{}", &text[first.len()..]))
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
        message
            .document
            .as_ref()
            .map(|media| file(&media.file_id, media.file_name.as_deref(), media.mime_type.as_deref())),
        message
            .audio
            .as_ref()
            .map(|media| file(&media.file_id, media.file_name.as_deref(), media.mime_type.as_deref())),
        message
            .video
            .as_ref()
            .map(|media| file(&media.file_id, media.file_name.as_deref(), media.mime_type.as_deref())),
        message.video_note.as_ref().map(|media| file(&media.file_id, Some("video.mp4"), Some("video/mp4"))),
        message.voice.as_ref().map(|media| file(&media.file_id, Some("voice.ogg"), media.mime_type.as_deref())),
    ];
    found.into_iter().flatten().collect()
}
