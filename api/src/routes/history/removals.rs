//! What a client has to take out of the text that it keeps, after an erasure or a redaction.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::{Millis, Position};
use studio_runtime::Context;
use studio_runtime::history::fingerprints::{self, Removals};
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(find_removals => Read))
}

#[derive(Deserialize, ToSchema)]
struct KeptTexts {
    /// The `latest` of an earlier reply, or 0. Without it, only `latest` is given.
    after: Option<Position>,
    /// The texts to search. They are not stored.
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
/// The web app uses this to clean its drafts. A redacted text can be found for 30 days.
#[utoipa::path(
    post, path = "/api/log/removals", tag = "Audit",
    request_body = KeptTexts,
    responses((status = OK, body = RemovalsSince)),
)]
async fn find_removals(ctx: Context, command: Command<KeptTexts, { 64 << 20 }>) -> Result<Json<RemovalsSince>> {
    let KeptTexts { after, texts } = command.body;
    let Removals { latest, found, erased, unknown_until } =
        fingerprints::find_removals(&ctx, after, texts.unwrap_or_default()).await?;
    Ok(Json(RemovalsSince { ok: true, latest, found, erased: Vec::from_iter(erased), unknown_until }))
}
