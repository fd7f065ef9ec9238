//! The agent's own changes to its memory and skills, while they wait for review. Hermes holds them, so this also covers
//! its review after a turn, and the turns that it has without Studio.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Map, json};
use studio_agents::Gate;
use studio_domain::backends::backend;
use studio_domain::replay::proposal::{
    LearningStore, PendingChange, Proposal, ProposalEvent, ProposalStatus, ProposedChange, ProposedFile,
};
use studio_domain::{Actor, CommandError, ProposalId, RunId, problem};
use studio_host::fs::text;
use studio_host::hermes::learned::{self, DifferentFile};
use studio_host::hermes::{config, tracked};
use studio_projections::replay::proposals::ProposalRow;
use studio_store::{Change, CommandOrigin, Commit};
use tokio::task::block_in_place;

use super::folder_copy::scratch_folder;
use crate::backends::connection::monitor;
use crate::effects::{self, EffectResult};
use crate::hermes::homes::Home;
use crate::hermes::{self, profiles};
use crate::{Context, Error, Result};

const INTERVAL: Duration = Duration::from_secs(2);
const SETTING: &str = "write_approval";

/// Whether changes to both memory and skills wait.
pub async fn are_reviewed(home: &Home) -> Result<bool> {
    let config = home.read(|home| config::read(&home.folder)).await?;
    Ok(LearningStore::ALL.iter().all(|store| config[store.name()][SETTING] == true))
}

pub async fn set_reviewed(ctx: &Context, origin: &CommandOrigin, home: &Home, enabled: bool) -> Result<Commit> {
    let patch: Map<_, _> =
        LearningStore::ALL.iter().map(|store| (store.name().to_owned(), json!({ SETTING: enabled }))).collect();
    hermes::config::patch(ctx, origin, home, BTreeMap::new(), patch.into(), BTreeMap::new()).await
}

async fn gate_of(ctx: &Context, home: &Home) -> Option<Gate> {
    let connection = monitor::connection_to(ctx, &backend::for_profile(&home.profile)).await;
    connection.gate_client().filter(|_| connection.gate.is_some() && connection.is_of_home())
}

fn id_of(home: &Home, pending: &PendingChange) -> ProposalId {
    ProposalId::new(
        &studio_host::digest(format!("{}/{}/{}", home.lineage, pending.store.name(), pending.id).as_bytes())[..32],
    )
}

/// Has Hermes make the change, or with `is_accepted` false drops it.
pub async fn settle(ctx: &Context, origin: &CommandOrigin, id: &ProposalId, is_accepted: bool) -> Result<Commit> {
    let row = ctx.read().await?.get::<ProposalRow>(id.as_str()).await?.ok_or_else(Proposal::not_found)?;
    let home = profiles::all_homes(ctx).await?.into_iter().find(|home| home.lineage == row.change.lineage);
    let home = home.ok_or(CommandError::NotFound(problem::profile_gone()))?;
    // The effect runs under the lock on the home's files, so two answers cannot both find the change pending.
    let effect = {
        let (ctx, home) = (ctx.clone(), home.clone());
        async move {
            if ctx.store().load(Proposal::stream(&row.id)).await?.status != Some(ProposalStatus::Pending) {
                return Err(CommandError::Conflict(problem::proposal_settled()).into());
            }
            if is_accepted {
                let unreachable = || CommandError::Conflict(problem::proposal_needs_gateway());
                let applied =
                    gate_of(&ctx, &home).await.ok_or_else(unreachable)?.apply_pending(&row.change.pending, None).await;
                applied
                    .map_err(|_| unreachable())?
                    .map_err(|why| CommandError::Conflict(problem::proposal_not_applied(why)))?;
            }
            let status = if is_accepted { ProposalStatus::Accepted } else { ProposalStatus::Rejected };
            ctx.store().execute(&ctx.origin(), Proposal::stream(&row.id), ProposalEvent::Settled { status }).await?;
            block_in_place(|| learned::discard(&home.folder, &row.change.pending))?;
            Ok(EffectResult::new((), None))
        }
    };
    Ok(effects::run_and_record(ctx, origin, Some(&home), effect).await?.commit)
}

