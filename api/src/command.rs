//! Reading requests, with errors that name the field, and answering commands.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{Method, header};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use studio_domain::{Actor, Position};
use studio_store::{Idempotency, Origin};
use tokio::sync::OwnedSemaphorePermit;
use utoipa::ToSchema;

use crate::error::{ApiError, Result};
use crate::guard::Load;

pub const POSITION_HEADER: &str = "x-position";
const STALL: Duration = Duration::from_secs(60);
const MAX_KEY: usize = 500;

/// A request that changes something: its JSON body of at most `LIMIT` bytes, and who sends it.
pub struct Command<T = Nothing, const LIMIT: usize = { 1 << 20 }> {
    pub body: T,
    pub origin: Origin,
    raw: Raw<LIMIT>,
}

/// The body of a command that needs none.
#[derive(Deserialize)]
pub struct Nothing {}

impl<T, const LIMIT: usize> Command<T, LIMIT> {
    /// Reads more of the body's fields. Flattening two types into one would keep errors from naming the field.
    pub fn also<U: DeserializeOwned>(&self) -> Result<U> {
        parse(&self.raw.bytes)
    }

    /// Takes an idempotency key from somewhere other than the header, which wins.
    pub fn key(&mut self, key: &[u8]) -> Result<()> {
        self.origin = self.raw.keyed(self.origin.clone(), key)?;
        Ok(())
    }
}

impl<S: Send + Sync, T: DeserializeOwned, const LIMIT: usize> FromRequest<S> for Command<T, LIMIT> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        Raw::from_request(request, state).await?.json()
    }
}

/// A request with a body of any type, of at most `LIMIT` bytes.
pub struct Raw<const LIMIT: usize> {
    pub parts: Parts,
    pub bytes: Vec<u8>,
    _room: Vec<OwnedSemaphorePermit>,
}

impl<S: Send + Sync, const LIMIT: usize> FromRequest<S> for Raw<LIMIT> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let (parts, body) = request.into_parts();
        let (load, mut room) = (parts.extensions.get::<Arc<Load>>(), Vec::new());
        let make_room =
            |bytes| load.map(|load| load.body_bytes.take(bytes)).transpose().map(|taken| room.extend(taken));
        Ok(Self { bytes: read(body, LIMIT, make_room).await?, parts, _room: room })
    }
}

impl<const LIMIT: usize> Raw<LIMIT> {
    pub fn origin(&self) -> Result<Origin> {
        let key = self.parts.headers.get("idempotency-key").map(|key| key.as_bytes());
        self.keyed(Origin::new(Actor::user()), key.unwrap_or_default())
    }

    fn keyed(&self, origin: Origin, key: &[u8]) -> Result<Origin> {
        if key.len() > MAX_KEY {
            return Err(ApiError::invalid(format!("Idempotency-Key is longer than {MAX_KEY} bytes")));
        } else if key.is_empty() || origin.is_keyed() {
            return Ok(origin);
        }
        let (method, address) = (self.parts.method.as_str(), self.parts.uri.to_string());
        Ok(origin.once(Idempotency::new(key, &[method.as_bytes(), address.as_bytes(), &self.bytes])))
    }

    pub fn json<T: DeserializeOwned>(self) -> Result<Command<T, LIMIT>> {
        // Scripts send some commands with neither body nor type. A page on another site cannot, without naming its origin.
        let is_acceptable = match self.parts.headers.get(header::CONTENT_TYPE) {
            None => self.bytes.is_empty(),
            Some(_) if self.bytes.is_empty() && self.parts.method != Method::POST => true,
            Some(kind) => kind.as_bytes().split(|byte| *byte == b';').next().is_some_and(is_json),
        };
        if !is_acceptable {
            return Err(ApiError::NotJson);
        }
        Ok(Command { body: parse(&self.bytes)?, origin: self.origin()?, raw: self })
    }
}

fn is_json(media_type: &[u8]) -> bool {
    media_type.trim_ascii().eq_ignore_ascii_case(b"application/json")
}

async fn read(body: Body, limit: usize, mut make_room: impl FnMut(usize) -> Result<()>) -> Result<Vec<u8>> {
    let declared = axum::body::HttpBody::size_hint(&body).lower();
    let (mut bytes, mut chunks) = (Vec::new(), body.into_data_stream());
    while declared <= limit as u64 && bytes.len() <= limit {
        let next = tokio::time::timeout(STALL, chunks.next()).await;
        match next.map_err(|_| ApiError::invalid("the rest of the body did not come"))? {
            Some(chunk) => {
                let chunk = chunk.map_err(|_| ApiError::invalid("the body was cut short"))?;
                make_room(chunk.len())?;
                // Growing by doubling would copy a large body several times. Pages that are not yet written take no memory.
                bytes.reserve_exact(if bytes.is_empty() { declared as usize } else { 0 });
                bytes.extend_from_slice(&chunk);
            }
            None => return Ok(bytes),
        }
    }
    // A client that is still writing would see a reset connection, and not this answer.
    let discard = async { while chunks.next().await.is_some_and(|chunk| chunk.is_ok()) {} };
    tokio::time::timeout(Duration::from_secs(1), discard).await.unwrap_or_default();
    Err(ApiError::TooLarge(limit))
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let json = match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii() {
        [] => b"{}",
        object @ [b'{', ..] => object,
        _ => return Err(ApiError::invalid("the body must be a JSON object")),
    };
    let malformed = |error: &serde_json::Error| ApiError::invalid(format!("the body is not valid JSON: {error}"));
    let mut reader = serde_json::Deserializer::from_slice(json);
    let body = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        // serde_json counts a number in place of an enum as a syntax error.
        let is_well_formed = serde_json::from_slice::<serde::de::IgnoredAny>(json).is_ok();
        if is_well_formed { name_field(&error) } else { malformed(error.inner()) }
    })?;
    reader.end().map_err(|error| malformed(&error))?;
    Ok(body)
}

fn name_field(error: &serde_path_to_error::Error<impl std::error::Error>) -> ApiError {
    // The message quotes the value, which may be long.
    ApiError::invalid(error.to_string().chars().take(300).collect::<String>())
}

/// The query string. A parameter without a value counts as absent.
pub struct Query<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let pairs = parts.uri.query().unwrap_or_default().split('&');
        let given: Vec<_> =
            pairs.filter(|pair| pair.split_once('=').is_some_and(|(_, value)| !value.is_empty())).collect();
        let query = given.join("&");
        let reader = serde_urlencoded::Deserializer::new(url::form_urlencoded::parse(query.as_bytes()));
        serde_path_to_error::deserialize(reader).map(Self).map_err(|error| name_field(&error))
    }
}

/// The parameters in a route's path.
pub struct Path<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Path<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0)).map_err(|rejection| ApiError::invalid(rejection.body_text()))
    }
}

/// A successful command's reply, with the position of its last event.
pub struct Done<T>(pub Position, pub T);

impl<T: Serialize> IntoResponse for Done<T> {
    fn into_response(self) -> Response {
        ([(POSITION_HEADER, self.0.0)], Json(self.1)).into_response()
    }
}

#[derive(Serialize, ToSchema)]
pub struct Acknowledged {
    ok: bool,
}

pub const OK: Acknowledged = Acknowledged { ok: true };
