//! A whole conversation as a file.

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;
use studio_projections::Page;
use studio_runtime::Context;
use studio_runtime::chat::sessions;
use utoipa::{IntoParams, ToSchema};

use super::dto::markdown;
use super::dto::session::{Session, title};
use super::dto::turn::Turn;
use super::sessions::key_in_path;
use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::format::download_as;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(export_session => Read))
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ExportFormat {
    #[default]
    #[serde(alias = "md")]
    Markdown,
    Json,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ExportQuery {
    #[param(inline)]
    format: Option<ExportFormat>,
}

/// Download a session as Markdown or JSON
///
/// Attachments are named, and not included.
#[utoipa::path(
    get, path = "/api/sessions/{key}/export", tag = "Sessions",
    params(("key" = String, Path), ExportQuery, AsOfQuery),
    responses((status = OK, content_type = "text/markdown", body = String)),
)]
async fn export_session(
    ctx: Context,
    as_of: AsOf,
    Path(key): Path<String>,
    Query(request): Query<ExportQuery>,
) -> Result<impl IntoResponse> {
    let reader = as_of.reader(&ctx).await?;
    let session = sessions::find(&reader, &key_in_path(&reader, key).await?).await?;
    let name = title(&session);
    let turns = reader.turns(&session.key, Page::ALL).await?.into_iter().rev();
    let stem: String =
        name.chars().map(|c| if c.is_control() || r#"/\:*?"<>|"#.contains(c) { '_' } else { c }).take(60).collect();
    let session = Session::of(&ctx, &reader, session).await?;
    let write = move || match request.format.unwrap_or_default() {
        ExportFormat::Markdown => ("text/markdown; charset=utf-8", "md", markdown::conversation(&name, turns)),
        ExportFormat::Json => {
            let document = json!({ "session": session, "turns": turns.map(Turn::from).collect::<Vec<_>>() });
            ("application/json", "json", format!("{document:#}\n"))
        }
    };
    let (content_type, extension, body) =
        tokio::task::spawn_blocking(write).await.map_err(|error| ApiError::Internal(error.to_string()))?;
    Ok((
        [(CONTENT_TYPE, content_type.to_owned()), (CONTENT_DISPOSITION, download_as(&format!("{stem}.{extension}")))],
        body,
    ))
}
