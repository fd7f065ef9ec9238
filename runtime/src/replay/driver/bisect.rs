//! Making a bisection's moves.

use std::collections::BTreeSet;

use studio_domain::replay::bisection::{BisectionEnding, BisectionMove};
use studio_domain::replay::suite::SuiteGrid;
use studio_domain::replay::suite_run::{SuiteRun, SuiteRunCause, SuiteRunEvent, SuiteRunSpec, SuiteRunStatus};
use studio_domain::{Position, SuiteRunId};
use studio_projections::replay::suite_runs::SuiteRunRow;
use studio_store::{Change, Entry, new_id};

use super::origin_of;
use crate::replay::suite_runs::{self, tallies};
use crate::{Context, Error, Result};

pub(super) async fn make_next_move(ctx: &Context, row: &SuiteRunRow) -> Result<()> {
    let Some(bisection) = row.state.open_bisection() else { return Ok(()) };
    let (event, step) = match bisection.next_move() {
        BisectionMove::End(ending) => (SuiteRunEvent::BisectionEnded { ending }, None),
        BisectionMove::WaitFor(step) => (outcome_of(ctx, row, step).await?, None),
        BisectionMove::Try(applied, position) => {
            let run = SuiteRunId::new(new_id());
            (SuiteRunEvent::BisectionStepBegan { applied, run: run.clone() }, Some((run, step_at(row, position))))
        }
    };
    let decide = |mut change: Change| async {
        let mut run = change.load(SuiteRun::stream(&row.id)).await?;
        if run.bisection == row.state.bisection {
            change.decide(&mut run, event.clone()).await?;
            if let Some((id, spec)) = step.clone() {
                change.execute(SuiteRun::stream(&id), SuiteRunEvent::Started { spec }).await?;
            }
        }
        Ok::<_, Error>(change)
    };
    let origin = origin_of(row).on_behalf_of(row.bisected_by.as_ref().unwrap_or(&row.user));
    ctx.store().commit(&origin, decide).await.map(drop)
}

/// A run of the regressed cases, on the models and agents that they regressed on.
fn step_at(row: &SuiteRunRow, position: Position) -> SuiteRunSpec {
    fn distinct<T: Ord>(all: impl Iterator<Item = T>) -> Vec<T> {
        Vec::from_iter(all.collect::<BTreeSet<_>>())
    }
    let regressed = || row.state.regressions.iter().map(|regression| &regression.of);
    SuiteRunSpec {
        suite: row.spec.suite.clone(),
        cause: SuiteRunCause::Bisection { of: row.id.clone(), position },
        cases: distinct(regressed().map(|of| of.case_id.clone())),
        grid: SuiteGrid {
            models: distinct(regressed().filter_map(|of| of.variant.model.clone())),
            agents: distinct(regressed().filter_map(|of| of.variant.agent_id.clone())),
            ..row.spec.grid.clone()
        },
    }
}

/// Waits for a step to end.
async fn outcome_of(ctx: &Context, row: &SuiteRunRow, step: &SuiteRunId) -> Result<SuiteRunEvent> {
    let mut tail = ctx.store().tail(ctx.store().head().await?, None);
    while suite_runs::find(&ctx.read().await?.without_timeout(), step).await?.is_running() {
        tail.wait_for(|entry: &Entry| entry.stream_id == step.as_str()).await;
    }
    let reader = ctx.read().await?.without_timeout();
    let (status, case_runs) = (suite_runs::find(&reader, step).await?.state.status, reader.case_runs_in(step).await?);
    let tallies = tallies(&case_runs);
    let passes: Vec<_> = row.state.regressions.iter().filter_map(|it| tallies.get(&it.of)?.mostly_passes()).collect();
    Ok(match status {
        SuiteRunStatus::Cancelled => SuiteRunEvent::BisectionEnded { ending: BisectionEnding::Stopped },
        _ if passes.is_empty() => SuiteRunEvent::BisectionEnded { ending: BisectionEnding::Undecided },
        _ => SuiteRunEvent::BisectionStepEnded { is_broken: passes.contains(&false) },
    })
}
