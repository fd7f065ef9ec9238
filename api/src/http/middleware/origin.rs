//! Keeps other sites' pages out. Any page that the user visits can make their browser call
//! localhost, and by rebinding its own name can even read the answer.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::http::header::{HOST, ORIGIN, REFERER, USER_AGENT};
use axum::http::uri::Authority;
use axum::middleware::Next;
use axum::response::Response;
use studio_domain::{UserId, problem};
use studio_runtime::access::passwords;
use url::Url;

use super::client::Client;
use crate::http::app::App;
use crate::http::error::{ApiError, Result};
use crate::routes::connect::{mcp, openai};
use crate::routes::workspace::preview;

pub async fn check_host_and_origin(
    State(app): State<App>,
    client: Client,
    request: Request,
    next: Next,
) -> Result<Response> {
    let headers = request.headers();
    let is_known = |host: &str| host.parse().is_ok_and(|host| is_loopback(&host) || is_allowed(&app, &host));
    if !header_text(headers, HOST.as_str()).is_none_or(is_known)
        && !passwords::has_password(&app.system_context(), &UserId::first_owner()).await?
    {
        return Err(ApiError::Forbidden(problem::foreign_host()));
    }
    // A link from elsewhere may open a screen, but nothing from elsewhere may touch the API.
    let path = request.uri().path().strip_prefix(&app.site.base_path).unwrap_or_default();
    let is_api = path.starts_with("/api/") || path.starts_with(openai::PREFIX) || path == mcp::PATH;
    let is_foreign = match header_text(headers, ORIGIN.as_str()) {
        // A preview's own scripts and fonts are asked for from a frame that has no origin.
        Some("null") if path.starts_with(preview::PREFIX) => false,
        Some(origin) => !is_our_origin(&app, &client, headers, origin),
        None => is_api && matches!(header_text(headers, "sec-fetch-site"), Some("cross-site" | "same-site")),
    };
    if is_foreign { Err(ApiError::Forbidden(problem::foreign_origin())) } else { Ok(next.run(request).await) }
}

/// For a GET that changes something. An image tag can send one with no `Origin`, and over plain
/// HTTP with no `Sec-Fetch-Site` either, so a browser has to show that it is on our page.
pub fn require_own_page(app: &App, client: &Client, headers: &HeaderMap) -> Result<()> {
    let is_browser = header_text(headers, USER_AGENT.as_str()).is_some_and(|agent| agent.starts_with("Mozilla/"));
    let is_on_our_page = header_text(headers, "sec-fetch-site") == Some("same-origin")
        || header_text(headers, REFERER.as_str()).is_some_and(|page| is_our_origin(app, client, headers, page));
    if is_browser && !is_on_our_page { Err(ApiError::Forbidden(problem::foreign_origin())) } else { Ok(()) }
}

fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

pub fn is_loopback(host: &Authority) -> bool {
    let name = host.host().trim_matches(['[', ']']).to_ascii_lowercase();
    name == "localhost" || name.ends_with(".localhost") || name.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

fn is_allowed(app: &App, host: &Authority) -> bool {
    app.site.allowed_hosts.iter().any(|allowed| allowed.eq_ignore_ascii_case(host.host()) || *host == **allowed)
}

/// The port counts: another program's page on this machine is another site.
fn is_our_origin(app: &App, client: &Client, headers: &HeaderMap, page: &str) -> bool {
    let Ok(page) = Url::parse(page) else { return false };
    let requested_hosts = header_text(headers, HOST.as_str()).into_iter().chain(client.forwarded_host.as_deref());
    let mut our_hosts = requested_hosts.chain(app.site.allowed_hosts.iter().map(String::as_str));
    our_hosts.any(|host| {
        Url::parse(&format!("{}://{host}", page.scheme())).is_ok_and(|our_url| our_url.origin() == page.origin())
    })
}
