//! The revisions of memory, skills and the config.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::hermes::revision::{Revision as Stored, RevisionKind};
use studio_domain::{Actor, Position, RunId, SessionKey};
use studio_projections::hermes::revisions::RevisionRow;
use studio_runtime::Context;
use studio_runtime::hermes::restore::{self, Reversal, RevisionContents};
use studio_runtime::hermes::revisions;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::profile::{ProfileHome, ProfileParam};
use crate::http::extract::query::Query;
use crate::http::format::iso;
use crate::http::paging::{Paging, page_size, paged};
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;
use crate::routes::workspace::dto::PathQuery;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_revisions => Admin))
        .routes(routes!(get_revision => Admin))
        .routes(routes!(restore_revision => Admin))
        .routes(routes!(undo_revision => Admin))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Revision {
    /// Its event's position.
    id: String,
    /// The file's path in the profile's home.
    path: String,
    profile: String,
    at: String,
    /// `user`, `agent`, `via:disk` for a writer who is not known, or `system` for the file as it was found.
    actor: Actor,
    kind: RevisionKind,
    erased: bool,
    run_id: Option<RunId>,
    session_key: Option<SessionKey>,
    /// The revision that it put back.
    restores: Option<String>,
}

impl From<RevisionRow> for Revision {
    fn from(RevisionRow { position, revision, actor, session_key, at, .. }: RevisionRow) -> Self {
        let erased = revision.is_erased();
        let Stored { lineage: profile, path, kind, run_id, restores, .. } = revision;
        let restores = restores.map(|id| id.to_string());
        Self {
            id: position.to_string(),
            path,
            profile,
            at: iso(at),
            actor,
            kind,
            erased,
            run_id,
            session_key,
            restores,
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RevisionList {
    ok: bool,
    revisions: Vec<Revision>,
    next_before: Option<Position>,
}

/// List the revisions of one file, or with no path of all, newest first
#[utoipa::path(
    get, path = "/api/revisions", tag = "Memory",
    params(PathQuery, ProfileParam, Paging, AsOfQuery),
    responses((status = OK, body = RevisionList)),
)]
async fn list_revisions(
    ctx: Context,
    ProfileHome(home): ProfileHome,
    as_of: AsOf,
    Query(request): Query<PathQuery>,
    Query(paging): Query<Paging>,
) -> Result<Json<RevisionList>> {
    let query = |page| revisions::list(&ctx, &home, &request.path, as_of.0, page);
    let (rows, next_before) = paged(paging.before, page_size(paging.limit, 50), query, |row| row.position).await?;
    Ok(Json(RevisionList { ok: true, revisions: rows.into_iter().map(Into::into).collect(), next_before }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct OneRevision {
    ok: bool,
    revision: Revision,
    /// Null for a deletion, and once erased. The config has `"[secret]"` for each secret.
    #[schema(required)]
    content: Option<String>,
    /// The difference from the previous revision, in the unified format.
    diff: String,
    /// The config's secrets that restoring it now would leave empty or take out.
    loses_secrets: Vec<String>,
    /// The secrets that undoing it now would leave empty or take out.
    undo_loses_secrets: Vec<String>,
    /// Why it cannot be restored now, such as that the file is like this already.
    #[serde(serialize_with = "crate::http::language::optional_error")]
    restore_obstacle: Option<String>,
    #[serde(serialize_with = "crate::http::language::optional_error")]
    undo_obstacle: Option<String>,
}

/// Get a revision, with what it changed
#[utoipa::path(
    get, path = "/api/revisions/{id}", tag = "Memory",
    params(("id" = String, Path)),
    responses((status = OK, body = OneRevision)),
)]
async fn get_revision(ctx: Context, Path(id): Path<String>) -> Result<Json<OneRevision>> {
    let row = restore::find(&ctx, Position(id.parse().unwrap_or_default())).await?;
    let RevisionContents { text, diff } = restore::read_contents(&ctx, &row).await?;
    let restore = restore::preview(&ctx, &row, Reversal::Restore).await?;
    let undo = restore::preview(&ctx, &row, Reversal::Undo).await?;
    Ok(Json(OneRevision {
        ok: true,
        revision: row.into(),
        content: text,
        diff,
        loses_secrets: restore.lost_secrets,
        undo_loses_secrets: undo.lost_secrets,
        restore_obstacle: restore.obstacle,
        undo_obstacle: undo.obstacle,
    }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Restored {
    ok: bool,
    /// The config's secrets that were left empty or taken out.
    missing_secrets: Vec<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RevisionRestore {
    /// The secrets from the revision's `losesSecrets` that may be lost. If any other would be, the reply is 409.
    lose_secrets: Option<Vec<String>>,
}

async fn reverse(
    ctx: &Context,
    id: &str,
    reversal: Reversal,
    command: Command<RevisionRestore>,
) -> Result<Committed<Restored>> {
    let id = Position(id.parse().unwrap_or_default());
    let may_lose = command.body.lose_secrets.unwrap_or_default();
    let reversed = restore::reverse(ctx, &command.origin, id, reversal, may_lose).await?;
    Ok(Committed(
        reversed.commit.position,
        Restored { ok: true, missing_secrets: reversed.outcome.unwrap_or_default() },
    ))
}

/// Make a file what it was, as a new revision
///
/// If it is like that already, the reply is 409.
#[utoipa::path(
    post, path = "/api/revisions/{id}/restore", tag = "Memory",
    params(("id" = String, Path)),
    request_body = Option<RevisionRestore>,
    responses((status = OK, body = Restored)),
)]
async fn restore_revision(
    ctx: Context,
    Path(id): Path<String>,
    command: Command<RevisionRestore>,
) -> Result<Committed<Restored>> {
    reverse(&ctx, &id, Reversal::Restore, command).await
}

/// Take out what a revision changed, as a new revision
///
/// A file that it created is removed, and one that it deleted comes back. Later changes stay. If one of them touched
/// the same lines, the reply is 409.
#[utoipa::path(
    post, path = "/api/revisions/{id}/undo", tag = "Memory",
    params(("id" = String, Path)),
    request_body = Option<RevisionRestore>,
    responses((status = OK, body = Restored)),
)]
async fn undo_revision(
    ctx: Context,
    Path(id): Path<String>,
    command: Command<RevisionRestore>,
) -> Result<Committed<Restored>> {
    reverse(&ctx, &id, Reversal::Undo, command).await
}
