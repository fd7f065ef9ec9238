//! Adding a passkey, and signing in with one. Each takes two requests, with the authenticator in between.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use studio_runtime::Context;
use studio_runtime::access::passkeys;
use utoipa::ToSchema;

use super::dto::{Token, signed_in};
use crate::http::app::App;
use crate::http::error::Result;
use crate::http::extract::body::{Command, RawBody};
use crate::http::extract::visit::Visit;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn public() -> Routes {
    Routes::new().routes(routes!(begin_passkey_sign_in => Public)).routes(routes!(sign_in_with_passkey => Public))
}

pub fn routes() -> Routes {
    Routes::new().routes(routes!(begin_adding_passkey => Account)).routes(routes!(add_passkey => Account))
}

#[derive(Serialize, ToSchema)]
struct PasskeyChallenge {
    ok: bool,
    /// For `navigator.credentials`, in WebAuthn's JSON form.
    #[schema(value_type = HashMap<String, Value>)]
    options: Value,
    /// Send it back with the answer, within five minutes.
    state: String,
}

impl From<passkeys::Ceremony> for PasskeyChallenge {
    fn from(passkeys::Ceremony { options, state }: passkeys::Ceremony) -> Self {
        Self { ok: true, options, state }
    }
}

#[derive(Deserialize, ToSchema)]
struct PasskeyAnswer {
    state: String,
    /// The `PublicKeyCredential`, in its JSON form.
    #[schema(value_type = HashMap<String, Value>)]
    credential: Value,
    /// What to call a new passkey.
    label: Option<String>,
}

/// Begin to add a passkey
#[utoipa::path(post, path = "/api/me/passkeys/options", tag = "Access", responses((status = OK, body = PasskeyChallenge)))]
async fn begin_adding_passkey(ctx: Context, visit: Visit, _: Command) -> Result<Json<PasskeyChallenge>> {
    Ok(Json(passkeys::begin_adding(&ctx, &visit.page).await?.into()))
}

/// Add a passkey
#[utoipa::path(post, path = "/api/me/passkeys", tag = "Access", request_body = PasskeyAnswer, responses((status = CREATED, body = Acknowledged)))]
async fn add_passkey(
    ctx: Context,
    visit: Visit,
    command: Command<PasskeyAnswer>,
) -> Result<(StatusCode, Committed<Acknowledged>)> {
    let PasskeyAnswer { state, credential, label } = command.body;
    let commit =
        passkeys::add(&ctx, &command.origin, &visit.page, &state, credential, label.unwrap_or_default()).await?;
    Ok((StatusCode::CREATED, Committed(commit.position, OK)))
}

/// Begin to sign in with a passkey
#[utoipa::path(post, path = "/api/auth/passkey/options", tag = "Access", responses((status = OK, body = PasskeyChallenge)))]
async fn begin_passkey_sign_in(State(app): State<App>, visit: Visit) -> Result<Json<PasskeyChallenge>> {
    app.visits.admit(visit.client.address)?;
    Ok(Json(passkeys::begin_sign_in(&app.system_context(), &visit.page)?.into()))
}

/// Sign in with a passkey
#[utoipa::path(post, path = "/api/auth/passkey", tag = "Access", request_body = PasskeyAnswer, responses((status = OK, body = Token)))]
async fn sign_in_with_passkey(State(app): State<App>, visit: Visit, body: RawBody<{ 1 << 20 }>) -> Result<Response> {
    let PasskeyAnswer { state, credential, .. } = body.parse_json()?;
    app.visits.admit(visit.client.address)?;
    Ok(signed_in(
        &app,
        &visit,
        passkeys::sign_in(&app.system_context(), &visit.page, &state, credential, &visit.visitor).await?,
    ))
}
