//! The inbox's items, and the turns that are running.

use axum::Json;
use serde::Serialize;
use studio_domain::chat::run::FailureCause;
use studio_domain::inbox::dismissal::InboxKind;
use studio_domain::{DispatchId, InboxItemId, JobRunId, Millis, Position, Problem, RunId, SessionKey, localized};
use studio_projections::inbox::{self, InboxDetails, InboxSubject};
use studio_projections::teams::progress::{CurrentStep, OpenTurn};
use studio_projections::teams::waiting::WaitReason;
use studio_projections::teams::work::Work;
use studio_runtime::Context;
use studio_runtime::inbox::dismissals;
use studio_runtime::spending::budgets;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::language::requested_language;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;
use crate::routes::chat::dto::turn::Approval;
use crate::routes::gate::dto::Question;
use crate::routes::spending::budgets::Budget;

const MAX_RUNNING: usize = 100;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_inbox => Read))
        .routes(routes!(list_running => Read))
        .routes(routes!(dismiss_item => Chat))
        .routes(routes!(undo_dismissal => Chat))
}

/// The fields after `at` are absent where they do not apply.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct InboxItem {
    id: InboxItemId,
    kind: InboxKind,
    /// The command, the question, or the name of the work or of what the budget is for.
    title: String,
    /// The position and the time of the event that raised it.
    position: Position,
    at: Millis,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_key: Option<SessionKey>,
    /// The chat, card, crew, mission, job or suite that it comes from, or the change that waits for review.
    #[serde(skip_serializing_if = "Option::is_none")]
    work: Option<Work>,
    /// Markdown: the agent's own words before an approval or a question, or the start of a result or a plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(serialize_with = "crate::http::language::optional_error")]
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    /// The code of `error`, unless that is in a backend's own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<FailureCause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    approval: Option<Approval>,
    #[serde(skip_serializing_if = "Option::is_none")]
    question: Option<Question>,
    #[serde(skip_serializing_if = "Option::is_none")]
    budget: Option<Budget>,
    /// The model that the budget holds turns of, because it has no price.
    #[serde(skip_serializing_if = "Option::is_none")]
    unpriced_model: Option<String>,
    /// A chat's failed turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    run_id: Option<RunId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    job_run_id: Option<JobRunId>,
    /// For a job's result: it left something undone, or some of its tool calls failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    has_problems: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dispatch_id: Option<DispatchId>,
}

impl InboxItem {
    fn new(item: inbox::InboxItem, details: InboxDetails, budget: Option<Budget>) -> Self {
        let scope_name = || budget.as_ref().and_then(|budget| budget.scope_name.clone());
        let title = item.work.as_ref().map(|work| work.name.clone()).or_else(scope_name);
        let mut reply = Self {
            id: item.id(),
            kind: item.kind,
            title: title.unwrap_or_else(|| localized!(requested_language().unwrap_or_default(), "Everything")),
            position: item.raised.0,
            at: item.raised.1,
            session_key: item.session_key,
            work: item.work,
            text: details.text,
            code: details.error.as_ref().and_then(|error| Problem::from_text(error).code()),
            error: details.error,
            cause: details.cause,
            approval: None,
            question: None,
            budget,
            unpriced_model: None,
            run_id: None,
            job_run_id: None,
            has_problems: details.job_run.map(|run| run.is_incomplete() || !run.failed_tools.is_empty()),
            dispatch_id: None,
        };
        match item.subject {
            InboxSubject::Approval(row) => {
                reply.title.clone_from(&row.question.action);
                reply.approval = Some((*row).into());
            }
            InboxSubject::Question(row) => {
                let question = Question::from(*row);
                reply.title.clone_from(&question.question);
                reply.question = Some(question);
            }
            InboxSubject::Budget(_, hold) => reply.unpriced_model = hold.and_then(|hold| hold.unpriced_model),
            InboxSubject::Turn(id) => reply.run_id = Some(id),
            InboxSubject::JobRun(id) => reply.job_run_id = Some(id),
            InboxSubject::Dispatch(id) => reply.dispatch_id = Some(id),
            InboxSubject::Backup(_) => reply.title = localized!(requested_language().unwrap_or_default(), "Backups"),
            InboxSubject::Work => {}
        }
        reply
    }
}

#[derive(Serialize, ToSchema)]
struct Inbox {
    ok: bool,
    items: Vec<InboxItem>,
    /// How many more there are. At most 100 of a kind are listed.
    unlisted: usize,
}

/// List what needs you
///
/// Approvals and questions come first, oldest first. Budgets, failures, reviews and results follow, each newest first.
#[utoipa::path(get, path = "/api/inbox", tag = "Inbox", params(AsOfQuery), responses((status = OK, body = Inbox)))]
async fn get_inbox(ctx: Context, as_of: AsOf) -> Result<Json<Inbox>> {
    let reader = as_of.reader(&ctx).await?;
    let inbox = reader.inbox().await?;
    let mut items = Vec::new();
    for (item, details) in inbox.items {
        let budget = match &item.subject {
            InboxSubject::Budget(id, _) => Some(budgets::find(&reader, id.as_str()).await?.into()),
            _ => None,
        };
        items.push(InboxItem::new(item, details, budget));
    }
    Ok(Json(Inbox { ok: true, items, unlisted: inbox.unlisted }))
}

/// Dismiss an item
///
/// The work itself stays as it is. An approval or a question must be answered instead, and gives 409.
#[utoipa::path(
    post, path = "/api/inbox/{id}/dismiss", tag = "Inbox",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn dismiss_item(ctx: Context, Path(id): Path<InboxItemId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(dismissals::dismiss(&ctx, &command.origin, &id).await?.position, OK))
}

/// Undo an item's dismissal
#[utoipa::path(
    post, path = "/api/inbox/{id}/restore", tag = "Inbox",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn undo_dismissal(
    ctx: Context,
    Path(id): Path<InboxItemId>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(dismissals::restore(&ctx, &command.origin, &id).await?.position, OK))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RunningTurn {
    run_id: RunId,
    session_key: SessionKey,
    work: Work,
    dispatch_id: Option<DispatchId>,
    /// What it is waiting for, if it is not making progress.
    waiting_for: Option<WaitReason>,
    /// Null while the model writes.
    step: Option<CurrentStep>,
    started_at: Option<Millis>,
    /// So far.
    cost_usd: Option<f64>,
}

#[derive(Serialize, ToSchema)]
struct Running {
    ok: bool,
    /// The first 100, with those that have started first.
    turns: Vec<RunningTurn>,
    total: usize,
}

/// List the turns that have not ended
#[utoipa::path(get, path = "/api/inbox/running", tag = "Inbox", params(AsOfQuery), responses((status = OK, body = Running)))]
async fn list_running(ctx: Context, as_of: AsOf) -> Result<Json<Running>> {
    let (turns, total) = as_of.reader(&ctx).await?.open_turns(MAX_RUNNING).await?;
    let turn = |OpenTurn { run, work, step }| RunningTurn {
        waiting_for: run.wait_reason(),
        cost_usd: run.cost_usd(),
        run_id: run.id,
        session_key: run.session_key,
        work,
        dispatch_id: run.dispatch,
        step,
        started_at: run.started_at,
    };
    Ok(Json(Running { ok: true, turns: turns.into_iter().map(turn).collect(), total }))
}
