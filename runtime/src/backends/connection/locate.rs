//! Finding a backend's address and key, and probing it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::future::BoxFuture;
use studio_agents::{Endpoint, Gate, GateStatus, ProbeResult, ProfileRoute, probe, profile_route};
use studio_domain::backends::backend::{self, Backends, Server};
use studio_domain::backends::settings::{Secret, Settings};
use studio_domain::chat::run::{Failure, FailureCause};
use studio_domain::{Problem, problem};
use studio_host::hermes::home::HermesHome;
use studio_host::hermes::plugin::{Plugin, PluginOnDisk};
use studio_host::hermes::profiles;
use studio_store::Store;
use url::Url;

use super::Connection;
use crate::backends::servers;
use crate::hermes::homes;
use crate::{Config, Context, Error, Result};

pub(crate) const DEFAULT_PORT: u16 = 8642;
/// Where Hermes is often found when the usual port is taken.
const SECOND_PORT: u16 = 8643;

pub(super) fn connect<'a>(ctx: &'a Context, id: &'a str) -> BoxFuture<'a, Result<Connection>> {
    Box::pin(async move {
        match to_backend(ctx, id).await {
            Err(Error::Store(error @ studio_store::Error::UnreadableSecret(_))) => {
                Ok(Connection::failed(Failure::new(FailureCause::KeyRefused, problem::unreadable("Its key", &error))))
            }
            connected => connected,
        }
    })
}

async fn to_backend(ctx: &Context, id: &str) -> Result<Connection> {
    if id == backend::DEFAULT {
        return to_default(ctx.config(), Some(ctx.store())).await;
    } else if let Some(profile) = backend::profile_of(id) {
        return to_profile(ctx, profile).await;
    }
    match servers::load(ctx).await?.added.get(id) {
        Some(server) => to_server(ctx, server, ctx.store().secret(&Backends::secret_id(id)).await?).await,
        None => Ok(Connection::failed(Failure::new(FailureCause::Unreachable, problem::backend_removed(id)))),
    }
}

pub(crate) async fn to_server(ctx: &Context, server: &Server, token: Option<String>) -> Result<Connection> {
    Ok(match Endpoint::parse_url(&server.url) {
        Ok(url) => {
            HomeFiles::read(ctx.config())
                .await?
                .probe(url, token, server.model.clone(), server.context_window, false)
                .await
        }
        Err(why) => {
            Connection::failed(Failure::new(FailureCause::Unreachable, problem::backend_address_unusable(&why)))
        }
    })
}

/// Connects to a profile through the default gateway. Model aliases always come from the default profile. So does the
/// plugin, and on Hermes 0.19 the key.
async fn to_profile(ctx: &Context, profile: &str) -> Result<Connection> {
    let refused = |why: Problem| {
        Ok(Connection::failed(Failure::new(
            FailureCause::Rejected,
            problem::profile_unusable(format!("{profile:.64}"), &why),
        )))
    };
    let files = match homes::find(ctx, Some(profile)).await {
        Ok(home) if home.profile == profile && profile != profiles::DEFAULT => {
            home.read(|home| Ok(HermesHome::read(&home.folder))).await?
        }
        _ => return refused(problem::no_such_thing("profile")),
    };
    let gateway = to_default(ctx.config(), Some(ctx.store())).await?;
    let endpoint = match &gateway.endpoint {
        _ if gateway.probe.problem.is_some() => return Ok(gateway),
        Ok(endpoint) if gateway.home.is_some() => endpoint,
        _ => return refused(problem::other_homes_gateway()),
    };
    let with_own_key = files.gateway_key().and_then(|key| endpoint.with_key(&key).ok());
    let endpoint = match profile_route(endpoint, with_own_key, profile).await {
        ProfileRoute::Served(endpoint) => endpoint,
        ProfileRoute::NotServed => {
            return refused(problem::only_default_profile());
        }
        ProfileRoute::KeyRefused => {
            return refused(problem::profile_key_missing());
        }
    };
    let mut probe = probe(&endpoint).await;
    Ok(Connection {
        address: endpoint.address().to_owned(),
        gate: find_gate(&endpoint, &ctx.config().launcher, &mut probe).await,
        probe,
        default_model: files.default_model(),
        home_problems: files.problems.clone(),
        home: Some(Arc::new(files)),
        endpoint: Ok(endpoint),
        ..gateway
    })
}

