//! Who is calling, by bearer token or cookie.

use axum::extract::{FromRequestParts, Request};
use axum::http::header::{AUTHORIZATION, COOKIE as COOKIE_HEADER, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName};
use axum::middleware::Next;
use axum::response::{AppendHeaders, Response};
use cookie::Cookie;
use studio_runtime::access::{LOGIN_LIFETIME, Pass};

use super::Client;
use crate::app::App;
use crate::error::{ApiError, Result};

pub const COOKIE: &str = "hermes-auth";

#[derive(Clone)]
pub struct Caller {
    pub tokens: Vec<String>,
    pub pass: Pass,
}

impl FromRequestParts<App> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        if let Some(known) = parts.extensions.get::<Self>() {
            return Ok(known.clone());
        }
        let tokens = tokens(&parts.headers, &app.cookie_name);
        let caller = Self { pass: app.studio.admit(&tokens).await?, tokens };
        parts.extensions.insert(caller.clone());
        Ok(caller)
    }
}

impl Caller {
    /// For a connection that lasts. If the check cannot be made, the answer is no.
    pub async fn is_still_admitted(&self, app: &App) -> bool {
        let pass = app.studio.admit(&self.tokens).await;
        pass.inspect_err(|error| tracing::warn!("a login could not be checked: {error}"))
            .is_ok_and(|pass| pass != Pass::Refused)
    }
}

/// On an instance that is open to all, a caller that no proxy says is from outside the private network.
pub struct Nearby;

impl FromRequestParts<App> for Nearby {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let is_open = Caller::from_request_parts(parts, app).await?.pass == Pass::Open;
        if is_open && Client::from_request_parts(parts, app).await?.is_said_to_be_remote {
            Err(ApiError::Unauthorized)
        } else {
            Ok(Self)
        }
    }
}

pub async fn require_login(caller: Caller, request: Request, next: Next) -> Result<Response> {
    match caller.pass {
        Pass::Refused => Err(ApiError::Unauthorized),
        Pass::Open | Pass::Token | Pass::SignedIn(_) => Ok(next.run(request).await),
    }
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
    let (token, age) = token.map_or(("", 0), |token| (token, LOGIN_LIFETIME.as_secs()));
    let secure = if client.uses_https { "; Secure" } else { "" };
    let set = |name| (SET_COOKIE, format!("{name}={token}; HttpOnly; SameSite=Strict; Path=/; Max-Age={age}{secure}"));
    AppendHeaders([COOKIE, &app.cookie_name].map(set))
}
