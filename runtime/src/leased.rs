//! Work that one node does for all.

use studio_store::LEASE_RENEWAL;

use crate::{Result, Studio};

impl Studio {
    /// Does the work whenever this node holds the lease, for ever.
    pub(crate) async fn whenever_leased<F: Future<Output = Result<()>>>(&self, lease: &str, work: impl Fn() -> F) {
        let hold = || self.store.leases.hold(lease, &self.id);
        let keep = || async {
            while hold().await? {
                tokio::time::sleep(LEASE_RENEWAL).await;
            }
            Ok(())
        };
        loop {
            let outcome = match hold().await {
                Ok(true) => tokio::select! { lost = keep() => lost, failed = work() => failed },
                other => other.map(drop).map_err(Into::into),
            };
            if let Err(error) = outcome {
                tracing::warn!("the {lease} has paused: {error}");
            }
            tokio::time::sleep(LEASE_RENEWAL).await;
        }
    }
}
