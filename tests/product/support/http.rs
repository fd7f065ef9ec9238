//! Requests, replies and event streams.

use std::sync::LazyLock;

use futures::StreamExt;
use futures::future::BoxFuture;
use futures::stream::BoxStream;
use reqwest::header::HeaderMap;
use serde_json::Value;
use sse_stream::SseStream;

use super::{PATIENCE, text};

/// It keeps no connections, as each would belong to the runtime of the test that opened it.
static CLIENT: LazyLock<reqwest::Client> = LazyLock::new(|| {
    let client = reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).pool_max_idle_per_host(0);
    client.redirect(reqwest::redirect::Policy::none()).timeout(PATIENCE).build().unwrap()
});

/// Await it to send it.
pub struct Request(reqwest::RequestBuilder);

impl Request {
    pub fn new(method: &str, url: &str) -> Self {
        Self(CLIENT.request(method.parse().unwrap(), url))
    }

    pub fn header(self, name: &str, value: &str) -> Self {
        Self(self.0.header(name, value))
    }

    pub fn json(self, body: &Value) -> Self {
        Self(self.0.json(body))
    }

    pub fn body(self, body: impl Into<reqwest::Body>) -> Self {
        Self(self.0.body(body))
    }

    pub fn key(self, key: &str) -> Self {
        self.header("idempotency-key", key)
    }

    /// For when the server may be gone.
    pub async fn attempt(self) -> reqwest::Result<Reply> {
        let response = self.0.send().await?;
        let (status, headers, text) = (response.status().as_u16(), response.headers().clone(), response.text().await?);
        Ok(Reply { status, headers, body: serde_json::from_str(&text).unwrap_or(Value::String(text)) })
    }

    /// For a reply that may be a stream or a file.
    pub async fn open(self) -> reqwest::Response {
        self.0.send().await.unwrap()
    }

    pub async fn stream(self) -> Frames {
        let response = self.0.send().await.unwrap();
        assert_eq!(response.status(), 200, "{:?}", response.text().await);
        let headers = response.headers().clone();
        let frames = SseStream::from_bytes_stream(response.bytes_stream()).filter_map(async |frame| {
            let frame = frame.unwrap();
            let data = serde_json::from_str(&frame.data?).unwrap();
            Some(Frame { id: frame.id.map(|id| id.parse().unwrap()), name: frame.event.unwrap(), data })
        });
        Frames { headers, frames: frames.boxed() }
    }
}

impl IntoFuture for Request {
    type Output = Reply;
    type IntoFuture = BoxFuture<'static, Reply>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { self.attempt().await.unwrap() })
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Reply {
    #[track_caller]
    pub fn ok(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        self.body
    }

    #[track_caller]
    pub fn created(self) -> Value {
        assert_eq!(self.status, 201, "{}", self.body);
        self.body
    }

    #[track_caller]
    pub fn refused(&self, status: u16, saying: &str) {
        assert_eq!((self.status, &self.body["ok"]), (status, &Value::Bool(false)), "{}", self.body);
        assert!(text(&self.body["error"]).contains(saying), "{} does not say {saying:?}", self.body);
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).unwrap_or_else(|| panic!("no {name} in {self:?}")).to_str().unwrap()
    }

    #[track_caller]
    pub fn position(&self) -> u64 {
        self.header("x-position").parse().unwrap()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Frame {
    pub id: Option<u64>,
    pub name: String,
    pub data: Value,
}

impl Frame {
    /// The text that a 1.20 client shows after these frames.
    pub fn text_of(frames: &[Self]) -> String {
        frames.iter().filter(|frame| frame.name == "chunk").fold(String::new(), |so_far, chunk| {
            let kept = if chunk.data["fullReplace"] == true { String::new() } else { so_far };
            kept + text(&chunk.data["text"])
        })
    }

    /// Their names, with runs of the same name as one.
    pub fn outline(frames: &[Self]) -> Vec<&str> {
        let mut names: Vec<_> = frames.iter().map(|frame| frame.name.as_str()).collect();
        names.dedup();
        names
    }
}

pub struct Frames {
    pub headers: HeaderMap,
    frames: BoxStream<'static, Frame>,
}

impl Frames {
    pub async fn next(&mut self) -> Frame {
        self.frames.next().await.expect("the stream has ended")
    }

    /// Up to and including the next frame with this name.
    pub async fn through(&mut self, name: &str) -> Vec<Frame> {
        let mut frames = vec![self.next().await];
        while frames.last().is_some_and(|frame| frame.name != name) {
            frames.push(self.next().await);
        }
        frames
    }

    /// Everything until the server ends the stream.
    pub async fn rest(self) -> Vec<Frame> {
        self.frames.collect().await
    }
}
