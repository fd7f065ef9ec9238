//! Signing Hermes in to Nous Portal with a device code (RFC 8628).

use std::io;
use std::path::Path;

use chrono::{TimeDelta, Utc};
use reqwest::Method;
use serde_json::{Value, json};
use url::Url;

use crate::root::{Root, optional};
use crate::{replace, web};

const CLIENT: &str = "hermes-cli";

const SCOPE: &str = "inference:invoke";

const SERVICE: &str = "Nous Portal";

fn sign_ins(root: &Root) -> io::Result<Value> {
    let Some(text) = optional(root.read_text("auth.json"))? else { return Ok(json!({ "version": 1 })) };
    let store = serde_json::from_str::<Value>(&text.content).ok();
    let store =
        store.filter(|store| store.is_object() && (store["providers"].is_object() || store["providers"].is_null()));
    store.ok_or_else(|| io::Error::other("auth.json in the Hermes home is damaged; mend or remove it"))
}

pub fn is_signed_in(home: &Path, provider: &str) -> bool {
    Root::open(home).and_then(|root| sign_ins(&root)).is_ok_and(|store| store["providers"][provider].is_object())
}

/// Whether Hermes keeps a sign-in or a key of its own for the provider. It also notes those that it found in variables.
pub fn has_credentials(home: &Path, provider: &str) -> bool {
    Root::open(home).and_then(|root| sign_ins(&root)).is_ok_and(|store| {
        let mut pool = store["credential_pool"][provider].as_array().into_iter().flatten();
        let signed_in = &store["providers"][provider];
        pool.any(|entry| !entry["source"].as_str().unwrap_or_default().starts_with("env:"))
            || ["access_token", "tokens"].iter().any(|field| signed_in.get(field).is_some())
    })
}

pub async fn device_code(portal: &Url) -> io::Result<Value> {
    let request = web::request(Method::POST, portal, ["api", "oauth", "device", "code"])?;
    web::json(SERVICE, request.form(&[("client_id", CLIENT), ("scope", SCOPE)])).await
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
        web::exchange(SERVICE, web::request(Method::POST, portal, ["api", "oauth", "token"])?.form(&fields), 1 << 20)
            .await?;
    let reply: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    Ok(match reply["error"].as_str() {
        None if reply["access_token"].is_string() => Poll::Granted(reply),
        Some("authorization_pending" | "slow_down") => Poll::Pending,
        error => Poll::Refused(reply["error_description"].as_str().or(error).unwrap_or(status.as_str()).to_owned()),
    })
}

/// In the shape that Hermes's own login leaves, and under its lock.
pub fn keep_grant(home: &Path, portal: &Url, grant: &Value) -> io::Result<()> {
    let (root, now) = (Root::open(home)?, Utc::now());
    let (_held, mut store) = (root.lock("auth.lock")?, sign_ins(&root)?);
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
    replace::write_private(&home.join("auth.json"), format!("{store:#}\n").as_bytes())
}
