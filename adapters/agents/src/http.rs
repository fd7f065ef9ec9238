//! HTTP requests to a backend, and the messages for their failures.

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
use studio_domain::chat::output::MAX_TEXT_BYTES;
use studio_domain::chat::run::{Failure, FailureCause};
use studio_domain::{Problem, problem};
use url::{Host, Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const REPLY_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_ERROR_TEXT: usize = 1000;
const MAX_ERROR_BYTES: usize = 1 << 20;
/// The largest reply is a session's whole transcript.
const MAX_JSON_BYTES: usize = 128_000_000;
/// The limit for one event in a stream. The longest reply fits, even with every character escaped as Python does it.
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
    /// Reads an address as people write it: with or without a scheme, a closing slash, `/v1` or the route for chat or audio.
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
        let routes = ["/chat/completions", "/audio/transcriptions", "/audio/speech"];
        let path = routes.iter().find_map(|route| path.strip_suffix(route)).unwrap_or(path);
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
            let mut header = HeaderValue::from_str(&format!("Bearer {}", token.trim()))
                .map_err(|_| Failure::new(FailureCause::KeyRefused, problem::bad_gateway_token()))?;
            header.set_sensitive(true);
            Ok(header)
        });
        // No idle connections are kept, because a request that fails on one that the server has closed may or may not have
        // arrived.
        let client = client_for(&base, 0)
            .map_err(|error| Failure::new(FailureCause::Internal, Problem::from_text(root_cause(&error))))?;
        Ok(Self { client, base, authorization: authorization.transpose()?, is_default: false })
    }

    /// The same server and key, for requests that are safe to repeat.
    pub(crate) fn keeping_connections(&self) -> Self {
        Self { client: client_for(&self.base, 1).unwrap_or_else(|_| self.client.clone()), ..self.clone() }
    }

    /// Marks this as the default backend, whose failures come with advice on fixing a gateway.
    pub fn as_default(&self) -> Self {
        Self { is_default: true, ..self.clone() }
    }

    /// The same server under another key.
    pub fn with_key(&self, token: &str) -> Result<Self, Failure> {
        Ok(Self { is_default: self.is_default, ..Self::new(self.base.clone(), Some(token))? })
    }

    /// The same server and key, beneath a path.
    pub fn under_path(&self, path: &[&str]) -> Self {
        Self { base: self.url(path), ..self.clone() }
    }

    /// Whether the path already names a version, as `/api/paas/v4` and `/v1beta/openai` do.
    pub(crate) fn has_version(&self) -> bool {
        let is_version = |part: &str| part.strip_prefix('v').is_some_and(|rest| rest.starts_with(char::is_numeric));
        self.base.path().split('/').any(is_version)
    }

    /// Where `models` and `chat/completions` are.
    pub fn openai_base(&self, lacks_v1: bool) -> Self {
        if lacks_v1 { self.clone() } else { self.under_path(&["v1"]) }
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
    pub(crate) fn without_time_limit(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let request = self.client.request(method, self.url(path));
        match &self.authorization {
            Some(authorization) => request.header(AUTHORIZATION, authorization),
            None => request,
        }
    }

    pub(crate) fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        self.without_time_limit(method, path).timeout(REPLY_TIMEOUT)
    }

    pub(crate) async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T, HttpError> {
        json(self.request(Method::GET, path)).await
    }

    pub(crate) fn explain(&self, error: &HttpError) -> Failure {
        let address = self.address();
        let noun = if self.is_default { "gateway" } else { "server" };
        let advice = |for_gateway| if self.is_default { for_gateway } else { problem::check_the_backend() };
        let (cause, message) = match error {
            HttpError::NotSent(why) | HttpError::NoReply(why) => (
                FailureCause::Unreachable,
                problem::unreachable(noun, address, why, advice(problem::start_the_gateway())),
            ),
            HttpError::TimedOut => (FailureCause::Unreachable, problem::no_answer_in_time(noun, address)),
            HttpError::Status { status: StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, .. } => {
                let remedy = advice(problem::give_the_key());
                let problem = if self.authorization.is_some() {
                    problem::key_refused(noun, address, &remedy)
                } else {
                    problem::key_needed(noun, address, &remedy)
                };
                (FailureCause::KeyRefused, problem)
            }
            HttpError::Status { status: StatusCode::TOO_MANY_REQUESTS, message } => {
                (FailureCause::Full, problem::backend_full(address, message))
            }
            HttpError::Status { status, message } => {
                (FailureCause::Rejected, problem::backend_refused(address, status.as_u16(), message))
            }
            HttpError::TooLarge(limit) => {
                (FailureCause::Rejected, problem::answer_too_large(noun, address, limit / 1_000_000))
            }
            HttpError::Malformed(why) => (FailureCause::Rejected, problem::not_a_gateway(address, why)),
        };
        Failure::new(cause, message)
    }
}

