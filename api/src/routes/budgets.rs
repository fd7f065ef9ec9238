//! Budgets, with what has been spent against each.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::budget::{self, BudgetCommand, Cap, Level, Period, Scope};
use studio_domain::pricing::Pricing;
use studio_domain::{BudgetId, Millis, Position};
use studio_projections::Reader;
use studio_projections::budgets::{BudgetRow, Standing};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path};
use crate::error::Result;
use crate::moment::{At, Moment};
use crate::wire::present;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_budgets, create_budget)).routes(routes!(get_budget, change_budget, delete_budget))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Budget {
    id: BudgetId,
    version: String,
    #[serde(flatten)]
    cap: Cap,
    /// The session's title, the crew's name or the mission's goal.
    #[schema(required)]
    scope_name: Option<String>,
    /// When the present period began.
    since: Millis,
    spent_usd: f64,
    /// Turns whose cost is not known, and that the cost here leaves out.
    uncosted_runs: u64,
    spent_tokens: u64,
    /// What its limit in dollars could not count, as these models had no price.
    unpriced: Vec<UnpricedUse>,
    /// Of the limit that is nearer. From 0.8 the status is `warning`, and from 1 `exhausted`.
    share: f64,
    status: Level,
    created_at: Millis,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct UnpricedUse {
    model: String,
    backend: String,
    tokens: u64,
    /// It has been given one since, so its turns are no longer held.
    has_price: bool,
}

async fn describe(reader: &Reader<'_>, row: BudgetRow) -> Result<Budget> {
    let Standing { budget: BudgetRow { id, cap, created_at, .. }, since, spent } = reader.standing(row).await?;
    let priced: Vec<_> = reader.prices().await?.iter().map(|(model, _)| Pricing::key(model)).collect();
    let unpriced = reader.unpriced_within(&cap, since).await?.into_iter().map(|used| UnpricedUse {
        has_price: used.answered_as.iter().chain([&used.model]).any(|name| priced.contains(&Pricing::key(name))),
        model: used.model.clone(),
        backend: used.backend,
        tokens: used.tokens,
    });
    Ok(Budget {
        unpriced: unpriced.collect(),
        id,
        version: studio_runtime::version_of(&cap),
        scope_name: reader.scope_name(&cap).await?,
        since,
        spent_usd: spent.usd.unwrap_or(0.0),
        uncosted_runs: spent.uncosted_runs,
        spent_tokens: spent.tokens,
        share: cap.share(spent),
        status: cap.level(spent),
        cap,
        created_at,
    })
}

#[derive(Serialize, ToSchema)]
struct BudgetList {
    ok: bool,
    budgets: Vec<Budget>,
}

/// List the budgets, newest first
#[utoipa::path(get, path = "/api/budgets", tag = "Budgets", params(At), responses((status = OK, body = BudgetList)))]
async fn list_budgets(State(app): State<App>, moment: Moment) -> Result<Json<BudgetList>> {
    let (reader, mut budgets) = (moment.reader(&app).await?, Vec::new());
    for row in reader.budgets().await? {
        budgets.push(describe(&reader, row).await?);
    }
    Ok(Json(BudgetList { ok: true, budgets }))
}

#[derive(Serialize, ToSchema)]
struct OneBudget {
    ok: bool,
    budget: Budget,
}

async fn read(reader: Reader<'_>, id: &str) -> Result<OneBudget> {
    let row = reader.get::<BudgetRow>(id).await?.filter(|row| !row.deleted).ok_or_else(budget::Budget::not_found)?;
    Ok(OneBudget { ok: true, budget: describe(&reader, row).await? })
}

async fn saved(app: &App, id: &str, position: Position) -> Result<Done<OneBudget>> {
    Ok(Done(position, read(app.studio.projections.read_at(position).patiently(), id).await?))
}

/// Get a budget
#[utoipa::path(get, path = "/api/budgets/{id}", tag = "Budgets", params(("id" = String, Path), At), responses((status = OK, body = OneBudget)))]
async fn get_budget(State(app): State<App>, moment: Moment, Path(id): Path<String>) -> Result<Json<OneBudget>> {
    Ok(Json(read(moment.reader(&app).await?, &id).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewBudget {
    scope: Scope,
    scope_id: Option<String>,
    period: Period,
    /// UTC by default.
    timezone: Option<String>,
    limit_usd: Option<f64>,
    limit_tokens: Option<u64>,
}

/// Create a budget
///
/// At its limit, further runs in its scope stay queued, with the reason, until there is room. With `limitUsd`, so do
/// those of a model that has been used in its scope without a price, until it has one.
#[utoipa::path(post, path = "/api/budgets", tag = "Budgets", request_body = NewBudget, responses((status = CREATED, body = OneBudget)))]
async fn create_budget(State(app): State<App>, command: Command<NewBudget>) -> Result<(StatusCode, Done<OneBudget>)> {
    let NewBudget { scope, scope_id, period, timezone, limit_usd, limit_tokens } = command.body;
    let cap =
        Cap { scope, scope_id, period, timezone: timezone.unwrap_or_else(|| "UTC".into()), limit_usd, limit_tokens };
    let commit = app.studio.create_budget(&command.origin, &cap).await?;
    let created = commit.find("budget.created").ok_or_else(budget::Budget::not_found)?;
    Ok((StatusCode::CREATED, saved(&app, &created.stream_id, commit.position).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct BudgetChanges {
    /// As it was read. If the budget has changed since, this is a 409.
    version: Option<String>,
    period: Option<Period>,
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
    State(app): State<App>,
    Path(id): Path<BudgetId>,
    command: Command<BudgetChanges>,
) -> Result<Done<OneBudget>> {
    let asked = &command.body;
    let edit = |old: Cap| Cap {
        period: asked.period.unwrap_or(old.period),
        timezone: asked.timezone.clone().unwrap_or(old.timezone),
        limit_usd: asked.limit_usd.unwrap_or(old.limit_usd),
        limit_tokens: asked.limit_tokens.unwrap_or(old.limit_tokens),
        ..old
    };
    saved(
        &app,
        id.as_str(),
        app.studio.change_budget(&command.origin, &id, asked.version.as_deref(), edit).await?.position,
    )
    .await
}

/// Delete a budget
#[utoipa::path(delete, path = "/api/budgets/{id}", tag = "Budgets", params(("id" = String, Path)), responses((status = OK, body = Acknowledged)))]
async fn delete_budget(
    State(app): State<App>,
    Path(id): Path<BudgetId>,
    command: Command,
) -> Result<Done<Acknowledged>> {
    let commit = app.studio.store.execute(&command.origin, budget::Budget::stream(&id), BudgetCommand::Delete).await?;
    Ok(Done(commit.position, OK))
}
