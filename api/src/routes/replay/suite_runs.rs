//! Running a suite, and its results.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::replay::bisection::Bisection;
use studio_domain::replay::case_check::{CaseCheck, CheckResult, CheckVerdict};
use studio_domain::replay::suite::{SuiteGrid, Variant};
use studio_domain::replay::suite_run::{self, Regression, SuiteRunCause, SuiteRunEventType, SuiteRunStatus};
use studio_domain::replay::tally::Tally;
use studio_domain::spending::budget::BudgetHold;
use studio_domain::{CaseId, Millis, Position, RunId, SuiteId, SuiteRunId, UserId};
use studio_projections::replay::case_runs::CaseRunRow;
use studio_runtime::Context;
use studio_runtime::replay::estimate::{self, Estimate};
use studio_runtime::replay::suite_runs::{self, RunChoices, SuiteRunReport};
use studio_runtime::replay::{learning_changes, suites};
use utoipa::ToSchema;

use super::learning::LearningChange;
use super::suites::GridFields;
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::paging::{Paging, page_size, paged};
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(estimate_suite_run => Chat))
        .routes(routes!(list_suite_runs => Read, run_suite => Chat))
        .routes(routes!(get_suite_run => Read))
        .routes(routes!(stop_suite_run => Chat))
        .routes(routes!(bisect_suite_run => Admin))
}

#[derive(Serialize, ToSchema)]
struct VariantTally {
    variant: Variant,
    tally: Tally,
}

/// Its figures cover the cases that you see.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct SuiteRun {
    id: SuiteRunId,
    suite_id: SuiteId,
    user_id: UserId,
    status: SuiteRunStatus,
    cause: SuiteRunCause,
    #[serde(flatten)]
    grid: SuiteGrid,
    /// How many replays it has, and how many of them have a result.
    total: usize,
    done: usize,
    tally: Tally,
    variants: Vec<VariantTally>,
    /// What its replays and judgements with a result have cost, as far as that is known.
    #[schema(required)]
    cost_usd: Option<f64>,
    /// Set when it has completed.
    regressions: Vec<Regression>,
    /// The budget that keeps it from going on.
    #[schema(required)]
    held_by: Option<BudgetHold>,
    #[schema(required)]
    bisection: Option<Bisection>,
    position: Position,
    started_at: Millis,
    #[schema(required)]
    ended_at: Option<Millis>,
}

