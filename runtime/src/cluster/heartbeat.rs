//! Telling the other nodes that this one is alive.

use studio_store::LEASE_RENEWAL;

use crate::{Context, Result};

pub(crate) async fn renew_lease(ctx: &Context) -> Result<bool> {
    let node = &ctx.state().node_id;
    Ok(ctx.store().leases.hold(&format!("node/{node}"), node).await?)
}

pub(crate) async fn run_heartbeat(ctx: Context) {
    loop {
        tokio::time::sleep(LEASE_RENEWAL).await;
        if let Err(error) = renew_lease(&ctx).await {
            tracing::warn!("this node's lease could not be renewed: {error}");
        }
    }
}
