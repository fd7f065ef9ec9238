//! How the work on cards is going, and sending a result back.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::chat::run::FailureCause;
use studio_domain::projects::check::CheckStatus;
use studio_domain::{Millis, Problem, TaskId};
use studio_projections::teams::progress::{self, CardState, CurrentStep};
use studio_projections::teams::waiting::WaitReason;
use studio_runtime::Context;
use studio_runtime::teams::{card_runs, tasks};
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_progress => Read)).routes(routes!(request_changes => Tasks))
}

/// The state of a card's last run.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CardProgress {
    task_id: TaskId,
    state: CardState,
    waiting_for: Option<WaitReason>,
    /// Null while the model writes, and after the end.
    step: Option<CurrentStep>,
    #[serde(serialize_with = "crate::http::language::optional_error")]
    error: Option<String>,
    /// The code of `error`. It is null if the error is in a backend's own words.
    code: Option<&'static str>,
    cause: Option<FailureCause>,
    /// How long its ended turns took together. The open one has lasted since `openSince`.
    ended_turns_ms: i64,
    open_since: Option<Millis>,
    tokens: u64,
    cost_usd: Option<f64>,
    /// How many turns have an unknown cost. The cost here leaves them out.
    uncosted_runs: u64,
    /// The project's check after its latest turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<CheckStatus>,
}

impl From<progress::CardProgress> for CardProgress {
    fn from(
        progress::CardProgress { card, state, wait, step, error, cause, ended_turns_ms, open_since, spent, check }: progress::CardProgress,
    ) -> Self {
        Self {
            task_id: card,
            cause,
            state,
            waiting_for: wait,
            step,
            code: error.as_ref().and_then(|error| Problem::from_text(error).code()),
            error,
            ended_turns_ms,
            open_since,
            tokens: spent.tokens,
            cost_usd: spent.usd,
            uncosted_runs: spent.uncosted_runs,
            check,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct BoardProgress {
    ok: bool,
    cards: Vec<CardProgress>,
}

/// List the state, step, time and cost of the cards that have been run
///
/// Of those in Done, only the newest 200 are listed.
#[utoipa::path(get, path = "/api/task-progress", tag = "Tasks", params(AsOfQuery), responses((status = OK, body = BoardProgress)))]
async fn list_progress(ctx: Context, as_of: AsOf) -> Result<Json<BoardProgress>> {
    let cards = tasks::progress(&as_of.reader(&ctx).await?).await?;
    Ok(Json(BoardProgress { ok: true, cards: cards.into_iter().map(CardProgress::from).collect() }))
}

#[derive(Deserialize, ToSchema)]
struct ChangeRequest {
    message: String,
}

/// Send a card's result back, with what is to be changed
///
/// The card moves to In Progress, and its agent or crew goes on in the same session. 409 if it has no result.
#[utoipa::path(
    post, path = "/api/tasks/{id}/request-changes", tag = "Tasks",
    params(("id" = String, Path)), request_body = ChangeRequest, responses((status = OK, body = Acknowledged)),
)]
async fn request_changes(
    ctx: Context,
    Path(id): Path<TaskId>,
    command: Command<ChangeRequest>,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(card_runs::request_changes(&ctx, &command.origin, &id, &command.body.message).await?.position, OK))
}
