//! Commands on this machine. Each is carried out first and recorded after, so the log tells only of what happened.

mod config;
mod doctor;
mod files;
mod gateway;
pub(crate) mod guidance;
mod keys;
mod mcp;
mod memory;
mod profiles;
mod proxy;
mod restoring;
mod revisions;
mod service;
mod setup;
mod skills;
mod terminals;
mod trash;
mod turns;

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use studio_domain::host::{Host, HostEvent};
use studio_domain::trash::{TrashEntry, TrashEvent};
use studio_domain::{Refusal, TrashId};
use studio_host::profiles::{DEFAULT, Profiles};
use studio_store::{Change, Commit, Filter, Origin, new_id};
use tokio::sync::{Mutex, OnceCell};

pub use self::config::ModelRoute;
pub use self::doctor::{Finding, Severity, examine};
pub use self::files::{FileChange, Folder, OnClash, UploadedFile};
pub use self::gateway::GatewayState;
pub(crate) use self::gateway::supervise;
pub use self::proxy::Passage;
pub use self::restoring::{Contents, Prospect, Reversal};
pub use self::revisions::file_id;
pub(crate) use self::revisions::watch;
pub use self::setup::{Installation, LocalServer, ModelChoice, Survey};
pub use self::skills::SkillSource;
pub use self::terminals::OpenTerminal;
pub(crate) use self::trash::sweep_trash;
use crate::{Error, Result, Studio};

/// What this node has in hand on its machine.
#[derive(Default)]
pub(crate) struct Machine {
    /// Held from before a change to a home until it is recorded.
    homes: Mutex<revisions::Homes>,
    terminals: terminals::Terminals,
    opening_terminal: Mutex<()>,
    gateway: gateway::Launcher,
    offers: parking_lot::Mutex<skills::Offers>,
    installation: parking_lot::Mutex<Option<Installation>>,
}

/// An error's kind decides what the caller is told.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let refusal = match error.kind() {
            ErrorKind::HostUnreachable => return Self::Unavailable(error.to_string()),
            ErrorKind::NotFound => Refusal::NotFound,
            ErrorKind::InvalidInput | ErrorKind::InvalidData | ErrorKind::InvalidFilename => Refusal::Invalid,
            ErrorKind::FileTooLarge | ErrorKind::IsADirectory | ErrorKind::NotADirectory => Refusal::Invalid,
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Refusal::Forbidden,
            _ => Refusal::Conflict,
        };
        refusal(error.to_string()).into()
    }
}

/// Off the async threads.
pub(crate) async fn on_disk<T: Send + 'static>(work: impl FnOnce() -> io::Result<T> + Send + 'static) -> Result<T> {
    Ok(tokio::task::spawn_blocking(work).await.map_err(|error| Error::Internal(error.to_string()))??)
}

/// A profile, and the folder that is its Hermes home.
#[derive(Debug, Clone)]
pub struct Home {
    pub profile: String,
    pub folder: PathBuf,
    /// What its revisions are kept under. It outlasts a renaming, and a later profile of the same name has another.
    pub lineage: String,
}

impl Home {
    /// For reading.
    pub async fn look<T: Send + 'static>(&self, at: impl FnOnce(&Self) -> io::Result<T> + Send + 'static) -> Result<T> {
        let home = self.clone();
        on_disk(move || at(&home)).await
    }
}

/// What an effect on the machine gives: something for its caller, and the events that tell of it.
pub(crate) struct Deed<T> {
    outcome: T,
    events: Vec<HostEvent>,
    /// The revision that it puts back.
    restores: Option<studio_domain::Position>,
    /// What it did to the trash.
    trash: Vec<(TrashId, TrashEvent)>,
}

impl<T> Deed<T> {
    pub fn new(outcome: T, events: impl IntoIterator<Item = HostEvent>) -> Self {
        Self { outcome, events: events.into_iter().collect(), restores: None, trash: Vec::new() }
    }
}

pub struct Enacted<T> {
    pub commit: Commit,
    /// `None` for the repeat of a keyed command, which does nothing.
    pub outcome: Option<T>,
}

