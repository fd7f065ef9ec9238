//! Commands on added backends, and the background work that each backend has.

use std::sync::Arc;

use studio_domain::backends::backend::{self, BackendCommand, Backends, Server};
use studio_domain::{Aggregate, CommandError, problem};
use studio_projections::Reader;
use studio_projections::teams::dependents::DependencyKind;
use studio_store::{Change, CommandOrigin, Commit, Loaded};
use tokio::task::JoinSet;

use super::connection::{self, Connection, monitor};
use super::settings::{check_url, non_empty, token_for_server};
use super::{import, session_sync};
use crate::hermes::profiles;
use crate::teams::dependents;
use crate::version::{require_version, version_of};
use crate::{Context, Error, Result};

const DEFAULT_MAX_RUNS: u32 = 4;

/// `None` leaves a field as it is. An empty text, or a window of 0, clears it.
#[derive(Default)]
pub struct ServerChanges {
    /// The version of the settings that the edit began from.
    pub version: Option<String>,
    pub url: Option<String>,
    pub token: Option<String>,
    pub model: Option<String>,
    pub context_window: Option<u64>,
    pub max_runs: Option<u32>,
}

impl ServerChanges {
    /// Returns the new settings, and the token to store if that changes.
    fn applied_to(&self, old: Option<&Server>) -> Result<(Server, Option<&str>), CommandError> {
        if let Some(old) = old {
            require_version(self.version.as_deref(), &version_of(old), "backend")?;
        }
        let url = self.url.as_deref().or(old.map(|old| old.url.as_str())).filter(|url| !url.trim().is_empty());
        let url = check_url("url", url.ok_or(CommandError::Invalid(problem::required("url")))?)?;
        let saved = old.map(|old| (old.url.as_str(), old.has_token));
        let (token, has_token) = token_for_server(saved, &url, self.token.as_deref())?;
        let server = Server {
            url,
            model: self.model.clone().or_else(|| old?.model.clone()),
            context_window: self.context_window.or_else(|| old?.context_window).filter(|tokens| *tokens > 0),
            max_runs: self.max_runs.or(old.map(|old| old.max_runs)).unwrap_or(DEFAULT_MAX_RUNS),
            has_token,
        };
        Ok((server, token))
    }
}

pub async fn load(ctx: &Context) -> Result<Loaded<Backends>> {
    Ok(ctx.store().load(Backends::stream()).await?)
}

pub struct ListedBackend {
    pub id: String,
    /// Set for a backend that the user added.
    pub settings: Option<Server>,
    pub connection: Arc<Connection>,
}

/// Every backend: the default, its other profiles, the added servers that `reader` knows, and then the programs.
pub async fn list(ctx: &Context, reader: &Reader<'_>) -> Result<Vec<ListedBackend>> {
    let added = reader.backends().await?;
    // Without a Hermes home there are no profiles.
    let profile_names = profiles::names(ctx).await.unwrap_or_default();
    let mut backends = vec![(backend::DEFAULT.to_owned(), None)];
    // The first name is that of the default profile.
    backends.extend(profile_names.iter().skip(1).map(|name| (backend::for_profile(name), None)));
    backends.extend(added.into_iter().map(|(id, server)| (id, Some(server))));
    backends.extend(monitor::program_ids(ctx).into_iter().map(|id| (id, None)));
    let connect = |(id, settings): (String, Option<Server>)| async move {
        let connection = monitor::connection_to(ctx, &id).await;
        ListedBackend { id, settings, connection }
    };
    Ok(futures::future::join_all(backends.into_iter().map(connect)).await)
}

pub async fn add(ctx: &Context, origin: &CommandOrigin, id: &str, fields: &ServerChanges) -> Result<Commit> {
    save(ctx, origin, id, true, fields).await
}

pub async fn change(ctx: &Context, origin: &CommandOrigin, id: &str, changes: &ServerChanges) -> Result<Commit> {
    save(ctx, origin, id, false, changes).await
}

async fn save(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &str,
    is_new: bool,
    changes: &ServerChanges,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut backends = change.load(Backends::stream()).await?;
        let old = if is_new { None } else { Some(backends.added.get(id).ok_or_else(Backends::not_found)?) };
        let (server, token) = changes.applied_to(old)?;
        let id = id.to_owned();
        if let Some(token) = token {
            change.set_secret(&Backends::secret_id(&id), non_empty(token))?;
        }
        let command = if is_new { BackendCommand::Add { id, server } } else { BackendCommand::Change { id, server } };
        change.decide(&mut backends, command).await?;
        Ok::<_, Error>(change)
    };
    let commit = ctx.store().commit(origin, decide).await?;
    monitor::reconnect_to(ctx, id).await;
    Ok(commit)
}

/// Removes an added backend. Its sessions stay, and use another backend once the user chooses one.
pub async fn remove(ctx: &Context, origin: &CommandOrigin, id: &str) -> Result<Commit> {
    let decide = |mut change: Change| async {
        change.execute(Backends::stream(), BackendCommand::Remove { id: id.to_owned() }).await?;
        if ctx.unrestricted().read().await?.open_runs(None).await?.iter().any(|run| run.backend == id) {
            return Err(CommandError::Conflict(problem::in_mid_turn("backend")).into());
        }
        dependents::require_unused(ctx, &mut change, DependencyKind::Backend, id).await?;
        change.set_secret(&Backends::secret_id(id), None)?;
        Ok::<_, Error>(change)
    };
    let commit = ctx.store().commit(origin, decide).await?;
    monitor::reconnect_to(ctx, id).await;
    Ok(commit)
}

/// Probes a backend as it would be after these changes, and saves nothing.
pub async fn probe_changes(ctx: &Context, id: &str, changes: &ServerChanges) -> Result<Connection> {
    let backends = load(ctx).await?;
    let (server, token) = changes.applied_to(backends.added.get(id))?;
    let token = match token {
        Some(token) => non_empty(token).map(str::to_owned),
        None => ctx.store().secret(&Backends::secret_id(id)).await?,
    };
    connection::to_server(ctx, &server, token).await
}

/// Runs each backend's monitor, session sync and importer. It returns only if one of those tasks has panicked.
pub(crate) async fn run_backend_workers(ctx: Context) {
    let start = |tasks: &mut JoinSet<()>, id: &str| {
        tasks.spawn(connection::run_monitor(ctx.clone(), id.to_owned()));
        tasks.spawn(session_sync::run_session_sync(ctx.clone(), id.to_owned()));
        if ctx.config().import_conversations {
            tasks.spawn(import::run_importer(ctx.clone(), id.to_owned()));
        }
    };
    let mut tail = ctx.store().tail_from_now();
    let mut default = JoinSet::new();
    start(&mut default, backend::DEFAULT);
    loop {
        let mut added = JoinSet::new();
        match load(&ctx).await {
            Ok(backends) => {
                for id in backends.added.keys() {
                    start(&mut added, id);
                }
            }
            Err(error) => {
                tracing::warn!("the list of backends could not be read: {error}");
                tokio::time::sleep(studio_store::LEASE_RENEWAL).await;
                continue;
            }
        }
        tokio::select! {
            _ = tail.wait_for(|entry| entry.stream_type == Backends::TYPE) => added.shutdown().await,
            _ = default.join_next() => return,
            Some(_) = added.join_next() => return,
        }
    }
}
