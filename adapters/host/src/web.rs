//! Requests to outside services, with their failures in words.

use std::io;
use std::time::Duration;

use reqwest::{Client, Method, RequestBuilder, StatusCode};
use serde_json::Value;
use url::Url;

const TIMEOUT: Duration = Duration::from_secs(60);
/// For a service that says nothing at all.
const SILENCE: Duration = Duration::from_secs(10);
const MAX_JSON: u64 = 10 << 20;

pub(crate) fn request<'a>(
    method: Method,
    base: &Url,
    path: impl IntoIterator<Item = &'a str>,
) -> io::Result<RequestBuilder> {
    let mut url = base.clone();
    url.path_segments_mut()
        .map_err(|()| io::Error::other(format!("{base} is not a web address")))?
        .pop_if_empty()
        .extend(path);
    let client = Client::builder()
        .user_agent("hermes-studio")
        .timeout(TIMEOUT)
        .connect_timeout(SILENCE)
        .read_timeout(SILENCE)
        .tls_built_in_native_certs(base.scheme() == "https");
    let is_local = matches!(base.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
    Ok(if is_local { client.no_proxy() } else { client }.build().map_err(io::Error::other)?.request(method, url))
}

fn unavailable(why: String) -> io::Error {
    io::Error::new(io::ErrorKind::HostUnreachable, why)
}

/// Whatever its status.
pub(crate) async fn exchange(service: &str, request: RequestBuilder, limit: u64) -> io::Result<(StatusCode, Vec<u8>)> {
    let unreachable = |error: reqwest::Error| {
        if error.is_timeout() {
            return unavailable(format!("{service} did not answer in time; try again later"));
        }
        let cause = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source()).last();
        unavailable(format!("{service} cannot be reached: {}", cause.map(ToString::to_string).unwrap_or_default()))
    };
    let (mut response, mut bytes) = (request.send().await.map_err(unreachable)?, Vec::new());
    if response.status() == StatusCode::TOO_MANY_REQUESTS {
        let wait = response.headers().get("retry-after").and_then(|seconds| seconds.to_str().ok()?.parse::<u32>().ok());
        let when = wait.map_or("later".into(), |seconds| format!("in {seconds} seconds"));
        return Err(unavailable(format!("{service} has had too many requests; try again {when}")));
    }
    while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
        bytes.extend(chunk);
        if bytes.len() as u64 > limit {
            return Err(crate::root::invalid(format!("{service} sent more than the limit of {} MB", limit >> 20)));
        }
    }
    Ok((response.status(), bytes))
}

pub(crate) async fn bytes(service: &str, request: RequestBuilder, limit: u64) -> io::Result<Vec<u8>> {
    let (status, bytes) = exchange(service, request, limit).await?;
    if status.is_success() {
        return Ok(bytes);
    }
    let body: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    let said = [&body["error"]["message"], &body["message"], &body["error"]].into_iter().find_map(Value::as_str);
    let why = format!(
        "{service} answered HTTP {}: {:.200}",
        status.as_u16(),
        said.unwrap_or(&String::from_utf8_lossy(&bytes))
    );
    Err(match status.as_u16() {
        404 | 410 => io::Error::new(io::ErrorKind::NotFound, why),
        409 => io::Error::other(why),
        _ => unavailable(why),
    })
}

pub(crate) async fn json(service: &str, request: RequestBuilder) -> io::Result<Value> {
    serde_json::from_slice(&bytes(service, request, MAX_JSON).await?)
        .map_err(|_| unavailable(format!("{service} did not answer with JSON")))
}
