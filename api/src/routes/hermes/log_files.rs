//! Hermes's log files.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_runtime::Context;
use studio_runtime::hermes::log_files;
use studio_runtime::host::hermes::logs::Line;
use utoipa::{IntoParams, ToSchema};

use crate::http::error::Result;
use crate::http::extract::profile::{ProfileHome, ProfileParam};
use crate::http::extract::query::Query;
use crate::http::route::{handler, routes};
use crate::routes::Routes;

pub fn routes() -> Routes {
    // 1.20's clients ask the gateway for its logs through the proxy. The gateway has no such route, so Studio answers.
    Routes::new()
        .routes(routes!(get_logs => Admin))
        .route("/api/hermes-proxy/api/logs", axum::routing::get(handler!(get_logs => Admin)))
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum LogFile {
    /// Turns and requests.
    #[default]
    Agent,
    /// Starting and stopping.
    Gateway,
    Errors,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct LogQuery {
    #[param(inline)]
    file: Option<LogFile>,
    /// The lowest level to include: `DEBUG` (the default), `INFO`, `WARNING` or `ERROR`.
    level: Option<String>,
    /// 500 by default, and 5,000 at most.
    tail: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct LogLine {
    /// A line of a traceback has the time and level of the one that began it.
    at: Option<i64>,
    level: &'static str,
    text: String,
}

#[derive(Serialize, ToSchema)]
struct LogLines {
    ok: bool,
    entries: Vec<LogLine>,
    /// The same lines, exactly as they are in the file.
    lines: Vec<String>,
}

/// The last lines of one of Hermes's logs
#[utoipa::path(
    get, path = "/api/logs", tag = "Hermes",
    params(LogQuery, ProfileParam),
    responses((status = OK, body = LogLines)),
)]
async fn get_logs(
    ctx: Context,
    ProfileHome(home): ProfileHome,
    Query(request): Query<LogQuery>,
) -> Result<Json<LogLines>> {
    let name = match request.file.unwrap_or_default() {
        LogFile::Agent => "agent",
        LogFile::Gateway => "gateway",
        LogFile::Errors => "errors",
    };
    let tail = log_files::tail(&ctx, &home, name, request.level, request.tail).await?;
    let (entries, lines) =
        tail.into_iter().map(|Line { at, level, text, whole }| (LogLine { at, level, text }, whole)).unzip();
    Ok(Json(LogLines { ok: true, entries, lines }))
}
