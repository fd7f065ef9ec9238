//! Starting and stopping a node's background work.

use studio_domain::{CommandError, Problem, problem};
use studio_telemetry::Collector;
use tokio::task::JoinSet;

use crate::access::{login, people, push};
use crate::backends::{servers, studio_yaml};
use crate::cluster::heartbeat;
use crate::hermes::{gateway, revisions};
use crate::history::{erasure, fingerprints};
use crate::projects::checkpoints::storage;
use crate::projects::{undo, worktrees};
use crate::spending::budgets;
use crate::storage::{backups, restore, retention};
use crate::teams::{card_starter, dispatches};
use crate::workspace::{terminals, trash};
use crate::{Context, Error, Principal, Result, Studio, chat, jobs, replay, triggers};

pub struct Workers {
    ctx: Context,
    tasks: JoinSet<()>,
}

impl Workers {
    pub async fn start(studio: &Studio) -> Result<Self> {
        let ctx = studio.context(Principal::System);
        require_readable_studio_yaml(&ctx).await?;
        if !login::is_login_needed(&ctx).await? && !people::is_alone(&ctx).await? {
            return Err(CommandError::Invalid(problem::people_need_login()).into());
        }
        // Releasing also clears out the leases of nodes that have died.
        ctx.store().leases.release(&ctx.state().node_id).await?;
        require_shared_secret_key(&ctx).await?;
        restore::finish(&ctx).await?;
        // Other nodes must see this one alive before it claims anything.
        heartbeat::renew_lease(&ctx).await?;

        // A turn that came first would record the files of an unfinished undo as someone else's changes.
        undo::apply::finish_abandoned(&ctx).await;

        let mut tasks = JoinSet::new();
        tasks.spawn(heartbeat::run_heartbeat(ctx.clone()));
        tasks.spawn(servers::run_backend_workers(ctx.clone()));
        tasks.spawn(studio_yaml::run_agents_and_bots(ctx.clone()));
        tasks.spawn(chat::runner::scheduler::run_scheduler(ctx.clone()));
        tasks.spawn(dispatches::run_dispatcher(ctx.clone()));
        tasks.spawn(card_starter::run_card_starter(ctx.clone()));
        tasks.spawn(erasure::remove_outdated_copies(ctx.clone()));
        tasks.spawn(erasure::clean_files_after_removals(ctx.clone()));
        tasks.spawn(budgets::run_budget_watcher(ctx.clone()));
        tasks.spawn(jobs::scheduler::run_job_scheduler(ctx.clone()));
        tasks.spawn(jobs::runner::run_job_runner(ctx.clone()));
        tasks.spawn(jobs::delivery::run_deliveries(ctx.clone()));
        tasks.spawn(jobs::gateway_sync::run_gateway_sync(ctx.clone()));
        tasks.spawn(triggers::run_triggers(ctx.clone()));
        tasks.spawn(triggers::run_webhooks(ctx.clone()));
        tasks.spawn(revisions::run_revision_watcher(ctx.clone()));
        tasks.spawn(replay::driver::run_suite_driver(ctx.clone()));
        tasks.spawn(trash::run_trash_sweeper(ctx.clone()));
        tasks.spawn(push::delivery::run_push_delivery(ctx.clone()));
        tasks.spawn(terminals::close_those_of_former_admins(ctx.clone()));
        tasks.spawn(backups::run_backups(ctx.clone()));
        tasks.spawn(retention::run_retention(ctx.clone()));
        tasks.spawn(storage::run_pruner(ctx.clone()));
        tasks.spawn(undo::apply::run_recovery(ctx.clone()));
        tasks.spawn(worktrees::run_leftover_removal(ctx.clone()));
        tasks.spawn(fingerprints::run_fingerprint_expiry(ctx.clone()));
        tasks.spawn(gateway::run_gateway_supervisor(ctx.clone()));
        if let Some(collector) =
            Collector::from_environment().map_err(|why| CommandError::Invalid(Problem::from_text(why)))?
        {
            tasks.spawn(chat::telemetry::run_span_exporter(ctx.clone(), collector));
        }
        Ok(Self { ctx, tasks })
    }

    /// Workers run for ever, so this returns only if one has panicked.
    pub async fn failure(&mut self) -> Error {
        Error::Internal(format!("a background task has ended: {:?}", self.tasks.join_next().await))
    }

    /// Stops the workers and releases this node's runs. The runs continue at the gateway, and the next node picks them
    /// up.
    pub async fn stop(mut self) -> Result<()> {
        terminals::close_all(&self.ctx).await;
        self.tasks.shutdown().await;
        Ok(self.ctx.store().leases.release(&self.ctx.state().node_id).await?)
    }
}

/// A mistake in Hermes's own config does not stop the start, because Settings is where it can be put right.
async fn require_readable_studio_yaml(ctx: &Context) -> Result<()> {
    let loaded = studio_yaml::reload(ctx).await?;
    match &loaded.problem {
        Some(problem) if loaded.path == ctx.config().studio_yaml => {
            Err(CommandError::Invalid(Problem::from_text(problem)).into())
        }
        _ => Ok(()),
    }
}

/// Refuses to join other nodes with a key that cannot read the stored secrets. A node that is alone starts anyway, so
/// that the secrets can be entered again.
async fn require_shared_secret_key(ctx: &Context) -> Result<()> {
    let Some(id) = ctx.store().unreadable_secrets().await?.pop() else { return Ok(()) };
    let error = studio_store::Error::UnreadableSecret(id);
    if !ctx.store().leases.live_nodes().await?.is_empty() {
        return Err(CommandError::Invalid(problem::node_lacks_key(&error)).into());
    }
    tracing::error!("{error}");
    Ok(())
}
