//! Commands on missions.

use studio_domain::budget::{Cap, Period, Scope};
use studio_domain::dispatch::{Dispatch, DispatchCommand, Mission, Order, PlannedTask, Purpose, planning};
use studio_domain::session::Team;
use studio_domain::{DispatchId, Refusal, SessionKey};
use studio_store::{Change, Commit, Origin};

use crate::engine::{Advance, Subject, halt};
use crate::{Error, Result, Studio};

const MAX_PARALLEL: usize = 5;

pub struct MissionOrder {
    pub goal: String,
    pub mission: Mission,
    /// The names or specialties of the agents that may work on it.
    pub personas: Vec<String>,
    pub max_parallel: usize,
    pub step_seconds: u64,
    /// For a budget that holds from its first run.
    pub limit_usd: Option<f64>,
    pub limit_tokens: Option<u64>,
}

impl Studio {
    /// The orchestrator's run is requested in the same change.
    pub async fn start_mission(&self, origin: &Origin, asked: &MissionOrder) -> Result<Commit> {
        let decide = |change: Change| async {
            let library = self.projections.read().await?.library().await?;
            let agent = |name: &String| match library.find(name) {
                Some((id, _)) => Ok(id.clone()),
                None => {
                    Err(Refusal::Invalid(format!("personas: no agent is named {name:.100}, or has that specialty")))
                }
            };
            let mut agents = asked.personas.iter().map(agent).collect::<Result<Vec<_>, _>>()?;
            agents.sort();
            agents.dedup();
            let order = Order {
                goal: asked.goal.clone(),
                purpose: Purpose::Mission(Mission { agents, ..asked.mission.clone() }),
                max_parallel: asked.max_parallel.min(MAX_PARALLEL),
                step_seconds: asked.step_seconds,
            };
            let advance = Advance::start(self, change, Subject::Mission, order, vec![planning()]).await?;
            let Mission { backend, orchestrator_model, worker_model, supervised, .. } = &asked.mission;
            self.require_backend(backend).await?;
            self.require_model(backend, orchestrator_model.as_deref()).await?;
            self.require_model(backend, worker_model.as_deref()).await?;
            if *supervised {
                self.require_supervision(backend).await?;
            }
            let (scope_id, mut change) = (Some(advance.id.to_string()), advance.finish().await?);
            if asked.limit_usd.is_some() || asked.limit_tokens.is_some() {
                let cap = Cap {
                    scope: Scope::Mission,
                    scope_id,
                    period: Period::Total,
                    timezone: "UTC".into(),
                    limit_usd: asked.limit_usd,
                    limit_tokens: asked.limit_tokens,
                };
                self.add_budget(&mut change, cap).await?;
            }
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    /// With `tasks`, they replace the orchestrator's.
    pub async fn approve_plan(
        &self,
        origin: &Origin,
        id: &DispatchId,
        tasks: Option<&[PlannedTask]>,
    ) -> Result<Commit> {
        let decide = |change: Change| async {
            let mut advance = Advance::resume(self, change, id, self.store.load(Dispatch::stream(id)).await?).await?;
            let steps = match tasks {
                Some(tasks) => Some(advance.steps_of(tasks).await??),
                None => None,
            };
            advance.decide(DispatchCommand::Approve(steps)).await?;
            advance.finish().await
        };
        self.store.commit(origin, decide).await
    }

    /// Deletes those of the sessions that exist, and stops the missions that they work for.
    pub async fn dismiss(&self, origin: &Origin, keys: &[SessionKey]) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let (reader, mut stopped) = (self.projections.read().await?, Vec::new());
            for key in keys.iter().collect::<std::collections::BTreeSet<_>>() {
                let Some(session) = reader.session(key).await? else { continue };
                if let Some(Team::Mission { mission }) = session.team
                    && !stopped.contains(&mission)
                {
                    halt(&mut change, &mission).await?;
                    stopped.push(mission);
                }
                self.end_session(&mut change, key).await?;
            }
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }
}
