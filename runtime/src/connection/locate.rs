//! Where a backend is, and which key opens it.

use std::sync::Arc;

use studio_agents::{Endpoint, Findings, InGateway, ProfileRoute, find_plugin, probe, profile_route};
use studio_domain::backend::{self, Backends, Server};
use studio_domain::run::{Cause, Failure};
use studio_domain::settings::{Secret, Settings};
use studio_host::HermesHome;
use studio_host::plugin::{self, OnDisk, Plugin};
use studio_store::Store;
use url::Url;

use super::Connection;
use crate::{Config, Error, Result, Studio};

pub(crate) const DEFAULT_PORT: u16 = 8642;
/// Where Hermes is often found when the usual port is taken.
const SECOND_PORT: u16 = 8643;
/// From this release on, Hermes denies at once whatever a plugin asks about in its API server.
const REFUSES_QUESTIONS: [u32; 2] = [0, 21];

pub(super) async fn connect(studio: &Studio, id: &str) -> Result<Connection> {
    match to_backend(studio, id).await {
        Err(Error::Store(error @ studio_store::Error::UnreadableSecret(_))) => {
            Ok(Connection::failed(Failure::new(Cause::KeyRefused, format!("Its key cannot be read: {error}."))))
        }
        connected => connected,
    }
}

async fn to_backend(studio: &Studio, id: &str) -> Result<Connection> {
    if id == backend::DEFAULT {
        return to_default(&studio.config, Some(&studio.store)).await;
    } else if let Some(profile) = backend::profile_of(id) {
        return to_profile(studio, profile).await;
    }
    match studio.backends().await?.added.get(id) {
        Some(server) => to_server(studio, server, studio.store.secret(&Backends::secret(id)).await?).await,
        None => Ok(Connection::failed(Failure::new(
            Cause::Unreachable,
            format!("The backend {id} has been removed. Choose another for this session."),
        ))),
    }
}

pub(crate) async fn to_server(studio: &Studio, server: &Server, token: Option<String>) -> Result<Connection> {
    Ok(match Endpoint::parse_url(&server.url) {
        Ok(url) => {
            Home::read(&studio.config)
                .await?
                .probe(url, token, server.model.clone(), server.context_window, false)
                .await
        }
        Err(why) => Connection::failed(Failure::new(Cause::Unreachable, format!("This backend's url {why}."))),
    })
}

/// The gateway's model aliases are the default profile's. On Hermes 0.19, so are its plugin and its key.
async fn to_profile(studio: &Studio, profile: &str) -> Result<Connection> {
    let refused = |why: &str| {
        Ok(Connection::failed(Failure::new(
            Cause::Rejected,
            format!("The profile {profile:.64} cannot be used: {why}."),
        )))
    };
    let files = match studio.home(Some(profile)).await {
        Ok(home) if home.profile == profile && profile != studio_host::profiles::DEFAULT => {
            home.look(|home| Ok(HermesHome::read(&home.folder))).await?
        }
        _ => return refused("there is no such profile"),
    };
    let gateway = to_default(&studio.config, Some(&studio.store)).await?;
    let endpoint = match &gateway.endpoint {
        _ if gateway.findings.problem.is_some() => return Ok(gateway),
        Ok(endpoint) if gateway.home.is_some() => endpoint,
        _ => return refused("the gateway is not this Hermes home's"),
    };
    let with_own_key = files.gateway_key().and_then(|key| endpoint.with_key(&key).ok());
    let (endpoint, plugin) = match profile_route(endpoint, with_own_key, profile).await {
        ProfileRoute::UnderDefaultKey(endpoint) => (endpoint, gateway.plugin),
        ProfileRoute::UnderOwnKey(endpoint) => (endpoint, Some((OnDisk::Missing, InGateway::CannotHold))),
        ProfileRoute::NotServed => {
            return refused(
                "the gateway serves only its default profile; set gateway.multiplex_profiles and restart it",
            );
        }
        ProfileRoute::KeyRefused => {
            return refused(
                "this Hermes wants a key for each profile; put an API_SERVER_KEY of 16 or more characters in the profile's .env",
            );
        }
    };
    Ok(Connection {
        address: endpoint.address().to_owned(),
        findings: probe(&endpoint).await,
        default_model: files.default_model(),
        home_problems: files.problems.clone(),
        home: Some(Arc::new(files)),
        endpoint: Ok(endpoint),
        plugin,
        ..gateway
    })
}

