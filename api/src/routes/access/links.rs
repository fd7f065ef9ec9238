//! Signing in with an invitation, or with a link for a phone.

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use studio_domain::Millis;
use studio_runtime::Context;
use studio_runtime::access::invitations;
use utoipa::ToSchema;

use super::dto::{Token, signed_in};
use crate::http::app::App;
use crate::http::error::Result;
use crate::http::extract::body::{Command, RawBody};
use crate::http::extract::visit::Visit;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn public() -> Routes {
    Routes::new()
        .routes(routes!(read_invitation => Public))
        .routes(routes!(accept_invitation => Public))
        .routes(routes!(sign_in_phone => Public))
}

pub fn routes() -> Routes {
    Routes::new().routes(routes!(make_phone_link => Account))
}

#[derive(Deserialize, ToSchema)]
struct LinkCode {
    /// What follows the `#` in the link.
    code: String,
}

#[derive(Serialize, ToSchema)]
struct Invitation {
    ok: bool,
    name: String,
}

/// Whom an invitation is for
///
/// 404 if it has been used, has expired or has been replaced.
#[utoipa::path(post, path = "/api/auth/invitation", tag = "Access", request_body = LinkCode, responses((status = OK, body = Invitation)))]
async fn read_invitation(State(app): State<App>, visit: Visit, body: RawBody<{ 1 << 20 }>) -> Result<Json<Invitation>> {
    let LinkCode { code } = body.parse_json()?;
    app.visits.admit(visit.client.address)?;
    Ok(Json(Invitation { ok: true, name: invitations::invited_user(&app.system_context(), &code).await?.name }))
}

#[derive(Deserialize, ToSchema)]
struct Acceptance {
    code: String,
    password: String,
}

/// Choose a password with an invitation, and sign in
#[utoipa::path(post, path = "/api/auth/invitation/accept", tag = "Access", request_body = Acceptance, responses((status = OK, body = Token)))]
async fn accept_invitation(State(app): State<App>, visit: Visit, body: RawBody<{ 1 << 20 }>) -> Result<Response> {
    let Acceptance { code, password } = body.parse_json()?;
    app.visits.admit(visit.client.address)?;
    Ok(signed_in(&app, &visit, invitations::accept(&app.system_context(), &code, password, &visit.visitor).await?))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PhoneLink {
    ok: bool,
    url: String,
    expires_at: Millis,
    /// The address is this machine's own, which a phone cannot open.
    is_local_only: bool,
}

/// Make a link that signs you in on another device, once and within five minutes
#[utoipa::path(post, path = "/api/me/phone-link", tag = "Access", responses((status = OK, body = PhoneLink)))]
async fn make_phone_link(ctx: Context, visit: Visit, _: Command) -> Result<Committed<PhoneLink>> {
    let invitations::LinkCode { code, expires_at } = invitations::for_own_phone(&ctx).await?;
    let link =
        PhoneLink { ok: true, url: visit.link("sign-in", &code), expires_at, is_local_only: visit.is_local_only() };
    Ok(Committed(ctx.log().head().await?, link))
}

/// Sign in with such a link
#[utoipa::path(post, path = "/api/auth/link", tag = "Access", request_body = LinkCode, responses((status = OK, body = Token)))]
async fn sign_in_phone(State(app): State<App>, visit: Visit, body: RawBody<{ 1 << 20 }>) -> Result<Response> {
    let LinkCode { code } = body.parse_json()?;
    app.visits.admit(visit.client.address)?;
    Ok(signed_in(&app, &visit, invitations::sign_in_phone(&app.system_context(), &code, &visit.visitor).await?))
}
