//! What calls to every platform have in common.

use std::error::Error;
use std::time::{Duration, SystemTime};

use reqwest::redirect::Policy;
use reqwest::{Client, RequestBuilder, StatusCode};
use serde_json::Value;
use tokio::sync::Mutex;

use crate::{Result, SendError};

/// Longer than one of Telegram's long polls.
const TIMEOUT: Duration = Duration::from_secs(60);
/// Telegram allows a bot 30 calls a second, and Discord 50.
const CALL_SPACING: Duration = Duration::from_millis(35);
const MAX_PAUSE_SECONDS: f64 = 3600.0;
const MAX_FILE_BYTES: usize = 20 << 20;

pub(crate) struct HttpClient {
    platform: &'static str,
    pub client: Client,
    has_token: bool,
    throttle: Mutex<()>,
}

/// Parses a `Retry-After` header, which is a number of seconds or a date.
pub(crate) fn seconds_in(retry_after: &str) -> Option<f64> {
    let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default().as_secs_f64();
    retry_after.parse().ok().or_else(|| httpdate::parse_http_date(retry_after).ok().map(until))
}

impl HttpClient {
    pub fn new(platform: &'static str) -> Result<Self> {
        let agent = concat!("DiscordBot (hermes-studio, ", env!("CARGO_PKG_VERSION"), ")");
        Self::from_builder(platform, Client::builder().user_agent(agent), true)
    }

    /// A client for a webhook. It follows no redirects, because one would turn the POST into a GET, which succeeds and
    /// delivers nothing.
    pub fn for_hook(platform: &'static str, address: &reqwest::Url) -> Result<Self> {
        let agent = concat!("hermes-studio/", env!("CARGO_PKG_VERSION"));
        let client = Client::builder().user_agent(agent).redirect(Policy::none());
        let is_local = matches!(address.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        Self::from_builder(platform, if is_local { client.no_proxy() } else { client }, false)
    }

    fn from_builder(platform: &'static str, client: reqwest::ClientBuilder, has_token: bool) -> Result<Self> {
        let client = client.timeout(TIMEOUT).build().map_err(|error| SendError::Rejected(error.to_string()))?;
        Ok(Self { platform, client, has_token, throttle: Mutex::new(()) })
    }

    /// The error leaves out the URL, which can contain the token.
    pub fn unreachable(&self, error: reqwest::Error) -> SendError {
        let error = error.without_url();
        let cause = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source()).last();
        SendError::Unreachable(format!("{} cannot be reached: {}.", self.platform, cause.unwrap_or(&error)))
    }

    pub async fn json(&self, request: RequestBuilder) -> Result<Value> {
        let (body, outcome) = self.exchange(request).await?;
        outcome.map(|()| body)
    }

    /// Sends a request, and returns the body even if the platform refused it.
    pub async fn exchange(&self, request: RequestBuilder) -> Result<(Value, Result<()>)> {
        {
            let _throttle = self.throttle.lock().await;
            tokio::time::sleep(CALL_SPACING).await;
        }
        let reply = request.send().await.map_err(|error| self.unreachable(error))?;
        let header = reply.headers().get("retry-after").and_then(|header| seconds_in(header.to_str().ok()?));
        let status = reply.status();
        let bytes = self.read(reply).await?;
        let body: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        // Slack answers with a bare code, such as `channel_not_found`.
        let code = str::from_utf8(&bytes)
            .ok()
            .filter(|code| code.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'));
        let detail = body["description"].as_str().or(body["message"].as_str()).or(code).unwrap_or_default();
        let why = format!("{} answered {status}. {detail:.300}", self.platform).trim_end().to_owned();
        let outcome = match status {
            StatusCode::TOO_MANY_REQUESTS => {
                let seconds = body["parameters"]["retry_after"].as_f64().or(body["retry_after"].as_f64()).or(header);
                Err(SendError::RateLimited(
                    Duration::try_from_secs_f64(seconds.unwrap_or(5.0).min(MAX_PAUSE_SECONDS)).unwrap_or_default(),
                ))
            }
            // A revoked token will be replaced, so this counts as an outage and no message is given up.
            StatusCode::UNAUTHORIZED if self.has_token => {
                Err(SendError::Unreachable(format!("{} refused adapter.token.", self.platform)))
            }
            _ if status.is_success() => Ok(()),
            _ if status.is_server_error() || status == StatusCode::REQUEST_TIMEOUT => Err(SendError::Unreachable(why)),
            _ => Err(SendError::Rejected(why)),
        };
        Ok((body, outcome))
    }

    pub async fn download(&self, address: &str) -> Result<Vec<u8>> {
        let reply = self.client.get(address).send().await.and_then(reqwest::Response::error_for_status);
        self.read(reply.map_err(|error| self.unreachable(error))?).await
    }

    async fn read(&self, mut reply: reqwest::Response) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while let Some(chunk) = reply.chunk().await.map_err(|error| self.unreachable(error))? {
            bytes.extend(chunk);
            if bytes.len() > MAX_FILE_BYTES {
                return Err(SendError::Rejected(format!(
                    "It is larger than the limit of {} MB.",
                    MAX_FILE_BYTES >> 20
                )));
            }
        }
        Ok(bytes)
    }
}
