//! Who is calling, by bearer token or cookie.

use axum::extract::{FromRequestParts, Request};
use axum::http::header::{AUTHORIZATION, COOKIE as COOKIE_HEADER, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName};
use axum::middleware::Next;
use axum::response::{AppendHeaders, Response};
use cookie::{Cookie, SameSite};
use studio_runtime::access::login::{self, AuthResult, LOGIN_LIFETIME};
use studio_runtime::{Context, Principal};

use super::client::Client;
use crate::http::app::App;
use crate::http::error::{ApiError, Result};

pub const COOKIE: &str = "hermes-auth";

#[derive(Clone)]
pub struct Caller {
    pub tokens: Vec<String>,
    pub auth: AuthResult,
}

impl FromRequestParts<App> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        if let Some(known) = parts.extensions.get::<Self>() {
            return Ok(known.clone());
        }
        let tokens = tokens(&parts.headers, &app.cookie_name);
        let caller = Self { auth: login::authenticate(&app.system_context(), &tokens).await?, tokens };
        parts.extensions.insert(caller.clone());
        Ok(caller)
    }
}

/// The only way for a handler to get the owner's context.
impl FromRequestParts<App> for Context {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        match Caller::from_request_parts(parts, app).await?.auth {
            AuthResult::Refused => Err(ApiError::Unauthorized),
            AuthResult::NotRequired | AuthResult::Token | AuthResult::SignedIn(_) => {
                Ok(app.studio.context(Principal::Owner))
            }
        }
    }
}

impl Caller {
    /// Checks the login again, for a long-lived connection. If the check itself fails, the answer is no.
    pub async fn is_still_admitted(&self, app: &App) -> bool {
        let auth = login::authenticate(&app.system_context(), &self.tokens).await;
        auth.inspect_err(|error| tracing::warn!("a login could not be checked: {error}"))
            .is_ok_and(|auth| auth != AuthResult::Refused)
    }
}

/// On an instance that needs no login, refuses a caller that a proxy says is outside the private network.
pub struct PrivateNetworkOnly;

impl FromRequestParts<App> for PrivateNetworkOnly {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let needs_no_login = Caller::from_request_parts(parts, app).await?.auth == AuthResult::NotRequired;
        if needs_no_login && Client::from_request_parts(parts, app).await?.is_forwarded_from_outside {
            Err(ApiError::Unauthorized)
        } else {
            Ok(Self)
        }
    }
}

pub async fn require_login(ctx: Context, mut request: Request, next: Next) -> Response {
    // The body's extractor takes the command's actor from it.
    request.extensions_mut().insert(ctx);
    next.run(request).await
}

fn tokens(headers: &HeaderMap, own_cookie: &str) -> Vec<String> {
    // Another program on this host may have set a cookie that is not ASCII.
    let lines = |name| headers.get_all(name).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let bearer = lines(AUTHORIZATION).find_map(|line| {
        let (scheme, token) = line.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then(|| token.trim().to_owned())
    });
    let cookie = |name| {
        let mut cookies = lines(COOKIE_HEADER).flat_map(Cookie::split_parse).flatten();
        cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
    };
    [bearer, cookie(own_cookie), cookie(COOKIE)].into_iter().flatten().collect()
}

/// Headers that store a token in the browser, or with `None` remove it.
pub fn cookies(app: &App, client: &Client, token: Option<&str>) -> AppendHeaders<[(HeaderName, String); 2]> {
    let lifetime = if token.is_some() { LOGIN_LIFETIME.as_secs() } else { 0 };
    let set = |name| {
        let cookie = Cookie::build((name, token.unwrap_or_default()))
            .http_only(true)
            .same_site(SameSite::Strict)
            .secure(client.uses_https)
            .path("/")
            .max_age(cookie::time::Duration::seconds(lifetime.cast_signed()));
        (SET_COOKIE, cookie.to_string())
    };
    AppendHeaders([COOKIE, &app.cookie_name].map(set))
}
