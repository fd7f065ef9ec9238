//! Shutting a node down without cutting short work that no other node could take over.

use std::sync::atomic::Ordering;
use std::time::Duration;

use crate::backends::connection::monitor;
use crate::{Context, Result};

pub fn is_draining(ctx: &Context) -> bool {
    ctx.state().draining.load(Ordering::Relaxed)
}

/// Stops this node from starting runs and jobs, and returns once its remaining work can be left to another node.
pub async fn drain(ctx: &Context) {
    ctx.state().draining.store(true, Ordering::Relaxed);
    while has_unrecoverable_work(ctx).await.unwrap_or(false) {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

/// A turn at a gateway continues without this node. Any other turn ends with the node, and so does a job's script.
async fn has_unrecoverable_work(ctx: &Context) -> Result<bool> {
    let reader = ctx.read().await?;
    for run in reader.open_runs(None).await?.iter().filter(|run| run.claimed_by.as_ref() == Some(&ctx.state().node_id))
    {
        if !monitor::connection_to(ctx, &run.backend).await.probe.runs {
            return Ok(true);
        }
    }
    let running = reader.running_jobs().await?.into_iter().filter_map(|row| row.job.running);
    Ok(running.into_iter().any(|running| running.node == ctx.state().node_id && running.work.is_none()))
}
