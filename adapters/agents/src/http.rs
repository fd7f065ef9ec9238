//! Requests to a backend, and its failures put into words.

use std::error::Error as _;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures::{Stream, StreamExt};
use reqwest::header::{AUTHORIZATION, HeaderValue};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use sse_stream::SseStream;
use studio_domain::output::MAX_TEXT_BYTES;
use studio_domain::run::{Cause, Failure};
use url::{Host, Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const REPLY_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_ERROR_TEXT: usize = 1000;
const MAX_ERROR_BYTES: usize = 1 << 20;
/// The largest is a session's whole transcript.
const MAX_JSON_BYTES: usize = 128_000_000;
/// Of one event in a stream. The longest reply fits, with every character escaped as Python does it.
pub(crate) const MAX_EVENT_BYTES: usize = 3 * MAX_TEXT_BYTES + 100_000;

/// A backend's address and key.
#[derive(Clone)]
pub struct Endpoint {
    client: Client,
    base: Url,
    authorization: Option<HeaderValue>,
    is_default: bool,
}

impl Endpoint {
    /// Reads an address as people write it: with or without a scheme, a closing slash, `/v1` or the route for chat.
    pub fn parse_url(address: &str) -> Result<Url, String> {
        let address = address.trim();
        let address = if address.contains("://") { address.to_owned() } else { format!("http://{address}") };
        let mut url = Url::parse(&address).map_err(|error| format!("is not an address ({error})"))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err("must start with http:// or https://".into());
        }
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
            return Err("must not have a user, password, query or fragment; give the key as the token".into());
        }
        let path = url.path().trim_end_matches('/');
        let path = path.strip_suffix("/chat/completions").unwrap_or(path);
        let path = path.strip_suffix("/v1").unwrap_or(path).to_owned();
        url.set_path(&path);
        Ok(url)
    }

    pub fn is_loopback(url: &Url) -> bool {
        match url.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }

    pub fn new(base: Url, token: Option<&str>) -> Result<Self, Failure> {
        let authorization = token.map(|token| {
            let mut header = HeaderValue::from_str(&format!("Bearer {}", token.trim())).map_err(|_| {
                Failure::new(Cause::KeyRefused, "The gateway's token has a character that HTTP forbids.")
            })?;
            header.set_sensitive(true);
            Ok(header)
        });
        // A redirect could send a turn twice, or the key elsewhere. Without idle connections, a
        // request never fails on one that the server has closed, which would leave its fate in doubt.
        let client = Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .pool_max_idle_per_host(0)
            .tls_built_in_native_certs(base.scheme() == "https");
        let client = if Self::is_loopback(&base) { client.no_proxy() } else { client };
        let client = client.build().map_err(|error| Failure::new(Cause::Internal, root_cause(&error)))?;
        Ok(Self { client, base, authorization: authorization.transpose()?, is_default: false })
    }

    /// The default backend's failures say how to mend a gateway.
    pub fn as_default(&self) -> Self {
        Self { is_default: true, ..self.clone() }
    }

    /// The same server under another key.
    pub fn with_key(&self, token: &str) -> Result<Self, Failure> {
        Ok(Self { is_default: self.is_default, ..Self::new(self.base.clone(), Some(token))? })
    }

    /// The same server and key, beneath a path.
    pub fn within(&self, path: &[&str]) -> Self {
        Self { base: self.url(path), ..self.clone() }
    }

    /// Whether its path names a version already, as `/api/paas/v4` and `/v1beta/openai` do.
    pub(crate) fn has_version(&self) -> bool {
        let is_version = |part: &str| part.strip_prefix('v').is_some_and(|rest| rest.starts_with(char::is_numeric));
        self.base.path().split('/').any(is_version)
    }

    /// Where `models` and `chat/completions` are.
    pub fn openai_base(&self, lacks_v1: bool) -> Self {
        if lacks_v1 { self.clone() } else { self.within(&["v1"]) }
    }

    fn url(&self, path: &[&str]) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        url
    }

    pub fn address(&self) -> &str {
        self.base.as_str().trim_end_matches('/')
    }

    /// A request whose reply may go on for ever.
    pub(crate) fn unhurried(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let request = self.client.request(method, self.url(path));
        match &self.authorization {
            Some(authorization) => request.header(AUTHORIZATION, authorization),
            None => request,
        }
    }

    pub(crate) fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        self.unhurried(method, path).timeout(REPLY_TIMEOUT)
    }

    pub(crate) async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T, HttpError> {
        json(self.request(Method::GET, path)).await
    }

    pub(crate) fn explain(&self, error: &HttpError) -> Failure {
        let (address, it) = (self.address(), if self.is_default { "gateway" } else { "server" });
        let advice = |for_gateway| if self.is_default { for_gateway } else { "Check it under Backends in Settings." };
        let (cause, message) = match error {
            HttpError::NotSent(why) | HttpError::NoReply(why) => (
                Cause::Unreachable,
                format!(
                    "The {it} at {address} cannot be reached ({why}). {}",
                    advice("Start it in Settings, or with `hermes gateway run`.")
                ),
            ),
            HttpError::TimedOut => {
                (Cause::Unreachable, format!("The {it} at {address} did not answer in time. It may be overloaded."))
            }
            HttpError::Status { status: StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, .. } => {
                let problem = if self.authorization.is_some() { "refused the key" } else { "needs a key" };
                let remedy = advice("Give its API_SERVER_KEY as HERMES_API_TOKEN, or in Settings.");
                (Cause::KeyRefused, format!("The {it} at {address} {problem}. {remedy}"))
            }
            HttpError::Status { status: StatusCode::TOO_MANY_REQUESTS, message } => {
                (Cause::Full, format!("The server at {address} is full ({message}). Try again when a run has ended."))
            }
            HttpError::Status { status, message } => {
                (Cause::Rejected, format!("The server at {address} answered HTTP {}: {message}", status.as_u16()))
            }
            HttpError::TooLarge(limit) => (
                Cause::Rejected,
                format!("The {it} at {address} sent more than the limit of {} MB.", limit / 1_000_000),
            ),
            HttpError::Garbled(why) => {
                (Cause::Rejected, format!("The server at {address} does not answer like a gateway ({why})."))
            }
        };
        Failure::new(cause, message)
    }
}

