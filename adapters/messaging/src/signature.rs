//! How the senders of webhooks prove that they have a secret, and how they name a delivery.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
pub use reqwest::header::HeaderMap;
use ring::hmac;
use standardwebhooks::{HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, Webhook};
use subtle::ConstantTimeEq;

const GITHUB_SIGNATURE: &str = "x-hub-signature-256";
const GITLAB_TOKEN: &str = "x-gitlab-token";
const AUTHORIZATION: &str = "authorization";
/// Each stays the same when its sender tries again.
const DELIVERY_IDS: [&str; 5] =
    [HEADER_WEBHOOK_ID, "x-github-delivery", "idempotency-key", "x-gitlab-event-uuid", "x-delivery-id"];
const EVENT_NAMES: [&str; 2] = ["x-github-event", "x-gitlab-event"];
/// Standard Webhooks asks for 24 bytes. An empty key would let anyone sign.
const MIN_KEY_BYTES: usize = 12;

/// A secret in the form that Standard Webhooks asks for. The other senders take it as text.
pub fn secret_from(random: [u8; 24]) -> String {
    format!("whsec_{}", BASE64_STANDARD.encode(random))
}

pub struct SignedRequest<'a> {
    pub headers: &'a HeaderMap,
    pub body: &'a [u8],
}

impl SignedRequest<'_> {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim).filter(|value| !value.is_empty())
    }

    pub fn has_proof(&self) -> bool {
        [GITHUB_SIGNATURE, GITLAB_TOKEN, HEADER_WEBHOOK_SIGNATURE, AUTHORIZATION]
            .iter()
            .any(|it| self.header(it).is_some())
    }

    /// Whether any of the proofs that it has is right. A proxy may have added an `Authorization` of its own.
    pub fn is_from_holder_of(&self, secret: &str) -> bool {
        let is_secret = |given: &str| bool::from(given.trim().as_bytes().ct_eq(secret.as_bytes()));
        let bearer = self.header(AUTHORIZATION).and_then(|value| value.split_once(' '));
        let github = self.header(GITHUB_SIGNATURE).and_then(|value| hex::decode(value.strip_prefix("sha256=")?).ok());
        let key = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
        let standard_key = BASE64_STANDARD.decode(secret.trim_start_matches("whsec_")).ok();
        let standard =
            standard_key.filter(|key| key.len() >= MIN_KEY_BYTES).and_then(|key| Webhook::from_bytes(key).ok());
        bearer.is_some_and(|(scheme, token)| scheme.eq_ignore_ascii_case("bearer") && is_secret(token))
            || self.header(GITLAB_TOKEN).is_some_and(is_secret)
            || github.is_some_and(|signature| hmac::verify(&key, self.body, &signature).is_ok())
            || standard.is_some_and(|standard| standard.verify(self.body, self.headers).is_ok())
    }

    pub fn delivery_id(&self) -> Option<&str> {
        DELIVERY_IDS.iter().find_map(|name| self.header(name))
    }

    /// Such as GitHub's `issues`, or GitLab's `Push Hook`.
    pub fn event_name(&self) -> Option<&str> {
        EVENT_NAMES.iter().find_map(|name| self.header(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_example_in_githubs_manual_is_accepted_and_no_other_body_is() {
        let signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
        let headers = HeaderMap::from_iter([(GITHUB_SIGNATURE.parse().unwrap(), signature.parse().unwrap())]);
        let accepts = |body| SignedRequest { headers: &headers, body }.is_from_holder_of("It's a Secret to Everybody");
        assert!(accepts(b"Hello, World!") && !accepts(b"Hello, World?"));
    }
}
