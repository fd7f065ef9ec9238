//! `?at=`: the moment that a read is about.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use chrono::DateTime;
use serde::Deserialize;
use studio_domain::{Millis, Position, problem};
use studio_projections::Reader;
use studio_runtime::Context;
use utoipa::IntoParams;

use super::query::Query;
use crate::http::app::App;
use crate::http::error::{ApiError, Result};
use crate::http::sse;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AsOfQuery {
    /// A position in the log, or an ISO time with its zone. The reply shows the state at that moment, except for erased
    /// content.
    at: Option<String>,
}

/// The position that a read is about. `None` is the present.
pub struct AsOf(pub Option<Position>);

impl AsOf {
    pub async fn reader<'a>(&self, ctx: &'a Context) -> Result<Reader<'a>> {
        Ok(ctx.read_as_of(self.0).await?)
    }
}

impl FromRequestParts<App> for AsOf {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let ctx = &Context::from_request_parts(parts, app).await?;
        match Query::<AsOfQuery>::from_request_parts(parts, app).await?.0.at {
            Some(at) => Ok(Self(Some(resolve(ctx, &at).await?))),
            None => Ok(Self(None)),
        }
    }
}

pub async fn resolve(ctx: &Context, at: &str) -> Result<Position> {
    let log = ctx.log();
    if let Ok(position) = at.trim().parse().map(sse::position) {
        let head = log.head().await?;
        return if position <= head { Ok(position) } else { Err(ApiError::invalid(problem::past_the_head(head))) };
    }
    let unreadable = || ApiError::invalid(problem::bad_at("2027-01-31T09:00:00Z"));
    Ok(log.position_at(parse_time(at).ok_or_else(unreadable)?).await?)
}

/// In a query string, the `+` of a zone that was not escaped arrives as a space.
pub fn parse_time(text: &str) -> Option<Millis> {
    let time = DateTime::parse_from_rfc3339(text).or_else(|_| DateTime::parse_from_rfc3339(&text.replace(' ', "+")));
    time.ok().map(|time| Millis(time.timestamp_millis()))
}
