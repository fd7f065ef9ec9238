//! Where the gateway is, and which key opens it.

use std::sync::Arc;

use studio_agents::{Endpoint, Findings, probe};
use studio_domain::run::{Cause, Failure};
use studio_domain::settings::Secret;
use studio_host::HermesHome;
use url::Url;

use super::Connection;
use crate::{Error, Result, Studio};

const DEFAULT_PORT: u16 = 8642;
/// Where Hermes is often found when the usual port is taken.
const SECOND_PORT: u16 = 8643;

pub(super) async fn connect(studio: &Studio) -> Result<Connection> {
    let folder = studio.config.hermes_home.clone();
    let reading = tokio::task::spawn_blocking(move || (HermesHome::read(&folder), folder.is_dir()));
    let (home, has_home) = reading.await.map_err(|error| Error::Internal(error.to_string()))?;
    let home = Arc::new(home);

    let saved = studio.settings().await?.gateway_url().and_then(|url| Endpoint::parse_url(url).ok());
    let own = home_addresses(&home);
    let addresses = studio.config.gateway_url.clone().or(saved).map_or_else(|| own.clone(), |chosen| vec![chosen]);

    let mut given = studio.config.gateway_token.clone();
    for secret in [Secret::HermesToken, Secret::HermesApiKey] {
        if given.is_none() {
            given = studio.store.secret(secret).await?;
        }
    }

    let mut best: Option<Connection> = None;
    for url in addresses {
        // The home's key is not handed to a stranger that the user has pointed Studio at.
        let home_key = home.gateway_key().filter(|_| Endpoint::is_loopback(&url) || own.contains(&url));
        let token = given.clone().or_else(|| home_key.clone());
        let address = url.as_str().trim_end_matches('/').to_owned();
        let endpoint = Endpoint::new(url, token.as_deref());
        let findings = match &endpoint {
            Ok(endpoint) => probe(endpoint).await,
            Err(failure) => Findings { problem: Some(failure.clone()), ..Findings::default() },
        };
        // The home's settings say something about this gateway only if it is the home's own.
        let its_home = Some(&home).filter(|_| home_key.is_some() && token == home_key && findings.version.is_some());
        let first_model = findings.models.iter().flatten().next().map(|model| model.id.clone());
        let configured = if findings.runs { None } else { studio.config.default_model.clone() };
        let connection = Connection {
            address,
            has_home,
            home_problems: home.problems.clone(),
            default_model: configured.or_else(|| its_home?.default_model().filter(|_| findings.runs)).or(first_model),
            home: its_home.cloned(),
            endpoint,
            findings,
        };
        if connection.findings.answers {
            return Ok(connection);
        }
        best.get_or_insert(connection);
    }
    let nowhere = || Failure::new(Cause::Unreachable, "API_SERVER_HOST in the Hermes home is not a host name.");
    Ok(best.unwrap_or_else(|| Connection::failed(nowhere())))
}

/// Where the home's gateway should be listening, likeliest first.
fn home_addresses(home: &HermesHome) -> Vec<Url> {
    let (host, port) = home.gateway_address();
    let host = match host.as_deref() {
        None | Some("0.0.0.0") => "127.0.0.1".to_owned(),
        Some("::") => "[::1]".to_owned(),
        Some(v6) if v6.contains(':') && !v6.starts_with('[') => format!("[{v6}]"),
        Some(host) => host.to_owned(),
    };
    let ports = port.map_or(vec![DEFAULT_PORT, SECOND_PORT], |port| vec![port]);
    ports.into_iter().filter_map(|port| Endpoint::parse_url(&format!("{host}:{port}")).ok()).collect()
}
