//! Approving or denying a request.

use std::time::Duration;

use studio_domain::approvals::approval::{Approval, Decision};
use studio_domain::chat::run::{Run, RunCommand, RunEvent};
use studio_domain::{ApprovalId, CommandError, Event, Position, Problem, problem};
use studio_projections::approvals::requests::ApprovalRow;
use studio_store::{CommandOrigin, now};

use crate::{Context, Error, Result};

/// Long enough for another node to take the run over and for a slow gateway to answer.
const DELIVERY_TIMEOUT: Duration = Duration::from_secs(45);

/// Records a decision, and waits until the run's owner, on whichever node, has passed it on.
pub async fn decide(ctx: &Context, origin: &CommandOrigin, id: &ApprovalId, decision: Decision) -> Result<Position> {
    let approval = ctx.read().await?.get::<ApprovalRow>(id.as_str()).await?;
    let ApprovalRow { run_id, session_key, .. } = approval.ok_or_else(Approval::not_found)?;
    let verdict = decision.verdict;
    let decide = RunCommand::Decide { approval_id: id.clone(), decision, now: now() };
    let decided = ctx.store().execute(origin, Run::stream(&run_id, &session_key), decide).await?;

    let mut tail = ctx.store().tail(decided.position, Some(session_key));
    let delivery = async {
        loop {
            let entry = tail.next().await?;
            let Event::Run(event) = entry.event()? else { continue };
            return match event {
                _ if event.approval_id() != Some(id) => continue,
                RunEvent::ApprovalDelivered { verdict: given, .. } if given == verdict => Ok(entry.position),
                RunEvent::ApprovalDeliveryFailed { error, .. } => Err(Error::Undelivered(Problem::from_text(error))),
                RunEvent::ApprovalCancelled { .. } => Err(CommandError::Conflict(problem::request_cancelled()).into()),
                _ => Err(CommandError::Conflict(problem::request_overtaken()).into()),
            };
        }
    };
    let timed_out = || Error::Undelivered(problem::answer_pending());
    tokio::time::timeout(DELIVERY_TIMEOUT, delivery).await.map_err(|_| timed_out())?
}
