//! A whole conversation as a file.

use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;
use studio_projections::Page;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::sessions::{require, row};
use crate::app::App;
use crate::command::{Path, Query};
use crate::error::{ApiError, Result};
use crate::moment::{At, Moment};
use crate::wire::session::{Session, title};
use crate::wire::turn::Turn;
use crate::wire::{download_as, markdown};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(export_session))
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
struct Wanted {
    #[param(inline)]
    format: Option<ExportFormat>,
}

/// Download a session as Markdown or JSON
///
/// Attachments are named, and not included.
#[utoipa::path(
    get, path = "/api/sessions/{key}/export", tag = "Sessions",
    params(("key" = String, Path), Wanted, At), responses((status = OK, content_type = "text/markdown", body = String)),
)]
async fn export_session(
    State(app): State<App>,
    moment: Moment,
    Path(key): Path<String>,
    Query(wanted): Query<Wanted>,
) -> Result<impl IntoResponse> {
    let reader = moment.reader(&app).await?;
    let session = row(&reader, &require(&reader, key).await?).await?;
    let (name, turns) = (title(&session), reader.turns(&session.key, Page::ALL).await?.into_iter().rev());
    let stem: String =
        name.chars().map(|c| if c.is_control() || r#"/\:*?"<>|"#.contains(c) { '_' } else { c }).take(60).collect();
    let write = move || match wanted.format.unwrap_or_default() {
        ExportFormat::Markdown => ("text/markdown; charset=utf-8", "md", markdown::conversation(&name, turns)),
        ExportFormat::Json => {
            let whole =
                json!({ "session": Session::from(session), "turns": turns.map(Turn::from).collect::<Vec<_>>() });
            ("application/json", "json", format!("{whole:#}\n"))
        }
    };
    let (kind, extension, body) =
        tokio::task::spawn_blocking(write).await.map_err(|error| ApiError::Internal(error.to_string()))?;
    Ok(([(CONTENT_TYPE, kind.to_owned()), (CONTENT_DISPOSITION, download_as(&format!("{stem}.{extension}")))], body))
}
