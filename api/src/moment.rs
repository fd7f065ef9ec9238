//! `?at=`: the moment that a read is about.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use chrono::DateTime;
use serde::Deserialize;
use studio_domain::{Millis, Position};
use studio_projections::Reader;
use utoipa::IntoParams;

use crate::app::App;
use crate::command::Query;
use crate::error::{ApiError, Result};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct At {
    /// A position in the log, or an ISO time with its zone. The reply is what it was then, but for erased content.
    at: Option<String>,
}

/// `None` is now.
pub struct Moment(Option<Position>);

impl Moment {
    pub async fn reader<'a>(&self, app: &'a App) -> Result<Reader<'a>> {
        match self.0 {
            Some(position) => Ok(app.studio.projections.read_at(position)),
            None => Ok(app.studio.projections.read().await?),
        }
    }
}

impl FromRequestParts<App> for Moment {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        match Query::<At>::from_request_parts(parts, app).await?.0.at {
            Some(at) => Ok(Self(Some(resolve(app, &at).await?))),
            None => Ok(Self(None)),
        }
    }
}

pub async fn resolve(app: &App, at: &str) -> Result<Position> {
    let store = &app.studio.store;
    if let Ok(position) = at.trim().parse().map(crate::sse::position) {
        let head = store.head().await?;
        return if position <= head {
            Ok(position)
        } else {
            Err(ApiError::invalid(format!("at is past the log's head, {head}")))
        };
    }
    let unread = || ApiError::invalid("at must be a position, or a time such as 2027-01-31T09:00:00Z");
    Ok(store.position_at(parse_time(at).ok_or_else(unread)?).await?)
}

/// In a query string, the `+` of a zone that was not escaped arrives as a space.
pub fn parse_time(text: &str) -> Option<Millis> {
    let time = DateTime::parse_from_rfc3339(text).or_else(|_| DateTime::parse_from_rfc3339(&text.replace(' ', "+")));
    time.ok().map(|time| Millis(time.timestamp_millis()))
}
