//! The gateway's own routes behind Studio's login.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::{ACCEPT, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use futures::StreamExt;
use studio_domain::Refusal;
use studio_runtime::host::{Enacted, Passage};

use super::Routes;
use crate::app::App;
use crate::command::{POSITION_HEADER, Path, Raw};
use crate::error::Result;

pub fn routes() -> Routes {
    Routes::new().route("/api/hermes-proxy/{*path}", any(pass_on))
}

async fn pass_on(State(app): State<App>, Path(path): Path<String>, mut raw: Raw<{ 10 << 20 }>) -> Result<Response> {
    let (origin, parts) = (raw.origin()?, &raw.parts);
    let is_passed =
        |name: &axum::http::HeaderName| [CONTENT_TYPE, ACCEPT].contains(name) || name.as_str().starts_with("x-hermes-");
    let passage = Passage {
        method: parts.method.to_string(),
        path: path.split('/').filter(|part| !part.is_empty()).map(str::to_owned).collect(),
        query: parts.uri.query().map(str::to_owned),
        headers: parts
            .headers
            .iter()
            .filter(|(name, _)| is_passed(name))
            .map(|(name, value)| (name.to_string(), value.as_bytes().to_vec()))
            .collect(),
        body: std::mem::take(&mut raw.bytes),
    };
    let Enacted { commit, outcome } = app.studio.pass_on(&origin, passage).await?;
    let reply = outcome.ok_or_else(|| {
        Refusal::Conflict("this request has been passed on already, and the gateway's reply is not kept".into())
    })?;
    let (status, kind) =
        (StatusCode::from_u16(reply.status).unwrap_or(StatusCode::BAD_GATEWAY), reply.content_type.clone());
    let described =
        [(CONTENT_TYPE, kind.as_deref().unwrap_or("application/octet-stream")), (CONTENT_SECURITY_POLICY, "sandbox")];
    let body = Body::from_stream(reply.body().take_until(app.stopping.cancelled_owned()));
    Ok((status, described, [(POSITION_HEADER, commit.position.0)], body).into_response())
}
