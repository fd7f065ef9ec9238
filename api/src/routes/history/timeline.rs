//! A session's timeline, what was sent for a run, and an event's causes and effects.

use axum::Json;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use studio_domain::chat::run::HistoryMessage;
use studio_domain::{Language, RunId, SessionKey};
use studio_projections::history::timeline::Timeline;
use studio_runtime::Context;
use studio_runtime::chat::model_input::assemble;
use studio_runtime::history::timeline;
use utoipa::{IntoParams, ToSchema};

use super::dto::audit::AuditEntry;
use crate::http::error::Result;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_timeline => Read))
        .routes(routes!(get_sent => Read))
        .routes(routes!(list_causes => Read))
        .routes(routes!(list_changes => Read))
}

#[derive(Serialize, ToSchema)]
struct TimelineReply {
    ok: bool,
    #[serde(flatten)]
    timeline: Timeline,
}

/// Get every event of a session as a mark, and its runs, tool calls and approvals as spans
///
/// A deleted session has one too.
#[utoipa::path(
    get, path = "/api/sessions/{key}/timeline", tag = "Time travel",
    params(("key" = String, Path)), responses((status = OK, body = TimelineReply)),
)]
async fn get_timeline(ctx: Context, Path(key): Path<SessionKey>) -> Result<Json<TimelineReply>> {
    Ok(Json(TimelineReply { ok: true, timeline: timeline::of_session(&ctx, &key).await? }))
}

#[derive(Serialize, ToSchema)]
struct WhatWasSent {
    ok: bool,
    model: Option<String>,
    instructions: Option<String>,
    temperature: Option<f64>,
    history: Vec<HistoryMessage>,
    /// With its text files written out.
    text: String,
    /// The type of each image.
    images: Vec<String>,
}

/// Get what was sent to the backend for a run
#[utoipa::path(
    get, path = "/api/runs/{id}/sent", tag = "Time travel",
    params(("id" = String, Path)),
    responses((status = OK, body = WhatWasSent)),
)]
async fn get_sent(ctx: Context, Path(id): Path<RunId>) -> Result<Json<WhatWasSent>> {
    let turn = assemble::sent_for_run(&ctx, &id).await?;
    Ok(Json(WhatWasSent {
        ok: true,
        model: turn.model,
        instructions: turn.instructions,
        temperature: turn.temperature,
        history: turn.history,
        text: turn.text,
        images: turn.images.into_iter().map(|image| image.content_type).collect(),
    }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct LanguageQuery {
    lang: Option<Language>,
}

#[derive(Serialize, ToSchema)]
struct Causes {
    ok: bool,
    /// The event itself, then what caused it, and so on back to the command that began it.
    events: Vec<AuditEntry>,
}

/// List the chain of events that caused an event
#[utoipa::path(
    get, path = "/api/log/{position}/causes", tag = "Time travel",
    params(("position" = u64, Path), LanguageQuery), responses((status = OK, body = Causes)),
)]
async fn list_causes(
    ctx: Context,
    Path(position): Path<u64>,
    Query(request): Query<LanguageQuery>,
) -> Result<Json<Causes>> {
    let described = timeline::causes(&ctx, position, request.lang.unwrap_or_default()).await?;
    Ok(Json(Causes { ok: true, events: described.into_iter().map(AuditEntry::from).collect() }))
}

#[derive(Serialize, ToSchema)]
struct Changes {
    ok: bool,
    changes: Vec<FieldChange>,
}

/// The names of views and fields are for people to read, and may differ in another release.
#[derive(Serialize, ToSchema)]
struct FieldChange {
    view: &'static str,
    field: String,
    before: Value,
    after: Value,
}

/// List the fields that an event changed
#[utoipa::path(
    get, path = "/api/log/{position}/changes", tag = "Time travel",
    params(("position" = u64, Path)), responses((status = OK, body = Changes)),
)]
async fn list_changes(ctx: Context, Path(position): Path<u64>) -> Result<Json<Changes>> {
    let changes = timeline::changes(&ctx, position).await?.into_iter().map(|change| FieldChange {
        view: change.view,
        field: change.field,
        before: change.before,
        after: change.after,
    });
    Ok(Json(Changes { ok: true, changes: changes.collect() }))
}
