//! Why unfinished work is waiting.

use std::collections::HashMap;

use serde::Serialize;
use studio_domain::DispatchId;
use studio_domain::jobs::job::JobRunWork;
use studio_domain::teams::crew::CrewStatus;
use studio_domain::teams::dispatch::DispatchPurpose;
use utoipa::ToSchema;

use super::dispatches::DispatchRow;
use crate::chat::runs::RunRow;
use crate::jobs::job_list::JobRow;
use crate::{Reader, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, serde::Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WaitReason {
    /// A person has to answer a request.
    Approval,
    /// A person has to answer a question.
    Question,
    /// The gateway was lost, and has to come back.
    Gateway,
    /// A person has to approve the plan.
    Review,
    /// A budget holds the work.
    Budget,
    /// The backend or the session is busy with other turns.
    Queue,
    /// The crew is paused.
    Resumption,
}

impl WaitReason {
    /// Whether only the user can end the wait.
    pub fn needs_user(self) -> bool {
        !matches!(self, Self::Gateway | Self::Queue)
    }

    /// The reason for work that has these open runs. `None` if one of them is running and none needs a person.
    fn among(open: &[&RunRow]) -> Option<Self> {
        let reasons: Vec<_> = open.iter().filter(|run| run.ended_at.is_none()).map(|run| run.wait_reason()).collect();
        let by_urgency = [
            Some(Self::Approval),
            Some(Self::Question),
            None,
            Some(Self::Budget),
            Some(Self::Gateway),
            Some(Self::Queue),
        ];
        by_urgency.into_iter().find(|reason| reasons.contains(reason)).flatten()
    }
}

impl Reader<'_> {
    /// The reason for each of these dispatches that is waiting.
    pub async fn dispatch_waits(&self, rows: &[DispatchRow]) -> Result<HashMap<DispatchId, WaitReason>> {
        let open: Vec<_> = rows.iter().filter(|row| row.ending.is_none() && !row.stop_requested).collect();
        let runs = if open.is_empty() { Vec::new() } else { self.open_runs(None).await? };
        let mut waits = HashMap::new();
        for row in open {
            let its_runs: Vec<_> = runs.iter().filter(|run| run.dispatch.as_ref() == Some(&row.id)).collect();
            let wait = match &row.spec.purpose {
                _ if row.in_review => Some(WaitReason::Review),
                DispatchPurpose::Crew { crew, .. } if its_runs.is_empty() => self
                    .crew(crew)
                    .await?
                    .filter(|crew| crew.status == CrewStatus::Paused)
                    .map(|_| WaitReason::Resumption),
                _ => WaitReason::among(&its_runs),
            };
            if let Some(wait) = wait {
                waits.insert(row.id.clone(), wait);
            }
        }
        Ok(waits)
    }

    /// Why the job's current run is waiting, if it is.
    pub async fn job_wait(&self, row: &JobRow) -> Result<Option<WaitReason>> {
        let Some(running) = &row.job.running else { return Ok(None) };
        Ok(match &running.work {
            Some(JobRunWork::Run { .. }) => {
                self.get::<RunRow>(running.job_run.as_str()).await?.and_then(|run| WaitReason::among(&[&run]))
            }
            Some(JobRunWork::Dispatch { id }) => {
                self.dispatch_waits(self.get::<DispatchRow>(id.as_str()).await?.as_slice()).await?.remove(id)
            }
            None => None,
        })
    }
}
