//! Where a request comes from. Forwarding headers count only when a trusted proxy sent them.

use std::net::{IpAddr, SocketAddr};

use axum::extract::{ConnectInfo, FromRequestParts};
use axum::http::request::Parts;

use crate::http::app::App;
use crate::http::error::{ApiError, Result};

pub struct Client {
    pub address: IpAddr,
    /// The `Host` that the browser asked a trusted proxy for.
    pub forwarded_host: Option<String>,
    pub uses_https: bool,
    /// Some proxy, trusted or not, says that the request came from outside the private network.
    pub is_forwarded_from_outside: bool,
}

impl FromRequestParts<App> for Client {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip().to_canonical());
        let peer = peer.ok_or_else(|| ApiError::Internal("a connection has no address".into()))?;
        let list = |name| {
            let lines = parts.headers.get_all(name).iter().map(|line| line.to_str().unwrap_or("unreadable"));
            lines.flat_map(|line| line.split(',')).map(str::trim).filter(|item| !item.is_empty()).collect::<Vec<_>>()
        };
        let trusts = |address: IpAddr| app.site.trusted_proxies.iter().any(|network| network.contains(&address));
        let hops: Vec<_> = list("x-forwarded-for").into_iter().map(address_of).collect();

        // Each proxy appends its own peer, so the client is the last hop that is not one of ours.
        let mut address = peer;
        for hop in hops.iter().rev() {
            match hop {
                Some(hop) if trusts(address) => address = *hop,
                _ => break,
            }
        }
        let forwarded = |name| list(name).first().filter(|_| trusts(peer)).map(|value| value.to_ascii_lowercase());
        Ok(Self {
            address,
            forwarded_host: forwarded("x-forwarded-host"),
            uses_https: forwarded("x-forwarded-proto").is_some_and(|scheme| scheme == "https"),
            is_forwarded_from_outside: !hops.iter().all(|hop| hop.is_some_and(is_private)),
        })
    }
}

fn address_of(hop: &str) -> Option<IpAddr> {
    let address = hop.parse().ok().or_else(|| hop.parse::<SocketAddr>().ok().map(|socket| socket.ip()));
    address.map(|address: IpAddr| address.to_canonical())
}

/// Loopback, a private network, or the shared range that Tailscale uses.
fn is_private(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => v4.is_loopback() || v4.is_private() || matches!(v4.octets(), [100, 64..128, ..]),
        IpAddr::V6(v6) => v6.is_loopback() || v6.is_unique_local(),
    }
}
