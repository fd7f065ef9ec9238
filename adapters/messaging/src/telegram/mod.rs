//! Telegram's Bot API, by long polling. A chat is `telegram:CHAT`, or `telegram:CHAT:TOPIC`.

mod render;
mod updates;

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use frankenstein::AsyncTelegramApi;
use frankenstein::methods::{
    EditMessageTextParams, GetFileParams, SendChatActionParams, SendMessageParams, SetMyCommandsParams,
};
use frankenstein::types::{
    BotCommand, ChatAction, InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions, ReplyMarkup,
};
use futures::stream::BoxStream;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::http::HttpClient;
use crate::{Button, File, OutgoingPost, Platform, PlatformEvent, Result, SendError, telegram_command_name};

const MAX_BUTTON_DATA: usize = 64;
const MAX_COMMANDS: usize = 100;
const MAX_COMMAND_NAME: usize = 32;

pub struct Telegram {
    http: HttpClient,
    address: String,
    token: String,
    /// A group gets a new number when it becomes a supergroup. Telegram reports it when the old one is used.
    supergroups: Mutex<HashMap<i64, i64>>,
}

impl Telegram {
    pub fn new(token: &str, address: Option<&str>) -> Result<Self> {
        let address = address.unwrap_or("https://api.telegram.org").trim_end_matches('/').to_owned();
        Ok(Self { http: HttpClient::new("Telegram")?, address, token: token.to_owned(), supergroups: Mutex::default() })
    }

    async fn call(&self, method: &str, mut params: Value) -> Result<Value> {
        let address = format!("{}/bot{}/{method}", self.address, self.token);
        let Some(group) = params["chat_id"].as_i64() else {
            return self.http.json(self.http.client.post(&address).json(&params)).await;
        };
        params["chat_id"] = json!(self.supergroups.lock().await.get(&group).unwrap_or(&group));
        let (body, outcome) = self.http.exchange(self.http.client.post(&address).json(&params)).await?;
        let Some(supergroup) = body["parameters"]["migrate_to_chat_id"].as_i64() else { return outcome.map(|()| body) };
        self.supergroups.lock().await.insert(group, supergroup);
        params["chat_id"] = json!(supergroup);
        self.http.json(self.http.client.post(&address).json(&params)).await
    }
}

#[async_trait]
impl AsyncTelegramApi for Telegram {
    type Error = SendError;

    async fn request<Params, Output>(&self, method: &str, params: Option<Params>) -> Result<Output>
    where
        Params: Serialize + std::fmt::Debug + Send,
        Output: DeserializeOwned,
    {
        let params = params.map_or(json!({}), |params| json!(params));
        serde_json::from_value(self.call(method, params).await?)
            .map_err(|error| SendError::Rejected(format!("Telegram's answer to {method} cannot be read: {error}.")))
    }

    async fn request_with_form_data<Params, Output>(
        &self,
        method: &str,
        _: Params,
        _: Vec<(&str, PathBuf)>,
    ) -> Result<Output>
    where
        Params: Serialize + std::fmt::Debug + Send,
        Output: DeserializeOwned,
    {
        Err(SendError::Rejected(format!("{method} needs an upload, and Studio sends no files.")))
    }
}

/// The chat's number and, if it has one, its topic's number.
fn parse_chat(chat: &str) -> (i64, Option<i32>) {
    let mut parts = chat.split(':').skip(1);
    (parts.next().and_then(|id| id.parse().ok()).unwrap_or_default(), parts.next().and_then(|id| id.parse().ok()))
}

fn keyboard(buttons: &[Button]) -> Option<InlineKeyboardMarkup> {
    let fitting = buttons.iter().filter(|button| button.command.len() <= MAX_BUTTON_DATA);
    let keys: Vec<_> = fitting
        .map(|button| InlineKeyboardButton::builder().text(&button.label).callback_data(&button.command).build())
        .collect();
    (!keys.is_empty())
        .then(|| InlineKeyboardMarkup::builder().inline_keyboard(keys.chunks(2).map(<[_]>::to_vec).collect()).build())
}

/// Without this, Telegram would fetch any URL that an agent writes.
fn no_preview() -> LinkPreviewOptions {
    LinkPreviewOptions::builder().is_disabled(true).build()
}

#[async_trait]
impl Platform for Telegram {
    fn listen(&self, _: Vec<(String, u64)>) -> BoxStream<'_, Result<PlatformEvent>> {
        Box::pin(self.poll())
    }

    fn split(&self, markdown: &str) -> Vec<OutgoingPost> {
        render::split(markdown)
    }

    async fn post(&self, chat: &str, post: &OutgoingPost, _: &str) -> Result<String> {
        let (chat, topic) = parse_chat(chat);
        let message = SendMessageParams::builder()
            .chat_id(chat)
            .maybe_message_thread_id(topic)
            .text(&post.text)
            .entities(post.styles.clone())
            .link_preview_options(no_preview())
            .maybe_reply_markup(keyboard(&post.buttons).map(ReplyMarkup::InlineKeyboardMarkup));
        let sent: Value = self.request("sendMessage", Some(message.build())).await?;
        Ok(sent["result"]["message_id"].to_string())
    }

    async fn edit(&self, chat: &str, message: &str, post: &OutgoingPost) -> Result<()> {
        let edit = EditMessageTextParams::builder()
            .chat_id(parse_chat(chat).0)
            .maybe_message_id(message.parse().ok())
            .text(&post.text)
            .entities(post.styles.clone())
            .link_preview_options(no_preview())
            .maybe_reply_markup(keyboard(&post.buttons));
        match self.request::<_, Value>("editMessageText", Some(edit.build())).await {
            Err(SendError::Rejected(why)) if why.contains("not modified") => Ok(()),
            outcome => outcome.map(drop),
        }
    }

    async fn show_typing(&self, chat: &str) -> Result<()> {
        let (chat, topic) = parse_chat(chat);
        let action =
            SendChatActionParams::builder().chat_id(chat).maybe_message_thread_id(topic).action(ChatAction::Typing);
        self.send_chat_action(&action.build()).await.map(drop)
    }

    async fn download(&self, file: &File) -> Result<Vec<u8>> {
        let found = self.get_file(&GetFileParams::builder().file_id(&file.source).build()).await?;
        let path = found.result.file_path.unwrap_or_default();
        self.http.download(&format!("{}/file/bot{}/{path}", self.address, self.token)).await
    }

    async fn set_command_menu(&self, commands: &[(String, String)]) -> Result<()> {
        let command = |(name, about): &(String, String)| {
            let about = if about.trim().is_empty() { name } else { about };
            BotCommand::builder().command(telegram_command_name(name)).description(format!("{about:.250}")).build()
        };
        let menu =
            commands.iter().map(command).filter(|entry| entry.command.len() <= MAX_COMMAND_NAME).take(MAX_COMMANDS);
        self.set_my_commands(&SetMyCommandsParams::builder().commands(menu.collect()).build()).await.map(drop)
    }

    /// A group, whose number is negative, accepts twenty messages a minute.
    fn min_interval(&self, chat: &str) -> Duration {
        Duration::from_secs(if parse_chat(chat).0 < 0 { 3 } else { 1 })
    }

    fn prefix(&self) -> char {
        '/'
    }
}
