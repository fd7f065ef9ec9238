//! Winding a node down without cutting short what no other node could pick up.

use std::sync::atomic::Ordering;
use std::time::Duration;

use crate::{Result, Studio};

impl Studio {
    pub fn is_draining(&self) -> bool {
        self.draining.load(Ordering::Relaxed)
    }

    /// From now on it begins no run and fires no job. This returns once the rest can be left to another node.
    pub async fn drain(&self) {
        self.draining.store(true, Ordering::Relaxed);
        while self.has_work_of_its_own().await.unwrap_or(false) {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    /// A turn at a gateway goes on without this node. Any other ends with it, as does a job's script.
    async fn has_work_of_its_own(&self) -> Result<bool> {
        let reader = self.projections.read().await?;
        for run in reader.open_runs(None).await?.iter().filter(|run| run.owner.as_ref() == Some(&self.id)) {
            if !self.connection_to(&run.backend).await.findings.runs {
                return Ok(true);
            }
        }
        let running = reader.running_jobs().await?.into_iter().filter_map(|row| row.job.running);
        Ok(running.into_iter().any(|running| running.node == self.id && running.work.is_none()))
    }
}
