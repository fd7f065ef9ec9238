//! Retrying a job's run, so that the new result is recorded and delivered as the first was.

use studio_domain::job::{JobCommand, JobEvent, Work};
use studio_domain::run::Run;
use studio_domain::{DispatchId, FiringId};
use studio_projections::firings::{DeliveryStatus, FiringRow};
use studio_store::{Change, Commit, Origin};

use super::JobAction;
use super::firing::SCRIPT_HEADING;
use crate::{Result, Studio};

impl Studio {
    /// A crew's run goes on from what failed. Any other is run anew.
    pub async fn retry_firing(&self, origin: &Origin, id: &FiringId) -> Result<Commit> {
        let row = self.projections.read().await?.get::<FiringRow>(id.as_str()).await?.ok_or_else(Run::not_found)?;
        match &row.work {
            Some(Work::Dispatch { id }) => self.retry_dispatch(origin, id, None).await,
            _ => self.act_on_job(origin, &row.job, JobAction::Run).await,
        }
    }

    /// If the dispatch is a job's, opens that run again. Gives its `goal` with the job's prompt as it is now.
    pub(crate) async fn reopen_firing(
        &self,
        change: &mut Change,
        dispatch: &DispatchId,
        goal: &str,
    ) -> Result<Option<String>> {
        let Some(row) = self.projections.read().await?.firing_behind(dispatch).await? else { return Ok(None) };
        let mut job = self.job_in(change, &row.job).await?;
        // The new result takes the place of one that could not be delivered.
        for failed in row.deliveries.into_iter().filter(|delivery| delivery.status == DeliveryStatus::Failed) {
            let retried = JobEvent::DeliveryRetried { firing: row.id.clone(), channel: failed.channel };
            change.decide(&mut job, JobCommand::Note(retried)).await?;
        }
        let reopen = JobCommand::Reopen { firing: row.id, dispatch: dispatch.clone(), node: self.id.clone() };
        change.decide(&mut job, reopen).await?;
        let printed = goal.find(SCRIPT_HEADING).map_or("", |start| &goal[start..]);
        Ok(job.terms().ok().filter(|terms| terms.crew.is_some()).map(|terms| format!("{}{printed}", terms.prompt)))
    }
}
