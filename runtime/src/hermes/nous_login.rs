//! Signing Hermes in to Nous Portal, with the device flow of RFC 8628.

use serde_json::Value;
use studio_domain::hermes::host_events::HostEvent;
use studio_host::hermes::nous_login::{self, Poll};
use studio_store::CommandOrigin;

use super::homes::Home;
use crate::effects::{self, EffectResult, RecordedEffect};
use crate::{Context, Result};

/// Asks the portal for a device code, and returns its reply.
pub async fn begin(ctx: &Context) -> Result<Value> {
    Ok(nous_login::device_code(&ctx.config().nous_portal).await?)
}

/// Polls the portal once. If the user has signed in, it stores the tokens in the home.
pub async fn finish(
    ctx: &Context,
    origin: &CommandOrigin,
    home: &Home,
    device_code: String,
) -> Result<RecordedEffect<Poll>> {
    let portal = ctx.config().nous_portal.clone();
    let home = home.clone();
    let poll = async move {
        let grant = match nous_login::poll(&portal, &device_code).await? {
            Poll::Granted(grant) => grant,
            other => return Ok(EffectResult::new(other, None)),
        };
        let keep =
            move |home: &Home| nous_login::save_token(&home.folder, &portal, &grant).map(|()| Poll::Granted(grant));
        Ok(EffectResult::new(home.read(keep).await?, [HostEvent::ProviderLinked { provider: "nous".into() }]))
    };
    effects::run_and_record(ctx, origin, None, poll).await
}
