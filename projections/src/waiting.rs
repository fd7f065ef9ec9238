//! Why work that is open is not moving.

use std::collections::HashMap;

use serde::Serialize;
use studio_domain::DispatchId;
use studio_domain::crew::CrewStatus;
use studio_domain::dispatch::Purpose;
use studio_domain::job::Work;
use utoipa::ToSchema;

use crate::dispatches::DispatchRow;
use crate::jobs::JobRow;
use crate::runs::{RunRow, RunStatus};
use crate::{Reader, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Wait {
    /// A person has to answer a request.
    Approval,
    /// A person has to approve its plan.
    Review,
    /// A budget holds it.
    Budget,
    /// Its backend or its session is busy with other turns.
    Queue,
    /// Its crew is paused.
    Resumption,
}

impl Wait {
    /// For work that has these open runs. `None` if one of them is running and none needs a person.
    fn among(open: &[&RunRow]) -> Option<Self> {
        let has = |status| open.iter().any(|run| run.status == status);
        if has(RunStatus::WaitingForApproval) {
            Some(Self::Approval)
        } else if has(RunStatus::Running) {
            None
        } else if open.iter().any(|run| run.hold.is_some()) {
            Some(Self::Budget)
        } else {
            has(RunStatus::Queued).then_some(Self::Queue)
        }
    }
}

impl Reader<'_> {
    /// For those of these dispatches that wait.
    pub async fn dispatch_waits(&self, rows: &[DispatchRow]) -> Result<HashMap<DispatchId, Wait>> {
        let open: Vec<_> = rows.iter().filter(|row| row.ending.is_none() && !row.stop_requested).collect();
        let runs = if open.is_empty() { Vec::new() } else { self.open_runs(None).await? };
        let mut waits = HashMap::new();
        for row in open {
            let own: Vec<_> = runs.iter().filter(|run| run.dispatch.as_ref() == Some(&row.id)).collect();
            let wait = match &row.order.purpose {
                _ if row.in_review => Some(Wait::Review),
                Purpose::Crew { crew, .. } if own.is_empty() => {
                    self.crew(crew).await?.filter(|crew| crew.status == CrewStatus::Paused).map(|_| Wait::Resumption)
                }
                _ => Wait::among(&own),
            };
            waits.extend(wait.map(|wait| (row.id.clone(), wait)));
        }
        Ok(waits)
    }

    /// For its run that is under way, if it has one.
    pub async fn job_wait(&self, row: &JobRow) -> Result<Option<Wait>> {
        let Some(running) = &row.job.running else { return Ok(None) };
        Ok(match &running.work {
            Some(Work::Run { .. }) => {
                self.get::<RunRow>(running.firing.as_str()).await?.and_then(|run| Wait::among(&[&run]))
            }
            Some(Work::Dispatch { id }) => {
                self.dispatch_waits(self.get::<DispatchRow>(id.as_str()).await?.as_slice()).await?.remove(id)
            }
            None => None,
        })
    }
}
