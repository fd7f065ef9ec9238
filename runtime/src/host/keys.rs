//! Keeping prompts and keys from going where they were not sent. A gateway holds each variable of `.env` that it has
//! ever read until it ends, so removing a key from the file does not take it from the gateway.

use std::collections::BTreeSet;
use std::time::UNIX_EPOCH;

use studio_agents::AcpAgent;
use studio_domain::host::{Host, HostEvent};
use studio_domain::run::{Cause, Failure};
use studio_domain::{Actor, Event, Millis, Position, backend};
use studio_host::key_names::{self, is_secret};
use studio_host::profiles::DEFAULT;
use studio_host::providers::Provider;
use studio_host::{HermesHome, config, sign_in};
use studio_store::{Change, Filter, Origin, new_id, now};

use super::on_disk;
use crate::connection::Connection;
use crate::{Error, Result, Studio};

fn of_types(types: &[&str]) -> Filter {
    Filter { event_types: types.iter().map(ToString::to_string).collect(), ..Filter::default() }
}

impl Studio {
    /// Records the secrets that something other than Studio has removed from the default profile's `.env`.
    pub(super) async fn note_removed_keys(&self) -> Result<()> {
        let look = || {
            let home = self.config.hermes_home.clone();
            // A file that cannot be read is reported where it is shown.
            on_disk(move || Ok(key_names::difference(&home).ok().flatten()))
        };
        if look().await?.is_none() {
            return Ok(());
        }
        // One of Studio's own commands may be between its write and its note.
        let _held = self.machine.homes.lock().await;
        let Some(difference) = look().await? else { return Ok(()) };
        let (variables, home) = (difference.removed.clone(), self.config.hermes_home.clone());
        let written = difference.written.and_then(|written| written.duration_since(UNIX_EPOCH).ok());
        // First, or a note that cannot be written would have the removal recorded at every look.
        if let Err(error) = on_disk(move || difference.accept(&home)).await {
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
        self.store.commit(&Origin::new(Actor::elsewhere("disk")), decide).await.map(drop)
    }

    /// The secrets that have been removed from the default profile's `.env` after a position, each with its time.
    async fn key_removals(&self, after: Position) -> Result<Vec<(String, Millis)>> {
        self.note_removed_keys().await?;
        let mut changed = Vec::new();
        for entry in self.store.read(&Filter { after, ..of_types(&["config.changed"]) }, usize::MAX).await? {
            if let Event::Host(HostEvent::ConfigChanged { profile, variables, .. }) = entry.event()?
                && profile == DEFAULT
            {
                let secrets = variables.into_iter().filter(|name| is_secret(name));
                changed.extend(secrets.map(|name| (name, entry.occurred_at())));
            }
        }
        if !changed.is_empty() {
            let home = self.config.hermes_home.clone();
            let now = on_disk(move || config::variables(&home)).await?;
            changed.retain(|(name, _)| now.get(name).is_none_or(String::is_empty));
        }
        Ok(changed)
    }

    /// Those that the home's gateway still has.
    pub async fn removed_keys(&self) -> Result<BTreeSet<String>> {
        let latest = Filter { newest_first: true, ..of_types(&["gateway.started", "gateway.stopped"]) };
        let latest = self.store.read(&latest, 1).await?.pop();
        let mut removed = self.key_removals(latest.as_ref().map(|entry| entry.position).unwrap_or_default()).await?;
        // The log tells when Studio started one. Of another's, only its own file does.
        if !removed.is_empty() && latest.is_none_or(|entry| entry.event_type != "gateway.started") {
            let home = self.config.hermes_home.clone();
            let started = on_disk(move || Ok(studio_host::gateway::started_at(&home))).await?;
            removed.retain(|(_, at)| started.is_some_and(|started| started <= at.0));
        }
        Ok(removed.into_iter().map(|(name, _)| name).collect())
    }

    /// Hermes as an ACP agent keeps its keys too. False if another turn is in the way of restarting it.
    async fn renew_agent(&self, id: &str, agent: &AcpAgent) -> Result<bool> {
        let started = agent.started_at().duration_since(UNIX_EPOCH).unwrap_or_default();
        if self.key_removals(Position::default()).await?.iter().all(|(_, at)| *at < Millis(0) + started) {
            return Ok(true);
        }
        let open = self.projections.read().await?.open_runs(None).await?;
        let is_alone = open.iter().filter(|run| run.backend == id && run.owner.is_some()).count() <= 1;
        if is_alone {
            agent.restart();
        }
        Ok(is_alone)
    }

    /// Refuses a turn that the home's gateway would send to the wrong provider, or with a key that it must not use.
    pub(crate) async fn require_sound_route(
        &self,
        id: &str,
        connection: &Connection,
        alias: Option<&str>,
    ) -> Result<(), Failure> {
        let unchecked =
            |error| Failure::new(Cause::Internal, format!("Hermes's settings could not be checked: {error}."));
        let unsent = |why: &str| Err(Failure::new(Cause::Rejected, format!("The prompt was not sent. {why}")));
        if let Some(agent) = connection.agent().filter(|agent| agent.offer().is_hermes)
            && !self.renew_agent(id, agent).await.map_err(unchecked)?
        {
            return unsent(
                "This agent still has a key that was removed. Send it again when its other turns have ended.",
            );
        }
        self.ready_home_for_turn(id, connection).await?;
        if connection.plugin.is_none() {
            return Ok(());
        }
        let alias = alias.map(str::to_owned);
        let obstacle = async {
            let removed = self.removed_keys().await?;
            let look = move |home: &super::Home| {
                let files = HermesHome::read(&home.folder);
                let is_stored = |provider: &Provider| {
                    let is_inherited =
                        |variable: &&str| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
                    provider.keys().iter().any(is_inherited) || sign_in::has_credentials(&home.folder, provider.id)
                };
                let held = files.absent_key_variables(alias.as_deref()).into_iter().find(|name| removed.contains(name));
                let misrouted = files.misrouting(alias.as_deref(), is_stored);
                Ok(misrouted.map(|why| format!("{why}. Put that right in Hermes's settings.")).or(held.map(|name| {
                    format!("{name} has been removed, but the gateway would send it until it restarts. Set another key, or restart the gateway.")
                })))
            };
            self.home(backend::profile_of(id)).await?.look(look).await
        };
        obstacle.await.map_err(unchecked)?.as_deref().map_or(Ok(()), unsent)
    }
}
