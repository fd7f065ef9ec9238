//! Previews: a file and its relative assets, for a frame that must not reach Studio.

use std::io::SeekFrom;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{
    ACCEPT_RANGES, ACCESS_CONTROL_ALLOW_ORIGIN, CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_RANGE,
    CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST, RANGE, REFERRER_POLICY,
};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use studio_runtime::Context;
use studio_runtime::workspace::preview;
use tokio::io::{AsyncReadExt, AsyncSeekExt};
use tokio_util::io::ReaderStream;
use utoipa::ToSchema;

use super::dto::PathQuery;
use super::files::WorkspaceQuery;
use crate::http::app::App;
use crate::http::error::Result;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::format::download_as;
use crate::http::middleware::Client;
use crate::http::route::routes;
use crate::routes::Routes;

pub const PREFIX: &str = "/preview/";
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_preview_address => Read))
}

pub fn public() -> Routes {
    Routes::new().route(&format!("{PREFIX}{{ticket}}/{{*path}}"), axum::routing::get(serve))
}

#[derive(Serialize, ToSchema)]
struct PreviewAddress {
    ok: bool,
    /// It works for four hours, without a login. So do the addresses of the folder's other files, but for hidden ones.
    url: String,
    /// Relative to the folder.
    path: String,
}

/// Get an address at which a frame, an image or a player can show a file
#[utoipa::path(
    get, path = "/api/files/preview", tag = "Files",
    params(PathQuery, WorkspaceQuery), responses((status = OK, body = PreviewAddress)),
)]
async fn get_preview_address(
    State(app): State<App>,
    ctx: Context,
    Query(workspace): Query<WorkspaceQuery>,
    Query(query): Query<PathQuery>,
) -> Result<Json<PreviewAddress>> {
    let (ticket, path) = preview::issue(&ctx, &workspace.folder(&ctx).await?, query.path).await?;
    let url = format!("{}{PREFIX}{ticket}/{}", app.site.base_path, utf8_percent_encode(&path, ESCAPED_IN_PATH));
    Ok(Json(PreviewAddress { ok: true, url, path }))
}

/// The page has an origin of its own, so it has no cookies, and it can load nothing but its ticket's files.
fn policy(app: &App, client: &Client, headers: &HeaderMap, ticket: &str) -> String {
    let host = client.forwarded_host.as_deref().or(headers.get(HOST).and_then(|host| host.to_str().ok()));
    let host = host.and_then(|host| host.parse::<Authority>().ok()).filter(|host| !host.as_str().contains([';', ',']));
    let own_files = host.map(|host| format!("{host}{}{PREFIX}{ticket}/", app.site.base_path)).unwrap_or_default();
    format!(
        "sandbox allow-scripts; default-src {own_files} data: blob: 'unsafe-inline' 'unsafe-eval'; \
         form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
    )
}

async fn serve(
    State(app): State<App>,
    client: Client,
    headers: HeaderMap,
    Path((ticket, path)): Path<(String, String)>,
) -> Result<Response> {
    let mut file = tokio::fs::File::from_std(preview::open(&app.system_context(), &ticket, &path).await?);
    let size = file.metadata().await.map_err(studio_runtime::Error::from)?.len();
    let kind = mime_guess::from_path(&path).first_or_octet_stream();
    let kind = if kind.type_() == "text" { format!("{kind}; charset=utf-8") } else { kind.to_string() };
    let mut own_headers = vec![
        (CONTENT_TYPE, kind),
        (CONTENT_SECURITY_POLICY, policy(&app, &client, &headers, &ticket)),
        (ACCESS_CONTROL_ALLOW_ORIGIN, "*".into()),
        (REFERRER_POLICY, "no-referrer".into()),
        (ACCEPT_RANGES, "bytes".into()),
    ];
    // Studio's own page keeps a frame from going elsewhere. In a tab, a page could leave and take the ticket along.
    if headers.get("sec-fetch-dest").is_some_and(|destination| destination == "document") {
        own_headers.push((CONTENT_DISPOSITION, download_as(path.rsplit('/').next().unwrap_or_default())));
    }
    let range = headers.get(RANGE).and_then(|range| http_range_header::parse_range_header(range.to_str().ok()?).ok());
    let (status, start, length) = match range.and_then(|range| range.validate(size).ok()).as_deref() {
        Some([only]) => {
            own_headers.push((CONTENT_RANGE, format!("bytes {}-{}/{size}", only.start(), only.end())));
            (StatusCode::PARTIAL_CONTENT, *only.start(), only.end() - only.start() + 1)
        }
        _ => (StatusCode::OK, 0, size),
    };
    file.seek(SeekFrom::Start(start)).await.map_err(studio_runtime::Error::from)?;
    own_headers.push((CONTENT_LENGTH, length.to_string()));
    Ok((status, AppendHeaders(own_headers), Body::from_stream(ReaderStream::new(file.take(length)))).into_response())
}
