//! Work that one node does for all.

use studio_store::LEASE_RENEWAL;

use crate::{Context, Result};

/// Does the work whenever this node holds the lease, for ever.
pub(crate) async fn run_as_leader<F: Future<Output = Result<()>>>(ctx: &Context, lease: &str, work: impl Fn() -> F) {
    let hold_lease = || ctx.store().leases.hold(lease, &ctx.state().node_id);
    let renew_until_lost = || async {
        while hold_lease().await? {
            tokio::time::sleep(LEASE_RENEWAL).await;
        }
        Ok(())
    };
    loop {
        let outcome = match hold_lease().await {
            Ok(true) => tokio::select! { lost = renew_until_lost() => lost, failed = work() => failed },
            other => other.map(drop).map_err(Into::into),
        };
        if let Err(error) = outcome {
            tracing::warn!("the {lease} has paused: {error}");
        }
        tokio::time::sleep(LEASE_RENEWAL).await;
    }
}
