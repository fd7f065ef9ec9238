//! Turning a login's notifications on and off.

use studio_domain::access::push::{PushOptions, PushSubscription};
use studio_domain::backends::settings::Secret;
use studio_domain::{CommandError, LoginId, problem};
pub use studio_messaging::push::Subscription;
use studio_messaging::push::{self, Pushed, Sender};
use studio_projections::access::push::PushRow;
use studio_store::{Change, CommandOrigin, Commit};

use super::notices::Notice;
use crate::access::instance_keys;
use crate::{Context, Error, Result};

pub(super) async fn sender(ctx: &Context) -> Result<Sender> {
    let create = || Sender::new_key().map_err(|error| Error::Internal(error.to_string()));
    Sender::with_key(&instance_keys::read_or_create(ctx, Secret::PushKey, create).await?)
        .map_err(|error| Error::Internal(error.to_string()))
}

/// What a browser needs in order to subscribe.
pub async fn public_key(ctx: &Context) -> Result<String> {
    Ok(sender(ctx).await?.public_key())
}

pub async fn options(ctx: &Context, login: &LoginId) -> Result<Option<PushOptions>> {
    Ok(ctx.read().await?.get::<PushRow>(login.as_str()).await?.and_then(|row| row.options))
}

pub(super) async fn stored(ctx: &Context, login: &LoginId) -> Result<Option<Subscription>> {
    Ok(ctx.store().secret(&PushSubscription::secret_id(login)).await?.and_then(|json| serde_json::from_str(&json).ok()))
}

/// Studio posts to the address, so it must be that of a push service and not of something on the local network.
pub async fn subscribe(
    ctx: &Context,
    origin: &CommandOrigin,
    login: &LoginId,
    to: &Subscription,
    options: PushOptions,
) -> Result<Commit> {
    let address = to.address().ok_or(CommandError::Invalid(problem::bad_push_subscription()))?;
    let host = address.host_str().unwrap_or_default();
    if !push::is_known_service(&address)
        && !ctx.config().push_hosts.iter().any(|known| known.eq_ignore_ascii_case(host))
    {
        return Err(CommandError::Invalid(problem::push_host_unknown(format!("{host:.200}"))).into());
    }
    let secret = serde_json::to_string(to).map_err(|error| Error::Internal(error.to_string()))?;
    let decide = |mut change: Change| async {
        change.set_secret(&PushSubscription::secret_id(login), Some(&secret))?;
        change.execute(PushSubscription::stream(login), Some(options)).await?;
        Ok::<_, Error>(change)
    };
    ctx.unrestricted().store().commit(origin, decide).await
}

pub async fn unsubscribe(ctx: &Context, origin: &CommandOrigin, login: &LoginId) -> Result<Commit> {
    let decide = |mut change: Change| async { remove(&mut change, login).await.map(|()| change) };
    ctx.unrestricted().store().commit(origin, decide).await
}

/// A browser that signs in again as the same person goes on taking notifications.
pub(crate) async fn carry_over(ctx: &Context, change: &mut Change, from: &LoginId, to: &LoginId) -> Result<()> {
    let secret = ctx.store().secret(&PushSubscription::secret_id(from)).await?;
    if let Some((secret, options)) = secret.zip(options(ctx, from).await?) {
        change.set_secret(&PushSubscription::secret_id(to), Some(&secret))?;
        change.execute(PushSubscription::stream(to), Some(options)).await?;
    }
    Ok(())
}

pub(crate) async fn remove(change: &mut Change, login: &LoginId) -> Result<()> {
    change.set_secret(&PushSubscription::secret_id(login), None)?;
    Ok(change.execute(PushSubscription::stream(login), None).await?)
}

/// Sends the login a notification, so that its user can see whether they arrive.
pub async fn send_test(ctx: &Context, login: &LoginId) -> Result<()> {
    let not_subscribed = || CommandError::Conflict(problem::not_subscribed());
    let (to, options) = stored(ctx, login).await?.zip(options(ctx, login).await?).ok_or_else(not_subscribed)?;
    match Notice::test().send(&sender(ctx).await?, &to, options).await {
        Ok(Pushed::Accepted) => Ok(()),
        Ok(Pushed::Gone) => unsubscribe(ctx, &ctx.origin(), login).await.and(Err(not_subscribed().into())),
        Err(error) => Err(Error::Unavailable(problem::push_failed(error))),
    }
}
