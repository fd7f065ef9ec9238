//! The gateway's own routes behind Studio's login.

use axum::body::Body;
use axum::extract::State;
use axum::http::header::{ACCEPT, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::http::{HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use futures::StreamExt;
use studio_domain::{CommandError, problem};
use studio_runtime::Context;
use studio_runtime::effects::RecordedEffect;
use studio_runtime::hermes::proxy::{self, ProxyRequest};

use crate::http::app::App;
use crate::http::error::Result;
use crate::http::extract::body::RawBody;
use crate::http::extract::path::Path;
use crate::http::reply::POSITION_HEADER;
use crate::http::route::handler;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().route("/api/hermes-proxy/{*path}", any(handler!(forward => Admin)))
}

async fn forward(
    State(app): State<App>,
    ctx: Context,
    Path(path): Path<String>,
    mut raw: RawBody<{ 10 << 20 }>,
) -> Result<Response> {
    let origin = raw.origin()?;
    let parts = &raw.parts;
    let is_forwarded =
        |name: &HeaderName| [CONTENT_TYPE, ACCEPT].contains(name) || name.as_str().starts_with("x-hermes-");
    let request = ProxyRequest {
        method: parts.method.to_string(),
        path: path.split('/').filter(|part| !part.is_empty()).map(str::to_owned).collect(),
        query: parts.uri.query().map(str::to_owned),
        headers: parts
            .headers
            .iter()
            .filter(|(name, _)| is_forwarded(name))
            .map(|(name, value)| (name.to_string(), value.as_bytes().to_vec()))
            .collect(),
        body: std::mem::take(&mut raw.bytes),
    };
    let RecordedEffect { commit, outcome } = proxy::forward(&ctx, &origin, request).await?;
    let reply = outcome
        .ok_or_else(|| CommandError::Conflict(problem::passed_on_already("and the gateway's reply is not kept")))?;
    let status = StatusCode::from_u16(reply.status).unwrap_or(StatusCode::BAD_GATEWAY);
    let content_type = reply.content_type.clone();
    let headers = [
        (CONTENT_TYPE, content_type.as_deref().unwrap_or("application/octet-stream")),
        (CONTENT_SECURITY_POLICY, "sandbox"),
    ];
    let body = Body::from_stream(reply.body().take_until(app.stopping.cancelled_owned()));
    Ok((status, headers, [(POSITION_HEADER, commit.position.0)], body).into_response())
}
