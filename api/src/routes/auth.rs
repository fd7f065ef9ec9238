//! Signing in and out, and the password. These take no idempotency key: the log would keep a quick
//! hash of the request, and so of the password.

use std::net::SocketAddr;
use std::time::Duration;

use axum::Json;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::Method;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use serde::{Deserialize, Serialize};
use studio_domain::Actor;
use studio_runtime::access::{LinkHolder, Pass};
use studio_store::Origin;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Query};
use crate::error::{ApiError, Result};
use crate::guard::{Caller, Client, cookies, is_another_account};

const WRONG_PASSWORD_DELAY: Duration = Duration::from_secs(1);

pub fn open() -> Routes {
    Routes::new().routes(routes!(log_in)).routes(routes!(check_login)).route("/", axum::routing::get(follow_link))
}

pub fn closed() -> Routes {
    Routes::new().routes(routes!(log_out)).routes(routes!(set_password))
}

#[derive(Deserialize, ToSchema)]
struct Credentials {
    /// If none is set, what `hermes-studio token` prints.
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
#[utoipa::path(post, path = "/api/auth", tag = "Access", request_body = Credentials, responses((status = OK, body = Token)))]
async fn log_in(State(app): State<App>, client: Client, command: Command<Credentials>) -> Result<impl IntoResponse> {
    app.password_attempts.admit(client.address)?;
    let (origin, address) = (Origin::new(Actor::user()), client.address.to_string());
    let Some(login) = app.studio.log_in(&origin, &command.body.password, &address).await? else {
        tokio::time::sleep(WRONG_PASSWORD_DELAY).await;
        return Err(ApiError::WrongPassword);
    };
    Ok((cookies(&app, &client, Some(&login.token)), Done(login.position, Token { ok: true, token: login.token })))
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
    let (authenticated, auth_required) = (caller.pass != Pass::Refused, caller.pass != Pass::Open);
    Ok(Json(LoginState {
        authenticated,
        auth_required,
        uses_token: auth_required && !app.studio.has_password().await?,
    }))
}

#[derive(Deserialize)]
struct Link {
    token: Option<String>,
}

/// The web app's first page. A sign-in link leads there, and is swapped for a cookie.
async fn follow_link(
    State(app): State<App>,
    client: Client,
    Query(link): Query<Link>,
    request: Request,
) -> Result<Response> {
    let Some(code) = link.token.filter(|_| request.method() == Method::GET) else {
        let (Parts { method, uri, headers, .. }, _) = request.into_parts();
        return crate::web::serve(State(app), method, uri, headers).await;
    };
    let peer = request.extensions().get::<ConnectInfo<SocketAddr>>().map(|peer| peer.0);
    if let Some(peer) = peer.filter(|_| LinkHolder::of(&code) == LinkHolder::SameAccount)
        && is_another_account(peer).await
    {
        return Err(ApiError::Forbidden(
            "This link is for the account that runs Studio. Open the one that Studio printed.",
        ));
    }
    let login = app.studio.log_in_by_link(&Origin::new(Actor::user()), &code, &client.address.to_string()).await?;
    let page = format!("{}/{}", app.site.base_path, if login.is_some() { "" } else { "#spent-link" });
    Ok((login.map(|login| cookies(&app, &client, Some(&login.token))), Redirect::to(&page)).into_response())
}

/// Sign out
///
/// The token stops working, and its open streams end within ten seconds.
#[utoipa::path(post, path = "/api/auth/logout", tag = "Access", responses((status = OK, body = Acknowledged)))]
async fn log_out(State(app): State<App>, client: Client, caller: Caller, _: Command) -> Result<impl IntoResponse> {
    let commit = app.studio.log_out(&Origin::new(Actor::user()), &caller.pass).await?;
    Ok((cookies(&app, &client, None), Done(commit.position, OK)))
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
    client: Client,
    command: Command<PasswordChange>,
) -> Result<impl IntoResponse> {
    let (PasswordChange { password, current_password }, origin) = (command.body, Origin::new(Actor::user()));
    if current_password.is_some() {
        app.password_attempts.admit(client.address)?;
    }
    let commit = app.studio.set_password(&origin, current_password.as_deref(), password).await?;
    let login = app.studio.renew_login(&origin, &client.address.to_string()).await?;
    let position = login.as_ref().map_or(commit.position, |login| login.position);
    Ok((login.map(|login| cookies(&app, &client, Some(&login.token))), Done(position, OK)))
}
