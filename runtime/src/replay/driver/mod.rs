//! Carries suites' runs and bisections to their ends. One node does it. All that it has done is in the log, so another
//! goes on from there.

mod bisect;
mod case_run;
mod on_change;
mod regressions;

use std::collections::HashMap;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use studio_domain::replay::suite_run::{SuiteRun, SuiteRunEvent, SuiteRunEventType};
use studio_domain::{Actor, Aggregate, SuiteRunId};
use studio_projections::replay::suite_runs::SuiteRunRow;
use studio_store::{CommandOrigin, Entry};
use tokio::task::{AbortHandle, JoinSet};

use self::case_run::CaseRunner;
use super::{proposals, suite_runs};
use crate::cluster::leader;
use crate::{Context, Result};

/// How many case runs of one suite are under way at once. It is one less than a gateway takes by default, so that a
/// person's message does not wait behind a suite.
const AT_ONCE: usize = 3;
const RETRY: Duration = Duration::from_secs(1);

pub(crate) async fn run_suite_driver(ctx: Context) {
    let work = || async {
        tokio::try_join!(drive_open_runs(&ctx), on_change::watch(&ctx), proposals::watch_homes(&ctx)).map(drop)
    };
    leader::run_as_leader(&ctx, "running of suites", work).await;
}

async fn drive_open_runs(ctx: &Context) -> Result<()> {
    let mut tail = ctx.store().tail_from_now();
    let mut drivers = JoinSet::new();
    let mut driven = HashMap::<SuiteRunId, AbortHandle>::new();
    loop {
        driven.retain(|_, driver| !driver.is_finished());
        for row in ctx.read().await?.without_timeout().open_suite_runs().await? {
            driven.entry(row.id.clone()).or_insert_with(|| drivers.spawn(drive(ctx.clone(), row.id)));
        }
        tokio::select! {
            _ = tail.wait_for(|entry| entry.stream_type == SuiteRun::TYPE) => {}
            Some(ended) = drivers.join_next() => if let Err(error) = ended {
                tracing::error!("a suite's driver has failed: {error}");
                tokio::time::sleep(RETRY).await;
            },
        }
    }
}

async fn drive(ctx: Context, id: SuiteRunId) {
    let work = async {
        let reader = ctx.read().await?.without_timeout();
        let (mut tail, row) = (ctx.store().tail(reader.position, None), suite_runs::find(&reader, &id).await?);
        let is_stop = |entry: &Entry| {
            entry.stream_id == id.as_str()
                && matches!(entry.event_type(), SuiteRunEventType::Stopped | SuiteRunEventType::BisectionEnded)
        };
        let work = async {
            if row.is_running() { run_cases(&ctx, &row).await } else { bisect::make_next_move(&ctx, &row).await }
        };
        tokio::select! { done = work => done, _ = tail.wait_for(is_stop) => Ok(()) }
    };
    if let Err(error) = work.await {
        tracing::warn!("the suite's run {id} has paused: {error}");
        tokio::time::sleep(RETRY).await;
    }
}

fn origin_of(row: &SuiteRunRow) -> CommandOrigin {
    CommandOrigin::caused_by(Actor::system(), &row.correlation_id, row.position).on_behalf_of(&row.user)
}

async fn run_cases(ctx: &Context, row: &SuiteRunRow) -> Result<()> {
    let mut left: Vec<_> = row.spec.case_runs().into_iter().map(Some).collect();
    for done in ctx.read().await?.without_timeout().case_runs_in(&row.id).await?.iter().filter(|it| it.result.is_some())
    {
        left.get_mut(done.number).and_then(Option::take);
    }
    let runners: Vec<_> = left
        .into_iter()
        .enumerate()
        .filter_map(|(number, of)| Some(CaseRunner { ctx, row, number, of: of? }))
        .collect();
    futures::stream::iter(runners).map(Ok).try_for_each_concurrent(AT_ONCE, |runner| Box::pin(runner.run())).await?;
    let completed = SuiteRunEvent::Completed { regressions: regressions::of_run(ctx, row).await? };
    Ok(ctx.store().execute(&origin_of(row), SuiteRun::stream(&row.id), completed).await.map(drop)?)
}
