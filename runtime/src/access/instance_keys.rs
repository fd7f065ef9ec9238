//! Keys that Studio makes for itself, the first time that it needs them.

use studio_domain::backends::settings::{Secret, Settings};
use studio_store::Change;

use crate::backends::settings::put_secret;
use crate::{Context, Error, Principal, Result};

pub(crate) async fn read_or_create(ctx: &Context, secret: Secret, create: fn() -> Result<String>) -> Result<String> {
    let ctx = &ctx.acting_as(Principal::System);
    if let Some(key) = ctx.store().secret(secret.id()).await? {
        return Ok(key);
    }
    let decide = |mut change: Change| async {
        let mut settings = change.load(Settings::stream()).await?;
        if !ctx.store().has_secret(secret.id()).await? {
            put_secret(&mut change, &mut settings, secret, Some(&create()?)).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(&ctx.origin(), decide).await?;
    ctx.store().secret(secret.id()).await?.ok_or_else(|| Error::Internal("a new key was not stored".into()))
}
