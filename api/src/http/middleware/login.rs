//! Who is calling, by bearer token or cookie.

use axum::extract::{FromRequestParts, Request};
use axum::http::header::{AUTHORIZATION, COOKIE as COOKIE_HEADER, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName};
use axum::middleware::Next;
use axum::response::{AppendHeaders, Response};
use cookie::{Cookie, SameSite};
use std::sync::Arc;
use studio_domain::Position;
use studio_domain::access::person::Person;
use studio_runtime::access::login::{self, Admission, LOGIN_LIFETIME};
use studio_runtime::{Context, Principal};
use tokio::sync::watch;

use super::client::Client;
use crate::http::app::App;
use crate::http::error::{ApiError, Result};

pub const COOKIE: &str = "hermes-auth";

#[derive(Clone)]
pub struct Caller {
    pub tokens: Vec<String>,
    /// `None` if the caller is refused.
    pub admitted: Option<(Admission, Arc<Person>)>,
    /// It was taken before the tokens were checked, so no later change is missed.
    pub rights: watch::Receiver<Position>,
}

impl FromRequestParts<App> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        if let Some(known) = parts.extensions.get::<Self>() {
            return Ok(known.clone());
        }
        let tokens = tokens(&parts.headers, &app.cookie_name);
        let ctx = app.system_context();
        let rights = ctx.log().watch_rights();
        let admitted =
            login::authenticate(&ctx, &tokens).await?.map(|(admission, person)| (admission, Arc::new(person)));
        let caller = Self { tokens, admitted, rights };
        parts.extensions.insert(caller.clone());
        Ok(caller)
    }
}

/// The only way for a handler to get the caller's context.
impl FromRequestParts<App> for Context {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        if let Some(known) = parts.extensions.get::<Self>() {
            return Ok(known.clone());
        }
        let (_, person) = Caller::from_request_parts(parts, app).await?.admitted.ok_or(ApiError::Unauthorized)?;
        Ok(app.studio.context(Principal::Person(person)))
    }
}

impl Caller {
    pub fn admission(&self) -> Option<&Admission> {
        self.admitted.as_ref().map(|(admission, _)| admission)
    }

    pub fn person(&self) -> Option<&Person> {
        self.admitted.as_ref().map(|(_, person)| &**person)
    }

    /// Whether a long-lived connection still has the rights that it began with. If the check itself fails, it has not.
    pub async fn is_still_admitted(&self, app: &App) -> bool {
        let now = login::authenticate(&app.system_context(), &self.tokens).await;
        now.inspect_err(|error| tracing::warn!("a login could not be checked: {error}"))
            .is_ok_and(|now| now.is_some_and(|(_, person)| Some(&person) == self.person()))
    }
}

/// On an instance that needs no login, refuses a caller that a proxy says is outside the private network.
pub struct PrivateNetworkOnly;

impl FromRequestParts<App> for PrivateNetworkOnly {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let needs_no_login = Caller::from_request_parts(parts, app).await?.admission() == Some(&Admission::NotRequired);
        if needs_no_login && Client::from_request_parts(parts, app).await?.is_forwarded_from_outside {
            Err(ApiError::Unauthorized)
        } else {
            Ok(Self)
        }
    }
}

pub async fn require_login(ctx: Context, mut request: Request, next: Next) -> Response {
    // The route checks its requirement against it, and the body's extractor takes the command's actor from it.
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