/// Has Hermes make the change in a copy, and gives what that did to the files. `None` while the gateway is away.
async fn try_in_copy(
    ctx: &Context,
    home: &Home,
    pending: &PendingChange,
) -> Result<Option<(Vec<DifferentFile>, Result<(), String>)>> {
    let Some(gate) = gate_of(ctx, home).await else {
        let is_away = monitor::connection_to(ctx, &backend::for_profile(&home.profile)).await.is_away();
        return Ok((!is_away).then(|| (Vec::new(), Err(problem::proposal_needs_gateway().to_string()))));
    };
    let copy = scratch_folder(ctx, &RunId::new(id_of(home, pending).as_str()));
    let [before, after] = ["before", "after"].map(|name| copy.join(name));
    block_in_place(|| learned::copy(&home.folder, &before).and_then(|()| learned::copy(&before, &after)))?;
    let applied = gate.apply_pending(pending, Some(&after)).await;
    let files = block_in_place(|| learned::differences(&before, &after));
    tokio::fs::remove_dir_all(copy).await?;
    Ok(Some(files?).zip(applied.ok()))
}

async fn record(ctx: &Context, home: &Home, pending: PendingChange) -> Result<()> {
    let Some(summary) = block_in_place(|| learned::summary_of(&home.folder, &pending)) else { return Ok(()) };
    let Some((files, applied)) = try_in_copy(ctx, home, &pending).await? else { return Ok(()) };
    let id = id_of(home, &pending);
    let decide = |mut change: Change| async {
        let proposed = |DifferentFile { path, before, after }: &DifferentFile| {
            let [old, new] = [before, after].map(|side| side.as_deref().and_then(text::decode).unwrap_or_default());
            ProposedFile {
                path: path.clone(),
                diff: tracked::diff(&old, &new),
                blob: after.as_deref().map(|content| change.put_blob(content.into())),
            }
        };
        let files = files.iter().map(proposed).collect();
        let made = ProposedChange {
            lineage: home.lineage.clone(),
            pending: pending.clone(),
            summary: summary.clone(),
            files,
            obstacle: applied.clone().err(),
        };
        change.execute(Proposal::stream(&id), ProposalEvent::Made { change: made }).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(&CommandOrigin::new(Actor::agent()), decide).await.map(drop)
}

async fn compare_with_homes(ctx: &Context) -> Result<()> {
    let mut gone = ctx.read().await?.without_timeout().pending_proposals().await?;
    for home in profiles::all_homes(ctx).await? {
        for pending in home.read(|home| learned::pending_changes(&home.folder)).await? {
            let id = id_of(&home, &pending);
            if gone.extract_if(.., |row| row.id == id).count() > 0 {
                continue;
            }
            match ctx.store().load(Proposal::stream(&id)).await?.status {
                None => record(ctx, &home, pending).await?,
                // A node died between recording the answer and removing the change.
                Some(ProposalStatus::Accepted | ProposalStatus::Rejected) => {
                    block_in_place(|| learned::discard(&home.folder, &pending))?
                }
                Some(_) => {}
            }
        }
    }
    for row in gone {
        let settled = ProposalEvent::Settled { status: ProposalStatus::SettledElsewhere };
        match ctx.store().execute(&CommandOrigin::new(Actor::system()), Proposal::stream(&row.id), settled).await {
            Ok(_) | Err(studio_store::Error::Refused(_)) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

/// Records each change that Hermes begins to hold, and each that it no longer holds.
pub(super) async fn watch_homes(ctx: &Context) -> Result<()> {
    loop {
        if let Err(error) = compare_with_homes(ctx).await {
            tracing::warn!("the changes that wait for review are not being read: {error}");
        }
        tokio::time::sleep(INTERVAL).await;
    }
}