impl Studio {
    /// Of the default profile, unless another is named.
    pub async fn home(&self, profile: Option<&str>) -> Result<Home> {
        let profile = profile.map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty());
        let (root, profile) = (self.config.hermes_home.clone(), profile.unwrap_or_else(|| DEFAULT.into()));
        let lineage = self.lineage(&profile).await?;
        let find = move || match root.is_dir() {
            true => Ok(Some(Home { folder: Profiles::in_home(&root).home(&profile)?, profile, lineage })),
            false => Ok(None),
        };
        on_disk(find).await?.ok_or(Error::NoHome)
    }

    /// Has the effect once, and records it with the revisions that it made in `home`. A caller who hangs up
    /// cannot come between the two.
    pub(crate) async fn enact<T: Send + Sync + 'static>(
        &self,
        origin: &Origin,
        home: Option<&Home>,
        effect: impl Future<Output = Result<Deed<T>>> + Send + 'static,
    ) -> Result<Enacted<T>> {
        let (studio, origin, home) = (self.clone(), origin.clone(), home.cloned());
        let work = async move {
            let mut watched = None;
            if let Some(home) = &home {
                let mut homes = studio.machine.homes.lock().await;
                studio.note_changes(&mut homes, home, std::time::Duration::ZERO).await?;
                watched = Some((homes, home));
            }
            let (effect, done) = (parking_lot::Mutex::new(Some(effect)), OnceCell::new());
            let carry_out = || async {
                let effect = effect.lock().take().ok_or_else(|| Error::Internal("an effect was had twice".into()))?;
                let deed = effect.await?;
                let changes = match &watched {
                    Some((homes, home)) => homes.changes(home, std::time::Duration::ZERO).await?,
                    None => Vec::new(),
                };
                Ok::<_, Error>((deed, changes))
            };
            let decide = |mut change: Change| async {
                let (deed, changes) = done.get_or_try_init(carry_out).await?;
                let mut host = change.create(Host::stream(&new_id()));
                for event in &deed.events {
                    change.decide(&mut host, event.clone()).await?;
                }
                for (id, event) in &deed.trash {
                    change.execute(TrashEntry::stream(id), event.clone()).await?;
                }
                if let Some((homes, home)) = &watched {
                    let author = revisions::Author::Sender { restores: deed.restores };
                    studio.revise(&mut change, homes, home, changes, author).await?;
                }
                Ok::<_, Error>(change)
            };
            let commit = studio.store.commit(&origin, decide).await?;
            let (deed, changes) = done.into_inner().unzip();
            if let Some((homes, home)) = &mut watched {
                homes.accept(home, changes.unwrap_or_default());
            }
            Ok(Enacted { commit, outcome: deed.map(|deed| deed.outcome) })
        };
        tokio::spawn(work).await.map_err(|error| Error::Internal(error.to_string()))?
    }

    /// The same, for an effect on the files of a home.
    pub(crate) async fn change_home<T: Send + Sync + 'static>(
        &self,
        origin: &Origin,
        home: &Home,
        effect: impl FnOnce(&Home) -> io::Result<Deed<T>> + Send + 'static,
    ) -> Result<Enacted<T>> {
        let own = home.clone();
        self.enact(origin, Some(home), on_disk(move || effect(&own))).await
    }

    async fn tell(&self, origin: &Origin, event: HostEvent) -> Result<Commit> {
        Ok(self.store.execute(origin, Host::stream(&new_id()), event).await?)
    }

    /// Newest first.
    async fn host_events(&self, types: &[&str], limit: usize) -> Result<Vec<HostEvent>> {
        let event_types = types.iter().map(ToString::to_string).collect();
        let entries = self.store.read(&Filter { event_types, newest_first: true, ..Filter::default() }, limit).await?;
        let told = |entry: &std::sync::Arc<studio_store::Entry>| match entry.event() {
            Ok(studio_domain::Event::Host(event)) => Some(event),
            _ => None,
        };
        Ok(entries.iter().filter_map(told).collect())
    }
}
