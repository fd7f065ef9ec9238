//! Web Push: RFC 8030, with the encryption of RFC 8291 and the VAPID signature of RFC 8292.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use reqwest::{StatusCode, Url};
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair};
use serde::{Deserialize, Serialize};
use serde_json::json;
use web_push_native::{Auth, p256};

use crate::http::HttpClient;
use crate::{Result, SendError};

const TIMEOUT: Duration = Duration::from_secs(10);
/// How long the service keeps a message for a device that is off.
pub const TIME_TO_LIVE: Duration = Duration::from_secs(24 * 60 * 60);
const SIGNATURE_LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);
/// The services of Chrome, Firefox, Safari and Edge, with their subdomains.
const KNOWN_SERVICES: [&str; 4] =
    ["fcm.googleapis.com", "push.services.mozilla.com", "push.apple.com", "notify.windows.com"];

/// What a browser gives when it subscribes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Subscription {
    pub endpoint: String,
    pub p256dh: String,
    pub auth: String,
    /// The address of the page that subscribed. The push service is given it as the sender's contact.
    pub contact: String,
}

impl Subscription {
    /// `None` if the address or a key is malformed.
    pub fn address(&self) -> Option<Url> {
        self.keys().and(Url::parse(&self.endpoint).ok().filter(Url::has_host))
    }

    fn keys(&self) -> Option<(p256::PublicKey, Auth)> {
        let decode = |text: &str| BASE64.decode(text.trim_end_matches('=')).ok();
        let auth: [u8; 16] = decode(&self.auth)?.try_into().ok()?;
        Some((p256::PublicKey::from_sec1_bytes(&decode(&self.p256dh)?).ok()?, auth.into()))
    }
}

pub fn is_known_service(address: &Url) -> bool {
    let host = address.host_str().unwrap_or_default();
    let is_under =
        |service: &&str| host.strip_suffix(service).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    address.scheme() == "https" && KNOWN_SERVICES.iter().any(is_under)
}

pub struct PushMessage<'a> {
    pub payload: &'a str,
    /// A later message with the same topic replaces one that the device has not fetched. At most 32 letters and digits.
    pub topic: &'a str,
    pub is_urgent: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Pushed {
    Accepted,
    /// The device has unsubscribed.
    Gone,
}

pub struct Sender(EcdsaKeyPair);

fn key_trouble(error: impl std::fmt::Display) -> SendError {
    SendError::Rejected(format!("The push key cannot be used: {error}"))
}

impl Sender {
    pub fn new_key() -> Result<String> {
        let key = EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &SystemRandom::new());
        Ok(BASE64.encode(key.map_err(key_trouble)?))
    }

    pub fn with_key(key: &str) -> Result<Self> {
        let key = BASE64.decode(key).map_err(key_trouble)?;
        EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &key, &SystemRandom::new())
            .map(Self)
            .map_err(key_trouble)
    }

    /// A browser's `applicationServerKey`.
    pub fn public_key(&self) -> String {
        BASE64.encode(self.0.public_key())
    }

    fn authorization(&self, address: &Url, contact: &str) -> Result<String> {
        let expires = (SystemTime::now() + SIGNATURE_LIFETIME).duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let claims = json!({ "aud": address.origin().ascii_serialization(), "exp": expires, "sub": contact });
        let signed =
            [json!({ "typ": "JWT", "alg": "ES256" }), claims].map(|part| BASE64.encode(part.to_string())).join(".");
        let signature = self.0.sign(&SystemRandom::new(), signed.as_bytes()).map_err(key_trouble)?;
        Ok(format!("vapid t={signed}.{}, k={}", BASE64.encode(signature), self.public_key()))
    }

    pub async fn send(&self, to: &Subscription, message: &PushMessage<'_>) -> Result<Pushed> {
        let (Some(address), Some((key, auth))) = (to.address(), to.keys()) else { return Ok(Pushed::Gone) };
        let body = web_push_native::encrypt(message.payload.into(), &key, &auth).map_err(key_trouble)?;
        let http = HttpClient::for_hook("The push service", &address)?;
        let request = (http.client.post(address.clone()).timeout(TIMEOUT))
            .header("authorization", self.authorization(&address, &to.contact)?)
            .header("content-encoding", "aes128gcm")
            .header("content-type", "application/octet-stream")
            .header("ttl", TIME_TO_LIVE.as_secs())
            .header("topic", message.topic)
            .header("urgency", if message.is_urgent { "high" } else { "normal" });
        let status = request.body(body).send().await.map_err(|error| http.unreachable(error))?.status();
        let why = format!("The push service answered {status}.");
        match status {
            StatusCode::NOT_FOUND | StatusCode::GONE => Ok(Pushed::Gone),
            _ if status.is_success() => Ok(Pushed::Accepted),
            _ if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
                Err(SendError::Unreachable(why))
            }
            _ => Err(SendError::Rejected(why)),
        }
    }
}
