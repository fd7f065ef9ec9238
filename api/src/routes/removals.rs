//! What a client has to take out of the text that it keeps, after an erasure or a redaction.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::{Millis, Position};
use studio_runtime::Removals;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::Command;
use crate::error::Result;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(find_removals))
}

#[derive(Deserialize, ToSchema)]
struct KeptTexts {
    /// The `latest` of an earlier reply, or 0. Without it, only `latest` is given.
    after: Option<Position>,
    /// They are not stored.
    texts: Option<Vec<String>>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RemovalsSince {
    ok: bool,
    /// The position of the last `log.redacted`, or 0.
    latest: Position,
    /// The redacted texts that are in `texts`.
    found: Vec<String>,
    /// The keys and ids of the sessions, dispatches and cards that were erased.
    erased: Vec<String>,
    /// The time of the last redaction that is too old to be looked for. Text from before then may hold what it removed.
    #[schema(required)]
    unknown_until: Option<Millis>,
}

/// Find what has been erased or redacted in texts that a client keeps
///
/// The web app cleans its drafts with it. A redacted text can be found for 30 days.
#[utoipa::path(post, path = "/api/log/removals", tag = "Audit", request_body = KeptTexts, responses((status = OK, body = RemovalsSince)))]
async fn find_removals(
    State(app): State<App>,
    command: Command<KeptTexts, { 64 << 20 }>,
) -> Result<Json<RemovalsSince>> {
    let Removals { latest, found, erased, unknown_until } = match command.body.after {
        Some(after) => app.studio.removals(after, command.body.texts.unwrap_or_default()).await?,
        None => Removals { latest: app.studio.latest_removal().await?, ..Removals::default() },
    };
    Ok(Json(RemovalsSince { ok: true, latest, found, erased, unknown_until }))
}
