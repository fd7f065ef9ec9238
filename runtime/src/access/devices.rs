//! A person's own logins.

use studio_domain::access::login::{Login, LoginCommand};
use studio_domain::{CommandError, LoginId, Millis, problem};
use studio_projections::access::logins::LoginRow;
use studio_store::{Change, CommandOrigin, Commit, TokenPurpose};

use super::push::subscriptions;
use crate::{Context, Result};

pub struct Device {
    pub login: LoginRow,
    pub last_used_at: Option<Millis>,
    pub takes_notifications: bool,
}

/// Newest first.
pub async fn list(ctx: &Context) -> Result<Vec<Device>> {
    let tokens = ctx.store().tokens_of(&ctx.person().id, TokenPurpose::Login).await?;
    let reader = ctx.read().await?;
    let mut logins = reader.logins(tokens.iter().map(|token| token.id.clone()).collect()).await?;
    let subscriptions = reader.push_subscriptions().await?;
    let device = |token: studio_store::StoredToken| {
        let login = logins.remove(&token.id)?;
        let takes_notifications = subscriptions.iter().any(|row| row.login == login.id);
        Some(Device { login, last_used_at: token.last_used_at, takes_notifications })
    };
    let mut devices: Vec<_> = tokens.into_iter().filter_map(device).collect();
    devices.sort_by_key(|device| std::cmp::Reverse(device.login.position));
    Ok(devices)
}

pub async fn revoke(ctx: &Context, origin: &CommandOrigin, login: &LoginId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let tokens = ctx.store().tokens_of(&ctx.person().id, TokenPurpose::Login).await?;
        if tokens.iter().all(|token| token.id != login.as_str()) {
            return Err(CommandError::NotFound(problem::no_such_thing("device")).into());
        }
        end_login(&mut change, login).await.map(|()| change)
    };
    ctx.unrestricted().store().commit(origin, decide).await
}

pub(super) async fn end_login(change: &mut Change, login: &LoginId) -> Result<()> {
    change.remove_token(login.as_str());
    subscriptions::remove(change, login).await?;
    Ok(change.execute(Login::stream(login), LoginCommand::End).await?)
}
