//! Sending a message as Standard Webhooks says.

use std::error::Error;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::redirect::Policy;
use reqwest::{Client, Url};
use standardwebhooks::{HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP, Webhook};

use crate::http::seconds_in;

const TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Debug, thiserror::Error)]
pub enum WebhookError {
    #[error("the address is private")]
    PrivateAddress,
    /// The text never has the address, which may hold a key.
    #[error("{0}")]
    Unreachable(String),
}

pub struct Answer {
    pub status: u16,
    pub retry_after: Option<Duration>,
}

/// Whether anyone on the internet could reach it. All that IANA's registries set aside is taken for private.
fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => {
            let is_set_aside =
                matches!(v4.octets(), [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]);
            !(is_set_aside || v4.is_loopback() || v4.is_private() || v4.is_link_local() || v4.is_documentation())
        }
        IpAddr::V6(v6) => match v6.segments() {
            // The first two can carry an IPv4 address. The others are for documentation.
            [0x2001, ..0x200, ..] | [0x2002, ..] | [0x2001, 0xdb8, ..] | [0x3fff, ..] => false,
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

/// Whether the address is private by its host alone. Where any other name leads is checked at each connection.
pub fn names_private_host(address: &Url) -> bool {
    let host = address.host_str().unwrap_or_default().trim_matches(['[', ']', '.']);
    host.parse().map_or(host == "localhost" || host.ends_with(".localhost"), |ip| !is_public(ip))
}

/// The connection is made to the very addresses that were checked, so a name cannot change in between.
struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found: Vec<_> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if found.iter().all(|address| is_public(address.ip())) {
                Ok(Box::new(found.into_iter()) as Addrs)
            } else {
                Err(WebhookError::PrivateAddress.into())
            }
        })
    }
}

fn failure(error: reqwest::Error) -> WebhookError {
    let error = error.without_url();
    let cause = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source()).last().unwrap_or(&error);
    match cause.downcast_ref() {
        Some(WebhookError::PrivateAddress) => WebhookError::PrivateAddress,
        _ => WebhookError::Unreachable(cause.to_string()),
    }
}

pub struct Receiver {
    client: Client,
    address: Url,
    signer: Webhook,
}

impl Receiver {
    /// It follows no redirects. Unless it may be private it uses no proxy, which would look the name up again.
    pub fn new(address: Url, secret: &str, may_be_private: bool) -> Result<Self, WebhookError> {
        let client = Client::builder().user_agent(concat!("hermes-studio/", env!("CARGO_PKG_VERSION")));
        let client = match (names_private_host(&address), may_be_private) {
            (true, false) => return Err(WebhookError::PrivateAddress),
            (true, true) => client.no_proxy(),
            (false, true) => client,
            (false, false) => client.no_proxy().dns_resolver(Arc::new(PublicOnly)),
        };
        let client = client.redirect(Policy::none()).timeout(TIMEOUT).build().map_err(failure)?;
        let signer = Webhook::new(secret).map_err(|error| WebhookError::Unreachable(error.to_string()))?;
        Ok(Self { client, address, signer })
    }

    /// The answer's body is not read, so a webhook cannot be used to look at another server.
    pub async fn send(&self, id: &str, json: String) -> Result<Answer, WebhookError> {
        let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs().cast_signed();
        let signature = self.signer.sign(id, time, json.as_bytes());
        let request = (self.client.post(self.address.clone()))
            .header("content-type", "application/json")
            .header(HEADER_WEBHOOK_ID, id)
            .header(HEADER_WEBHOOK_TIMESTAMP, time)
            .header(HEADER_WEBHOOK_SIGNATURE, signature.map_err(|error| WebhookError::Unreachable(error.to_string()))?);
        let reply = request.body(json).send().await.map_err(failure)?;
        let seconds = reply.headers().get("retry-after").and_then(|header| seconds_in(header.to_str().ok()?));
        let retry_after = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Ok(Answer { status: reply.status().as_u16(), retry_after })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_writing_a_private_address_is_recognised() {
        let is_private = |host: &str| names_private_host(&format!("http://{host}/").parse().unwrap());
        let private = "localhost a.LOCALHOST. 127.1 2130706433 0x7f.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 \
                       100.64.0.1 [::1] [::] [fd00::1] [fe80::1] [::ffff:10.0.0.1] [64:ff9b::a00:1] [2002:a00:1::]";
        for host in private.split(' ') {
            assert!(is_private(host), "{host}");
        }
        for host in ["example.com", "1.2.3.4", "172.32.0.1", "[2600::1]"] {
            assert!(!is_private(host), "{host}");
        }
    }

    #[tokio::test]
    async fn a_name_that_leads_to_a_private_address_is_refused_when_it_is_looked_up() {
        let client = Client::builder().no_proxy().dns_resolver(Arc::new(PublicOnly)).build().unwrap();
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let sent = client.post(format!("http://localhost:{}", listener.local_addr().unwrap().port())).send().await;
        assert!(matches!(failure(sent.unwrap_err()), WebhookError::PrivateAddress));
    }
}
