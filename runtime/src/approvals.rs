//! Commands on approvals and grants.

use std::time::Duration;

use studio_domain::grant::{Grant, GrantCommand};
use studio_domain::run::{Approval, Decision, Run, RunCommand, RunEvent};
use studio_domain::{ApprovalId, Event, GrantId, Position, Refusal};
use studio_projections::approvals::ApprovalRow;
use studio_projections::grants::GrantedCall;
use studio_store::{Change, Commit, Origin, now};

use crate::{Error, Result, Studio};

/// Longer than a takeover and a slow gateway together.
const DELIVERY_WAIT: Duration = Duration::from_secs(45);

impl Studio {
    /// Records a decision, and waits until the run's owner, on whichever node, has passed it on.
    pub async fn decide(&self, origin: &Origin, id: &ApprovalId, decision: Decision) -> Result<Position> {
        let approval = self.projections.read().await?.get::<ApprovalRow>(id.as_str()).await?;
        let ApprovalRow { run_id, session_key, .. } = approval.ok_or_else(Approval::not_found)?;
        let verdict = decision.verdict;
        let decide = RunCommand::Decide { approval_id: id.clone(), decision, now: now() };
        let decided = self.store.execute(origin, Run::stream(&run_id, &session_key), decide).await?;

        let mut tail = self.store.tail(decided.position, Some(session_key));
        let delivery = async {
            loop {
                let entry = tail.next().await?;
                let Event::Run(event) = entry.event()? else { continue };
                return match event {
                    _ if event.approval_id() != Some(id) => continue,
                    RunEvent::ApprovalDelivered { verdict: given, .. } if given == verdict => Ok(entry.position),
                    RunEvent::ApprovalDeliveryFailed { error, .. } => Err(Error::Undelivered(error)),
                    RunEvent::ApprovalCancelled { .. } => {
                        Err(Refusal::Conflict("this request was cancelled with its turn".into()).into())
                    }
                    _ => Err(Refusal::Conflict(
                        "this request has expired, or the agent already had another answer".into(),
                    )
                    .into()),
                };
            }
        };
        let late = || Error::Undelivered("It is recorded, and will be passed on if the agent is still waiting.".into());
        tokio::time::timeout(DELIVERY_WAIT, delivery).await.map_err(|_| late())?
    }

    /// Any other that lets through the very same calls goes with it.
    pub async fn revoke_grant(&self, origin: &Origin, id: &GrantId) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let grants = self.projections.read().await?.grants(None).await?;
            let named = grants.iter().find(|granted| granted.grant.id == *id).ok_or_else(Grant::not_found)?;
            let (backend, session) = (named.grant.backend.as_deref(), named.grant.session_key.as_ref());
            let is_twin =
                |other: &GrantedCall| named.coverage().is_some_and(|coverage| other.is_for(backend, session, coverage));
            for granted in grants.iter().filter(|other| other.grant.id == *id || is_twin(other)) {
                change.execute(Grant::stream(&granted.grant.id, session), GrantCommand::Revoke).await?;
            }
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }
}
