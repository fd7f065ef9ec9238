//! Starting and stopping a suite's run or its bisection, and reading its results. The driver does the work.

use std::collections::{BTreeMap, HashMap};

use studio_domain::chat::run::{Run, RunCommand};
use studio_domain::replay::bisection::{Bisection, BisectionEnding, BisectionMove};
use studio_domain::replay::case::Case;
use studio_domain::replay::case_run::CaseRunEventType;
use studio_domain::replay::suite::Suite;
use studio_domain::replay::suite_run::{
    CaseOnVariant, SuiteRun, SuiteRunCause, SuiteRunEvent, SuiteRunEventType, SuiteRunSpec,
};
use studio_domain::replay::tally::Tally;
use studio_domain::spending::budget::BudgetHold;
use studio_domain::{CaseId, CommandError, SuiteId, SuiteRunId, problem};
use studio_projections::Reader;
use studio_projections::replay::case_runs::CaseRunRow;
use studio_projections::replay::cases::CaseRow;
use studio_projections::replay::suite_runs::SuiteRunRow;
use studio_store::{Change, CommandOrigin, Commit, new_id};

use super::suites::{self, GridChanges};
use super::{estimate, learning_changes};
use crate::hermes::revisions;
use crate::{Context, Error, Result};

/// What one run has otherwise than its suite.
#[derive(Debug, Default)]
pub struct RunChoices {
    pub grid: GridChanges,
    /// `None` for all that the caller sees.
    pub cases: Option<Vec<CaseId>>,
}

/// The run that these choices would start, with its cases.
pub(super) async fn plan(
    ctx: &Context,
    suite: &SuiteId,
    choices: &RunChoices,
    cause: SuiteRunCause,
) -> Result<(SuiteRunSpec, Vec<CaseRow>)> {
    let row = suites::find_managed(ctx, suite).await?;
    let mut cases = ctx.read().await?.cases_of(suite).await?;
    if let Some(chosen) = &choices.cases {
        cases.retain(|case| chosen.contains(&case.id));
        if chosen.iter().any(|id| cases.iter().all(|case| case.id != *id)) {
            return Err(Case::not_found().into());
        }
    }
    let grid = choices.grid.applied_to(row.spec.grid)?;
    suites::require_known(ctx, &grid).await?;
    let spec =
        SuiteRunSpec { suite: suite.clone(), cause, cases: cases.iter().map(|case| case.id.clone()).collect(), grid };
    Ok((spec.validated()?, cases))
}

/// A suite has one run or bisection at a time.
async fn require_idle(reader: &Reader<'_>, change: &mut Change, suite: &SuiteId) -> Result<()> {
    change.load(Suite::stream(suite)).await?.spec()?;
    change.expect_at_most(0, SuiteRunEventType::Started, reader.position);
    change.expect_at_most(0, SuiteRunEventType::BisectionBegan, reader.position);
    if reader.open_suite_runs().await?.iter().any(|run| run.spec.suite == *suite) {
        return Err(CommandError::Conflict(problem::suite_running()).into());
    }
    Ok(())
}

