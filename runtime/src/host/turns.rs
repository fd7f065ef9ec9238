//! What must be true of a Hermes home before its agent is given a turn.

use studio_domain::host::HostEvent;
use studio_domain::run::{Cause, Failure};
use studio_domain::{Actor, backend};
use studio_host::hook;
use studio_host::skills::{Skills, listing};
use studio_store::Origin;

use super::{Deed, Home, on_disk};
use crate::connection::Connection;
use crate::{Result, Studio};

impl Studio {
    /// Has Hermes list the skills as they are on disk, and keep a disabled one closed under its new name.
    async fn refresh_skills(&self, profile: Option<&str>) -> Result<()> {
        let home = self.home(profile).await?;
        let look = |home: &Home| {
            Ok((listing::outdated(&home.folder)?, Skills::in_home(&home.folder)?.renamed_while_disabled()))
        };
        if matches!(home.look(look).await?, (None, renamed) if renamed.is_empty()) {
            return Ok(());
        }
        let refresh = move |home: &Home| {
            let (outdated, renamed) = look(home)?;
            let mut keys = Skills::in_home(&home.folder)?.disable_names(&renamed)?;
            if let Some(fingerprint) = outdated {
                keys.extend(listing::renew(&home.folder, &fingerprint)?);
            }
            let (has_changed, profile) = (!keys.is_empty(), home.profile.clone());
            Ok(Deed::new((), has_changed.then(|| HostEvent::ConfigChanged { profile, keys, variables: Vec::new() })))
        };
        self.change_home(&Origin::new(Actor::system()), &home, refresh).await.map(drop)
    }

    /// Without Studio's hook, Hermes 0.19 would run a profile's turn in the default's folder.
    async fn keeps_profiles_apart(&self, connection: &Connection) -> Result<bool> {
        if !connection.findings.version.as_ref().is_some_and(|version| version.starts_with("0.19.")) {
            return Ok(true);
        }
        let root = self.config.hermes_home.clone();
        on_disk(move || if hook::report(&root).is_some() { Ok(true) } else { hook::install(&root).map(|()| false) })
            .await
    }

    pub(super) async fn ready_home_for_turn(&self, id: &str, connection: &Connection) -> Result<(), Failure> {
        if connection.plugin.is_none() && !connection.offer().is_hermes {
            return Ok(());
        }
        let profile = backend::profile_of(id);
        // A home that Studio cannot write is no reason to hold up a turn.
        if let Err(error) = self.refresh_skills(profile).await {
            tracing::warn!("Hermes may list skills as they were before: {error}");
        }
        let unhooked = |error| Failure::new(Cause::Internal, format!("Studio's hook could not be installed: {error}."));
        if profile.is_some() && !self.keeps_profiles_apart(connection).await.map_err(unhooked)? {
            let why = "The prompt was not sent. Until the gateway has been restarted, it would give this profile the \
                default's folder and none of its own MCP servers.";
            return Err(Failure::new(Cause::Rejected, why));
        }
        Ok(())
    }
}
