//! Who may approve a request, or answer a question.

use studio_domain::access::visibility::{Access, Resource};
use studio_domain::approvals::approval::{ApprovalScope, Decision, Verdict};
use studio_domain::chat::run::Run;
use studio_domain::chat::session::Session;
use studio_domain::gate::mode::Mode;
use studio_domain::{CommandError, RunId, problem};
use studio_projections::approvals::requests::ApprovalRow;
use studio_projections::chat::runs::RunRow;

use crate::access::people;
use crate::backends::connection::monitor;
use crate::chat::model_input::assemble;
use crate::gate::confinement::{Enforcement, RequestedModes};
use crate::{Context, Result};

/// Anyone who takes part in the chat can deny. An admin can also answer any request that needs an approver.
pub(super) async fn require_may_decide(ctx: &Context, request: &ApprovalRow, decision: &Decision) -> Result<()> {
    let (person, approver) = (ctx.person(), request.question.approver);
    if approver.is_anyone() || !person.role.is_admin() {
        people::require_access(ctx, &Resource::session(&request.session_key), Access::TakePart).await?;
    }
    if decision.verdict == Verdict::Deny {
        return Ok(());
    } else if decision.scope == ApprovalScope::Always && !person.role.is_admin() {
        return Err(CommandError::Forbidden(problem::always_for_admins()).into());
    }
    approver.check(&person.id, person.role, &request.requester)?;
    require_confined(ctx, &request.run_id, request.question.gate.as_ref().is_none_or(|call| call.leaves_sandbox)).await
}

/// A member can direct an admin's turn only where it stays in the sandbox.
pub(crate) async fn require_confined(ctx: &Context, run: &RunId, leaves_sandbox: bool) -> Result<()> {
    if ctx.person().role.is_admin() {
        return Ok(());
    }
    let run = ctx.read().await?.get::<RunRow>(run.as_str()).await?.ok_or_else(Run::not_found)?;
    let all = &ctx.unrestricted();
    if people::find(all, &run.user).await?.is_none_or(|requester| !requester.role.is_admin()) {
        return Ok(());
    }
    let of_session = all.store().load(Session::stream(&run.session_key)).await?.mode;
    let chosen = RequestedModes::of(all, &run, &assemble::prompt_of(all, &run).await?).await?.with(of_session, false);
    let in_force = Enforcement::of(all, &*monitor::connection_to(all, &run.backend).await).await.mode(chosen)?;
    if leaves_sandbox || !matches!(in_force, Some(Mode::Plan | Mode::Workspace)) {
        return Err(CommandError::Forbidden(problem::unconfined_turn_for_admins()).into());
    }
    Ok(())
}
