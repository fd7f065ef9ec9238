//! The settings for OpenID Connect.

use anyhow::{Context, Result, anyhow, ensure};
use studio_runtime::access::single_sign_on::{Provider, SingleSignOn};

use super::resolve::non_blank;
use crate::http::middleware::is_loopback;

#[derive(clap::Args)]
#[command(next_help_heading = "Single sign-on")]
pub struct SingleSignOnSettings {
    /// The OpenID Connect provider's issuer, exactly as it writes it
    #[arg(long, env = "STUDIO_OIDC_ISSUER")]
    oidc_issuer: Option<String>,

    /// Studio's client id at the provider
    #[arg(long, env = "STUDIO_OIDC_CLIENT_ID")]
    oidc_client_id: Option<String>,

    /// Its secret, unless it is a public client
    #[arg(long, env = "STUDIO_OIDC_CLIENT_SECRET", hide_env_values = true)]
    oidc_client_secret: Option<String>,

    /// The role that each group gives, such as ops=admin,staff=member,*=viewer
    #[arg(long, env = "STUDIO_OIDC_ROLES")]
    oidc_roles: Option<String>,

    /// The claim that lists a person's groups [default: groups]
    #[arg(long, env = "STUDIO_OIDC_GROUPS_CLAIM")]
    oidc_groups_claim: Option<String>,

    /// The scopes to ask for besides openid, separated by spaces [default: profile email]
    #[arg(long, env = "STUDIO_OIDC_SCOPES")]
    oidc_scopes: Option<String>,

    /// What the sign-in page calls the provider [default: its host]
    #[arg(long, env = "STUDIO_OIDC_NAME")]
    oidc_name: Option<String>,
}

impl SingleSignOnSettings {
    pub fn resolve(&self) -> Result<Option<SingleSignOn>> {
        let Some(issuer) = non_blank(&self.oidc_issuer) else { return Ok(None) };
        let address = url::Url::parse(issuer).context("STUDIO_OIDC_ISSUER must be an address")?;
        let host = address.host_str().unwrap_or_default();
        ensure!(
            address.scheme() == "https" || host.parse().is_ok_and(|host| is_loopback(&host)),
            "STUDIO_OIDC_ISSUER must begin with https://"
        );
        let client_id = non_blank(&self.oidc_client_id).context("STUDIO_OIDC_ISSUER needs STUDIO_OIDC_CLIENT_ID")?;
        let roles =
            non_blank(&self.oidc_roles).context("STUDIO_OIDC_ISSUER needs STUDIO_OIDC_ROLES, such as staff=member")?;
        let scopes = non_blank(&self.oidc_scopes).unwrap_or("profile email").split([' ', ',']);
        Ok(Some(SingleSignOn {
            name: non_blank(&self.oidc_name).unwrap_or(host).to_owned(),
            roles: roles.parse().map_err(|why| anyhow!("STUDIO_OIDC_ROLES cannot be used: {why}"))?,
            provider: Provider {
                issuer: issuer.to_owned(),
                client_id: client_id.to_owned(),
                client_secret: non_blank(&self.oidc_client_secret).map(str::to_owned),
                scopes: scopes.filter(|scope| !["", "openid"].contains(scope)).map(str::to_owned).collect(),
                groups_claim: non_blank(&self.oidc_groups_claim).unwrap_or("groups").to_owned(),
            },
        }))
    }
}
