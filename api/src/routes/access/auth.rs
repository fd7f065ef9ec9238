//! Signing in and out with a password, and changing it. These routes take no idempotency key, because the log would then
//! keep a fast hash of the request, and so of the password.

use crate::http::assets;
use crate::http::format::non_blank;
use axum::Json;
use axum::extract::State;
use axum::extract::{ConnectInfo, Request};
use axum::http::Method;
use axum::http::request::Parts;
use axum::response::Redirect;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use std::net::SocketAddr;
use std::time::Duration;
use studio_domain::access::role::Role;
use studio_domain::{UserId, problem};
use studio_runtime::Context;
use studio_runtime::access::login::{self, Admission};
use studio_runtime::access::{passwords, people};
use utoipa::ToSchema;

use super::dto::{Token, signed_in};
use crate::http::app::App;
use crate::http::error::{ApiError, Result};
use crate::http::extract::body::{Command, RawBody};
use crate::http::extract::query::Query;
use crate::http::extract::visit::Visit;
use crate::http::middleware::{Caller, cookies};
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

const WRONG_PASSWORD_DELAY: Duration = Duration::from_secs(1);

pub fn public() -> Routes {
    Routes::new()
        .routes(routes!(log_in => Public))
        .routes(routes!(check_login => Public))
        .route("/", axum::routing::get(follow_link))
}

pub fn routes() -> Routes {
    Routes::new().routes(routes!(log_out => Account)).routes(routes!(set_password => Account))
}

#[derive(Deserialize, ToSchema)]
struct Credentials {
    /// Without one, it is the first owner who signs in.
    name: Option<String>,
    /// The password. If the first owner has none, the token that `hermes-studio token` prints.
    password: String,
}

/// Sign in
///
/// Each client may try five times a minute. A right name with its password does not count.
#[utoipa::path(
    post, path = "/api/auth", tag = "Access",
    request_body = Credentials,
    responses((status = OK, body = Token)),
)]
async fn log_in(State(app): State<App>, visit: Visit, body: RawBody<{ 1 << 20 }>) -> Result<Response> {
    let Credentials { name, password } = body.parse_json()?;
    let name = non_blank(name);
    app.password_attempts.admit(visit.client.address)?;
    // Every refusal takes as long, so none shows whether the name exists.
    let refuse_at = tokio::time::Instant::now() + WRONG_PASSWORD_DELAY;
    let Some(login) = login::log_in(&app.system_context(), name.as_deref(), &password, &visit.visitor).await? else {
        tokio::time::sleep_until(refuse_at).await;
        return Err(ApiError::WrongPassword(if name.is_some() {
            problem::wrong_name_or_password()
        } else {
            problem::wrong_password()
        }));
    };
    if name.is_some() {
        app.password_attempts.forgive(visit.client.address);
    }
    Ok(signed_in(&app, &visit, login))
}

/// The last four fields are absent while they do not apply.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct LoginState {
    authenticated: bool,
    auth_required: bool,
    /// The first owner has no password, and their way in is a sign-in link or the token.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    uses_token: bool,
    /// Someone besides the first owner has an account, so signing in asks for a name.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    has_people: bool,
    /// The name of the single sign-on provider.
    #[serde(skip_serializing_if = "Option::is_none")]
    single_sign_on: Option<String>,
    /// Who is signed in, if there are people.
    #[serde(skip_serializing_if = "Option::is_none")]
    user: Option<SignedInUser>,
}

#[derive(Serialize, ToSchema)]
struct SignedInUser {
    id: UserId,
    role: Role,
}

/// Whether a login is needed, and whether the caller has one
#[utoipa::path(get, path = "/api/auth-check", tag = "Access", responses((status = OK, body = LoginState)))]
async fn check_login(State(app): State<App>, caller: Caller) -> Result<Json<LoginState>> {
    let ctx = app.system_context();
    let auth_required = caller.admission() != Some(&Admission::NotRequired);
    let person = caller.person();
    Ok(Json(LoginState {
        authenticated: person.is_some(),
        auth_required,
        uses_token: auth_required && !passwords::has_password(&ctx, &UserId::first_owner()).await?,
        has_people: !people::is_alone(&ctx).await?,
        single_sign_on: ctx.config().single_sign_on.as_ref().map(|settings| settings.name.clone()),
        user: person
            .filter(|person| !person.is_alone)
            .map(|person| SignedInUser { id: person.id.clone(), role: person.role }),
    }))
}

#[derive(Deserialize)]
struct SignInLinkQuery {
    token: Option<String>,
    /// The path of the screen to go on to, such as `jobs`.
    screen: Option<String>,
}

/// Serves the web app's first page. If the address is a sign-in link, it is exchanged for a cookie.
async fn follow_link(
    State(app): State<App>,
    visit: Visit,
    Query(link): Query<SignInLinkQuery>,
    request: Request,
) -> Result<Response> {
    let Some(code) = link.token.filter(|_| request.method() == Method::GET) else {
        let (Parts { method, uri, headers, .. }, _) = request.into_parts();
        return assets::serve(State(app), method, uri, headers).await;
    };
    let peer = request.extensions().get::<ConnectInfo<SocketAddr>>().map(|peer| peer.0);
    let login = login::log_in_by_link(&app.system_context(), &code, &visit.visitor, peer).await?;
    // A path that began with a slash would lead to another site.
    let is_own_path = |path: &String| {
        path.starts_with(|first: char| first.is_ascii_alphabetic()) && path.bytes().all(|byte| byte.is_ascii_graphic())
    };
    let screen = link.screen.filter(is_own_path).unwrap_or_default();
    let page = format!("{}/{}", app.site.base_path, if login.is_some() { &screen } else { "#spent-link" });
    Ok((login.map(|login| cookies(&app, &visit.client, Some(&login.token))), Redirect::to(&page)).into_response())
}

/// Sign out
///
/// The token stops working, and its open streams end.
#[utoipa::path(post, path = "/api/auth/logout", tag = "Access", responses((status = OK, body = Acknowledged)))]
async fn log_out(
    State(app): State<App>,
    ctx: Context,
    visit: Visit,
    caller: Caller,
    _: Command,
) -> Result<impl IntoResponse> {
    let commit = login::log_out(&ctx, caller.admission().ok_or(ApiError::Unauthorized)?).await?;
    Ok((cookies(&app, &visit.client, None), Committed(commit.position, OK)))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PasswordChange {
    /// Null removes the first owner's password.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required)]
    password: Option<String>,
    /// Needed if there is a password now.
    current_password: Option<String>,
}

/// Set, change or remove your password
///
/// Your other logins end, and the reply's cookie holds a new one.
#[utoipa::path(
    post, path = "/api/auth/password", tag = "Access",
    request_body = PasswordChange, responses((status = OK, body = Acknowledged)),
)]
async fn set_password(
    State(app): State<App>,
    ctx: Context,
    visit: Visit,
    command: Command<PasswordChange>,
) -> Result<impl IntoResponse> {
    let PasswordChange { password, current_password } = command.body;
    if current_password.is_some() {
        app.password_attempts.admit(visit.client.address)?;
    }
    let changed = passwords::change_own(&ctx, current_password.as_deref(), password, &visit.visitor).await?;
    Ok((changed.token.map(|token| cookies(&app, &visit.client, Some(&token))), Committed(changed.position, OK)))
}
