//! Listing, creating, renaming and deleting Hermes's profiles.

use std::io;
use std::path::PathBuf;
use std::time::SystemTime;

use serde_json::{Map, Value, json};
use studio_domain::backends::backend;
use studio_domain::hermes::host_events::{HostEvent, HostEventType};
use studio_domain::{CommandError, problem};
use studio_host::hermes::home::HermesHome;
use studio_host::hermes::profiles::{DEFAULT, Profiles};
use studio_host::hermes::skills::Skills;
use studio_host::hermes::{config, secrets};
use studio_projections::teams::dependents::DependencyKind;
use studio_store::{CommandOrigin, Commit};

use super::homes::{self, Home};
use crate::backends::connection::monitor;
use crate::effects::{self, EffectResult, run_blocking};
use crate::teams::dependents;
use crate::{Context, Result};

/// From this release on, the gateway serves a profile only under that profile's own key. Hermes 0.19 refuses a profile
/// that has one.
const KEY_FOR_EACH_PROFILE: [u32; 2] = [0, 20];

pub struct ProfileSummary {
    pub name: String,
    pub folder: PathBuf,
    pub is_active: bool,
    pub model: Option<String>,
    pub provider: Option<String>,
    pub skill_count: usize,
    /// `None` if Hermes's database cannot be read.
    pub session_count: Option<u64>,
    pub has_env: bool,
    pub config_modified: Option<SystemTime>,
}

pub struct ProfileDetails {
    pub name: String,
    pub folder: PathBuf,
    pub is_active: bool,
    pub masked_config: Value,
    /// This path and the next two are set only if they exist.
    pub env_file: Option<PathBuf>,
    pub sessions_folder: Option<PathBuf>,
    pub skills_folder: Option<PathBuf>,
}

pub struct NewProfile {
    pub name: String,
    /// The profile whose config and keys it starts with.
    pub copy_of: Option<String>,
    pub model: Option<String>,
    pub provider: Option<String>,
    pub base_url: Option<String>,
}

impl NewProfile {
    /// What to merge into the new profile's config.
    fn settings(&self) -> Value {
        let mut model = Map::new();
        for (key, value) in [("default", &self.model), ("provider", &self.provider), ("base_url", &self.base_url)] {
            if let Some(value) = value.as_deref().map(str::trim)
                && !value.is_empty()
            {
                model.insert(key.to_owned(), value.into());
            }
        }
        if model.is_empty() { json!({}) } else { json!({ "model": model }) }
    }
}

/// Hermes's profile names are in lower case.
fn normalised(name: &str) -> String {
    name.trim().to_lowercase()
}

/// The default profile's name comes first.
pub(crate) async fn names(ctx: &Context) -> Result<Vec<String>> {
    read(ctx, |profiles| Ok(profiles.names())).await
}

/// Every profile with the active one first, and the active one's name.
pub async fn list(ctx: &Context) -> Result<(Vec<ProfileSummary>, String)> {
    read(ctx, |profiles| {
        let active = profiles.active();
        let summarise = |name: String| {
            let folder = profiles.home(&name)?;
            let model = HermesHome::read(&folder).model(None);
            Ok(ProfileSummary {
                is_active: name == active,
                model: model.name,
                provider: model.provider,
                skill_count: Skills::in_home(&folder)?.list().len(),
                session_count: Profiles::session_count(&folder),
                has_env: folder.join(".env").is_file(),
                config_modified: folder.join(config::FILE).metadata().and_then(|metadata| metadata.modified()).ok(),
                name,
                folder,
            })
        };
        let mut summaries = profiles.names().into_iter().map(summarise).collect::<io::Result<Vec<_>>>()?;
        summaries.sort_by_key(|summary| !summary.is_active);
        Ok((summaries, active))
    })
    .await
}

pub async fn details(ctx: &Context, name: &str) -> Result<ProfileDetails> {
    let name = normalised(name);
    read(ctx, move |profiles| {
        let folder = profiles.home(&name)?;
        let existing = |part: &str| {
            let path = folder.join(part);
            path.exists().then_some(path)
        };
        Ok(ProfileDetails {
            is_active: profiles.active() == name,
            masked_config: secrets::masked(config::read(&folder)?),
            env_file: existing(".env"),
            sessions_folder: existing("sessions"),
            skills_folder: existing("skills"),
            name,
            folder,
        })
    })
    .await
}

