//! Where a request comes from, and at which address it sees Studio.

use axum::extract::FromRequestParts;
use axum::http::HeaderName;
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, USER_AGENT};
use axum::http::request::Parts;
use studio_domain::problem;
use studio_runtime::access::login::{Admission, Visitor};
use url::Url;

use crate::http::app::App;
use crate::http::error::{ApiError, Result};
use crate::http::middleware::{Caller, Client, is_loopback};

pub struct Visit {
    pub client: Client,
    pub visitor: Visitor,
    /// Studio's own address, as the caller has it. It ends with a slash.
    pub page: Url,
    /// The same for another device. If the caller is on Studio's machine, it is the first of the allowed hosts.
    pub page_for_others: Url,
}

impl Visit {
    /// Whether `page_for_others` is an address that only this machine can open.
    pub fn is_local_only(&self) -> bool {
        is_local(&self.page_for_others)
    }

    /// The secret is in the fragment, which a browser sends to no server and no proxy's log.
    pub fn link(&self, screen: &str, secret: &str) -> String {
        format!("{}{screen}#{secret}", self.page_for_others)
    }
}

fn is_local(page: &Url) -> bool {
    page.host_str().and_then(|host| host.parse().ok()).is_some_and(|host| is_loopback(&host))
}

impl FromRequestParts<App> for Visit {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let client = Client::from_request_parts(parts, app).await?;
        let caller = Caller::from_request_parts(parts, app).await?;
        let header = |name: HeaderName| parts.headers.get(name).and_then(|value| value.to_str().ok());
        let scheme = if client.uses_https { "https" } else { "http" };
        let host = client.forwarded_host.as_deref().or(header(HOST)).unwrap_or("localhost");
        let address = |origin: &str| Url::parse(&format!("{origin}{}/", app.site.base_path)).ok();
        let page = address(header(ORIGIN).unwrap_or(&format!("{scheme}://{host}")));
        let page = page.ok_or(ApiError::Forbidden(problem::foreign_origin()))?;
        let mut allowed = app.site.allowed_hosts.iter().filter_map(|host| address(&format!("https://{host}")));
        let outside = allowed.find(|address| is_local(&page) && !is_local(address));
        let is_browser = header(ORIGIN).is_some() && header(AUTHORIZATION).is_none();
        let replaced = match caller.admitted {
            Some((Admission::SignedIn(login), person)) if is_browser => Some((login, person.id.clone())),
            _ => None,
        };
        let visitor =
            Visitor { replaced, address: client.address.to_string(), device: header(USER_AGENT).map(str::to_owned) };
        Ok(Self { page_for_others: outside.unwrap_or_else(|| page.clone()), page, visitor, client })
    }
}