impl From<&SuiteRunReport> for SuiteRun {
    fn from(SuiteRunReport { row, case_runs, hold, .. }: &SuiteRunReport) -> Self {
        let results = || case_runs.iter().flat_map(|case_run| &case_run.result);
        let on_variant = |variant: Variant| {
            let results = case_runs
                .iter()
                .filter(|case_run| case_run.of.variant == variant)
                .flat_map(|case_run| &case_run.result);
            VariantTally { tally: Tally::of(results), variant }
        };
        Self {
            id: row.id.clone(),
            suite_id: row.spec.suite.clone(),
            user_id: row.user.clone(),
            status: row.state.status,
            cause: row.spec.cause.clone(),
            grid: row.spec.grid.clone(),
            total: row.spec.case_run_count(),
            done: results().count(),
            tally: Tally::of(results()),
            variants: row.spec.grid.variants().into_iter().map(on_variant).collect(),
            cost_usd: results()
                .flat_map(|result| [result.cost_usd, result.judge_cost_usd])
                .flatten()
                .reduce(|sum, cost| sum + cost),
            regressions: row.state.regressions.clone(),
            held_by: hold.clone(),
            bisection: row.state.bisection.clone(),
            position: row.position,
            started_at: row.started_at,
            ended_at: row.ended.map(|(_, at)| at),
        }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ChosenCases {
    /// All that you see by default.
    case_ids: Option<Vec<CaseId>>,
}

/// What is left out is as the suite has it. The suite itself does not change.
#[derive(ToSchema)]
#[expect(dead_code, reason = "each part is parsed by itself, so that an error can name its field")]
struct NewSuiteRun {
    #[serde(flatten)]
    cases: ChosenCases,
    #[serde(flatten)]
    grid: GridFields,
}

fn choices_in(command: &Command<ChosenCases>) -> Result<RunChoices> {
    Ok(RunChoices { grid: command.also_parse::<GridFields>()?.into(), cases: command.body.case_ids.clone() })
}

#[derive(Serialize, ToSchema)]
struct SuiteEstimate {
    ok: bool,
    estimate: Estimate,
}

/// Estimate what a run would use
///
/// It takes the tokens that each case's own turn used, at the price of each model. Nothing is started.
#[utoipa::path(
    post, path = "/api/suites/{id}/estimate", tag = "Replay",
    params(("id" = String, Path)), request_body = Option<NewSuiteRun>, responses((status = OK, body = SuiteEstimate)),
)]
async fn estimate_suite_run(
    ctx: Context,
    Path(id): Path<SuiteId>,
    command: Command<ChosenCases>,
) -> Result<Json<SuiteEstimate>> {
    Ok(Json(SuiteEstimate { ok: true, estimate: estimate::of_suite(&ctx, &id, &choices_in(&command)?).await? }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SuiteRunStarted {
    ok: bool,
    suite_run_id: SuiteRunId,
}

/// Run a suite
///
/// While it has a run or a bisection under way, the reply is 409.
#[utoipa::path(
    post, path = "/api/suites/{id}/runs", tag = "Replay",
    params(("id" = String, Path)), request_body = Option<NewSuiteRun>, responses((status = CREATED, body = SuiteRunStarted)),
)]
async fn run_suite(
    ctx: Context,
    Path(id): Path<SuiteId>,
    command: Command<ChosenCases>,
) -> Result<(StatusCode, Committed<SuiteRunStarted>)> {
    let commit = suite_runs::start(&ctx, &command.origin, &id, &choices_in(&command)?, SuiteRunCause::Person).await?;
    let started = commit.find(SuiteRunEventType::Started).ok_or_else(suite_run::SuiteRun::not_found)?;
    Ok((
        StatusCode::CREATED,
        Committed(commit.position, SuiteRunStarted { ok: true, suite_run_id: SuiteRunId::new(&started.stream_id) }),
    ))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SuiteRunList {
    ok: bool,
    runs: Vec<SuiteRun>,
    next_before: Option<Position>,
}

/// List a suite's runs, newest first
///
/// The steps of a bisection, and the runs on a change that waits for review, are listed with those.
#[utoipa::path(
    get, path = "/api/suites/{id}/runs", tag = "Replay",
    params(("id" = String, Path), Paging, AsOfQuery), responses((status = OK, body = SuiteRunList)),
)]
async fn list_suite_runs(
    ctx: Context,
    as_of: AsOf,
    Path(id): Path<SuiteId>,
    Query(paging): Query<Paging>,
) -> Result<Json<SuiteRunList>> {
    let reader = as_of.reader(&ctx).await?;
    suites::find(&reader, &id).await?;
    let query = |page| reader.suite_runs(&id, page);
    let (rows, next_before) =
        paged(paging.before, page_size(paging.limit, 20).min(100), query, |row| row.position).await?;
    Ok(Json(SuiteRunList {
        ok: true,
        runs: suite_runs::reports(&reader, rows).await?.iter().map(SuiteRun::from).collect(),
        next_before,
    }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CheckOutcome {
    check: CaseCheck,
    verdict: CheckVerdict,
    /// A model decided it, and `detail` is that model's reason.
    is_model_judged: bool,
    /// Why it did not pass.
    #[serde(serialize_with = "crate::http::language::optional_error")]
    #[schema(required)]
    detail: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CaseRun {
    /// The replay's run. Null if none could be started.
    #[schema(required)]
    replay_run_id: Option<RunId>,
    /// Null until it has been checked. `error` says nothing about the agent, and counts in no rate.
    #[schema(required)]
    verdict: Option<CheckVerdict>,
    checks: Vec<CheckOutcome>,
    /// Why the replay did not reach its end.
    #[serde(serialize_with = "crate::http::language::optional_error")]
    #[schema(required)]
    error: Option<String>,
    #[schema(required)]
    cost_usd: Option<f64>,
    #[schema(required)]
    duration_ms: Option<u64>,
}

impl From<&CaseRunRow> for CaseRun {
    fn from(CaseRunRow { replay, judges, result, .. }: &CaseRunRow) -> Self {
        let outcome = |CheckResult { check, verdict, detail }: CheckResult| CheckOutcome {
            is_model_judged: matches!(check, CaseCheck::Rubric { .. })
                && verdict != CheckVerdict::Error
                && !judges.is_empty(),
            check,
            verdict,
            detail,
        };
        Self {
            replay_run_id: replay.clone(),
            verdict: result.as_ref().map(|result| result.verdict),
            checks: result.iter().flat_map(|result| result.checks.clone()).map(outcome).collect(),
            error: result.as_ref().and_then(|result| result.error.clone()),
            cost_usd: result.as_ref().and_then(|result| result.cost_usd),
            duration_ms: result.as_ref().map(|result| result.duration_ms),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct CaseCell {
    variant: Variant,
    tally: Tally,
    /// It mostly passed in the last run, and no longer does.
    regressed: bool,
    /// Those that have begun.
    runs: Vec<CaseRun>,
}

#[derive(Serialize, ToSchema)]
struct CaseResults {
    id: CaseId,
    name: String,
    /// One for each of the run's `variants`, in their order.
    cells: Vec<CaseCell>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SuiteRunResults {
    ok: bool,
    run: SuiteRun,
    suite_name: String,
    cases: Vec<CaseResults>,
    /// If it regressed, what was learned since the cases last passed, oldest first. Only an admin is told.
    suspects: Vec<LearningChange>,
}

/// Get a suite's run, with the results of each case
#[utoipa::path(
    get, path = "/api/suite-runs/{id}", tag = "Replay",
    params(("id" = String, Path), AsOfQuery), responses((status = OK, body = SuiteRunResults)),
)]
async fn get_suite_run(ctx: Context, as_of: AsOf, Path(id): Path<SuiteRunId>) -> Result<Json<SuiteRunResults>> {
    let reader = as_of.reader(&ctx).await?;
    let row = suite_runs::find(&reader, &id).await?;
    let suite_name = suites::find(&reader, &row.spec.suite).await?.spec.name;
    let report = suite_runs::reports(&reader, vec![row]).await?.pop().ok_or_else(suite_run::SuiteRun::not_found)?;
    let suspects = learning_changes::suspects(&ctx, &reader, &report.row).await?.into_iter().map(Into::into).collect();
    let variants = report.row.spec.grid.variants();
    let cases = report.cases.iter().map(|case| {
        let of_case: Vec<_> = report.case_runs.iter().filter(|case_run| case_run.of.case_id == case.id).collect();
        let cell = |variant: &Variant| {
            let runs = || of_case.iter().copied().filter(|case_run| case_run.of.variant == *variant);
            CaseCell {
                variant: variant.clone(),
                tally: Tally::of(runs().flat_map(|case_run| &case_run.result)),
                regressed: report
                    .row
                    .state
                    .regressions
                    .iter()
                    .any(|it| (&it.of.case_id, &it.of.variant) == (&case.id, variant)),
                runs: runs().map(CaseRun::from).collect(),
            }
        };
        CaseResults { id: case.id.clone(), name: case.spec.name.clone(), cells: variants.iter().map(cell).collect() }
    });
    Ok(Json(SuiteRunResults { ok: true, cases: cases.collect(), run: SuiteRun::from(&report), suite_name, suspects }))
}

/// Stop a suite's run, or its bisection
#[utoipa::path(
    post, path = "/api/suite-runs/{id}/stop", tag = "Replay",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn stop_suite_run(ctx: Context, Path(id): Path<SuiteRunId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(suite_runs::stop(&ctx, &command.origin, &id).await?.position, OK))
}

/// Find the change that broke this
///
/// The regressed cases are run on copies of memory, skills and personas as they were between the run's `suspects`.
/// The run's `bisection` shows how far that has got.
#[utoipa::path(
    post, path = "/api/suite-runs/{id}/bisect", tag = "Replay",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn bisect_suite_run(
    ctx: Context,
    Path(id): Path<SuiteRunId>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(suite_runs::bisect(&ctx, &command.origin, &id).await?.position, OK))
}
