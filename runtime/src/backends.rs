//! Commands on added backends, and the background work that each backend has.

use studio_agents::Endpoint;
use studio_domain::Refusal;
use studio_domain::backend::{self, BackendCommand, Backends, Server};
use studio_projections::uses::Usable;
use studio_store::{Change, Commit, Loaded, Origin};
use tokio::task::JoinSet;

use crate::connection::{self, Connection};
use crate::settings::{check_token, check_url};
use crate::{Result, Studio, import, mirror, require_version, version_of};

const DEFAULT_MAX_RUNS: u32 = 4;

/// `None` leaves a field as it is. An empty text, or a window of 0, clears it.
#[derive(Default)]
pub struct ServerChanges {
    /// Of the server as it was read.
    pub version: Option<String>,
    pub url: Option<String>,
    pub token: Option<String>,
    pub model: Option<String>,
    pub context_window: Option<u64>,
    pub max_runs: Option<u32>,
}

impl ServerChanges {
    /// With the token to store, if it changes.
    fn applied_to(&self, old: Option<&Server>) -> Result<(Server, Option<&str>), Refusal> {
        old.map(|old| require_version(self.version.as_deref(), &version_of(old), "backend")).transpose()?;
        let url = self.url.as_deref().or(old.map(|old| old.url.as_str())).filter(|url| !url.trim().is_empty());
        let url = check_url("url", url.ok_or(Refusal::Invalid("url required".into()))?)?;
        let origin = |url: &str| Endpoint::parse_url(url).map(|url| url.origin());
        // A saved token is not handed to another server.
        let has_moved = old.is_none_or(|old| origin(&old.url) != origin(&url));
        let token =
            self.token.as_deref().map(|token| check_token("token", token)).transpose()?.or(has_moved.then_some(""));
        let server = Server {
            url,
            model: self.model.clone().or_else(|| old?.model.clone()),
            context_window: self.context_window.or_else(|| old?.context_window).filter(|tokens| *tokens > 0),
            max_runs: self.max_runs.or(old.map(|old| old.max_runs)).unwrap_or(DEFAULT_MAX_RUNS),
            has_token: token.map_or(old.is_some_and(|old| old.has_token), |token| !token.is_empty()),
        };
        Ok((server, token))
    }
}

impl Studio {
    pub async fn backends(&self) -> Result<Loaded<Backends>> {
        Ok(self.store.load(Backends::stream()).await?)
    }

    pub async fn save_backend(
        &self,
        origin: &Origin,
        id: &str,
        is_new: bool,
        changes: &ServerChanges,
    ) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let mut backends = change.load(Backends::stream()).await?;
            let old = if is_new { None } else { Some(backends.added.get(id).ok_or_else(Backends::not_found)?) };
            let ((server, token), id) = (changes.applied_to(old)?, id.to_owned());
            if let Some(token) = token {
                change.set_secret(&Backends::secret(&id), Some(token).filter(|token| !token.is_empty()))?;
            }
            let command =
                if is_new { BackendCommand::Add { id, server } } else { BackendCommand::Change { id, server } };
            change.decide(&mut backends, command).await?;
            Ok::<_, crate::Error>(change)
        };
        let commit = self.store.commit(origin, decide).await?;
        self.reconnect_to(id).await;
        Ok(commit)
    }

    /// Its sessions stay, and take another backend when the user chooses one.
    pub async fn remove_backend(&self, origin: &Origin, id: &str) -> Result<Commit> {
        let decide = |mut change: Change| async {
            change.execute(Backends::stream(), BackendCommand::Remove { id: id.to_owned() }).await?;
            if self.projections.read().await?.open_runs(None).await?.iter().any(|run| run.backend == id) {
                return Err(Refusal::Conflict("this backend is in the middle of a turn; stop it first".into()).into());
            }
            self.require_unused(&mut change, Usable::Backend, id).await?;
            change.set_secret(&Backends::secret(id), None)?;
            Ok::<_, crate::Error>(change)
        };
        let commit = self.store.commit(origin, decide).await?;
        self.reconnect_to(id).await;
        Ok(commit)
    }

    /// Probes a backend as it would be after these changes, and saves nothing.
    pub async fn try_backend(&self, id: &str, changes: &ServerChanges) -> Result<Connection> {
        let backends = self.backends().await?;
        let (server, token) = changes.applied_to(backends.added.get(id))?;
        let token = match token {
            Some(token) => Some(token.to_owned()).filter(|token| !token.is_empty()),
            None => self.store.secret(&Backends::secret(id)).await?,
        };
        connection::to_server(self, &server, token).await
    }
}

/// Keeps each backend probed, mirrored to and imported from. It ends only if one of those tasks has panicked.
pub(crate) async fn tend(studio: Studio) {
    let start = |tasks: &mut JoinSet<()>, id: &str| {
        tasks.spawn(connection::watch(studio.clone(), id.to_owned()));
        tasks.spawn(mirror::follow(studio.clone(), id.to_owned()));
        if studio.config.import_conversations {
            tasks.spawn(import::follow(studio.clone(), id.to_owned()));
        }
    };
    let mut tail = studio.store.tail_from_now();
    let mut default = JoinSet::new();
    start(&mut default, backend::DEFAULT);
    loop {
        let mut added = JoinSet::new();
        match studio.backends().await {
            Ok(backends) => backends.added.keys().for_each(|id| start(&mut added, id)),
            Err(error) => {
                tracing::warn!("the list of backends could not be read: {error}");
                tokio::time::sleep(studio_store::LEASE_RENEWAL).await;
                continue;
            }
        }
        tokio::select! {
            _ = tail.wait_for(|entry| entry.stream_type == "backends") => added.shutdown().await,
            _ = default.join_next() => return,
            Some(_) = added.join_next() => return,
        }
    }
}
