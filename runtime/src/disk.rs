//! Work on this machine's files, off the async threads.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use studio_domain::Refusal;
use studio_host::profiles::Profiles;

use crate::{Error, Result, Studio};

/// An error's kind decides what the caller is told.
pub(crate) async fn on_disk<T: Send + 'static>(work: impl FnOnce() -> io::Result<T> + Send + 'static) -> Result<T> {
    let outcome = tokio::task::spawn_blocking(work).await.map_err(|error| Error::Internal(error.to_string()))?;
    outcome.map_err(|error| {
        let refusal = match error.kind() {
            ErrorKind::NotFound => Refusal::NotFound,
            ErrorKind::InvalidInput | ErrorKind::InvalidData | ErrorKind::InvalidFilename => Refusal::Invalid,
            ErrorKind::FileTooLarge | ErrorKind::IsADirectory | ErrorKind::NotADirectory => Refusal::Invalid,
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Refusal::Forbidden,
            _ => Refusal::Conflict,
        };
        refusal(error.to_string()).into()
    })
}

/// A profile, and the folder that is its Hermes home.
#[derive(Debug, Clone)]
pub struct Home {
    pub profile: String,
    pub folder: PathBuf,
}

impl Studio {
    /// Of the active profile, unless another is named.
    pub async fn home(&self, profile: Option<&str>) -> Result<Home> {
        let named = profile.map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty());
        let profiles = Profiles::in_home(&self.config.hermes_home);
        on_disk(move || {
            let profile = named.unwrap_or_else(|| profiles.active());
            Ok(Home { folder: profiles.home(&profile)?, profile })
        })
        .await
    }
}
