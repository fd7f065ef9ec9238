//! Reaching a Studio that is running, for the commands that work through it.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use reqwest::{Client, Method, RequestBuilder};
use serde_json::Value;
use url::Url;

use super::{Cli, token};

#[derive(clap::Args)]
#[command(next_help_heading = "The Studio to use")]
pub struct RemoteFlags {
    /// Its address [default: that of the Studio on this machine]
    #[arg(long, env = "STUDIO_URL")]
    url: Option<Url>,

    /// An API token from its Settings [default: this machine's own token, while no password is set]
    #[arg(long, env = "STUDIO_TOKEN", hide_env_values = true)]
    token: Option<String>,
}

pub struct Remote {
    client: Client,
    pub url: String,
    token: Option<String>,
}

impl Remote {
    pub fn new(cli: &Cli, flags: &RemoteFlags) -> Result<Self> {
        let (url, own_token) = match &flags.url {
            Some(url) => (url.clone(), None),
            // This machine's token is sent to no other address than its own server's.
            None => (token::last_address(cli)?.parse()?, cli.config()?.token.map(|file| file.token()).transpose()?),
        };
        let client = Client::builder().connect_timeout(Duration::from_secs(10)).timeout(Duration::from_secs(120));
        let is_local = flags.url.is_none() || matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        let client = if is_local { client.no_proxy() } else { client }.build()?;
        Ok(Self {
            client,
            url: url.as_str().trim_end_matches('/').to_owned(),
            token: flags.token.clone().or(own_token),
        })
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}/api/{path}", self.url));
        self.token.iter().fold(request, RequestBuilder::bearer_auth)
    }

    /// The error has a [`reqwest::Error`] in it if no answer came, and otherwise is Studio's own.
    pub async fn send(&self, request: RequestBuilder) -> Result<Value> {
        let reply = request
            .send()
            .await
            .with_context(|| format!("no Studio answers at {}; start it, or give --url", self.url))?;
        let status = reply.status();
        let body: Value =
            reply.json().await.with_context(|| format!("{} gave {status}, and no reply of Studio's", self.url))?;
        match body["error"].as_str() {
            _ if status.is_success() => Ok(body),
            _ if status == reqwest::StatusCode::UNAUTHORIZED => {
                Err(anyhow!("{} wants a token; make one in Settings, and give it as STUDIO_TOKEN", self.url))
            }
            error => Err(anyhow!("{}", error.unwrap_or(status.as_str()))),
        }
    }

    pub async fn get(&self, path: &str) -> Result<Value> {
        self.send(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: &Value) -> Result<Value> {
        self.send(self.request(Method::POST, path).json(body)).await
    }
}
