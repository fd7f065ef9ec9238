//! Keeping prompts and keys from going where they were not sent. A gateway holds each variable of `.env` that it has
//! ever read until it ends, so removing a key from the file does not take it from the gateway.

use std::collections::BTreeSet;

use studio_domain::host::HostEvent;
use studio_domain::run::{Cause, Failure};
use studio_domain::{Event, Millis, backend};
use studio_host::profiles::DEFAULT;
use studio_host::providers::Provider;
use studio_host::{HermesHome, config, sign_in};
use studio_store::Filter;

use super::on_disk;
use crate::connection::Connection;
use crate::{Result, Studio};

fn is_secret(variable: &str) -> bool {
    ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|word| variable.contains(word))
}

impl Studio {
    /// The secrets that have been removed from the default profile's `.env` since its gateway started.
    pub async fn removed_keys(&self) -> Result<BTreeSet<String>> {
        let of_types = |types: &[&str]| Filter {
            event_types: types.iter().map(ToString::to_string).collect(),
            ..Filter::default()
        };
        let latest = Filter { newest_first: true, ..of_types(&["gateway.started", "gateway.stopped"]) };
        let latest = self.store.read(&latest, 1).await?.pop();
        let changes = Filter {
            after: latest.as_ref().map(|entry| entry.position).unwrap_or_default(),
            ..of_types(&["config.changed"])
        };
        let mut changed = Vec::new();
        for entry in self.store.read(&changes, usize::MAX).await? {
            if let Event::Host(HostEvent::ConfigChanged { profile, variables, .. }) = entry.event()?
                && profile == DEFAULT
            {
                let names = variables.into_iter().map(|name| name.to_ascii_uppercase());
                changed.extend(names.filter(|name| is_secret(name)).map(|name| (name, entry.occurred_at())));
            }
        }
        if changed.is_empty() {
            return Ok(BTreeSet::new());
        }
        // The log tells when Studio started one. Of another's, only its own file does.
        let (is_kept, home) =
            (latest.is_some_and(|entry| entry.event_type == "gateway.started"), self.config.hermes_home.clone());
        on_disk(move || {
            let (started, now) = (studio_host::gateway::started_at(&home).map(Millis), config::variables(&home)?);
            changed.retain(|(name, at)| {
                now.get(name).is_none_or(String::is_empty) && (is_kept || started.is_some_and(|started| started <= *at))
            });
            Ok(changed.into_iter().map(|(name, _)| name).collect())
        })
        .await
    }

    /// Refuses a turn that the home's gateway would send to the wrong provider, or with a key that it must not use.
    pub(crate) async fn require_sound_route(
        &self,
        id: &str,
        connection: &Connection,
        alias: Option<&str>,
    ) -> Result<(), Failure> {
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
        match obstacle.await {
            Ok(None) => Ok(()),
            Ok(Some(why)) => Err(Failure::new(Cause::Rejected, format!("The prompt was not sent. {why}"))),
            Err(error) => {
                Err(Failure::new(Cause::Internal, format!("Hermes's settings could not be checked: {error}.")))
            }
        }
    }
}
