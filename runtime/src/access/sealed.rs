//! State that a browser or a link carries for a while, encrypted so that any node can trust it.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use studio_domain::Millis;
use studio_store::now;

use crate::{Context, Error, Result};

/// The text can be a part of an address.
pub(super) fn seal(
    ctx: &Context,
    purpose: &str,
    lifetime: Duration,
    value: &impl Serialize,
) -> Result<(String, Millis)> {
    let expires_at = now() + lifetime;
    let json = serde_json::to_string(&(expires_at, value)).map_err(|error| Error::Internal(error.to_string()))?;
    Ok((ctx.store().seal(purpose, &json)?.replace('+', "-").replace('/', "_").replace('=', ""), expires_at))
}

/// `None` if it has expired, or was not sealed here for this purpose.
pub(super) fn open<T: DeserializeOwned>(ctx: &Context, purpose: &str, text: &str) -> Option<T> {
    let text = text.trim().replace('-', "+").replace('_', "/");
    let padded = format!("{text}{}", "=".repeat(text.len().next_multiple_of(4) - text.len()));
    let (expires_at, value): (Millis, T) = serde_json::from_str(&ctx.store().unseal(purpose, &padded)?).ok()?;
    (now() < expires_at).then_some(value)
}
