//! Approving or denying a request.

use std::time::Duration;

use studio_domain::approvals::approval::{Approval, ApprovalScope, Decision, Verdict};
use studio_domain::chat::run::{Run, RunCommand, RunEvent};
use studio_domain::{ApprovalId, CommandError, Event, Position, Problem, problem};
use studio_projections::approvals::requests::ApprovalRow;
use studio_projections::chat::runs::RunRow;
use studio_store::{Change, CommandOrigin, now};

use super::{answerers, grants};
use crate::{Context, Error, Result};

/// Long enough for another node to take the run over and for a slow gateway to answer.
const DELIVERY_TIMEOUT: Duration = Duration::from_secs(45);

/// Records a decision. The gate reads it from the log. For any other request, this waits until the run's owner, on
/// whichever node, has passed it on.
pub async fn decide(ctx: &Context, origin: &CommandOrigin, id: &ApprovalId, decision: Decision) -> Result<Position> {
    let approval = ctx.read().await?.get::<ApprovalRow>(id.as_str()).await?;
    let approval = approval.ok_or_else(Approval::not_found)?;
    answerers::require_may_decide(ctx, &approval, &decision).await?;
    let ctx = &ctx.unrestricted();
    let verdict = decision.verdict;
    let is_at_gate = approval.question.gate.is_some();
    let decide = |mut change: Change| async {
        let decide = RunCommand::Decide { approval_id: id.clone(), decision: decision.clone(), now: now() };
        change.execute(Run::stream(&approval.run_id, &approval.session_key), decide).await?;
        if is_at_gate && verdict == Verdict::Approve && decision.scope != ApprovalScope::Once {
            let run = ctx.read().await?.get::<RunRow>(approval.run_id.as_str()).await?.ok_or_else(Run::not_found)?;
            grants::give(ctx, &mut change, &run.backend, &approval, &decision).await?;
        }
        Ok::<_, Error>(change)
    };
    let decided = ctx.store().commit(origin, decide).await?;
    if is_at_gate {
        return Ok(decided.position);
    }
    let mut tail = ctx.store().tail(decided.position, Some(approval.session_key.clone()));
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