/// Without a store, nothing has been saved.
pub(crate) async fn to_default(config: &Config, store: Option<&Store>) -> Result<Connection> {
    let (home, mut saved) = (Home::read(config).await?, None);
    if let Some(store) = store {
        saved = store.load(Settings::stream()).await?.gateway_url().and_then(|url| Endpoint::parse_url(url).ok());
    }
    let addresses = config.gateway_url.clone().or(saved).map_or_else(|| home.addresses(), |chosen| vec![chosen]);

    let mut given = config.gateway_token.clone();
    for secret in [Secret::HermesToken, Secret::HermesApiKey] {
        if let Some(store) = store.filter(|_| given.is_none()) {
            given = store.secret(secret.id()).await?;
        }
    }

    let mut best: Option<Connection> = None;
    for url in addresses {
        let token = given.clone().or_else(|| home.key_for(&url));
        let connection = home.probe(url, token, config.default_model.clone(), config.context_window, true).await;
        if connection.findings.answers {
            return Ok(connection);
        }
        best.get_or_insert(connection);
    }
    let nowhere = || Failure::new(Cause::Unreachable, "API_SERVER_HOST in the Hermes home is not a host name.");
    Ok(best.unwrap_or_else(|| Connection::failed(nowhere())))
}

struct Home {
    files: Arc<HermesHome>,
    exists: bool,
    plugin: OnDisk,
}

impl Home {
    async fn read(config: &Config) -> Result<Self> {
        let folder = config.hermes_home.clone();
        let reading = tokio::task::spawn_blocking(move || {
            let files = Arc::new(HermesHome::read(&folder));
            let plugin =
                if files.enables_plugin(plugin::NAME) { Plugin::in_home(&folder).on_disk() } else { OnDisk::Missing };
            Self { files, exists: folder.is_dir(), plugin }
        });
        reading.await.map_err(|error| Error::Internal(error.to_string()))
    }

    /// The home's key is not handed to a stranger that the user has pointed Studio at.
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
        let (address, has_its_key) =
            (url.as_str().trim_end_matches('/').to_owned(), token.is_some() && token == self.files.gateway_key());
        let endpoint = Endpoint::new(url, token.as_deref()).map(|it| if is_default { it.as_default() } else { it });
        let findings = match &endpoint {
            Ok(endpoint) => probe(endpoint).await,
            Err(failure) => Findings { problem: Some(failure.clone()), ..Findings::default() },
        };
        // The home's settings say something about this gateway only if it is the home's own.
        let home = (has_its_key && findings.version.is_some()).then(|| self.files.clone());
        let configured = if findings.runs { home.as_ref().and_then(|home| home.default_model()) } else { model };
        let (in_gateway, tools) = match &endpoint {
            _ if findings.is_at_least(REFUSES_QUESTIONS) => (InGateway::CannotHold, Vec::new()),
            Ok(endpoint) if home.is_some() && self.plugin != OnDisk::Missing => find_plugin(endpoint).await,
            _ => (InGateway::Absent, Vec::new()),
        };
        Connection {
            plugin: home.is_some().then_some((self.plugin, in_gateway)),
            tools,
            address,
            has_home: self.exists,
            home_problems: self.files.problems.clone(),
            default_model: configured.or_else(|| findings.models.iter().flatten().next().map(|model| model.id.clone())),
            window,
            home,
            endpoint,
            findings,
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
