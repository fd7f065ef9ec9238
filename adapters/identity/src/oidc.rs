//! OpenID Connect: the authorization code flow, with PKCE.

use std::time::Duration;

use openidconnect::core::{CoreAuthenticationFlow, CoreClient, CoreGenderClaim, CoreProviderMetadata};
use openidconnect::{
    AdditionalClaims, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet,
    EndpointSet, IdTokenClaims, IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier,
    RedirectUrl, Scope, TokenResponse, UserInfoClaims,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{IdentityError, Result, explain};

const TIMEOUT: Duration = Duration::from_secs(15);

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;

#[derive(Clone)]
pub struct Provider {
    /// Exactly as the provider writes it.
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<String>,
    /// Besides `openid`.
    pub scopes: Vec<String>,
    pub groups_claim: String,
}

/// What must be kept until the browser comes back.
#[derive(Serialize, Deserialize)]
pub struct Pending {
    state: String,
    nonce: String,
    verifier: String,
    redirect: String,
}

pub struct Account {
    pub subject: String,
    /// What the provider calls the person. It identifies nobody.
    pub name: Option<String>,
    pub groups: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
struct OtherClaims(Map<String, Value>);

impl AdditionalClaims for OtherClaims {}

type TokenWithOtherClaims = openidconnect::IdToken<
    OtherClaims,
    CoreGenderClaim,
    openidconnect::core::CoreJweContentEncryptionAlgorithm,
    openidconnect::core::CoreJwsSigningAlgorithm,
>;

fn http_client() -> Result<reqwest::Client> {
    reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(TIMEOUT).build().map_err(explain)
}

impl Provider {
    /// The provider is asked for its keys each time, so it can replace them whenever it likes.
    async fn client(&self, http: &reqwest::Client, redirect: &str) -> Result<Client> {
        let issuer = IssuerUrl::new(self.issuer.clone()).map_err(explain)?;
        let metadata = CoreProviderMetadata::discover_async(issuer, http).await.map_err(explain)?;
        let (id, secret) = (ClientId::new(self.client_id.clone()), self.client_secret.clone().map(ClientSecret::new));
        let redirect = RedirectUrl::new(redirect.to_owned()).map_err(explain)?;
        Ok(CoreClient::from_provider_metadata(metadata, id, secret).set_redirect_uri(redirect))
    }

    /// The address to send the browser to. It comes back to `redirect`.
    pub async fn begin(&self, redirect: &str) -> Result<(String, Pending)> {
        let client = self.client(&http_client()?, redirect).await?;
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (address, state, nonce) = client
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, Nonce::new_random)
            .add_scopes(self.scopes.iter().cloned().map(Scope::new))
            .set_pkce_challenge(challenge)
            .url();
        let (state, nonce, verifier) = (state.secret().clone(), nonce.secret().clone(), verifier.secret().clone());
        Ok((address.into(), Pending { state, nonce, verifier, redirect: redirect.to_owned() }))
    }

    pub async fn finish(&self, pending: Pending, state: &str, code: &str) -> Result<Account> {
        if state != pending.state {
            return Err(IdentityError("the answer is for another sign-in".into()));
        }
        let http = http_client()?;
        let client = self.client(&http, &pending.redirect).await?;
        let exchange = client.exchange_code(AuthorizationCode::new(code.to_owned())).map_err(explain)?;
        let exchange = exchange.set_pkce_verifier(PkceCodeVerifier::new(pending.verifier));
        let tokens = exchange.request_async(&http).await.map_err(explain)?;
        let id_token = tokens.id_token().ok_or_else(|| IdentityError("the provider gave no ID token".into()))?;
        let id_token: TokenWithOtherClaims = id_token.to_string().parse().map_err(explain)?;
        let verified: &IdTokenClaims<_, _> =
            id_token.claims(&client.id_token_verifier(), &Nonce::new(pending.nonce)).map_err(explain)?;
        let mut claims = vec![json!(verified)];
        // Some providers put the groups and the name only here.
        if claims[0].get(&self.groups_claim).is_none()
            && let Ok(request) = client.user_info(tokens.access_token().clone(), Some(verified.subject().clone()))
        {
            let info: UserInfoClaims<OtherClaims, CoreGenderClaim> =
                request.request_async(&http).await.map_err(explain)?;
            claims.push(json!(info));
        }
        let claim = |name: &str| claims.iter().find_map(|claims| claims.get(name));
        let groups = match claim(&self.groups_claim) {
            Some(Value::Array(groups)) => groups.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            one => Vec::from_iter(one.and_then(Value::as_str).map(str::to_owned)),
        };
        let name = ["preferred_username", "name", "email"].into_iter().find_map(|name| claim(name)?.as_str());
        Ok(Account { subject: verified.subject().to_string(), name: name.map(str::to_owned), groups })
    }
}
