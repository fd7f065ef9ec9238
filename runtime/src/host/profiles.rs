//! Commands on Hermes's profiles.

use std::io;

use serde_json::Value;
use studio_domain::host::HostEvent;
use studio_domain::{Refusal, backend};
use studio_host::profiles::{DEFAULT, Profiles};
use studio_projections::uses::Usable;
use studio_store::{Commit, Origin};

use super::{Deed, Home, on_disk};
use crate::{Result, Studio};

/// From this release on, the gateway serves a profile only under its own key. Hermes 0.19 refuses a profile that has one.
const KEY_FOR_EACH_PROFILE: [u32; 2] = [0, 20];

impl Studio {
    /// For reading.
    pub async fn profiles<T: Send + 'static>(
        &self,
        read: impl FnOnce(Profiles) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        self.home(None).await?.look(|home| read(Profiles::in_home(&home.folder))).await
    }

    /// The name that a profile had first, and how many had it before.
    pub(super) async fn lineage(&self, profile: &str) -> Result<String> {
        if profile == DEFAULT {
            return Ok(DEFAULT.into());
        }
        let (mut first, mut earlier) = (profile.to_owned(), 0);
        for event in self.host_events(&["profile.renamed", "profile.deleted"], usize::MAX).await? {
            match event {
                HostEvent::ProfileRenamed { from, to } if to == first && earlier == 0 => first = from,
                HostEvent::ProfileRenamed { from: name, .. } | HostEvent::ProfileDeleted { name } if name == first => {
                    earlier += 1
                }
                _ => {}
            }
        }
        Ok(if earlier == 0 { first } else { format!("{first} ({})", earlier + 1) })
    }

    pub(super) async fn homes(&self) -> Result<Vec<Home>> {
        let profiles = Profiles::in_home(&self.config.hermes_home);
        let mut homes = Vec::new();
        for name in on_disk(move || Ok(profiles.names())).await? {
            // One may go meanwhile.
            homes.extend(self.home(Some(&name)).await.ok());
        }
        Ok(homes)
    }

    async fn change_profiles(
        &self,
        origin: &Origin,
        change: impl FnOnce(Profiles) -> io::Result<HostEvent> + Send + 'static,
    ) -> Result<Commit> {
        let profiles = Profiles::in_home(&self.home(None).await?.folder);
        // A folder that moves while it is being looked over would seem to have lost its files.
        let _held = self.machine.homes.lock().await;
        Ok(self.enact(origin, None, on_disk(|| Ok(Deed::new((), [change(profiles)?])))).await?.commit)
    }

    async fn require_idle(&self, profile: &str) -> Result<()> {
        let open = self.projections.read().await?.open_runs(None).await?;
        if open.iter().any(|run| backend::profile_of(&run.backend) == Some(profile)) {
            return Err(Refusal::Conflict("this profile is in the middle of a turn; stop it first".into()).into());
        }
        match backend::for_profile(profile) {
            id if id == backend::DEFAULT => Ok(()),
            id => self.require_unused(&mut self.store.change(), Usable::Backend, &id).await,
        }
    }

    /// `settings` are merged into its config.
    pub async fn create_profile(
        &self,
        origin: &Origin,
        name: String,
        copy_of: Option<String>,
        settings: Value,
    ) -> Result<Commit> {
        let needs_own_key = self.connection().await.findings.is_at_least(KEY_FOR_EACH_PROFILE);
        self.change_profiles(origin, move |profiles| {
            profiles.create(&name, copy_of.as_deref(), &settings)?;
            if needs_own_key {
                profiles.give_gateway_key(&name)?;
            }
            Ok(HostEvent::ProfileCreated { name, copy_of })
        })
        .await
    }

    pub async fn rename_profile(&self, origin: &Origin, from: String, to: String) -> Result<Commit> {
        self.require_idle(&from).await?;
        self.change_profiles(origin, |profiles| {
            profiles.rename(&from, &to).map(|()| HostEvent::ProfileRenamed { from, to })
        })
        .await
    }

    pub async fn activate_profile(&self, origin: &Origin, name: String) -> Result<Commit> {
        self.change_profiles(origin, |profiles| profiles.activate(&name).map(|()| HostEvent::ProfileActivated { name }))
            .await
    }

    pub async fn delete_profile(&self, origin: &Origin, name: String) -> Result<Commit> {
        self.require_idle(&name).await?;
        self.change_profiles(origin, |profiles| profiles.delete(&name).map(|()| HostEvent::ProfileDeleted { name }))
            .await
    }
}
