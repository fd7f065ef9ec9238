//! The model providers that Hermes knows, and which of them a home has credentials for.

use std::collections::BTreeMap;
use std::path::Path;

use studio_host::hermes::providers::{PROVIDERS, Provider, ProviderAuth};
use studio_host::hermes::{config, nous_login};

pub struct ProviderStatus {
    pub provider: &'static Provider,
    /// It has a key or a login, or needs neither.
    pub is_configured: bool,
    /// The variable that its key is written to, and any other that holds a key for it.
    pub key_variables: Vec<&'static str>,
    pub masked_keys: BTreeMap<&'static str, String>,
    /// Where its prompts go by default. `None` if the user has to give an address.
    pub address: Option<String>,
}

/// `masks` has a mask for each variable in the home's `.env`.
pub fn statuses(home: &Path, masks: &BTreeMap<String, String>) -> Vec<ProviderStatus> {
    let variables = config::variables(home).unwrap_or_default();
    let status = |provider: &'static Provider| {
        let keys = provider.keys();
        let masked_keys: BTreeMap<_, _> =
            keys.iter().filter_map(|name| Some((*name, masks.get(*name)?.clone()))).collect();
        let others_in_use = keys.iter().skip(1).filter(|name| masked_keys.contains_key(*name));
        ProviderStatus {
            provider,
            is_configured: match provider.auth {
                ProviderAuth::Key(_) => !masked_keys.is_empty(),
                ProviderAuth::SignIn => nous_login::is_signed_in(home, provider.id),
                ProviderAuth::SelfHosted => true,
            },
            key_variables: keys.first().into_iter().chain(others_in_use).copied().collect(),
            masked_keys,
            address: provider.address(&variables),
        }
    };
    PROVIDERS.iter().map(status).collect()
}
