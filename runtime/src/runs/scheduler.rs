//! Decides which runs begin, and takes over those whose owner is gone. Every node does this; a
//! claim is an event, so the version check picks one winner.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use studio_domain::backend::server_of;
use studio_domain::output::{Output, OutputCommand};
use studio_domain::run::{Run, RunCommand};
use studio_domain::{Actor, Refusal, RunId};
use studio_projections::runs::RunRow;
use studio_store::{Change, Origin};
use tokio::task::{AbortHandle, JoinSet};

use super::runner;
use crate::{Result, Studio};

/// Leases lapse and budgets begin a new day without an event, so the runs are also looked over this often.
const PATROL: Duration = Duration::from_secs(1);

pub(crate) async fn schedule(studio: Studio) {
    let mut tail = studio.store.tail_from_now();
    let mut scheduler = Scheduler { studio, runners: JoinSet::new(), running: HashMap::new() };
    loop {
        let seen = *scheduler.studio.store.watch_head().borrow();
        if let Err(error) = scheduler.pass().await {
            tracing::warn!("runs are not being started: {error}");
            tokio::time::sleep(PATROL).await;
        }
        let news = tail.wait_for(|entry| {
            entry.position > seen && matches!(entry.stream_type.as_str(), "run" | "budget" | "pricing")
        });
        tokio::select! {
            _ = news => {}
            () = tokio::time::sleep(PATROL) => {}
        }
    }
}

struct Scheduler {
    studio: Studio,
    runners: JoinSet<()>,
    running: HashMap<RunId, AbortHandle>,
}

impl Scheduler {
    async fn pass(&mut self) -> Result<()> {
        // In this order, a runner that has finished is seen with its run ended, and an owner with its lease.
        while self.runners.try_join_next().is_some() {}
        self.running.retain(|_, runner| !runner.is_finished());
        let reader = self.studio.projections.read().await?;
        let open = reader.open_runs(None).await?;
        // A hold or a release is news, so another pass follows.
        if open.is_empty() || self.studio.is_draining() || self.studio.hold_to_budgets(&reader, &open).await? {
            return Ok(());
        }
        let mut others = self.studio.store.leases.live_nodes().await?;
        others.retain(|node| *node != self.studio.id);

        // A run of our own without a runner is an orphan too: its runner failed, and recovery starts afresh.
        let orphans = open.iter().filter(|run| run.owner.as_ref().is_some_and(|owner| !others.contains(owner)));
        let (backends, default) = (self.studio.backends().await?, self.studio.config.max_runs);
        let limit = |id: &str| backends.added.get(id).map_or(default, |server| server.max_runs as usize);
        for run in orphans.chain(admit(&open, limit)) {
            if !self.running.contains_key(&run.id) {
                self.claim(run).await?;
            }
        }
        Ok(())
    }

    async fn claim(&mut self, run: &RunRow) -> Result<()> {
        let (store, node) = (&self.studio.store, &self.studio.id);
        let decide = |mut change: Change| async {
            let claim = RunCommand::Claim { node: node.clone(), after: run.tenure };
            change.execute(Run::stream(&run.id, &run.session_key), claim).await?;
            if run.owner.is_some() {
                change.execute(Output::stream(&run.id, &run.session_key), OutputCommand::HandOver).await?;
            }
            Ok(change)
        };
        match store.commit(&Origin::following(Actor::system(), &run.correlation_id, run.position), decide).await {
            Ok(claimed) => {
                let ours = RunRow { tenure: run.tenure + 1, ..run.clone() };
                let runner = self.runners.spawn(runner::carry_out(self.studio.clone(), ours, claimed));
                self.running.insert(run.id.clone(), runner);
                Ok(())
            }
            // Another node was quicker, or the run was stopped.
            Err(studio_store::Error::Refused(Refusal::Conflict(_))) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}

/// The queued runs that may begin, given all open runs in the order of their requests.
///
/// Nodes need not agree on the present. A run that an older view admits is admitted by every newer
/// one too, since a run moves up only when one ahead of it leaves. So together they keep the limit.
fn admit(open: &[RunRow], limit: impl Fn(&str) -> usize) -> impl Iterator<Item = &RunRow> {
    let (mut sessions, mut taken) = (HashSet::new(), HashMap::<&str, usize>::new());
    open.iter()
        .filter(|run| run.owner.is_some())
        .for_each(|run| *taken.entry(server_of(&run.backend)).or_default() += 1);
    let mut queue: Vec<_> = open.iter().filter(|run| sessions.insert(&run.session_key)).collect();
    queue.sort_by_key(|run| run.queued);
    queue.into_iter().filter(|run| run.owner.is_none() && run.hold.is_none()).filter(move |run| {
        let place = taken.entry(server_of(&run.backend)).or_default();
        *place += 1;
        *place <= limit(&run.backend)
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
            "queued": number, "latest": number,
            "status": "queued", "backend": (session % 2).to_string(), "tenure": 0, "stop_requested": false,
            "requested_at": 0, "updated_at": 0,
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
            let (mut open, mut views) = (Vec::<RunRow>::new(), vec![Vec::new()]);
            for (number, (action, session, first, second)) in steps.into_iter().enumerate() {
                match action {
                    0 => open.push(queued(number, session)),
                    1 if !open.is_empty() => drop(open.remove(first.index(open.len()))),
                    _ => {
                        let view: &Vec<RunRow> = &views[views.len() - 1 - first.index(views.len().min(8))];
                        let admitted: Vec<_> = admit(view, |_| limit).collect();
                        let chosen = (!admitted.is_empty()).then(|| &second.get(&admitted).id);
                        if let Some(run) = open.iter_mut().find(|run| Some(&run.id) == chosen) {
                            run.owner = Some(NodeId::new("some node"));
                        }
                    }
                }
                views.push(open.clone());
                for backend in ["0", "1"] {
                    prop_assert!(open.iter().filter(|run| run.owner.is_some() && run.backend == backend).count() <= limit);
                }
                for (index, run) in open.iter().enumerate().filter(|(_, run)| run.owner.is_some()) {
                    prop_assert!(open[..index].iter().all(|earlier| earlier.session_key != run.session_key));
                }
                let idle = open.iter().all(|run| run.owner.is_none());
                prop_assert!(open.is_empty() || !idle || admit(&open, |_| limit).next().is_some());
            }
        }
    }
}
