//! Signing Hermes in to Nous Portal with a device code (RFC 8628).

use std::io;
use std::path::Path;

use chrono::{TimeDelta, Utc};
use reqwest::Method;
use serde_json::{Value, json};
use studio_domain::problem;
use url::Url;

use crate::fs::atomic_write;
use crate::fs::root::{Root, optional};
use crate::system::http;

const CLIENT: &str = "hermes-cli";

const SCOPE: &str = "inference:invoke";

const SERVICE: &str = "Nous Portal";

fn read_auth_file(root: &Root) -> io::Result<Value> {
    let Some(text) = optional(root.read_text("auth.json"))? else { return Ok(json!({ "version": 1 })) };
    let store = serde_json::from_str::<Value>(&text.content).ok();
    let store =
        store.filter(|store| store.is_object() && (store["providers"].is_object() || store["providers"].is_null()));
    store.ok_or_else(|| io::Error::other(problem::auth_file_damaged()))
}

pub fn is_signed_in(home: &Path, provider: &str) -> bool {
    Root::open(home).and_then(|root| read_auth_file(&root)).is_ok_and(|store| store["providers"][provider].is_object())
}

/// Whether Hermes has stored a sign-in or a key for the provider. Keys that it only found in variables are listed in
/// the same file, and do not count.
pub fn has_credentials(home: &Path, provider: &str) -> bool {
    Root::open(home).and_then(|root| read_auth_file(&root)).is_ok_and(|store| {
        let mut pool = store["credential_pool"][provider].as_array().into_iter().flatten();
        let signed_in = &store["providers"][provider];
        pool.any(|entry| !entry["source"].as_str().unwrap_or_default().starts_with("env:"))
            || ["access_token", "tokens"].iter().any(|field| signed_in.get(field).is_some())
    })
}

pub async fn device_code(portal: &Url) -> io::Result<Value> {
    let request = http::request(Method::POST, portal, ["api", "oauth", "device", "code"])?;
    http::json(SERVICE, request.form(&[("client_id", CLIENT), ("scope", SCOPE)])).await
}

pub enum Poll {
    Pending,
    Refused(String),
    Granted(Value),
}

pub async fn poll(portal: &Url, device_code: &str) -> io::Result<Poll> {
    let fields = [
        ("grant_type", "urn:ietf:params:oauth:grant-type:device_code"),
        ("client_id", CLIENT),
        ("device_code", device_code),
    ];
    let (status, bytes) =
        http::exchange(SERVICE, http::request(Method::POST, portal, ["api", "oauth", "token"])?.form(&fields), 1 << 20)
            .await?;
    let reply: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    Ok(match reply["error"].as_str() {
        None if reply["access_token"].is_string() => Poll::Granted(reply),
        Some("authorization_pending" | "slow_down") => Poll::Pending,
        error => Poll::Refused(reply["error_description"].as_str().or(error).unwrap_or(status.as_str()).to_owned()),
    })
}

/// Saves a granted token in the shape that Hermes's own login writes, under Hermes's lock.
pub fn save_token(home: &Path, portal: &Url, grant: &Value) -> io::Result<()> {
    let root = Root::open(home)?;
    let now = Utc::now();
    let _lock = root.lock("auth.lock")?;
    let mut store = read_auth_file(&root)?;
    let lifetime = TimeDelta::seconds(grant["expires_in"].as_i64().unwrap_or(0).clamp(0, 1 << 30));
    store["providers"]["nous"] = json!({
        "portal_base_url": portal.as_str().trim_end_matches('/'),
        "client_id": CLIENT,
        "scope": grant["scope"].as_str().unwrap_or(SCOPE),
        "token_type": "Bearer",
        "access_token": grant["access_token"],
        "refresh_token": grant["refresh_token"],
        "obtained_at": now.to_rfc3339(),
        "saved_at": now.to_rfc3339(),
        "expires_at": (now + lifetime).to_rfc3339(),
    });
    store["active_provider"] = "nous".into();
    atomic_write::write_private(&home.join("auth.json"), format!("{store:#}\n").as_bytes())
}
