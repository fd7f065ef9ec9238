//! Keeps prompts and keys from going to the wrong provider. A gateway remembers every variable that it has read from
//! `.env` until it ends, so removing a key from the file does not remove it from the gateway.

use std::collections::BTreeSet;
use std::time::UNIX_EPOCH;

use studio_agents::AcpAgent;
use studio_domain::backends::backend;
use studio_domain::chat::run::{Failure, FailureCause};
use studio_domain::hermes::host_events::{Host, HostEvent, HostEventType};
use studio_domain::{Actor, Event, EventType, Millis, Position, Problem, problem};
use studio_host::hermes::home::HermesHome;
use studio_host::hermes::key_names::{self, is_secret};
use studio_host::hermes::profiles::DEFAULT;
use studio_host::hermes::providers::Provider;
use studio_host::hermes::{config, gateway, nous_login};
use studio_store::{Change, CommandOrigin, Filter, new_id, now};

use super::{homes, turn_checks};
use crate::backends::connection::Connection;
use crate::effects::run_blocking;
use crate::{Context, Error, Result};

fn of_types(types: &[EventType<'_>]) -> Filter {
    Filter { event_types: types.iter().copied().map(String::from).collect(), ..Filter::default() }
}

/// Records the secrets that something other than Studio has removed from the default profile's `.env`.
pub(crate) async fn record_removed_keys(ctx: &Context) -> Result<()> {
    let read_difference = || {
        let home = ctx.config().hermes_home.clone();
        // A file that cannot be read is reported where it is shown.
        run_blocking(move || Ok(key_names::difference(&home).ok().flatten()))
    };
    if read_difference().await?.is_none() {
        return Ok(());
    }
    // One of Studio's own commands may have written `.env` and not yet saved the names of its keys, so wait for it.
    let _held = ctx.state().tracked_homes.lock().await;
    let Some(difference) = read_difference().await? else { return Ok(()) };
    let variables = difference.removed.clone();
    let home = ctx.config().hermes_home.clone();
    let written = difference.written.and_then(|written| written.duration_since(UNIX_EPOCH).ok());
    // The names are saved first. If that fails after recording, the same removal would be recorded at every check.
    if let Err(error) = run_blocking(move || difference.accept(&home)).await {
        tracing::debug!("the names of the keys in .env could not be noted: {error}");
        return Ok(());
    } else if variables.is_empty() {
        return Ok(());
    }
    let removal = HostEvent::ConfigChanged { profile: DEFAULT.into(), keys: Vec::new(), variables };
    let decide = |mut change: Change| async {
        change.occurred_at = written.map(|written| now().min(Millis(0) + written));
        let mut host = change.create(Host::stream(&new_id()));
        change.decide(&mut host, removal.clone()).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(&CommandOrigin::new(Actor::external("disk")), decide).await.map(drop)
}

/// The secrets that have been removed from the default profile's `.env` after a position, each with its time.
async fn key_removals(ctx: &Context, after: Position) -> Result<Vec<(String, Millis)>> {
    record_removed_keys(ctx).await?;
    let mut changed = Vec::new();
    for entry in ctx.store().read(&Filter { after, ..of_types(&[HostEventType::ConfigChanged]) }, usize::MAX).await? {
        if let Event::Host(HostEvent::ConfigChanged { profile, variables, .. }) = entry.event()?
            && profile == DEFAULT
        {
            let secrets = variables.into_iter().filter(|name| is_secret(name));
            changed.extend(secrets.map(|name| (name, entry.occurred_at())));
        }
    }
    if !changed.is_empty() {
        let home = ctx.config().hermes_home.clone();
        let now = run_blocking(move || config::variables(&home)).await?;
        changed.retain(|(name, _)| now.get(name).is_none_or(String::is_empty));
    }
    Ok(changed)
}

/// The names of the removed keys that the home's gateway still has.
pub async fn removed_keys(ctx: &Context) -> Result<BTreeSet<String>> {
    let latest =
        Filter { newest_first: true, ..of_types(&[HostEventType::GatewayStarted, HostEventType::GatewayStopped]) };
    let latest = ctx.store().read(&latest, 1).await?.pop();
    let mut removed = key_removals(ctx, latest.as_ref().map(|entry| entry.position).unwrap_or_default()).await?;
    // The log has the start time of a gateway that Studio started. For any other, only the gateway's own file has it.
    if !removed.is_empty() && latest.is_none_or(|entry| entry.event_type != HostEventType::GatewayStarted) {
        let home = ctx.config().hermes_home.clone();
        let started = run_blocking(move || Ok(gateway::started_at(&home))).await?;
        removed.retain(|(_, at)| started.is_some_and(|started| started <= at.0));
    }
    Ok(removed.into_iter().map(|(name, _)| name).collect())
}

/// Hermes also remembers its keys when it runs as an ACP agent. Returns false if it needs a restart and another turn
/// prevents that.
async fn restart_agent_for_removed_keys(ctx: &Context, id: &str, agent: &AcpAgent) -> Result<bool> {
    let started = agent.started_at().duration_since(UNIX_EPOCH).unwrap_or_default();
    if key_removals(ctx, Position::default()).await?.iter().all(|(_, at)| *at < Millis(0) + started) {
        return Ok(true);
    }
    let open_runs = ctx.unrestricted().read().await?.open_runs(None).await?;
    let is_alone = open_runs.iter().filter(|run| run.backend == id && run.claimed_by.is_some()).count() <= 1;
    if is_alone {
        agent.restart();
    }
    Ok(is_alone)
}

/// Refuses a turn that the home's gateway would send to the wrong provider, or with a key that it must not use.
pub(crate) async fn require_safe_route(
    ctx: &Context,
    id: &str,
    connection: &Connection,
    alias: Option<&str>,
) -> Result<(), Failure> {
    let unchecked = |error| Failure::new(FailureCause::Internal, problem::settings_unchecked(&error));
    let refuse = |why: Problem| Err(Failure::new(FailureCause::Rejected, problem::not_sent(&why)));
    if let Some(agent) = connection.agent().filter(|agent| agent.capabilities().is_hermes)
        && !restart_agent_for_removed_keys(ctx, id, agent).await.map_err(unchecked)?
    {
        return refuse(problem::removed_key_in_agent());
    }
    turn_checks::prepare_home(ctx, id, connection).await?;
    if !connection.is_of_home() {
        return Ok(());
    }
    let alias = alias.map(str::to_owned);
    let obstacle = async {
        let removed = removed_keys(ctx).await?;
        let find_obstacle = move |home: &homes::Home| {
            let files = HermesHome::read(&home.folder);
            let is_stored = |provider: &Provider| {
                let is_inherited = |variable: &&str| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
                provider.keys().iter().any(is_inherited) || nous_login::has_credentials(&home.folder, provider.id)
            };
            let removed_key =
                files.absent_key_variables(alias.as_deref()).into_iter().find(|name| removed.contains(name));
            let misrouted = files.misrouting(alias.as_deref(), is_stored);
            Ok(misrouted
                .map(|why| problem::mend_in_settings(&why))
                .or(removed_key.map(|name| problem::removed_key_in_gateway(&name))))
        };
        homes::find(ctx, backend::profile_of(id)).await?.read(find_obstacle).await
    };
    obstacle.await.map_err(unchecked)?.map_or(Ok(()), refuse)
}
