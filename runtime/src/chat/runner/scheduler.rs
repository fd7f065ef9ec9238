//! Decides which runs begin, and takes over those whose owner is gone. Every node does this; a
//! claim is an event, so the version check picks one winner.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use studio_domain::backends::backend::server_of;
use studio_domain::chat::output::{Output, OutputCommand};
use studio_domain::chat::run::{Run, RunCommand};
use studio_domain::spending::budget::Budget;
use studio_domain::spending::pricing::Pricing;
use studio_domain::{Actor, Aggregate, CommandError, RunId};
use studio_projections::chat::runs::RunRow;
use studio_store::{Change, CommandOrigin, now};
use tokio::task::{AbortHandle, JoinSet};

use super::execute;
use crate::backends::connection::monitor;
use crate::backends::servers;
use crate::cluster::drain;
use crate::jobs::waits;
use crate::spending::budgets;
use crate::{Context, Result};

/// The runs are also checked this often, because no event marks an expired lease or a budget's new day.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) async fn run_scheduler(ctx: Context) {
    let mut tail = ctx.store().tail_from_now();
    let mut scheduler = Scheduler { ctx, runners: JoinSet::new(), running: HashMap::new() };
    loop {
        let seen = *scheduler.ctx.store().watch_head().borrow();
        if let Err(error) = scheduler.start_due_runs().await {
            tracing::warn!("runs are not being started: {error}");
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        let relevant_event = tail.wait_for(|entry| {
            entry.position > seen && matches!(entry.stream_type.as_str(), Run::TYPE | Budget::TYPE | Pricing::TYPE)
        });
        tokio::select! {
            _ = relevant_event => {}
            Some(_) = scheduler.runners.join_next() => {}
            () = tokio::time::sleep(POLL_INTERVAL) => {}
        }
    }
}

struct Scheduler {
    ctx: Context,
    runners: JoinSet<()>,
    running: HashMap<RunId, AbortHandle>,
}

impl Scheduler {
    async fn start_due_runs(&mut self) -> Result<()> {
        // The order of these reads matters. A finished runner is then seen with its run ended, and an owner with its
        // lease.
        while self.runners.try_join_next().is_some() {}
        self.running.retain(|_, runner| !runner.is_finished());
        let reader = self.ctx.read().await?;
        let open_runs = reader.open_runs(None).await?;
        if open_runs.is_empty() {
            self.ctx.state().wanted_places.send_replace(HashSet::new());
            return Ok(());
        }
        // Ending a wait, or holding or releasing a run, appends an event, which triggers another check.
        if drain::is_draining(&self.ctx)
            || self.end_expired_waits(&open_runs).await?
            || budgets::hold_to_budgets(&self.ctx, &reader, &open_runs).await?
        {
            return Ok(());
        }
        waits::end_long_holds(&self.ctx, &open_runs).await?;
        let mut other_nodes = self.ctx.store().leases.live_nodes().await?;
        other_nodes.retain(|node| *node != self.ctx.state().node_id);

        // A run of our own without a runner is an orphan too: its runner failed, and recovery starts afresh.
        let orphans =
            open_runs.iter().filter(|run| run.claimed_by.as_ref().is_some_and(|owner| !other_nodes.contains(owner)));
        let backends = servers::load(&self.ctx).await?;
        let default = self.ctx.config().max_runs;
        let limit = |id: &str| backends.added.get(id).map_or(default, |server| server.max_runs as usize);
        let (admitted, left_waiting) = admit(&open_runs, limit);
        let wanted: HashSet<_> = left_waiting.iter().map(|run| server_of(&run.backend).to_owned()).collect();
        self.ctx.state().wanted_places.send_if_modified(|known| std::mem::replace(known, wanted.clone()) != wanted);
        // A parked turn needs no place in order to end.
        let stopped = open_runs.iter().filter(|run| run.parked.is_some() && run.stop_requested);
        for run in orphans.chain(stopped).chain(admitted) {
            if !self.running.contains_key(&run.id) && !self.waits_for_gateway(run) {
                self.claim(run).await?;
            }
        }
        Ok(())
    }

    fn waits_for_gateway(&self, run: &RunRow) -> bool {
        let connection = monitor::last_known_connection(&self.ctx, server_of(&run.backend));
        run.parked.is_some() && !run.stop_requested && connection.is_some_and(|connection| connection.is_away())
    }

    /// Returns whether there was such a wait.
    async fn end_expired_waits(&self, open_runs: &[RunRow]) -> Result<bool> {
        let now = now();
        let is_due =
            |run: &&RunRow| run.is_gated && run.wait.and_then(|wait| wait.expires_at).is_some_and(|at| at <= now);
        for run in open_runs.iter().filter(is_due) {
            let origin =
                CommandOrigin::caused_by(Actor::system(), &run.correlation_id, run.latest).on_behalf_of(&run.user);
            self.ctx
                .store()
                .execute(&origin, Run::stream(&run.id, &run.session_key), RunCommand::Expire { now })
                .await?;
        }
        Ok(open_runs.iter().any(|run| is_due(&run)))
    }

