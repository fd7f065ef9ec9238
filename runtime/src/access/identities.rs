//! What passkeys, single sign-on and bots' accounts have in common.

use studio_domain::access::identity::{Identity, IdentityCommand};
use studio_domain::{IdentityId, UserId};
use studio_store::{Change, CommandOrigin, Commit};

use crate::{Context, Error, Result};

/// The issuer's length comes first, so that no two pairs give the same bytes.
pub(super) fn id_of(issuer: &str, subject: &[u8]) -> IdentityId {
    let bytes = [format!("{}:{issuer}", issuer.len()).as_bytes(), subject].concat();
    IdentityId::new(&studio_host::digest(&bytes)[..40])
}

pub(super) async fn user_of(ctx: &Context, id: &IdentityId) -> Result<Option<UserId>> {
    Ok(ctx.state().store.load(Identity::stream(id)).await?.user.clone())
}

/// A person can unlink their own, and an admin anyone's.
pub async fn unlink(ctx: &Context, origin: &CommandOrigin, id: &IdentityId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut identity = change.load(Identity::stream(id)).await?;
        if identity.user.as_ref() != Some(&ctx.person().id) {
            return Err(Identity::not_found().into());
        }
        change.decide(&mut identity, IdentityCommand::Unlink).await?;
        Ok::<_, Error>(change)
    };
    ctx.unrestricted().store().commit(origin, decide).await
}
