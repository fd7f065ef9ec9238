//! What a span of time was spent on. `GET /api/runs/{id}/calls` goes one level further down.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::UserId;
use studio_domain::spending::budget::BudgetUsage;
use studio_domain::{Millis, Position, RunId, SessionKey};
use studio_projections::chat::runs::{RunRow, RunStatus};
use studio_projections::spending::breakdown::Span;
use studio_projections::teams::work::Work;
use studio_runtime::Context;
use studio_runtime::spending::analytics;
use utoipa::{IntoParams, ToSchema};

use super::analytics::Figures;
use super::analytics::WhoseWorkQuery;
use crate::http::error::Result;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_breakdown => Read))
        .routes(routes!(list_turns_of_work => Read))
        .routes(routes!(list_spending_of_people => Read))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SpanQuery {
    /// In milliseconds. A turn counts when it ends, and one that is running counts now.
    since: i64,
    /// The first moment after the span.
    until: i64,
}

impl From<SpanQuery> for Span {
    fn from(SpanQuery { since, until }: SpanQuery) -> Self {
        Self { since: Millis(since), until: Millis(until) }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Spent {
    tokens: u64,
    /// Null if no turn's cost is known.
    #[schema(required)]
    cost_usd: Option<f64>,
    /// How many turns have an unknown cost. The cost here leaves them out.
    uncosted_runs: u64,
}

impl From<BudgetUsage> for Spent {
    fn from(BudgetUsage { tokens, usd, uncosted_runs }: BudgetUsage) -> Self {
        Self { tokens, cost_usd: usd, uncosted_runs }
    }
}

#[derive(Serialize, ToSchema)]
struct WorkSpending {
    work: Work,
    turns: u64,
    spent: Spent,
    /// What it used in the previous span.
    previous: Spent,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Breakdown {
    ok: bool,
    /// The 100 costliest.
    items: Vec<WorkSpending>,
    /// All the rest together, with other people's private chats.
    other_turns: u64,
    others: Spent,
    /// The span of the same length before this one. While this one is under way, it ends at the same point.
    previous_since: Millis,
    previous_until: Millis,
    previous: Figures,
}

/// Break a span of time down by chat, card, crew, mission and job
#[utoipa::path(get, path = "/api/analytics/work", tag = "Analytics", params(SpanQuery, WhoseWorkQuery), responses((status = OK, body = Breakdown)))]
async fn get_breakdown(
    ctx: Context,
    Query(span): Query<SpanQuery>,
    Query(whose): Query<WhoseWorkQuery>,
) -> Result<Json<Breakdown>> {
    let analytics::Breakdown { work, others, previous_span, previous } =
        analytics::breakdown(&ctx, span.into(), whose.user_id.as_ref()).await?;
    let items = work.into_iter().map(|(work, totals, previous)| WorkSpending {
        work,
        turns: totals.turns,
        spent: totals.spent.into(),
        previous: previous.into(),
    });
    Ok(Json(Breakdown {
        ok: true,
        items: items.collect(),
        other_turns: others.turns,
        others: others.spent.into(),
        previous_since: previous_span.since,
        previous_until: previous_span.until,
        previous: previous.into(),
    }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TurnSpending {
    run_id: RunId,
    session_key: SessionKey,
    position: Position,
    /// The start of its prompt.
    prompt: String,
    /// It writes a summary or, with `writesTitle`, a title.
    is_summary: bool,
    writes_title: bool,
    status: RunStatus,
    model: Option<String>,
    /// Its model calls are recorded.
    gated: bool,
    requested_at: Millis,
    spent: Spent,
}

#[derive(Serialize, ToSchema)]
struct TurnsOfWork {
    ok: bool,
    /// The 100 costliest.
    turns: Vec<TurnSpending>,
}

/// List the costliest turns of a chat, card, crew, mission or job
#[utoipa::path(
    get, path = "/api/analytics/work/{id}", tag = "Analytics",
    params(("id" = String, Path), SpanQuery), responses((status = OK, body = TurnsOfWork)),
)]
async fn list_turns_of_work(
    ctx: Context,
    Path(id): Path<String>,
    Query(span): Query<SpanQuery>,
) -> Result<Json<TurnsOfWork>> {
    let turn = |(run, prompt): (RunRow, String)| TurnSpending {
        spent: run.spent().into(),
        model: run.answering_model().map(str::to_owned),
        run_id: run.id,
        session_key: run.session_key,
        position: run.position,
        prompt,
        is_summary: run.summary_through.is_some(),
        writes_title: run.writes_title,
        status: run.status,
        gated: run.is_gated,
        requested_at: run.requested_at,
    };
    let turns = analytics::turns_of_work(&ctx, span.into(), &id).await?;
    Ok(Json(TurnsOfWork { ok: true, turns: turns.into_iter().map(turn).collect() }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PersonSpending {
    user_id: UserId,
    name: String,
    figures: Figures,
}

#[derive(Serialize, ToSchema)]
struct PeopleSpending {
    ok: bool,
    /// The costliest first.
    people: Vec<PersonSpending>,
}

/// Break a span of time down by person
///
/// It counts the turns that have ended. Someone who is no admin gets only their own figures.
#[utoipa::path(get, path = "/api/analytics/people", tag = "Analytics", params(SpanQuery), responses((status = OK, body = PeopleSpending)))]
async fn list_spending_of_people(ctx: Context, Query(span): Query<SpanQuery>) -> Result<Json<PeopleSpending>> {
    let people = analytics::by_person(&ctx, span.into()).await?.into_iter();
    let people =
        people.map(|(row, totals)| PersonSpending { user_id: row.id, name: row.user.name, figures: totals.into() });
    Ok(Json(PeopleSpending { ok: true, people: people.collect() }))
}
