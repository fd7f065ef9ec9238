//! Commands on grants.

use studio_domain::GrantId;
use studio_domain::approvals::approval::{ApprovalScope, Decision};
use studio_domain::approvals::grant::{Grant, GrantCommand};
use studio_domain::approvals::grant::{GrantCoverage, GrantEventType};
use studio_projections::approvals::grants::GrantedCall;
use studio_projections::approvals::requests::ApprovalRow;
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

/// Adds the grant for an approval that was given for the whole session or for good.
pub(super) async fn give(
    ctx: &Context,
    change: &mut Change,
    backend: &str,
    approval: &ApprovalRow,
    decision: &Decision,
) -> Result<()> {
    let session_key = (decision.scope == ApprovalScope::Session).then(|| approval.session_key.clone());
    let coverage = GrantCoverage { shown: &approval.question, pattern: decision.pattern.as_deref() };
    // Two requests for the same call can be waiting at once. If both are approved, only one grant is made.
    let reader = ctx.read().await?.without_timeout();
    change.expect_at_most(0, GrantEventType::Given, reader.position);
    let grants = reader.grants(Some(&approval.session_key)).await?;
    let backend = backend.to_owned();
    if grants.iter().any(|granted| granted.is_for(Some(&backend), session_key.as_ref(), coverage)) {
        return Ok(());
    }
    // The grant takes its approval's id, so that giving it again after a crash changes nothing.
    let stream = Grant::stream(&GrantId::new(approval.id.as_str()), session_key.as_ref());
    Ok(change.execute(stream, GrantCommand::Give { backend, session_key, approval_id: approval.id.clone() }).await?)
}
