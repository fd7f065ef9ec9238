//! Reading and changing the sandbox's settings.

use studio_domain::gate::sandbox::{Sandbox, SandboxEvent, SandboxEventType, SandboxSettings};
use studio_domain::{Event, Position};

use studio_store::{Change, CommandOrigin, Commit};

use crate::version::{require_version, version_of};
use crate::{Context, Error, Result};

/// The settings as they were at a position, or as they are now.
pub async fn read(ctx: &Context, until: Option<Position>) -> Result<SandboxSettings> {
    Ok(match ctx.log().latest_of(SandboxEventType::Changed, until).await? {
        Some(Event::Sandbox(SandboxEvent::Changed { settings })) => settings,
        _ => SandboxSettings::default(),
    })
}

/// `None` leaves a field as it is.
pub struct SandboxChanges {
    /// The version that the edit began from.
    pub version: Option<String>,
    pub network: Option<bool>,
    pub folders: Option<Vec<String>>,
}

pub async fn change(ctx: &Context, origin: &CommandOrigin, changes: &SandboxChanges) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut sandbox = change.load(Sandbox::stream()).await?;
        require_version(changes.version.as_deref(), &version_of(&sandbox.settings), "sandbox")?;
        let settings = SandboxSettings {
            network: changes.network.unwrap_or(sandbox.settings.network),
            folders: changes.folders.as_ref().unwrap_or(&sandbox.settings.folders).clone(),
        };
        change.decide(&mut sandbox, settings).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}
