//! What must be true of a Hermes home before its agent is given a turn.

use studio_domain::backends::backend;
use studio_domain::chat::run::{Failure, FailureCause};
use studio_domain::hermes::host_events::HostEvent;
use studio_domain::{Actor, problem};
use studio_host::hermes::hook;
use studio_host::hermes::skills::{Skills, listing};
use studio_store::CommandOrigin;

use super::homes::{self, Home};
use crate::backends::connection::Connection;
use crate::effects::{self, EffectResult, run_blocking};
use crate::{Context, Result};

/// Makes Hermes list the skills as they are on disk, and keeps a disabled skill disabled after it has been renamed.
async fn refresh_skills(ctx: &Context, profile: Option<&str>) -> Result<()> {
    let home = homes::find(ctx, profile).await?;
    let find_changes =
        |home: &Home| Ok((listing::outdated(&home.folder)?, Skills::in_home(&home.folder)?.renamed_while_disabled()));
    if matches!(home.read(find_changes).await?, (None, renamed) if renamed.is_empty()) {
        return Ok(());
    }
    let refresh = move |home: &Home| {
        let (outdated, renamed) = find_changes(home)?;
        let mut keys = Skills::in_home(&home.folder)?.disable_names(&renamed)?;
        if let Some(fingerprint) = outdated {
            keys.extend(listing::renew(&home.folder, &fingerprint)?);
        }
        let has_changed = !keys.is_empty();
        let profile = home.profile.clone();
        Ok(EffectResult::new(
            (),
            has_changed.then(|| HostEvent::ConfigChanged { profile, keys, variables: Vec::new() }),
        ))
    };
    effects::change_home(ctx, &CommandOrigin::new(Actor::system()), &home, refresh).await.map(drop)
}

/// Without Studio's hook, Hermes 0.19 would run a profile's turn in the default's folder.
async fn keeps_profiles_apart(ctx: &Context, connection: &Connection) -> Result<bool> {
    if !connection.probe.version.as_ref().is_some_and(|version| version.starts_with("0.19.")) {
        return Ok(true);
    }
    let root = ctx.config().hermes_home.clone();
    run_blocking(move || if hook::report(&root).is_some() { Ok(true) } else { hook::install(&root).map(|()| false) })
        .await
}

pub(crate) async fn prepare_home(ctx: &Context, id: &str, connection: &Connection) -> Result<(), Failure> {
    if !connection.is_of_home() && !connection.capabilities().is_hermes {
        return Ok(());
    }
    let profile = backend::profile_of(id);
    // A home that Studio cannot write is no reason to hold up a turn.
    if let Err(error) = refresh_skills(ctx, profile).await {
        tracing::warn!("Hermes may list skills as they were before: {error}");
    }
    let unhooked = |error| Failure::new(FailureCause::Internal, problem::hook_not_installed(&error));
    if profile.is_some() && !keeps_profiles_apart(ctx, connection).await.map_err(unhooked)? {
        return Err(Failure::new(FailureCause::Rejected, problem::profile_needs_restart()));
    }
    Ok(())
}
