//! Finding a profile's Hermes home.

use std::io;
use std::path::PathBuf;

use studio_host::hermes::profiles::{DEFAULT, Profiles};

use super::profiles;
use crate::effects::run_blocking;
use crate::{Context, Error, Result};

/// A profile, and the folder that is its Hermes home.
#[derive(Debug, Clone)]
pub struct Home {
    pub profile: String,
    pub folder: PathBuf,
    /// The key under which its revisions are stored. It survives a rename, and a later profile with the same name gets
    /// a different one.
    pub lineage: String,
}

impl Home {
    /// Runs blocking code that reads the home's files.
    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Self) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let home = self.clone();
        run_blocking(move || read(&home)).await
    }
}

/// The home of the named profile, or of the default one.
pub async fn find(ctx: &Context, profile: Option<&str>) -> Result<Home> {
    let profile = profile.map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty());
    let root = ctx.config().hermes_home.clone();
    let profile = profile.unwrap_or_else(|| DEFAULT.into());
    let lineage = profiles::find_lineage(ctx, &profile).await?;
    let find = move || {
        if !root.is_dir() {
            return Ok(None);
        }
        Ok(Some(Home { folder: Profiles::in_home(&root).home(&profile)?, profile, lineage }))
    };
    run_blocking(find).await?.ok_or(Error::NoHome)
}
