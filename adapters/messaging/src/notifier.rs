//! Destinations that are only written to: a chat, an incoming webhook, or signal-cli's daemon.

use std::time::Duration;

use reqwest::Url;
use serde_json::{Value, json};

use crate::http::HttpClient;
use crate::{OutgoingPost, Platform, Result, SendError, Style, Telegram, discord, markup};

/// signal-cli's codes for a network failure and for Signal's rate limit.
const SIGNAL_NETWORK_ERROR: i64 = -3;
const SIGNAL_RATE_LIMITED: i64 = -5;

/// A message to deliver: Markdown for people, and `data` for programs.
pub struct Notification {
    /// Stays the same if the notification is sent again.
    pub id: String,
    pub markdown: String,
    pub data: Value,
}

pub enum Hook {
    Discord,
    Slack,
    Signal { account: Option<String>, recipient: String },
    Plain,
}

pub struct Notifier(Route);

enum Route {
    Telegram { bot: Telegram, chat: String },
    Hook { hook: Hook, http: HttpClient, address: Url },
}

impl Notifier {
    pub fn telegram(bot: Telegram, chat: &str) -> Self {
        Self(Route::Telegram { bot, chat: format!("telegram:{chat}") })
    }

    pub fn hook(hook: Hook, mut address: Url) -> Result<Self> {
        let name = match hook {
            Hook::Discord => {
                // Without this, Discord answers before it knows whether it has accepted the message.
                address.query_pairs_mut().append_pair("wait", "true");
                "Discord"
            }
            Hook::Signal { .. } => {
                let base = address.path().trim_end_matches('/').trim_end_matches("/api/v1/rpc").to_owned();
                address.set_path(&format!("{base}/api/v1/rpc"));
                "signal-cli"
            }
            Hook::Slack => "Slack",
            Hook::Plain => "The webhook",
        };
        Ok(Self(Route::Hook { hook, http: HttpClient::for_hook(name, &address)?, address }))
    }

    /// The messages that carry a notification.
    pub fn parts(&self, Notification { markdown, .. }: &Notification) -> Vec<OutgoingPost> {
        let texts = match &self.0 {
            Route::Telegram { bot, .. } => return bot.split(markdown),
            Route::Hook { hook: Hook::Plain, .. } => vec![markdown.clone()],
            // Discord's limit is also the length at which Signal and Slack show a message whole.
            Route::Hook { .. } => discord::split(markdown),
        };
        texts.into_iter().map(|text| OutgoingPost { text, ..OutgoingPost::default() }).collect()
    }

    /// The minimum time between two messages.
    pub fn min_interval(&self) -> Duration {
        match &self.0 {
            Route::Telegram { bot, chat } => bot.min_interval(chat),
            Route::Hook { hook: Hook::Plain, .. } => Duration::ZERO,
            Route::Hook { .. } => Duration::from_secs(1),
        }
    }

    pub async fn send(&self, notification: &Notification, part: &OutgoingPost) -> Result<()> {
        let (hook, http, address) = match &self.0 {
            Route::Telegram { bot, chat } => return bot.post(chat, part, &notification.id).await.map(drop),
            Route::Hook { hook, http, address } => (hook, http, address),
        };
        let request = http.client.post(address.clone());
        let request = match hook {
            Hook::Discord => request.json(&discord::message(&part.text)),
            Hook::Slack => request.json(
                &json!({ "text": markup(&part.text, Style::Slack), "unfurl_links": false, "unfurl_media": false }),
            ),
            Hook::Plain => request.header("idempotency-key", &notification.id).json(&notification.data),
            Hook::Signal { account, recipient } => {
                let message = markup(&part.text, Style::Plain);
                let mut params = match recipient.strip_prefix("group:") {
                    Some(group) => json!({ "groupId": group, "message": message }),
                    None => json!({ "recipient": [recipient], "message": message }),
                };
                if let Some(account) = account {
                    params["account"] = json!(account);
                }
                request.json(&json!({ "jsonrpc": "2.0", "method": "send", "params": params, "id": notification.id }))
            }
        };
        let reply = http.json(request).await.map_err(|send_error| hide_secrets(address, send_error))?;
        if matches!(hook, Hook::Signal { .. }) { signal_outcome(&reply) } else { Ok(()) }
    }
}

/// Hides the webhook's secret in an error. A server may quote the path that it was asked for, which contains it.
fn hide_secrets(address: &Url, send_error: SendError) -> SendError {
    let query = address.query_pairs().map(|(_, value)| value.into_owned());
    let secrets: Vec<_> =
        address.path().split('/').map(str::to_owned).chain(query).filter(|part| part.len() >= 8).collect();
    let hide = |why: String| secrets.iter().fold(why, |why, secret| why.replace(secret, "…"));
    match send_error {
        SendError::Unreachable(why) => SendError::Unreachable(hide(why)),
        SendError::Rejected(why) => SendError::Rejected(hide(why)),
        pause => pause,
    }
}

/// Reads the outcome from signal-cli's reply, whose status is 200 whatever happened to the message.
fn signal_outcome(reply: &Value) -> Result<()> {
    let error = &reply["error"];
    let results = reply["result"]["results"].as_array().or(error["data"]["response"]["results"].as_array());
    let results = results.map(Vec::as_slice).unwrap_or_default();
    let has = |kind: &str| results.iter().any(|result| result["type"] == kind);
    let detail = error["message"].as_str().or(results.first().and_then(|result| result["type"].as_str()));
    let why = format!("signal-cli did not send it: {:.300}", detail.unwrap_or("its answer is not JSON-RPC"));
    if has("SUCCESS") || (reply["result"].is_object() && results.is_empty()) {
        Ok(())
    } else if error["code"] == SIGNAL_RATE_LIMITED || has("RATE_LIMIT_FAILURE") {
        let retry_after = results.iter().filter_map(|result| result["retryAfterSeconds"].as_u64()).max();
        Err(SendError::RateLimited(Duration::from_secs(retry_after.unwrap_or(60))))
    } else if error["code"] == SIGNAL_NETWORK_ERROR || has("NETWORK_FAILURE") {
        Err(SendError::Unreachable(why))
    } else {
        Err(SendError::Rejected(why))
    }
}
