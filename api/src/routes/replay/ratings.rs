//! Thumbs up and down on turns.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::replay::rating::Thumb;
use studio_domain::{Millis, RunId, SessionKey, UserId};
use studio_projections::replay::ratings::RatingRow;
use studio_runtime::Context;
use studio_runtime::chat::sessions;
use studio_runtime::replay::ratings;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(rate_run => Chat)).routes(routes!(list_ratings => Read))
}

#[derive(Deserialize, ToSchema)]
struct NewRating {
    /// Null takes your rating back.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required)]
    thumb: Option<Thumb>,
    note: Option<String>,
}

/// Give a turn a thumb up or down
#[utoipa::path(
    put, path = "/api/runs/{id}/rating", tag = "Replay",
    params(("id" = String, Path)), request_body = NewRating, responses((status = OK, body = Acknowledged)),
)]
async fn rate_run(ctx: Context, Path(id): Path<RunId>, command: Command<NewRating>) -> Result<Committed<Acknowledged>> {
    let NewRating { thumb, note } = command.body;
    Ok(Committed(ratings::rate(&ctx, &command.origin, &id, thumb, note).await?.position, OK))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Rating {
    run_id: RunId,
    user_id: UserId,
    thumb: Thumb,
    #[schema(required)]
    note: Option<String>,
    at: Millis,
}

#[derive(Serialize, ToSchema)]
struct RatingList {
    ok: bool,
    ratings: Vec<Rating>,
}

/// List everyone's ratings of a session's turns, newest first
#[utoipa::path(
    get, path = "/api/sessions/{key}/ratings", tag = "Replay",
    params(("key" = String, Path), AsOfQuery), responses((status = OK, body = RatingList)),
)]
async fn list_ratings(ctx: Context, as_of: AsOf, Path(key): Path<SessionKey>) -> Result<Json<RatingList>> {
    let reader = as_of.reader(&ctx).await?;
    sessions::find(&reader, &key).await?;
    let rating = |RatingRow { run, user, thumb, note, at, .. }| {
        Some(Rating { run_id: run, user_id: user, thumb: thumb?, note, at })
    };
    Ok(Json(RatingList { ok: true, ratings: reader.ratings_in(&key).await?.into_iter().filter_map(rating).collect() }))
}
