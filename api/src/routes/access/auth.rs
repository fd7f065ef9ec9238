//! Signing in and out, and the password. These routes take no idempotency key, because the log would then keep a fast
//! hash of the request, and so of the password.

use std::net::SocketAddr;
use std::time::Duration;

use axum::Json;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::Method;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use serde::{Deserialize, Serialize};
use studio_runtime::access::login::{self, AuthResult};
use studio_runtime::log::CommandOrigin;
use studio_runtime::{Context, Principal};
use utoipa::ToSchema;

use crate::http::app::App;
use crate::http::assets;
use crate::http::error::{ApiError, Result};
use crate::http::extract::body::{Command, RawBody};
use crate::http::extract::query::Query;
use crate::http::middleware::{Caller, Client, cookies};
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

const WRONG_PASSWORD_DELAY: Duration = Duration::from_secs(1);

pub fn public() -> Routes {
    Routes::new().routes(routes!(log_in)).routes(routes!(check_login)).route("/", axum::routing::get(follow_link))
}

pub fn routes() -> Routes {
    Routes::new().routes(routes!(log_out)).routes(routes!(set_password))
}

#[derive(Deserialize, ToSchema)]
struct Credentials {
    /// The password. If none is set, the token that `hermes-studio token` prints.
    password: String,
}

#[derive(Serialize, ToSchema)]
struct Token {
    ok: bool,
    /// Good for 30 days, as a bearer token or as the cookie `hermes-auth`.
    token: String,
}

/// Sign in
///
/// Each client may try five times a minute.
#[utoipa::path(
    post, path = "/api/auth", tag = "Access",
    request_body = Credentials,
    responses((status = OK, body = Token)),
)]
async fn log_in(State(app): State<App>, client: Client, body: RawBody<{ 1 << 20 }>) -> Result<impl IntoResponse> {
    let Credentials { password } = body.parse_json()?;
    let ctx = app.system_context();
    app.password_attempts.admit(client.address)?;
    let origin = CommandOrigin::new(Principal::Owner.actor());
    let address = client.address.to_string();
    let Some(login) = login::log_in(&ctx, &origin, &password, &address).await? else {
        tokio::time::sleep(WRONG_PASSWORD_DELAY).await;
        return Err(ApiError::WrongPassword);
    };
    Ok((cookies(&app, &client, Some(&login.token)), Committed(login.position, Token { ok: true, token: login.token })))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct LoginState {
    authenticated: bool,
    auth_required: bool,
    /// There is no password, and the way in is a sign-in link or the token.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    uses_token: bool,
}

/// Whether a login is needed, and whether the caller has one
#[utoipa::path(get, path = "/api/auth-check", tag = "Access", responses((status = OK, body = LoginState)))]
async fn check_login(State(app): State<App>, caller: Caller) -> Result<Json<LoginState>> {
    let ctx = app.system_context();
    let authenticated = caller.auth != AuthResult::Refused;
    let auth_required = caller.auth != AuthResult::NotRequired;
    Ok(Json(LoginState {
        authenticated,
        auth_required,
        uses_token: auth_required && !login::has_password(&ctx).await?,
    }))
}

#[derive(Deserialize)]
struct SignInLinkQuery {
    token: Option<String>,
}

/// Serves the web app's first page. If the address is a sign-in link, it is exchanged for a cookie.
async fn follow_link(
    State(app): State<App>,
    client: Client,
    Query(link): Query<SignInLinkQuery>,
    request: Request,
) -> Result<Response> {
    let ctx = app.system_context();
    let Some(code) = link.token.filter(|_| request.method() == Method::GET) else {
        let (Parts { method, uri, headers, .. }, _) = request.into_parts();
        return assets::serve(State(app), method, uri, headers).await;
    };
    let peer = request.extensions().get::<ConnectInfo<SocketAddr>>().map(|peer| peer.0);
    let origin = CommandOrigin::new(Principal::Owner.actor());
    let login = login::log_in_by_link(&ctx, &origin, &code, &client.address.to_string(), peer).await?;
    let page = format!("{}/{}", app.site.base_path, if login.is_some() { "" } else { "#spent-link" });
    Ok((login.map(|login| cookies(&app, &client, Some(&login.token))), Redirect::to(&page)).into_response())
}

/// Sign out
///
/// The token stops working, and its open streams end within ten seconds.
#[utoipa::path(post, path = "/api/auth/logout", tag = "Access", responses((status = OK, body = Acknowledged)))]
async fn log_out(
    State(app): State<App>,
    ctx: Context,
    client: Client,
    caller: Caller,
    _: Command,
) -> Result<impl IntoResponse> {
    let commit = login::log_out(&ctx, &ctx.origin(), &caller.auth).await?;
    Ok((cookies(&app, &client, None), Committed(commit.position, OK)))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PasswordChange {
    /// Null removes the password.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required)]
    password: Option<String>,
    /// Needed if there is a password now.
    current_password: Option<String>,
}

/// Set, change or remove the password
///
/// Every other login ends, and the reply's cookie holds a new one for the caller.
#[utoipa::path(
    post, path = "/api/auth/password", tag = "Access",
    request_body = PasswordChange, responses((status = OK, body = Acknowledged)),
)]
async fn set_password(
    State(app): State<App>,
    ctx: Context,
    client: Client,
    command: Command<PasswordChange>,
) -> Result<impl IntoResponse> {
    let PasswordChange { password, current_password } = command.body;
    let origin = ctx.origin();
    if current_password.is_some() {
        app.password_attempts.admit(client.address)?;
    }
    let address = client.address.to_string();
    let changed = login::set_password(&ctx, &origin, current_password.as_deref(), password, &address).await?;
    Ok((changed.token.map(|token| cookies(&app, &client, Some(&token))), Committed(changed.position, OK)))
}