    async fn claim(&mut self, run: &RunRow) -> Result<()> {
        let store = self.ctx.store();
        let node = &self.ctx.state().node_id;
        let decide = |mut change: Change| async {
            let claim = RunCommand::Claim { node: node.clone(), after: run.claim_number };
            change.execute(Run::stream(&run.id, &run.session_key), claim).await?;
            if run.claimed_by.is_some() {
                change.execute(Output::stream(&run.id, &run.session_key), OutputCommand::HandOver).await?;
            }
            Ok(change)
        };
        match store
            .commit(
                &CommandOrigin::caused_by(Actor::system(), &run.correlation_id, run.position).on_behalf_of(&run.user),
                decide,
            )
            .await
        {
            Ok(claimed) => {
                let claimed_run = RunRow { claim_number: run.claim_number + 1, ..run.clone() };
                let runner = self.runners.spawn(execute::execute(self.ctx.clone(), claimed_run, claimed));
                self.running.insert(run.id.clone(), runner);
                Ok(())
            }
            // Another node was quicker, or the run was stopped.
            Err(studio_store::Error::Refused(CommandError::Conflict(_))) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}

/// The ready runs that may begin and those that lack a place, given all open runs in the order of their requests.
///
/// Nodes may see the log at different positions. A run that an older view admits is admitted by every newer one too,
/// because a run moves up only when one ahead of it leaves. The nodes therefore keep the limit between them.
fn admit(open_runs: &[RunRow], limit: impl Fn(&str) -> usize) -> (Vec<&RunRow>, Vec<&RunRow>) {
    let mut taken = HashMap::<&str, usize>::new();
    for run in open_runs.iter().filter(|run| run.claimed_by.is_some()) {
        *taken.entry(server_of(&run.backend)).or_default() += 1;
    }
    // Only the first open run of each session can start.
    let mut sessions = HashSet::new();
    let mut queue: Vec<_> = open_runs.iter().filter(|run| sessions.insert(&run.session_key)).collect();
    queue.sort_by_key(|run| run.queued);
    queue.into_iter().filter(|run| run.is_ready()).partition(|run| {
        let count = taken.entry(server_of(&run.backend)).or_default();
        *count += 1;
        *count <= limit(&run.backend)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::RngSeed;
    use serde_json::json;
    use studio_domain::NodeId;

    use super::*;

    fn queued(number: usize, session: u8) -> RunRow {
        serde_json::from_value(json!({
            "id": number.to_string(), "session_key": session.to_string(), "position": number, "correlation_id": "",
            "queued": number, "latest": number, "user": "owner",
            "status": "queued", "backend": (session % 2).to_string(), "tenure": 0, "stop_requested": false,
            "requested_at": 0, "updated_at": 0, "is_compacting": false, "has_review": false,
        }))
        .unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn nodes_with_stale_views_keep_the_limit_and_each_sessions_order(
            steps in prop::collection::vec((0..4u8, 0..5u8, any::<Index>(), any::<Index>()), 1..120),
            limit in 1..4usize,
        ) {
            let mut open_runs = Vec::<RunRow>::new();
            let mut views = vec![Vec::new()];
            for (number, (action, session, first, second)) in steps.into_iter().enumerate() {
                match action {
                    0 => open_runs.push(queued(number, session)),
                    1 if !open_runs.is_empty() => drop(open_runs.remove(first.index(open_runs.len()))),
                    _ => {
                        let view: &Vec<RunRow> = &views[views.len() - 1 - first.index(views.len().min(8))];
                        let admitted = admit(view, |_| limit).0;
                        let chosen = (!admitted.is_empty()).then(|| &second.get(&admitted).id);
                        if let Some(run) = open_runs.iter_mut().find(|run| Some(&run.id) == chosen) {
                            run.claimed_by = Some(NodeId::new("some node"));
                        }
                    }
                }
                views.push(open_runs.clone());
                for backend in ["0", "1"] {
                    let running = open_runs.iter().filter(|run| run.claimed_by.is_some() && run.backend == backend);
                    prop_assert!(running.count() <= limit);
                }
                for (index, run) in open_runs.iter().enumerate().filter(|(_, run)| run.claimed_by.is_some()) {
                    prop_assert!(open_runs[..index].iter().all(|earlier| earlier.session_key != run.session_key));
                }
                let idle = open_runs.iter().all(|run| run.claimed_by.is_none());
                prop_assert!(open_runs.is_empty() || !idle || !admit(&open_runs, |_| limit).0.is_empty());
            }
        }
    }
}
