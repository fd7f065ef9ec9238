//! Trying a card with several agents, and comparing the attempts.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::projects::check::Check;
use studio_domain::teams::dispatch::DEFAULT_STEP_SECONDS;
use studio_domain::{AgentId, DispatchId, RunId, SessionKey, TaskId};
use studio_projections::teams::dispatches::StepStatus;
use studio_runtime::Context;
use studio_runtime::projects::attempts;
use studio_runtime::teams::card_runs::{self, Candidate};
use utoipa::ToSchema;

use super::dto::Worktree;
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::format::non_blank;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;
use crate::routes::teams::dispatches::started_dispatch;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_attempts => Read, try_candidates => Tasks))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CardAttempt {
    step_id: String,
    status: StepStatus,
    agent_id: AgentId,
    #[schema(required)]
    model: Option<String>,
    session_key: SessionKey,
    /// Its latest turn, and what the agent said in that.
    run_id: RunId,
    output: String,
    #[serde(serialize_with = "crate::http::language::optional_error")]
    error: Option<String>,
    /// The tokens and the cost are those of all its turns.
    tokens: u64,
    #[schema(required)]
    cost_usd: Option<f64>,
    uncosted_runs: u64,
    /// The check after its latest turn.
    #[schema(required)]
    check: Option<Check>,
    /// How often a failed check has gone back to the agent.
    times_sent_back: u32,
    #[schema(required)]
    worktree: Option<Worktree>,
}

impl From<attempts::CardAttempt> for CardAttempt {
    fn from(attempt: attempts::CardAttempt) -> Self {
        let attempts::CardAttempt {
            step_id,
            status,
            agent,
            model,
            session_key,
            run_id,
            output,
            error,
            spent,
            check,
            times_sent_back,
            worktree,
        } = attempt;
        Self {
            step_id,
            status,
            agent_id: agent,
            model,
            session_key,
            run_id,
            output,
            error,
            tokens: spent.tokens,
            cost_usd: spent.usd,
            uncosted_runs: spent.uncosted_runs,
            check,
            times_sent_back,
            worktree: worktree.map(Into::into),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct CardAttempts {
    ok: bool,
    attempts: Vec<CardAttempt>,
}

/// List the attempts of a card's latest run, each with its worktree, check and cost
#[utoipa::path(
    get, path = "/api/tasks/{id}/attempts", tag = "Tasks",
    params(("id" = String, Path), AsOfQuery), responses((status = OK, body = CardAttempts)),
)]
async fn list_attempts(ctx: Context, as_of: AsOf, Path(id): Path<TaskId>) -> Result<Json<CardAttempts>> {
    let attempts = attempts::list(&as_of.reader(&ctx).await?, &id).await?;
    Ok(Json(CardAttempts { ok: true, attempts: attempts.into_iter().map(Into::into).collect() }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CandidateFields {
    /// By default, the card's assignee.
    agent_id: Option<String>,
    /// By default, the agent's.
    model: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Trial {
    /// Two to four.
    candidates: Vec<CandidateFields>,
    /// The time limit for each turn. 1800 by default.
    step_timeout_seconds: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TrialStarted {
    ok: bool,
    dispatch_id: DispatchId,
}

/// Try a card with several agents or models
///
/// Each works in a worktree of its own, so the card's project must be a Git repository.
#[utoipa::path(
    post, path = "/api/tasks/{id}/attempts", tag = "Tasks",
    params(("id" = String, Path)), request_body = Trial, responses((status = OK, body = TrialStarted)),
)]
async fn try_candidates(
    ctx: Context,
    Path(id): Path<TaskId>,
    command: Command<Trial>,
) -> Result<Committed<TrialStarted>> {
    let candidate = |CandidateFields { agent_id, model }| Candidate {
        agent: non_blank(agent_id).map(AgentId::new),
        model: non_blank(model),
    };
    let candidates: Vec<_> = command.body.candidates.into_iter().map(candidate).collect();
    let step_seconds = command.body.step_timeout_seconds.unwrap_or(DEFAULT_STEP_SECONDS);
    let commit = card_runs::run(&ctx, &command.origin, &id, step_seconds, Some(&candidates)).await?;
    Ok(Committed(commit.position, TrialStarted { ok: true, dispatch_id: started_dispatch(&commit)?.0 }))
}
