//! Requests to outside services, and the messages for their failures.

use std::io;
use std::time::Duration;

use reqwest::{Client, Method, RequestBuilder, StatusCode};
use serde_json::Value;
use studio_domain::{Problem, problem};
use url::Url;

use crate::fs::root;

const TIMEOUT: Duration = Duration::from_secs(60);
/// The limit for a service that sends nothing at all.
const IDLE_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_JSON_BYTES: u64 = 10 << 20;

pub(crate) fn request<'a>(
    method: Method,
    base: &Url,
    path: impl IntoIterator<Item = &'a str>,
) -> io::Result<RequestBuilder> {
    let mut url = base.clone();
    url.path_segments_mut()
        .map_err(|()| io::Error::other(problem::bad_service_address(base)))?
        .pop_if_empty()
        .extend(path);
    let client = Client::builder()
        .user_agent("hermes-studio")
        .timeout(TIMEOUT)
        .connect_timeout(IDLE_TIMEOUT)
        .read_timeout(IDLE_TIMEOUT)
        .tls_built_in_native_certs(base.scheme() == "https");
    let is_local = matches!(base.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
    Ok(if is_local { client.no_proxy() } else { client }.build().map_err(io::Error::other)?.request(method, url))
}

fn unavailable(why: Problem) -> io::Error {
    io::Error::new(io::ErrorKind::HostUnreachable, why)
}

/// Sends a request, and returns the reply whatever its status, except for a rate limit.
pub(crate) async fn exchange(service: &str, request: RequestBuilder, limit: u64) -> io::Result<(StatusCode, Vec<u8>)> {
    let unreachable = |error: reqwest::Error| {
        if error.is_timeout() {
            return unavailable(problem::registry_timeout(service));
        }
        let cause = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source()).last();
        unavailable(problem::service_unreachable(service, cause.map(ToString::to_string).unwrap_or_default()))
    };
    let mut response = request.send().await.map_err(unreachable)?;
    let mut bytes = Vec::new();
    if response.status() == StatusCode::TOO_MANY_REQUESTS {
        let wait = response.headers().get("retry-after").and_then(|seconds| seconds.to_str().ok()?.parse::<u32>().ok());
        let when = wait.map_or("later".into(), |seconds| format!("in {seconds} seconds"));
        return Err(unavailable(problem::service_rate_limited(service, &when)));
    }
    while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
        bytes.extend(chunk);
        if bytes.len() as u64 > limit {
            return Err(root::invalid(problem::service_answer_too_large(service, limit >> 20)));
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
    let message = [&body["error"]["message"], &body["message"], &body["error"]].into_iter().find_map(Value::as_str);
    let why = problem::service_refused(
        service,
        status.as_u16(),
        format!("{:.200}", message.unwrap_or(&String::from_utf8_lossy(&bytes))),
    );
    Err(match status.as_u16() {
        404 | 410 => io::Error::new(io::ErrorKind::NotFound, why),
        409 => io::Error::other(why),
        _ => unavailable(why),
    })
}

pub(crate) async fn json(service: &str, request: RequestBuilder) -> io::Result<Value> {
    serde_json::from_slice(&bytes(service, request, MAX_JSON_BYTES).await?)
        .map_err(|_| unavailable(problem::service_garbled(service)))
}
