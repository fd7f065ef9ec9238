//! Changes to memory, skills and personas: those that a suite suspects, and the agent's own while they wait for review.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::replay::proposal::{LearningStore, ProposedChange};
use studio_domain::{Actor, Millis, Position, ProposalId};
use studio_runtime::Context;
use studio_runtime::replay::learning_changes::{self, ChangedThing};
use studio_runtime::replay::{proposals, suite_runs};
use utoipa::ToSchema;

use super::suite_runs::SuiteRun;
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::profile::{ProfileHome, ProfileParam};
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_learning_change => Admin))
        .routes(routes!(undo_learning_change => Admin))
        .routes(routes!(get_learning_review => Admin, set_learning_review => Admin))
        .routes(routes!(list_proposals => Admin))
        .routes(routes!(accept_proposal => Admin))
        .routes(routes!(reject_proposal => Admin))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum LearningChangeKind {
    /// A memory file or a skill's. The change's id is also that of its revision.
    File,
    Persona,
}

#[derive(Serialize, ToSchema)]
pub(super) struct LearningChange {
    /// Its event's position.
    id: Position,
    kind: LearningChangeKind,
    /// The file's path in the Hermes home, or the agent's name.
    name: String,
    actor: Actor,
    at: Millis,
}

impl From<learning_changes::LearningChange> for LearningChange {
    fn from(
        learning_changes::LearningChange { position, subject, actor, at }: learning_changes::LearningChange,
    ) -> Self {
        let (kind, name) = match subject {
            ChangedThing::File { path, .. } => (LearningChangeKind::File, path),
            ChangedThing::Persona { name, .. } => (LearningChangeKind::Persona, name),
        };
        Self { id: position, kind, name, actor, at }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct OneLearningChange {
    ok: bool,
    change: LearningChange,
    /// In the unified format.
    diff: String,
    /// The file or the persona is without this change today.
    is_undone: bool,
}

/// Get a change to a memory file, a skill or a persona, with its diff
#[utoipa::path(
    get, path = "/api/learning/changes/{id}", tag = "Replay",
    params(("id" = i64, Path)), responses((status = OK, body = OneLearningChange)),
)]
async fn get_learning_change(ctx: Context, Path(id): Path<String>) -> Result<Json<OneLearningChange>> {
    let (change, diff) = learning_changes::with_diff(&ctx, Position(id.parse().unwrap_or_default())).await?;
    let is_undone = learning_changes::is_undone(&ctx, &change).await?;
    Ok(Json(OneLearningChange { ok: true, change: change.into(), diff, is_undone }))
}

/// Take out what such a change did
///
/// If a later change has touched the same lines or the same persona, the reply is 409.
#[utoipa::path(
    post, path = "/api/learning/changes/{id}/undo", tag = "Replay",
    params(("id" = i64, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn undo_learning_change(
    ctx: Context,
    Path(id): Path<String>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(
        learning_changes::undo(&ctx, &command.origin, Position(id.parse().unwrap_or_default())).await?.position,
        OK,
    ))
}

#[derive(Serialize, ToSchema)]
struct LearningReview {
    ok: bool,
    enabled: bool,
}

/// Say whether the agent's changes to its memory and skills wait for review
#[utoipa::path(get, path = "/api/learning/review", tag = "Replay", params(ProfileParam), responses((status = OK, body = LearningReview)))]
async fn get_learning_review(ProfileHome(home): ProfileHome) -> Result<Json<LearningReview>> {
    Ok(Json(LearningReview { ok: true, enabled: proposals::are_reviewed(&home).await? }))
}

#[derive(Deserialize, ToSchema)]
struct LearningReviewChoice {
    enabled: bool,
}

/// Have the agent's changes to its memory and skills wait for review, or not
///
/// This sets `memory.write_approval` and `skills.write_approval` in Hermes's config.
#[utoipa::path(
    put, path = "/api/learning/review", tag = "Replay",
    params(ProfileParam), request_body = LearningReviewChoice, responses((status = OK, body = LearningReview)),
)]
async fn set_learning_review(
    ctx: Context,
    ProfileHome(home): ProfileHome,
    command: Command<LearningReviewChoice>,
) -> Result<Committed<LearningReview>> {
    let enabled = command.body.enabled;
    Ok(Committed(
        proposals::set_reviewed(&ctx, &command.origin, &home, enabled).await?.position,
        LearningReview { ok: true, enabled },
    ))
}

#[derive(Serialize, ToSchema)]
struct ProposedFile {
    path: String,
    /// In the unified format.
    diff: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ProposalTrial {
    suite_name: String,
    run: SuiteRun,
}

#[derive(Serialize, ToSchema)]
struct Proposal {
    id: ProposalId,
    profile: String,
    store: LearningStore,
    /// Hermes's own line about it.
    summary: String,
    /// What it did to a copy, when it was proposed.
    files: Vec<ProposedFile>,
    /// Why Hermes could not make it in that copy.
    #[schema(required)]
    obstacle: Option<String>,
    /// A run with the change, of each suite that runs on changes.
    trials: Vec<ProposalTrial>,
    at: Millis,
}

#[derive(Serialize, ToSchema)]
struct ProposalList {
    ok: bool,
    proposals: Vec<Proposal>,
}

/// List the agent's changes that wait for review, newest first
#[utoipa::path(get, path = "/api/learning/proposals", tag = "Replay", params(AsOfQuery), responses((status = OK, body = ProposalList)))]
async fn list_proposals(ctx: Context, as_of: AsOf) -> Result<Json<ProposalList>> {
    let reader = as_of.reader(&ctx).await?;
    let (suites, mut proposals) = (reader.suites().await?, Vec::new());
    for row in reader.pending_proposals().await? {
        let reports = suite_runs::reports(&reader, reader.suite_runs_on(&row.id).await?).await?;
        let trials = reports.iter().filter_map(|report| {
            let suite = suites.iter().find(|suite| suite.id == report.row.spec.suite)?;
            Some(ProposalTrial { suite_name: suite.spec.name.clone(), run: report.into() })
        });
        let ProposedChange { lineage: profile, pending, summary, files, obstacle } = row.change;
        let files = files.into_iter().map(|file| ProposedFile { path: file.path, diff: file.diff }).collect();
        proposals.push(Proposal {
            id: row.id,
            profile,
            store: pending.store,
            summary,
            files,
            obstacle,
            trials: trials.collect(),
            at: row.at,
        });
    }
    Ok(Json(ProposalList { ok: true, proposals }))
}

/// Have Hermes make a change that waits for review
#[utoipa::path(
    post, path = "/api/learning/proposals/{id}/accept", tag = "Replay",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn accept_proposal(
    ctx: Context,
    Path(id): Path<ProposalId>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(proposals::settle(&ctx, &command.origin, &id, true).await?.position, OK))
}

/// Drop a change that waits for review
#[utoipa::path(
    post, path = "/api/learning/proposals/{id}/reject", tag = "Replay",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn reject_proposal(
    ctx: Context,
    Path(id): Path<ProposalId>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(proposals::settle(&ctx, &command.origin, &id, false).await?.position, OK))
}
