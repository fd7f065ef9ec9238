//! Reaching a Studio that is running, for the commands that work through it.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode};
use serde_json::Value;
use url::Url;

use super::{Cli, token};

/// Work goes on when Studio is back, so a restart is waited out for this long.
pub const MAX_OUTAGE: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
#[command(next_help_heading = "The Studio to use")]
pub struct RemoteFlags {
    /// Its address [default: that of the Studio on this machine]
    #[arg(long, env = "STUDIO_URL", global = true)]
    url: Option<Url>,

    /// An API token from its Settings [default: this machine's own token, while no password is set]
    #[arg(long, env = "STUDIO_TOKEN", global = true, hide_env_values = true)]
    token: Option<String>,
}

#[derive(Clone)]
pub struct Remote {
    client: Client,
    pub url: String,
    token: Option<String>,
    /// It is on this machine, so its folders are ours.
    pub is_local: bool,
    /// The token is the one in this machine's data folder.
    pub has_own_token: bool,
}

/// A text as one segment of a path.
pub fn segment(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}

impl Remote {
    pub fn new(cli: &Cli, flags: &RemoteFlags) -> Result<Self> {
        let (url, own_token): (Url, _) = match &flags.url {
            Some(url) => (url.clone(), None),
            // This machine's token is sent to no other address than its own server's.
            None => (token::last_address(cli)?.parse()?, cli.config()?.token.map(|file| file.token()).transpose()?),
        };
        ensure!(matches!(url.scheme(), "http" | "https"), "the address {url} must begin with http:// or https://");
        // There is no limit on a whole request, because a stream lasts as long as its turn.
        let client = Client::builder().connect_timeout(Duration::from_secs(10)).read_timeout(Duration::from_secs(120));
        let is_local = flags.url.is_none() || matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        let client = if is_local { client.no_proxy() } else { client }.build()?;
        let given_token = flags.token.as_deref().map(str::trim).filter(|token| !token.is_empty());
        Ok(Self {
            client,
            is_local,
            has_own_token: given_token.is_none() && own_token.is_some(),
            url: url.as_str().trim_end_matches('/').to_owned(),
            token: given_token.map(str::to_owned).or(own_token),
        })
    }

    /// `path` is under `/api/`.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.request_outside_api(method, &format!("/api/{path}"))
    }

    pub fn request_outside_api(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}{path}", self.url));
        self.token.iter().fold(request, RequestBuilder::bearer_auth)
    }

    /// A successful response, with its body unread. The error has a [`reqwest::Error`] in it if no answer of Studio's
    /// came, and otherwise is Studio's own.
    pub async fn open(&self, request: RequestBuilder) -> Result<Response> {
        let reply = request
            .send()
            .await
            .with_context(|| format!("no Studio answers at {}; start it, or give --url", self.url))?;
        let status = reply.status();
        if status.is_success() {
            return Ok(reply);
        }
        let body = self.body_of(reply).await?;
        let error = body["error"].as_str().or(body["error"]["message"].as_str());
        Err(match status {
            StatusCode::UNAUTHORIZED if self.token.is_some() && !self.has_own_token => {
                anyhow!("{} does not accept this token; it may have expired or been revoked", self.url)
            }
            StatusCode::UNAUTHORIZED => {
                anyhow!("{} wants a token; make one in Settings, and give it as STUDIO_TOKEN", self.url)
            }
            _ => anyhow!("{}", error.unwrap_or(status.as_str())),
        })
    }

    async fn body_of(&self, reply: Response) -> Result<Value> {
        let status = reply.status();
        reply.json().await.with_context(|| format!("{} gave {status}, and no reply of Studio's", self.url))
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Value> {
        self.body_of(self.open(request).await?).await
    }

    pub async fn get(&self, path: &str) -> Result<Value> {
        self.send(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: &Value) -> Result<Value> {
        self.send(self.request(Method::POST, path).json(body)).await
    }

    /// The items in `field` of the reply to a GET.
    pub async fn list(&self, path: &str, field: &str) -> Result<Vec<Value>> {
        Ok(serde_json::from_value(self.get(path).await?[field].take())?)
    }

    /// The id of what has this name, title or id in the list at `GET /api/{list}`.
    pub async fn id_of(&self, list: &str, name: &str) -> Result<String> {
        const MAX_NAMES_SHOWN: usize = 20;
        let field = list.trim_start_matches("hermes-");
        let all = self.list(list, field).await?;
        fn name_of(item: &Value) -> Option<&str> {
            item["name"].as_str().or(item["title"].as_str())
        }
        let is_it = |item: &&Value| {
            item["id"] == name || name_of(item).is_some_and(|own| own.to_lowercase() == name.trim().to_lowercase())
        };
        let known = || {
            let names: Vec<_> = all.iter().filter_map(name_of).take(MAX_NAMES_SHOWN).collect();
            let more = if all.len() > MAX_NAMES_SHOWN { ", …" } else { "" };
            let names = if names.is_empty() { "there are none".into() } else { names.join(", ") };
            format!("{name:?} is none of the {field}: {names}{more}")
        };
        ensure!(all.iter().filter(is_it).count() < 2, "several {field} are named {name:?}, so give the id of one");
        Ok(all.iter().find(is_it).and_then(|item| item["id"].as_str()).with_context(known)?.to_owned())
    }
}
