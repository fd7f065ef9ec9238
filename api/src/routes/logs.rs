//! Hermes's log files.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_runtime::disk::logs::{self, Line};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::Query;
use crate::error::Result;
use crate::home::{InHome, InProfile};

pub fn routes() -> Routes {
    // 1.20 asks the gateway, which has no such route.
    Routes::new().routes(routes!(get_logs)).route("/api/hermes-proxy/api/logs", axum::routing::get(get_logs))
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
    /// The least: `DEBUG`, the default, `INFO`, `WARNING` or `ERROR`.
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
    /// The same, as they are written.
    lines: Vec<String>,
}

/// The last lines of one of Hermes's logs
#[utoipa::path(get, path = "/api/logs", tag = "Hermes", params(LogQuery, InProfile), responses((status = OK, body = LogLines)))]
async fn get_logs(
    State(app): State<App>,
    InHome(home): InHome,
    Query(asked): Query<LogQuery>,
) -> Result<Json<LogLines>> {
    let name = match asked.file.unwrap_or_default() {
        LogFile::Agent => "agent",
        LogFile::Gateway => "gateway",
        LogFile::Errors => "errors",
    };
    let withheld = app.studio.withheld_log_lines().await?;
    let found = home
        .look(move |home| {
            logs::tail(&home.folder, name, asked.level.as_deref(), asked.tail.unwrap_or(500).min(5000), &withheld)
        })
        .await?;
    let (entries, lines) =
        found.into_iter().map(|Line { at, level, text, whole }| (LogLine { at, level, text }, whole)).unzip();
    Ok(Json(LogLines { ok: true, entries, lines }))
}
