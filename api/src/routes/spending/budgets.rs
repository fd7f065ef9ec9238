//! Budgets, with what has been spent against each.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::spending::budget::{self, BudgetEventType, BudgetLevel, BudgetLimit, BudgetPeriod, BudgetScope};
use studio_domain::spending::budget_preview::BudgetStop;
use studio_domain::{BudgetId, Millis, Position};
use studio_projections::Reader;
use studio_projections::spending::budgets::{BudgetRow, BudgetStatus};
use studio_runtime::Context;
use studio_runtime::spending::budget_preview;
use studio_runtime::spending::budgets;
use studio_runtime::spending::budgets::{BudgetDetails, UnpricedModel};
use studio_runtime::version::version_of;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::format::present;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_budgets => Read, create_budget => Admin))
        .routes(routes!(preview_budget => Admin))
        .routes(routes!(get_budget => Read, change_budget => Admin, delete_budget => Admin))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Budget {
    id: BudgetId,
    version: String,
    #[serde(flatten)]
    budget_limit: BudgetLimit,
    /// The session's title, the crew's name or the mission's goal.
    #[schema(required)]
    pub scope_name: Option<String>,
    /// When the present period began.
    since: Millis,
    spent_usd: f64,
    /// How many turns have an unknown cost. The cost here leaves them out.
    uncosted_runs: u64,
    spent_tokens: u64,
    /// The usage that a limit in dollars could not count, because these models had no price.
    unpriced: Vec<UnpricedUse>,
    /// The used share of whichever limit is closer to being reached. From 0.8 the status is `warning`, and from 1
    /// `exhausted`.
    share: f64,
    status: BudgetLevel,
    created_at: Millis,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct UnpricedUse {
    model: String,
    backend: String,
    tokens: u64,
    /// The model has been given a price since, so its turns are no longer held.
    has_price: bool,
}

impl From<BudgetDetails> for Budget {
    fn from(BudgetDetails { status, scope_name, unpriced }: BudgetDetails) -> Self {
        let BudgetStatus { budget: BudgetRow { id, budget_limit, created_at, .. }, since, spent } = status;
        let unpriced = unpriced.into_iter().map(|UnpricedModel { usage, has_price }| UnpricedUse {
            model: usage.model,
            backend: usage.backend,
            tokens: usage.tokens,
            has_price,
        });
        Self {
            id,
            version: version_of(&budget_limit),
            scope_name,
            since,
            spent_usd: spent.usd.unwrap_or(0.0),
            uncosted_runs: spent.uncosted_runs,
            spent_tokens: spent.tokens,
            unpriced: unpriced.collect(),
            share: budget_limit.used_fraction(spent),
            status: budget_limit.level(spent),
            budget_limit,
            created_at,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct BudgetList {
    ok: bool,
    budgets: Vec<Budget>,
}

/// List the budgets, newest first
#[utoipa::path(
    get, path = "/api/budgets", tag = "Budgets",
    params(AsOfQuery),
    responses((status = OK, body = BudgetList)),
)]
async fn list_budgets(ctx: Context, as_of: AsOf) -> Result<Json<BudgetList>> {
    let budgets = budgets::list(&as_of.reader(&ctx).await?).await?;
    Ok(Json(BudgetList { ok: true, budgets: budgets.into_iter().map(Budget::from).collect() }))
}

#[derive(Serialize, ToSchema)]
struct OneBudget {
    ok: bool,
    budget: Budget,
}

async fn budget_reply(reader: Reader<'_>, id: &str) -> Result<OneBudget> {
    Ok(OneBudget { ok: true, budget: budgets::find(&reader, id).await?.into() })
}

async fn saved_reply(ctx: &Context, id: &str, position: Position) -> Result<Committed<OneBudget>> {
    Ok(Committed(position, budget_reply(ctx.read_at(position).without_timeout(), id).await?))
}

/// Get a budget
#[utoipa::path(
    get, path = "/api/budgets/{id}", tag = "Budgets",
    params(("id" = String, Path), AsOfQuery),
    responses((status = OK, body = OneBudget)),
)]
async fn get_budget(ctx: Context, as_of: AsOf, Path(id): Path<String>) -> Result<Json<OneBudget>> {
    Ok(Json(budget_reply(as_of.reader(&ctx).await?, &id).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewBudget {
    scope: BudgetScope,
    scope_id: Option<String>,
    period: BudgetPeriod,
    /// UTC by default.
    timezone: Option<String>,
    limit_usd: Option<f64>,
    limit_tokens: Option<u64>,
}

impl From<NewBudget> for BudgetLimit {
    fn from(NewBudget { scope, scope_id, period, timezone, limit_usd, limit_tokens }: NewBudget) -> Self {
        Self { scope, scope_id, period, timezone: timezone.unwrap_or_else(|| "UTC".into()), limit_usd, limit_tokens }
    }
}

#[derive(Serialize, ToSchema)]
struct BudgetPreview {
    ok: bool,
    /// The start of the time that was looked at: that of the period 90 days ago, or 0 for a `total` budget.
    since: Millis,
    /// How many turns its scope has had since.
    turns: usize,
    /// Oldest first.
    stops: Vec<BudgetStop>,
}

/// List the times at which a budget would have stopped work
///
/// The budget is not created.
#[utoipa::path(post, path = "/api/budgets/preview", tag = "Budgets", request_body = NewBudget, responses((status = OK, body = BudgetPreview)))]
async fn preview_budget(ctx: Context, command: Command<NewBudget>) -> Result<Json<BudgetPreview>> {
    let budget_preview::BudgetPreview { since, turns, stops } = budget_preview::of(&ctx, command.body.into()).await?;
    Ok(Json(BudgetPreview { ok: true, since, turns, stops }))
}

/// Create a budget
///
/// At its limit, further runs in its scope stay queued, with the reason, until there is room. With `limitUsd`, runs
/// also stay queued if their model has been used in its scope without a price, until it gets one.
#[utoipa::path(
    post, path = "/api/budgets", tag = "Budgets",
    request_body = NewBudget,
    responses((status = CREATED, body = OneBudget)),
)]
async fn create_budget(ctx: Context, command: Command<NewBudget>) -> Result<(StatusCode, Committed<OneBudget>)> {
    let commit = budgets::create(&ctx, &command.origin, &command.body.into()).await?;
    let created = commit.find(BudgetEventType::Created).ok_or_else(budget::Budget::not_found)?;
    Ok((StatusCode::CREATED, saved_reply(&ctx, &created.stream_id, commit.position).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct BudgetChanges {
    /// The `version` that was last read. If the budget has changed since, the reply is 409.
    version: Option<String>,
    period: Option<BudgetPeriod>,
    timezone: Option<String>,
    #[serde(default, deserialize_with = "present")]
    limit_usd: Option<Option<f64>>,
    #[serde(default, deserialize_with = "present")]
    limit_tokens: Option<Option<u64>>,
}

/// Change a budget
///
/// A field that is left out stays as it is, and null clears a limit.
#[utoipa::path(
    patch, path = "/api/budgets/{id}", tag = "Budgets",
    params(("id" = String, Path)), request_body = BudgetChanges, responses((status = OK, body = OneBudget)),
)]
async fn change_budget(
    ctx: Context,
    Path(id): Path<BudgetId>,
    command: Command<BudgetChanges>,
) -> Result<Committed<OneBudget>> {
    let BudgetChanges { version, period, timezone, limit_usd, limit_tokens } = command.body;
    let changes = budgets::BudgetChanges { version, period, timezone, limit_usd, limit_tokens };
    let commit = budgets::change(&ctx, &command.origin, &id, &changes).await?;
    saved_reply(&ctx, id.as_str(), commit.position).await
}

/// Delete a budget
#[utoipa::path(
    delete, path = "/api/budgets/{id}", tag = "Budgets",
    params(("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
async fn delete_budget(ctx: Context, Path(id): Path<BudgetId>, command: Command) -> Result<Committed<Acknowledged>> {
    let commit = budgets::delete(&ctx, &command.origin, &id).await?;
    Ok(Committed(commit.position, OK))
}
