//! Commands on grants.

use studio_domain::GrantId;
use studio_domain::approvals::grant::{Grant, GrantCommand};
use studio_projections::approvals::grants::GrantedCall;
use studio_store::{Change, CommandOrigin, Commit};

use crate::{Context, Result};

/// Revokes a grant, and every other grant that allows exactly the same calls.
pub async fn revoke(ctx: &Context, origin: &CommandOrigin, id: &GrantId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let grants = ctx.read().await?.grants(None).await?;
        let revoked = grants.iter().find(|granted| granted.grant.id == *id).ok_or_else(Grant::not_found)?;
        let backend = revoked.grant.backend.as_deref();
        let session = revoked.grant.session_key.as_ref();
        let is_duplicate =
            |other: &GrantedCall| revoked.coverage().is_some_and(|coverage| other.is_for(backend, session, coverage));
        for granted in grants.iter().filter(|other| other.grant.id == *id || is_duplicate(other)) {
            change.execute(Grant::stream(&granted.grant.id, session), GrantCommand::Revoke).await?;
        }
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}
