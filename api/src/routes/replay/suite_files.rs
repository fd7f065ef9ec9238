//! A suite as a YAML file.

use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use studio_domain::{CaseId, SuiteId};
use studio_runtime::Context;
use studio_runtime::replay::suite_files::{self, Imported};
use utoipa::{IntoParams, ToSchema};

use super::suites::{Suite, suite_at};
use crate::http::error::Result;
use crate::http::extract::body::RawBody;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::format::download_as;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(export_suite => Read)).routes(routes!(import_suite => Chat))
}

/// Download a suite as YAML
///
/// Each case has its message, the conversation before it, and its tool calls with their results.
#[utoipa::path(
    get, path = "/api/suites/{id}/export", tag = "Replay",
    params(("id" = String, Path)), responses((status = OK, content_type = "application/yaml", body = String)),
)]
async fn export_suite(ctx: Context, Path(id): Path<SuiteId>) -> Result<impl IntoResponse> {
    let (name, text) = suite_files::export(&ctx, &id).await?;
    let headers = [
        (header::CONTENT_TYPE, "application/yaml; charset=utf-8".into()),
        (header::CONTENT_DISPOSITION, download_as(&format!("{name}.yaml"))),
    ];
    Ok((headers, text))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct ImportQuery {
    /// A suite of the same name becomes what the file says, but keeps its other cases from chats. Without this, such a
    /// suite gives 409.
    replace: Option<bool>,
    /// The project whose folder and check command the file's new cases use.
    project_id: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ImportedSuite {
    ok: bool,
    suite: Suite,
    /// The suite's cases that the file has.
    case_ids: Vec<CaseId>,
}

/// Import a suite from YAML
#[utoipa::path(
    post, path = "/api/suites/import", tag = "Replay",
    params(ImportQuery), request_body(content = String, content_type = "application/yaml"),
    responses((status = CREATED, body = ImportedSuite)),
)]
async fn import_suite(
    ctx: Context,
    Query(query): Query<ImportQuery>,
    body: RawBody<{ 16 << 20 }>,
) -> Result<(StatusCode, Committed<ImportedSuite>)> {
    let Imported { commit, suite, cases } =
        suite_files::import(&ctx, &body.origin()?, &body.bytes, query.replace == Some(true), query.project_id).await?;
    let suite = suite_at(&ctx, suite.as_str(), commit.position).await?;
    Ok((StatusCode::CREATED, Committed(commit.position, ImportedSuite { ok: true, suite, case_ids: cases })))
}