/// Connects to the default backend. Without a `store`, settings and secrets that were saved in Studio are not used.
pub(crate) async fn to_default(config: &Config, store: Option<&Store>) -> Result<Connection> {
    let home = HomeFiles::read(config).await?;
    let mut saved = None;
    if let Some(store) = store {
        saved = store.load(Settings::stream()).await?.gateway_url().and_then(|url| Endpoint::parse_url(url).ok());
    }
    let addresses =
        config.gateway_url.clone().or(saved).map_or_else(|| home.addresses(), |configured_url| vec![configured_url]);

    let mut configured_token = config.gateway_token.clone();
    for secret in [Secret::HermesToken, Secret::HermesApiKey] {
        if let Some(store) = store
            && configured_token.is_none()
        {
            configured_token = store.secret(secret.id()).await?;
        }
    }

    let mut first_failed: Option<Connection> = None;
    for url in addresses {
        let token = configured_token.clone().or_else(|| home.key_for(&url));
        let connection = home.probe(url, token, config.default_model.clone(), config.context_window, true).await;
        if connection.probe.is_reachable {
            return Ok(connection);
        }
        first_failed.get_or_insert(connection);
    }
    let no_address = || Failure::new(FailureCause::Unreachable, problem::bad_gateway_host());
    Ok(first_failed.unwrap_or_else(|| Connection::failed(no_address())))
}

/// A gateway that cannot say whether it has the plugin counts as not answering, so that no turn runs there unconfined.
async fn find_gate(endpoint: &Endpoint, launcher: &Path, probe: &mut ProbeResult) -> Option<GateStatus> {
    if !probe.runs {
        return None;
    }
    Gate::at(endpoint.clone()).status(launcher).await.unwrap_or_else(|failure| {
        probe.problem = Some(failure);
        None
    })
}

struct HomeFiles {
    launcher: PathBuf,
    files: Arc<HermesHome>,
    exists: bool,
    plugin: PluginOnDisk,
}

impl HomeFiles {
    async fn read(config: &Config) -> Result<Self> {
        let folder = config.hermes_home.clone();
        let launcher = config.launcher.clone();
        let reading = tokio::task::spawn_blocking(move || {
            let files = Arc::new(HermesHome::read(&folder));
            let plugin = Plugin::in_home(&folder).on_disk(&files);
            Self { launcher, files, exists: folder.is_dir(), plugin }
        });
        reading.await.map_err(|error| Error::Internal(error.to_string()))
    }

    /// The home's gateway key, but only for a local address or the home's own. It must not be sent to some other server
    /// that the user has pointed Studio at.
    fn key_for(&self, url: &Url) -> Option<String> {
        self.files.gateway_key().filter(|_| Endpoint::is_loopback(url) || self.addresses().contains(url))
    }

    async fn probe(
        &self,
        url: Url,
        token: Option<String>,
        model: Option<String>,
        window: Option<u64>,
        is_default: bool,
    ) -> Connection {
        let address = url.as_str().trim_end_matches('/').to_owned();
        let uses_home_key = token.is_some() && token == self.files.gateway_key();
        let endpoint = Endpoint::new(url, token.as_deref())
            .map(|endpoint| if is_default { endpoint.as_default() } else { endpoint });
        let mut probe = match &endpoint {
            Ok(endpoint) => probe(endpoint).await,
            Err(failure) => ProbeResult { problem: Some(failure.clone()), ..ProbeResult::default() },
        };
        // The home's settings say something about this gateway only if it is the home's own.
        let home = (uses_home_key && probe.version.is_some()).then(|| self.files.clone());
        let gate =
            if let Ok(endpoint) = &endpoint { find_gate(endpoint, &self.launcher, &mut probe).await } else { None };
        let from_gateway =
            || home.as_ref().and_then(|home| home.default_model()).or_else(|| gate.as_ref()?.model.clone());
        let configured = if probe.runs { from_gateway() } else { model };
        let tools = match &endpoint {
            Ok(endpoint) if gate.is_some() => Gate::at(endpoint.clone()).tools().await,
            _ => Vec::new(),
        };
        Connection {
            plugin_on_disk: home.is_some().then_some(self.plugin),
            gate,
            tools,
            address,
            has_home: self.exists,
            home_problems: self.files.problems.clone(),
            default_model: configured.or_else(|| probe.models.iter().flatten().next().map(|model| model.id.clone())),
            window,
            home,
            endpoint,
            probe,
            executor: None,
        }
    }

    /// Where the home's gateway should be listening, likeliest first.
    fn addresses(&self) -> Vec<Url> {
        let (host, port) = self.files.gateway_address();
        let host = match host.as_deref() {
            None | Some("0.0.0.0") => "127.0.0.1".to_owned(),
            Some("::") => "[::1]".to_owned(),
            Some(v6) if v6.contains(':') && !v6.starts_with('[') => format!("[{v6}]"),
            Some(host) => host.to_owned(),
        };
        let ports = port.map_or(vec![DEFAULT_PORT, SECOND_PORT], |port| vec![port]);
        ports.into_iter().filter_map(|port| Endpoint::parse_url(&format!("{host}:{port}")).ok()).collect()
    }
}
