//! Which cases of a run have stopped passing.

use std::collections::HashMap;

use studio_domain::SuiteRunId;
use studio_domain::replay::purpose::Learned;
use studio_domain::replay::suite_run::{Regression, SuiteRunCause, SuiteRunStatus};
use studio_domain::replay::tally::Tally;
use studio_projections::Page;
use studio_projections::replay::suite_runs::SuiteRunRow;

use crate::replay::suite_runs::{self, tallies};
use crate::{Context, Result};

/// How far back a case's results are searched for the run to compare with.
const EARLIER_CASE_RUNS: i64 = 2000;

/// Each case is compared with the last completed run that decided it on the same backend, model and agent, with the same
/// checks, judge and answer to unrecorded calls, and with the memory and skills of its day.
pub(super) async fn of_run(ctx: &Context, row: &SuiteRunRow) -> Result<Vec<Regression>> {
    if matches!(row.spec.cause, SuiteRunCause::Bisection { .. }) {
        return Ok(Vec::new());
    }
    let reader = ctx.read().await?.without_timeout();
    let (case_runs, cases) = (reader.case_runs_in(&row.id).await?, reader.cases_of(&row.spec.suite).await?);
    let mut is_comparable = HashMap::<SuiteRunId, bool>::new();
    let mut regressions = Vec::new();
    for (of, now) in tallies(&case_runs) {
        let Some(case) = cases.iter().find(|case| case.id == of.case_id && now.mostly_passes() == Some(false)) else {
            continue;
        };
        let mut earlier =
            reader.case_runs_of(&case.id, Page { before: Some(row.position), limit: EARLIER_CASE_RUNS }).await?;
        earlier.retain(|it| it.of == *of && it.position > case.checks_changed);
        for results in earlier.chunk_by(|one, other| one.suite_run == other.suite_run) {
            let since = &results[0].suite_run;
            if !is_comparable.contains_key(since) {
                let SuiteRunRow { spec, state, .. } = suite_runs::find(&reader, since).await?;
                let [then, today] =
                    [&spec.grid, &row.spec.grid].map(|grid| (&grid.backend, &grid.judge_model, grid.unrecorded_calls));
                let is_alike = spec.learned() == Learned::Now && then == today;
                is_comparable.insert(since.clone(), is_alike && state.status == SuiteRunStatus::Completed);
            }
            if let Some(passed) =
                Tally::of(results.iter().flat_map(|it| &it.result)).mostly_passes().filter(|_| is_comparable[since])
            {
                regressions.extend(passed.then(|| Regression { of: of.clone(), since: since.clone() }));
                break;
            }
        }
    }
    Ok(regressions)
}