pub async fn start(
    ctx: &Context,
    origin: &CommandOrigin,
    suite: &SuiteId,
    choices: &RunChoices,
    cause: SuiteRunCause,
) -> Result<Commit> {
    suites::find_managed(ctx, suite).await?;
    // A change that the run sees must be in the log before the run is, or it could not be blamed for a regression.
    revisions::record_changes_now(&ctx.unrestricted()).await?;
    let decide = |mut change: Change| async {
        require_idle(&ctx.read().await?, &mut change, suite).await?;
        let (spec, cases) = plan(ctx, suite, choices, cause.clone()).await?;
        if cause == SuiteRunCause::Person {
            // It fails if a backend lacks one of the models.
            estimate::of_plan(ctx, &spec, &cases).await?;
        }
        let mut run = change.create(SuiteRun::stream(&SuiteRunId::new(new_id())));
        change.decide(&mut run, SuiteRunEvent::Started { spec }).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn find(reader: &Reader<'_>, id: &SuiteRunId) -> Result<SuiteRunRow> {
    Ok(reader.get(id.as_str()).await?.ok_or_else(SuiteRun::not_found)?)
}

/// Stops the run, or its bisection.
pub async fn stop(ctx: &Context, origin: &CommandOrigin, id: &SuiteRunId) -> Result<Commit> {
    suites::find_managed(ctx, &find(&ctx.read().await?, id).await?.spec.suite).await?;
    // Its replays may be of chats that the caller cannot see.
    let ctx = &ctx.unrestricted();
    let decide = |mut change: Change| async { add_stop(ctx, &mut change, id).await.map(|()| change) };
    ctx.store().commit(origin, decide).await
}

pub(super) async fn add_stop(ctx: &Context, change: &mut Change, id: &SuiteRunId) -> Result<()> {
    let mut run = change.load(SuiteRun::stream(id)).await?;
    if let Some(BisectionMove::WaitFor(step)) = run.open_bisection().map(Bisection::next_move) {
        Box::pin(add_stop(ctx, change, step)).await?;
    }
    change.decide(&mut run, SuiteRunEvent::BisectionEnded { ending: BisectionEnding::Stopped }).await?;
    change.decide(&mut run, SuiteRunEvent::Stopped {}).await?;
    let reader = ctx.read().await?;
    change.expect_at_most(0, CaseRunEventType::Began, reader.position);
    change.expect_at_most(0, CaseRunEventType::JudgeAsked, reader.position);
    let case_runs = reader.case_runs_in(id).await?;
    for turn in reader.open_runs(None).await?.iter().filter(|turn| case_runs.iter().any(|row| row.has_turn(&turn.id))) {
        change.execute(Run::stream(&turn.id, &turn.session_key), RunCommand::Stop).await?;
    }
    Ok(())
}

/// Begins the search for the change to memory, a skill or a persona that made the run regress.
pub async fn bisect(ctx: &Context, origin: &CommandOrigin, id: &SuiteRunId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let reader = ctx.read().await?;
        let row = find(&reader, id).await?;
        require_idle(&reader, &mut change, &row.spec.suite).await?;
        let changes =
            learning_changes::suspects(ctx, &reader, &row).await?.iter().map(|change| change.position).collect();
        change.execute(SuiteRun::stream(id), SuiteRunEvent::BisectionBegan { changes }).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

pub(super) fn tallies(rows: &[CaseRunRow]) -> BTreeMap<&CaseOnVariant, Tally> {
    let mut results = BTreeMap::<_, Vec<_>>::new();
    rows.iter().for_each(|row| results.entry(&row.of).or_default().extend(&row.result));
    results.into_iter().map(|(of, results)| (of, Tally::of(results))).collect()
}

/// A run as far as its reader may see its cases.
pub struct SuiteRunReport {
    pub row: SuiteRunRow,
    /// Those that have been deleted or erased are left out, and so are their results.
    pub cases: Vec<CaseRow>,
    pub case_runs: Vec<CaseRunRow>,
    /// The budget that keeps it from going on.
    pub hold: Option<BudgetHold>,
}

pub async fn reports(reader: &Reader<'_>, rows: Vec<SuiteRunRow>) -> Result<Vec<SuiteRunReport>> {
    let mut cases_by_suite = HashMap::new();
    let mut reports = Vec::new();
    for mut row in rows {
        if !cases_by_suite.contains_key(&row.spec.suite) {
            cases_by_suite.insert(row.spec.suite.clone(), reader.cases_of(&row.spec.suite).await?);
        }
        let cases: Vec<_> =
            cases_by_suite[&row.spec.suite].iter().filter(|case| row.spec.cases.contains(&case.id)).cloned().collect();
        let is_shown = |id: &CaseId| cases.iter().any(|case| case.id == *id);
        row.spec.cases.retain(is_shown);
        row.state.regressions.retain(|regression| is_shown(&regression.of.case_id));
        let mut case_runs = reader.case_runs_in(&row.id).await?;
        case_runs.retain(|case_run| is_shown(&case_run.of.case_id));
        let open = if row.is_running() { reader.open_runs(None).await? } else { Vec::new() };
        let hold =
            open.into_iter().find_map(|turn| turn.hold.filter(|_| case_runs.iter().any(|row| row.has_turn(&turn.id))));
        reports.push(SuiteRunReport { row, cases, case_runs, hold });
    }
    Ok(reports)
}