/// It follows no redirect, which could send a turn twice, or send the key elsewhere.
fn client_for(base: &Url, idle_connections: usize) -> reqwest::Result<Client> {
    let client = Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_max_idle_per_host(idle_connections)
        .tls_built_in_native_certs(base.scheme() == "https");
    if Endpoint::is_loopback(base) { client.no_proxy() } else { client }.build()
}

#[derive(Debug)]
pub(crate) enum HttpError {
    NotSent(String),
    /// The connection failed before a reply came. The request may have been carried out.
    NoReply(String),
    /// No reply came in time. The request may have been carried out.
    TimedOut,
    Status {
        status: StatusCode,
        message: String,
    },
    Malformed(String),
    /// The reply was larger than this many bytes.
    TooLarge(usize),
}

impl HttpError {
    pub fn is(&self, code: u16) -> bool {
        matches!(self, Self::Status { status, .. } if status.as_u16() == code)
    }

    /// Whether the machine answered that nothing listens at the address.
    pub fn is_refused_connection(&self) -> bool {
        matches!(self, Self::NotSent(cause) if cause.contains("refused"))
    }

    pub fn is_unanswered(&self) -> bool {
        matches!(self, Self::NotSent(_) | Self::NoReply(_) | Self::TimedOut)
    }

    /// Whether the server may have acted on the request. A 502 or 504 comes from a proxy that does not know either.
    pub fn may_have_arrived(&self) -> bool {
        matches!(self, Self::NoReply(_) | Self::TimedOut | Self::Malformed(_) | Self::TooLarge(_))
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
    crate::lenient_json::parse(&body).map_err(|error| HttpError::Malformed(error.to_string()))
}

pub(crate) async fn bytes(mut response: Response, limit: usize) -> Result<Vec<u8>, HttpError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Err(HttpError::TooLarge(limit));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

pub(crate) async fn text(response: Response, limit: usize) -> Result<String, HttpError> {
    let body = bytes(response, limit).await?;
    Ok(String::from_utf8(body).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}

/// The text of `{"error": "…"}` or `{"error": {"message": "…"}}`.
pub(crate) fn error_in(body: &Value) -> Option<String> {
    body["error"].as_str().or(body["error"]["message"].as_str()).map(str::to_owned)
}

/// The data of an event, or an error that ends the stream because an event has passed [`MAX_EVENT_BYTES`].
pub(crate) type EventData = Result<String, EventTooLarge>;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("an event is too large")]
pub(crate) struct EventTooLarge;

/// Each server-sent event, until the stream ends, breaks, or is silent for `time_limit`.
pub(crate) fn events(response: Response, time_limit: Duration) -> impl Stream<Item = EventData> + Send + Unpin {
    let chunks = futures::stream::unfold(response, move |mut response| async move {
        let chunk = tokio::time::timeout(time_limit, response.chunk()).await.ok()?.ok()??;
        Some((chunk, response))
    });
    data_of(chunks)
}

fn data_of<B: bytes::Buf + Send>(chunks: impl Stream<Item = B> + Send) -> impl Stream<Item = EventData> + Send + Unpin {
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
            let wire: String =
                texts.iter().map(|text| format!(": keepalive{end}{end}data: {text}{end}{end}")).collect();
            let read = data_of(futures::stream::iter(wire.as_bytes().chunks(size))).collect::<Vec<_>>();
            prop_assert_eq!(futures::executor::block_on(read), texts.into_iter().map(Ok).collect::<Vec<_>>());
        }
    }
}