async fn read<T: Send + 'static>(
    ctx: &Context,
    read: impl FnOnce(Profiles) -> io::Result<T> + Send + 'static,
) -> Result<T> {
    homes::find(ctx, None).await?.read(|home| read(Profiles::in_home(&home.folder))).await
}

/// A profile's [`Home::lineage`]: the name that it first had, numbered if earlier profiles had that name too.
pub(crate) async fn find_lineage(ctx: &Context, profile: &str) -> Result<String> {
    if profile == DEFAULT {
        return Ok(DEFAULT.into());
    }
    let mut first = profile.to_owned();
    let mut earlier = 0;
    for event in
        effects::host_events(ctx, &[HostEventType::ProfileRenamed, HostEventType::ProfileDeleted], usize::MAX).await?
    {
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

pub(crate) async fn all_homes(ctx: &Context) -> Result<Vec<Home>> {
    let profiles = Profiles::in_home(&ctx.config().hermes_home);
    let mut homes = Vec::new();
    for name in run_blocking(move || Ok(profiles.names())).await? {
        // A profile that is deleted meanwhile is left out.
        homes.extend(homes::find(ctx, Some(&name)).await.ok());
    }
    Ok(homes)
}

async fn change_profiles(
    ctx: &Context,
    origin: &CommandOrigin,
    change: impl FnOnce(Profiles) -> io::Result<HostEvent> + Send + 'static,
) -> Result<Commit> {
    let profiles = Profiles::in_home(&homes::find(ctx, None).await?.folder);
    // The lock keeps the revision watcher out, to which a moving folder would seem to have lost its files.
    let _held = ctx.state().tracked_homes.lock().await;
    let effect = run_blocking(|| Ok(EffectResult::new((), [change(profiles)?])));
    Ok(effects::run_and_record(ctx, origin, None, effect).await?.commit)
}

async fn require_unused(ctx: &Context, profile: &str) -> Result<()> {
    let open_runs = ctx.unrestricted().read().await?.open_runs(None).await?;
    if open_runs.iter().any(|run| backend::profile_of(&run.backend) == Some(profile)) {
        return Err(CommandError::Conflict(problem::in_mid_turn("profile")).into());
    }
    match backend::for_profile(profile) {
        id if id == backend::DEFAULT => Ok(()),
        id => dependents::require_unused(ctx, &mut ctx.store().change(), DependencyKind::Backend, &id).await,
    }
}

pub async fn create(ctx: &Context, origin: &CommandOrigin, profile: NewProfile) -> Result<Commit> {
    let name = normalised(&profile.name);
    let copy_of = profile.copy_of.as_deref().map(normalised).filter(|name| !name.is_empty());
    let settings = profile.settings();
    let needs_own_key = monitor::default_connection(ctx).await.probe.is_at_least(KEY_FOR_EACH_PROFILE);
    change_profiles(ctx, origin, move |profiles| {
        profiles.create(&name, copy_of.as_deref(), &settings)?;
        if needs_own_key {
            profiles.give_gateway_key(&name)?;
        }
        Ok(HostEvent::ProfileCreated { name, copy_of })
    })
    .await
}

pub async fn rename(ctx: &Context, origin: &CommandOrigin, from: &str, to: &str) -> Result<Commit> {
    let from = normalised(from);
    let to = normalised(to);
    require_unused(ctx, &from).await?;
    change_profiles(ctx, origin, |profiles| {
        profiles.rename(&from, &to).map(|()| HostEvent::ProfileRenamed { from, to })
    })
    .await
}

pub async fn activate(ctx: &Context, origin: &CommandOrigin, name: &str) -> Result<Commit> {
    let name = normalised(name);
    change_profiles(ctx, origin, |profiles| profiles.activate(&name).map(|()| HostEvent::ProfileActivated { name }))
        .await
}

pub async fn delete(ctx: &Context, origin: &CommandOrigin, name: &str) -> Result<Commit> {
    let name = normalised(name);
    require_unused(ctx, &name).await?;
    change_profiles(ctx, origin, |profiles| profiles.delete(&name).map(|()| HostEvent::ProfileDeleted { name })).await
}