#[derive(Debug)]
pub(crate) enum HttpError {
    NotSent(String),
    /// The request may have been carried out.
    NoReply(String),
    /// This one too.
    TimedOut,
    Status {
        status: StatusCode,
        message: String,
    },
    Garbled(String),
    /// Than this many bytes.
    TooLarge(usize),
}

impl HttpError {
    pub fn is(&self, code: u16) -> bool {
        matches!(self, Self::Status { status, .. } if status.as_u16() == code)
    }

    pub fn is_silence(&self) -> bool {
        matches!(self, Self::NotSent(_) | Self::NoReply(_) | Self::TimedOut)
    }

    /// Whether the server may have acted on the request. 502 and 504 are a proxy that does not know either.
    pub fn leaves_doubt(&self) -> bool {
        matches!(self, Self::NoReply(_) | Self::TimedOut | Self::Garbled(_) | Self::TooLarge(_))
            || self.is(502)
            || self.is(504)
    }
}

impl From<reqwest::Error> for HttpError {
    fn from(error: reqwest::Error) -> Self {
        match error {
            _ if error.is_connect() || error.is_builder() => Self::NotSent(root_cause(&error)),
            _ if error.is_timeout() => Self::TimedOut,
            _ => Self::NoReply(root_cause(&error)),
        }
    }
}

fn root_cause(error: &reqwest::Error) -> String {
    std::iter::successors(error.source(), |cause| (*cause).source()).last().unwrap_or(error).to_string()
}

