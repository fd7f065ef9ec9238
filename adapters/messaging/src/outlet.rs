//! Places that are only written to: a chat, an incoming webhook, or signal-cli's daemon.

use std::time::Duration;

use reqwest::Url;
use serde_json::{Value, json};

use crate::markup::{Style, markup};
use crate::web::Web;
use crate::{Fault, Platform, Post, Result, Telegram, discord};

/// signal-cli's codes for a network failure and for Signal's rate limit.
const SIGNAL_IO: i64 = -3;
const SIGNAL_RATE: i64 = -5;

/// What is to be told, for people and for programs.
pub struct Bulletin {
    /// The same if it is sent again.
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

pub struct Outlet(Route);

enum Route {
    Telegram { bot: Telegram, chat: String },
    Hook { hook: Hook, web: Web, address: Url },
}

impl Outlet {
    pub fn telegram(bot: Telegram, chat: &str) -> Self {
        Self(Route::Telegram { bot, chat: format!("telegram:{chat}") })
    }

    pub fn hook(hook: Hook, mut address: Url) -> Result<Self> {
        let name = match hook {
            Hook::Discord => {
                // Without it, Discord answers before it knows whether it has the message.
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
        Ok(Self(Route::Hook { hook, web: Web::for_hook(name, &address)?, address }))
    }

    /// The messages that carry it.
    pub fn parts(&self, Bulletin { markdown, .. }: &Bulletin) -> Vec<Post> {
        let texts = match &self.0 {
            Route::Telegram { bot, .. } => return bot.split(markdown),
            Route::Hook { hook: Hook::Plain, .. } => vec![markdown.clone()],
            // Discord's limit is also the length at which Signal and Slack show a message whole.
            Route::Hook { .. } => discord::split(markdown),
        };
        texts.into_iter().map(|text| Post { text, ..Post::default() }).collect()
    }

    /// The least time between two messages.
    pub fn pace(&self) -> Duration {
        match &self.0 {
            Route::Telegram { bot, chat } => bot.pace(chat),
            Route::Hook { hook: Hook::Plain, .. } => Duration::ZERO,
            Route::Hook { .. } => Duration::from_secs(1),
        }
    }

    pub async fn send(&self, bulletin: &Bulletin, part: &Post) -> Result<()> {
        let (hook, web, address) = match &self.0 {
            Route::Telegram { bot, chat } => return bot.post(chat, part, &bulletin.id).await.map(drop),
            Route::Hook { hook, web, address } => (hook, web, address),
        };
        let request = web.client.post(address.clone());
        let request = match hook {
            Hook::Discord => request.json(&discord::message(&part.text)),
            Hook::Slack => request.json(
                &json!({ "text": markup(&part.text, Style::Slack), "unfurl_links": false, "unfurl_media": false }),
            ),
            Hook::Plain => request.header("idempotency-key", &bulletin.id).json(&bulletin.data),
            Hook::Signal { account, recipient } => {
                let message = markup(&part.text, Style::Plain);
                let mut params = match recipient.strip_prefix("group:") {
                    Some(group) => json!({ "groupId": group, "message": message }),
                    None => json!({ "recipient": [recipient], "message": message }),
                };
                account.iter().for_each(|account| params["account"] = json!(account));
                request.json(&json!({ "jsonrpc": "2.0", "method": "send", "params": params, "id": bulletin.id }))
            }
        };
        let reply = web.json(request).await.map_err(|fault| without(address, fault))?;
        if matches!(hook, Hook::Signal { .. }) { signal_outcome(&reply) } else { Ok(()) }
    }
}

/// A server may quote the path that it was asked for, which is the secret.
fn without(address: &Url, fault: Fault) -> Fault {
    let query = address.query_pairs().map(|(_, value)| value.into_owned());
    let secrets: Vec<_> =
        address.path().split('/').map(str::to_owned).chain(query).filter(|part| part.len() >= 8).collect();
    let hide = |why: String| secrets.iter().fold(why, |why, secret| why.replace(secret, "…"));
    match fault {
        Fault::Away(why) => Fault::Away(hide(why)),
        Fault::Refused(why) => Fault::Refused(hide(why)),
        pause => pause,
    }
}

/// It answers 200 whatever became of the message.
fn signal_outcome(reply: &Value) -> Result<()> {
    let error = &reply["error"];
    let results = reply["result"]["results"].as_array().or(error["data"]["response"]["results"].as_array());
    let results = results.map(Vec::as_slice).unwrap_or_default();
    let has = |kind: &str| results.iter().any(|result| result["type"] == kind);
    let said = error["message"].as_str().or(results.first().and_then(|result| result["type"].as_str()));
    let why = format!("signal-cli did not send it: {:.300}", said.unwrap_or("its answer is not JSON-RPC"));
    if has("SUCCESS") || (reply["result"].is_object() && results.is_empty()) {
        Ok(())
    } else if error["code"] == SIGNAL_RATE || has("RATE_LIMIT_FAILURE") {
        let asked = results.iter().filter_map(|result| result["retryAfterSeconds"].as_u64()).max();
        Err(Fault::TooFast(Duration::from_secs(asked.unwrap_or(60))))
    } else if error["code"] == SIGNAL_IO || has("NETWORK_FAILURE") {
        Err(Fault::Away(why))
    } else {
        Err(Fault::Refused(why))
    }
}
