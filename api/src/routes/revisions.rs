//! The revisions of memory, skills and the config.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::revision::{Kind, Revision as Stored};
use studio_domain::{Actor, Position, RunId, SessionKey};
use studio_projections::revisions::RevisionRow;
use studio_runtime::disk::root::relative;
use studio_runtime::host::{Contents, Reversal, file_id};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::sessions::Paging;
use super::{Routes, page_size, paged};
use crate::app::App;
use crate::command::{Command, Done, Path, Query};
use crate::error::Result;
use crate::home::{InHome, InProfile};
use crate::moment::{At, Moment};
use crate::wire::disk::OnePath;
use crate::wire::iso;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_revisions))
        .routes(routes!(get_revision))
        .routes(routes!(restore_revision))
        .routes(routes!(undo_revision))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Revision {
    /// Its event's position.
    id: String,
    /// From the profile's home.
    path: String,
    profile: String,
    at: String,
    /// `user`, `agent`, `via:disk` for a writer who is not known, or `system` for the file as it was found.
    actor: Actor,
    kind: Kind,
    erased: bool,
    run_id: Option<RunId>,
    session_key: Option<SessionKey>,
    /// The revision that it put back.
    restores: Option<String>,
}

impl From<RevisionRow> for Revision {
    fn from(RevisionRow { position, revision, actor, session_key, at, .. }: RevisionRow) -> Self {
        let (erased, Stored { lineage: profile, path, kind, run_id, restores, .. }) = (revision.is_erased(), revision);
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
#[utoipa::path(get, path = "/api/revisions", tag = "Memory", params(OnePath, InProfile, Paging, At), responses((status = OK, body = RevisionList)))]
async fn list_revisions(
    State(app): State<App>,
    InHome(home): InHome,
    moment: Moment,
    Query(asked): Query<OnePath>,
    Query(paging): Query<Paging>,
) -> Result<Json<RevisionList>> {
    let path = std::path::Path::new(&asked.path).strip_prefix(&home.folder).ok().and_then(|path| path.to_str());
    let path = relative(path.unwrap_or(&asked.path)).map_err(studio_runtime::Error::from)?;
    app.studio.catch_up_with(&home).await?;
    let reader = moment.reader(&app).await?;
    let query = async |page| match path.as_str() {
        "" => reader.revisions_in(&home.lineage, page).await,
        path => reader.revisions_of(&file_id(&home.lineage, path), page).await,
    };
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
    /// From the revision before, in the unified format.
    diff: String,
    /// The config's secrets that restoring it now would leave empty or take out.
    loses_secrets: Vec<String>,
    /// The same for undoing it.
    undo_loses_secrets: Vec<String>,
    /// Why it cannot be restored now, such as that the file is like this already.
    #[serde(serialize_with = "crate::language::optional_error")]
    restore_obstacle: Option<String>,
    #[serde(serialize_with = "crate::language::optional_error")]
    undo_obstacle: Option<String>,
}

/// Get a revision, with what it changed
#[utoipa::path(get, path = "/api/revisions/{id}", tag = "Memory", params(("id" = String, Path)), responses((status = OK, body = OneRevision)))]
async fn get_revision(State(app): State<App>, Path(id): Path<String>) -> Result<Json<OneRevision>> {
    let row = app.studio.revision(Position(id.parse().unwrap_or_default())).await?;
    let Contents { text, diff } = app.studio.contents(&row).await?;
    let restore = app.studio.prospect(&row, Reversal::Restore).await?;
    let undo = app.studio.prospect(&row, Reversal::Undo).await?;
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
    /// Those of the revision's `losesSecrets` that may go. If any other would, the reply is 409.
    lose_secrets: Option<Vec<String>>,
}

async fn reverse(app: &App, id: &str, reversal: Reversal, command: Command<RevisionRestore>) -> Result<Done<Restored>> {
    let (id, may_lose) = (Position(id.parse().unwrap_or_default()), command.body.lose_secrets.unwrap_or_default());
    let reversed = app.studio.reverse(&command.origin, id, reversal, may_lose).await?;
    Ok(Done(reversed.commit.position, Restored { ok: true, missing_secrets: reversed.outcome.unwrap_or_default() }))
}

/// Make a file what it was, as a new revision
///
/// If it is like that already, the reply is 409.
#[utoipa::path(post, path = "/api/revisions/{id}/restore", tag = "Memory", params(("id" = String, Path)), request_body = Option<RevisionRestore>, responses((status = OK, body = Restored)))]
async fn restore_revision(
    State(app): State<App>,
    Path(id): Path<String>,
    command: Command<RevisionRestore>,
) -> Result<Done<Restored>> {
    reverse(&app, &id, Reversal::Restore, command).await
}

/// Take out what a revision changed, as a new revision
///
/// A file that it created is removed, and one that it deleted comes back. Later changes stay. If one of them touched
/// the same lines, the reply is 409.
#[utoipa::path(post, path = "/api/revisions/{id}/undo", tag = "Memory", params(("id" = String, Path)), request_body = Option<RevisionRestore>, responses((status = OK, body = Restored)))]
async fn undo_revision(
    State(app): State<App>,
    Path(id): Path<String>,
    command: Command<RevisionRestore>,
) -> Result<Done<Restored>> {
    reverse(&app, &id, Reversal::Undo, command).await
}
