//! Reading a request's body, with errors that name the field.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{FromRequest, Request};
use axum::http::request::Parts;
use axum::http::{Method, header};
use futures::StreamExt;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use studio_domain::{Problem, problem};
use studio_runtime::Context;
use studio_runtime::log::{CommandOrigin, Idempotency};
use tokio::sync::OwnedSemaphorePermit;

use crate::http::error::{ApiError, Result};
use crate::http::middleware::Load;

const STALL_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_KEY: usize = 500;

/// A request that changes something: its JSON body of at most `LIMIT` bytes, and who sends it.
pub struct Command<T = EmptyBody, const LIMIT: usize = { 1 << 20 }> {
    pub body: T,
    pub origin: CommandOrigin,
    raw: RawBody<LIMIT>,
}

/// The body of a command that needs none.
#[derive(Deserialize)]
pub struct EmptyBody {}

impl<T, const LIMIT: usize> Command<T, LIMIT> {
    /// Parses the body again as a second type. Flattening both types into one would keep errors from naming the field.
    pub fn also_parse<U: DeserializeOwned>(&self) -> Result<U> {
        parse(&self.raw.bytes)
    }

    /// Frees the body's bytes, for a handler that goes on for long.
    pub fn into_parts(self) -> (T, CommandOrigin) {
        (self.body, self.origin)
    }

    /// Uses an idempotency key that did not come in the header. If the header has one too, that wins.
    pub fn set_idempotency_key(&mut self, key: &[u8]) -> Result<()> {
        self.origin = self.raw.with_idempotency_key(self.origin.clone(), key)?;
        Ok(())
    }
}

impl<S: Send + Sync, T: DeserializeOwned, const LIMIT: usize> FromRequest<S> for Command<T, LIMIT> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        RawBody::from_request(request, state).await?.json()
    }
}

/// A request with a body of any type, of at most `LIMIT` bytes.
pub struct RawBody<const LIMIT: usize> {
    pub parts: Parts,
    pub bytes: Vec<u8>,
    _permits: Vec<OwnedSemaphorePermit>,
}

impl<S: Send + Sync, const LIMIT: usize> FromRequest<S> for RawBody<LIMIT> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let (parts, body) = request.into_parts();
        let load = parts.extensions.get::<Arc<Load>>();
        let mut permits = Vec::new();
        let reserve =
            |bytes| load.map(|load| load.body_bytes.take(bytes)).transpose().map(|taken| permits.extend(taken));
        Ok(Self { bytes: read(body, LIMIT, reserve).await?, parts, _permits: permits })
    }
}

impl<const LIMIT: usize> RawBody<LIMIT> {
    pub fn origin(&self) -> Result<CommandOrigin> {
        let key = self.parts.headers.get("idempotency-key").map(|key| key.as_bytes());
        let origin = self.parts.extensions.get().map(Context::origin).ok_or(ApiError::Unauthorized)?;
        self.with_idempotency_key(origin, key.unwrap_or_default())
    }

    fn with_idempotency_key(&self, origin: CommandOrigin, key: &[u8]) -> Result<CommandOrigin> {
        if key.len() > MAX_KEY {
            return Err(ApiError::invalid(problem::idempotency_key_too_long(MAX_KEY)));
        } else if key.is_empty() || origin.is_keyed() {
            return Ok(origin);
        }
        let method = self.parts.method.as_str();
        let address = self.parts.uri.to_string();
        Ok(origin.with_idempotency(Idempotency::new(key, &[method.as_bytes(), address.as_bytes(), &self.bytes])))
    }

    pub fn json<T: DeserializeOwned>(self) -> Result<Command<T, LIMIT>> {
        Ok(Command { body: self.parse_json()?, origin: self.origin()?, raw: self })
    }

    pub fn parse_json<T: DeserializeOwned>(&self) -> Result<T> {
        // Scripts send some commands with neither a body nor a type. That is safe, because a page on another site
        // cannot do so without sending its `Origin`.
        let is_acceptable = match self.parts.headers.get(header::CONTENT_TYPE) {
            None => self.bytes.is_empty(),
            Some(_) if self.bytes.is_empty() && self.parts.method != Method::POST => true,
            Some(kind) => kind.as_bytes().split(|byte| *byte == b';').next().is_some_and(is_json),
        };
        if !is_acceptable {
            return Err(ApiError::NotJson);
        }
        parse(&self.bytes)
    }
}

fn is_json(media_type: &[u8]) -> bool {
    media_type.trim_ascii().eq_ignore_ascii_case(b"application/json")
}

async fn read(body: Body, limit: usize, mut reserve: impl FnMut(usize) -> Result<()>) -> Result<Vec<u8>> {
    let declared = axum::body::HttpBody::size_hint(&body).lower();
    let mut bytes = Vec::new();
    let mut chunks = body.into_data_stream();
    while declared <= limit as u64 && bytes.len() <= limit {
        let next = tokio::time::timeout(STALL_TIMEOUT, chunks.next()).await;
        match next.map_err(|_| ApiError::invalid(problem::body_stalled()))? {
            Some(chunk) => {
                let chunk = chunk.map_err(|_| ApiError::invalid(problem::body_cut_short()))?;
                reserve(chunk.len())?;
                // Reserving the declared size avoids copying a large body as it grows. Pages that are not yet written
                // take no memory.
                if bytes.is_empty() {
                    bytes.reserve_exact(declared as usize);
                }
                bytes.extend_from_slice(&chunk);
            }
            None => return Ok(bytes),
        }
    }
    // The rest is read for a moment. Otherwise a client that is still writing would see a reset connection instead of
    // this error.
    let discard = async { while chunks.next().await.is_some_and(|chunk| chunk.is_ok()) {} };
    tokio::time::timeout(Duration::from_secs(1), discard).await.unwrap_or_default();
    Err(ApiError::TooLarge(limit))
}

pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let json = match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii() {
        [] => b"{}",
        object @ [b'{', ..] => object,
        _ => return Err(ApiError::invalid(problem::body_not_an_object())),
    };
    let malformed = |error: &serde_json::Error| ApiError::invalid(problem::body_not_json(error));
    let mut reader = serde_json::Deserializer::from_slice(json);
    let body = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        // serde_json counts a number in place of an enum as a syntax error.
        let is_well_formed = serde_json::from_slice::<serde::de::IgnoredAny>(json).is_ok();
        if is_well_formed { name_field(&error) } else { malformed(error.inner()) }
    })?;
    reader.end().map_err(|error| malformed(&error))?;
    Ok(body)
}

pub(crate) fn name_field(error: &serde_path_to_error::Error<impl std::error::Error>) -> ApiError {
    // The message quotes the value, which may be long.
    ApiError::invalid(Problem::from_text(error.to_string().chars().take(300).collect::<String>()))
}