pub(crate) async fn send(request: RequestBuilder) -> Result<Response, HttpError> {
    let response = request.send().await?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let body = text(response, MAX_ERROR_BYTES).await.unwrap_or_default();
    let message = serde_json::from_str(&body).ok().as_ref().and_then(error_in).unwrap_or(body);
    Err(HttpError::Status { status, message: message.trim().chars().take(MAX_ERROR_TEXT).collect() })
}

pub(crate) async fn json<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, HttpError> {
    let body = text(send(request).await?, MAX_JSON_BYTES).await?;
    crate::lenient::parse(&body).map_err(|error| HttpError::Garbled(error.to_string()))
}

pub(crate) async fn text(mut response: Response, limit: usize) -> Result<String, HttpError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Err(HttpError::TooLarge(limit));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(String::from_utf8(body).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}

/// The text of `{"error": "…"}` or `{"error": {"message": "…"}}`.
pub(crate) fn error_in(body: &Value) -> Option<String> {
    body["error"].as_str().or(body["error"]["message"].as_str()).map(str::to_owned)
}

/// The data of an event, or the end of a stream in which one has passed [`MAX_EVENT_BYTES`].
pub(crate) type Data = Result<String, EventTooLarge>;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("an event is too large")]
pub(crate) struct EventTooLarge;

/// Each server-sent event, until the stream ends, breaks, or is silent for `patience`.
pub(crate) fn events(response: Response, patience: Duration) -> impl Stream<Item = Data> + Send + Unpin {
    let chunks = futures::stream::unfold(response, move |mut response| async move {
        let chunk = tokio::time::timeout(patience, response.chunk()).await.ok()?.ok()??;
        Some((chunk, response))
    });
    data_of(chunks)
}

fn data_of<B: bytes::Buf + Send>(chunks: impl Stream<Item = B> + Send) -> impl Stream<Item = Data> + Send + Unpin {
    let since_last_event = Arc::new(AtomicUsize::new(0));
    let read = since_last_event.clone();
    let within_limit = move |chunk: B| match read.fetch_add(chunk.remaining(), Ordering::Relaxed) {
        ..MAX_EVENT_BYTES => Ok(chunk),
        _ => Err(EventTooLarge),
    };
    Box::pin(async_stream::stream! {
        for await event in SseStream::from_bytes_stream(chunks.map(within_limit)) {
            match event {
                Ok(event) => if let Some(data) = event.data {
                    since_last_event.store(0, Ordering::Relaxed);
                    yield Ok(data);
                },
                Err(_) if since_last_event.load(Ordering::Relaxed) < MAX_EVENT_BYTES => break,
                Err(_) => {
                    yield Err(EventTooLarge);
                    break;
                }
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn an_address_is_read_as_people_write_it() {
        for written in [
            "localhost:8642",
            " http://localhost:8642/ ",
            "HTTP://LocalHost:8642/v1/",
            "localhost:8642/v1/chat/completions",
        ] {
            assert_eq!(Endpoint::parse_url(written).unwrap().as_str(), "http://localhost:8642/");
        }
        for refused in ["", "ftp://localhost", "http://me:secret@localhost", "http://localhost/?key=secret"] {
            assert!(!Endpoint::parse_url(refused).unwrap_err().contains("secret"));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn events_do_not_depend_on_where_chunks_break(
            texts in prop::collection::vec("[你好🌍a]{1,8}", 1..5),
            size in 1..9usize,
            end in "\n|\r\n",
        ) {
            let wire: String = texts.iter().map(|text| format!(": keepalive{end}{end}data: {text}{end}{end}")).collect();
            let read = data_of(futures::stream::iter(wire.as_bytes().chunks(size))).collect::<Vec<_>>();
            prop_assert_eq!(futures::executor::block_on(read), texts.into_iter().map(Ok).collect::<Vec<_>>());
        }
    }
}
